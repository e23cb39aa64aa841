//! Searching the list of runs.

use std::time::Duration;

use serde_json::json;

use crate::harness::{
    PAYMENTS,
    model::{ScriptedModel, ballot, says},
    product::{Api, OPERATOR, Product},
};

async fn found(product: &Product, query: &str) -> Vec<String> {
    let reply = product.get(OPERATOR, &format!("/admin/runs?{query}")).await;
    let runs = reply.json["runs"].as_array().unwrap_or_else(|| panic!("{query}: {}", reply.json));
    runs.iter().map(|run| run["runId"].as_str().unwrap().into()).collect()
}

fn encoded(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02x}")).collect()
}

#[tokio::test(start_paused = true)]
async fn runs_are_found_by_text_requester_project_and_date() {
    let model = ScriptedModel::with("security:ballot", [says(&ballot("Conditional", &["Rotate the keys"]))]);
    let product = Product::new(&model, &[]);
    let long = format!("{PAYMENTS} {} It ends at the Café.", "There is more to say. ".repeat(10));
    let first = product.run(json!({ "request": long, "project": "pay" })).await.run_id();
    tokio::time::sleep(Duration::from_hours(24)).await;
    let second =
        product.call(OPERATOR, "squad_run", json!({ "request": "ＡＰＩの移行を計画する" })).await.run_id();

    let text = |words| format!("text={}", encoded(words));
    for (query, expected) in [
        (text("FRIDAY migrat"), vec![&first]),
        (text("cafe\u{301} payment"), vec![&first]),
        (text("rotate friday"), vec![&first]),
        (text("api 移行"), vec![&second]),
        (text(&second[..8]), vec![&second]),
        (text("friday 移行"), vec![]),
        (text(" "), vec![&second, &first]),
        ("requester=Operator@example".into(), vec![&second]),
        ("requester=requester".into(), vec![&first]),
        ("project=pay".into(), vec![&first]),
        ("from=2026-03-11".into(), vec![&second]),
        ("to=2026-03-10".into(), vec![&first]),
        ("from=2026-03-10T09:00:00Z&to=2026-03-10T09:00:00Z".into(), vec![&first]),
        ("from=2026-03-10T09:00:00.001Z&month=2026-03".into(), vec![&second]),
        ("from=2026-03-01&month=2026-02".into(), vec![]),
        ("from=0001-01-01&to=9999-12-29".into(), vec![&second, &first]),
    ] {
        assert_eq!(Vec::from_iter(&found(&product, &query).await), expected, "{query}");
    }

    for path in [
        "runs?from=10/03/2026".into(),
        "runs?from=2026-03-11&to=2026-03-10".into(),
        "runs?situation=stuck".into(),
        format!("runs?text={}", "a".repeat(201)),
        "audit?text=keys".into(),
        "spend?from=2026-03-01".into(),
    ] {
        assert_eq!(product.get(OPERATOR, &format!("/admin/{path}")).await.status, 400, "{path}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_completed_run_with_no_council_is_told_from_one_with_a_verdict() {
    let model = ScriptedModel::with("intake-validator", [(); 2].map(|()| says("Verdict: Not-Ready")));
    let product = Product::new(&model, &[]);
    let mut runs = Vec::new();
    for request in [PAYMENTS, "Plan the search page", "Plan the help page", PAYMENTS] {
        runs.insert(0, product.run(json!({ "request": request, "profile": "full" })).await.run_id());
    }
    assert_eq!(found(&product, "situation=not-ready").await, runs[2..]);
    assert_eq!(found(&product, "verdict=none").await, runs[1..]);
    assert_eq!(product.inspect(&runs[3]).await["situation"], "not-ready");
    assert_eq!(product.inspect(&runs[1]).await.get("situation"), None);
}
