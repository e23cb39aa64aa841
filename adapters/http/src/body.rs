//! Request bodies, capped in size and time while they arrive.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::{
    body::{Body, HttpBody},
    extract::Request,
    http::{HeaderMap, StatusCode, request::Parts},
    middleware::Next,
    response::Response,
};
use futures::TryStreamExt;
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    Problem,
    capacity::{SMALL_BODY_BYTES, Usage},
    guard::text,
};

pub(crate) const MAX_BYTES: usize = 1_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A client that is still sending cannot read a refusal, so this much more is taken and thrown away.
const DRAINED_BYTES: usize = 8_000_000;

/// Whether some of a request's body is still to be read.
#[derive(Clone)]
pub(crate) struct Unread(Arc<AtomicBool>);

impl Unread {
    pub(crate) fn watch(request: &mut Request) -> Self {
        let unread = Self(Arc::new(AtomicBool::new(!request.body().is_end_stream())));
        request.extensions_mut().insert(unread.clone());
        unread
    }

    pub(crate) fn remains(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn clear(parts: &Parts) {
        if let Some(Self(remains)) = parts.extensions.get() {
            remains.store(false, Ordering::Relaxed);
        }
    }
}

/// A large body first waits for room among its tenant's, and that wait does not count against its time.
pub(crate) async fn read(parts: &Parts, body: Body) -> Result<Vec<u8>, Problem> {
    let usage = Usage::of(parts);
    let declared = declared_length(&parts.headers);
    let mut chunks = body.into_data_stream();
    let mut deadline = Instant::now() + TIME_LIMIT;
    let mut room = None;
    let mut bytes = Vec::new();
    let mut total = 0;
    while total <= DRAINED_BYTES {
        if room.is_none() && declared.max(total) > SMALL_BODY_BYTES {
            let waiting_since = Instant::now();
            room = usage.room_for(if declared == 0 { MAX_BYTES } else { declared.min(MAX_BYTES) }).await;
            deadline += waiting_since.elapsed();
        }
        let next = timeout_at(deadline, chunks.try_next()).await.map_err(|_| late())?;
        let Some(chunk) = next.map_err(|_| Problem::bad_request("bad_request", "the body broke off"))? else {
            Unread::clear(parts);
            break;
        };
        total += chunk.len();
        if total <= MAX_BYTES {
            bytes.extend_from_slice(&chunk);
        }
    }
    if let Some(room) = room {
        usage.keep(room, bytes.len());
    }
    if total > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Refuses a body whose declared length is over the limit, without waiting long for it.
pub(crate) async fn refuse_oversized(request: Request, next: Next) -> Result<Response, Problem> {
    if declared_length(request.headers()) <= MAX_BYTES {
        return Ok(next.run(request).await);
    }
    let (parts, body) = request.into_parts();
    drop(timeout(Duration::from_millis(500), read(&parts, body)).await);
    Err(too_large())
}

fn declared_length(headers: &HeaderMap) -> usize {
    text(headers, "content-length").and_then(|length| length.parse().ok()).unwrap_or(0)
}

fn late() -> Problem {
    Problem::new(
        StatusCode::REQUEST_TIMEOUT,
        "request_timeout",
        format!("the body took over {} s to arrive", TIME_LIMIT.as_secs()),
    )
}

fn too_large() -> Problem {
    Problem::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        "payload_too_large",
        format!("a body holds at most {MAX_BYTES} bytes; send less context"),
    )
}
