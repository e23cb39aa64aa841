//! The steps of a run, and the calls that they made.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use squad_ports::Timestamp;

use crate::{
    Role, Usd,
    run::{Answer, CallRecord, Duty, Progress, Run, State, StepId, When},
    text::comma_list,
};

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
    /// The part of that which went on calls that gave no answer, such as those in flight when the run was cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered_usd: Option<f64>,
    /// While its call is being tried again: why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retrying: Option<String>,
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
        let answered: Usd = run.journal.answers(id).map(|answer| answer.usage.cost).sum();
        let unanswered = run.header.unanswered.get(&id).copied();
        let setback = run.header.activity().and_then(|activity| activity.setbacks.get(&id));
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
            cost_usd: (answered + unanswered.unwrap_or_default()).as_dollars(),
            unanswered_usd: unanswered.map(Usd::as_dollars),
            retrying: setback.map(|setback| setback.cause.clone()),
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
