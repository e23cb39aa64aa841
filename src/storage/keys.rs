//! Where each record is. Keys are stored in clear, so they hold no caller text and never a verdict.

use serde::Serialize;
use sha2::{Digest, Sha256};
use squad_ports::{
    BadRecord, Collection, Decision, Key, Record, RunId, TenantId, Timestamp, workspace::SubjectFile,
};
use uuid::Uuid;

use super::{
    RecordKey, RecordRange, Stored,
    form::decode,
    runs::{ALLOWANCE_FORMAT, DECISION_FORMAT, HeaderRecord, PinnedRecord, audit_format},
};
use crate::{
    Brief, Person,
    budget::{Allowances, Ledger, Month, Occupancy},
    conversation::Session,
    memory::{
        Card, Project,
        note::{Note, NoteList, NoteName},
    },
    rooms::{Directory, FirstUse, Log, Mailbox, Posted, Roster},
    run::{AuditEvent, Entry, Hint, Outcome, QueuedNotice, RunHeader},
    text::first_chars,
    workflow::Workflow,
};

/// An id that a caller gives is cut to this, so that it fits a key. No real one is as long.
const ID_CHARS: usize = 50;

/// Whether `record` holds what its key says that it does.
pub(super) fn verify(record: &Record) -> Result<(), BadRecord> {
    fn holds<T: Stored>(record: &Record) -> Result<(), BadRecord> {
        decode::<T>(record).map(drop)
    }
    let folder = record.key.name.split('/').next().unwrap_or_default();
    match (record.key.collection, folder) {
        (Collection::Tenants, _) => holds::<TenantId>(record),
        (Collection::Due, "outbox") => holds::<QueuedNotice>(record),
        (Collection::Due, _) => holds::<Hint>(record),
        (Collection::Briefs, "pinned") => holds::<PinnedRecord>(record),
        (Collection::Briefs, "subject") => holds::<Vec<SubjectFile>>(record),
        (Collection::Briefs, _) => holds::<Brief>(record),
        (Collection::Journal, _) => holds::<Entry>(record),
        (Collection::Approvals, _) => holds::<Decision>(record),
        (Collection::Audit, _) => holds::<AuditEvent>(record),
        (Collection::Spend, "allowances") => holds::<Allowances>(record),
        (Collection::Spend, _) => holds::<Ledger>(record),
        (Collection::Occupancy, "runs") => holds::<Occupancy>(record),
        (Collection::Runs, _) => holds::<HeaderRecord>(record),
        (Collection::RunIndex, "shelf") => holds::<Vec<Card>>(record),
        (Collection::RunIndex, "shelves-begun") => holds::<Timestamp>(record),
        (Collection::RunIndex, _) => holds::<RunId>(record),
        (Collection::Workflows, _) => holds::<Workflow>(record),
        (Collection::Teams, "note") => holds::<Note>(record),
        (Collection::Teams, "notes") => holds::<NoteList>(record),
        (Collection::Teams, "directory") => holds::<Directory>(record),
        (Collection::Teams, "roster") => holds::<Roster>(record),
        (Collection::Teams, "log") => holds::<Log>(record),
        (Collection::Teams, "mailbox") => holds::<Mailbox>(record),
        (Collection::Teams, "posted") => holds::<FirstUse>(record),
        (Collection::Decks, _) | (Collection::Messages, "inbox" | "replies") => holds::<String>(record),
        (Collection::Messages, _) => holds::<Posted>(record),
        (Collection::Conversations, _) => holds::<Session>(record),
        (Collection::Occupancy | Collection::Teams, _) => {
            record.try_decode::<serde::de::IgnoredAny>().map(drop)
        }
    }
}

/// Stored keys and records hold these digests, so the bytes that are hashed never change.
pub(crate) fn digest(value: &impl Serialize) -> String {
    hex::encode(Sha256::digest(serde_json::json!({ "format": 1, "data": value }).to_string()))
}

// The system partition.

pub(super) fn tenant(tenant: &TenantId) -> RecordKey<TenantId> {
    tenants().key(tenant)
}

pub(super) fn tenants() -> RecordRange<TenantId> {
    RecordRange::new(Collection::Tenants, "")
}

pub(crate) fn hint(id: Uuid) -> RecordKey<Hint> {
    hints().key(id)
}

pub(crate) fn hints() -> RecordRange<Hint> {
    RecordRange::new(Collection::Due, "")
}

pub(super) fn write_probe() -> RecordKey<bool> {
    RecordKey::new(Collection::Occupancy, "probe")
}

// A tenant's runs.

pub(super) fn header(run: RunId) -> RecordKey<HeaderRecord> {
    RecordKey::new(Collection::Runs, run)
}

/// Of the runs whose ids start with `prefix`.
pub(super) fn headers_from(prefix: &str) -> RecordRange<HeaderRecord> {
    RecordRange::new(Collection::Runs, prefix)
}

pub(super) fn brief(run: RunId) -> RecordKey<Brief> {
    RecordKey::new(Collection::Briefs, run)
}

pub(super) fn pinned(run: RunId) -> RecordKey<PinnedRecord> {
    RecordKey::new(Collection::Briefs, format!("pinned/{run}"))
}

pub(super) fn subject_files(run: RunId) -> RecordRange<Vec<SubjectFile>> {
    RecordRange::new(Collection::Briefs, format!("subject/{run}/"))
}

pub(super) fn journal(run: RunId) -> RecordRange<Entry> {
    RecordRange::new(Collection::Journal, format!("{run}/"))
}

pub(super) fn entry(run: RunId, position: usize) -> RecordKey<Entry> {
    journal(run).key(format!("{position:04}"))
}

pub(super) fn journal_position(entry: &Key) -> usize {
    entry.name.rsplit('/').next().and_then(|last| last.parse().ok()).unwrap_or_default()
}

/// The approval channel writes these.
pub(crate) fn decisions() -> RecordRange<Decision> {
    RecordRange::new(Collection::Approvals, "")
}

pub(crate) fn decided_run(decision: &Key) -> Option<RunId> {
    decision.name.split('/').next()?.parse().ok()
}

/// The reviews that followed up `run`.
pub(super) fn follow_ups(run: RunId) -> RecordRange<RunId> {
    RecordRange::new(Collection::RunIndex, format!("successor/{run}/"))
}

pub(crate) fn ledger(month: &Month) -> RecordKey<Ledger> {
    RecordKey::new(Collection::Spend, month)
}

/// The same, to write. Once a tenant has allowances, an older process can reserve nothing in it.
pub(crate) fn ledger_under(allowances: &Allowances, month: &Month) -> RecordKey<Ledger> {
    if *allowances == Allowances::default() {
        ledger(month)
    } else {
        ledger(month).in_format(ALLOWANCE_FORMAT)
    }
}

/// A month's name starts with a digit of its year.
pub(crate) fn ledgers() -> RecordRange<Ledger> {
    RecordRange::new(Collection::Spend, "2")
}

pub(crate) fn allowances() -> RecordKey<Allowances> {
    RecordKey::new(Collection::Spend, "allowances").in_format(ALLOWANCE_FORMAT)
}

pub(super) fn occupancy() -> RecordKey<Occupancy> {
    RecordKey::new(Collection::Occupancy, "runs")
}

/// Newest first.
pub(crate) fn audit() -> RecordRange<AuditEvent> {
    RecordRange::new(Collection::Audit, "")
}

/// `position` counts the run's events. An event of no run has a random id in the run's place.
pub(crate) fn audit_event(event: &AuditEvent, position: usize) -> RecordKey<AuditEvent> {
    let run = event.run.unwrap_or_else(RunId::random);
    let name = format!("{}/{run}/{:010}", newest_first(event.at), u32::MAX as usize - position);
    audit().key(name).in_format(audit_format(event))
}

/// The runs with `outcome`, or all of them, newest first.
pub(crate) fn index(outcome: Option<Outcome>) -> RecordRange<RunId> {
    RecordRange::new(Collection::RunIndex, outcome.map_or("all/".into(), |outcome| format!("{outcome}/")))
}

pub(super) fn index_entries(run: &RunHeader) -> [RecordKey<RunId>; 2] {
    let name = listing_name(run);
    [index(None).key(&name), index(Some(run.outcome())).key(&name)]
}

pub(crate) fn listing_name(run: &RunHeader) -> String {
    format!("{}/{}", newest_first(run.created_at), run.id)
}

/// Read from the key, so that damage to the entry's value hides no run.
pub(crate) fn indexed_run(entry: &Key) -> Option<RunId> {
    entry.name.rsplit('/').next()?.parse().ok()
}

/// How the names of the index and the audit begin.
pub(crate) fn newest_first(moment: Timestamp) -> String {
    format!("{:015}", Timestamp::MAX.as_millisecond() - moment.as_millisecond())
}

/// The undelivered notices of one run, or of all.
pub(crate) fn outbox(run: Option<RunId>) -> RecordRange<QueuedNotice> {
    RecordRange::new(Collection::Due, run.map_or("outbox/".into(), |run| format!("outbox/{run}/")))
}

// A tenant's memory.

pub(crate) fn shelves() -> RecordRange<Vec<Card>> {
    RecordRange::new(Collection::RunIndex, "shelf/")
}

/// Newest first.
pub(super) fn shelf(person: &Person, project: Option<&Project>) -> RecordRange<Vec<Card>> {
    RecordRange::new(Collection::RunIndex, format!("shelf/{}/", digest(&(&person.subject, project))))
}

pub(super) fn page(shelf: &RecordRange<Vec<Card>>, number: u64) -> RecordKey<Vec<Card>> {
    shelf.key(format!("{:010}", u64::from(u32::MAX).saturating_sub(number)))
}

pub(super) fn page_number(page: &Key) -> u64 {
    let reversed = page.name.rsplit('/').next().and_then(|last| last.parse::<u32>().ok());
    (u32::MAX - reversed.unwrap_or(u32::MAX)).into()
}

pub(super) fn index_begun() -> RecordKey<Timestamp> {
    RecordKey::new(Collection::RunIndex, "shelves-begun")
}

pub(crate) fn note(name: &NoteName) -> RecordKey<Note> {
    RecordKey::new(Collection::Teams, format!("note/{}", digest(&name.to_string())))
        .in_format(DECISION_FORMAT)
}

pub(crate) fn note_list() -> RecordKey<NoteList> {
    RecordKey::new(Collection::Teams, "notes").in_format(DECISION_FORMAT)
}

// A tenant's workflows and conversations.

pub(crate) fn workflow(id: &str) -> RecordKey<Workflow> {
    workflows().key(first_chars(id, ID_CHARS))
}

pub(crate) fn workflows() -> RecordRange<Workflow> {
    RecordRange::new(Collection::Workflows, "")
}

pub(crate) fn session(subject: &str, user: &str, session: &str, cast: Option<&str>) -> RecordKey<Session> {
    sessions().key(digest(&(subject, user, session, cast)))
}

pub(crate) fn sessions() -> RecordRange<Session> {
    RecordRange::new(Collection::Conversations, "")
}

// A tenant's rooms. The values of replies and deliveries are messages' ids.

pub(crate) fn directory() -> RecordKey<Directory> {
    RecordKey::new(Collection::Teams, "directory")
}

pub(crate) fn roster(team: &str) -> RecordKey<Roster> {
    rosters().key(first_chars(team, ID_CHARS))
}

pub(crate) fn rosters() -> RecordRange<Roster> {
    RecordRange::new(Collection::Teams, "roster/")
}

pub(crate) fn log(team: &str) -> RecordKey<Log> {
    RecordKey::new(Collection::Teams, format!("log/{team}"))
}

pub(super) fn team_of_log(key: &Key) -> Option<&str> {
    key.name.strip_prefix("log/")
}

pub(super) const MAILBOXES: &str = "mailbox/";

pub(crate) fn mailbox(team: &str, agent: &str) -> RecordKey<Mailbox> {
    mailboxes(team).key(agent.to_lowercase())
}

pub(crate) fn mailboxes(team: &str) -> RecordRange<Mailbox> {
    RecordRange::new(Collection::Teams, format!("{MAILBOXES}{team}/"))
}

pub(crate) fn first_use(team: &str, sender: &str, idempotency_key: &str) -> RecordKey<FirstUse> {
    first_uses(team).key(digest(&(sender.to_lowercase(), idempotency_key)))
}

pub(crate) fn first_uses(team: &str) -> RecordRange<FirstUse> {
    RecordRange::new(Collection::Teams, format!("posted/{team}/"))
}

pub(crate) fn message(team: &str, seq: u64) -> RecordKey<Posted> {
    messages(team).key(format!("{seq:020}"))
}

/// Oldest first.
pub(crate) fn messages(team: &str) -> RecordRange<Posted> {
    RecordRange::new(Collection::Messages, format!("{team}/"))
}

/// Of every team.
pub(crate) fn all_messages() -> RecordRange<Posted> {
    RecordRange::new(Collection::Messages, "team_")
}

pub(crate) fn reply(thread: &str, seq: u64) -> RecordKey<String> {
    replies(thread).key(format!("{seq:020}"))
}

pub(crate) fn replies(thread: &str) -> RecordRange<String> {
    RecordRange::new(Collection::Messages, format!("replies/{}/", first_chars(thread, ID_CHARS)))
}

/// With no `message`, it sorts before every delivery at that place.
pub(crate) fn delivery(team: &str, agent: &str, place: u64, message: &str) -> RecordKey<String> {
    deliveries(team).key(format!("{}/{place:020}/{message}", agent.to_lowercase()))
}

pub(crate) fn deliveries(team: &str) -> RecordRange<String> {
    RecordRange::new(Collection::Messages, format!("inbox/{team}/"))
}
