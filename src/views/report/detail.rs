//! One run in full.

use std::collections::BTreeMap;

use serde::Serialize;
use squad_ports::Decision;

use super::{
    AuditReport, Page, RunSummary, StepReport, TrackedReport, UnreadableRecord, failure_message, steps,
};
use crate::{
    Brief, Options, Role,
    council::{Ballot, Objection, Seat, Verdict},
    review::{Pinned, Severity},
    run::{AuditEvent, Plan, Run},
    text::abridge,
    views::{
        artifact::artifact,
        review::{Review, report::ReviewReport},
    },
};

/// All that an operator needs to decide on a run, or to read it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub request: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// What it was shown of its project's past.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recalled: Option<String>,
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
    /// The worst case of its calls in flight, which is what cancelling it would be charged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reserved_usd: Option<f64>,
    pub plan: Vec<StepReport>,
    pub reasons: Vec<String>,
    pub council: Vec<SeatReport>,
    pub conditions: Vec<String>,
    pub blocking_issues: Vec<String>,
    /// A council's. Those of a review come with the rest of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<TrackedReport>>,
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
            summary: RunSummary::of(run),
            request: run.brief.request().into(),
            context: run.brief.context().map(str::to_owned),
            recalled: run.brief.recalled().map(|recalled| recalled.text.to_string()),
            options: header.options.clone(),
            hold: header.gate.as_ref().map(|gate| gate.hold),
            model: header.gate.as_ref().map(|gate| gate.quote.model.clone()),
            decision: header.gate.as_ref().and_then(|gate| gate.decision.clone()),
            error: failure_message(run),
            reserved_usd: (!header.attempts().is_empty()).then(|| header.reserved().as_dollars()),
            plan: steps(run),
            reasons: header.plan.reasons.clone(),
            council: seats.into_iter().map(SeatReport::from).collect(),
            conditions,
            blocking_issues,
            findings: TrackedReport::of_council(run),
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

/// In a federated run that has a verdict, each team's own.
pub fn team_verdicts(run: &Run) -> Option<BTreeMap<String, Verdict>> {
    let tally = run.progress().tally().filter(|_| !run.header.options.teams.is_empty())?;
    let mut verdicts = BTreeMap::new();
    for seat in &tally.seats {
        let verdict = verdicts.entry(seat.casting.role.team()?.to_owned()).or_insert(Verdict::Go);
        *verdict = seat.verdict().max(*verdict);
    }
    Some(verdicts)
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
        let lines = |list: Vec<Objection>| list.iter().map(ToString::to_string).collect();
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
