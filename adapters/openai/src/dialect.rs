//! Which request parameters a server accepts, learned from its refusals.

use serde_json::{Value, json};
use squad_ports::ModelCall;

use crate::refusal::Refusal;

/// Each flag is a step back from the current protocol. None is ever cleared, so negotiation ends.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Dialect {
    old_token_limit: bool,
    no_schema: bool,
    no_stream_options: bool,
    no_stream: bool,
}

impl Dialect {
    /// No temperature is sent: reasoning models refuse one.
    pub(crate) fn body(self, model: &str, call: &ModelCall) -> Value {
        let messages =
            json!([{ "role": "system", "content": call.system }, { "role": "user", "content": call.user }]);
        let mut body = json!({ "model": model, "messages": messages });
        body[if self.old_token_limit { "max_tokens" } else { "max_completion_tokens" }] =
            call.max_output_tokens.into();
        if let Some(schema) = call.schema.as_ref().filter(|_| !self.no_schema) {
            let json_schema = json!({ "name": schema.name, "strict": true, "schema": schema.json });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": json_schema });
        }
        if !self.no_stream {
            body["stream"] = true.into();
        }
        if !(self.no_stream || self.no_stream_options) {
            body["stream_options"] = json!({ "include_usage": true });
        }
        body
    }

    /// The dialect to try next, if `refusal` was about something that can be left out.
    pub(crate) fn plainer(self, refusal: &Refusal, call: &ModelCall) -> Option<Self> {
        let names =
            |words: &[&str]| refusal.is_about_parameters() && words.iter().any(|word| refusal.mentions(word));
        let sent_schema = call.schema.is_some() && !self.no_schema;
        if !self.old_token_limit && names(&["max_completion_tokens"]) && !refusal.is_about_size() {
            Some(Self { old_token_limit: true, ..self })
        } else if sent_schema
            && names(&["response_format", "json_schema", "structured output", "grammar", "schema"])
        {
            Some(Self { no_schema: true, ..self })
        } else if !self.no_stream_options && names(&["stream_options", "include_usage"]) {
            Some(Self { no_stream_options: true, ..self })
        } else if !self.no_stream && names(&["stream"]) {
            Some(Self { no_stream: true, ..self })
        } else {
            None
        }
    }

    pub(crate) fn learn(&mut self, worked: Self) {
        self.old_token_limit |= worked.old_token_limit;
        self.no_schema |= worked.no_schema;
        self.no_stream_options |= worked.no_stream_options;
        self.no_stream |= worked.no_stream;
    }
}
