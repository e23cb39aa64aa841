//! The part of a run that changes as it goes: all but its brief and its journal.

use std::{collections::BTreeMap, fmt, str::FromStr, time::Duration};

use serde::Serialize;
use squad_ports::{Decision, RunId, Timestamp};
use uuid::Uuid;

use super::{Failure, Plan, StepId};
use crate::{
    Error, Options, Person, Usd,
    budget::{Claim, Prices, Spender, Usage},
    council::Verdict,
    decision::{Closure, Topic},
    text::{first_chars, one_line, one_of},
};

/// How long a hold waits for a decision.
pub const HOLD_DAYS: u64 = 7;
pub(super) const HOLD_LIFETIME: Duration = Duration::from_hours(HOLD_DAYS * 24);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunHeader {
    pub id: RunId,
    /// Counts the writes of this record; zero until the first.
    pub revision: u64,
    pub tool: String,
    pub requester: Person,
    /// Those that the requester was in when they started it.
    pub groups: Vec<String>,
    pub performer: Performer,
    /// The start of the request, for lists.
    pub title: String,
    pub options: Options,
    pub plan: Plan,
    pub state: State,
    /// Present once the run has been held.
    pub gate: Option<Gate>,
    pub journal_len: usize,
    /// The last wave that `interactive` mode may run without a pause.
    pub cleared_wave: usize,
    /// Every settled attempt, answered or not.
    pub usage: Usage,
    /// By step, the cost of those attempts that left no answer in the journal. Old runs do not say.
    pub unanswered: BTreeMap<StepId, Usd>,
    /// A copy of what the journal gives, for lists.
    pub verdict: Option<Verdict>,
    /// Old runs do not say.
    pub topic: Option<Topic>,
    /// Of its conditions, those that operators have closed or waived.
    pub closures: Vec<Closure>,
    /// Whether its journal ends in a signature.
    pub is_signed: bool,
    /// How often an erasure has rewritten it, which outdates any copy of its brief and journal.
    pub redactions: u32,
    pub backend_id: Option<String>,
    /// The one that its latest call went to.
    pub model: Option<String>,
    pub traceparent: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Whose model writes the steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Performer {
    Server,
    /// In an enforced run, which is paused between its steps and costs the server nothing.
    #[serde(rename = "host")]
    Client,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Held(Hold),
    Running(Activity),
    Paused,
    Completed,
    Failed(Failure),
    Rejected,
    Cancelled { expired: bool },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hold {
    pub reason: String,
    pub expires_at: Timestamp,
}

/// The latest hold: what the operator was shown, and what they said.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    /// Counts the holds, from one.
    pub hold: u32,
    pub quote: Quote,
    pub decision: Option<Decision>,
    /// The id of the standing approval that gave the decision, if one did.
    pub standing: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quote {
    /// For the whole run, with what it has spent already.
    pub worst_case: Usd,
    /// The same, in the usual course. Old holds do not say.
    pub expected: Option<Usd>,
    /// The ceilings and windows that may stop the run part of the way.
    pub warnings: Vec<String>,
    pub model: String,
    /// A digest of the personas and the model, to notice a change of either.
    pub fingerprint: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activity {
    /// The hint by which other processes find this run.
    pub hint: Uuid,
    pub lease: Option<Lease>,
    pub attempts: Vec<Attempt>,
    pub setbacks: BTreeMap<StepId, Setback>,
    /// Since when a due step has waited for money that other calls have reserved.
    pub starved_since: Option<Timestamp>,
    /// Ends the run once the attempts in flight, which are paid for, have been recorded.
    pub failure: Option<Failure>,
    /// Why triage has no answer, until that is journaled.
    pub triage_failure: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    pub holder: Uuid,
    pub until: Timestamp,
}

/// A call for which money is reserved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attempt {
    pub step: StepId,
    /// The revision of the run that reserved it. With `step`, this names the attempt.
    pub revision: u64,
    /// It is settled at the prices at which it was reserved.
    pub prices: Prices,
    /// The name of its model. Old attempts do not say.
    pub model: Option<String>,
    pub worst_case: Usage,
    pub started_at: Timestamp,
}

/// A step whose call failed, and will be made again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setback {
    /// How often the provider was failing, how often it named a rate limit, and how often a reply broke off.
    pub busy: u32,
    pub throttled: u32,
    pub lost: u32,
    pub not_before: Timestamp,
    pub cause: String,
}

impl Activity {
    pub(super) fn new(hint: Uuid) -> Self {
        Self {
            hint,
            lease: None,
            attempts: Vec::new(),
            setbacks: BTreeMap::new(),
            starved_since: None,
            failure: None,
            triage_failure: None,
        }
    }
}

impl RunHeader {
    pub const TITLE_CHARS: usize = 120;

    pub(crate) fn title_of(request: &str) -> String {
        one_line(&first_chars(request, Self::TITLE_CHARS))
    }

    pub fn outcome(&self) -> Outcome {
        match self.state {
            State::Held(_) => Outcome::Held,
            State::Running(_) => Outcome::Running,
            State::Paused => Outcome::Paused,
            State::Completed => Outcome::Completed,
            State::Failed(_) => Outcome::Failed,
            State::Rejected => Outcome::Rejected,
            State::Cancelled { .. } => Outcome::Cancelled,
        }
    }

    pub(crate) fn spender(&self) -> Spender {
        Spender { subject: self.requester.subject.clone(), groups: self.groups.clone() }
    }

    /// The id of the standing approval under which it runs.
    pub fn standing(&self) -> Option<&str> {
        self.gate.as_ref()?.standing.as_deref()
    }

    /// A run has a claim on its standing approval for as long as it is running under it.
    pub(crate) fn claim(&self) -> Option<(&str, Claim)> {
        let id = self.activity().and(self.standing())?;
        let expected = self.gate.as_ref()?.quote.expected.unwrap_or_default() - self.usage.cost;
        Some((id, Claim { reserved: self.reserved(), expected }))
    }

    /// Books `cost`, which is part of its usage already, to `step`.
    pub(super) fn add_unanswered(&mut self, step: StepId, cost: Usd) {
        if cost > Usd::default() {
            *self.unanswered.entry(step).or_default() += cost;
        }
    }

    /// The worst cases of its calls in flight.
    pub(crate) fn reserved(&self) -> Usd {
        self.attempts().iter().map(|attempt| attempt.worst_case.cost).sum()
    }

    /// When it came to the hold at which it waits.
    pub(crate) fn held_since(&self) -> Option<Timestamp> {
        self.held_until().map(|expiry| expiry - HOLD_LIFETIME)
    }

    pub fn activity(&self) -> Option<&Activity> {
        match &self.state {
            State::Running(activity) => Some(activity),
            _ => None,
        }
    }

    /// The one that ended the run, or will once its calls in flight have.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.state {
            State::Failed(failure) => Some(failure),
            _ => self.activity()?.failure.as_ref(),
        }
    }

    pub fn attempts(&self) -> &[Attempt] {
        self.activity().map_or(&[], |activity| &activity.attempts)
    }

    pub fn lease(&self) -> Option<&Lease> {
        self.activity()?.lease.as_ref()
    }

    pub fn is_leased_to(&self, holder: Uuid) -> bool {
        self.lease().is_some_and(|lease| lease.holder == holder)
    }

    pub fn needs_driver(&self, now: Timestamp) -> bool {
        self.activity().is_some() && self.lease().is_none_or(|lease| lease.until <= now)
    }

    pub fn waits_for_client(&self) -> bool {
        self.performer == Performer::Client && self.state == State::Paused
    }

    /// The number of the hold at which the run waits.
    pub fn open_hold(&self) -> Option<u32> {
        self.held_until().and(self.gate.as_ref()).map(|gate| gate.hold)
    }

    pub fn hold_has_expired(&self, now: Timestamp) -> bool {
        self.held_until().is_some_and(|expiry| expiry <= now)
    }

    pub fn is_paused_since(&self, moment: Timestamp) -> bool {
        self.state == State::Paused && self.updated_at <= moment
    }

    /// A council was due and gave no verdict, which must not be taken for a Go.
    pub fn lacks_verdict(&self) -> bool {
        self.verdict.is_none() && (self.plan.lacks_council || self.plan.gives_verdict())
    }

    pub fn held_until(&self) -> Option<Timestamp> {
        match &self.state {
            State::Held(hold) => Some(hold.expires_at),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Held,
    Running,
    Paused,
    Completed,
    Failed,
    Rejected,
    Cancelled,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Held,
        Self::Running,
        Self::Paused,
        Self::Completed,
        Self::Failed,
        Self::Rejected,
        Self::Cancelled,
    ];

    pub fn is_over(self) -> bool {
        !matches!(self, Self::Held | Self::Running | Self::Paused)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Outcome {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("outcome", Self::ALL, text)
    }
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("verdict", Self::ALL, text)
    }
}
