//! Reading an answer, streamed or whole.

use futures::{StreamExt, TryStreamExt};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::Value;
use squad_ports::{Completion, Finish, Fragments, ModelError, Tokens};
use sse_stream::SseStream;

use crate::refusal::{of_transport, server_message};

/// Far above any output limit, with a stream's framing around each token.
const MOST_REPLY_BYTES: usize = 64 << 20;
const MOST_TEXT_BYTES: usize = 4 << 20;

pub(crate) async fn read(response: Response, fragments: &Fragments) -> Result<Completion, ModelError> {
    let is_stream = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
    let mut received = 0;
    let mut bytes = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(of_transport)?;
        received += chunk.len();
        if received > MOST_REPLY_BYTES { Err(too_large(MOST_REPLY_BYTES)) } else { Ok(chunk) }
    });
    let mut answer = Answer::default();
    if is_stream {
        // Usage, and a filter's late objection, come after the last text: read to the end.
        let mut events = SseStream::from_bytes_stream(bytes).map_ok(|event| event.data.unwrap_or_default());
        let is_done = loop {
            match events.try_next().await {
                Ok(Some(data)) if data.trim() == "[DONE]" => break true,
                Ok(Some(data)) if data.trim().is_empty() => {}
                Ok(Some(data)) => answer.add(data.as_bytes(), fragments)?,
                Ok(None) => break false,
                Err(sse_stream::Error::Body(error)) => {
                    return Err(error.downcast().map_or_else(|_| not_a_completion(), |error| *error));
                }
                Err(_) => return Err(not_a_completion()),
            }
        };
        if !is_done && answer.finish.is_none() {
            return Err(ModelError::Lost("the model's stream ended before the answer was whole".into()));
        }
    } else {
        let mut body = Vec::new();
        while let Some(chunk) = bytes.try_next().await? {
            body.extend(chunk);
        }
        answer.add(&body, fragments)?;
        if !answer.had_choices {
            return Err(not_a_completion());
        }
    }
    Ok(Completion {
        text: answer.text,
        finish: answer.finish.unwrap_or(Finish::Complete),
        tokens: answer.tokens,
    })
}

#[derive(Default)]
struct Answer {
    text: String,
    finish: Option<Finish>,
    tokens: Option<Tokens>,
    had_choices: bool,
}

impl Answer {
    /// Takes in a whole reply or one chunk of a stream. Any field may be missing.
    fn add(&mut self, json: &[u8], fragments: &Fragments) -> Result<(), ModelError> {
        let chunk: Value = serde_json::from_slice(json).map_err(|_| not_a_completion())?;
        if !chunk["error"].is_null() {
            let said = server_message(&chunk).unwrap_or_default();
            return Err(ModelError::Lost(format!(
                "the model server reported an error in mid-answer: {said}"
            )));
        }
        self.had_choices |= chunk["choices"].is_array();
        let choice = &chunk["choices"][0];
        let message = choice.get("delta").unwrap_or(&choice["message"]);
        let parts = message["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        for text in
            parts.chain([&message["content"]]).filter_map(Value::as_str).filter(|text| !text.is_empty())
        {
            fragments.send(text);
            self.text.push_str(text);
        }
        let is_refusal = message["refusal"].as_str().is_some_and(|text| !text.is_empty());
        self.finish = match (choice["finish_reason"].as_str(), self.finish) {
            _ if is_refusal => Some(Finish::Filtered),
            (Some("content_filter"), _) | (_, Some(Finish::Filtered)) => Some(Finish::Filtered),
            (Some("length"), _) => Some(Finish::Cut),
            (Some(reason), None) if !reason.is_empty() => Some(Finish::Complete),
            (_, earlier) => earlier,
        };
        if let Some(usage) = chunk["usage"].as_object() {
            let count = |name| usage.get(name).and_then(Value::as_u64).unwrap_or(0);
            self.tokens = Some(Tokens { input: count("prompt_tokens"), output: count("completion_tokens") });
        }
        if self.text.len() > MOST_TEXT_BYTES { Err(too_large(MOST_TEXT_BYTES)) } else { Ok(()) }
    }
}

fn not_a_completion() -> ModelError {
    ModelError::Lost("the model server's reply is not a chat completion; check that SQUAD_MCP_MODEL_ENDPOINT is the API's address".into())
}

fn too_large(limit: usize) -> ModelError {
    ModelError::Lost(format!(
        "the model's answer passed the limit of {limit} bytes; its server ignores the output limit"
    ))
}
