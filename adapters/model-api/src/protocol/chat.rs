//! Chat completions, as OpenAI defined them and as many servers speak them.

use serde_json::{Value, json};
use squad_ports::{
    Finish,
    provider::{Output, Prompt},
};

use super::{CacheMark, Piece, count_usage, identify, items, text, user_content};
use crate::{Options, dialect::Dialect};

pub(super) fn body(prompt: &Prompt, dialect: Dialect, options: &Options) -> Value {
    // Gateways pass Anthropic's mark on to the models that need one.
    let mark = if options.endpoint.is_openais_own() { CacheMark::OpenAi } else { CacheMark::Anthropic };
    let content = user_content(prompt, "text", dialect.marks_cache(prompt, options).then_some(mark));
    let messages =
        json!([{ "role": "system", "content": prompt.rules }, { "role": "user", "content": content }]);
    let mut body = json!({ "model": options.model, "messages": messages });
    if let Some(schema) = dialect.schema(prompt) {
        let json_schema = json!({ "name": schema.name, "strict": true, "schema": schema.json });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": json_schema });
    }
    if let Some(effort) = &options.reasoning_effort {
        body["reasoning_effort"] = effort.as_str().into();
    }
    if !(dialect.no_stream || dialect.no_stream_options) {
        body["stream_options"] = json!({ "include_usage": true });
    }
    body
}

/// Usage, and a filter's late objection, come after the last text, so no chunk is the last.
pub(super) fn read(chunk: &Value, output: &mut Output<'_>) -> Piece {
    identify(chunk, output);
    let choice = &chunk["choices"][0];
    let message = choice.get("delta").unwrap_or(&choice["message"]);
    output.reason(message["reasoning_content"].as_str().unwrap_or(text(&message["reasoning"])));
    for part in items(&message["content"]) {
        output.write(text(&part["text"]));
    }
    output.write(text(&message["content"]));
    output.finish = match (text(&choice["finish_reason"]), output.finish) {
        _ if !text(&message["refusal"]).is_empty() => Some(Finish::Filtered),
        ("content_filter", _) | (_, Some(Finish::Filtered)) => Some(Finish::Filtered),
        ("length", _) => Some(Finish::Cut),
        ("", earlier) => earlier,
        (_, earlier) => earlier.or(Some(Finish::Complete)),
    };
    count_usage(&chunk["usage"], "prompt_tokens", "completion_tokens", output);
    if chunk["choices"].is_array() { Piece::Part } else { Piece::Unknown }
}
