//! OpenAI's Responses API.

use serde_json::{Value, json};
use squad_ports::{
    Finish,
    provider::{Output, Prompt},
};

use super::{CacheMark, Piece, count_usage, identify, items, text, user_content};
use crate::{Options, dialect::Dialect};

pub(super) fn body(prompt: &Prompt, dialect: Dialect, options: &Options) -> Value {
    let content =
        user_content(prompt, "input_text", dialect.marks_cache(prompt, options).then_some(CacheMark::OpenAi));
    let mut body = json!({
        "model": options.model,
        "instructions": prompt.rules,
        "input": [{ "role": "user", "content": content }],
        // Otherwise the provider keeps the text, outside the operator's retention.
        "store": false,
    });
    if let Some(schema) = dialect.schema(prompt) {
        body["text"] = json!({ "format": { "type": "json_schema", "name": schema.name, "strict": true, "schema": schema.json } });
    }
    if let Some(effort) = &options.reasoning_effort {
        body["reasoning"] = json!({ "effort": effort });
    }
    body
}

pub(super) fn read(event: &Value, output: &mut Output<'_>) -> Piece {
    identify(&event["response"], output);
    match text(&event["type"]) {
        "response.output_item.added" => output.begin(),
        "response.output_text.delta" => output.write(text(&event["delta"])),
        "response.reasoning_text.delta" => output.reason(text(&event["delta"])),
        "response.completed" | "response.incomplete" => return end(&event["response"], output),
        "" if event["output"].is_array() => return end(event, output),
        "" => return Piece::Unknown,
        _ => {}
    }
    Piece::Part
}

fn end(response: &Value, output: &mut Output<'_>) -> Piece {
    identify(response, output);
    let messages = items(&response["output"]).iter().filter(|item| item["type"] == "message");
    let parts = Vec::from_iter(messages.flat_map(|message| items(&message["content"])));
    if output.text().is_empty() {
        parts.iter().for_each(|part| output.write(text(&part["text"])));
    }
    count_usage(&response["usage"], "input_tokens", "output_tokens", output);
    output.finish = Some(match text(&response["incomplete_details"]["reason"]) {
        _ if parts.iter().any(|part| part["type"] == "refusal") => Finish::Filtered,
        "content_filter" => Finish::Filtered,
        // llama.cpp calls an answer completed even where it stopped at the limit.
        _ if output.has_used_limit() => Finish::Cut,
        "" if matches!(text(&response["status"]), "completed" | "") => Finish::Complete,
        _ => Finish::Cut,
    });
    Piece::Last
}
