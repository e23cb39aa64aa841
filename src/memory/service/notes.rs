//! Reading and writing notes.

use std::sync::Arc;

use squad_ports::{Clock, RunId, TenantId};

use super::Memory;
use crate::{
    Caller, Error,
    memory::{
        Inquiry, Recalled,
        note::{Note, NoteName},
        recall::tail,
    },
    storage::{keys, skip_unreadable},
    sync::Locks,
    text::abridge,
    views::artifact::artifact,
};

/// Of a note that is made from runs as it is read. A write that expects it creates the note.
const VIEW_ETAG: &str = "view";
const LOGGED_RUNS: usize = 50;
/// For a charter: how many notes are looked at, and how many lines of each project's decisions are shown.
const GLANCED_NOTES: usize = 40;
const DECISION_LINES: usize = 5;

pub struct Notes {
    memory: Arc<Memory>,
    /// A tenant's notes share one list.
    locks: Locks<TenantId>,
    clock: Arc<dyn Clock>,
}

pub enum WriteOutcome {
    Written {
        etag: String,
    },
    /// The note is not the one that was expected. `current` is its etag, if it is there.
    Conflict {
        current: Option<String>,
    },
}

impl Notes {
    pub(crate) fn new(memory: Arc<Memory>, clock: Arc<dyn Clock>) -> Self {
        Self { memory, locks: Locks::new(clock.clone()), clock }
    }

    pub async fn read(&self, caller: &Caller, name: &NoteName) -> Result<Note, Error> {
        let note = match self.memory.storage.of(caller.tenant()).get(&keys::note(name)).await? {
            Some(found) => Some(found.value),
            None if self.memory.policy.memory.automatic.is_some() => self.view(caller, name).await?,
            None => None,
        };
        note.ok_or_else(|| {
            Error::refused(
                "memory_not_found",
                format!("there is no note {name}; resources/list names them all"),
            )
        })
    }

    /// Replaces the note. With `expected`, it must be there and have that etag.
    pub async fn write(
        &self,
        caller: &Caller,
        name: &NoteName,
        content: &str,
        expected: Option<&str>,
    ) -> Result<WriteOutcome, Error> {
        let tenant = caller.tenant();
        self.memory.storage.register(tenant).await?;
        let records = &self.memory.storage.of(tenant);
        let write = || async move {
            let (mut list, list_version) = records.get_or_default(&keys::note_list()).await?;
            let evicted = list.admit(name, content.len())?;
            let (earlier, version) =
                records.get(&keys::note(name)).await?.map(|it| (it.value, it.version)).unzip();
            let current = earlier.as_ref().map(|earlier| earlier.etag.clone());
            if expected.is_some_and(|expected| expected != current.as_deref().unwrap_or(VIEW_ETAG)) {
                return Ok(WriteOutcome::Conflict { current });
            }
            let note = Note::written(content, &caller.person().subject, earlier.as_ref(), self.clock.now());
            let writes = [keys::note_list().put(list_version, &list), keys::note(name).put(version, &note)];
            records
                .commit(writes.into_iter().chain(evicted.map(|name| keys::note(&name).clear())).collect())
                .await?;
            Ok(WriteOutcome::Written { etag: note.etag })
        };
        self.locks.serialize(tenant, write).await
    }

    /// All of the tenant's, in order.
    pub async fn names(&self, caller: &Caller) -> Result<Vec<NoteName>, Error> {
        let (list, _) = self.memory.storage.of(caller.tenant()).get_or_default(&keys::note_list()).await?;
        Ok(list.names().collect())
    }

    /// For a charter: the last lines of each project's `decisions`, and the last line of each of its histories.
    pub async fn last_lines(&self, caller: &Caller) -> Result<String, Error> {
        let mut names = self.names(caller).await?;
        names.retain(|name| name.path() == "decisions" || name.path().starts_with("history/"));
        names.sort_by_key(|name| name.path() != "decisions");
        names.truncate(GLANCED_NOTES);
        let keys = Vec::from_iter(names.iter().map(keys::note));
        let notes = self.memory.storage.of(caller.tenant()).get_each(keys).await?;
        let mut text = String::new();
        for (name, note) in names.iter().zip(notes) {
            let Some(note) = note.and_then(skip_unreadable) else { continue };
            let lines = Vec::from_iter(note.value.content.lines().filter(|line| !line.trim().is_empty()));
            let count = if name.path() == "decisions" { DECISION_LINES } else { 1 };
            let last = &lines[lines.len().saturating_sub(count)..];
            text.extend(last.iter().map(|line| format!("{name}: {}\n", tail(line, 400))));
        }
        Ok(abridge(text.trim_end(), Recalled::MAX_BYTES))
    }

    /// With automatic memory, `state`, `decisions` and `history/TOOL-RUNID` show the caller's own runs.
    async fn view(&self, caller: &Caller, name: &NoteName) -> Result<Option<Note>, Error> {
        let memory = &self.memory;
        let note = |content: String, updated_at| {
            (!content.is_empty()).then(|| Note {
                content,
                etag: VIEW_ETAG.into(),
                updated_at,
                passages: Vec::new(),
            })
        };
        if let Some((_, id)) = name.path().strip_prefix("history/").and_then(|rest| rest.split_once('-')) {
            let Ok(id) = id.parse::<RunId>() else { return Ok(None) };
            let Some(run) = memory.own_run(caller, &name.project, id).await? else { return Ok(None) };
            let caution = run.signature.caution().map(|caution| format!("{caution}\n\n"));
            return Ok(note(caution.unwrap_or_default() + &artifact(&run), run.header.updated_at));
        }
        let cards = memory.storage.index(caller.tenant()).cards(caller.person(), Some(&name.project)).await?;
        let content = match name.path() {
            "state" => memory.run_log(caller, &cards, LOGGED_RUNS).await?,
            "decisions" => {
                let decisions = memory
                    .standing_decisions(caller, &cards, &Inquiry::default(), None, Recalled::MAX_BYTES)
                    .await?;
                Vec::from_iter(decisions.into_iter().map(|(_, text)| text)).join("\n\n")
            }
            _ => return Ok(None),
        };
        Ok(cards.first().and_then(|newest| note(content, newest.card.filed_at)))
    }
}
