//! Subjects that outgrow a window, and those past the limits.

use axum::{Json, response::IntoResponse};
use serde_json::{Value, json};
use squad_core::budget::tokens::room_for;
use squad_ports::workspace::{MAX_FILE_BYTES, MAX_FILES};

use super::support::*;
use crate::{
    features::support::{data_in, instructions_in},
    harness::{
        assert_has,
        json::assert_includes,
        loopback::{Loopback, Received, refused},
        process::Program,
        repository::Repository,
    },
};

const WINDOW: (&str, &str) = ("MODEL_CONTEXT_TOKENS", "8192");

fn large_change() -> (Program, Vec<String>) {
    let program = Program::new().with(&[WINDOW]);
    let repository = Repository::branched(program.folder(), &[("reference.py", &code("reference", 2_000))]);
    let one_line = (0..3_000).map(|number| format!("f{number}();")).collect::<Vec<_>>().join(" ");
    let files = [("big.py", code("big", 700)), ("small.py", code("small", 5)), ("minified.js", one_line)];
    files.iter().for_each(|(path, text)| repository.write(path, text));
    let words = files.iter().flat_map(|(_, text)| text.split_whitespace());
    (
        program,
        words.filter(|word| word.starts_with("total_") || word.ends_with("();")).map(str::to_owned).collect(),
    )
}

#[tokio::test]
async fn every_seat_reads_every_part_and_no_turn_outgrows_the_window_or_the_worst_case() {
    let (program, words) = large_change();
    let planned = program.run(&["review", "--dry-run", "--format", "json"]).await.ok().json();
    let parts = planned["parts"].as_array().unwrap().len();
    assert!(parts > 5 && !program.folder().join(".squad-mcp").exists(), "{planned}");

    // The tester takes every turn that it can, with as much as it can.
    let answer = |request: &Received| match request.step().split(':').next().unwrap() {
        "tester" => {
            let turn = data_in(request).len();
            let invented = (0..30).map(|n| {
                titled(&format!("Flaw {turn} {n}"), finding("blocker", "big.py", &code("invented", 9)))
            });
            let mut answer = raises(&invented.collect::<Vec<_>>());
            answer["lookups"] = json!([{ "path": "reference.py" }, { "search": "weigh(" }]);
            Some(answer)
        }
        "security" => data_in(request)
            .contains("total_big_699 ")
            .then(|| raises(&[finding("blocker", "big.py", "total_big_699 =")])),
        _ => None,
    };
    // A stream that long would be cut off.
    let whole =
        |answer: Value| Json(json!({ "choices": [{ "message": { "content": answer.to_string() } }] }));
    let model = Loopback::model(move |request, _| Some(whole(answer(request)?).into_response())).await;
    let result = review(&program, &model, &[]).await.json();
    assert_includes(&result["findings"][0], json!({ "severity": "blocker", "path": "big.py", "line": 700 }));
    assert_eq!(result["coverage"]["read"], json!(["big.py", "minified.js", "small.py"]));

    let read = prompts(&model, "security");
    assert_eq!((read.len(), prompts(&model, "tester").len()), (parts, 4 * parts));
    let seen: std::collections::HashSet<&str> =
        read.iter().flat_map(|prompt| prompt.split([' ', '\n', '+'])).collect();
    assert!(words.iter().all(|word| seen.contains(word.as_str())));
    let mut worst_case = 0.0;
    for request in model.received() {
        let answer = request.body["max_completion_tokens"].as_u64().unwrap() as usize;
        let (system, user) = (instructions_in(&request), data_in(&request));
        assert!(room_for(&system) + room_for(&user) + answer <= 8192);
        worst_case += ((system.len() + user.len()) * 5 + answer * 20) as f64 / 1e6;
    }
    assert!(worst_case < planned["worstCaseUsd"].as_f64().unwrap());
}

#[tokio::test]
async fn one_part_that_is_not_read_is_no_verdict() {
    let (program, _) = large_change();
    let model = Loopback::model(|request, _| {
        data_in(request).contains("total_small_0").then(|| refused(400, json!({})))
    })
    .await;
    let output = review(&program, &model, &[]).await;
    let result = output.json();
    assert_eq!((output.code, result.get("verdict")), (1, None));
    assert!(result["coverage"]["unread"].as_array().unwrap().contains(&json!("small.py")));
}

#[tokio::test]
async fn a_dry_run_shows_the_parts_the_seats_and_the_cost() {
    let (program, _) = on_branch();
    let shown =
        program.run(&["review", "--dry-run", "--seat", "Privacy", "--seat", "tester"]).await.ok().stdout;
    assert_has(
        shown,
        &[
            "Part 1, ",
            "by privacy, tester\n  app/files.py",
            "Cost: about $0.0",
            "worst case $",
            "ceiling is $25.00",
        ],
    );
}

#[tokio::test]
async fn what_is_past_a_limit_is_refused_with_the_limit_and_the_remedy() {
    let (program, repository) = on_branch();
    let refused = async |program: &Program, arguments: &[&str], input: &str, said: &[&str]| {
        let output = program.run_with_input(&[&["review", "--dry-run"], arguments].concat(), input).await;
        assert_eq!(output.code, 1, "{}", output.stderr);
        assert_has(output.stderr, said);
    };
    let tiny = program.with(&[("MODEL_CONTEXT_TOKENS", "2048")]);
    refused(&tiny, &[], "", &["leaves no room for the subject", "SQUAD_MCP_MODEL_CONTEXT_TOKENS"]).await;
    refused(&program.with(&[WINDOW]), &["-"], &code("long", 30_000), &["more than 1000 readings"]).await;
    let many: String =
        (0..=MAX_FILES).map(|file| format!("--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-a\n+b\n")).collect();
    refused(&program, &["-"], &many, &["over the limit of 20000 files"]).await;
    repository.write("dump.sql", "x".repeat(MAX_FILE_BYTES));
    refused(&program, &[], "", &["\"dump.sql\" is over the limit of 8 MiB", "linguist-generated"]).await;
}

#[tokio::test]
async fn a_piped_diff_may_be_larger_than_any_one_file_and_is_stored_whole() {
    let line = format!("+{}\n", "word ".repeat(200));
    let diff: String = (0..3)
        .map(|file| format!("--- /dev/null\n+++ b/{file}.txt\n@@ -0,0 +1,3000 @@\n{}", line.repeat(3_000)))
        .collect();
    let program = Program::new().with(&[("MODEL_CONTEXT_TOKENS", "2000000"), ("PRICE_INPUT_PER_MTOK", "0")]);
    let editor = program.editor(&[]).await;
    std::fs::write(program.folder().join("all.diff"), diff).unwrap();
    let started = editor.data("squad_review", json!({ "paths": ["all.diff"] })).await;
    let ended = editor.data("squad_cancel", json!({ "runId": started["runId"] })).await;
    assert_eq!(ended["coverage"]["unread"], json!(["0.txt", "1.txt", "2.txt"]));
}
