//! How the GitHub Action gets its program, against a stand-in for a release.

use std::{fs, os::unix::fs::PermissionsExt};

use axum::{http::StatusCode, response::IntoResponse};
use tokio::process::Command;

use crate::{
    features::support::write_files,
    harness::{assert_has, checkout, loopback::Loopback},
};

const PROGRAM: &str = "#!/bin/sh\necho released\n";

/// The exit code and output of the step, and then what the program that it left says.
async fn install(reference: &str, served: &'static str) -> (Option<i32>, String) {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, PROGRAM.as_bytes());
    let checksum = String::from_iter(digest.as_ref().iter().map(|byte| format!("{byte:02x}"))) + "\n";
    let github = Loopback::start(move |request, _| {
        match request.uri.strip_prefix("/acme/squad-mcp/releases/download/v1.2.3/squad-mcp-Linux-X64") {
            Some("") => served.into_response(),
            Some(".sha256") => checksum.clone().into_response(),
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    })
    .await;
    let runner = tempfile::tempdir().unwrap();
    write_files(runner.path(), &[("cargo", "#!/bin/sh\necho \"cargo $1 in $PWD\"\n")]);
    fs::set_permissions(runner.path().join("cargo"), fs::Permissions::from_mode(0o755)).unwrap();
    let script = "bash \"$GITHUB_ACTION_PATH/host/ci/install.sh\"; code=$?; \"$RUNNER_TEMP/squad-mcp/bin/squad-mcp\"; exit $code";
    let output = Command::new("bash")
        .args(["-c", script])
        .current_dir(&runner)
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", runner.path().display()))
        .env("RUNNER_TEMP", runner.path())
        .env("GITHUB_ACTION_PATH", checkout())
        .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("GITHUB_SERVER_URL", &github.url)])
        .envs([("ACTION_REPOSITORY", "acme/squad-mcp"), ("ACTION_REF", reference)])
        .output()
        .await
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[tokio::test]
async fn at_a_tag_it_downloads_the_program_and_checks_it() {
    assert_eq!(install("v1.2.3", PROGRAM).await, (Some(0), "released\n".into()));
    let (code, said) = install("v1.2.3", "#!/bin/sh\necho altered\n").await;
    assert_eq!(code, Some(1));
    assert!(
        said.contains("does not match its checksum") && !said.contains("altered") && !said.contains("cargo")
    );
}

#[tokio::test]
async fn with_no_release_it_builds_its_own_source() {
    for reference in ["v9.9.9", "main", "0123456789012345678901234567890123456789", ""] {
        let (code, said) = install(reference, PROGRAM).await;
        assert_eq!(code, Some(0));
        assert_has(said, &[&format!("cargo install in {}", checkout().canonicalize().unwrap().display())]);
    }
}
