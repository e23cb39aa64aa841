//! What an attempt's result costs, and what follows from it.

use std::time::Duration;

use squad_ports::{Completion, Finish, ModelError};

use super::{Answer, Attempt, Draft, Duty, Entry, Failure, Reading, state::Setback};
use crate::{
    budget::{Prices, Usage},
    reasoning::after_reasoning,
};

/// Tries of one step while the provider is busy, which cost nothing.
const BUSY_TRIES: u32 = 4;
/// Tries of one step whose replies break off, each of which is charged in full.
const LOST_TRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

const OVERRUN: &str = "The model server billed a call above its worst case, so a cap may have been passed: check that it honours the output limit.";

/// What came of an attempt.
pub(crate) struct Returned {
    pub result: Result<Completion, ModelError>,
    pub gaps: Vec<String>,
}

impl Draft {
    /// Records `result`, unless the attempt is settled already. So it is safe to repeat after a lost reply.
    pub fn settle(&mut self, attempt: &Attempt, Returned { result, gaps }: &Returned, prices: Prices) {
        if !self.file.run.attempts().contains(attempt) {
            return;
        }
        let usage = match result {
            Ok(completion) => prices.charge(completion.tokens, attempt.worst_case.tokens, &completion.text),
            Err(ModelError::Busy { .. } | ModelError::Refused(_)) => Usage::default(),
            Err(ModelError::PromptFiltered(_)) => prices.charge(None, attempt.worst_case.tokens, ""),
            Err(ModelError::TimedOut(_) | ModelError::Lost(_)) => attempt.worst_case,
        };
        self.book(attempt, usage);
        let notes = &mut self.file.run.plan.notes;
        if usage.cost > attempt.worst_case.cost && !notes.iter().any(|note| note == OVERRUN) {
            notes.push(OVERRUN.into());
        }
        let went_on = match result {
            Ok(completion) => self.record(attempt, completion, gaps, usage),
            Err(error) => self.try_again_later(attempt, error),
        };
        if let Err((code, message)) = went_on
            && let Some(activity) = self.activity()
        {
            activity.failure.get_or_insert(Failure { code: code.into(), message, step: attempt.step });
        }
    }

    fn record(
        &mut self,
        attempt: &Attempt,
        completion: &Completion,
        gaps: &[String],
        usage: Usage,
    ) -> Result<(), (&'static str, String)> {
        let duty = self.file.run.plan.steps[attempt.step].duty;
        if duty != Duty::Ballot {
            check_substance(completion)?;
        }
        if let Some(activity) = self.activity() {
            activity.setbacks.remove(&attempt.step);
        }
        self.file.journal.push(Entry::Answer(Answer {
            step: attempt.step,
            text: completion.text.clone(),
            cut: completion.finish == Finish::Cut,
            gaps: gaps.into(),
            reading: Reading::of(duty, &completion.text, completion.finish),
            usage,
            started_at: attempt.started_at,
            finished_at: self.now,
        }));
        Ok(())
    }

    fn try_again_later(
        &mut self,
        attempt: &Attempt,
        error: &ModelError,
    ) -> Result<(), (&'static str, String)> {
        let (code, allowed, hint) = match error {
            ModelError::Busy { retry_after, .. } => {
                ("model_unavailable", BUSY_TRIES, retry_after.unwrap_or_default())
            }
            ModelError::Lost(_) => ("model_reply_lost", LOST_TRIES, Duration::ZERO),
            ModelError::Refused(_) => return Err(("model_refused", error.to_string())),
            ModelError::PromptFiltered(_) => return Err(("prompt_filtered", error.to_string())),
            ModelError::TimedOut(_) => return Err(("model_timeout", error.to_string())),
        };
        let now = self.now;
        let Some(activity) = self.activity() else { return Ok(()) };
        let tries = activity.setbacks.get(&attempt.step).map_or(1, |setback| setback.tries + 1);
        if hint > LONGEST_WAIT {
            return Err((
                code,
                format!(
                    "{error} (it asks for a wait of {} s, which is too long to hold a run open)",
                    hint.as_secs()
                ),
            ));
        }
        if tries >= allowed {
            return Err((code, format!("{error} (tried {tries} times)")));
        }
        // The seats of one council are refused together; staggering keeps them from returning together.
        let stagger = Duration::from_millis(attempt.step as u64 % 5 * 50);
        let not_before = now + hint.max(FIRST_BACKOFF * 2u32.pow(tries - 1)) + stagger;
        activity.setbacks.insert(attempt.step, Setback { tries, not_before, cause: error.to_string() });
        Ok(())
    }
}

fn check_substance(completion: &Completion) -> Result<(), (&'static str, String)> {
    let (code, message) = match (completion.finish, after_reasoning(&completion.text).trim().is_empty()) {
        (Finish::Filtered, _) => {
            ("answer_filtered", "the answer was withheld by the model's content filter; reword the request")
        }
        (Finish::Cut, true) => (
            "answer_empty",
            "the model reached its output limit before it wrote anything, as reasoning models can; raise SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS",
        ),
        (Finish::Complete, true) => {
            ("answer_empty", "the model gave an empty answer; try again, or try another model")
        }
        (_, false) => return Ok(()),
    };
    Err((code, message.into()))
}
