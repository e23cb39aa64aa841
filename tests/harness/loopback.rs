//! HTTP servers on loopback that stand in for a model, a key set or a webhook.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use squad_core::prompt::CLOSE;
use tokio::{net::TcpListener, task::AbortHandle};

use super::model::{TOKENS, step_name, usual_answer};

#[derive(Debug, Clone)]
pub struct Received {
    pub method: Method,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Received {
    pub fn step(&self) -> String {
        let body = &self.body;
        let named = [&body["response_format"]["json_schema"]["name"], &body["text"]["format"]["name"]];
        let instructions = self.instructions();
        // Anthropic's schemas have no name, and a program may give one its own, or none.
        let by_task = [
            ("You are one seat on", "findings"),
            ("You are the challenger on", "challenge"),
            ("You sit on the council", "ballot"),
        ];
        let by_task =
            by_task.into_iter().find(|(words, _)| instructions.contains(words)).map(|(_, schema)| schema);
        step_name(&instructions, by_task.or(named.into_iter().find_map(Value::as_str)))
    }

    /// The last user message of any API, with its parts joined.
    pub fn user_message(&self) -> String {
        let messages = self.body["messages"].as_array().or(self.body["input"].as_array());
        let message = messages.into_iter().flatten().rfind(|message| message["role"] == "user");
        let content = message.map_or(&Value::Null, |message| &message["content"]);
        let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
        parts.chain([content]).filter_map(Value::as_str).collect()
    }

    /// The block of untrusted text.
    pub fn data(&self) -> String {
        self.user_message().split_inclusive(CLOSE).next().unwrap_or_default().into()
    }

    /// All that is not data: what follows the block, and then the system message of a chat.
    pub fn instructions(&self) -> String {
        let after = self.user_message().split_off(self.data().len());
        format!(
            "{}\n\n{}",
            after.trim_start(),
            self.body["messages"][0]["content"]
                .as_str()
                .filter(|_| self.body["messages"][0]["role"] == "system")
                .unwrap_or_default()
        )
    }
}

pub struct Loopback {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    server: AbortHandle,
}

impl Loopback {
    /// `reply` gets each request, and how many came before it.
    pub async fn start(reply: impl Fn(&Received, usize) -> Response + Send + Sync + 'static) -> Self {
        let (received, reply) = (Arc::<Mutex<Vec<Received>>>::default(), Arc::new(reply));
        let log = received.clone();
        let handler = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request = Received {
                method,
                uri: uri.to_string(),
                headers,
                body: serde_json::from_slice(&body).unwrap_or_default(),
            };
            let mut log = log.lock().unwrap();
            log.push(request.clone());
            reply(&request, log.len() - 1)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server =
            tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future()).abort_handle();
        Self { url, received, server }
    }

    /// A model that gives each step its usual answer, except where `script` gives another.
    pub async fn model(
        script: impl Fn(&Received, usize) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        Self::start(move |request, count| {
            script(request, count).unwrap_or_else(|| streamed(&usual_answer(&request.step())))
        })
        .await
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn steps(&self) -> Vec<String> {
        self.received().iter().map(Received::step).collect()
    }

    pub async fn wait_for_step(&self, step: &str) {
        eventually(async || self.steps().iter().any(|asked| asked == step).then_some(())).await;
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// The first value that `probe` gives. The limit is only there to end a test that would hang.
pub async fn eventually<T>(mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..4_000 {
        if let Some(value) = probe().await {
            return value;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("it never happened");
}

pub fn events(chunks: &[Value], done: bool) -> Response {
    let lines: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
    ([(header::CONTENT_TYPE, "text/event-stream")], lines + if done { "data: [DONE]\n\n" } else { "" })
        .into_response()
}

pub fn delta(text: &str) -> Value {
    json!({ "choices": [{ "delta": { "content": text } }] })
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

pub fn streamed(text: &str) -> Response {
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": TOKENS.input, "completion_tokens": TOKENS.output } });
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    events(&[json!({ "choices": [] }), delta(first), delta(second), finish("stop"), usage], true)
}

/// `response`, with its body held back for `delay`.
pub fn delayed(delay: Duration, response: Response) -> Response {
    response.map(|body| {
        Body::from_stream(futures::stream::once(async move {
            tokio::time::sleep(delay).await;
            axum::body::to_bytes(body, usize::MAX).await
        }))
    })
}

pub fn never() -> Response {
    delayed(Duration::from_secs(3_600), streamed("too late"))
}

pub fn refused(status: u16, error: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(json!({ "error": error }))).into_response()
}
