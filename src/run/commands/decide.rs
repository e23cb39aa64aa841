//! An operator approves or rejects a hold. It is the only way out of one that lets the run go on.

use squad_ports::{Decision, Ruling};
use uuid::Uuid;

use crate::{
    Caller, Error, Person, Policy,
    run::{Action, Activity, Draft, Effects, RunHeader, State},
};

/// Where a second approver is required, the requester is none, and nor is a local caller, who can take any name.
pub(crate) fn require_may_rule(
    operator: &Caller,
    ruling: Ruling,
    run: &RunHeader,
    policy: &Policy,
) -> Result<(), Error> {
    let may_be_requester = operator.is_local() || operator.person().subject == run.requester.subject;
    if ruling == Ruling::Approve && policy.second_approver && may_be_requester {
        return Err(Error::SecondApproverRequired);
    }
    Ok(())
}

/// It does nothing unless `hold` is the current one and the decision came in time.
pub(crate) fn decide(draft: &mut Draft, hold: u32, decision: &Decision, hint: Uuid) -> Effects {
    let header = &mut draft.run.header;
    let is_in_time = header.held_until().is_some_and(|expiry| decision.at < expiry);
    let Some(gate) = header.gate.as_mut().filter(|gate| is_in_time && gate.hold == hold) else {
        return Effects::new();
    };
    gate.decision = Some(decision.clone());
    let (state, action) = match decision.ruling {
        Ruling::Approve => (State::Running(Activity::new(hint)), Action::Approved),
        Ruling::Reject => (State::Rejected, Action::Rejected),
    };
    let by = Person { subject: decision.by.clone(), name: decision.by_name.clone() };
    let mut effects = draft.enter(state);
    effects.push(draft.audit(action, &by, decision.comment.clone()));
    effects
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::run::Outcome;

    fn approval(draft: &Draft) -> Decision {
        Decision { ruling: Ruling::Approve, by: "bo".into(), by_name: None, at: draft.now, comment: None }
    }

    #[test]
    fn a_decision_counts_once_and_only_for_its_own_hold() {
        let mut draft = Fixture::new().held();
        let decision = approval(&draft);
        assert_eq!(decide(&mut draft, 2, &decision, HINT), []);
        let effects = decide(&mut draft, 1, &decision, HINT);
        assert_eq!((reached(&effects), audited(&effects)), (vec![Outcome::Running], vec![Action::Approved]));
        assert_eq!(decide(&mut draft, 1, &decision, HINT), []);
    }

    #[test]
    fn a_late_decision_releases_nothing() {
        let mut draft = Fixture::new().held();
        draft.now = draft.run.header.held_until().unwrap();
        let decision = approval(&draft);
        assert_eq!(decide(&mut draft, 1, &decision, HINT), []);
    }

    #[test]
    fn an_approval_does_not_cover_another_model() {
        let mut fixture = Fixture::new();
        let mut draft = fixture.held();
        let decision = approval(&draft);
        decide(&mut draft, 1, &decision, HINT);
        fixture.model_name = "large";
        assert_eq!(reached(&fixture.answer_all(&mut draft, &says(""))), [Outcome::Held]);
        assert_eq!(books(&draft), (0.0, 0.0));
    }
}
