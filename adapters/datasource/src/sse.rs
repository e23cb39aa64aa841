//! MCP's transport of 2024, which rmcp no longer has: replies come on one event stream, and requests are posted to the address that it names.

use std::io;

use futures::{Sink, Stream, StreamExt, TryStreamExt, future, sink};
use reqwest::{
    Client, Url,
    header::{ACCEPT, HeaderMap},
};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use sse_stream::SseStream;

use crate::{Failure, MAX_MESSAGE_BYTES};

pub(crate) async fn connect(
    client: &Client,
    url: Url,
    headers: HeaderMap,
) -> Result<
    (
        impl Sink<ClientJsonRpcMessage, Error = io::Error> + Unpin + use<>,
        impl Stream<Item = ServerJsonRpcMessage> + Unpin + use<>,
    ),
    Failure,
> {
    let response = client
        .get(url.clone())
        .headers(headers.clone())
        .header(ACCEPT, "text/event-stream")
        .send()
        .await?
        .error_for_status()?;
    let mut received = 0;
    let bytes = response.bytes_stream().take_while(move |chunk| {
        received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        future::ready(received <= MAX_MESSAGE_BYTES * 4)
    });
    let mut events =
        SseStream::from_bytes_stream(bytes).try_filter(|event| future::ready(event.data.is_some())).boxed();
    let first = events
        .try_next()
        .await?
        .and_then(|event| event.data.filter(|_| event.event.as_deref() == Some("endpoint")))
        .ok_or("it is not an MCP event stream")?;
    // The headers may hold a secret, which must not go wherever a server points.
    let endpoint = Some(url.join(first.trim())?)
        .filter(|endpoint| endpoint.origin() == url.origin())
        .ok_or("it names another origin for requests")?;

    let client = client.clone();
    let requests = sink::unfold((), move |(), message: ClientJsonRpcMessage| {
        let sending = client.post(endpoint.clone()).headers(headers.clone()).json(&message).send();
        async move {
            sending
                .await
                .and_then(reqwest::Response::error_for_status)
                .map(drop)
                .map_err(|error| io::Error::other(error.without_url()))
        }
    });
    let replies = events.take_while(|event| future::ready(event.is_ok())).filter_map(|event| {
        future::ready(event.ok().and_then(|event| serde_json::from_str(&event.data?).ok()))
    });
    Ok((Box::pin(requests), replies))
}
