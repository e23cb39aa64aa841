//! A run is ended early. Its finished steps stay.

use squad_ports::Timestamp;

use crate::{
    Error, Person, Remark,
    run::{Action, Draft, Effects, State},
};

/// Cancelling twice changes nothing.
pub(crate) fn cancel(draft: &mut Draft, by: &Person, comment: &Remark) -> Result<Effects, Error> {
    match draft.run.header.state {
        State::Cancelled { .. } => Ok(Effects::new()),
        State::Held(_) | State::Running(_) | State::Paused => Ok(end(draft, by, comment.text())),
        State::Completed | State::Failed(_) | State::Rejected => {
            Err(draft.wrong_state("held, running or paused", "cancelled"))
        }
    }
}

/// Ends a run that nobody has come back to, so that retention can reach it.
pub(crate) fn cancel_if_paused_since(draft: &mut Draft, moment: Timestamp) -> Effects {
    if !draft.run.header.is_paused_since(moment) {
        return Effects::new();
    }
    end(draft, &Person::system(), Some("it was paused for longer than runs are kept".into()))
}

fn end(draft: &mut Draft, by: &Person, comment: Option<String>) -> Effects {
    let mut effects = draft.write_off_attempts();
    effects.extend(draft.enter(State::Cancelled { expired: false }));
    effects.push(draft.audit(Action::Cancelled, by, comment));
    effects
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::run::Effect;

    #[test]
    fn a_call_in_flight_is_charged_its_worst_case_once() {
        let mut draft = Fixture::new().running();
        let effects = cancel(&mut draft, &ann(), &Remark::default()).unwrap();
        assert_eq!(audited(&effects), [Action::Cancelled]);
        assert!(effects.contains(&Effect::DropHint(HINT)));
        assert_eq!(cancel(&mut draft, &ann(), &Remark::default()), Ok(Effects::new()));
        assert_eq!(books(&draft), (1.0, 0.0));
    }
}
