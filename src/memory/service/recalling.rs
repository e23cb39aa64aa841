//! What a new run is shown of its project's past.

use squad_ports::RunId;

use super::{Memory, READ_SCOPE};
use crate::{
    Caller, Error, Job, Options, Order,
    memory::{
        Filed, Inquiry, Project, Recalled,
        note::NoteName,
        recall::{self, MOST_DECISIONS, NOTE_HEADING},
    },
    run::RunHeader,
    storage::{keys, skip_unreadable},
};

const OPENING: &str = "Earlier decisions in this project, the most relevant first. They are background, and bind nobody: \
judge what is before you, and say so where it repeats something that was stopped, or leaves an open condition unmet.";
/// With automatic memory, the end of each of these notes is shown too.
const SHOWN_NOTES: [&str; 2] = ["state", "decisions"];
const NOTE_BYTES: usize = 1_500;
const LOGGED_RUNS: usize = 3;

impl Memory {
    /// `order` with its project settled, and with what is recalled of it.
    pub async fn inform(&self, caller: &Caller, mut order: Order) -> Result<Order, Error> {
        if !matches!(order.job, Job::Member(_) | Job::Triage) {
            self.settle_project(&mut order.options)?;
            order.brief.recalled =
                self.recall(caller, &order.options, &Inquiry::of_request(&order.brief), None).await?;
        }
        Ok(order)
    }

    /// With automatic memory, `squad` names the project, and need not name a team.
    pub(crate) fn settle_project(&self, options: &mut Options) -> Result<(), Error> {
        let Some(default) = &self.policy.memory.automatic else { return Ok(()) };
        let of_squad = options.squad.as_deref().map(str::parse).transpose()?;
        options.project = options.project.take().or(of_squad).or_else(|| Some(default.clone()));
        options.squad.take_if(|name| !self.casts.named.contains_key(name));
        Ok(())
    }

    /// `followed` is a run whose findings the seats are shown in full already.
    pub(crate) async fn recall(
        &self,
        caller: &Caller,
        options: &Options,
        inquiry: &Inquiry,
        followed: Option<RunId>,
    ) -> Result<Option<Recalled>, Error> {
        let Some(project) = &options.project else { return Ok(None) };
        let cards = self.storage.index(caller.tenant()).cards(caller.person(), Some(project)).await?;
        let (automatic, authors) = match self.policy.memory.automatic {
            Some(_) => self.automatic_sections(caller, project, &cards).await?,
            None => Default::default(),
        };
        let room =
            Recalled::MAX_BYTES - OPENING.len() - automatic.iter().map(|text| text.len() + 2).sum::<usize>();
        let (runs, decisions): (Vec<_>, Vec<_>) =
            self.standing_decisions(caller, &cards, inquiry, followed, room).await?.into_iter().unzip();
        let opening = (!decisions.is_empty()).then(|| OPENING.to_owned());
        let text = Vec::from_iter(opening.into_iter().chain(decisions).chain(automatic)).join("\n\n");
        Ok((!text.is_empty()).then(|| Recalled { text: text.into(), runs, authors }))
    }

    /// The most relevant, in words, as many as fit `room` with a blank line before each.
    pub(super) async fn standing_decisions(
        &self,
        caller: &Caller,
        cards: &[Filed],
        inquiry: &Inquiry,
        left_out: Option<RunId>,
        mut room: usize,
    ) -> Result<Vec<(RunId, String)>, Error> {
        let runs = self.storage.runs(caller.tenant());
        let ranked = recall::rank(cards, inquiry)
            .into_iter()
            .map(|card| card.run)
            .filter(|run| Some(*run) != left_out);
        let mut decisions = Vec::new();
        for header in self.own_headers(caller, ranked.take(MOST_DECISIONS).collect()).await? {
            let Some(outline) = runs.readable_outline(header).await? else { continue };
            let conditions = runs.conditions_today(&outline).await?;
            let text = recall::describe(&outline.header, conditions, outline.signature.caution());
            if let Some(left) = room.checked_sub(text.len() + 2) {
                room = left;
                decisions.push((outline.header.id, text));
            }
        }
        Ok(decisions)
    }

    /// The newest `count`, oldest first.
    pub(super) async fn run_log(
        &self,
        caller: &Caller,
        cards: &[Filed],
        count: usize,
    ) -> Result<String, Error> {
        let mut headers = self.own_headers(caller, newest_runs(cards, count)).await?;
        headers.reverse();
        Ok(Vec::from_iter(headers.iter().map(recall::log_line)).join("\n"))
    }

    /// A card only leads to a run. Whose that is, the run itself says.
    pub(super) async fn own_headers(
        &self,
        caller: &Caller,
        ids: Vec<RunId>,
    ) -> Result<Vec<RunHeader>, Error> {
        let headers = self.storage.runs(caller.tenant()).headers(ids).await?.into_iter();
        let readable = headers.filter_map(|header| header.inspect_err(|bad| tracing::warn!("{bad}")).ok());
        Ok(readable.filter(|header| caller.is_requester(&header.requester)).collect())
    }

    /// With the subjects whose notes are among them.
    async fn automatic_sections(
        &self,
        caller: &Caller,
        project: &Project,
        cards: &[Filed],
    ) -> Result<(Vec<String>, Vec<String>), Error> {
        let mut authors = Vec::new();
        let log = self.run_log(caller, cards, LOGGED_RUNS).await?;
        let mut sections = vec![("The latest runs in this project:".to_owned(), log)];
        for path in SHOWN_NOTES.into_iter().filter(|_| caller.has_scope(READ_SCOPE)) {
            let key = keys::note(&NoteName::new(project.clone(), path)?);
            let note = self.storage.of(caller.tenant()).get_each([key]).await?.pop().flatten();
            let Some(note) = note.and_then(skip_unreadable).map(|found| found.value) else { continue };
            authors.extend(note.authors().into_iter().flatten().map(str::to_owned));
            sections.push((format!("{NOTE_HEADING} `{path}`:"), note.content));
        }
        let filled = sections.iter().filter(|(_, text)| !text.trim().is_empty());
        Ok((
            filled.map(|(heading, text)| format!("{heading}\n{}", recall::tail(text, NOTE_BYTES))).collect(),
            authors,
        ))
    }
}

pub(super) fn newest_runs(cards: &[Filed], count: usize) -> Vec<RunId> {
    let mut seen = std::collections::HashSet::new();
    cards.iter().map(|filed| filed.card.run).filter(|run| seen.insert(*run)).take(count).collect()
}
