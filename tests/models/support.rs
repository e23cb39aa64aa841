//! Each API's streams and errors as its documentation gives them, and programs that are set up to call them.

use std::{fs, sync::Arc, time::Duration};

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use squad_core::council::ballot_schema;
use squad_model_api::{Credential, Endpoint, ModelApi, Options, Protocol};
use squad_ports::{
    Fragments,
    contract::Scene,
    provider::{ModelProvider, Prompt, ProviderError, Reply},
};

use crate::harness::{
    loopback::{Loopback, Received, delta, events, finish, never},
    model::usual_answer,
    process::Program,
    settings,
};

pub type Answered = Result<Reply, ProviderError>;

/// With the remedies of the `MODEL_` settings.
pub fn options(endpoint: Endpoint) -> Options {
    Options {
        endpoint,
        model: "prod".into(),
        credential: Credential::Key(Scene::KEY.into()),
        reasoning_effort: None,
        cache_marks: false,
        timeout: Duration::from_secs(60),
        remedies: settings(&[]).unwrap().models.unconnected.remedies,
    }
}

pub fn at(protocol: Protocol, server: &Loopback) -> Options {
    options(Endpoint::new(protocol, &server.url.parse().unwrap()))
}

pub fn connect(options: Options) -> Arc<dyn ModelProvider> {
    Arc::new(ModelApi::new(
        reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
        options,
    ))
}

/// It has a schema, and shares the start of its data.
pub fn prompt() -> Prompt {
    let mut prompt = Prompt::new("rules".into(), "shared own".into(), "task".into(), 4_000);
    prompt.cache_points = vec![7];
    prompt.schema = Some(ballot_schema());
    prompt
}

pub async fn ask(provider: &Arc<dyn ModelProvider>) -> Answered {
    provider.answer(&prompt(), &Fragments::default()).await
}

pub async fn answer_to(protocol: Protocol, reply: impl Fn() -> Response + Send + Sync + 'static) -> Answered {
    let server = Loopback::start(move |_, _| reply()).await;
    ask(&connect(at(protocol, &server))).await
}

/// A stream whose events are named, as those of Messages and Responses are.
pub fn named_events(events: &[Value]) -> Response {
    let lines: String = events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect();
    ([(header::CONTENT_TYPE, "text/event-stream")], lines).into_response()
}

pub fn status(code: u16, body: Value) -> Response {
    (StatusCode::from_u16(code).unwrap(), Json(body)).into_response()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Whole,
    AtLimit,
    Withheld,
    BrokenOff,
}

/// Some reasoning, and then `pieces`, billed as `Scene::TOKENS`.
pub fn stream(protocol: Protocol, pieces: &[&str], ending: Ending) -> Response {
    let (mut chunks, end) = match protocol {
        Protocol::Chat => chat(pieces, ending),
        Protocol::Responses => responses(pieces, ending),
        Protocol::Messages => messages(pieces, ending),
    };
    let is_whole = ending != Ending::BrokenOff;
    chunks.extend(end.into_iter().filter(|_| is_whole));
    if protocol == Protocol::Chat { events(&chunks, is_whole) } else { named_events(&chunks) }
}

fn chat(pieces: &[&str], ending: Ending) -> (Vec<Value>, Vec<Value>) {
    let opening = json!({ "id": "chatcmpl-1", "model": "prod-2026", "choices": [{ "delta": { "reasoning_content": "Hm." } }] });
    let reason = match ending {
        Ending::AtLimit => "length",
        Ending::Withheld => "content_filter",
        _ => "stop",
    };
    let usage = json!({
        "prompt_tokens": 900, "completion_tokens": 250, "total_tokens": 1_150,
        "prompt_tokens_details": { "cached_tokens": 600, "cache_write_tokens": 100 },
        "completion_tokens_details": { "reasoning_tokens": 200 },
    });
    let start = [opening].into_iter().chain(pieces.iter().map(|piece| delta(piece)));
    (start.collect(), vec![finish(reason), json!({ "choices": [], "usage": usage })])
}

fn responses(pieces: &[&str], ending: Ending) -> (Vec<Value>, Vec<Value>) {
    let message =
        |content: Value| json!({ "type": "message", "id": "msg_1", "role": "assistant", "content": content });
    let whole = message(json!([{ "type": "output_text", "text": pieces.concat(), "annotations": [] }]));
    let reasoning = json!({ "type": "reasoning", "id": "rs_1", "summary": [] });
    let mut start = vec![
        json!({ "type": "response.created", "response": { "id": "resp_1", "model": "prod-2026", "status": "in_progress", "error": null } }),
        json!({ "type": "response.output_item.added", "output_index": 0, "item": reasoning }),
        json!({ "type": "response.output_item.done", "output_index": 0, "item": reasoning }),
        json!({ "type": "response.output_item.added", "output_index": 1, "item": message(json!([])) }),
    ];
    start.extend(
        pieces
            .iter()
            .map(|piece| json!({ "type": "response.output_text.delta", "item_id": "msg_1", "delta": piece })),
    );
    let (state, details) = match ending {
        Ending::AtLimit => ("incomplete", json!({ "reason": "max_output_tokens" })),
        Ending::Withheld => ("incomplete", json!({ "reason": "content_filter" })),
        _ => ("completed", Value::Null),
    };
    let usage = json!({
        "input_tokens": 900, "output_tokens": 250, "total_tokens": 1_150,
        "input_tokens_details": { "cached_tokens": 600, "cache_write_tokens": 100 },
        "output_tokens_details": { "reasoning_tokens": 200 },
    });
    let response = json!({
        "id": "resp_1", "status": state, "error": null, "incomplete_details": details, "output": [reasoning, whole], "usage": usage,
    });
    let done = json!({ "type": "response.output_item.done", "output_index": 1, "item": whole });
    (start, vec![done, json!({ "type": format!("response.{state}"), "response": response })])
}

pub fn message_start() -> Value {
    let usage = json!({ "input_tokens": 200, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 100, "output_tokens": 1 });
    let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "model": "prod-2026", "content": [], "usage": usage });
    json!({ "type": "message_start", "message": message })
}

fn messages(pieces: &[&str], ending: Ending) -> (Vec<Value>, Vec<Value>) {
    let delta =
        |index: u8, delta: Value| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let mut start = vec![
        message_start(),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "thinking", "thinking": "", "signature": "" } }),
        delta(0, json!({ "type": "thinking_delta", "thinking": "Hm." })),
        delta(0, json!({ "type": "signature_delta", "signature": "c2ln" })),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "content_block_start", "index": 1, "content_block": { "type": "text", "text": "" } }),
    ];
    start.extend(pieces.iter().map(|piece| delta(1, json!({ "type": "text_delta", "text": piece }))));
    let reason = match ending {
        Ending::AtLimit => "max_tokens",
        Ending::Withheld => "refusal",
        _ => "end_turn",
    };
    let end = vec![
        json!({ "type": "content_block_stop", "index": 1 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 250 } }),
        json!({ "type": "message_stop" }),
    ];
    (start, end)
}

pub fn play(protocol: Protocol, scene: Scene) -> Response {
    let answer = Vec::from_iter(Scene::ANSWER.split_inclusive(' '));
    let error = |code, openai: &str, anthropic: &str, message: &str| match protocol {
        Protocol::Messages => {
            status(code, json!({ "type": "error", "error": { "type": anthropic, "message": message } }))
        }
        _ => status(
            code,
            json!({ "error": { "message": message, "type": "invalid_request_error", "param": null, "code": openai } }),
        ),
    };
    match scene {
        Scene::ReachesLimit => stream(protocol, &answer, Ending::AtLimit),
        Scene::IgnoresLimit => stream(protocol, &["and so on and on and on "; 1_111], Ending::Whole),
        Scene::Withholds => stream(protocol, &[], Ending::Withheld),
        Scene::BreaksOff => stream(protocol, &answer, Ending::BrokenOff),
        Scene::Throttles => {
            error(429, "rate_limit_exceeded", "rate_limit_error", "Rate limit reached for requests")
        }
        Scene::Fails => error(500, "server_error", "api_error", "Internal server error"),
        Scene::RefusesKey => error(
            401,
            "invalid_api_key",
            "authentication_error",
            &format!("Incorrect API key provided: {}", Scene::KEY),
        ),
        Scene::RefusesSize if protocol == Protocol::Messages => {
            error(400, "", "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum")
        }
        Scene::RefusesSize => {
            error(400, "context_length_exceeded", "", "Your input exceeds the context window of this model.")
        }
        Scene::StaysSilent => never(),
        _ => stream(protocol, &answer, Ending::Whole),
    }
}

pub fn protocol_of(request: &Received) -> Protocol {
    match request.uri.split('?').next().unwrap().rsplit('/').next() {
        Some("messages") => Protocol::Messages,
        Some("responses") => Protocol::Responses,
        _ => Protocol::Chat,
    }
}

/// Speaks whichever API it is asked in. Where `script` gives nothing, a step gets its usual answer.
pub async fn any_api(script: impl Fn(&Received) -> Option<Value> + Send + Sync + 'static) -> Loopback {
    Loopback::start(move |request, _| {
        let answer =
            script(request).map_or_else(|| usual_answer(&request.step()), |answer| answer.to_string());
        stream(protocol_of(request), &[&answer], Ending::Whole)
    })
    .await
}

/// The file lies where git does not see it.
pub fn with_models(program: &Program, text: impl AsRef<[u8]>) -> Program {
    let file = program.folder().join(".git/models.yml");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    program.with(&[("MODELS_FILE", ".git/models.yml")])
}

/// About so many bytes of prose, in lines that differ.
pub fn document(bytes: usize) -> String {
    let line = |number| {
        format!(
            "Step {number} moves one more table of payments to the new region, and then checks the totals.\n"
        )
    };
    (0..bytes / line(0).len()).map(line).collect()
}
