//! A run is a plan of steps, made at admission, and a journal of answers.
//! Everything else about it is computed from those two.

mod audit;
pub(crate) mod commands;
mod draft;
mod effect;
mod failure;
mod fingerprint;
mod forecast;
mod header;
mod journal;
mod name;
mod plan;
mod progress;
mod quote;
mod situation;
mod standards;
mod terms;
pub mod window;

pub use audit::{Action, AuditEvent};
pub use commands::submit::Submission;
pub(crate) use draft::Draft;
pub(crate) use effect::{Effect, Effects, Hint, Notice, QueuedNotice, SortedEffects};
pub use failure::{Failure, FailureCode};
pub(crate) use fingerprint::PersonaDigests;
pub use forecast::Forecast;
pub(crate) use forecast::LEAST_CACHED_TOKENS;
pub use header::{
    Activity, Attempt, Gate, HOLD_DAYS, Hold, Lease, Outcome, Performer, Quote, RunHeader, Setback, State,
};
pub use journal::{Answer, CallRecord, Entry, Journal, Readiness, Reading};
pub use name::RunName;
pub(crate) use plan::CacheKey;
pub use plan::{Duty, Plan, Step, StepId, When};
pub use progress::{Ending, Next, Output, Progress};
pub use situation::Situation;
pub(crate) use terms::{ModelTerms, Terms};

use std::borrow::Cow;

use crate::{
    Brief, Cast, Error, Persona, Uncast, attestation::SignatureCheck, council::Verdict, decision::Closure,
    review::Pinned, routing::triage, text::comma_list,
};

/// Everything that is known of one run. Clones share its texts.
#[derive(Debug, Clone)]
pub struct Run {
    pub header: RunHeader,
    pub brief: Brief,
    pub journal: Journal,
    /// Of its conditions, those that were closed in the reviews that followed it up.
    pub later_closures: Vec<Closure>,
    /// As it was found when the run was read.
    pub signature: SignatureCheck,
}

impl Run {
    pub fn id(&self) -> squad_ports::RunId {
        self.header.id
    }

    pub fn outcome(&self) -> Outcome {
        self.header.outcome()
    }

    /// None if the run differs from its signature.
    pub fn trusted_verdict(&self) -> Option<Verdict> {
        self.header.verdict.filter(|_| !self.signature.differs())
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.header.plan.steps[id]
    }

    /// Present if it is the review of a subject.
    pub fn pinned(&self) -> Option<&Pinned> {
        self.brief.pinned.as_deref()
    }

    /// Who does `step`: the persona that the run pinned, or else the one in `cast`.
    pub fn persona<'a>(&self, step: StepId, cast: &'a Cast) -> Result<Cow<'a, Persona>, Uncast> {
        self.persona_of(self.step(step), cast)
    }

    fn persona_of<'a>(&self, step: &Step, cast: &'a Cast) -> Result<Cow<'a, Persona>, Uncast> {
        if step.duty == Duty::Triage {
            return Ok(Cow::Owned(triage::persona()));
        }
        let casting = &step.casting;
        let configured = cast.persona(casting);
        let pinned = self.pinned().and_then(|pinned| pinned.persona(&casting.agent, configured.clone().ok()));
        pinned.map_or_else(|| configured.map(Cow::Borrowed), Ok)
    }

    pub fn progress(&self) -> Progress<'_> {
        Progress::of(&self.header.plan, &self.journal)
    }

    /// Of its brief and its answers, with which the cost of showing it grows.
    pub fn text_bytes(&self) -> usize {
        let answers = self.journal.all_answers().map(|answer| answer.text.len());
        let subject = self.pinned().map_or(0, |pinned| pinned.subject.text_bytes());
        self.brief.request.len() + self.brief.context().map_or(0, str::len) + subject + answers.sum::<usize>()
    }

    /// The steps that the client of an enforced run is to do now.
    pub fn due_steps(&self) -> Vec<StepId> {
        match self.progress().next() {
            Next::Steps { steps, .. } if self.header.waits_for_client() => steps.clone(),
            _ => Vec::new(),
        }
    }

    /// Such as `3-security`: a role can come up in several waves. The second part of a subject is `1-security-2`.
    pub fn step_name(&self, id: StepId) -> String {
        let step = self.step(id);
        let part = step.part.filter(|_| self.pinned().is_some_and(|pinned| pinned.parts.len() > 1));
        let part = part.map(|part| format!("-{}", part + 1)).unwrap_or_default();
        format!("{}-{}{part}", step.wave + 1, step.casting.role)
    }

    /// The due step that a client means. Its role is enough where no other due step has it.
    pub fn due_step(&self, name: &str) -> Result<StepId, Error> {
        const MOST_NAMED: usize = 40;
        if !self.header.waits_for_client() {
            let (needed, verb) = ("waiting for its host", "given a step's output");
            return Err(Error::WrongState { outcome: self.outcome(), needed, verb });
        }
        let due = self.due_steps();
        let by_role: Vec<&StepId> =
            due.iter().filter(|step| name == self.step(**step).casting.role.as_str()).collect();
        let by_role = by_role.first().copied().filter(|_| by_role.len() == 1);
        due.iter().find(|step| name == self.step_name(**step)).or(by_role).copied().ok_or_else(|| {
            let names = comma_list(due.iter().take(MOST_NAMED).map(|step| self.step_name(*step)));
            Error::refused(
                "step_not_due",
                format!("no step can be skipped or done twice; `step` must be one of: {names}"),
            )
        })
    }
}
