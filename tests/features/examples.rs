//! The library's examples, against a scripted model.

use std::{env::consts::EXE_SUFFIX, fs, path::Path, process::Stdio, sync::Arc};

use axum::{body::Body, response::Response};
use futures::StreamExt;
use reqwest::Url;
use serde_json::json;
use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
    sync::Notify,
};

use super::support::{
    assert_in_order, assert_lacks, data_in, held_back, instructions_in, patiently, write_files,
};
use crate::harness::{
    PAYMENTS, assert_has,
    loopback::{Loopback, delta, events, finish, streamed},
    process::{Output, Program},
};

/// Starts an example in the folder of `program`, and with its variables.
fn start_example(program: &Program, name: &str, arguments: &[&str]) -> Child {
    let folder = Path::new(env!("CARGO_BIN_EXE_squad-mcp")).with_file_name("examples");
    let example = folder.join(format!("{name}{EXE_SUFFIX}"));
    assert!(
        example.exists(),
        "{} is missing; run `cargo build --examples`, or `cargo test` with no target named",
        example.display()
    );
    let template = program.command(&[]);
    let variables = template.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut command = Command::new(example);
    command.args(arguments).current_dir(program.folder()).env_clear().envs(variables);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.kill_on_drop(true).spawn().unwrap()
}

async fn output_of(child: Child) -> Output {
    let output = patiently(child.wait_with_output()).await.unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub async fn run_example(program: &Program, name: &str, arguments: &[&str]) -> Output {
    output_of(start_example(program, name, arguments)).await
}

#[tokio::test]
async fn basic_prints_the_artifact_the_verdict_and_the_cost_and_leaves_no_files() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model);
    let stdout = run_example(&program, "basic", &[]).await.ok().stdout;

    let (artifact, cost) =
        stdout.rsplit_once("\nVerdict: Some(Go), for $").unwrap_or_else(|| panic!("no Go in:\n{stdout}"));
    assert_in_order(
        artifact,
        &["## Squad Researcher", "Findings of researcher.", "## Council Verdict", "Rehearse"],
    );
    let dollars: f64 = cost.trim_end().parse().unwrap();
    assert!(dollars > 0.0, "{cost}");
    assert_eq!(cost, format!("{dollars:.2}\n"));
    assert_has(data_in(&model.received()[0]), &[PAYMENTS]);
    assert_eq!(fs::read_dir(program.folder()).unwrap().count(), 0);
}

#[tokio::test]
async fn basic_prints_a_stop_as_a_verdict_not_as_an_error() {
    let block = json!({
        "verdict": "Block",
        "risk": "High",
        "blockingIssues": ["There is no rollback."],
        "conditions": [],
        "followUps": [],
        "rationale": "As planned.",
    });
    let model = Loopback::model(move |request, _| {
        request.step().ends_with(":ballot").then(|| streamed(&block.to_string()))
    })
    .await;
    let program = Program::new().with_model(&model);
    let output = run_example(&program, "basic", &[]).await.ok();
    assert_in_order(&output.stdout, &["There is no rollback.", "\nVerdict: Some(Stop)"]);
}

/// What stands between each `marker` and the next full stop.
fn phrases_after<'a>(text: &'a str, marker: &str) -> Vec<&'a str> {
    text.split(marker).skip(1).filter_map(|rest| rest.split('.').next()).collect()
}

#[tokio::test]
async fn keyed_asks_the_default_team_and_each_one_that_a_connection_string_names() {
    let model = Loopback::start(|request, _| {
        let instructions = instructions_in(request);
        let speakers = phrases_after(&instructions, "You speak for ");
        streamed(&format!("Advice from {}.", speakers.first().unwrap_or(&"the cast")))
    })
    .await;
    let program = Program::new().with_model(&model);
    let [edge, shop] = ["edge", "shop"].map(|name| {
        let prompt = format!("You speak for the {name} team.");
        let files =
            [("agents/advisor/agent.yaml", "name: advisor\n"), ("agents/advisor/prompt.md", prompt.as_str())];
        write_files(&program.folder().join(name), &files)
    });
    let mut shop_url = Url::parse("squad://localhost").unwrap();
    shop_url.query_pairs_mut().append_pair("teamRoot", &shop);
    let program = program
        .with_variable("ConnectionStrings__squad-edge", &edge)
        .with_variable("ConnectionStrings__shop", shop_url.as_str())
        .with_variable("ConnectionStrings__orders", "Data Source=orders.db");
    let output = run_example(&program, "keyed", &[]).await.ok();

    let printed = format!("\n{}", output.stdout);
    let mut answers = Vec::new();
    for section in printed.split("\n# ").skip(1) {
        let mut speakers = phrases_after(section, "Advice from ");
        speakers.dedup();
        answers.push((section.lines().next().unwrap(), speakers));
    }
    assert_eq!(
        answers,
        [("default", vec!["the cast"]), ("edge", vec!["the edge team"]), ("shop", vec!["the shop team"])]
    );
}

#[tokio::test]
async fn own_token_sends_the_token_in_its_file_in_place_of_the_configured_key() {
    let model = Loopback::start(|_, _| streamed("Cache at the edge.")).await;
    let program = Program::new().with_model(&model).with(&[("MODEL_API_KEY", "fixed")]);
    let file = program.folder().join("token");
    fs::write(&file, "secret-token\n").unwrap();
    let output = run_example(&program, "own_token", &[file.to_str().unwrap()]).await.ok();

    assert_has(&output.stdout, &["Cache at the edge."]);
    let calls = model.received();
    assert_eq!(calls.len(), 1);
    assert_eq!(calls[0].headers["authorization"], "Bearer secret-token");
    assert!(!calls[0].headers.contains_key("api-key"));
    assert_lacks(&output.stdout, &["secret-"]);
    assert_lacks(&output.stderr, &["secret-"]);
}

#[tokio::test]
async fn own_token_names_a_token_file_that_is_missing_and_calls_no_model() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model);
    let output = run_example(&program, "own_token", &[]).await;
    assert_eq!(output.code, 1);
    assert_has(output.stderr, &["token.txt"]);
    assert!(model.received().is_empty());
}

/// The first answer does not end until `shown` is notified.
fn answer_in_two_parts(number: usize, shown: Arc<Notify>) -> Response {
    let release = async move {
        if number == 1 {
            shown.notified().await;
        }
    };
    let beginning = events(&[delta(&format!("Answer {number} begins"))], false);
    let ending = held_back(release, events(&[delta(" and ends."), finish("stop")], true));
    beginning
        .map(|body| Body::from_stream(body.into_data_stream().chain(ending.into_body().into_data_stream())))
}

#[tokio::test]
async fn streaming_prints_text_before_the_model_has_finished_and_names_each_specialist() {
    let shown = Arc::new(Notify::new());
    let awaited = shown.clone();
    let model = Loopback::model(move |request, count| {
        request.body["response_format"].is_null().then(|| answer_in_two_parts(count + 1, awaited.clone()))
    })
    .await;
    let program = Program::new().with_model(&model);
    let mut child = start_example(&program, "streaming", &[]);

    let mut early = Vec::<u8>::new();
    while !early.ends_with(b"Answer 1 begins") {
        let byte = patiently(child.stdout.as_mut().unwrap().read_u8()).await;
        early.push(byte.expect("the example ended before it printed the first words"));
    }
    shown.notify_one();
    let output = output_of(child).await.ok();
    let stdout = format!("{}{}", String::from_utf8(early).unwrap(), output.stdout);

    let answers: Vec<&str> = stdout
        .lines()
        .filter_map(|line| line.split_once("Answer ").map(|(_, rest)| rest))
        .filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
        .collect();
    assert_eq!(answers, ["1 begins and ends.", "2 begins and ends.", "3 begins and ends."]);
    assert_has(&stdout, &["E1-S1 Rehearse"]);
    assert_lacks(&stdout, &["\"epics\"", "starts again"]);
    let started: Vec<&str> =
        output.stderr.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(" starts]")).collect();
    assert_eq!(started, ["Squad Researcher", "Squad Lead", "Squad Reviewer", "Squad Product Owner"]);
}
