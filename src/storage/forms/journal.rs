use squad_ports::Timestamp;

use crate::{
    Role,
    attestation::Envelope,
    backlog::{Backlog, Epic, Story, Task},
    budget::Usage,
    council::{Ballot, Risk, Unreadable, Vote},
    review::{Ruling, SeatAnswer},
    routing::triage::Triage,
    run::{Answer, CallRecord, Entry, Readiness, Reading, StepId},
    storage::form::{stored_enum, stored_struct},
};

stored_enum!(Entry as EntryForm {
    Answer(answer: Answer) = "answer",
    Feedback { wave: usize, text: String } = "feedback",
    Signature(envelope: Envelope) = "signature",
});
stored_struct!(Answer as AnswerForm {
    step: StepId,
    text: String,
    cut: bool,
    gaps: Vec<String>,
    reading: Reading,
    usage: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<Box<CallRecord>>,
    started_at: Timestamp,
    finished_at: Timestamp,
});
stored_struct!(CallRecord as CallRecordForm {
    model: String,
    response_id: Option<String>,
    prompt_digest: String,
    cached_tokens: u64,
    cache_write_tokens: u64,
});
stored_enum!(Reading as ReadingForm {
    Prose = "prose",
    Readiness(readiness: Readiness) = "readiness",
    Ballot(ballot: Result<Ballot, Unreadable>) = "ballot",
    Backlog(backlog: Option<Backlog>) = "backlog",
    Findings(answer: SeatAnswer) = "findings",
    Rulings(rulings: Option<Vec<Ruling>>) = "rulings",
    Triage(triage: Result<Triage, String>) = "triage",
});
stored_struct!(Triage as TriageForm { roles: Vec<Role>, council: bool, why: String });
stored_enum!(Readiness as ReadinessForm { Ready = "Ready", ReadyWithGaps = "ReadyWithGaps", NotReady = "NotReady" });

stored_struct!(#[serde(rename_all = "camelCase")] Ballot as BallotForm {
    vote: Vote,
    risk: Option<Risk>,
    blocking_issues: Vec<String>,
    conditions: Vec<String>,
    follow_ups: Vec<String>,
    rationale: String,
});
stored_enum!(Vote as VoteForm { Approve = "Approve", Concern = "Concern", Conditional = "Conditional", Block = "Block" });
stored_enum!(Risk as RiskForm { Low = "Low", Medium = "Medium", High = "High" });
stored_enum!(Unreadable as UnreadableForm {
    Empty = "empty",
    Filtered = "filtered",
    CutOff = "cutOff",
    NoVerdict = "noVerdict",
    UnclearVerdict = "unclearVerdict",
    UnclearRisk = "unclearRisk",
});

stored_struct!(Backlog as BacklogForm { summary: String, epics: Vec<Epic> });
stored_struct!(#[serde(rename_all = "camelCase")] Epic as EpicForm {
    title: String,
    description: String,
    acceptance_criteria: Vec<String>,
    stories: Vec<Story>,
});
stored_struct!(#[serde(rename_all = "camelCase")] Story as StoryForm {
    title: String,
    description: String,
    acceptance_criteria: Vec<String>,
    estimate: Option<String>,
    tasks: Vec<Task>,
    condition_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition_id: Option<String>,
});
stored_struct!(Task as TaskForm { title: String, description: String });
