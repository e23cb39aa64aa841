//! The client of an enforced run hands in one step's answer. The plan, the journal and the verdict are those of any run.

use squad_ports::Finish;

use crate::{
    Error, Remark,
    budget::Usage,
    reasoning::after_reasoning,
    run::{Answer, Draft, Effects, Entry, Next, Reading, Run, State, StepId},
    text::comma_list,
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

pub(crate) fn submit(draft: &mut Draft, submission: &Submission) -> Result<Effects, Error> {
    if !draft.run.header.waits_for_client() {
        return Err(draft.wrong_state("waiting for its host", "given a step's output"));
    }
    let step = named_step(&draft.run, submission.step.as_deref().unwrap_or_default())?;
    let is_answer = |text: &&str| text.len() <= MAX_OUTPUT_BYTES && !after_reasoning(text).trim().is_empty();
    let output = submission.output.as_deref().filter(is_answer).ok_or_else(|| {
        let name = draft.run.step_name(step);
        Error::Invalid(format!("`output` must be the answer of {name}, in at most {MAX_OUTPUT_BYTES} bytes"))
    })?;

    draft.run.journal.push(Entry::Answer(Answer {
        step,
        text: output.into(),
        cut: false,
        gaps: Vec::new(),
        reading: Reading::of(draft.run.step(step).duty, output, Finish::Complete),
        usage: Usage::default(),
        started_at: draft.run.header.updated_at,
        finished_at: draft.now,
    }));
    if let Some(text) = submission.feedback.text() {
        draft.run.journal.push(Entry::Feedback { wave: draft.run.step(step).wave + 1, text });
    }
    let is_over = matches!(draft.run.progress().next(), Next::End(_));
    Ok(if is_over { draft.enter(State::Completed) } else { Effects::new() })
}

fn named_step(run: &Run, name: &str) -> Result<StepId, Error> {
    let due = run.due_steps();
    let is_named =
        |step: &StepId| name == run.step_name(*step) || name == run.step(*step).casting.role.as_str();
    due.iter().copied().find(is_named).ok_or_else(|| {
        let names = comma_list(due.iter().map(|step| run.step_name(*step)));
        Error::refused(
            "step_not_due",
            format!("no step can be skipped or done twice; `step` must be one of: {names}"),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::{
        super::{admit, testing::*},
        *,
    };
    use crate::run::Outcome;

    #[test]
    fn steps_are_taken_in_order_and_once() {
        let mut draft = unadmitted();
        admit::enforced(&mut draft).unwrap();
        let mut hand_in = |step: &str| {
            let submission = Submission {
                step: Some(step.into()),
                output: Some("Verdict: Approve".into()),
                ..Submission::default()
            };
            submit(&mut draft, &submission).map(|effects| reached(&effects)).map_err(|error| error.code())
        };
        assert_eq!(hand_in("2-security"), Err("step_not_due"));
        assert_eq!(hand_in("1-lead"), Ok(vec![]));
        assert_eq!(hand_in("1-lead"), Err("step_not_due"));
        assert_eq!(hand_in("security"), Ok(vec![]));
        assert_eq!(hand_in("2-architect"), Ok(vec![Outcome::Completed]));
        assert_eq!(hand_in("2-architect"), Err("wrong_state"));
    }
}
