//! A failed run goes on from its journal.

use uuid::Uuid;

use crate::{
    Error, Person, Remark,
    run::{Action, Activity, Draft, Effects, State},
};

pub(crate) fn retry(draft: &mut Draft, by: &Person, comment: &Remark, hint: Uuid) -> Result<Effects, Error> {
    let State::Failed(_) = draft.run.header.state else { return Err(draft.wrong_state("failed", "retried")) };
    let mut effects = draft.enter(State::Running(Activity::new(hint)));
    effects.push(draft.audit(Action::Retried, by, comment.text()));
    Ok(effects)
}

#[cfg(test)]
mod tests {
    use squad_ports::ModelError;

    use super::{super::testing::*, *};

    #[test]
    fn only_a_failed_run_is_retried_and_it_keeps_its_answers() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        assert!(retry(&mut draft, &ann(), &Remark::default(), HINT).is_err());
        fixture.answer_all(&mut draft, &says("The plan."));
        fixture.answer_all(&mut draft, &Err(ModelError::Refused("no".into())));

        assert_eq!(audited(&retry(&mut draft, &ann(), &Remark::default(), HINT).unwrap()), [Action::Retried]);
        fixture.answer_all(&mut draft, &says(""));
        assert_eq!(Vec::from_iter(draft.run.header.attempts().iter().map(|attempt| attempt.step)), [1, 2]);
    }
}
