use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use serde_json::json;
use squad_ports::{Completion, Finish, ModelError};

use crate::harness::{
    PAYMENTS, assert_has,
    model::{LATENCY, ScriptedModel},
    product::{Api, OPERATOR, OUTSIDER, Product, REQUESTER, ToolResult},
};

/// A scripted answer costs exactly its worst case, one dollar.
pub const DOLLAR_A_CALL: &[(&str, &str)] = &[
    ("PRICE_INPUT_PER_MTOK", "0"),
    ("PRICE_OUTPUT_PER_MTOK", "4000"),
    ("MODEL_MAX_OUTPUT_TOKENS", "250"),
    ("TENANT_CONCURRENCY", "100"),
];

/// With these beside `DOLLAR_A_CALL`, the architect and the security seat are on a model whose call costs three dollars.
pub const TWO_MODELS: &[(&str, &str)] = &[
    ("MODELS_FILE", concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases/two-models/models.yml")),
    ("BOARD_FILE", concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases/two-models/squad.yml")),
];

/// What the calls of `steps` cost under `TWO_MODELS`.
pub fn price_of(steps: &[String]) -> f64 {
    steps
        .iter()
        .map(|step| if step.starts_with("architect:") || step.starts_with("security:") { 3.0 } else { 1.0 })
        .sum()
}

fn priced(model: &ScriptedModel, more: &[(&str, &str)]) -> Product {
    Product::new(model, &[DOLLAR_A_CALL, more].concat())
}

async fn plan(product: &Product, token: &str) -> ToolResult {
    product.call(token, "squad_plan", json!({ "request": "Plan it" })).await
}

fn count(results: &[ToolResult], outcome: &str) -> usize {
    results.iter().filter(|result| result.outcome() == outcome).count()
}

#[tokio::test(start_paused = true)]
async fn five_dollars_buy_five_calls_of_a_burst_and_the_next_month_is_new() {
    let model = ScriptedModel::agreeable();
    let product = priced(&model, &[("TENANT_COST_CEILING_USD", "5")]);
    let results = join_all((0..50).map(|_| plan(&product, REQUESTER))).await;
    assert_eq!(
        (count(&results, "completed"), count(&results, "cost_ceiling"), model.steps().len()),
        (5, 45, 5)
    );
    assert!(
        plan(&product, REQUESTER).await.text.starts_with("The squad declined this request (cost_ceiling).")
    );
    assert_eq!(
        product.call(REQUESTER, "squad_run", json!({ "request": "x" })).await.outcome(),
        "cost_ceiling"
    );
    assert_eq!(
        product.get(OPERATOR, "/admin/runs").await.json["runs"].as_array().unwrap().len(),
        5,
        "a refusal leaves no run"
    );
    assert_eq!(product.spend().await["byDay"], json!({ "2026-03-10": 5.0 }));

    assert_eq!(plan(&product, OUTSIDER).await.outcome(), "completed");
    tokio::time::sleep(Duration::from_hours(22 * 24)).await;
    assert_eq!(plan(&product, REQUESTER).await.outcome(), "completed");
    assert_eq!(
        product.get(OPERATOR, "/admin/spend?month=2026-03").await.json["byRole"],
        json!({ "lead": 5.0 })
    );
}

#[tokio::test(start_paused = true)]
async fn five_dollars_hold_for_a_burst_on_two_models_at_different_prices() {
    for reviews in [1, 2, 20] {
        let cheap = ScriptedModel::agreeable();
        let dear = ScriptedModel::agreeable();
        let settings = [DOLLAR_A_CALL, TWO_MODELS, &[("TENANT_COST_CEILING_USD", "5")]].concat();
        let product = priced(&cheap, &[]).replica(&settings, |ports| {
            ports.named_models.insert("dear".into(), Arc::new(dear.clone()));
        });
        let mut runs = Vec::new();
        for _ in 0..reviews {
            let review = json!({ "subject": "+x = 1", "request": "Review it", "roles": ["tester"] });
            runs.push(product.call(REQUESTER, "squad_review", review).await.run_id());
        }
        let approvals = join_all(runs.iter().map(|run| product.admin(OPERATOR, "approve", run)));
        tokio::join!(approvals, join_all((0..10).map(|_| plan(&product, REQUESTER))));
        let ended = join_all(runs.iter().map(|run| product.settled(REQUESTER, run))).await;

        let paid = cheap.steps().len() + 3 * dear.steps().len();
        let spend = product.spend().await;
        assert_eq!(
            (paid, &spend["spentUsd"], &spend["reservedUsd"]),
            (5, &json!(5.0), &json!(0.0)),
            "{reviews}"
        );
        assert_eq!(dear.steps(), ["architect:findings"]);
        assert!(
            ended.iter().all(|run| run.data["reason"] == "cost_ceiling" && run.data.get("verdict").is_none())
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_is_refused_only_when_its_next_call_cannot_fit() {
    // The worst case is four times the real cost, so the seats must vote in turn, and then the whole run fits.
    let model = ScriptedModel::agreeable();
    let result = priced(&model, &[("MODEL_MAX_OUTPUT_TOKENS", "1000"), ("TENANT_COST_CEILING_USD", "12")])
        .run(json!({ "request": PAYMENTS }))
        .await;
    assert_eq!((result.outcome(), &result.data["usage"]["estimatedCostUsd"]), ("completed", &json!(9.0)));

    for (cap, code) in
        [("TENANT_COST_CEILING_USD", "cost_ceiling"), ("RUN_COST_CEILING_USD", "run_cost_ceiling")]
    {
        let model = ScriptedModel::agreeable();
        let result = priced(&model, &[(cap, "5")]).run(json!({ "request": PAYMENTS })).await;
        assert_eq!(
            (result.outcome(), &result.data["reason"], model.steps().len()),
            ("failed", &json!(code), 5)
        );
        assert_has(&result.text, &[cap, "Findings of lead."]);
        assert_eq!(result.data.get("verdict"), None);
    }
}

#[tokio::test(start_paused = true)]
async fn what_an_attempt_is_charged_follows_from_how_it_ended() {
    let charged = async |answer| {
        let product = priced(&ScriptedModel::with("lead", [answer]), &[("MODEL_MAX_OUTPUT_TOKENS", "1000")]);
        plan(&product, REQUESTER).await;
        let spend = product.spend().await;
        assert_eq!(spend["reservedUsd"], 0.0);
        spend["spentUsd"].as_f64().unwrap()
    };
    assert_eq!(charged(Err(ModelError::Refused("no".into()))).await, 0.0);
    assert_eq!(charged(Err(ModelError::TimedOut("slow".into()))).await, 4.0);
    assert_eq!(charged(Err(ModelError::Lost("broke".into()))).await, 4.0 + 1.0);
    assert_eq!(
        charged(Ok(Completion { text: "x".repeat(300), finish: Finish::Complete, tokens: None })).await,
        0.4
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_across_midnight_is_settled_in_the_month_that_reserved_it() {
    let product = priced(&ScriptedModel::agreeable(), &[]);
    tokio::time::sleep(Duration::from_hours(21 * 24 + 15) - LATENCY / 2).await;
    plan(&product, REQUESTER).await;
    let march = product.get(OPERATOR, "/admin/spend?month=2026-03").await.json;
    assert_eq!(
        (&march["spentUsd"], &march["reservedUsd"], &product.spend().await["spentUsd"]),
        (&json!(1.0), &json!(0.0), &json!(0.0))
    );
}

#[tokio::test(start_paused = true)]
async fn one_concurrency_limit_holds_across_replicas_and_approved_runs_queue() {
    let (model, limit) = (ScriptedModel::agreeable(), [("TENANT_CONCURRENCY", "2")]);
    let first = Product::new(&model, &limit).working();
    let second = first.replica(&limit, |_| {});
    let results = join_all([&first, &second, &first, &second].map(|product| plan(product, REQUESTER))).await;
    assert_eq!((count(&results, "completed"), count(&results, "concurrency_cap")), (2, 2));

    let mut runs = Vec::new();
    for _ in 0..5 {
        runs.push(first.hold(json!({ "request": "research caching options" })).await);
    }
    join_all(runs.iter().map(|run| first.admin(OPERATOR, "approve", run))).await;
    tokio::time::sleep(LATENCY / 2).await;
    assert_eq!(model.steps().len(), 2 + 2 * 2, "each run has a researcher and a triage");
    tokio::time::sleep(LATENCY * 4).await;
    assert_eq!(
        model.steps().len(),
        2 + 5 * 2,
        "each queued run starts once a slot is free, with nobody polling"
    );
}

#[tokio::test(start_paused = true)]
async fn a_tenant_holds_a_hundred_runs_at_most() {
    let product = Product::new(&ScriptedModel::agreeable(), &[("HELD_RUNS_PER_PERSON", "100")]);
    let results =
        join_all((0..101).map(|_| product.call(REQUESTER, "squad_run", json!({ "request": "x" })))).await;
    assert_eq!((count(&results, "held"), count(&results, "held_run_cap")), (100, 1));
    product
        .admin(OPERATOR, "reject", &results.iter().find(|result| !result.is_error).unwrap().run_id())
        .await;
    product.hold(json!({ "request": "x" })).await;
}
