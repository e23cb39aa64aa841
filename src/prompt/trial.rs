//! A prompt with which to try a model: a ballot, in the form that a run sends.

use squad_ports::provider::Prompt;

use super::{data_block, rules, shared_rules};
use crate::{
    ModelSpec,
    council::ballot_schema,
    run::{Duty, window},
};

const REQUEST: &str =
    "We plan to move the nightly backup from 02:00 to 03:00, after the jobs in the log. Is that sound?";
const PERSONA: &str = "You look after a company's servers.";
/// With these the prompt has about 5,000 tokens, which shows a server that was left at a window of 4,096.
const LOG_LINES: usize = 300;
const TOKENS_PER_LINE: usize = 16;

/// It takes no more than half of a window that is known.
pub fn trial(model: &ModelSpec) -> Prompt {
    let lines = LOG_LINES.min(model.window() as usize / 2 / TOKENS_PER_LINE);
    let lines = if model.may_truncate { lines } else { 10 };
    let log: String = (1..=lines)
        .map(|night| {
            format!("On night {night} the last of the jobs was done well before the backup began.\n")
        })
        .collect();
    let data = data_block([("request", REQUEST), ("context", &log)]);
    let instructions = format!("{PERSONA}\n\n---\n\n{}", rules::task(Duty::Ballot));
    let mut prompt = Prompt::new(shared_rules(), data, instructions, model.max_output_tokens);
    prompt.schema = Some(ballot_schema());
    window::fit_output(&mut prompt, model);
    prompt
}
