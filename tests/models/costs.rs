//! Paying less through a provider's cache, and saying beforehand what a run will cost.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use axum::{body::Body, response::Response};
use futures::{StreamExt, future::join_all, stream};
use serde_json::json;
use squad_core::budget::tokens::estimate;
use squad_model_api::Protocol;
use squad_ports::{Completion, Finish, Tokens};
use tokio_util::sync::CancellationToken;

use super::support::{self, Ending, document, with_models};
use crate::harness::{
    NO_TRIAGE, PAYMENTS, assert_has,
    loopback::{Loopback, eventually},
    model::{LATENCY, ScriptedModel, usual_answer},
    process::Program,
    product::{Api, OPERATOR, Product, REQUESTER},
};

fn with_document() -> Program {
    let program = Program::new();
    fs::write(program.folder().join("plan.md"), document(36_000)).unwrap();
    program
}

#[tokio::test]
async fn every_call_of_a_council_run_starts_with_the_whole_document() {
    let model = Loopback::model(|_, _| None).await;
    with_document()
        .with_model(&model)
        .with(NO_TRIAGE)
        .run(&["run", PAYMENTS, "--context-file", "plan.md"])
        .await
        .ok();
    let requests = model.received();
    let first = &requests[0];
    let shared = first.data().replace(squad_core::prompt::CLOSE, "");
    assert!(shared.len() > 36_000 && requests.len() >= 8);
    for request in &requests {
        assert!(
            request.body["messages"][0] == first.body["messages"][0]
                && request.user_message().starts_with(&shared)
        );
    }
}

/// `response`, with its first event held back until `first` ends, and the rest until `rest` does.
fn staged(
    first: impl Future<Output = ()> + Send + 'static,
    rest: impl Future<Output = ()> + Send + 'static,
    response: Response,
) -> Response {
    response.map(|body| {
        let pieces = async move {
            let mut bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap();
            let head = bytes.split_to(bytes.windows(2).position(|pair| pair == b"\n\n").unwrap() + 2);
            first.await;
            stream::once(async { head }).chain(stream::once(async move {
                rest.await;
                bytes
            }))
        };
        Body::from_stream(stream::once(pieces).flatten().map(Ok::<_, std::io::Error>))
    })
}

#[tokio::test]
async fn one_seat_warms_the_cache_and_the_others_follow_as_soon_as_it_has_begun() {
    let has_begun = Arc::new(AtomicBool::new(false));
    let too_early = Arc::new(AtomicUsize::new(0));
    let all_asked = CancellationToken::new();
    let early = too_early.clone();
    let service = Loopback::start(move |request, count| {
        let answer = support::stream(Protocol::Messages, &[&usual_answer(&request.step())], Ending::Whole);
        if count > 0 {
            early.fetch_add((!has_begun.load(SeqCst)).into(), SeqCst);
            all_asked.cancel();
            return answer;
        }
        let has_begun = has_begun.clone();
        let reading = async move {
            tokio::time::sleep(Duration::from_millis(300)).await;
            has_begun.store(true, SeqCst);
        };
        // It does not end before another seat is asked, so nobody can be waiting for its end.
        staged(reading, all_asked.clone().cancelled_owned(), answer)
    })
    .await;
    let file = format!("models:\n  claude: {{ api: anthropic, endpoint: {}, model: sonnet }}", service.url);
    with_models(&with_document(), file).run(&["review", "plan.md"]).await.ok();

    let requests = service.received();
    assert!(requests.len() >= 4 && too_early.load(SeqCst) == 0);
    let marked =
        |request: &crate::harness::loopback::Received| request.body["messages"][0]["content"][0].clone();
    assert!(
        marked(&requests[0])["cache_control"]["type"] == "ephemeral"
            && requests.iter().all(|request| marked(request) == marked(&requests[0]))
    );
}

#[tokio::test]
async fn with_no_discount_nobody_waits_and_a_lone_call_is_not_marked() {
    let model = Loopback::model(|_, _| Some(crate::harness::loopback::never())).await;
    let _review = with_document().with_model(&model).spawn(&["review", "plan.md"]);
    eventually(async || (model.received().len() >= 4).then_some(())).await;

    let service = support::any_api(|_| None).await;
    let file = format!("models:\n  claude: {{ api: anthropic, endpoint: {}, model: sonnet }}", service.url);
    let program = with_models(&with_document(), file).with(NO_TRIAGE);
    program.run(&["run", "Research caching", "--context-file", "plan.md"]).await.ok();
    assert!(!service.received()[0].body.to_string().contains("cache_control"));
}

#[tokio::test(start_paused = true)]
async fn the_expected_cost_is_near_what_usual_answers_cost_and_is_shown_beside_the_worst_case() {
    let model = ScriptedModel::new(|asked| {
        let text = if asked.call.schema.is_some() { usual_answer(&asked.step) } else { document(4_500) };
        let input = (estimate(&asked.call.system) + estimate(&asked.call.user)) as u64;
        let output = if asked.step.ends_with(":ballot") { 300 } else { 1_000 };
        Some(Ok(Completion { text, finish: Finish::Complete, tokens: Some(Tokens { input, output }) }))
    });
    let product = Product::new(&model, NO_TRIAGE);
    let held = product
        .call(REQUESTER, "squad_run", json!({ "request": PAYMENTS, "context": document(36_000) }))
        .await;
    let expected = &held.data["expectedUsd"];
    assert_has(&held.text, &["is expected to cost $0."]);
    assert_eq!(held.data.get("warnings"), None);
    assert_eq!(
        &product.get(OPERATOR, "/admin/runs?outcome=held").await.json["runs"][0]["expectedUsd"],
        expected
    );

    product.admin(OPERATOR, "approve", &held.run_id()).await;
    let paid =
        product.settled(REQUESTER, &held.run_id()).await.data["usage"]["estimatedCostUsd"].as_f64().unwrap();
    assert!((0.8..1.25).contains(&(expected.as_f64().unwrap() / paid)), "{expected} for {paid}");
    let detail = product.inspect(&held.run_id()).await;
    assert_eq!(
        [&detail["expectedUsd"], &detail["audit"][0]["expectedUsd"], &detail["audit"][1]["expectedUsd"]],
        [expected; 3]
    );
}

#[tokio::test(start_paused = true)]
async fn requester_and_approver_are_both_told_of_a_ceiling_or_a_window_in_the_way() {
    for (setting, value, warning) in [
        ("RUN_COST_CEILING_USD", "2", "Its worst case of $"),
        ("RUN_COST_CEILING_USD", "0.2", "which passes the run's ceiling of $0.20"),
        ("TENANT_COST_CEILING_USD", "0.2", "$0.20 is left of the tenant's month"),
        ("MODEL_CONTEXT_TOKENS", "12000", "may not fit a window of 12000"),
    ] {
        let product = Product::new(&ScriptedModel::agreeable(), &[(setting, value)]);
        let held = product
            .call(REQUESTER, "squad_run", json!({ "request": PAYMENTS, "context": document(36_000) }))
            .await;
        assert_has(&held.text, &[warning, setting]);
        assert_has(product.inspect(&held.run_id()).await["warnings"].to_string(), &[warning]);
    }

    let product = Product::new(&ScriptedModel::agreeable(), &[("MODEL_CONTEXT_TOKENS", "4096")]);
    let refused = product
        .call(REQUESTER, "squad_run", json!({ "request": PAYMENTS, "context": document(36_000) }))
        .await;
    assert!(
        refused.is_error && refused.outcome() == "prompt_too_large" && !refused.text.contains("internal"),
        "{}",
        refused.text
    );
    assert_eq!(product.get(OPERATOR, "/admin/runs").await.json["runs"], json!([]));
}

#[tokio::test(start_paused = true)]
async fn runs_queue_for_a_model_together_and_a_stop_charges_nothing_for_those_in_the_queue() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[("MODEL_CONCURRENCY", "1"), ("REPLY_DEADLINE_MS", "0")]);
    join_all((0..4).map(|_| product.call(REQUESTER, "squad_plan", json!({ "request": "Plan it" })))).await;
    tokio::time::sleep(LATENCY * 3 / 2).await;
    assert_eq!(model.steps().len(), 2);
    product.squad.stop().await;
    let spend = product.spend().await;
    assert_eq!(
        (model.steps().len(), &spend["spentUsd"], &spend["reservedUsd"]),
        (2, &json!(0.02), &json!(0.0))
    );
}
