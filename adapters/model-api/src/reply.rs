//! Reading an answer, streamed or whole.

use futures::{StreamExt, TryStreamExt};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::Value;
use squad_ports::{
    Finish, ModelError, SecretString,
    provider::{Output, ProviderError, Remedies},
};
use sse_stream::SseStream;

use crate::{
    Failure, Options,
    protocol::Piece,
    refusal::{Refusal, of_transport},
};

/// Far above any output limit, with a stream's framing around each token.
const MOST_REPLY_BYTES: usize = 64 << 20;
const MOST_TEXT_BYTES: usize = 4 << 20;

/// A stream is left as soon as it goes on past the output limit, with no `finish` in `output`.
pub(crate) async fn read(
    response: Response,
    output: &mut Output<'_>,
    options: &Options,
    secret: Option<&SecretString>,
) -> Result<(), Failure> {
    let remedies = &options.remedies;
    let is_of_type = |wanted: &[u8]| {
        response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(wanted))
    };
    if is_of_type(b"text/html") {
        let why = format!(
            "a web page answered in place of a model; check that {} is the API's address",
            remedies.endpoint
        );
        return Err(ModelError::Refused(why).into());
    }
    let is_stream = is_of_type(b"text/event-stream");
    let mut received = 0;
    let mut bytes = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(|error| of_transport(error, remedies))?;
        received += chunk.len();
        if received > MOST_REPLY_BYTES { Err(too_large(MOST_REPLY_BYTES)) } else { Ok(chunk) }
    });
    if !is_stream {
        let mut body = Vec::new();
        while let Some(chunk) = bytes.try_next().await? {
            body.extend(chunk);
        }
        if take(&body, output, options, secret)? == Piece::Unknown {
            return Err(not_an_answer(remedies).into());
        }
        output.finish.get_or_insert(Finish::Complete);
        return Ok(());
    }

    let mut events = SseStream::from_bytes_stream(bytes).map_ok(|event| event.data.unwrap_or_default());
    while let Some(data) = events.try_next().await.map_err(|error| of_stream(error, remedies))? {
        let is_last = match data.trim() {
            "" => false,
            "[DONE]" => {
                output.finish = output.finish.or(options.endpoint.protocol.finish_at_done());
                true
            }
            json => take(json.as_bytes(), output, options, secret)? == Piece::Last,
        };
        if is_last {
            break;
        }
        if output.finish.is_none() && output.is_past_limit() {
            return Ok(());
        }
    }
    match output.finish {
        Some(_) => Ok(()),
        None => Err(ModelError::Lost("the model's stream ended before the answer was whole".into()).into()),
    }
}

fn take(
    json: &[u8],
    output: &mut Output<'_>,
    options: &Options,
    secret: Option<&SecretString>,
) -> Result<Piece, Failure> {
    let piece: Value = serde_json::from_slice(json).map_err(|_| not_an_answer(&options.remedies))?;
    if let Some(refusal) = Refusal::in_reply(&piece, secret) {
        let message = format!("the model server reported an error in mid-answer{}", refusal.quotation());
        let counted = options.endpoint.protocol.tokens_beside_error(&piece);
        let is_silent = output.text().is_empty() && !output.has_reasoned();
        return Err(match counted.or(output.tokens.filter(|_| is_silent)) {
            Some(tokens) => Failure::Provider(ProviderError::Spoiled { message, tokens: Some(tokens) }),
            None if !output.has_begun() && refusal.has_status() => Failure::Refusal(refusal),
            None => ModelError::Lost(message).into(),
        });
    }
    let kind = options.endpoint.protocol.read(&piece, output);
    if output.text().len() > MOST_TEXT_BYTES { Err(too_large(MOST_TEXT_BYTES).into()) } else { Ok(kind) }
}

fn of_stream(error: sse_stream::Error, remedies: &Remedies) -> ModelError {
    match error {
        sse_stream::Error::Body(error) => {
            error.downcast().map_or_else(|_| not_an_answer(remedies), |error| *error)
        }
        _ => not_an_answer(remedies),
    }
}

fn not_an_answer(remedies: &Remedies) -> ModelError {
    ModelError::Lost(format!(
        "the model server's reply is no answer of its API; check that {} is the API's address, and {}",
        remedies.endpoint, remedies.api
    ))
}

fn too_large(limit: usize) -> ModelError {
    ModelError::Lost(format!(
        "the model's answer passed the limit of {limit} bytes; its server ignores the output limit"
    ))
}
