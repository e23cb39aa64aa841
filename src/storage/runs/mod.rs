//! A run in the store: a header, a brief, a record for each entry of its journal, and its places in the index.

mod follow_ups;
mod listing;
mod outline;
mod pinned;
mod removal;
mod rewriting;
mod snapshot;

pub(super) use follow_ups::link as follow_up_link;
pub(crate) use outline::Outline;
pub(crate) use pinned::PinnedRecord;
pub(crate) use removal::Removal;
pub(crate) use rewriting::SignatureFate;
pub(crate) use snapshot::Needs;
use squad_ports::{BadRecord, Flaw, RunId, StoreError, TenantId, record::FIRST_FORMAT};

use super::{Records, Storage, keys, skip_unreadable};
use crate::{
    Caller, Error,
    run::{Action, AuditEvent, Entry, FailureCode, Hint, Journal, Outcome, Run, RunHeader, RunName},
};

/// The format in which reviews first appear.
const REVIEW_FORMAT: u32 = 2;
/// The same for boards and triage. An older process would drive such a run without its standards.
const BOARD_FORMAT: u32 = 3;

/// The same for follow-ups, memory, federation and signatures, and for the audit of verdicts and conditions.
pub(super) const DECISION_FORMAT: u32 = 4;

/// The same for standing approvals and budgets, which an older process would not keep to, and for the audit of erasures.
pub(super) const ALLOWANCE_FORMAT: u32 = 5;

/// The oldest that can hold `run`, so that older processes on the store read all that they can.
fn format_of(run: &RunHeader) -> u32 {
    let plan = &run.plan;
    let has_late_code = run.failure().is_some_and(|failure| {
        matches!(failure.code, FailureCode::PromptTooLarge | FailureCode::PromptTruncated)
    });
    let options = &run.options;
    if run.standing().is_some() {
        ALLOWANCE_FORMAT
    } else if plan.since.is_some() || run.is_signed || options.project.is_some() || !options.teams.is_empty()
    {
        DECISION_FORMAT
    } else if plan.board.is_some() || plan.triage_step().is_some() || has_late_code {
        BOARD_FORMAT
    } else if plan.is_review() {
        REVIEW_FORMAT
    } else {
        FIRST_FORMAT
    }
}

pub(super) fn audit_format(event: &AuditEvent) -> u32 {
    match event.action {
        Action::Granted | Action::Budgeted | Action::Revoked | Action::Erased => ALLOWANCE_FORMAT,
        Action::Decided | Action::Fixed | Action::Waived => DECISION_FORMAT,
        _ => FIRST_FORMAT,
    }
}

fn incomplete(id: RunId) -> StoreError {
    StoreError::Unreadable(format!(
        "part of the run {id} is missing from the store; restore it from a backup"
    ))
}

pub(crate) struct HeaderRecord {
    pub(super) header: RunHeader,
    /// The names of its audit events, which are filed by time.
    pub(super) audit_keys: Vec<String>,
}

/// One tenant's runs.
pub(crate) struct RunRecords<'a> {
    tenant: &'a TenantId,
    records: Records<'a>,
}

impl Storage {
    pub(crate) fn runs<'a>(&'a self, tenant: &'a TenantId) -> RunRecords<'a> {
        RunRecords { tenant, records: self.of(tenant) }
    }

    /// A run that `caller` may not see is one that is not there.
    pub(crate) async fn header_for(&self, caller: &Caller, id: RunId) -> Result<RunHeader, Error> {
        let header = self.runs(caller.tenant()).header(id).await?;
        header.filter(|header| caller.may_see(&header.requester)).ok_or(Error::NotFound)
    }

    /// The same, for a use that a reader may not make of it.
    pub(crate) async fn header_to_steer(&self, caller: &Caller, id: RunId) -> Result<RunHeader, Error> {
        let header = self.header_for(caller, id).await?;
        if caller.may_steer(&header.requester) { Ok(header) } else { Err(Error::NotOperator) }
    }

    /// The one run that `name` stands for, among those that `caller` may see.
    pub(crate) async fn find_run(&self, caller: &Caller, name: &RunName) -> Result<RunId, Error> {
        let prefix = match name {
            RunName::Whole(id) => return Ok(*id),
            RunName::Prefix(prefix) => prefix,
        };
        let headers = self.of(caller.tenant()).walk(&keys::headers_from(prefix));
        let mut ids = Vec::from_iter(
            headers
                .at_most(RunName::MOST_LISTED)
                .keys()
                .await?
                .iter()
                .filter_map(|key| key.name.parse().ok()),
        );
        if !caller.is_reader() {
            let headers = self.runs(caller.tenant()).headers(ids).await?.into_iter().flatten();
            ids =
                headers.filter(|header| caller.may_see(&header.requester)).map(|header| header.id).collect();
        }
        RunName::choose(ids)
    }
}

impl RunRecords<'_> {
    pub(crate) async fn header(&self, id: RunId) -> Result<Option<RunHeader>, StoreError> {
        Ok(self.records.get(&keys::header(id)).await?.map(|found| found.value.header))
    }

    /// Those that are still there.
    pub(crate) async fn headers(
        &self,
        ids: impl IntoIterator<Item = RunId>,
    ) -> Result<Vec<Result<RunHeader, BadRecord>>, StoreError> {
        let entries = self.records.get_each(ids.into_iter().map(keys::header)).await?;
        Ok(entries.into_iter().flatten().map(|entry| entry.map(|found| found.value.header)).collect())
    }

    /// The run whose header this is. Only what `known` lacks is read, and the rest is shared with it.
    pub(crate) async fn load(&self, header: RunHeader, known: Option<&Run>) -> Result<Run, StoreError> {
        let id = header.id;
        let known = known.filter(|known| known.header.redactions == header.redactions);
        let brief = match known {
            Some(known) => known.brief.clone(),
            None => {
                let mut brief =
                    self.records.get(&keys::brief(id)).await?.ok_or_else(|| incomplete(id))?.value;
                if header.plan.is_review() {
                    brief.pinned = Some(self.pinned(&header).await?.ok_or_else(|| incomplete(id))?.into());
                }
                brief
            }
        };
        let journal = self.journal(&header, known.map(|known| &known.journal)).await?;
        let later_closures = self.later_closures(&header).await?;
        let signature = self.check_signature(&header, &journal, Some(&brief));
        Ok(Run { header, brief, journal, later_closures, signature })
    }

    /// Only what `known` lacks is read.
    async fn journal(&self, header: &RunHeader, known: Option<&Journal>) -> Result<Journal, StoreError> {
        let id = header.id;
        let mut journal = known.map(|known| known.first(header.journal_len)).unwrap_or_default();
        let last_known = journal.0.len().checked_sub(1).map(|position| keys::entry(id, position));
        let missing = self
            .records
            .walk(&keys::journal(id))
            .after(last_known)
            .at_most(header.journal_len - journal.0.len());
        for entry in missing.entries().await? {
            let found = entry.map_err(BadRecord::into_error)?;
            if matches!(&found.value, Entry::Answer(answer) if answer.step >= header.plan.steps.len()) {
                return Err(BadRecord::damaged(&found.key.raw).into_error());
            }
            journal.push(found.value);
        }
        if journal.0.len() < header.journal_len {
            return Err(incomplete(id));
        }
        Ok(journal)
    }

    /// For a list that goes on without the run.
    pub(crate) fn unreadable(&self, id: RunId, why: &str) -> BadRecord {
        BadRecord::new(
            &keys::header(id).raw,
            Flaw::Damaged,
            &format!("is of a run that cannot be read: {why}"),
        )
    }

    /// Oldest first.
    pub(crate) async fn audit(&self, id: RunId) -> Result<Vec<Result<AuditEvent, BadRecord>>, StoreError> {
        let names = self
            .records
            .get(&keys::header(id))
            .await?
            .map(|found| found.value.audit_keys)
            .unwrap_or_default();
        let keys: Vec<_> = names.iter().map(|name| keys::audit().key(name)).collect();
        let entries = self.records.get_each(keys).await?;
        Ok(entries.into_iter().flatten().map(|entry| entry.map(|found| found.value)).collect())
    }

    /// Gives each running run its hint again, if that was lost.
    pub(crate) async fn restore_hints(&self) -> Result<(), StoreError> {
        let storage = self.records.storage;
        let listed = self.records.walk(&keys::index(Some(Outcome::Running))).keys().await?;
        let keys: Vec<_> = listed.iter().filter_map(keys::indexed_run).map(keys::header).collect();
        for found in self.records.get_each(keys).await?.into_iter().flatten().filter_map(skip_unreadable) {
            let header = found.value.header;
            if let Some(activity) = header.activity() {
                let hint = Hint {
                    id: activity.hint,
                    tenant: self.tenant.clone(),
                    run: header.id,
                    at: storage.clock.now(),
                };
                storage.system().try_write(keys::hint(hint.id).create(&hint)).await?;
            }
        }
        Ok(())
    }
}
