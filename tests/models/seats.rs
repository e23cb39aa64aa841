//! Named models: one for each seat, chosen by a board or a flag, and tried by `doctor`.

use std::fs;

use serde_json::{Value, json};
use squad_model_api::Protocol;

use super::support::{any_api, protocol_of, with_models};
use crate::{
    features::support::{assert_lacks, assert_line, write_files},
    harness::{
        assert_has,
        issuer::{Issuer, token},
        json::assert_includes,
        loopback::{Loopback, delta, events, finish, refused},
        model::ballot,
        process::Program,
        product::Api,
        repository::Repository,
    },
    program::replicas::operator,
    review::support::{APP, HOLE, SAFE, UNSAFE, finding, raises},
};

const BOARD: &str = "models:\n  security: claude\n  challenger: GPT\n";

fn three_models(url: &str) -> String {
    format!(
        "default: local
models:
  local: {{ api: openai, endpoint: {url}/v1, model: small, price: {{ input: 0, output: 0 }}, contextTokens: 32768, maxOutputTokens: 2000 }}
  claude: {{ api: anthropic, endpoint: {url}, model: sonnet, keyEnv: CLAUDE_KEY, price: {{ input: 10, output: 20 }} }}
  gpt:
    api: responses
    endpoint: {url}/v1
    model: big
    keyEnv: GPT_KEY
    price: {{ input: 100, cachedInput: 10, cacheWrite: 200, output: 400 }}
    reasoningEffort: high
"
    )
}

/// A branch with a hole in it, whose base has `BOARD`. It has no keys yet.
fn company(service: &Loopback) -> Program {
    let program = Program::new();
    Repository::branched(program.folder(), &[(APP, SAFE), ("squad.yml", BOARD)]).commit(&[(APP, UNSAFE)]);
    with_models(&program, three_models(&service.url))
}

fn with_keys(program: &Program) -> Program {
    program.with_variable("CLAUDE_KEY", "key-of-claude").with_variable("GPT_KEY", "key-of-gpt")
}

async fn service() -> Loopback {
    any_api(|request| {
        (request.step() == "security:findings").then(|| raises(&[finding("blocker", APP, HOLE)]))
    })
    .await
}

#[tokio::test]
async fn each_seat_is_called_on_its_own_model_with_its_own_key_limit_and_prices() {
    let service = service().await;
    let program = with_keys(&company(&service));
    let output = program.run(&["review"]).await;
    assert_eq!(output.code, 3, "{}", output.stderr);

    let call = |step: &str| service.received().into_iter().find(|request| request.step() == step).unwrap();
    let [tester, security, challenger] =
        ["tester:findings", "security:findings", "challenger:challenge"].map(call);
    assert_eq!(
        [&tester, &security, &challenger].map(protocol_of),
        [Protocol::Chat, Protocol::Messages, Protocol::Responses]
    );
    assert!(!tester.headers.contains_key("authorization"));
    assert!(
        security.headers["x-api-key"] == "key-of-claude"
            && challenger.headers["authorization"] == "Bearer key-of-gpt"
    );
    assert_eq!([&tester.body["max_tokens"], &security.body["max_tokens"]], [2_000, 16_384]);

    let listed = program.run(&["runs", "list", "--json"]).await.ok().json();
    let shown =
        program.run(&["runs", "show", listed[0]["runId"].as_str().unwrap(), "--json"]).await.ok().json();
    // Of 900 tokens in, 600 were read from the cache and 100 written to it; 250 came out.
    let claude = (200.0 * 10.0 + 600.0 * 1.0 + 100.0 * 12.5 + 250.0 * 20.0) / 1e6;
    let gpt = (200.0 * 100.0 + 600.0 * 10.0 + 100.0 * 200.0 + 250.0 * 400.0) / 1e6;
    let step = |model: &str, id: &str, cost: f64| json!({ "model": model, "costUsd": cost, "calls": [{ "model": "prod-2026", "responseId": id, "cachedInputTokens": 600 }] });
    assert_includes(
        &shown["plan"],
        json!([
            step("default", "chatcmpl-1", 0.0),
            step("claude", "msg_1", claude),
            step("gpt", "resp_1", gpt)
        ]),
    );

    let sent =
        format!("{}\n\n{}", tester.body["messages"][0]["content"].as_str().unwrap(), tester.user_message());
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, sent.as_bytes());
    let digits: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(shown["plan"][0]["calls"][0]["promptDigest"], format!("sha256:{digits}"));
}

#[tokio::test]
async fn a_missing_key_or_model_refuses_only_a_review_that_needs_it_and_before_any_call() {
    let service = service().await;
    let program = company(&service).with_variable("CLAUDE_KEY", "key-of-claude");
    let keyless = program.run(&["review"]).await;
    assert_line(&keyless.stderr, &["challenger has no model to call", "GPT_KEY, which is not set"]);

    let renamed = with_models(&program, three_models(&service.url).replace("claude:", "claud:"));
    for command in [&["review"][..], &["board", "check"], &["run", "Research caching"]] {
        let output = renamed.run(command).await;
        assert_eq!(output.code, 1);
        assert_line(&output.stderr, &["line 2: there is no model `claude`", "the nearest is `claud`"]);
    }
    assert_eq!((keyless.code, service.received().len()), (1, 0));

    let program = with_models(&program, three_models(&service.url));
    program.run(&["run", "Research caching"]).await.ok();
}

#[tokio::test]
async fn an_editor_does_a_review_whatever_models_the_board_names() {
    let program = Program::new();
    Repository::branched(program.folder(), &[(APP, SAFE), ("squad.yml", BOARD)]).commit(&[(APP, UNSAFE)]);
    let started = program.editor(&[]).await.call("squad_review", json!({ "base": "main" })).await;
    assert_eq!(started.data["dueSteps"].as_array().map(Vec::len), Some(2), "{}", started.text);
}

#[tokio::test]
async fn the_subject_is_cut_for_the_smallest_window_and_a_dry_run_gives_each_models_prices() {
    let service = service().await;
    let program = company(&service);
    fs::write(program.folder().join("big.py"), crate::review::support::code("big", 1_500)).unwrap();
    let parts = async |model| {
        program.run(&["review", "--dry-run", "--format", "json", "--model", model]).await.ok().json()["parts"]
            .as_array()
            .unwrap()
            .len()
    };
    assert!(parts("local").await > 1 && parts("claude").await == 1);
    let planned = program.run(&["review", "--dry-run"]).await.ok().stdout;
    assert_has(
        planned,
        &[
            "Prices of claude (security): $10.00 in and $20.00 out",
            "Prices of local (tester): $0.00",
            "`gpt` needs its key in GPT_KEY",
        ],
    );
}

#[tokio::test]
async fn a_vendor_is_used_only_when_it_is_named_and_with_its_usual_variables() {
    let service = service().await;
    let (program, _repository) = crate::review::support::on_branch();
    let bare = program.run(&["review", "--model", "openai/gpt-x"]).await;
    assert_has(bare.stderr, &["`gpt-x` needs its key in OPENAI_API_KEY"]);
    assert_has(program.run(&["review", "--model", "claude"]).await.stderr, &["the nearest is `claude-cli`"]);

    let program = program
        .with_variable("OPENAI_API_KEY", "key-of-openai")
        .with_variable("OPENAI_BASE_URL", &format!("{}/v1", service.url))
        .with_variable("ANTHROPIC_API_KEY", "key-of-anthropic")
        .with_variable("ANTHROPIC_BASE_URL", &service.url);
    let unnamed = program.run(&["review"]).await;
    assert_has(
        &unnamed.stderr,
        &["squad-mcp review --model openai/NAME", "squad-mcp review --model anthropic/NAME"],
    );
    assert_lacks(&unnamed.stderr, &["key-of"]);
    assert_eq!((unnamed.code, service.received().len()), (1, 0));

    for (model, path, header, key) in [
        ("openai/gpt-x", "/v1/chat/completions", "authorization", "Bearer key-of-openai"),
        ("responses/gpt-x", "/v1/responses", "authorization", "Bearer key-of-openai"),
        ("anthropic/claude-x", "/v1/messages", "x-api-key", "key-of-anthropic"),
    ] {
        assert_eq!(program.run(&["review", "--model", model]).await.code, 3);
        let last = service.received().pop().unwrap();
        assert!(
            last.uri == path
                && last.headers[header] == key
                && model.ends_with(last.body["model"].as_str().unwrap())
        );
    }
}

#[tokio::test]
async fn doctor_tries_each_model_once_and_says_what_is_wrong_with_each() {
    let service = service().await;
    let output = company(&service).with_variable("CLAUDE_KEY", "key-of-claude").run(&["doctor"]).await;
    assert_line(&output.stdout, &["ok", "local answered as prod-2026", "900 tokens in and 250 out"]);
    assert_line(&output.stdout, &["ok", "claude answered"]);
    assert_line(&output.stdout, &["FAIL", "gpt:", "GPT_KEY"]);
    assert_eq!((output.code, service.received().len()), (1, 2));

    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 4_096, "completion_tokens": 9 } });
    let cramped = Loopback::start(move |_, _| {
        events(&[delta(&ballot("Approve", &[])), finish("stop"), usage.clone()], true)
    })
    .await;
    assert_line(
        &Program::new().with_model(&cramped).run(&["doctor"]).await.stdout,
        &["FAIL", "OLLAMA_CONTEXT_LENGTH"],
    );
}

#[tokio::test]
async fn an_approval_is_bound_to_the_model_of_every_seat() {
    let service = service().await;
    let issuer = Issuer::start().await;
    let program = with_keys(&company(&service)).with_sign_in(&issuer).with(&[("BOARD_FILE", "squad.yml")]);
    let first = program.serve().await;
    let run = first.call(&token(json!({})), "squad_review", json!({ "subject": "A plan." })).await.run_id();
    let path = format!("/admin/runs/{run}");
    assert_eq!(first.get(&operator(), &path).await.json["model"], "small, sonnet, big");
    drop(first);

    let second = with_models(&program, three_models(&service.url).replace("model: big", "model: bigger"))
        .serve()
        .await;
    second.admin(&operator(), "approve", &run).await;
    let held: Value = second.get(&operator(), &path).await.json;
    assert_includes(&held, json!({ "outcome": "held", "hold": 2, "model": "small, sonnet, bigger" }));
    assert!(service.received().is_empty());
}

#[tokio::test]
async fn the_library_takes_a_models_file_and_keeps_its_own_token_from_those_models() {
    let service = service().await;
    let folder = tempfile::TempDir::new().unwrap();
    write_files(folder.path(), &[("models.yml", &three_models(&service.url))]);
    let builder = || {
        squad_mcp::SquadAgent::builtin()
            .models_file(folder.path().join("models.yml"))
            .setting("CLAUDE_KEY", "key-of-claude")
            .token("mine")
    };
    let own = builder().model(format!("{}/v1", service.url), "own");
    for (builder, model, has_token) in
        [(builder(), "small", false), (builder().named_model("claude"), "sonnet", false), (own, "own", true)]
    {
        let squad = builder.build().unwrap();
        squad.run("Research caching options", &squad.create_session()).await.unwrap();
        let last = service.received().pop().unwrap();
        assert_eq!(
            (&last.body["model"], last.headers.contains_key("authorization")),
            (&json!(model), has_token)
        );
    }
}

#[tokio::test]
async fn a_review_does_not_move_to_the_files_default_unasked() {
    let service = Loopback::model(|_, count| (count == 0).then(|| refused(401, json!({})))).await;
    let entry = |name| format!("  {name}: {{ api: openai, endpoint: {}, model: {name} }}\n", service.url);
    let (program, _repository) = crate::review::support::on_branch();
    let program =
        with_models(&program, format!("default: hosted\nmodels:\n{}{}", entry("hosted"), entry("local")));
    let failed = program.run(&["review", "--model", "local", "--format", "json"]).await;
    let run = failed.json()["runId"].as_str().unwrap().to_owned();
    assert_has(failed.stderr, &[&format!("--resume {run} --model local")]);
    assert_has(
        program.run(&["review", "--resume", &run]).await.stderr,
        &["was on the model local", "--model"],
    );
    program.run(&["review", "--resume", &run, "--model", "local"]).await.ok();
    assert!(service.received().iter().all(|request| request.body["model"] == "local"));
}
