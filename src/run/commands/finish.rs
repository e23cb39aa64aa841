//! A run with nothing in flight, and nothing more that may start, ends or pauses.

use crate::{
    Mode,
    run::{Draft, Effects, Next, State},
};

pub(super) fn finish(draft: &mut Draft) -> Effects {
    let header = &draft.run.header;
    let Some(activity) = header.activity().filter(|activity| activity.attempts.is_empty()) else {
        return Effects::new();
    };
    let pauses_before =
        |wave: usize| header.options.mode == Some(Mode::Interactive) && wave > header.cleared_wave;
    let state = match (&activity.failure, draft.run.progress().next()) {
        (Some(failure), _) => State::Failed(failure.clone()),
        (None, Next::End(_)) => State::Completed,
        (None, Next::Steps { wave, .. }) if pauses_before(*wave) => State::Paused,
        (None, Next::Steps { .. }) => return Effects::new(),
    };
    draft.enter(state)
}

#[cfg(test)]
mod tests {
    use squad_ports::ModelError;

    use super::{
        super::{settle::settle, testing::*},
        *,
    };
    use crate::run::Outcome;

    #[test]
    fn a_failure_waits_for_the_other_calls_in_flight() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        fixture.answer_all(&mut draft, &says("The plan."));
        let seats = draft.run.header.attempts().to_vec();
        settle(&mut draft, &seats[0], &returned(Err(ModelError::Refused("no".into()))), &fixture.policy);
        assert_eq!(finish(&mut draft), []);

        settle(&mut draft, &seats[1], &returned(says("Verdict: Approve")), &fixture.policy);
        assert_eq!(reached(&finish(&mut draft)), [Outcome::Failed]);
        assert_eq!(
            Vec::from_iter(draft.run.progress().missing_seats().iter().map(|role| role.as_str())),
            ["architect"]
        );
    }
}
