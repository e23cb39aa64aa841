//! Request bodies, capped in size and time while they arrive.

use std::time::Duration;

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, StatusCode},
    middleware::Next,
    response::Response,
};
use futures::TryStreamExt;

use crate::{Problem, guard::text};

pub(crate) const MAX_BYTES: usize = 1_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A client that is still sending cannot read a refusal, so this much more is taken and thrown away.
const DRAINED_BYTES: usize = 8_000_000;

pub(crate) async fn read(body: Body) -> Result<Vec<u8>, Problem> {
    let collect = async {
        let mut chunks = body.into_data_stream();
        let mut bytes = Vec::new();
        let mut total = 0;
        while total <= DRAINED_BYTES
            && let Some(chunk) = chunks
                .try_next()
                .await
                .map_err(|_| Problem::bad_request("bad_request", "the body broke off"))?
        {
            total += chunk.len();
            if total <= MAX_BYTES {
                bytes.extend_from_slice(&chunk);
            }
        }
        if total > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
    };
    let late = || {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            "request_timeout",
            format!("the body took over {} s to arrive", TIME_LIMIT.as_secs()),
        )
    };
    tokio::time::timeout(TIME_LIMIT, collect).await.map_err(|_| late())?
}

/// Refuses a body whose declared length is over the limit, without waiting long for it.
pub(crate) async fn refuse_oversized(request: Request, next: Next) -> Result<Response, Problem> {
    if declared_length(request.headers()) <= MAX_BYTES {
        return Ok(next.run(request).await);
    }
    drop(tokio::time::timeout(Duration::from_millis(500), read(request.into_body())).await);
    Err(too_large())
}

pub(crate) fn declared_length(headers: &HeaderMap) -> usize {
    text(headers, "content-length").and_then(|length| length.parse().ok()).unwrap_or(0)
}

fn too_large() -> Problem {
    Problem::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        "payload_too_large",
        format!("a body holds at most {MAX_BYTES} bytes; send less context"),
    )
}
