//! An attempt's result is charged, and recorded or tried again.

use std::time::Duration;

use squad_ports::{Completion, Finish, ModelError};

use crate::{
    Policy,
    budget::Usage,
    reasoning::after_reasoning,
    retry,
    review::Flaw,
    run::{Answer, Attempt, Draft, Duty, Effects, Entry, Failure, FailureCode, Reading, Setback},
};

const LONGEST_WAIT: Duration = Duration::from_secs(60);

const OVERRUN: &str = "The model server billed a call above its worst case, so a cap may have been passed: check that it honours the output limit.";

/// What came of an attempt.
pub(crate) struct Returned {
    pub result: Result<Completion, ModelError>,
    /// What its datasources could not give.
    pub gaps: Vec<String>,
    /// In a review, the answer as it was checked against the subject.
    pub checked: Option<Reading>,
}

impl Returned {
    pub(crate) fn plain(result: Result<Completion, ModelError>) -> Self {
        Self { result, gaps: Vec::new(), checked: None }
    }
}

/// It does nothing if the attempt is settled already, so it is safe to repeat after a lost reply.
pub(super) fn settle(draft: &mut Draft, attempt: &Attempt, returned: &Returned, policy: &Policy) -> Effects {
    if !draft.run.header.attempts().contains(attempt) {
        return Effects::new();
    }
    let usage = cost(attempt, &returned.result);
    let spent = draft.charge(attempt, usage);
    let notes = &mut draft.run.header.plan.notes;
    if usage.cost > attempt.worst_case.cost && !notes.iter().any(|note| note == OVERRUN) {
        notes.push(OVERRUN.into());
    }
    let handled = match &returned.result {
        Ok(completion) => require_substance(draft, attempt, completion, policy)
            .and_then(|()| record(draft, attempt, completion, returned, usage, policy)),
        Err(error) => schedule_retry(draft, attempt, error),
    };
    let is_triage = draft.run.step(attempt.step).duty == Duty::Triage;
    match (handled, draft.activity()) {
        (Err(failure), Some(activity)) if is_triage => {
            activity.setbacks.remove(&attempt.step);
            activity.triage_failure = Some(failure.message);
        }
        (Err(failure), Some(activity)) => drop(activity.failure.get_or_insert(failure)),
        _ => {}
    }
    vec![spent]
}

fn cost(attempt: &Attempt, result: &Result<Completion, ModelError>) -> Usage {
    let Attempt { prices, worst_case, .. } = attempt;
    match result {
        Ok(completion) => prices.charge(completion.tokens, worst_case.tokens, &completion.text),
        Err(ModelError::Busy { .. } | ModelError::Refused(_)) => Usage::default(),
        Err(ModelError::PromptFiltered(_)) => prices.charge(None, worst_case.tokens, ""),
        Err(ModelError::TimedOut(_) | ModelError::Lost(_)) => *worst_case,
    }
}

/// An empty ballot is unreadable and counts as Stop, and an empty challenge upholds, so those need none.
fn require_substance(
    draft: &Draft,
    attempt: &Attempt,
    completion: &Completion,
    policy: &Policy,
) -> Result<(), Failure> {
    let (code, message) = match (completion.finish, after_reasoning(&completion.text).trim().is_empty()) {
        _ if matches!(draft.run.step(attempt.step).duty, Duty::Ballot | Duty::Challenge) => return Ok(()),
        (Finish::Filtered, _) => (
            FailureCode::AnswerFiltered,
            "the answer was withheld by the model's content filter; reword the request".into(),
        ),
        (Finish::Cut, true) => (
            FailureCode::AnswerEmpty,
            format!(
                "the model reached its output limit before it wrote anything, as reasoning models can; raise {}",
                policy.setting_names.max_output_tokens
            ),
        ),
        (Finish::Complete, true) => (
            FailureCode::AnswerEmpty,
            "the model gave an empty answer; try again, or try another model".into(),
        ),
        (_, false) => return Ok(()),
    };
    Err(Failure { code, message, step: attempt.step })
}

fn record(
    draft: &mut Draft,
    attempt: &Attempt,
    completion: &Completion,
    returned: &Returned,
    usage: Usage,
    policy: &Policy,
) -> Result<(), Failure> {
    let step = attempt.step;
    let read = || Reading::of(draft.run.step(step).duty, &completion.text, completion.finish);
    let reading = returned.checked.clone().unwrap_or_else(read);
    let fatal_flaw = draft.run.journal.fatal_flaw(step, &reading);
    if let Some(activity) = draft.activity() {
        activity.setbacks.remove(&attempt.step);
    }
    draft.run.journal.push(Entry::Answer(Answer {
        step: attempt.step,
        text: completion.text.clone(),
        cut: completion.finish == Finish::Cut,
        gaps: returned.gaps.clone(),
        reading,
        usage,
        started_at: attempt.started_at,
        finished_at: draft.now,
    }));
    // It is journaled all the same, since what findings could be read in it still count.
    let Some(flaw) = fatal_flaw else { return Ok(()) };
    let remedy = match flaw {
        Flaw::CutOff => format!("raise {}, or try another model", policy.setting_names.max_output_tokens),
        _ => "try again, or try another model".into(),
    };
    let message = format!("once more its answer could not be read, since {flaw}; {remedy}");
    Err(Failure { code: FailureCode::AnswerUnreadable, message, step })
}

fn schedule_retry(draft: &mut Draft, attempt: &Attempt, error: &ModelError) -> Result<(), Failure> {
    let step = attempt.step;
    let failure = |code, more: String| Failure { code, message: format!("{error}{more}"), step };
    let now = draft.now;
    let Some(activity) = draft.activity() else { return Ok(()) };
    let (mut busy, mut lost) =
        activity.setbacks.get(&step).map_or((0, 0), |setback| (setback.busy, setback.lost));
    let (code, backoff, failures, asked) = match error {
        ModelError::Busy { retry_after, .. } => {
            (FailureCode::ModelUnavailable, retry::BUSY_MODEL, &mut busy, retry_after.unwrap_or_default())
        }
        ModelError::Lost(_) => (FailureCode::ModelReplyLost, retry::LOST_REPLY, &mut lost, Duration::ZERO),
        ModelError::Refused(_) => return Err(failure(FailureCode::ModelRefused, String::new())),
        ModelError::PromptFiltered(_) => return Err(failure(FailureCode::PromptFiltered, String::new())),
        ModelError::TimedOut(_) => return Err(failure(FailureCode::ModelTimeout, String::new())),
    };
    if asked > LONGEST_WAIT {
        let seconds = asked.as_secs();
        return Err(failure(
            code,
            format!(" (it asks for a wait of {seconds} s, which is too long to hold a run open)"),
        ));
    }
    *failures += 1;
    // The seats of one council are refused together. Their places spread them out, and keep this rule free of chance.
    let jitter = (step % 5) as f64 / 5.0;
    let pause = backoff
        .pause_after(*failures, jitter)
        .ok_or_else(|| failure(code, format!(" (tried {failures} times)")))?;
    let not_before = now + pause.max(asked + Duration::from_millis(250).mul_f64(jitter));
    activity.setbacks.insert(step, Setback { busy, lost, not_before, cause: error.to_string() });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn settling_twice_changes_nothing() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        let attempt = draft.run.header.attempts()[0].clone();
        let answer = returned(says("The plan."));
        assert_eq!(settle(&mut draft, &attempt, &answer, &fixture.policy).len(), 1);
        assert_eq!(settle(&mut draft, &attempt, &answer, &fixture.policy), []);
        assert_eq!((books(&draft), draft.run.journal.0.len()), ((0.1, 0.0), 1));
    }

    #[test]
    fn busy_and_lost_tries_are_counted_apart_in_any_order() {
        for (errors, expected) in [
            ("bbbl", None),
            ("lbbb", None),
            ("blbb", None),
            ("lbl", Some(FailureCode::ModelReplyLost)),
            ("bblbb", Some(FailureCode::ModelUnavailable)),
        ] {
            let fixture = Fixture::new();
            let mut draft = fixture.running();
            for kind in errors.chars() {
                assert_eq!(draft.run.header.attempts().len(), 1, "{errors}");
                let error = match kind {
                    'b' => ModelError::Busy { message: "busy".into(), retry_after: None },
                    _ => ModelError::Lost("lost".into()),
                };
                fixture.answer_all(&mut draft, &Err(error));
                wait(&mut draft, 5);
                fixture.answer_all(&mut draft, &says("nothing is in flight"));
            }
            assert_eq!(failure(&draft), expected, "{errors}");
        }
    }

    #[test]
    fn a_step_ends_with_its_last_turn() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        draft.run.header.plan.steps[2].turns = 3;
        for _ in 0..4 {
            assert!(draft.run.header.activity().is_some());
            fixture.answer_all(&mut draft, &says("No vote."));
        }
        assert_eq!([1, 2].map(|step| draft.run.journal.answers(step).count()), [2, 3]);
        assert_eq!(draft.run.progress().verdict(), Some(crate::council::Verdict::Stop));
    }
}
