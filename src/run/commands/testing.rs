//! A run of a plan and then two seats, on a model whose every call reserves one dollar.

use std::{collections::BTreeMap, time::Duration};

use squad_ports::{
    Completion, Finish, ModelError, ModelName, RunId, TenantId, Tokens,
    provider::{ProviderError, Reply},
};
use uuid::Uuid;

use super::{admit, advance::Driver, settle::Returned};
use crate::{
    Brief, Caller, Cast, Casting, Job, ModelChoice, ModelSet, ModelSpec, Options, Order, Person, Persona,
    Policy, Role, Usd,
    budget::{Ledger, Month, Prices},
    run::{
        Action, Draft, Duty, Effect, Effects, FailureCode, ModelTerms, Notice, Outcome, PersonaDigests, Plan,
        State, Step, Terms,
    },
};

pub(super) const HINT: Uuid = Uuid::from_u128(1);
pub(super) const HOLDER: Uuid = Uuid::from_u128(2);
pub(super) const RIVAL: Uuid = Uuid::from_u128(3);

pub(super) struct Fixture {
    pub policy: Policy,
    pub model_name: &'static str,
    cast: Cast,
    digests: PersonaDigests,
}

impl Fixture {
    pub(super) fn new() -> Self {
        let persona = Persona {
            name: "Ada".into(),
            description: String::new(),
            path: String::new(),
            prompt: "Advise.".into(),
            sources: Vec::new(),
        };
        let cast = Cast { personas: BTreeMap::from([("Ada".into(), persona)]), ..Cast::default() };
        let prices = Prices::plain(Usd::ZERO, Usd::dollars(1_000.0));
        let model = ModelSpec { prices, max_output_tokens: 1_000, ..ModelSpec::default() };
        let models = ModelSet { default: model.clone(), fast: model, named: BTreeMap::new() };
        let policy = Policy { models, ..Policy::default() };
        Self { policy, model_name: "small", digests: PersonaDigests::of(&cast), cast }
    }

    /// The seats have the fast model, at the same prices.
    pub(super) fn terms(&self) -> Terms<'_> {
        let models = self.policy.models.map(|_| {
            let name = ModelName { name: self.model_name.into(), location: String::new() };
            Ok(ModelTerms { backend_id: "test", name })
        });
        Terms { cast: &self.cast, digests: &self.digests, models, policy: &self.policy }
    }

    pub(super) fn held(&self) -> Draft {
        let mut draft = unadmitted();
        admit::gated(&mut draft, HINT, &self.terms()).unwrap();
        draft
    }

    /// With its first call reserved by `HOLDER`.
    pub(super) fn running(&self) -> Draft {
        let mut draft = unadmitted();
        admit::running(&mut draft, HINT, HOLDER, &self.terms()).unwrap();
        draft
    }

    /// Ends each call in flight with `result`, and moves on.
    pub(super) fn answer_all(&self, draft: &mut Draft, result: &Result<Completion, ModelError>) -> Effects {
        self.end_all(draft, &returned(result.clone()).result)
    }

    pub(super) fn end_all(&self, draft: &mut Draft, result: &Result<Reply, ProviderError>) -> Effects {
        let attempts = draft.run.header.attempts().iter();
        let results =
            Vec::from_iter(attempts.map(|attempt| (attempt.clone(), Returned::plain(result.clone()))));
        super::advance::advance(
            draft,
            &Driver { holder: HOLDER, results: &results, leave_by: None },
            &self.terms(),
        )
    }
}

pub(super) fn unadmitted() -> Draft {
    let step =
        |duty, role, model| Step::new(duty, Casting { role: Role::new(role), agent: "Ada".into() }, model);
    let mut plan = Plan::default();
    plan.push_wave([step(Duty::Plan, "lead", ModelChoice::Default)]);
    plan.push_wave(["architect", "security"].map(|role| step(Duty::Ballot, role, ModelChoice::Fast)));
    let brief = Brief::new("Ship it?", None).unwrap();
    let order = Order {
        tool: "squad_run".into(),
        job: Job::Pipeline,
        brief,
        options: Options::default(),
        traceparent: None,
    };
    let now = "2026-03-10T09:00:00Z".parse().unwrap();
    let run = admit::new_run(
        RunId::random(),
        admit::NewRun::of(order, plan),
        &Caller::local(TenantId::local(), "ann"),
        now,
    );
    Draft {
        run,
        ledgers: BTreeMap::new(),
        occupancy: Default::default(),
        allowances: Default::default(),
        now,
    }
}

pub(super) fn ann() -> Person {
    Person { subject: "ann".into(), name: None }
}

/// It costs a tenth of its reservation.
pub(super) fn says(text: &str) -> Result<Completion, ModelError> {
    Ok(Completion {
        text: text.into(),
        finish: Finish::Complete,
        tokens: Some(Tokens { input: 1, output: 100 }),
    })
}

pub(super) fn returned(result: Result<Completion, ModelError>) -> Returned {
    Returned::plain(result.map(Reply::from).map_err(ProviderError::from))
}

pub(super) fn wait(draft: &mut Draft, seconds: u64) {
    draft.now += Duration::from_secs(seconds);
}

/// Gives all of the tenant's slots to other runs.
pub(super) fn fill_slots(draft: &mut Draft) {
    for _ in 0..Policy::default().caps.concurrency {
        draft.occupancy.track(RunId::random(), Some(draft.now + Duration::from_hours(1)), None, draft.now);
    }
}

/// Spent and reserved, in dollars.
pub(super) fn books(draft: &Draft) -> (f64, f64) {
    let Ledger { spent, reserved, .. } =
        draft.ledgers.get(&Month::of(draft.now)).cloned().unwrap_or_default();
    (spent.as_dollars(), reserved.as_dollars())
}

pub(super) fn failure(draft: &Draft) -> Option<FailureCode> {
    if let State::Failed(failure) = &draft.run.header.state { Some(failure.code) } else { None }
}

pub(super) fn audited(effects: &Effects) -> Vec<Action> {
    effects
        .iter()
        .filter_map(|effect| if let Effect::Audit(event) = effect { Some(event.action) } else { None })
        .collect()
}

pub(super) fn reached(effects: &Effects) -> Vec<Outcome> {
    let outcome = |effect: &Effect| match effect {
        Effect::Notify(Notice::Reached { outcome, .. }) => Some(*outcome),
        _ => None,
    };
    effects.iter().filter_map(outcome).collect()
}
