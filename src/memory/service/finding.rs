//! Listing and searching one's own runs: those under way, those in the index, and those that are older than it.

use squad_ports::RunId;

use super::{Memory, recalling::newest_runs};
use crate::{
    Caller, Error,
    attestation::SignatureCheck,
    decision::Tracked,
    memory::{Filed, Project, RunQuery, SearchCursor, card::Succession, search::Search},
    run::{Outcome, Run, RunHeader},
    storage::{index::Window, keys},
};

const PAGE: usize = 10;
/// Of the tenant's runs that have no card, how many one call looks at for each outcome.
const LOOKED_AT: usize = 200;

pub struct FoundRun {
    pub header: RunHeader,
    pub conditions: Vec<Tracked>,
    pub signature: SignatureCheck,
    /// A later decision on the same topic.
    pub superseded_by: Option<RunId>,
}

/// A run, and what supersedes it.
type Hit = (RunHeader, Option<RunId>);

impl Memory {
    /// Those under way first, and then by their last change. A page can be short and still not the last.
    pub async fn find(
        &self,
        caller: &Caller,
        query: RunQuery,
    ) -> Result<(Vec<FoundRun>, Option<SearchCursor>), Error> {
        let RunQuery { words, project, cursor } = query;
        let before = if let Some(SearchCursor::Indexed(position)) = cursor { Some(position) } else { None };
        let index = self.storage.index(caller.tenant());
        let window = index.window(caller.person(), project.as_ref(), before).await?;
        let search = Search::new(words.as_deref(), &window.cards)?;
        let mut hits = Vec::new();
        if cursor.is_none() {
            hits = self.under_way(caller, &search, project.as_ref()).await?;
        }
        let (mut next, early_after) = match cursor {
            Some(SearchCursor::Early(place)) => (None, Some(place)),
            _ => (self.indexed(caller, &search, &window, before, &mut hits).await?, None),
        };
        // A run that is older than the index has no project.
        if next.is_none() && project.is_none() {
            next = self.early(caller, &search, early_after, &mut hits).await?;
        }

        let runs = self.storage.runs(caller.tenant());
        let mut found = Vec::new();
        for (header, superseded_by) in hits {
            let Some(outline) = runs.readable_outline(header).await? else { continue };
            let conditions = runs.conditions_today(&outline).await?;
            found.push(FoundRun {
                header: outline.header,
                conditions,
                signature: outline.signature,
                superseded_by,
            });
        }
        Ok((found, next))
    }

    /// The caller's newest `count` in `project` that have ended, and whether there are more.
    pub async fn latest(
        &self,
        caller: &Caller,
        project: &Project,
        count: usize,
    ) -> Result<(Vec<Run>, bool), Error> {
        let cards = self.storage.index(caller.tenant()).cards(caller.person(), Some(project)).await?;
        let mut headers = self.own_headers(caller, newest_runs(&cards, count + 1)).await?;
        let has_more = headers.len() > count;
        headers.truncate(count);
        let mut runs = Vec::new();
        for header in headers {
            runs.extend(self.storage.runs(caller.tenant()).load_readable(header).await?);
        }
        Ok((runs, has_more))
    }

    /// The run `id`, if it is the caller's own and in `project`.
    pub async fn own_run(&self, caller: &Caller, project: &Project, id: RunId) -> Result<Option<Run>, Error> {
        match self.own_headers(caller, vec![id]).await?.pop() {
            Some(header) if header.options.project.as_ref() == Some(project) => {
                Ok(Some(self.storage.runs(caller.tenant()).load(header, None).await?))
            }
            _ => Ok(None),
        }
    }

    async fn under_way(
        &self,
        caller: &Caller,
        search: &Search,
        project: Option<&Project>,
    ) -> Result<Vec<Hit>, Error> {
        let runs = self.storage.runs(caller.tenant());
        let mut hits = Vec::new();
        for outcome in Outcome::ALL.into_iter().filter(|outcome| !outcome.is_over()) {
            let mut headers = runs.newest_first(Some(outcome), None, LOOKED_AT);
            while let Some(header) = headers.next().await? {
                let is_in_project = project.is_none() || header.options.project.as_ref() == project;
                if caller.is_requester(&header.requester) && is_in_project && search.finds_title(&header) {
                    hits.push((header, None));
                }
            }
        }
        hits.sort_by_key(|(header, _)| std::cmp::Reverse(header.created_at));
        Ok(hits)
    }

    async fn indexed(
        &self,
        caller: &Caller,
        search: &Search,
        Window { cards, has_more }: &Window,
        before: Option<u64>,
        hits: &mut Vec<Hit>,
    ) -> Result<Option<SearchCursor>, Error> {
        let is_due = |filed: &&Filed| {
            before.is_none_or(|before| filed.position < before) && search.finds(&filed.card.terms)
        };
        let page = Vec::from_iter(cards.iter().filter(is_due).take(PAGE + 1));
        let shown = &page[..page.len().min(PAGE)];
        let succession = Succession::among(cards);
        let headers = self.own_headers(caller, shown.iter().map(|filed| filed.card.run).collect()).await?;
        for Filed { card, .. } in shown {
            let header =
                headers.iter().find(|header| (header.id, header.revision) == (card.run, card.revision));
            hits.extend(header.map(|header| (header.clone(), succession.successor(card))));
        }
        let last = match page.len() > PAGE {
            true => shown.last().copied(),
            false => cards.last().filter(|_| *has_more),
        };
        Ok(last.map(|filed| SearchCursor::Indexed(filed.position)))
    }

    async fn early(
        &self,
        caller: &Caller,
        search: &Search,
        after: Option<String>,
        hits: &mut Vec<Hit>,
    ) -> Result<Option<SearchCursor>, Error> {
        let begun = self.storage.index(caller.tenant()).begun().await?;
        let after = after.or(begun.map(keys::newest_first));
        let runs = self.storage.runs(caller.tenant());
        let mut headers = runs.newest_first(None, after.as_deref(), LOOKED_AT);
        let (mut looked_at, mut found) = (0, 0);
        while let Some(header) = headers.next().await? {
            let place = keys::listing_name(&header);
            let has_no_card =
                header.outcome().is_over() && begun.is_none_or(|begun| header.updated_at < begun);
            if has_no_card && caller.is_requester(&header.requester) && search.finds_title(&header) {
                hits.push((header, None));
                found += 1;
            }
            looked_at += 1;
            if found == PAGE || looked_at == LOOKED_AT {
                return Ok(Some(SearchCursor::Early(place)));
            }
        }
        Ok(None)
    }
}
