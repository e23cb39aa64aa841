//! All that a driver does in one commit: it settles its results, keeps its lease and reserves what is due.

use squad_ports::Timestamp;
use uuid::Uuid;

use super::{
    finish::finish,
    lease::{self, Grant},
    reserve::reserve,
    settle::{Returned, settle},
    triage::extend_plan,
};
use crate::run::{Attempt, Draft, Effects, Terms};

pub(crate) struct Driver<'a> {
    pub holder: Uuid,
    pub results: &'a [(Attempt, Returned)],
    /// Set once its process is stopping: it starts nothing more, and waits for its calls until then.
    pub leave_by: Option<Timestamp>,
}

/// Safe to repeat.
pub(crate) fn advance(draft: &mut Draft, driver: &Driver<'_>, terms: &Terms<'_>) -> Effects {
    let mut effects = Effects::new();
    // A lapsed lease still counts here: until another has taken it, nobody else has made these calls.
    if draft.run.header.is_leased_to(driver.holder) {
        for (attempt, returned) in driver.results {
            effects.extend(settle(draft, attempt, returned, terms.policy));
        }
        extend_plan(draft, terms.cast);
        effects.extend(finish(draft));
    }
    let (grant, leased) = lease::acquire(draft, driver.holder, terms.policy);
    effects.extend(leased);
    if grant == Grant::None {
        return effects;
    }
    effects.extend(finish(draft));
    match driver.leave_by {
        Some(deadline) if draft.now >= deadline || draft.run.header.attempts().is_empty() => {
            effects.extend(lease::release(draft))
        }
        None if grant == Grant::Full => effects.extend(reserve(draft, terms).1),
        Some(_) | None => {}
    }
    effects
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::{
        council::Verdict,
        run::{Effect, Notice, Outcome, When},
    };

    #[test]
    fn the_last_answer_completes_the_run_with_its_verdict() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        fixture.answer_all(&mut draft, &says("The plan."));
        let effects = fixture.answer_all(&mut draft, &says("Verdict: Approve"));
        let completed = Notice::Reached {
            tool: "squad_run".into(),
            outcome: Outcome::Completed,
            verdict: Some(Verdict::Go),
        };
        assert_eq!(effects[2..], [Effect::Notify(completed), Effect::DropHint(HINT)]);
    }

    #[test]
    fn a_step_whose_condition_is_unmet_is_left_out_of_its_wave() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        draft.run.header.plan.steps[2].when = When::ConditionsSet;
        fixture.answer_all(&mut draft, &says("The plan."));
        assert_eq!(draft.run.header.attempts().len(), 1);
        assert!(draft.run.progress().is_skipped(2));
    }

    #[test]
    fn the_answer_of_a_driver_that_was_replaced_is_not_recorded() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        let results = [(draft.run.header.attempts()[0].clone(), returned(says("Late.")))];
        wait(&mut draft, 30);
        advance(&mut draft, &Driver { holder: RIVAL, results: &[], leave_by: None }, &fixture.terms());
        assert_eq!(
            advance(
                &mut draft,
                &Driver { holder: HOLDER, results: &results, leave_by: None },
                &fixture.terms()
            ),
            []
        );
        assert!(draft.run.journal.0.is_empty());
    }
}
