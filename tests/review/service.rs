//! A review over HTTP, behind the gate, and from the library.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use squad_mcp::{ReviewSubject, Severity, SquadAgent, Verdict, ports::workspace::Span};
use squad_ports::{Collection, RunStateStore};

use super::support::*;
use crate::harness::{
    PAYMENTS, assert_has,
    json::assert_includes,
    model::{ScriptedModel, says},
    product::{Api, COLLEAGUE, OPERATOR, OUTSIDER, Product, REQUESTER},
};

fn blocking() -> ScriptedModel {
    let answer = raises(&[finding("blocker", APP, HOLE)]).to_string();
    ScriptedModel::new(move |asked| (asked.step == "security:findings").then(|| says(&answer)))
}

fn document() -> Value {
    json!({ "subject": UNSAFE, "subjectName": APP })
}

/// The stated format of each of the tenant's records in `collection`.
async fn formats(product: &Product, collection: Collection) -> Vec<Value> {
    let partition = (&"home".parse::<squad_ports::TenantId>().unwrap()).into();
    let records = product.store.scan(&partition, &collection.scan("", 100)).await.unwrap();
    records
        .iter()
        .map(|record| serde_json::from_slice::<Value>(&record.value).unwrap()["format"].clone())
        .collect()
}

#[tokio::test(start_paused = true)]
async fn a_review_waits_at_the_gate_where_an_operator_reads_its_subject() {
    let model = blocking();
    let product = Product::new(&model, &[]);
    let held = product.call(REQUESTER, "squad_review", document()).await;
    let run = held.run_id();
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!((held.outcome(), model.asked().len()), ("held", 0));
    let detail = product.inspect(&run).await;
    assert_has(detail["subjectText"].as_str().unwrap(), &[HOLE]);
    assert_eq!(detail["worstCaseUsd"], held.data["worstCaseUsd"]);
    for stranger in [COLLEAGUE, OUTSIDER] {
        assert_eq!(
            product.call(stranger, "squad_status", json!({ "runId": run })).await.outcome(),
            "run_not_found_or_cross_tenant"
        );
    }

    product.admin(OPERATOR, "approve", &run).await;
    let result = product.settled(REQUESTER, &run).await;
    let decision = json!({ "verdict": "Stop", "subject": { "kind": "document" }, "findings": [{ "path": APP, "line": 8 }] });
    assert_includes(&result.data, decision.clone());
    assert_includes(&product.inspect(&run).await, decision);
    assert_has(result.text, &["**Verdict: Stop.**", "`operator@example.com`", "**Model:** scripted"]);
    assert_eq!(product.spend().await["spentUsd"], 0.05);
}

#[tokio::test(start_paused = true)]
async fn the_approved_sum_covers_every_turn_that_a_seat_can_take() {
    let model = ScriptedModel::new(|asked| {
        let turn = asked.call.user.len();
        let invented =
            (0..100).map(|n| titled(&format!("{turn} {n}"), finding("blocker", APP, &code("invented", 9))));
        let mut answer = raises(&invented.collect::<Vec<_>>());
        answer["lookups"] = json!([{ "path": APP }, { "search": "weigh" }]);
        let is_first =
            !asked.call.system.contains("could not be read") && !asked.call.user.contains("lookups:");
        // Each call costs nearly all that was reserved for it.
        let input = (asked.call.system.len() + asked.call.user.len()) as u64;
        let tokens = Some(squad_ports::Tokens { input, output: asked.call.max_output_tokens.into() });
        Some(
            says(&if is_first { "Hm.".into() } else { answer.to_string() })
                .map(|said| squad_ports::Completion { tokens, ..said }),
        )
    });
    let product = Product::new(&model, &[]);
    let held = product
        .call(REQUESTER, "squad_review", json!({ "subject": code("a", 1_500), "subjectName": APP }))
        .await;
    product.admin(OPERATOR, "approve", &held.run_id()).await;
    let result = product.settled(REQUESTER, &held.run_id()).await;
    assert_eq!((result.outcome(), model.asked().len()), ("completed", 4 * 5 + 2));
    assert!(result.data["usage"]["estimatedCostUsd"].as_f64() <= held.data["worstCaseUsd"].as_f64());
}

#[tokio::test(start_paused = true)]
async fn a_service_reads_no_file_for_a_caller_and_reviews_nothing_without_its_gate() {
    let model = blocking();
    for product in [Product::new(&model, &[]), Product::with_model(None, &[])] {
        for arguments in
            [json!({ "paths": ["Cargo.toml"] }), json!({ "base": "HEAD" }), json!({ "folder": "." })]
        {
            assert_has(
                product.call(OPERATOR, "squad_review", arguments).await.text,
                &["reads none of its own files"],
            );
        }
        assert!(!product.rpc(REQUESTER, "tools/list", json!({})).await.text().contains("\"folder\""));
    }
    let ungated = Product::new(&model, &[("REMOTE_PIPELINE_ENABLED", "false")]);
    assert_has(
        ungated.call(REQUESTER, "squad_review", document()).await.text,
        &["SQUAD_MCP_REMOTE_PIPELINE_ENABLED"],
    );
    assert!(model.asked().is_empty());
    assert!(!Product::new(&model, &[]).tool_names(REQUESTER).await.contains(&"squad_persona".into()));
}

#[tokio::test(start_paused = true)]
async fn a_run_takes_the_oldest_format_that_holds_it_and_retention_takes_a_reviews_subject() {
    let product = Product::new(&blocking(), &[("RUN_RETENTION_DAYS", "1"), ("TRIAGE", "false")]);
    product.run(json!({ "request": PAYMENTS })).await;
    for collection in Collection::ALL {
        let later = formats(&product, *collection).await.into_iter().filter(|format| format != 1).count();
        // The verdict's event; and the run's card, with the moment at which the index began.
        let expected = match collection {
            Collection::Audit => 1,
            Collection::RunIndex => 2,
            _ => 0,
        };
        assert_eq!(later, expected, "{collection:?}");
    }
    let run = product.call(REQUESTER, "squad_review", document()).await.run_id();
    product.admin(OPERATOR, "reject", &run).await;
    assert!(formats(&product, Collection::Runs).await.contains(&json!(2)));

    assert!(!formats(&product, Collection::Runs).await.contains(&json!(3)));
    product.replica(&[], |_| {}).run(json!({ "request": PAYMENTS })).await;
    assert!(formats(&product, Collection::Runs).await.contains(&json!(3)));

    tokio::time::sleep(Duration::from_hours(25)).await;
    assert_eq!(product.squad.keep_house().await.unwrap(), 3);
    assert!(formats(&product, Collection::Briefs).await.is_empty());
}

#[tokio::test]
async fn the_library_reviews_a_change_and_no_verdict_is_an_error() {
    let (_program, repository) = on_branch();
    let mut model = blocking();
    model.latency = Duration::ZERO;
    let squad = SquadAgent::builtin().model_backend(Arc::new(model)).build().unwrap();
    let review =
        squad.review(ReviewSubject::change(&repository.root, Span::Working { base: None })).await.unwrap();
    let found = &review.findings[0];
    assert_eq!((review.verdict, review.read), (Verdict::Stop, vec![APP.to_owned()]));
    assert_eq!(
        (found.severity, found.lines.clone(), found.quote.as_deref()),
        (Severity::Blocker, Some(8..=8), Some(HOLE))
    );
    let calm = squad
        .review(ReviewSubject::documents(&repository.root, ["app"]).seat("tester").request("Is it tested?"))
        .await;
    assert_eq!(calm.unwrap().verdict, Verdict::Go);
    assert_eq!(squad.review(ReviewSubject::text("a.diff", "")).await.unwrap_err().code, "subject_empty");

    let mut babbling = ScriptedModel::new(|_| Some(says("Fine.")));
    babbling.latency = Duration::ZERO;
    let squad = SquadAgent::builtin().model_backend(Arc::new(babbling)).build().unwrap();
    assert_eq!(squad.review(ReviewSubject::text(APP, UNSAFE)).await.unwrap_err().code, "answer_unreadable");
}

#[tokio::test(start_paused = true)]
async fn a_large_review_has_eight_calls_in_flight_and_dropping_it_cancels_the_rest() {
    let model = ScriptedModel::agreeable();
    let squad = SquadAgent::builtin()
        .model_backend(Arc::new(model.clone()))
        .setting("SQUAD_MCP_MODEL_CONTEXT_TOKENS", "8192")
        .build()
        .unwrap();
    tokio::select! {
        _ = squad.review(ReviewSubject::text("a.py", code("a", 2_000))) => panic!("it ended"),
        () = async { while model.asked().is_empty() { tokio::time::sleep(Duration::from_millis(100)).await } } => {}
    }
    tokio::time::sleep(Duration::from_secs(600)).await;
    assert_eq!(model.asked().len(), 8);
}
