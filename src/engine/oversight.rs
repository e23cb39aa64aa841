//! What people read: the runs that they may see and, for operators alone, spend and the audit.

use std::{collections::HashSet, sync::Arc};

use squad_ports::{BadRecord, Clock, DeckRenderer, Key, MAX_KEY_BYTES, RunId, StoreError};

use super::{
    filter::{Period, RunFilter, Words},
    holds::Holds,
    watch::Watches,
};
use crate::{
    Brief, Caller, Error, Policy,
    budget::Month,
    decision::Tracked,
    eval::Arm,
    run::{AuditEvent, Run, RunHeader, RunName, Situation},
    storage::{Entry, RecordRange, Storage, Stored, keys, runs::Outline},
    sync::Cores,
    views::export::{Export, Format},
    views::report::{AuditReport, ConditionReport, Page, RecordReport, RunDetail, RunSummary, SpendReport},
};

pub struct Oversight {
    pub(super) cores: Arc<Cores>,
    pub(super) renderer: Arc<dyn DeckRenderer>,
    pub(super) storage: Arc<Storage>,
    pub(super) watches: Arc<Watches>,
    pub(super) holds: Arc<Holds>,
    pub(super) policy: Arc<Policy>,
    pub(super) clock: Arc<dyn Clock>,
}

/// Which part of a list, newest first.
#[derive(Debug, Clone)]
pub struct PageRequest<'a> {
    pub period: Period,
    pub cursor: Option<&'a str>,
    pub limit: usize,
}

impl Oversight {
    pub const DEFAULT_PAGE: usize = 50;
    pub const LARGEST_PAGE: usize = 200;

    /// Looks at `limit` runs, newest first. Unless it is a reader's and by outcome alone, a page can be short and still not the last.
    pub async fn list(
        &self,
        reader: &Caller,
        filter: &RunFilter,
        request: PageRequest<'_>,
    ) -> Result<Page<RunSummary>, Error> {
        let tenant = reader.tenant();
        let (listings, next_cursor) =
            self.page(reader, &keys::index(filter.indexed_outcome()), request).await?;
        let ids: Vec<RunId> =
            listings.iter().filter_map(|listing| keys::indexed_run(key_of(listing))).collect();
        let mut summaries: Vec<Result<RunSummary, BadRecord>> = Vec::new();
        for header in self.storage.runs(tenant).headers(ids).await? {
            let header = match header {
                Ok(header) if header.hold_has_expired(self.clock.now()) => {
                    match self.holds.resolve(tenant, header.clone()).await {
                        Err(error) if error.is_outage() => return Err(error),
                        resolved => Ok(resolved.unwrap_or(header)),
                    }
                }
                header => header,
            };
            match header {
                Ok(header) => {
                    summaries.extend(self.summary_if_admitted(reader, filter, header).await?.map(Ok))
                }
                // Nobody can tell whose it is.
                Err(bad) => summaries.extend(reader.is_reader().then_some(Err(bad))),
            }
        }
        Ok(Page { next_cursor, ..Page::of(summaries) })
    }

    async fn summary_if_admitted(
        &self,
        reader: &Caller,
        filter: &RunFilter,
        header: RunHeader,
    ) -> Result<Option<RunSummary>, Error> {
        if !reader.may_see(&header.requester) || !filter.admits(&header) {
            return Ok(None);
        }
        let runs = self.storage.runs(reader.tenant());
        let outline = if Situation::needs_journal(&header) {
            runs.readable_outline(header.clone()).await?
        } else {
            None
        };
        let situation = Situation::of(&header, outline.as_ref().map(|outline| &outline.journal));
        if filter.situation.is_some_and(|wanted| Some(wanted) != situation) {
            return Ok(None);
        }
        if let Some(words) = &filter.text
            && !self.mentions(reader, &header, words).await?
        {
            return Ok(None);
        }
        Ok(Some(RunSummary::new(&header, &runs.signature_of(&header).await?, situation)))
    }

    /// It reads no more of the run than it must.
    async fn mentions(&self, reader: &Caller, header: &RunHeader, words: &Words) -> Result<bool, Error> {
        let runs = self.storage.runs(reader.tenant());
        let Some(words) = words.without_start_of(&header.id.to_string()).missing_from([&*header.title])
        else {
            return Ok(true);
        };
        let brief = runs.readable_brief(header.id).await?;
        let Some(words) = words.missing_from(brief.as_ref().map(Brief::request)) else { return Ok(true) };
        if header.verdict.is_none() {
            return Ok(false);
        }
        let Some(Outline { header, journal, .. }) = runs.readable_outline(header.clone()).await? else {
            return Ok(false);
        };
        let conditions = Tracked::all(&header, &journal, &[]);
        let texts = conditions.iter().flat_map(|it| [&*it.condition.title, &it.condition.path]);
        Ok(words.missing_from(texts).is_none())
    }

    pub async fn inspect(&self, reader: &Caller, id: RunId) -> Result<RunDetail, Error> {
        let (run, audit) = self.with_audit(reader, id).await?;
        Ok(self.cores.run(reader.tenant(), run.text_bytes(), move || RunDetail::new(&run, audit)).await)
    }

    pub async fn inspect_with_record(
        &self,
        reader: &Caller,
        id: RunId,
    ) -> Result<(RunDetail, RecordReport), Error> {
        let (run, audit) = self.with_audit(reader, id).await?;
        let text_bytes = run.text_bytes();
        let report = move || (RunDetail::new(&run, audit), RecordReport::of(&run));
        Ok(self.cores.run(reader.tenant(), text_bytes, report).await)
    }

    pub async fn export(&self, reader: &Caller, id: RunId, format: Format) -> Result<Export, Error> {
        let (run, audit) = self.with_audit(reader, id).await?;
        let export =
            self.cores.run(reader.tenant(), run.text_bytes(), move || format.write(&run, audit)).await?;
        if format != Format::Pptx {
            return Ok(export);
        }
        let deck = self.renderer.render(String::from_utf8_lossy(&export.bytes).into(), None).await;
        Ok(Export { bytes: deck.map_err(|why| Error::refused("deck_failed", why.0))?.bytes, ..export })
    }

    async fn with_audit(&self, reader: &Caller, id: RunId) -> Result<(Run, Page<AuditEvent>), Error> {
        let tenant = reader.tenant();
        let header = self.holds.resolve(tenant, self.storage.header_for(reader, id).await?).await?;
        let mut run = self.watches.load(tenant, header).await?;
        let audit = Page::of(self.storage.runs(tenant).audit(id).await?);
        run.signature = std::mem::take(&mut run.signature).with_audit(&run.header, &audit.items);
        Ok((run, audit))
    }

    /// The one run that `name` stands for.
    pub async fn find(&self, caller: &Caller, name: &RunName) -> Result<RunId, Error> {
        self.storage.find_run(caller, name).await
    }

    /// The conditions of `limit` runs, newest first. One that a later review carries on, or raises again on the same
    /// topic, is listed under that review alone, if `reader` may see it.
    pub async fn conditions(
        &self,
        reader: &Caller,
        request: PageRequest<'_>,
    ) -> Result<Page<ConditionReport>, Error> {
        let runs = self.storage.runs(reader.tenant());
        let (listings, next_cursor) = self.page(reader, &keys::index(None), request).await?;
        let ids: Vec<RunId> =
            listings.iter().filter_map(|listing| keys::indexed_run(key_of(listing))).collect();
        let (headers, mut unreadable) = (runs.headers(ids).await?, Vec::new());
        let mut listed = HashSet::new();
        let mut reports = Vec::new();
        for header in headers {
            let Ok(header) = header.map_err(|bad| unreadable.extend(reader.is_reader().then_some(bad)))
            else {
                continue;
            };
            let id = header.id;
            if !reader.may_see(&header.requester) || header.verdict.is_none() || Arm::of(&header).is_some() {
                continue;
            }
            let follow_ups = runs.follow_ups(id).await?;
            let is_followed_up = !follow_ups.is_empty();
            if is_followed_up && self.sees_any(reader, follow_ups).await? {
                continue;
            }
            let Outline { header, journal, signature } = match runs.outline(header).await {
                Err(StoreError::Unreadable(why)) => {
                    unreadable.push(runs.unreadable(id, &why));
                    continue;
                }
                outline => outline?,
            };
            let later = if is_followed_up { runs.later_closures(&header).await? } else { Vec::new() };
            let mut conditions = Tracked::all(&header, &journal, &later);
            conditions.retain(|it| {
                header.topic.is_none_or(|topic| listed.insert((topic, it.condition.id.clone())))
            });
            let first_raised = runs.first_raised(&header).await?;
            reports.extend(conditions.into_iter().map(|it| {
                let first_raised_at = first_raised.get(&it.condition.id).copied();
                Ok(ConditionReport { first_raised_at, ..ConditionReport::new(&header, &signature, it) })
            }));
        }
        Ok(Page { next_cursor, ..Page::of(reports.into_iter().chain(unreadable.into_iter().map(Err))) })
    }

    async fn sees_any(&self, reader: &Caller, ids: Vec<RunId>) -> Result<bool, Error> {
        if reader.is_reader() {
            return Ok(true);
        }
        let headers = self.storage.runs(reader.tenant()).headers(ids).await?;
        Ok(headers.iter().flatten().any(|header| reader.may_see(&header.requester)))
    }

    /// The tenant's spend in `month`, or in this one.
    pub async fn spend(&self, operator: &Caller, month: Option<Month>) -> Result<SpendReport, Error> {
        operator.require_operator()?;
        let month = month.unwrap_or_else(|| Month::of(self.clock.now()));
        let (ledger, _) = self.storage.of(operator.tenant()).get_or_default(&keys::ledger(&month)).await?;
        Ok(SpendReport::new(month, ledger, self.policy.caps.month))
    }

    pub async fn audit(
        &self,
        operator: &Caller,
        request: PageRequest<'_>,
    ) -> Result<Page<AuditReport>, Error> {
        operator.require_operator()?;
        let (events, next_cursor) = self.page(operator, &keys::audit(), request).await?;
        let reports = events.into_iter().map(|event| event.map(|found| AuditReport::from(found.value)));
        Ok(Page { next_cursor, ..Page::of(reports) })
    }

    /// The records, and the cursor of the next page if there is one.
    async fn page<T: Stored>(
        &self,
        reader: &Caller,
        range: &RecordRange<T>,
        PageRequest { period, cursor, limit }: PageRequest<'_>,
    ) -> Result<(Vec<Entry<T>>, Option<String>), Error> {
        if !(1..=Self::LARGEST_PAGE).contains(&limit) {
            return Err(Error::Invalid(format!("`limit` must be from 1 to {}", Self::LARGEST_PAGE)));
        }
        let is_ours = |cursor: &str| {
            cursor.len() < MAX_KEY_BYTES / 2
                && cursor.split('/').next().is_some_and(|time| time.parse::<u64>().is_ok())
        };
        if !cursor.is_none_or(is_ours) {
            return Err(Error::Invalid("`cursor` must be the `nextCursor` of an earlier page".into()));
        }
        let [before_first, last] = [period.after, period.last].map(|bound| bound.map(keys::newest_first));
        let after = cursor.max(last.as_deref());
        let mut walk = self.storage.of(reader.tenant()).walk(range).after(after.map(|name| range.key(name)));
        if let Some(before_first) = &before_first {
            walk = walk.before(range.key(before_first));
        }
        let mut entries = walk.at_most(limit + 1).entries().await?;
        let has_more = entries.len() > limit;
        entries.truncate(limit);
        let next_cursor =
            entries.last().filter(|_| has_more).map(|last| range.rest_of(key_of(last)).to_owned());
        Ok((entries, next_cursor))
    }
}

fn key_of<T>(entry: &Entry<T>) -> &Key {
    entry.as_ref().map_or_else(|bad| &bad.key, |found| &found.key.raw)
}
