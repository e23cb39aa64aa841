//! The client of an enforced run hands in one step's answer. The plan, the journal and the verdict are those of any run.

use squad_ports::Finish;

use crate::{
    Error, Remark,
    budget::Usage,
    reasoning::after_reasoning,
    run::{Answer, Draft, Effects, Entry, Next, Reading, Run, State, StepId},
};

const MAX_OUTPUT_BYTES: usize = 256 * 1024;

/// What comes with a request to continue a run.
#[derive(Debug, Clone, Default)]
pub struct Submission {
    /// It must be named, or a repeated call would pass for the next step.
    pub step: Option<String>,
    pub output: Option<String>,
    pub feedback: Remark,
}

impl Submission {
    /// The due step that it is for, and its answer.
    pub(crate) fn answer_in(&self, run: &Run) -> Result<(StepId, &str), Error> {
        let step = run.due_step(self.step.as_deref().unwrap_or_default())?;
        let is_answer =
            |text: &&str| text.len() <= MAX_OUTPUT_BYTES && !after_reasoning(text).trim().is_empty();
        let output = self.output.as_deref().filter(is_answer).ok_or_else(|| {
            let name = run.step_name(step);
            Error::Invalid(format!(
                "`output` must be the answer of {name}, in at most {MAX_OUTPUT_BYTES} bytes"
            ))
        })?;
        Ok((step, output))
    }
}

/// An answer in a review, as it was checked against the subject.
pub(crate) struct Checked {
    /// How many turns its step had taken then.
    pub turns: usize,
    pub reading: Reading,
}

pub(crate) fn submit(
    draft: &mut Draft,
    submission: &Submission,
    checked: Option<&Checked>,
) -> Result<Effects, Error> {
    let (step, output) = submission.answer_in(&draft.run)?;
    let reading = match checked {
        None => Reading::of(draft.run.step(step).duty, output, Finish::Complete),
        Some(checked) if checked.turns == draft.run.journal.answers(step).count() => checked.reading.clone(),
        Some(_) => {
            return Err(Error::refused(
                "step_not_due",
                "another answer to this step came first; fetch it again",
            ));
        }
    };
    if let Some(flaw) = draft.run.journal.fatal_flaw(step, &reading) {
        return Err(Error::Invalid(format!(
            "`output` could not be read, since {flaw}; the step is still due"
        )));
    }

    draft.run.journal.push(Entry::Answer(Answer {
        step,
        text: output.into(),
        cut: false,
        gaps: Vec::new(),
        reading,
        usage: Usage::default(),
        call: None,
        started_at: draft.run.header.updated_at,
        finished_at: draft.now,
    }));
    if let Some(text) = submission.feedback.text() {
        draft.run.journal.push(Entry::Feedback { wave: draft.run.step(step).wave + 1, text });
    }
    let is_over = matches!(draft.run.progress().next(), Next::End(_));
    Ok(if is_over { draft.enter(State::Completed) } else { Effects::new() })
}

#[cfg(test)]
mod tests {
    use super::{
        super::{admit, testing::*},
        *,
    };
    use crate::{Caller, budget::Caps, run::Outcome};

    #[test]
    fn steps_are_taken_in_order_and_once() {
        let mut draft = unadmitted();
        admit::enforced(&mut draft, &Caller::local(squad_ports::TenantId::local(), "ann"), Caps::default())
            .unwrap();
        let mut hand_in = |step: &str| {
            let submission = Submission {
                step: Some(step.into()),
                output: Some("Verdict: Approve".into()),
                ..Submission::default()
            };
            submit(&mut draft, &submission, None)
                .map(|effects| reached(&effects))
                .map_err(|error| error.code())
        };
        assert_eq!(hand_in("2-security"), Err("step_not_due"));
        assert_eq!(hand_in("1-lead"), Ok(vec![]));
        assert_eq!(hand_in("1-lead"), Err("step_not_due"));
        assert_eq!(hand_in("security"), Ok(vec![]));
        assert_eq!(hand_in("2-architect"), Ok(vec![Outcome::Completed]));
        assert_eq!(hand_in("2-architect"), Err("wrong_state"));
    }
}
