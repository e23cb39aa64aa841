//! The Copilot CLI as the model, with a shell script in its place.

#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, path::Path, sync::Arc, time::Duration};

use squad_model_cli::{Cli, ModelCli};
use squad_ports::{
    async_trait,
    contract::{self, Scene, Stage},
    provider::ModelProvider,
};
use tempfile::TempDir;

use crate::{
    features::{
        foreign_casts::CREW,
        support::{assert_in_order, assert_lacks, assert_line, write_files},
    },
    harness::{
        assert_has,
        process::{Output, Program},
    },
};

const QUESTION: &str = "Why are the database queues slow?";
/// Records how it was started, in files beside itself.
const RECORDER: &str = r#"#!/bin/sh
here=${0%/*}
printf '%s\n' "$@" > "$here/arguments"
env > "$here/environment"
cat > "$here/input"
"#;

/// A program whose `copilot` lies in its folder, and runs `ending` after `RECORDER`.
fn with_copilot(ending: &str) -> Program {
    let program = Program::new();
    let script = program.folder().join("copilot");
    fs::write(&script, format!("{RECORDER}{ending}\n")).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    program.with(&[("MODEL_BACKEND", "copilot"), ("COPILOT_PATH", script.to_str().unwrap())])
}

fn recorded(program: &Program, name: &str) -> String {
    fs::read_to_string(program.folder().join(name)).unwrap()
}

async fn ask(program: &Program) -> Output {
    let cast = write_files(&program.folder().join("team"), CREW);
    program.run(&["run", "--cast", &cast, QUESTION]).await
}

#[tokio::test]
async fn copilot_gets_the_prompt_on_standard_input_and_no_permission_or_setting() {
    let program = with_copilot("echo 'An index is missing — add it.'")
        .with(&[("MODEL_DEPLOYMENT", "large")])
        .with_variable("COPILOT_ALLOW_ALL", "true");
    assert_has(ask(&program).await.ok().stdout, &["An index is missing — add it."]);

    assert_in_order(&recorded(&program, "input"), &[QUESTION, "I own the engine room."]);
    let arguments = recorded(&program, "arguments");
    assert_lacks(&arguments, &["--allow", "--yolo", "--autopilot", "--add-dir", "engine room", "queues"]);
    for flag in ["--available-tools=none", "--deny-tool=shell", "--deny-tool=write", "--model=large"] {
        assert!(arguments.lines().any(|argument| argument == flag), "{flag} is not in:\n{arguments}");
    }
    assert_lacks(&recorded(&program, "environment"), &["SQUAD_MCP_", "COPILOT_ALLOW_ALL"]);
}

#[tokio::test]
async fn a_copilot_that_fails_fails_the_run_and_says_what_to_do() {
    let output = ask(&with_copilot("echo 'Not signed in.' >&2; exit 1")).await;
    assert_eq!(output.code, 1);
    let printed = format!("{}{}", output.stdout, output.stderr);
    assert_line(&printed, &["copilot login", "Not signed in."]);
}

#[tokio::test]
async fn a_copilot_that_is_not_there_fails_the_run_and_says_what_to_do() {
    let program = with_copilot("");
    fs::remove_file(program.folder().join("copilot")).unwrap();
    let output = ask(&program).await;
    assert_eq!(output.code, 1);
    let printed = format!("{}{}", output.stdout, output.stderr);
    assert_has(printed, &["install the Copilot CLI, or set SQUAD_MCP_COPILOT_PATH"]);
}

#[tokio::test]
async fn a_relative_path_to_copilot_starts_at_the_working_folder() {
    // Copilot itself is started in the temporary folder.
    let elsewhere = TempDir::new().unwrap();
    let program = with_copilot("echo Findings.")
        .with(&[("COPILOT_PATH", "./copilot")])
        .with_variable("TMPDIR", elsewhere.path().to_str().unwrap());
    program.run(&["run", "Research caching"]).await.ok();
}

#[tokio::test]
async fn with_a_token_copilot_gets_a_home_that_is_thrown_away() {
    let program = with_copilot("mkdir \"$COPILOT_HOME\" && echo Findings.")
        .with_variable("COPILOT_GITHUB_TOKEN", "dummy");
    ask(&program).await.ok();
    let environment = recorded(&program, "environment");
    let home = environment.lines().find_map(|line| line.strip_prefix("COPILOT_HOME=")).unwrap();
    assert!(!Path::new(home).exists());

    let signed_in = with_copilot("echo Findings.");
    ask(&signed_in).await.ok();
    assert_lacks(&recorded(&signed_in, "environment"), &["COPILOT_HOME"]);
}

struct Script(Program);

#[async_trait]
impl Stage for Script {
    async fn set(&mut self, scene: Scene) -> Option<Arc<dyn ModelProvider>> {
        self.0 = with_copilot(&match scene {
            Scene::Answers => format!("printf %s '{}'", Scene::ANSWER),
            Scene::IgnoresLimit => "yes and so on".into(),
            Scene::RefusesKey => "echo 'Not signed in.' >&2; exit 1".into(),
            Scene::BreaksOff => "echo Half; exit 1".into(),
            Scene::StaysSilent => "sleep 600".into(),
            // It prints text alone, with no count and no status.
            _ => return None,
        });
        let mut options = super::programs::options(Cli::Copilot, self.0.folder().join("copilot"));
        options.timeout = Duration::from_secs(if scene == Scene::StaysSilent { 3 } else { 60 });
        Some(Arc::new(ModelCli::new(options).unwrap()))
    }

    fn requests(&self) -> Vec<String> {
        vec![recorded(&self.0, "input")]
    }
}

#[tokio::test]
async fn copilot_keeps_the_contract_as_far_as_plain_text_can() {
    contract::model_provider(&mut Script(Program::new())).await;
}

#[tokio::test]
async fn a_program_gets_its_own_key_and_no_other_models() {
    let file = "default: mine\nmodels:\n  mine: { api: copilot-cli, program: ../copilot, keyEnv: MINE }\n  \
        other: { api: openai, endpoint: http://127.0.0.1:9, model: x, keyEnv: OTHER }";
    let program = super::support::with_models(&with_copilot("echo Findings."), file);
    ask(&program.with_variable("MINE", "my-token").with_variable("OTHER", "their-key")).await.ok();
    assert_has(recorded(&program, "environment"), &["COPILOT_GITHUB_TOKEN=my-token"]);
    assert_lacks(&recorded(&program, "environment"), &["their-key"]);
}
