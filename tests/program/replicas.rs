//! Several real processes on one store.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;

use crate::{
    harness::{
        NO_TRIAGE, PAYMENTS,
        issuer::{Issuer, token},
        loopback::{Loopback, delayed, never, streamed},
        process::{Program, Running},
        product::Api,
    },
    service::caps::DOLLAR_A_CALL,
};

pub const QUICK_LEASES: &[(&str, &str)] = &[("LEASE_MS", "2000"), ("WORKER_INTERVAL_MS", "100")];

pub fn operator() -> String {
    token(json!({ "roles": ["Squad.Operate"] }))
}

/// The outcomes of `calls` plans at once, spread over `servers`.
pub async fn burst(servers: &[&Running], calls: usize) -> Vec<String> {
    let token = operator();
    let results = join_all(
        servers
            .iter()
            .cycle()
            .take(calls)
            .map(|server| server.call(&token, "squad_plan", json!({ "request": "Plan it" }))),
    )
    .await;
    results.iter().map(|result| result.outcome().to_owned()).collect()
}

pub fn count(items: &[String], wanted: &str) -> usize {
    items.iter().filter(|item| *item == wanted).count()
}

pub async fn approved_run(server: &Running) -> String {
    let run = server.call(&operator(), "squad_run", json!({ "request": PAYMENTS })).await.run_id();
    assert_eq!(server.admin(&operator(), "approve", &run).await.status, 200);
    run
}

#[tokio::test]
async fn five_dollars_buy_five_calls_over_a_restart_and_over_two_processes() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new()
        .with_model(&model)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(&[("TENANT_COST_CEILING_USD", "5")]);
    let mut before = program.serve().await;
    assert_eq!(burst(&[&before], 2).await, ["completed"; 2]);
    before.signal("KILL").await;

    let (first, second) = tokio::join!(program.serve(), program.serve());
    let outcomes = burst(&[&first, &second], 50).await;
    assert_eq!(
        (count(&outcomes, "completed"), count(&outcomes, "cost_ceiling"), model.steps().len()),
        (3, 47, 5)
    );
    assert_eq!(second.get(&operator(), "/admin/spend").await.json["spentUsd"], 5.0);
}

#[tokio::test]
async fn after_a_kill_a_worker_repeats_only_the_call_that_was_in_flight() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, count| (count == 1).then(never)).await);
    let program = Program::new()
        .with_model(&model)
        .with(NO_TRIAGE)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(QUICK_LEASES);
    let mut server = program.serve().await;
    let run = approved_run(&server).await;
    model.wait_for_step("lead").await;
    server.signal("KILL").await;

    let (_worker, reader) =
        (program.spawn(&["worker"]), program.with(&[("WORKER_ENABLED", "true")]).serve().await);
    assert_eq!(reader.settled(&operator(), &run).await.data["verdict"], "Go");
    assert_eq!(
        (count(&model.steps(), "researcher"), count(&model.steps(), "lead"), model.steps().len()),
        (1, 2, 9)
    );
    let spend = reader.get(&operator(), "/admin/spend").await.json;
    assert_eq!((&spend["spentUsd"], &spend["reservedUsd"]), (&json!(9.0), &json!(0.0)));
}

#[tokio::test]
async fn sigterm_records_the_call_in_flight_and_hands_the_run_back() {
    let slow_plan =
        |_: &_, count| (count == 1).then(|| delayed(Duration::from_secs(2), streamed("The plan.")));
    let (issuer, model) = (Issuer::start().await, Loopback::model(slow_plan).await);
    let program = Program::new()
        .with_model(&model)
        .with_sign_in(&issuer)
        .with(NO_TRIAGE)
        .with(&[("LEASE_MS", "3600000")]);
    let mut server = program.serve().await;
    let run = approved_run(&server).await;
    model.wait_for_step("lead").await;
    assert!(server.signal("TERM").await.success());
    assert_eq!(model.steps(), ["researcher", "lead"]);

    program.run(&["worker", "--once"]).await.ok();
    assert_eq!(model.steps().len(), 8);
    assert!(program.serve().await.settled(&operator(), &run).await.text.contains("The plan."));
}
