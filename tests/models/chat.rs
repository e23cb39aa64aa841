//! Chat completions, with the ways in which servers differ.

use std::{collections::BTreeSet, time::Duration};

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use serde_json::json;
use squad_model_api::{Endpoint, Options, Protocol};
use squad_ports::{Finish, ModelError, Tokens, contract::Scene, provider::ProviderError};

use super::support::{self, Answered, ask, at, connect, options, status};
use crate::harness::{
    assert_has,
    loopback::{Loopback, delta, events, finish, refused, streamed},
};

async fn answer_to(reply: impl Fn() -> Response + Send + Sync + 'static) -> Answered {
    support::answer_to(Protocol::Chat, reply).await
}

fn by_address(address: &str) -> Endpoint {
    Endpoint::chat_by_address(&address.parse().unwrap(), None)
}

#[test]
fn each_way_of_giving_the_endpoint_builds_one_form_and_never_a_mix() {
    let deployment_form = "/openai/deployments/prod/chat/completions?api-version=";
    for (given, expected) in [
        ("", format!("{deployment_form}2024-10-21")),
        ("/openai/", format!("{deployment_form}2024-10-21")),
        ("/gateway/v2", format!("/gateway/v2{deployment_form}2024-10-21")),
        (
            "/openai/deployments/old/chat/completions?api-version=2025-01-01",
            format!("{deployment_form}2025-01-01"),
        ),
        ("/openai/v1/", "/openai/v1/chat/completions".into()),
        ("/v1/chat/completions?team=a", "/v1/chat/completions?team=a".into()),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions".into()),
        ("/v1beta/openai/chat/completions", "/v1beta/openai/chat/completions".into()),
    ] {
        let url = by_address(&format!("https://x.test{given}")).url("prod", false);
        assert_eq!(url.as_str(), format!("https://x.test{expected}"));
    }
    let is_azure = |url: &str| by_address(url).is_azure_host();
    assert!(
        is_azure("https://x.openai.azure.com")
            && !is_azure("https://x.openai.azure.com.test")
            && !is_azure("http://x.openai.azure.com")
    );
}

#[tokio::test]
async fn azure_gets_its_own_header_and_limit_and_any_other_server_both_limits() {
    let server = Loopback::start(|_, _| streamed("Go")).await;
    ask(&connect(at(Protocol::Chat, &server))).await.unwrap();
    ask(&connect(options(by_address(&server.url)))).await.unwrap();
    let [open, azure] = &server.received()[..] else { panic!("two requests") };
    assert_eq!(
        [&open.body["max_tokens"], &open.body["max_completion_tokens"], &azure.body["max_completion_tokens"]],
        [&json!(4_000); 3]
    );
    assert!(open.body.get("temperature").is_none() && azure.body.get("max_tokens").is_none());
    assert_eq!(
        open.body["messages"],
        json!([{ "role": "system", "content": "rules" }, { "role": "user", "content": "shared own\n\ntask" }])
    );
    assert_eq!(open.headers["authorization"], format!("Bearer {}", Scene::KEY));
    assert!(azure.headers["api-key"] == Scene::KEY && azure.uri.starts_with("/openai/deployments/prod/"));
}

#[tokio::test]
async fn refused_parameters_are_dropped_one_by_one_and_remembered() {
    for (unknown_limit, limit, requests) in
        [("max_completion_tokens", "max_tokens", 5), ("max_tokens", "max_completion_tokens", 6)]
    {
        let server = Loopback::start(move |request, _| {
            let unknown = [unknown_limit, "response_format", "stream_options", "stream"].into_iter().find(|name| request.body.get(name).is_some());
            match unknown {
                Some(name) => refused(400, json!({ "code": "unsupported_parameter", "param": name })),
                None => Json(json!({ "choices": [{ "message": { "content": "Verdict: Go" }, "finish_reason": "stop" }] })).into_response(),
            }
        })
        .await;
        let provider = connect(at(Protocol::Chat, &server));
        for requests in [requests, requests + 1] {
            let completion = ask(&provider).await.unwrap().completion;
            assert_eq!(
                (completion.text.as_str(), completion.tokens, server.received().len()),
                ("Verdict: Go", None, requests)
            );
        }
        assert_eq!(server.received()[requests].body[limit], 4_000);
    }
}

#[tokio::test]
async fn a_model_too_new_for_the_usual_azure_version_is_called_in_the_form_that_has_none() {
    let server = Loopback::start(|request, _| match request.uri.as_str() {
        "/openai/v1/chat/completions" => streamed("Go"),
        _ => refused(400, json!({ "code": "BadRequest", "message": "Model o3 is enabled only for api versions 2024-12-01-preview and later" })),
    })
    .await;
    assert_eq!(ask(&connect(options(by_address(&server.url)))).await.unwrap().completion.text, "Go");
    let chosen = Endpoint::azure(&server.url.parse().unwrap(), Some("2024-06-01"));
    assert_has(
        ask(&connect(options(chosen))).await.unwrap_err().to_string(),
        &["SQUAD_MCP_MODEL_API_VERSION", "2024-12-01-preview"],
    );
}

#[tokio::test]
async fn a_gateway_gets_anthropics_mark_and_an_effort() {
    let server = Loopback::start(|_, _| streamed("Go")).await;
    ask(&connect(Options {
        cache_marks: true,
        reasoning_effort: Some("low".into()),
        ..at(Protocol::Chat, &server)
    }))
    .await
    .unwrap();
    let body = &server.received()[0].body;
    assert_eq!(
        (&body["reasoning_effort"], &body["messages"][1]["content"][0]["cache_control"]["type"]),
        (&json!("low"), &json!("ephemeral"))
    );
}

#[tokio::test]
async fn a_late_filter_or_a_refusal_is_no_whole_answer() {
    let ending =
        async |chunks: Vec<_>| answer_to(move || events(&chunks, true)).await.unwrap().completion.finish;
    let late_filter = json!({ "choices": [{ "finish_reason": "content_filter" }] });
    assert_eq!(ending(vec![delta("a"), finish("stop"), late_filter]).await, Finish::Filtered);
    assert_eq!(
        ending(vec![json!({ "choices": [{ "delta": { "refusal": "No." } }] }), finish("stop")]).await,
        Finish::Filtered
    );
}

#[tokio::test]
async fn reasoning_that_only_the_total_shows_is_charged() {
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 4_000 } });
    let reply = answer_to(move || events(&[delta("Go"), finish("stop"), usage.clone()], true)).await.unwrap();
    assert_eq!(reply.completion.tokens, Some(Tokens { input: 900, output: 3_100 }));
}

#[tokio::test]
async fn a_reply_that_breaks_off_or_makes_no_sense_is_lost_not_empty() {
    let replies: [fn() -> Response; 5] = [
        || events(&[delta("{}"), finish("abort")], true),
        || events(&[delta("a"), json!({ "error": { "code": 429, "message": "slow down" } })], true),
        || events(&[json!({ "error": { "message": "crashed" } })], true),
        || "<html>Sign in</html>".into_response(),
        || Json(json!({})).into_response(),
    ];
    for reply in replies {
        assert!(matches!(answer_to(reply).await, Err(ProviderError::Failed(ModelError::Lost(_)))));
    }
}

#[tokio::test]
async fn a_rate_limit_is_one_however_it_is_wrapped() {
    let replies: [fn() -> Response; 6] = [
        || events(&[json!({ "error": { "code": 429, "message": "Slow down." } })], true),
        || {
            events(
                &[
                    delta(""),
                    json!({ "error": { "code": "429", "message": "Slow down." }, "choices": [{ "finish_reason": "error" }] }),
                ],
                false,
            )
        },
        || events(&[json!({ "choices": [{ "error": { "code": 429, "message": "Slow down." } }] })], true),
        || {
            events(
                &[json!([{ "error": { "status": "RESOURCE_EXHAUSTED", "message": "Slow down." } }])],
                false,
            )
        },
        || status(200, json!({ "error": { "code": 429, "message": "Slow down." } })),
        || status(429, json!([{ "error": { "code": 429, "message": "Slow down." } }])),
    ];
    for reply in replies {
        let error = answer_to(reply).await.unwrap_err();
        assert!(
            matches!(&error, ProviderError::Throttled { message, .. } if message.ends_with("said: Slow down.")),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn each_refusal_has_its_own_remedy_and_no_secret() {
    let mut messages = BTreeSet::new();
    for (status, code, remedy) in [
        (401, "invalid_api_key", "SQUAD_MCP_MODEL_API_KEY"),
        (402, "no_credit", "billing"),
        (403, "denied", "Cognitive Services OpenAI User"),
        (404, "DeploymentNotFound", "SQUAD_MCP_MODEL_DEPLOYMENT"),
        (404, "This model is only supported in v1/responses", "set SQUAD_MCP_MODEL_BACKEND to `responses`"),
        (400, "content_filter", "content filter"),
        (400, "context_length_exceeded", "less context"),
        (400, "API version not supported", "SQUAD_MCP_MODEL_API_VERSION"),
        (400, "max_tokens is too large", "lower SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS"),
        (429, "insufficient_quota", "billing"),
        (429, "Request too large for prod on tokens per min", "waiting cannot help"),
        (429, "rate", "rate limit"),
        (503, "down", "overloaded"),
    ] {
        let refusal =
            move || refused(status, json!({ "code": code, "message": format!("about {}", Scene::KEY) }));
        let error = ModelError::from(answer_to(refusal).await.unwrap_err());
        assert_eq!(matches!(error, ModelError::Busy { .. }), matches!(code, "rate" | "down"), "{code}");
        assert_has(error.to_string(), &[remedy]);
        assert!(!error.to_string().contains(Scene::KEY) && messages.insert(error.to_string()));
    }
}

#[tokio::test]
async fn a_filters_category_is_named() {
    let results = json!({ "hate": { "filtered": false, "severity": "safe" }, "jailbreak": { "filtered": true, "detected": true } });
    let error = json!({ "code": "content_filter", "innererror": { "content_filter_result": results } });
    let error = answer_to(move || refused(400, error.clone())).await.unwrap_err();
    assert!(
        matches!(&error, ProviderError::Failed(ModelError::PromptFiltered(why)) if why.contains("filter (jailbreak);")),
        "{error:?}"
    );
}

#[tokio::test]
async fn the_millisecond_hint_is_preferred() {
    let hint = async |headers: &'static [(&str, &str)]| {
        let reply =
            || (axum::response::AppendHeaders(headers.to_vec()), refused(429, json!({}))).into_response();
        let Err(ProviderError::Throttled { retry_after, .. }) = answer_to(reply).await else {
            panic!("throttled")
        };
        retry_after
    };
    assert_eq!(
        hint(&[("retry-after-ms", "1500"), ("retry-after", "2")]).await,
        Some(Duration::from_millis(1_500))
    );
    assert_eq!(hint(&[("retry-after", "86400")]).await, Some(Duration::from_hours(24)));
    assert_eq!(hint(&[("retry-after", "-1")]).await, None);
}

#[tokio::test]
async fn no_server_is_unbilled() {
    let absent = ask(&connect(options(by_address("http://127.0.0.1:9")))).await;
    assert!(
        matches!(absent, Err(ProviderError::Failed(ModelError::Busy { message, .. })) if message.contains("could not connect"))
    );
}

#[tokio::test]
async fn with_no_count_reasoning_is_estimated_and_a_cut_answer_is_charged_its_limit() {
    let thought = json!({ "choices": [{ "delta": { "reasoning": "so ".repeat(900) } }] });
    for (chunks, output) in
        [(vec![thought, delta("Go."), finish("stop")], 901), (vec![finish("length")], 4_000)]
    {
        let reply = answer_to(move || events(&chunks, true)).await.unwrap();
        assert_eq!(reply.completion.tokens, Some(Tokens { input: 0, output }));
    }
}

#[tokio::test]
async fn a_web_page_is_unbilled() {
    let page = answer_to(|| axum::response::Html("Sign in").into_response()).await;
    assert!(
        matches!(page, Err(ProviderError::Failed(ModelError::Refused(why))) if why.contains("a web page"))
    );
}
