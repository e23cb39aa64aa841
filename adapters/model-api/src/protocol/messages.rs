//! Anthropic's Messages API.

use serde_json::{Value, json};
use squad_ports::{
    Finish, Tokens,
    provider::{CacheTokens, Output, Prompt},
};

use super::{CacheMark, Piece, count, identify, items, text, user_content};
use crate::{Options, dialect::Dialect};

const LEAST_THINKING_BUDGET: u32 = 1_024;

pub(super) fn body(prompt: &Prompt, dialect: Dialect, options: &Options) -> Value {
    let content =
        user_content(prompt, "text", dialect.marks_cache(prompt, options).then_some(CacheMark::Anthropic));
    let mut body = json!({ "model": options.model, "system": prompt.rules, "messages": [{ "role": "user", "content": content }] });
    if let Some(schema) = dialect.schema(prompt) {
        body["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema.json });
    }
    match options.reasoning_effort.as_deref() {
        None | Some("none") => {}
        Some(effort) if dialect.no_adaptive_thinking => {
            let quarters = match effort {
                "minimal" | "low" => 1,
                "medium" => 2,
                _ => 3,
            };
            let budget = (prompt.max_output_tokens / 4 * quarters).max(LEAST_THINKING_BUDGET);
            if budget < prompt.max_output_tokens {
                body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
            }
        }
        Some(effort) => {
            body["thinking"] = json!({ "type": "adaptive" });
            body["output_config"]["effort"] = if effort == "minimal" { "low" } else { effort }.into();
        }
    }
    body
}

pub(super) fn read(event: &Value, output: &mut Output<'_>) -> Piece {
    match text(&event["type"]) {
        "message" => {
            identify(event, output);
            items(&event["content"]).iter().for_each(|block| read_block(block, output));
            update(event, &event["usage"], output);
            return Piece::Last;
        }
        "message_start" => {
            identify(&event["message"], output);
            update(&event["message"], &event["message"]["usage"], output);
            output.begin();
        }
        "content_block_start" => read_block(&event["content_block"], output),
        "content_block_delta" => read_block(&event["delta"], output),
        "message_delta" => update(&event["delta"], &event["usage"], output),
        "message_stop" => return Piece::Last,
        "" => return Piece::Unknown,
        _ => {}
    }
    Piece::Part
}

fn read_block(block: &Value, output: &mut Output<'_>) {
    output.reason(text(&block["thinking"]));
    output.write(text(&block["text"]));
}

/// Counts are running totals, and a later event may leave some out. `input_tokens` counts nothing of the cache.
fn update(message: &Value, usage: &Value, output: &mut Output<'_>) {
    output.finish = match text(&message["stop_reason"]) {
        "" => output.finish,
        "end_turn" | "stop_sequence" => Some(Finish::Complete),
        "refusal" => Some(Finish::Filtered),
        _ => Some(Finish::Cut),
    };
    if !usage.is_object() {
        return;
    }
    let (tokens, cache) = (output.tokens.unwrap_or_default(), output.cache);
    let latest = |key: &str, earlier: u64| count(&usage[key]).max(earlier);
    let uncached =
        latest("input_tokens", tokens.input.saturating_sub(cache.read).saturating_sub(cache.written));
    let read = latest("cache_read_input_tokens", cache.read);
    let written = latest("cache_creation_input_tokens", cache.written);
    output.cache = CacheTokens::new(read, written);
    let input = uncached.saturating_add(read).saturating_add(written);
    output.tokens = Some(Tokens { input, output: latest("output_tokens", tokens.output) });
}
