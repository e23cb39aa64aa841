//! Money is set aside for each step that is due. No call is made without that.

use std::{collections::HashMap, time::Duration};

use squad_ports::provider::Prompt;

use super::{
    caps::{
        Shortfall::{self, ForGood, ForNow, Unapproved},
        require_funds,
    },
    finish::finish,
    hold::hold,
    reseat::reseat,
    triage,
};
use crate::{
    Denial, Error, Person, Policy, Uncast, board,
    budget::tokens::room_for,
    run::{Attempt, Draft, Duty, Effects, Failure, FailureCode, Next, State, StepId, Terms},
};

/// How long a step waits for other calls' reservations to settle before its run fails.
const PATIENCE: Duration = Duration::from_secs(600);

/// A large review has hundreds of steps in one wave, and no provider takes those at once.
const MOST_IN_FLIGHT: usize = 8;

enum Obstacle {
    Short(Shortfall),
    /// The board cannot be followed, or the model cannot take the call.
    Unfit(Error),
}

/// Also returns what kept a step from starting, if a cap or the cast did.
pub(super) fn reserve(draft: &mut Draft, terms: &Terms<'_>) -> (Option<Denial>, Effects) {
    let in_flight = draft.run.header.attempts().len();
    let blocked = due_steps(draft, terms.policy)
        .into_iter()
        .find_map(|step| Some((step, reserve_step(draft, step, terms).err()?)));
    if let Some((step, Obstacle::Short(ForGood(code, denial)))) = &blocked
        && code.is_ceiling()
        && draft.run.step(*step).duty == Duty::Triage
        && draft.run.header.plan.open_triage.is_some()
        && let Some(activity) = draft.activity()
    {
        activity.triage_failure = Some(denial.to_string());
        triage::extend_plan(draft, terms.cast);
        let finished = finish(draft);
        let (denial, effects) = reserve(draft, terms);
        return (denial, [finished, effects].concat());
    }
    let now = draft.now;
    let Some(activity) = draft.activity() else { return (None, Effects::new()) };
    let starved_since =
        activity.starved_since.take().filter(|_| activity.attempts.len() == in_flight).unwrap_or(now);
    match blocked {
        None => (None, Effects::new()),
        Some((_, Obstacle::Short(ForNow(_, denial)))) if now < starved_since + PATIENCE => {
            activity.starved_since = Some(starved_since);
            (Some(denial), Effects::new())
        }
        Some((step, Obstacle::Short(ForNow(code, denial) | ForGood(code, denial)))) => {
            activity.failure = Some(Failure { code, message: denial.to_string(), step });
            (Some(denial), finish(draft))
        }
        Some((_, Obstacle::Short(Unapproved(_)))) if !activity.attempts.is_empty() => (None, Effects::new()),
        Some((step, Obstacle::Unfit(error))) => {
            activity.failure = Some(failure_of(&error, step));
            (None, finish(draft))
        }
        Some((step, Obstacle::Short(Unapproved(why)))) => {
            let plan = draft.run.header.plan.clone();
            let held = reseat(draft, terms).and_then(|()| Ok(hold(draft, why, &Person::system(), terms)?));
            let effects = held.unwrap_or_else(|error| {
                draft.run.header.plan = plan;
                draft.enter(State::Failed(failure_of(&error, step)))
            });
            (None, effects)
        }
    }
}

fn failure_of(error: &Error, step: StepId) -> Failure {
    let codes = [
        FailureCode::RoleNotResolvable,
        FailureCode::StandardsTooLarge,
        FailureCode::PromptTooLarge,
        FailureCode::ModelUnavailable,
    ];
    let code =
        codes.into_iter().find(|code| code.name() == error.code()).unwrap_or(FailureCode::BoardChanged);
    Failure { code, message: error.to_string(), step }
}

fn due_steps(draft: &Draft, policy: &Policy) -> Vec<StepId> {
    let progress = draft.run.progress();
    let (Some(activity), Next::Steps { steps, .. }) = (draft.run.header.activity(), progress.next()) else {
        return Vec::new();
    };
    let may_start = |step: &StepId| {
        activity.failure.is_none()
            && (activity.triage_failure.is_none() || draft.run.step(*step).duty != Duty::Triage)
            && activity.attempts.iter().all(|attempt| attempt.step != *step)
            && activity.setbacks.get(step).is_none_or(|setback| setback.not_before <= draft.now)
    };
    let mut places: HashMap<&str, u32> = HashMap::new();
    let has_place = |step: &StepId| {
        let model = policy.model(draft.run.step(*step));
        let taken = places.entry(&model.name).or_default();
        *taken += 1;
        model.concurrency.is_none_or(|most| *taken <= most)
    };
    // A step that waits to try again keeps its place, or a busy provider would be sent the whole wave.
    steps.iter().copied().filter(has_place).take(MOST_IN_FLIGHT).filter(may_start).collect()
}

fn reserve_step(draft: &mut Draft, step: StepId, terms: &Terms<'_>) -> Result<(), Obstacle> {
    let approved = draft.run.header.gate.as_ref().map(|gate| gate.quote.clone());
    if approved.is_some() && draft.run.has_other_board(terms.cast) {
        return Err(Obstacle::Short(Unapproved(
            "the board or its standards have changed since it was approved",
        )));
    }
    let model = terms.model(draft.run.step(step)).map_err(Obstacle::Unfit)?;
    if approved.as_ref().is_some_and(|quote| quote.fingerprint != terms.fingerprint(&draft.run.header)) {
        return Err(Obstacle::Short(Unapproved("the cast or the model has changed since it was approved")));
    }
    let uncast = |why: Uncast| Obstacle::Short(ForGood(FailureCode::RoleNotResolvable, why.into()));
    reseat(draft, terms).map_err(Obstacle::Unfit)?;
    draft.recast(terms.cast).map_err(uncast)?;
    let prompt = terms.next_prompt(&draft.run, step, None).map_err(uncast)?;
    require_room(draft, step, &prompt, terms).map_err(Obstacle::Unfit)?;
    let prices = terms.policy.model(draft.run.step(step)).prices;
    let worst_case = prices.worst_case(&prompt);
    require_funds(draft, worst_case.cost, terms.policy).map_err(Obstacle::Short)?;

    let now = draft.now;
    let (run, spender) = (draft.run.id(), draft.run.header.spender());
    draft.ledger(now).reserve(run, spender, worst_case.cost);
    let revision = draft.run.header.revision;
    draft.run.header.backend_id = Some(model.backend_id.into());
    draft.run.header.model = Some(model.name.name.clone());
    if let Some(activity) = draft.activity() {
        let model = Some(model.name.name.clone());
        activity.attempts.push(Attempt { step, revision, prices, model, worst_case, started_at: now });
    }
    Ok(())
}

/// A prompt grows with the outputs before it, which admission could not know.
fn require_room(draft: &Draft, id: StepId, largest: &Prompt, terms: &Terms<'_>) -> Result<(), Error> {
    let run = &draft.run;
    let step = run.step(id);
    let model = terms.policy.model(step);
    let standards = run.standards(step, terms.cast);
    if step.duty == Duty::Ballot && !standards.is_empty() {
        let tokens = largest.texts().map(room_for).iter().sum::<usize>() + largest.max_output_tokens as usize;
        board::require_room(&step.casting.role, &standards, tokens, model)?;
    }
    if model.context_tokens.is_none() {
        return Ok(());
    }
    // Datasources seldom give all that they may.
    run.require_room(id, &terms.next_prompt(run, id, Some(&[]))?, terms.policy)
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::{Usd, run::Outcome};

    #[test]
    fn a_seat_waits_for_money_that_another_has_reserved() {
        let mut fixture = Fixture::new();
        fixture.policy.caps.month = Usd::dollars(1.5);
        let mut draft = fixture.running();
        fixture.answer_all(&mut draft, &says("The plan."));
        assert_eq!(books(&draft), (0.1, 1.0));
        fixture.answer_all(&mut draft, &says("Verdict: Approve"));
        assert_eq!(reached(&fixture.answer_all(&mut draft, &says("Verdict: Approve"))), [Outcome::Completed]);
    }

    #[test]
    fn a_call_that_can_never_fit_fails_the_run() {
        let mut fixture = Fixture::new();
        fixture.policy.caps.run = Usd::dollars(1.05);
        let mut draft = fixture.running();
        fixture.answer_all(&mut draft, &says("The plan."));
        assert_eq!(failure(&draft), Some(FailureCode::RunCeiling));
    }

    #[test]
    fn each_step_is_reserved_at_the_prices_of_its_own_model() {
        let fixture = Fixture::new();
        let mut cheaper = Fixture::new();
        cheaper.policy.models.fast.prices.output = Usd::dollars(100.0);
        let terms = cheaper.terms();
        let mut draft = fixture.running();
        let attempt = draft.run.header.attempts()[0].clone();
        super::super::settle::settle(&mut draft, &attempt, &returned(says("The plan.")), &fixture.policy);
        reserve(&mut draft, &terms);
        assert_eq!(books(&draft), (0.1, 0.2));

        // They are settled at those prices too, whatever the terms have become.
        fixture.answer_all(&mut draft, &says("Verdict: Approve"));
        assert_eq!(books(&draft), (0.12, 0.0));
    }
}
