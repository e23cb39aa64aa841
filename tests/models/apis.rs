//! The contract for each HTTP API, and what is particular to Messages and Responses.

use std::{sync::Arc, time::Duration};

use axum::{Json, response::IntoResponse};
use serde_json::json;
use squad_model_api::{Endpoint, Options, Protocol};
use squad_ports::{
    Finish, ModelError, Tokens, async_trait,
    contract::{self, Scene, Stage},
    provider::{ModelProvider, ProviderError},
};

use super::support::{answer_to, ask, at, connect, message_start, named_events, options, play, status};
use crate::harness::{assert_has, json::assert_includes, loopback::Loopback};

struct Api {
    protocol: Protocol,
    options: fn(Protocol, &Loopback) -> Options,
    server: Option<Loopback>,
}

#[async_trait]
impl Stage for Api {
    async fn set(&mut self, scene: Scene) -> Option<Arc<dyn ModelProvider>> {
        let protocol = self.protocol;
        let server = self.server.insert(Loopback::start(move |_, _| play(protocol, scene)).await);
        let timeout = Duration::from_secs(if scene == Scene::StaysSilent { 3 } else { 60 });
        Some(connect(Options { timeout, ..(self.options)(protocol, server) }))
    }

    fn requests(&self) -> Vec<String> {
        self.server.iter().flat_map(Loopback::received).map(|request| request.body.to_string()).collect()
    }
}

#[tokio::test]
async fn every_api_keeps_the_contract() {
    let azure = |_, server: &Loopback| options(Endpoint::azure(&server.url.parse().unwrap(), None));
    let apis = [Protocol::Chat, Protocol::Responses, Protocol::Messages].map(|protocol| Api {
        protocol,
        options: at,
        server: None,
    });
    let apis = apis.into_iter().chain([Api { protocol: Protocol::Chat, options: azure, server: None }]);
    futures::future::join_all(apis.map(async |mut api| contract::model_provider(&mut api).await)).await;
}

#[test]
fn an_address_may_be_a_host_a_base_or_the_whole_of_it() {
    for (protocol, given, expected) in [
        (Protocol::Messages, "https://x.test", "https://x.test/v1/messages"),
        (Protocol::Messages, "https://x.test/v1/", "https://x.test/v1/messages"),
        (Protocol::Messages, "https://x.test/anthropic", "https://x.test/anthropic/v1/messages"),
        (Protocol::Messages, "https://x.test/v1/messages", "https://x.test/v1/messages"),
        (Protocol::Responses, "https://x.test", "https://x.test/v1/responses"),
        (Protocol::Responses, "https://x.test/api/v3/responses", "https://x.test/api/v3/responses"),
        (
            Protocol::Responses,
            "https://x.openai.azure.com/",
            "https://x.openai.azure.com/openai/v1/responses",
        ),
        (Protocol::Chat, "http://localhost:11434", "http://localhost:11434/v1/chat/completions"),
        (Protocol::Chat, "https://x.test/api/paas/v4", "https://x.test/api/paas/v4/chat/completions"),
    ] {
        assert_eq!(Endpoint::new(protocol, &given.parse().unwrap()).url("prod", false).as_str(), expected);
    }
}

fn thinking_with_marks(protocol: Protocol, server: &Loopback) -> Arc<dyn ModelProvider> {
    connect(Options { reasoning_effort: Some("medium".into()), cache_marks: true, ..at(protocol, server) })
}

#[tokio::test]
async fn messages_gets_its_key_a_schema_an_effort_and_a_mark_after_the_shared_text() {
    let server = Loopback::start(|_, _| play(Protocol::Messages, Scene::Counts)).await;
    let reply = ask(&thinking_with_marks(Protocol::Messages, &server)).await.unwrap();
    assert_eq!((reply.model.as_deref(), reply.response_id.as_deref()), (Some("prod-2026"), Some("msg_1")));
    let request = &server.received()[0];
    assert!(
        request.headers["x-api-key"] == Scene::KEY && request.headers["anthropic-version"] == "2023-06-01"
    );
    assert!(!request.headers.contains_key("authorization"));
    assert_includes(
        &request.body,
        json!({
            "model": "prod", "system": "rules", "max_tokens": 4_000, "stream": true, "thinking": { "type": "adaptive" },
            "output_config": { "effort": "medium", "format": { "type": "json_schema", "schema": { "type": "object" } } },
        }),
    );
    assert_eq!(
        request.body["messages"][0]["content"],
        json!([{ "type": "text", "text": "shared ", "cache_control": { "type": "ephemeral" } }, { "type": "text", "text": "own\n\ntask" }])
    );
}

#[tokio::test]
async fn an_older_claude_gets_a_budget_for_thinking_and_no_schema() {
    let server = Loopback::start(|request, _| {
        let invalid = |message| {
            status(
                400,
                json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } }),
            )
        };
        match &request.body {
            body if body["thinking"]["type"] == "adaptive" => {
                invalid("adaptive thinking is not supported on this model")
            }
            body if !body["output_config"].is_null() => invalid("'prod' does not support output format."),
            _ => play(Protocol::Messages, Scene::Answers),
        }
    })
    .await;
    let provider = thinking_with_marks(Protocol::Messages, &server);
    ask(&provider).await.unwrap();
    ask(&provider).await.unwrap();
    let requests = server.received();
    assert_eq!(
        (requests.len(), &requests[3].body["thinking"]),
        (4, &json!({ "type": "enabled", "budget_tokens": 2_000 }))
    );
    assert_eq!(requests[3].body["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[tokio::test]
async fn responses_stores_nothing_and_does_without_marks_that_are_refused() {
    let server = Loopback::start(|request, _| {
        match request.body["input"][0]["content"][0].get("prompt_cache_breakpoint") {
            Some(_) => status(400, json!({ "error": { "message": "Unknown parameter." } })),
            None => play(Protocol::Responses, Scene::Counts),
        }
    })
    .await;
    ask(&thinking_with_marks(Protocol::Responses, &server)).await.unwrap();
    let [marked, plain] = &server.received()[..] else { panic!("two requests") };
    assert_eq!(
        marked.body["input"][0]["content"][0],
        json!({ "type": "input_text", "text": "shared ", "prompt_cache_breakpoint": { "mode": "explicit" } })
    );
    assert_includes(
        &plain.body,
        json!({
            "instructions": "rules", "input": [{ "role": "user", "content": "shared own\n\ntask" }], "store": false,
            "max_output_tokens": 4_000, "reasoning": { "effort": "medium" },
            "text": { "format": { "type": "json_schema", "name": "ballot", "strict": true } },
        }),
    );
}

#[tokio::test]
async fn a_reply_that_is_not_streamed_is_read_the_same() {
    let usage = json!({ "input_tokens": 9, "output_tokens": 3 });
    let message = json!({ "type": "message", "content": [{ "type": "text", "text": "Go" }], "stop_reason": "end_turn", "usage": usage });
    let item = json!({ "type": "message", "content": [{ "type": "output_text", "text": "Go" }] });
    let response = json!({ "object": "response", "status": "completed", "error": null, "output": [item], "usage": usage });
    for (protocol, body) in [(Protocol::Messages, message), (Protocol::Responses, response)] {
        let answer =
            answer_to(protocol, move || Json(body.clone()).into_response()).await.unwrap().completion;
        assert_eq!(
            (answer.text.as_str(), answer.finish, answer.tokens),
            ("Go", Finish::Complete, Some(Tokens { input: 9, output: 3 }))
        );
        let other = answer_to(protocol, || Json(json!({ "choices": [] })).into_response()).await;
        assert!(
            matches!(other, Err(ProviderError::Failed(ModelError::Lost(why))) if why.contains("no answer of its API"))
        );
    }
}

#[tokio::test]
async fn an_error_in_a_stream_is_billed_by_how_far_the_answer_had_come() {
    let overloaded =
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let text = json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": "Ver" } });
    let after = async |protocol, events: Vec<_>| {
        answer_to(protocol, move || named_events(&events)).await.unwrap_err()
    };

    let at_once = after(Protocol::Messages, vec![overloaded.clone()]).await;
    assert!(matches!(at_once, ProviderError::Throttled { .. }), "{at_once:?}");
    let once_read = after(Protocol::Messages, vec![message_start(), overloaded.clone()]).await;
    assert!(
        matches!(once_read, ProviderError::Spoiled { tokens: Some(Tokens { input: 900, .. }), .. }),
        "{once_read:?}"
    );
    let midway = after(Protocol::Messages, vec![message_start(), text, overloaded]).await;
    assert!(matches!(midway, ProviderError::Failed(ModelError::Lost(_))), "{midway:?}");

    let created = json!({ "type": "response.created", "response": { "id": "resp_1", "error": null } });
    let failed = |code| json!({ "type": "response.failed", "response": { "error": { "code": code, "message": "No." } } });
    let limited = after(Protocol::Responses, vec![created.clone(), failed("rate_limit_exceeded")]).await;
    assert!(matches!(limited, ProviderError::Throttled { .. }), "{limited:?}");
    let large = json!({ "type": "error", "code": "context_length_exceeded", "message": "Too much." });
    assert!(matches!(
        after(Protocol::Responses, vec![created.clone(), large]).await,
        ProviderError::TooLarge(_)
    ));
    let mut counted = failed("rate_limit_exceeded");
    counted["response"]["usage"] = json!({ "input_tokens": 900, "output_tokens": 9_000 });
    let billed = after(Protocol::Responses, vec![counted]).await;
    assert!(
        matches!(billed, ProviderError::Spoiled { tokens: Some(Tokens { output: 9_000, .. }), .. }),
        "{billed:?}"
    );
    // It may have thought for minutes, unseen.
    let thinking = json!({ "type": "response.output_item.added", "item": { "type": "reasoning" } });
    let late = after(Protocol::Responses, vec![thinking, failed("rate_limit_exceeded")]).await;
    assert!(matches!(late, ProviderError::Failed(ModelError::Lost(_))), "{late:?}");
    let crashed = after(Protocol::Responses, vec![created, failed("server_error")]).await;
    assert!(matches!(crashed, ProviderError::Failed(ModelError::Lost(_))), "{crashed:?}");
}

#[tokio::test]
async fn anthropics_own_refusals_get_their_remedies() {
    for (message, remedy) in [
        ("Your credit balance is too low to access the Anthropic API.", "check its plan and billing"),
        (
            "max_tokens: 16384 > 8192, which is the maximum allowed number of output tokens",
            "lower SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS",
        ),
    ] {
        let refusal = move || {
            status(
                400,
                json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } }),
            )
        };
        let error = answer_to(Protocol::Messages, refusal).await.unwrap_err();
        assert!(matches!(error, ProviderError::Failed(ModelError::Refused(_))));
        assert_has(error.to_string(), &[remedy, message]);
    }
}

#[tokio::test]
async fn a_response_that_used_its_whole_limit_is_cut_whatever_its_status() {
    let usage = json!({ "input_tokens": 9, "output_tokens": 4_000 });
    let response = json!({ "status": "completed", "output": [], "usage": usage });
    let reply = answer_to(Protocol::Responses, move || Json(response.clone()).into_response()).await;
    assert_eq!(reply.unwrap().completion.finish, Finish::Cut);
}
