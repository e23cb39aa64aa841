use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use squad_ports::Collection;

use super::support::{DANA, DEV, OLGA, RITA, ask, company, plan};
use crate::harness::{
    assert_has,
    json::assert_includes,
    model::{LATENCY, ScriptedModel},
    product::{Api, Product},
};

async fn set(product: &Product, budget: Value) -> Value {
    let reply = product.post(OLGA, "/admin/budgets", budget).await;
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.json
}

#[tokio::test(start_paused = true)]
async fn a_groups_members_share_its_budget_and_the_next_month_is_new() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    plan(&product, DANA).await;
    let budget = set(&product, json!({ "group": "/developers", "monthUsd": 6 })).await;
    assert_includes(
        &budget,
        json!({ "group": "developers", "month": "2026-03", "spentUsd": 1, "remainingUsd": 5 }),
    );

    let results = join_all([DANA, DEV].iter().cycle().take(50).map(|token| plan(&product, token))).await;
    assert_eq!(
        (results.iter().filter(|it| it.outcome() == "cost_ceiling").count(), model.steps().len()),
        (45, 6)
    );
    let refused = ask(&product, DEV).await;
    assert_eq!(refused.outcome(), "cost_ceiling");
    assert_has(refused.text, &["$0.00 is left of the budget of the group developers"]);
    assert_eq!(plan(&product, RITA).await.outcome(), "completed");

    tokio::time::advance(Duration::from_hours(22 * 24)).await;
    assert_eq!(plan(&product, DEV).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn every_budget_of_a_person_binds_and_calls_in_flight_count() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    set(&product, json!({ "group": "developers", "monthUsd": 100 })).await;
    let meanwhile = async {
        tokio::time::sleep(LATENCY / 2).await;
        let budget = set(&product, json!({ "group": "contractors", "monthUsd": 1.5 })).await;
        assert_includes(&budget, json!({ "spentUsd": 0, "reservedUsd": 1 }));
        plan(&product, DEV).await
    };
    let (first, second) = tokio::join!(plan(&product, DEV), meanwhile);
    assert_eq!((first.outcome(), second.outcome()), ("completed", "cost_ceiling"));

    set(&product, json!({ "subject": "dana", "monthUsd": 0 })).await;
    assert_has(plan(&product, DANA).await.text, &["the requester's own budget"]);
    assert_eq!(product.post(OLGA, "/admin/budgets/revoke", json!({ "subject": "dana" })).await.status, 200);
    assert_eq!(plan(&product, DANA).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn no_approval_lifts_a_budget_and_a_raised_one_lets_the_run_go_on() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    set(&product, json!({ "subject": "dana", "monthUsd": 2 })).await;
    let run = ask(&product, DANA).await.run_id();
    let held = product.get(OLGA, &format!("/admin/runs/{run}")).await;
    assert_has(held.json["warnings"].to_string(), &["$2.00 is left of the requester's own budget"]);

    product.admin(OLGA, "approve", &run).await;
    assert_eq!((product.settled(DANA, &run).await.outcome(), model.steps().len()), ("failed", 2));
    set(&product, json!({ "subject": "dana", "monthUsd": 8 })).await;
    product.admin(OLGA, "retry", &run).await;
    assert_eq!((product.settled(DANA, &run).await.outcome(), model.steps().len()), ("completed", 8));
    assert_includes(
        &product.get(OLGA, "/admin/budgets").await.json,
        json!({ "budgets": [{ "monthUsd": 8, "spentUsd": 8 }] }),
    );
}

#[tokio::test(start_paused = true)]
async fn spend_is_reported_by_person_group_and_model() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    join_all([DANA, DANA, DEV, RITA].map(|token| plan(&product, token))).await;
    let spend = product.get(OLGA, "/admin/spend").await.json;
    assert_eq!(spend["byPerson"], json!({ "dana": 2.0, "devon": 1.0, "rita": 1.0 }));
    assert_eq!(spend["byGroup"], json!({ "contractors": 1.0, "developers": 3.0, "staff": 1.0 }));
    assert_includes(
        &spend,
        json!({ "byModel": { "scripted": 4 }, "names": { "dana": "dana@example.com" }, "unattributedUsd": 0 }),
    );
}

#[tokio::test(start_paused = true)]
async fn an_older_process_can_use_the_ledger_only_until_there_is_a_budget() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let format = || {
        let mut records = product.store.snapshot().into_iter().map(|(_, record)| record);
        let ledger = records.find(|record| record.key == Collection::Spend.key("2026-03")).unwrap();
        serde_json::from_slice::<Value>(&ledger.value).unwrap()["format"].take()
    };
    plan(&product, DANA).await;
    assert_eq!(format(), 1);
    set(&product, json!({ "group": "developers", "monthUsd": 6 })).await;
    assert_eq!(format(), 5);
    plan(&product, RITA).await;
    assert_eq!(format(), 5);
}
