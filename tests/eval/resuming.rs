//! What a measurement pays for, and what it leaves behind.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{http::StatusCode, response::IntoResponse};
use serde_json::json;

use super::support::*;
use crate::{
    features::support::{data_in, write_files},
    harness::{assert_has, json::assert_includes, loopback::Loopback, process::Program},
    review::support::*,
};

const CASES: usize = 6;
/// Two seats and the baseline.
const CALLS: usize = 3 * CASES;

fn with_cases() -> Program {
    let program = Program::new();
    for number in 0..CASES {
        let diff = format!("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-limit = 0\n+limit = {number}00\n");
        write_files(
            &program.folder().join(format!("cases/{number}")),
            &[("case.yml", "clean: true"), ("change.diff", &diff)],
        );
    }
    program
}

#[tokio::test]
async fn it_stops_at_the_months_ceiling_and_goes_on_without_paying_twice() {
    let (program, model) = (with_cases(), content_board().await);
    let forecast = program.run(&["eval", "run", "cases", "--dry-run", "--json"]).await.ok().json();
    assert_includes(&forecast, json!({ "cases": CASES, "reviewsLeft": 2 * CASES }));

    let capped = program.with(&[("TENANT_COST_CEILING_USD", "0.16"), ("TENANT_CONCURRENCY", "1")]);
    let stopped = measure(&capped, &model, &["cases"]).await;
    assert_eq!(stopped.code, 1);
    assert_has(
        &stopped.stderr,
        &["[1/12] 0, board: passed", "cost_ceiling", "No more reviews", "the same command"],
    );
    let partial = stopped.json();
    assert_eq!(partial["complete"], false);
    assert!((1..CALLS).contains(&model.received().len()));
    let (judged, left) = (&partial["board"]["falseStops"]["of"], &partial["board"]["noVerdict"]);
    assert_eq!(judged.as_u64().unwrap() + left.as_u64().unwrap(), CASES as u64);

    let whole = measure(&program, &model, &["cases"]).await.ok().json();
    assert_eq!(model.received().len(), CALLS);
    assert_eq!(measure(&capped, &model, &["cases"]).await.ok().json(), whole);
    assert_eq!(model.received().len(), CALLS);
    let spent = program.run(&["spend", "--json"]).await.ok().json()["spentUsd"].as_f64().unwrap();
    assert!(
        (whole["board"]["costUsd"].as_f64().unwrap() + whole["baseline"]["costUsd"].as_f64().unwrap()
            - spent)
            .abs()
            < 1e-9
    );
}

#[tokio::test]
async fn its_own_reservations_do_not_stop_it_while_the_month_has_room() {
    let (program, model) = (with_cases(), content_board().await);
    measure(&program.with(&[("TENANT_COST_CEILING_USD", "0.35")]), &model, &["cases"]).await.ok();
    assert_eq!(model.received().len(), CALLS);
}

#[tokio::test]
async fn a_case_that_the_model_refuses_does_not_hold_up_the_rest_for_ever() {
    let model = Loopback::model(|request, _| {
        data_in(request).contains("= 000").then(|| StatusCode::BAD_REQUEST.into_response())
    })
    .await;
    let program = with_cases().with(&[("TENANT_CONCURRENCY", "1")]);
    for _ in ["board", "baseline"] {
        assert_eq!(measure(&program, &model, &["cases"]).await.code, 1);
    }
    let report = measure(&program, &model, &["cases"]).await.json();
    assert_includes(&report, json!({ "board": { "noVerdict": 1 }, "baseline": { "noVerdict": 1 } }));
}

#[tokio::test]
async fn only_what_has_changed_is_measured_again() {
    let (program, model) = (with_cases(), content_board().await);
    let calls_of = async |program: &Program, arguments: &[&str]| {
        let before = model.received().len();
        measure(program, &model, &[&["cases"], arguments].concat()).await.ok();
        model.received().len() - before
    };
    assert_eq!(calls_of(&program, &[]).await, CALLS);
    write_files(program.folder(), &[("squad.yml", "reviewers: [architect]")]);
    assert_eq!(calls_of(&program, &[]).await, CASES);
    write_files(program.folder(), &[("cases/0/base/b.py", "import a\n")]);
    assert_eq!(calls_of(&program, &[]).await, 1);
    std::fs::rename(program.folder().join("cases/1"), program.folder().join("cases/renamed")).unwrap();
    assert_eq!(calls_of(&program, &[]).await, 0);
    assert_eq!(calls_of(&program, &["--trial", "2"]).await, 2 * CASES);
    assert_eq!(calls_of(&program.with(&[("MODEL_REASONING_EFFORT", "high")]), &[]).await, 2 * CASES);
}

#[tokio::test]
async fn a_review_with_no_verdict_is_never_a_pass_and_is_tried_again() {
    let is_garbled = Arc::new(AtomicBool::new(true));
    let garbles = is_garbled.clone();
    let model = board(move |role, request| {
        (role == "tester" && data_in(request).contains("= 300") && garbles.load(Ordering::Relaxed))
            .then(|| json!("Fine."))
    })
    .await;
    let program = with_cases();
    let partial = measure(&program, &model, &["cases"]).await;
    assert_eq!(partial.code, 1);
    assert_includes(
        &partial.json(),
        json!({ "board": { "falseStops": share(0, CASES - 1), "noVerdict": 1 }, "baseline": { "noVerdict": 0 } }),
    );
    assert_has(partial.json()["cases"][3]["board"]["error"].as_str().unwrap(), &["answer_unreadable"]);
    is_garbled.store(false, Ordering::Relaxed);
    assert_includes(
        &measure(&program, &model, &["cases"]).await.ok().json()["board"]["falseStops"],
        share(0, CASES),
    );
}

#[tokio::test]
async fn a_call_that_gave_no_answer_is_in_the_cost_and_named() {
    let broken_off = ([("content-type", "text/event-stream")], "data: {\"choices\":[]}\n\n");
    let model = Loopback::model(move |request, _| {
        request.step().starts_with("tester").then(|| broken_off.into_response())
    })
    .await;
    let report = measure(&with_cases(), &model, &["cases/0"]).await.json();
    let dollars = |key: &str| report["board"][key].as_f64().unwrap();
    assert!(0.0 < dollars("unansweredUsd") && dollars("unansweredUsd") <= dollars("costUsd"), "{report}");
}

#[tokio::test]
async fn a_case_that_stands_twice_is_refused_before_anything_is_paid() {
    let (program, model) = (with_cases(), content_board().await);
    let cases = program.folder().join("cases");
    std::fs::copy(cases.join("1/change.diff"), cases.join("4/change.diff")).unwrap();
    let refused = measure(&program, &model, &["cases"]).await;
    assert_eq!((refused.code, model.received().len()), (1, 0));
    assert_has(refused.stderr, &["the cases 1 and 4", "remove one"]);
}

#[tokio::test]
async fn a_refused_key_is_not_tried_on_every_case() {
    let model = Loopback::start(|_, _| StatusCode::UNAUTHORIZED.into_response()).await;
    let refused = measure(&with_cases().with(&[("TENANT_CONCURRENCY", "1")]), &model, &["cases"]).await;
    assert_eq!(refused.code, 1);
    assert!(model.received().len() <= 2);
    assert_includes(&refused.json()["board"]["caught"], json!({ "of": 0, "rate": null }));
    assert_has(with_cases().run(&["eval", "run", "cases"]).await.stderr, &["no model is set"]);
}

#[tokio::test]
async fn its_findings_are_no_conditions_and_are_not_remembered() {
    let model = security_raises(vec![finding("blocker", "a.py", "limit =")]).await;
    let program = with_cases();
    let report = measure(&program, &model, &["cases/0"]).await.ok().json();
    let run = report["cases"][0]["board"]["runId"].as_str().unwrap();
    assert_has(program.run(&["runs", "show", run]).await.ok().stdout, &["Path traversal", "the case 0"]);
    assert!(!program.run(&["conditions", "list"]).await.ok().stdout.contains("Path traversal"));
    let followed = review(&program, &model, &["cases/0/change.diff", "--since", "last"]).await;
    assert_has(followed.stderr, &["no earlier review"]);
}
