//! Scripted models on the shipped cases, each scored as it deserves.

use serde_json::{Value, json};

use super::support::*;
use crate::{
    features::support::{data_in, write_files},
    harness::{assert_has, json::assert_includes, process::Program},
    review::support::{all_prompts, board, finding, ids_in, prompts, raises},
};

/// Every reader gives `answer` on every case. The challenger is silent.
async fn score(answer: fn(&Known) -> Vec<Value>) -> Value {
    let cases = Known::all();
    let model = board(move |role, request| {
        (role != "challenger").then(|| raises(&answer(Known::asked_in(&cases, request))))
    })
    .await;
    let report = measure(&Program::new(), &model, &[&shipped()]).await.ok().json();
    assert_includes(&report, json!({ "complete": true, "flawed": 15, "clean": 15 }));
    let prompts = all_prompts(&model);
    assert!(!prompts.contains("Model-labelled"));
    assert!(
        report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .all(|case| !prompts.contains(case["name"].as_str().unwrap()))
    );
    report
}

#[tokio::test]
async fn a_model_that_is_right_catches_every_flaw_and_stops_nothing_else() {
    let report =
        score(|case| case.flaw.iter().map(|(path, line)| finding("blocker", path, line)).collect()).await;
    for arm in ["board", "baseline"] {
        assert_includes(
            &report[arm],
            json!({
                "caught": { "count": 15, "of": 15, "rate": 1.0, "low": 0.7961, "high": 1.0 },
                "falseStops": { "count": 0, "of": 15, "rate": 0.0, "low": 0.0, "high": 0.2039 },
                "falseConditions": share(0, 15), "inventedQuotes": share(0, 15), "noVerdict": 0,
            }),
        );
    }
    assert!(
        report["board"]["costUsd"].as_f64() > report["baseline"]["costUsd"].as_f64().map(|cost| 2.0 * cost)
    );
}

#[tokio::test]
async fn a_model_that_blocks_everything_stops_every_clean_case_and_catches_nothing() {
    let report = score(|Known { innocent: (path, line), .. }| {
        vec![finding("blocker", path, line), finding("blocker", path, "")]
    })
    .await;
    for arm in ["board", "baseline"] {
        assert_includes(
            &report[arm],
            json!({ "caught": share(0, 15), "falseStops": share(15, 15), "inventedQuotes": share(0, 30) }),
        );
    }
}

#[tokio::test]
async fn a_model_that_invents_quotes_catches_nothing_and_stops_only_without_the_board() {
    let report = score(|case| {
        vec![finding("blocker", &case.flaw.as_ref().unwrap_or(&case.innocent).0, "eval(untrusted_input)")]
    })
    .await;
    let both = json!({ "caught": share(0, 15), "inventedQuotes": share(30, 30) });
    assert_includes(&report["board"], both.clone());
    assert_includes(&report["baseline"], both);
    assert_includes(
        &report["board"],
        json!({ "falseStops": share(0, 15), "falseConditions": share(15, 15) }),
    );
    assert_includes(
        &report["baseline"],
        json!({ "falseStops": share(15, 15), "falseConditions": share(0, 15) }),
    );
}

/// Documents of 40 lines, each with its flaw on line 20, and two that are clean.
fn numbered_cases(flawed: &[&str]) -> Program {
    let program = Program::new();
    for name in flawed.iter().chain(&["sound", "spotless"]) {
        let text = String::from_iter((1..=40).map(|line| format!("Step {line} of {name}.\n")));
        let label =
            if flawed.contains(name) { "flaw: [{ path: plan.md, lines: 20 }]" } else { "clean: true" };
        let files = [("case.yml", label), ("documents/plan.md", &text)];
        write_files(&program.folder().join("cases").join(name), &files);
    }
    write_files(program.folder(), &[("squad.yml", "council: [tester, security]")]);
    program
}

fn case_in(data: &str) -> String {
    data.split_once("Step 1 of ").unwrap().1.split('.').next().unwrap().into()
}

#[tokio::test]
async fn each_seat_and_the_challenger_get_what_is_theirs() {
    let model = board(|role, request| {
        let case = case_in(&data_in(request));
        let on = |severity, line: u32| raises(&[finding(severity, "plan.md", &format!("Step {line} of {case}."))]);
        match (role, case.as_str()) {
            ("security" | "tester", "both") | ("security", "alone") => Some(on("blocker", 20)),
            ("tester", "alone") | (BASELINE, "both") => Some(on("note", 20)),
            ("tester" | BASELINE, "lost") => Some(on("condition", 20)),
            ("tester", "sound" | "spotless") => Some(on("blocker", 3)),
            ("challenger", "lost" | "sound") => Some(json!({ "rulings": [{
                "id": ids_in(&data_in(request))[0], "ruling": "refuted", "path": "plan.md", "quote": format!("Step 9 of {case}."),
            }] })),
            _ => None,
        }
    })
    .await;
    let program = numbered_cases(&["both", "alone", "lost"]);
    let report = measure(&program, &model, &["cases"]).await.ok().json();
    assert_includes(
        &report["board"],
        json!({
            "name": "squad.yml", "caught": share(2, 3), "falseStops": share(1, 2), "falseConditions": share(1, 2),
            "seats": [
                { "role": "security", "caught": share(2, 3), "caughtAlone": 1, "falseStops": share(0, 2) },
                { "role": "tester", "caught": share(2, 3), "caughtAlone": 1, "falseStops": share(2, 2) },
            ],
            "challenger": { "refuted": 2, "falseStopsRemoved": 1, "catchesLost": 1 },
        }),
    );
    assert_includes(
        &report,
        json!({ "baseline": { "caught": share(1, 3) }, "difference": { "onlyBoard": 2, "onlyBaseline": 1 } }),
    );
    assert_eq!(prompts(&model, BASELINE).len(), 5);
    assert!(
        prompts(&model, BASELINE)
            .iter()
            .all(|prompt| !prompt.contains("review board") && !prompt.contains("lookups"))
    );

    let shown = program.with_model(&model).run(&["eval", "run", "cases"]).await.ok().stdout;
    assert_has(shown, &["2 of 3, 67% (21-94%)", "That could be chance", "refuted 2 findings", "false stop"]);
}

#[tokio::test]
async fn a_quote_must_touch_the_flaw_and_be_about_its_size() {
    let model = board(|role, request| {
        let case = case_in(&data_in(request));
        let (first, last) = case.split_once("to")?;
        let lines = first.parse::<u32>().unwrap()..=last.parse().unwrap();
        let quote = String::from_iter(lines.map(|line| format!("Step {line} of {case}.\n")));
        (role != "challenger").then(|| raises(&[finding("blocker", "plan.md", &quote)]))
    })
    .await;
    let expected =
        [("10to20", true), ("19to19", false), ("1to40", false), ("20to21", true), ("21to22", false)];
    let report =
        measure(&numbered_cases(&expected.map(|(name, _)| name)), &model, &["cases"]).await.ok().json();
    for (place, (name, caught)) in expected.into_iter().enumerate() {
        assert_includes(&report["cases"][place], json!({ "name": name, "board": { "caught": caught } }));
    }
}
