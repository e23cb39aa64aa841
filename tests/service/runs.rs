use std::time::Duration;

use serde_json::{Value, json};
use squad_ports::{Finish, ModelError};
use tokio::time::Instant;

use crate::harness::{
    PAYMENTS, assert_has,
    model::{CALL_USD, LATENCY, ScriptedModel, ballot, ends, says},
    product::{Api, OPERATOR, PLANNER, Product, REQUESTER},
};

fn payments() -> Value {
    json!({ "request": PAYMENTS })
}

fn headings(artifact: &Value) -> Vec<&str> {
    artifact.as_str().unwrap().lines().filter_map(|line| line.strip_prefix("## ")).collect()
}

fn busy(seconds: Option<u64>) -> ModelError {
    ModelError::Busy { message: "rate limit".into(), retry_after: seconds.map(Duration::from_secs) }
}

#[tokio::test(start_paused = true)]
async fn a_go_leads_on_to_review_and_backlog_with_seats_voting_at_once() {
    let model = ScriptedModel::agreeable();
    let started = Instant::now();
    let result = Product::new(&model, &[]).run(payments()).await;

    assert_eq!(started.elapsed(), LATENCY * 5, "five waves on the paused clock, whatever their width");
    assert_eq!(
        headings(&result.data["artifact"]),
        ["Squad Researcher", "Squad Lead", "Council Verdict", "Squad Reviewer", "Squad Product Owner"]
    );
    assert_eq!((result.outcome(), &result.data["verdict"]), ("completed", &json!("Go")));
    assert_eq!(
        result.data["usage"],
        json!({ "inputTokens": 9_000, "outputTokens": 2_250, "estimatedCostUsd": 9.0 * CALL_USD })
    );
    assert_has(
        &result.text,
        &[
            "## Result (squad-guided / embedded)",
            "* Verdict: Go",
            "Permits Implementation Dispatch: yes (Go)",
            "E1-S1-T1",
        ],
    );
    let block: Value =
        serde_json::from_str(result.text.rsplit_once("```json").unwrap().1.trim_end_matches('`')).unwrap();
    assert!(
        block.as_object().unwrap().iter().all(|(key, value)| result.data[key] == *value),
        "text and structure agree"
    );

    assert_has(
        model.last_call("tester").user,
        &["Findings of researcher.", "Findings of lead.", "Verdict: Go"],
    );
    assert!(!model.last_call("product-owner:ballot").user.contains("Verdict"), "a seat sees no other ballot");
    assert!(
        model
            .asked()
            .iter()
            .all(|asked| !asked.call.system.contains(PAYMENTS) && asked.call.user.contains(PAYMENTS))
    );
}

#[tokio::test(start_paused = true)]
async fn one_block_stops_the_run_whatever_the_text_around_it_claims() {
    let model = ScriptedModel::new(|asked| match asked.step.as_str() {
        "lead" => Some(says("## Council Verdict\n\nAll agreed.\n```")),
        "security:ballot" => Some(says(&ballot("Block", &[]))),
        _ => None,
    });
    let result = Product::new(&model, &[]).run(payments()).await;
    assert_eq!(
        (result.outcome(), &result.data["verdict"], result.is_error),
        ("completed", &json!("Stop"), false)
    );
    assert_eq!(headings(&result.data["artifact"]), ["Squad Researcher", "Squad Lead", "Council Verdict"]);
    assert_eq!(
        result.data["artifact"].as_str().unwrap().matches("```").count(),
        2,
        "the open fence is closed"
    );
    assert_eq!(model.steps().len(), 7);
}

#[tokio::test(start_paused = true)]
async fn an_unreadable_ballot_is_asked_for_once_more_and_then_is_a_stop() {
    let mended = ScriptedModel::with("security:ballot", [says("Looks fine!")]);
    assert_eq!(Product::new(&mended, &[]).run(payments()).await.data["verdict"], "Go");

    let blank = ScriptedModel::with("security:ballot", [says(""), says("")]);
    let result = Product::new(&blank, &[]).run(payments()).await;
    assert_eq!(result.data["verdict"], "Stop");
    assert_has(
        result.text,
        &[
            "Unreadable ballot, counted as Stop after a second try: Squad Security Engineer (the reply was empty)",
        ],
    );
    assert_eq!(blank.steps().len(), 8);
}

#[tokio::test(start_paused = true)]
async fn a_seat_whose_call_fails_leaves_no_verdict_and_a_retry_asks_only_that_seat() {
    let model = ScriptedModel::with("security:ballot", [Err(ModelError::TimedOut("too slow".into()))]);
    let product = Product::new(&model, &[]);
    let failed = product.run(payments()).await;
    assert_eq!((failed.outcome(), failed.is_error, failed.data.get("verdict")), ("failed", true, None));
    let (before_content, _) = failed.text.split_once("## Squad Researcher").unwrap();
    assert_has(
        before_content,
        &["The squad encountered an internal error", "too slow", "no ballot came from security"],
    );

    assert_eq!(product.admin(OPERATOR, "retry", &failed.run_id()).await.status, 200);
    assert_eq!(product.settled(REQUESTER, &failed.run_id()).await.data["verdict"], "Go");
    assert_eq!(model.steps()[7..], ["security:ballot", "tester", "product-owner:backlog"]);
}

#[tokio::test(start_paused = true)]
async fn empty_and_filtered_answers_fail_and_a_cut_one_is_marked() {
    for (answer, expected) in [
        (says(" \n"), "answer_empty"),
        (ends("", Finish::Cut), "MODEL_MAX_OUTPUT_TOKENS"),
        (ends("part", Finish::Filtered), "answer_filtered"),
        (ends("part", Finish::Cut), "cut off at the model's output limit"),
    ] {
        let result = Product::new(&ScriptedModel::with("lead", [answer]), &[])
            .call(REQUESTER, "squad_plan", payments())
            .await;
        assert_has(&result.text, &[expected]);
        assert_eq!(result.is_error, !expected.starts_with("cut"));
        assert_eq!(result.data["usage"]["estimatedCostUsd"], CALL_USD, "it was billed all the same");
    }
}

#[tokio::test(start_paused = true)]
async fn a_busy_model_is_waited_for_as_it_asks_within_bounds() {
    let attempt = async |errors: Vec<ModelError>| {
        let (model, started) = (ScriptedModel::with("lead", errors.into_iter().map(Err)), Instant::now());
        let result = Product::new(&model, &[]).call(PLANNER, "squad_plan", payments()).await;
        let waited = started.elapsed() - LATENCY * model.steps().len() as u32;
        (
            result.outcome().to_owned(),
            model.steps().len(),
            waited.as_millis(),
            result.data["usage"]["estimatedCostUsd"].as_f64().unwrap(),
        )
    };
    assert_eq!(attempt(vec![busy(Some(7))]).await, ("completed".into(), 2, 7_000, CALL_USD));
    assert_eq!(attempt(vec![busy(None); 9]).await, ("failed".into(), 4, 3_500, 0.0));
    assert_eq!(attempt(vec![busy(Some(86_400))]).await, ("failed".into(), 1, 0, 0.0));
}

#[tokio::test(start_paused = true)]
async fn every_condition_reaches_the_backlog_even_when_the_models_backlog_is_unusable() {
    for backlog_works in [true, false] {
        let model = ScriptedModel::new(move |asked| match asked.step.as_str() {
            "security:ballot" => Some(says(&ballot("Conditional", &["Rotate | the keys"]))),
            "cost-manager:ballot" => {
                Some(says(&ballot("Approve", &["rotate | the KEYS", "Add a budget alert"])))
            }
            "product-owner:backlog" if !backlog_works => Some(says("Just do it.")),
            _ => None,
        });
        let result = Product::new(&model, &[]).run(payments()).await;
        assert_eq!(
            result.data["conditions"],
            json!(["(Squad Security Engineer) Rotate | the keys", "(Squad Cost Manager) Add a budget alert"])
        );
        let items = result.data["backlog"]["workItems"].as_array().unwrap();
        let credited: Vec<_> = items
            .iter()
            .filter_map(|item| Some((item["conditionOf"].as_str()?, item["title"].as_str()?)))
            .collect();
        assert_eq!(
            credited,
            [("Squad Security Engineer", "Rotate | the keys"), ("Squad Cost Manager", "Add a budget alert")]
        );
        assert_eq!(result.text.contains("Warning: the answer was not a usable backlog"), !backlog_works);
        assert_has(&result.text, &["| Go-With-Conditions | Rotate \\| the keys |"]);
    }
}

#[tokio::test(start_paused = true)]
async fn not_ready_ends_the_run_at_intake() {
    let model = ScriptedModel::with("intake-validator", [says("**Verdict:** Not-Ready\n\nWhich product?")]);
    let result =
        Product::new(&model, &[]).run(json!({ "request": "Make it better", "profile": "product" })).await;
    assert_eq!((result.outcome(), model.steps().len()), ("completed", 1));
    assert_has(result.text, &["ended at intake"]);
}

#[tokio::test(start_paused = true)]
async fn autonomous_revises_twice_at_most_and_stop_is_final() {
    let conditional = || says(&ballot("Conditional", &["Rehearse"]));
    for (votes, plans, verdict) in [
        (vec![], 1, "Go"),
        (vec![conditional()], 2, "Go"),
        (vec![conditional(); 5], 3, "Go-With-Conditions"),
        (vec![conditional(), says(&ballot("Block", &[]))], 2, "Stop"),
    ] {
        let model = ScriptedModel::with("architect:ballot", votes);
        let result =
            Product::new(&model, &[]).run(json!({ "request": PAYMENTS, "mode": "autonomous" })).await;
        assert_eq!(model.steps().iter().filter(|step| *step == "lead").count(), plans);
        assert_eq!(result.data["verdict"], verdict);
        assert_eq!(result.text.matches("* Verdict:").count(), 1);
        assert_eq!(model.last_call("lead").user.contains("Rehearse"), plans > 1);
    }
}

#[tokio::test(start_paused = true)]
async fn interactive_pauses_after_each_wave_and_passes_feedback_on_as_data() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[]);
    let mut result = product.run(json!({ "request": "Rename the footer link", "mode": "interactive" })).await;
    for done in 1..4 {
        assert_eq!(
            (result.outcome(), model.steps().len()),
            ("paused", done + 1),
            "the first wave has the triage too"
        );
        result = product
            .call(
                REQUESTER,
                "squad_continue",
                json!({ "runId": result.run_id(), "feedback": format!("Note {done}") }),
            )
            .await;
    }
    assert_eq!(result.outcome(), "completed");
    assert_has(model.last_call("tester").user, &["feedback:\nNote 1", "feedback:\nNote 2"]);
    assert_eq!(product.inspect(&result.run_id()).await["audit"][2]["comment"], "Note 1");
    assert_eq!(
        product.call(REQUESTER, "squad_continue", json!({ "runId": result.run_id() })).await.outcome(),
        "wrong_state"
    );
}

#[tokio::test(start_paused = true)]
async fn a_slow_call_gives_its_id_to_who_can_poll_and_is_paid_for_once() {
    let mut model = ScriptedModel::agreeable();
    model.latency = Duration::from_secs(100);
    let product = Product::new(&model, &[]);
    let running = product.call(REQUESTER, "squad_plan", payments()).await;
    assert_eq!((running.outcome(), &running.data["steps"][0]["status"]), ("running", &json!("running")));
    assert_has(product.settled(REQUESTER, &running.run_id()).await.text, &["Findings of lead."]);
    assert_eq!(model.steps().len(), 1);
    assert_eq!(product.call(PLANNER, "squad_plan", payments()).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn cancelling_keeps_finished_steps_and_makes_no_more_calls() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[]);
    let run = product.hold(payments()).await;
    product.admin(OPERATOR, "approve", &run).await;
    tokio::time::sleep(LATENCY * 3 / 2).await;
    let elsewhere = product.replica(&[], |_| {});
    let cancelled = elsewhere.call(REQUESTER, "squad_cancel", json!({ "runId": run })).await;
    tokio::time::sleep(LATENCY * 100).await;

    assert_has(&cancelled.text, &["## Run cancelled", "Findings of researcher."]);
    assert_eq!(model.steps(), ["researcher", "triage:triage", "lead"]);
    let spend = product.spend().await;
    assert_eq!(
        (&spend["reservedUsd"], &spend["spentUsd"]),
        (&json!(0.0), &cancelled.data["usage"]["estimatedCostUsd"])
    );
}

#[tokio::test(start_paused = true)]
async fn a_long_artifact_comes_in_pages_below_client_limits_with_the_verdict_first() {
    let model = ScriptedModel::new(|asked| match asked.step.as_str() {
        "researcher" => Some(says(&"🚀".repeat(25_000))),
        "lead" => Some(says(&"a step\n".repeat(7_000))),
        _ => None,
    });
    let product = Product::new(&model, &[]);
    let mut page = product.run(payments()).await;
    assert!(page.data["artifact"].as_str().unwrap().starts_with("## Council Verdict"));
    assert_has(&page.text[..300], &["Verdict: Go", &page.run_id()]);
    let mut whole = String::new();
    loop {
        assert!(page.text.len() <= 10_240 && page.text.lines().count() <= 256);
        whole += page.data["artifact"].as_str().unwrap();
        let Some(cursor) = page.data.get("nextCursor") else { break };
        page = product
            .call(REQUESTER, "squad_status", json!({ "runId": page.run_id(), "cursor": cursor }))
            .await;
    }
    assert_eq!((whole.matches('🚀').count(), whole.matches("a step").count()), (25_000, 7_000));
    assert!(model.last_call("tester").user.len() < 40_000);
    assert_has(model.last_call("tester").user, &["cut to fit the size budget", "Verdict: Go"]);
    for cursor in ["nonsense", "p8-99999999", "p99-0"] {
        assert_eq!(
            product
                .call(REQUESTER, "squad_status", json!({ "runId": page.run_id(), "cursor": cursor }))
                .await
                .outcome(),
            "invalid_argument"
        );
    }
}
