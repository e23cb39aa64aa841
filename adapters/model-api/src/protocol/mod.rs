//! What each API is sent, and what its events mean. No temperature is sent: reasoning models refuse one.

mod chat;
mod messages;
mod responses;

use serde_json::{Value, json};
use squad_ports::{
    Finish, Tokens,
    provider::{CacheTokens, Output, Prompt},
};

use crate::{Options, dialect::Dialect};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Chat,
    Responses,
    Messages,
}

/// What a piece of a reply turned out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece {
    Part,
    /// Nothing follows that matters.
    Last,
    Unknown,
}

impl Protocol {
    /// The end of its path.
    pub(crate) fn operation(self) -> &'static [&'static str] {
        match self {
            Self::Chat => &["chat", "completions"],
            Self::Responses => &["responses"],
            Self::Messages => &["messages"],
        }
    }

    pub(crate) fn body(self, prompt: &Prompt, dialect: Dialect, options: &Options) -> Value {
        let mut body = match self {
            Self::Chat => chat::body(prompt, dialect, options),
            Self::Responses => responses::body(prompt, dialect, options),
            Self::Messages => messages::body(prompt, dialect, options),
        };
        for name in dialect.limit_names(&options.endpoint) {
            body[name] = prompt.max_output_tokens.into();
        }
        if !dialect.no_stream {
            body["stream"] = true.into();
        }
        body
    }

    /// What `[DONE]` says of an answer whose end was not reported. Only chat completions end with it.
    pub(crate) fn finish_at_done(self) -> Option<Finish> {
        (self == Self::Chat).then_some(Finish::Complete)
    }

    /// What a failed answer was billed, if its error says so.
    pub(crate) fn tokens_beside_error(self, piece: &Value) -> Option<Tokens> {
        let tokens = match self {
            Self::Chat => tokens_of(&piece["usage"], "prompt_tokens", "completion_tokens"),
            _ => tokens_of(&piece.get("response").unwrap_or(piece)["usage"], "input_tokens", "output_tokens"),
        };
        (tokens != Tokens::default()).then_some(tokens)
    }

    /// Takes in a whole reply, or one event of a stream. Any field may be missing.
    pub(crate) fn read(self, piece: &Value, output: &mut Output<'_>) -> Piece {
        match self {
            Self::Chat => chat::read(piece, output),
            Self::Responses => responses::read(piece, output),
            Self::Messages => messages::read(piece, output),
        }
    }
}

/// How a provider is told where shared text ends.
#[derive(Clone, Copy)]
enum CacheMark {
    Anthropic,
    OpenAi,
}

/// One text, or parts of the type `kind` if any is to be marked.
fn user_content(prompt: &Prompt, kind: &str, mark: Option<CacheMark>) -> Value {
    let (key, mark) = match mark {
        None => return prompt.user_message().into(),
        Some(CacheMark::Anthropic) => ("cache_control", json!({ "type": "ephemeral" })),
        Some(CacheMark::OpenAi) => ("prompt_cache_breakpoint", json!({ "mode": "explicit" })),
    };
    let (shared, rest) = prompt.split_at_cache_points();
    let shared = shared.into_iter().map(|text| json!({ "type": kind, "text": text, key: mark }));
    shared.chain([json!({ "type": kind, "text": rest })]).collect()
}

fn identify(reply: &Value, output: &mut Output<'_>) {
    let given = |key: &str| reply[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    output.model = output.model.take().or_else(|| given("model"));
    output.response_id = output.response_id.take().or_else(|| given("id"));
}

/// Reads the `usage` of OpenAI's APIs, which differ only in what they call the `input` and the `answer`.
fn count_usage(usage: &Value, input: &str, answer: &str, output: &mut Output<'_>) {
    if !usage.is_object() {
        return;
    }
    let details = &usage[format!("{input}_details")];
    output.tokens = Some(tokens_of(usage, input, answer));
    output.cache = CacheTokens::new(count(&details["cached_tokens"]), count(&details["cache_write_tokens"]));
}

fn tokens_of(usage: &Value, input: &str, answer: &str) -> Tokens {
    let input = count(&usage[input]);
    // Some servers leave reasoning out of the answer's count, and bill it all the same.
    let beyond_input = if input > 0 { count(&usage["total_tokens"]).saturating_sub(input) } else { 0 };
    Tokens { input, output: count(&usage[answer]).max(beyond_input) }
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
