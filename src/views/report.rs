//! Runs, spend and audit as operators and programs read them. These shapes are public; the stored ones are not.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use squad_ports::{BadRecord, Decision, RunId, Timestamp};

use super::{
    artifact::artifact,
    review::{Review, report::ReviewReport},
};
use crate::{
    Brief, Options, Person, Role, Usd,
    budget::{Ledger, Month, Usage},
    council::{Ballot, Condition, Seat, Verdict},
    review::{Pinned, Severity},
    run::{
        Action, Answer, AuditEvent, CallRecord, Duty, Outcome, Performer, Plan, Progress, Run, RunHeader,
        State, StepId, When,
    },
    text::{abridge, comma_list},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub run_id: RunId,
    pub tool: String,
    pub outcome: Outcome,
    pub title: String,
    pub requester: Person,
    pub performer: Performer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_usd: Option<f64>,
    /// While it is held: the ceilings and windows that may stop it part of the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    pub usage: UsageReport,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

impl From<&RunHeader> for RunSummary {
    fn from(run: &RunHeader) -> Self {
        Self {
            run_id: run.id,
            tool: run.tool.clone(),
            outcome: run.outcome(),
            title: run.title.clone(),
            requester: run.requester.clone(),
            performer: run.performer,
            verdict: run.verdict,
            reason: match &run.state {
                State::Held(hold) => Some(hold.reason.clone()),
                State::Failed(failure) => Some(failure.code.to_string()),
                State::Cancelled { expired: true } => Some("expired".into()),
                _ => None,
            },
            worst_case_usd: run.gate.as_ref().map(|gate| gate.quote.worst_case.as_dollars()),
            expected_usd: run.gate.as_ref().and_then(|gate| gate.quote.expected).map(Usd::as_dollars),
            warnings: run
                .held_until()
                .and(run.gate.as_ref())
                .map(|gate| gate.quote.warnings.clone())
                .unwrap_or_default(),
            usage: run.usage.into(),
            created_at: run.created_at,
            updated_at: run.updated_at,
            expires_at: run.held_until(),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub estimated_cost_usd: f64,
}

impl From<Usage> for UsageReport {
    fn from(Usage { tokens, cost }: Usage) -> Self {
        Self {
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            estimated_cost_usd: cost.as_dollars(),
        }
    }
}

/// All that an operator needs to decide on a run, or to read it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub request: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    pub options: Options,
    /// Which hold this is, counting from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub plan: Vec<StepReport>,
    pub reasons: Vec<String>,
    pub council: Vec<SeatReport>,
    pub conditions: Vec<String>,
    pub blocking_issues: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cast: Option<String>,
    #[serde(flatten)]
    pub board: BoardReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triage: Option<serde_json::Value>,
    #[serde(flatten)]
    pub review: Option<ReviewReport>,
    /// What the seats of a review are shown, as far as a caller over HTTP can send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject_text: Option<String>,
    pub artifact: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog: Option<serde_json::Value>,
    pub audit: Vec<AuditReport>,
    /// Events of its audit that are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<UnreadableRecord>,
}

impl RunDetail {
    pub fn new(run: &Run, audit: Page<AuditEvent>) -> Self {
        let header = &run.header;
        let progress = run.progress();
        let seats = match progress.tally() {
            Some(tally) => tally.seats,
            None if run.outcome().is_over() => progress.ballots_so_far(),
            None => Vec::new(),
        };
        let Grounds { conditions, blocking_issues } = Grounds::of(run);
        Self {
            summary: header.into(),
            request: run.brief.request().into(),
            context: run.brief.context().map(str::to_owned),
            options: header.options.clone(),
            hold: header.gate.as_ref().map(|gate| gate.hold),
            model: header.gate.as_ref().map(|gate| gate.quote.model.clone()),
            decision: header.gate.as_ref().and_then(|gate| gate.decision.clone()),
            error: failure_message(run),
            plan: steps(run),
            reasons: header.plan.reasons.clone(),
            council: seats.into_iter().map(SeatReport::from).collect(),
            conditions,
            blocking_issues,
            cast: header.plan.cast.clone(),
            board: BoardReport::from(&header.plan),
            triage: triage(run),
            review: Review::of(run).map(|review| review.report()),
            subject_text: run.pinned().map(subject_text),
            artifact: artifact(run),
            backlog: progress.backlog().map(|backlog| backlog.to_json()),
            audit: audit.items.into_iter().map(AuditReport::from).collect(),
            unreadable: audit.unreadable,
        }
    }
}

/// The board under which a run was planned.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardReport {
    pub board: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board_digest: Option<String>,
}

impl From<&Plan> for BoardReport {
    fn from(plan: &Plan) -> Self {
        Self { board: plan.board_label().into(), board_digest: plan.board_digest().map(str::to_owned) }
    }
}

/// What triage answered, or under `failed` why it did not.
pub fn triage(run: &Run) -> Option<serde_json::Value> {
    Some(match run.journal.triage()? {
        Ok(triage) => serde_json::json!(triage),
        Err(why) => serde_json::json!({ "failed": why }),
    })
}

fn subject_text(pinned: &Pinned) -> String {
    const MOST_BYTES: usize = 2 * Brief::MAX_BYTES;
    let mut text = String::new();
    for piece in pinned.parts.iter().flat_map(|part| &part.pieces) {
        text.extend((text.len() <= MOST_BYTES).then(|| piece.text(&pinned.subject)));
    }
    abridge(&text, MOST_BYTES)
}

/// What a verdict rests on, a line each. Both are empty while there is none.
#[derive(Default)]
pub struct Grounds {
    pub conditions: Vec<String>,
    pub blocking_issues: Vec<String>,
}

impl Grounds {
    pub fn of(run: &Run) -> Self {
        let lines = |list: Vec<Condition>| list.iter().map(ToString::to_string).collect();
        match (Review::of(run).filter(|_| run.header.verdict.is_some()), run.progress().tally()) {
            (Some(review), _) => Self {
                conditions: review.lines(Severity::Condition),
                blocking_issues: review.lines(Severity::Blocker),
            },
            (_, Some(tally)) => Self {
                conditions: lines(tally.conditions()),
                blocking_issues: lines(tally.blocking_issues()),
            },
            (None, None) => Self::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StepReport {
    /// Counts from one.
    pub wave: usize,
    pub role: Role,
    pub agent: String,
    pub duty: Duty,
    pub status: StepStatus,
    /// Above zero for the steps that run only if the council sets conditions.
    pub round: u8,
    /// In a review, the part of the subject, counted from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    pub cost_usd: f64,
    /// What a board calls its model.
    pub model: String,
    /// One for each answer that the server's model gave.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallReport>,
    #[serde(skip)]
    pub when: When,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallReport {
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_id: Option<String>,
    pub prompt_digest: String,
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: f64,
}

impl CallReport {
    fn of(answer: &Answer) -> Option<Self> {
        let CallRecord { model, response_id, prompt_digest, cached_tokens, cache_write_tokens } =
            *answer.call.clone()?;
        Some(Self {
            model,
            response_id,
            prompt_digest,
            input_tokens: answer.usage.tokens.input,
            cached_input_tokens: cached_tokens,
            cache_write_tokens,
            output_tokens: answer.usage.tokens.output,
            cost_usd: answer.usage.cost.as_dollars(),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepStatus {
    Pending,
    Running,
    Completed,
    Failed,
    Skipped,
}

pub fn steps(run: &Run) -> Vec<StepReport> {
    let progress = run.progress();
    let reports = run.header.plan.steps.iter().enumerate().map(|(id, step)| {
        let attempt = run.header.attempts().iter().find(|attempt| attempt.step == id);
        let first_answer = run.journal.answers(id).next();
        StepReport {
            wave: step.wave + 1,
            role: step.casting.role.clone(),
            agent: step.casting.agent.clone(),
            duty: step.duty,
            status: status_of(run, &progress, id),
            round: step.round,
            part: step.part.map(|part| part + 1),
            started_at: first_answer
                .map(|answer| answer.started_at)
                .or(attempt.map(|attempt| attempt.started_at)),
            finished_at: progress.final_answer(id).map(|answer| answer.finished_at),
            cost_usd: run.journal.answers(id).map(|answer| answer.usage.cost).sum::<Usd>().as_dollars(),
            model: step.model.name().into(),
            calls: run.journal.answers(id).filter_map(CallReport::of).collect(),
            when: step.when,
        }
    });
    reports.collect()
}

/// The models that answered, each with its roles if there were several.
pub fn models(run: &Run) -> Option<String> {
    let mut roles: BTreeMap<&str, BTreeSet<&Role>> = BTreeMap::new();
    for answer in run.journal.all_answers() {
        if let Some(call) = &answer.call {
            roles.entry(&call.model).or_default().insert(&run.step(answer.step).casting.role);
        }
    }
    match roles.len() {
        0 => run.header.model.clone(),
        1 => roles.into_keys().next().map(str::to_owned),
        _ => Some(comma_list(roles.iter().map(|(model, roles)| format!("{model} ({})", comma_list(roles))))),
    }
}

/// How many steps are done, and of how many. One that may never be called for counts once it has started.
pub fn steps_done(run: &Run) -> (usize, usize) {
    let steps = steps(run);
    let done = steps.iter().filter(|step| step.status == StepStatus::Completed).count();
    (done, steps.iter().filter(|step| step.when == When::Always || step.started_at.is_some()).count())
}

/// Which step failed and why, if the run did.
pub fn failure_message(run: &Run) -> Option<String> {
    let State::Failed(failure) = &run.header.state else { return None };
    let step = run.step(failure.step);
    Some(format!("{} ({}) did not finish: {}", step.casting.role, step.duty.name(), failure.message))
}

fn status_of(run: &Run, progress: &Progress<'_>, step: StepId) -> StepStatus {
    match &run.header.state {
        _ if progress.final_answer(step).is_some() => StepStatus::Completed,
        _ if run.header.attempts().iter().any(|attempt| attempt.step == step) => StepStatus::Running,
        _ if progress.is_skipped(step) => StepStatus::Skipped,
        State::Failed(failure) if failure.step == step => StepStatus::Failed,
        State::Rejected | State::Cancelled { .. } => StepStatus::Skipped,
        _ => StepStatus::Pending,
    }
}

#[derive(Debug, Serialize)]
pub struct SeatReport {
    pub role: Role,
    pub agent: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub ballot: Option<Ballot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
    /// What its datasources could not give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

impl From<Seat> for SeatReport {
    fn from(seat: Seat) -> Self {
        let conditions = seat.conditions();
        Self {
            verdict: seat.verdict(),
            role: seat.casting.role,
            agent: seat.casting.agent,
            unreadable: seat.ballot.as_ref().err().map(ToString::to_string),
            ballot: seat.ballot.ok().map(|ballot| Ballot { conditions, ..ballot }),
            gaps: seat.gaps,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    pub run_id: RunId,
    pub action: Action,
    pub by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_usd: Option<f64>,
}

impl From<AuditEvent> for AuditReport {
    fn from(AuditEvent { run, action, by, by_name, at, comment, worst_case, expected }: AuditEvent) -> Self {
        Self {
            run_id: run,
            action,
            by,
            by_name,
            at,
            comment,
            worst_case_usd: worst_case.map(Usd::as_dollars),
            expected_usd: expected.map(Usd::as_dollars),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpendReport {
    pub month: Month,
    pub ceiling_usd: f64,
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub remaining_usd: f64,
    pub by_day: BTreeMap<String, f64>,
    pub by_role: BTreeMap<Role, f64>,
}

impl SpendReport {
    pub fn new(month: Month, ledger: Ledger, cap: Usd) -> Self {
        Self {
            month,
            ceiling_usd: cap.as_dollars(),
            spent_usd: ledger.spent.as_dollars(),
            reserved_usd: ledger.reserved.as_dollars(),
            remaining_usd: ledger.left(cap).as_dollars(),
            by_day: ledger.by_day.into_iter().map(|(day, cost)| (day, cost.as_dollars())).collect(),
            by_role: ledger.by_role.into_iter().map(|(role, cost)| (role, cost.as_dollars())).collect(),
        }
    }
}

/// Part of a list.
#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// What belongs on this page and is left out.
    pub unreadable: Vec<UnreadableRecord>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct UnreadableRecord {
    pub record: String,
    pub message: String,
}

impl<T: Serialize> Page<T> {
    /// The items go under `name`.
    pub fn to_json(&self, name: &str) -> serde_json::Value {
        let mut page = serde_json::json!({ name: self.items });
        if !self.unreadable.is_empty() {
            page["unreadable"] = serde_json::json!(self.unreadable);
        }
        if let Some(cursor) = &self.next_cursor {
            page["nextCursor"] = cursor.as_str().into();
        }
        page
    }
}

impl<T> Page<T> {
    pub(crate) fn of(entries: impl IntoIterator<Item = Result<T, BadRecord>>) -> Self {
        let mut page = Self { items: Vec::new(), unreadable: Vec::new(), next_cursor: None };
        for entry in entries {
            match entry {
                Ok(item) => page.items.push(item),
                Err(bad) => page
                    .unreadable
                    .push(UnreadableRecord { record: bad.key.to_string(), message: bad.message }),
            }
        }
        page
    }
}
