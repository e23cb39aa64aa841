//! The Copilot CLI as the model, with a shell script in its place.

#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt};

use tempfile::TempDir;

use super::{
    foreign_casts::CREW,
    support::{assert_in_order, assert_lacks, assert_line, write_files},
};
use crate::harness::{
    assert_has,
    process::{Output, Program},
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

    assert_in_order(&recorded(&program, "input"), &["I own the engine room.", QUESTION]);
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
