//! Whether a prompt fits its model's window, and whether the server read all of it.

use squad_ports::provider::{Prompt, TokenFloor};

use super::{FailureCode, Run, Step, StepId};
use crate::{Cast, Error, ModelSpec, Policy, budget::tokens::estimate, prompt};

/// With less, an answer would be cut off.
const LEAST_ANSWER_TOKENS: u32 = 1_024;
/// A count below this is no window's. It is a placeholder, or leaves out what was cached.
const SMALLEST_WINDOW: u64 = 1_024;
/// What a server keeps of a prompt is its window or half of it, give or take so many tokens.
const NEAR: u64 = 8;

/// The output limit of `step`, before its prompt is known.
pub(crate) fn output_limit(step: &Step, model: &ModelSpec) -> u32 {
    if step.part.is_some() { model.review_output_tokens() } else { model.max_output_tokens }
}

pub(super) fn least_answer(model: &ModelSpec) -> u32 {
    model.review_output_tokens().min(LEAST_ANSWER_TOKENS)
}

/// The remedy for an answer that was cut off at `limit`, which the window may have lowered.
pub(crate) fn more_room(limit: u64, model: &ModelSpec) -> String {
    if limit < model.max_output_tokens.into() {
        format!(
            "the window leaves no more, so send less text, or raise {} if the model allows",
            model.remedies.window
        )
    } else {
        format!("raise {}", model.remedies.output_limit)
    }
}

/// Lowers the output limit to what the window has left, since some servers refuse a call whose sum passes it.
pub(crate) fn fit_output(prompt: &mut Prompt, model: &ModelSpec) {
    if let Some(window) = model.context_tokens {
        let likely = likely_tokens(prompt);
        let left = (window as usize).saturating_sub(likely + likely / 5);
        prompt.max_output_tokens = prompt.max_output_tokens.min(least_answer(model).max(left as u32));
    }
}

pub(crate) fn likely_tokens(prompt: &Prompt) -> usize {
    prompt.texts().map(estimate).iter().sum()
}

impl Run {
    /// Refuses a run in which a step cannot fit a known window, even with no earlier work to read.
    pub(crate) fn require_room_for_prompts(&self, cast: &Cast, policy: &Policy) -> Result<(), Error> {
        let steps = self.header.plan.steps.iter().enumerate();
        let mut checked = steps.filter(|(_, step)| policy.model(step).context_tokens.is_some());
        checked.try_for_each(|(id, _)| {
            self.require_room(id, &prompt::call_for(self, id, cast, 0, Some(&[]))?, policy)
        })
    }

    /// A window that is only assumed refuses nothing.
    pub(super) fn require_room(&self, id: StepId, prompt: &Prompt, policy: &Policy) -> Result<(), Error> {
        let step = self.step(id);
        let model = policy.model(step);
        let Some(window) = model.context_tokens else { return Ok(()) };
        let tokens = likely_tokens(prompt);
        if tokens + least_answer(model) as usize <= window as usize {
            return Ok(());
        }
        let remedy = match step.part {
            Some(_) => "it was cut for a larger one, so start the review again",
            None => "send less text, have it reviewed as a subject, which is read in parts",
        };
        let why = format!(
            "the prompt of {} takes about {tokens} tokens, which leaves no room for an answer in a window of {window}; \
             {remedy}, or raise {} if the model allows",
            step.casting.role, model.remedies.window
        );
        Err(Error::refused(FailureCode::PromptTooLarge.name(), why))
    }
}

/// What to say if the server's count of `read` tokens shows that it dropped part of `prompt`.
/// It does if it is below the prompt's words, fills the stated window, or is a usual window and a sixth below the
/// estimate. A smaller loss is not seen.
pub fn truncation(prompt: &Prompt, read: u64, model: &ModelSpec) -> Option<String> {
    if !model.may_truncate || read < SMALLEST_WINDOW {
        return None;
    }
    let mut floor = TokenFloor::default();
    prompt.texts().into_iter().for_each(|text| floor.add(text));
    let stated = model.context_tokens.map(u64::from);
    let is_near = |size: Option<u64>| size.is_some_and(|size| size.abs_diff(read) <= NEAR);
    let is_a_window =
        is_near((read - NEAR).checked_next_power_of_two()) || is_near(stated.map(|window| window / 2));
    let is_short = read < floor.tokens() as u64
        || is_near(stated)
        || (is_a_window && read + read / 5 < likely_tokens(prompt) as u64);
    is_short.then(|| {
        format!(
            "the model server read {read} tokens of a prompt that is estimated at {}, and dropped the rest, so its answer does not \
             count; give the server a larger context length (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768), and \
             set {} to that length",
            likely_tokens(prompt),
            model.remedies.window
        )
    })
}
