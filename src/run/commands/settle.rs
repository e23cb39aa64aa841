//! An attempt's result is charged, and recorded or tried again.

use std::time::Duration;

use squad_ports::{
    Completion, Finish, ModelError,
    provider::{CacheTokens, ProviderError, Reply},
};

use crate::{
    ModelSpec, Policy,
    budget::Usage,
    reasoning::after_reasoning,
    retry,
    review::Flaw,
    run::{
        Answer, Attempt, CallRecord, Draft, Duty, Effects, Entry, Failure, FailureCode, Reading, Setback,
        window,
    },
    text::{first_chars, one_line},
};

const LONGEST_WAIT: Duration = Duration::from_secs(60);

const OVERRUN: &str = "The model server billed a call above its worst case, so a cap may have been passed: check that it honours the output limit.";

/// What came of an attempt.
pub(crate) struct Returned {
    pub result: Result<Reply, ProviderError>,
    /// What is known of the call before its reply.
    pub call: CallRecord,
    /// What its datasources could not give.
    pub gaps: Vec<String>,
    /// In a review, the answer as it was checked against the subject.
    pub checked: Option<Reading>,
    /// What shows that the server dropped part of the prompt.
    pub truncation: Option<String>,
}

impl Returned {
    pub(crate) fn plain(result: Result<Reply, ProviderError>) -> Self {
        Self { result, call: CallRecord::default(), gaps: Vec::new(), checked: None, truncation: None }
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
    let model = policy.model(draft.run.step(attempt.step));
    let journaled = draft.run.journal.0.len();
    let handled = match (&returned.result, &returned.truncation) {
        (Ok(_), Some(why)) => {
            Err(Failure { code: FailureCode::PromptTruncated, message: why.clone(), step: attempt.step })
        }
        (Ok(reply), None) => require_substance(draft, attempt, &reply.completion, model)
            .and_then(|()| record(draft, attempt, reply, returned, usage, model)),
        (Err(error), _) => schedule_retry(draft, attempt, error),
    };
    if draft.run.journal.0.len() == journaled {
        draft.run.header.add_unanswered(attempt.step, usage.cost);
    }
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

fn cost(attempt: &Attempt, result: &Result<Reply, ProviderError>) -> Usage {
    let Attempt { prices, worst_case, .. } = attempt;
    let unanswered = |tokens| prices.charge(tokens, CacheTokens::default(), worst_case.tokens, "");
    match result {
        Ok(Reply { completion, cache, .. }) => {
            prices.charge(completion.tokens, *cache, worst_case.tokens, &completion.text)
        }
        Err(ProviderError::Spoiled { tokens: Some(tokens), .. }) => unanswered(Some(*tokens)),
        Err(error) => match error.clone().into() {
            ModelError::Busy { .. } | ModelError::Refused(_) => Usage::default(),
            ModelError::PromptFiltered(_) => unanswered(None),
            ModelError::TimedOut(_) | ModelError::Lost(_) => *worst_case,
        },
    }
}

fn require_substance(
    draft: &Draft,
    attempt: &Attempt,
    completion: &Completion,
    model: &ModelSpec,
) -> Result<(), Failure> {
    let (code, message) = match (completion.finish, after_reasoning(&completion.text).trim().is_empty()) {
        (Finish::Cut, true) => (
            FailureCode::AnswerEmpty,
            format!(
                "the model reached its output limit of {} tokens before it wrote anything, as reasoning models can; \
                 {}, or lower {}",
                attempt.worst_case.tokens.output,
                window::more_room(attempt.worst_case.tokens.output, model),
                model.remedies.reasoning_effort
            ),
        ),
        // Any other ballot that cannot be read counts as Stop, and such a challenge upholds.
        _ if matches!(draft.run.step(attempt.step).duty, Duty::Ballot | Duty::Challenge) => return Ok(()),
        (Finish::Filtered, _) => (
            FailureCode::AnswerFiltered,
            "the answer was withheld by the model's content filter; reword the request".into(),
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
    reply: &Reply,
    returned: &Returned,
    usage: Usage,
    model: &ModelSpec,
) -> Result<(), Failure> {
    const MOST_NAME_CHARS: usize = 200;
    let Reply { completion, cache, .. } = reply;
    let name = |text: &String| one_line(&first_chars(text, MOST_NAME_CHARS));
    let call = CallRecord {
        model: reply.model.as_ref().map_or_else(|| returned.call.model.clone(), name),
        response_id: reply.response_id.as_ref().map(name),
        prompt_digest: returned.call.prompt_digest.clone(),
        cached_tokens: cache.read,
        cache_write_tokens: cache.written,
    };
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
        call: Some(Box::new(call)),
        started_at: attempt.started_at,
        finished_at: draft.now,
    }));
    // It is journaled all the same, since what findings could be read in it still count.
    let Some(flaw) = fatal_flaw else { return Ok(()) };
    let remedy = match flaw {
        Flaw::CutOff => {
            format!("{}, or try another model", window::more_room(attempt.worst_case.tokens.output, model))
        }
        _ => "try again, or try another model".into(),
    };
    let message = format!("once more its answer could not be read, since {flaw}; {remedy}");
    Err(Failure { code: FailureCode::AnswerUnreadable, message, step })
}

fn schedule_retry(draft: &mut Draft, attempt: &Attempt, error: &ProviderError) -> Result<(), Failure> {
    let step = attempt.step;
    let failure = |code, more: String| Failure { code, message: format!("{error}{more}"), step };
    let now = draft.now;
    let Some(activity) = draft.activity() else { return Ok(()) };
    let counts = |setback: &Setback| (setback.busy, setback.throttled, setback.lost);
    let (mut busy, mut throttled, mut lost) = activity.setbacks.get(&step).map(counts).unwrap_or_default();
    let (code, backoff, failures, asked) = match (error, error.clone().into()) {
        (ProviderError::Throttled { retry_after, .. }, _) => (
            FailureCode::ModelUnavailable,
            retry::RATE_LIMIT,
            &mut throttled,
            retry_after.unwrap_or_default(),
        ),
        (ProviderError::TooLarge(_), _) => return Err(failure(FailureCode::PromptTooLarge, String::new())),
        (_, ModelError::Busy { retry_after, .. }) => {
            (FailureCode::ModelUnavailable, retry::BUSY_MODEL, &mut busy, retry_after.unwrap_or_default())
        }
        (_, ModelError::Lost(_)) => {
            (FailureCode::ModelReplyLost, retry::LOST_REPLY, &mut lost, Duration::ZERO)
        }
        (_, ModelError::Refused(_)) => return Err(failure(FailureCode::ModelRefused, String::new())),
        (_, ModelError::PromptFiltered(_)) => {
            return Err(failure(FailureCode::PromptFiltered, String::new()));
        }
        (_, ModelError::TimedOut(_)) => return Err(failure(FailureCode::ModelTimeout, String::new())),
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
    let is_written_off = matches!(error, ProviderError::Failed(ModelError::Lost(_)));
    let charge =
        if is_written_off { "; with no count of tokens, each try is charged its worst case" } else { "" };
    let pause = backoff
        .pause_after(*failures, jitter)
        .ok_or_else(|| failure(code, format!(" (tried {failures} times{charge})")))?;
    let not_before = now + pause.max(asked + Duration::from_millis(250).mul_f64(jitter));
    activity.setbacks.insert(step, Setback { busy, throttled, lost, not_before, cause: error.to_string() });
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
    fn a_rate_limit_that_names_no_wait_gets_about_a_minute_of_free_tries() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        let mut seconds = 0;
        while draft.run.header.activity().is_some() {
            let throttled = ProviderError::Throttled { message: "slow down".into(), retry_after: None };
            fixture.end_all(&mut draft, &Err(throttled));
            wait(&mut draft, 1);
            seconds += 1;
        }
        assert!((50..=75).contains(&seconds), "{seconds}");
        assert_eq!((failure(&draft), books(&draft)), (Some(FailureCode::ModelUnavailable), (0.0, 0.0)));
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
