//! A run is a plan of steps, fixed at admission, and a journal of answers.
//! Everything else about it is computed from those two.

mod audit;
pub(crate) mod commands;
mod draft;
mod effect;
mod failure;
mod fingerprint;
mod header;
mod journal;
mod plan;
mod progress;
mod quote;
mod terms;

pub use audit::{Action, AuditEvent};
pub use commands::submit::Submission;
pub(crate) use draft::Draft;
pub(crate) use effect::{Effect, Effects, Hint, Notice, QueuedNotice, SortedEffects};
pub use failure::{Failure, FailureCode};
pub(crate) use fingerprint::PersonaDigests;
pub use header::{
    Activity, Attempt, Gate, HOLD_DAYS, Hold, Lease, Outcome, Performer, Quote, RunHeader, Setback, State,
};
pub use journal::{Answer, Entry, Journal, Readiness, Reading};
pub use plan::{Duty, ModelChoice, Plan, Step, StepId, When};
pub use progress::{Ending, Next, Output, Progress};
pub(crate) use terms::{ModelTerms, Terms};

use crate::Brief;

/// Everything that is known of one run. Clones share its texts.
#[derive(Debug, Clone)]
pub struct Run {
    pub header: RunHeader,
    pub brief: Brief,
    pub journal: Journal,
}

impl Run {
    pub fn id(&self) -> squad_ports::RunId {
        self.header.id
    }

    pub fn outcome(&self) -> Outcome {
        self.header.outcome()
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.header.plan.steps[id]
    }

    pub fn progress(&self) -> Progress<'_> {
        Progress::of(&self.header.plan, &self.journal)
    }

    /// Of its brief and its answers, with which the cost of showing it grows.
    pub fn text_bytes(&self) -> usize {
        let answers = self.journal.all_answers().map(|answer| answer.text.len());
        self.brief.request.len() + self.brief.context.as_deref().map_or(0, str::len) + answers.sum::<usize>()
    }

    /// The steps that the client of an enforced run is to do now.
    pub fn due_steps(&self) -> Vec<StepId> {
        match self.progress().next() {
            Next::Steps { steps, .. } if self.header.waits_for_client() => steps.clone(),
            _ => Vec::new(),
        }
    }

    /// Such as `3-security`: a role can come up in several waves.
    pub fn step_name(&self, id: StepId) -> String {
        let step = self.step(id);
        format!("{}-{}", step.wave + 1, step.casting.role)
    }
}
