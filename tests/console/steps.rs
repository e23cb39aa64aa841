//! What a run's steps cost, and why one that is running does not move.

use std::time::Duration;

use serde_json::{Value, json};
use squad_ports::ModelError;

use crate::harness::{
    PAYMENTS,
    model::{LATENCY, ScriptedModel, says},
    product::{Api, OPERATOR, Product},
};

fn micros(amount: &Value) -> i64 {
    (amount.as_f64().unwrap_or_default() * 1e6).round() as i64
}

fn sum_of_steps(run: &Value, key: &str) -> i64 {
    run["plan"].as_array().unwrap().iter().map(|step| micros(&step[key])).sum()
}

#[tokio::test(start_paused = true)]
async fn the_steps_of_a_cancelled_run_add_up_to_its_cost() {
    let product = Product::new(&ScriptedModel::agreeable(), &[]);
    let id = product.hold(json!({ "request": PAYMENTS })).await;
    product.admin(OPERATOR, "approve", &id).await;
    tokio::time::sleep(LATENCY * 5 / 2).await;
    let before = product.inspect(&id).await;
    product.admin(OPERATOR, "cancel", &id).await;

    let after = product.replica(&[], |_| ()).inspect(&id).await;
    let (reserved, total) = (micros(&before["reservedUsd"]), micros(&after["usage"]["estimatedCostUsd"]));
    assert!(reserved > 0 && after.get("reservedUsd").is_none());
    assert_eq!(total, micros(&before["usage"]["estimatedCostUsd"]) + reserved);
    assert_eq!((sum_of_steps(&after, "costUsd"), sum_of_steps(&after, "unansweredUsd")), (total, reserved));
}

#[tokio::test(start_paused = true)]
async fn so_do_those_of_a_run_whose_calls_were_lost_or_empty() {
    let model = ScriptedModel::with("lead", [Err(ModelError::Lost("reset".into())), says("")]);
    let product = Product::new(&model, &[]);
    let run = product.inspect(&product.run(json!({ "request": PAYMENTS })).await.run_id()).await;
    assert_eq!(run["outcome"], "failed");
    assert_eq!(sum_of_steps(&run, "costUsd"), micros(&run["usage"]["estimatedCostUsd"]));
    assert!(sum_of_steps(&run, "unansweredUsd") > 0);
}

#[tokio::test(start_paused = true)]
async fn a_running_run_says_when_it_is_queued_or_trying_again() {
    let busy = ModelError::Busy { message: "overloaded".into(), retry_after: Some(Duration::from_secs(30)) };
    let model = ScriptedModel::with("researcher", [Err(busy)]);
    let product = Product::new(&model, &[("TENANT_CONCURRENCY", "1")]).working();
    let mut runs = Vec::new();
    for _ in 0..2 {
        runs.push(product.hold(json!({ "request": PAYMENTS })).await);
        product.admin(OPERATOR, "approve", runs.last().unwrap()).await;
    }
    assert_eq!(product.inspect(&runs[0]).await.get("situation"), None);
    tokio::time::sleep(LATENCY * 2).await;
    for (situation, run) in ["retrying", "queued"].into_iter().zip(&runs) {
        let listed = product.get(OPERATOR, &format!("/admin/runs?situation={situation}")).await.json;
        let [only] = &listed["runs"].as_array().unwrap()[..] else { panic!("{listed}") };
        assert_eq!([&only["runId"], &only["outcome"], &only["situation"]], [run, "running", situation]);
    }
    let plan = product.inspect(&runs[0]).await["plan"].take();
    let causes = Vec::from_iter(plan.as_array().unwrap().iter().filter_map(|step| step["retrying"].as_str()));
    assert!(matches!(causes[..], [cause] if cause.contains("overloaded")), "{causes:?}");

    for run in &runs {
        product.settled(OPERATOR, run).await;
        assert_eq!(product.inspect(run).await.get("situation"), None);
    }
}
