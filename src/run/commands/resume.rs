//! A paused run may do its next wave.

use uuid::Uuid;

use crate::{
    Error, Person, Remark,
    run::{Action, Activity, Draft, Effects, Entry, Next, State},
};

pub(crate) fn resume(
    draft: &mut Draft,
    by: &Person,
    feedback: &Remark,
    hint: Uuid,
) -> Result<Effects, Error> {
    let wave = match draft.run.progress().next() {
        Next::Steps { wave, .. } if draft.run.header.state == State::Paused => *wave,
        _ => return Err(draft.wrong_state("paused", "continued")),
    };
    if let Some(text) = feedback.text() {
        draft.run.journal.push(Entry::Feedback { wave, text });
    }
    draft.run.header.cleared_wave = wave;
    let mut effects = draft.enter(State::Running(Activity::new(hint)));
    effects.push(draft.audit(Action::Continued, by, feedback.text()));
    Ok(effects)
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::{Mode, run::Outcome};

    #[test]
    fn only_a_paused_run_resumes_and_its_next_wave_sees_the_feedback() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        draft.run.header.options.mode = Some(Mode::Interactive);
        let feedback = Remark::new(Some("Shorter")).unwrap();
        assert!(resume(&mut draft, &ann(), &feedback, HINT).is_err());

        assert_eq!(reached(&fixture.answer_all(&mut draft, &says("The plan."))), [Outcome::Paused]);
        assert_eq!(audited(&resume(&mut draft, &ann(), &feedback, HINT).unwrap()), [Action::Continued]);
        assert_eq!(Vec::from_iter(draft.run.journal.feedback_up_to(1)), ["Shorter"]);
    }
}
