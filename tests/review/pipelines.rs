//! The GitHub Action, against a stand-in for GitHub, and the GitLab job.

use std::{
    collections::HashMap,
    fs,
    sync::{Arc, Mutex},
};

use axum::{Json, http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};
use tokio::process::Command;

use super::support::*;
use crate::harness::{
    assert_has, checkout,
    loopback::Loopback,
    process::{Output, binary},
    repository::Repository,
};

const BOT: &str = "github-actions[bot]";
const TITLE: &str = "--dry-run $(touch ran) `touch ran` \"; touch ran";

fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(checkout().join(path)).unwrap()).unwrap()
}

async fn shell(
    repository: &Repository,
    model: &Loopback,
    script: &str,
    variables: HashMap<String, String>,
) -> Output {
    let output = Command::new("bash")
        .args(["-e", "-c", script])
        .current_dir(&repository.root)
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", binary().parent().unwrap().display()))
        .envs([
            ("SQUAD_MCP_MODEL_ENDPOINT", format!("{}/v1", model.url)),
            ("SQUAD_MCP_MODEL_DEPLOYMENT", "scripted".into()),
            ("SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS", "50000".into()),
        ])
        .envs(variables)
        .output()
        .await
        .unwrap();
    assert!(!repository.root.join("ran").exists());
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// The comments of the pull request 7 of `acme/shop`.
struct GitHub {
    server: Loopback,
    comments: Arc<Mutex<Vec<Value>>>,
}

impl GitHub {
    /// A page is full of other people's comments, each posing as ours.
    async fn start() -> Self {
        let theirs =
            |id| json!({ "id": id, "user": { "login": "someone" }, "body": "<!-- squad-mcp review -->\nGo" });
        let comments = Arc::new(Mutex::new(Vec::from_iter((0..100).map(theirs))));
        let state = comments.clone();
        let server = Loopback::start(move |request, _| {
            let mut comments = state.lock().unwrap();
            let path = request.uri.strip_prefix("/repos/acme/shop/issues/").unwrap();
            match (request.method.as_str(), path) {
                ("GET", _) => {
                    let page: usize =
                        path.strip_prefix("7/comments?per_page=100&page=").unwrap().parse().unwrap();
                    return Json(json!(comments.chunks(100).nth(page - 1).unwrap_or_default()))
                        .into_response();
                }
                _ if request.headers["authorization"] != "Bearer may-write" => {
                    return StatusCode::FORBIDDEN.into_response();
                }
                ("POST", "7/comments") => {
                    let id = comments.len();
                    comments
                        .push(json!({ "id": id, "user": { "login": BOT }, "body": request.body["body"] }));
                }
                ("PATCH", _) => {
                    comments[path["comments/".len()..].parse::<usize>().unwrap()]["body"] =
                        request.body["body"].clone()
                }
                _ => return StatusCode::NOT_FOUND.into_response(),
            }
            Json(json!({})).into_response()
        })
        .await;
        Self { server, comments }
    }

    fn our_comment(&self) -> String {
        let comments = self.comments.lock().unwrap();
        assert_eq!(comments.len(), 101);
        comments[100]["body"].as_str().unwrap().into()
    }

    /// Runs the action's review step as the runner would. Also gives the step's summary and outputs.
    async fn run_action(
        &self,
        repository: &Repository,
        model: &Loopback,
        with: &[(&str, &str)],
    ) -> (Output, String) {
        let action = yaml("action.yml");
        let mut context = HashMap::from([
            ("github.event.pull_request.base.sha".to_owned(), repository.id("main")),
            ("github.event.pull_request.head.sha || github.sha".into(), repository.id("HEAD")),
            ("github.event.pull_request.number".into(), "7".into()),
            ("github.token".into(), "may-write".into()),
        ]);
        let evaluate = |value: &Value, context: &HashMap<String, String>| {
            let text = value.as_str().unwrap();
            text.strip_prefix("${{ ")
                .map_or(text.into(), |rest| context[rest.strip_suffix(" }}").unwrap()].clone())
        };
        for (name, input) in action["inputs"].as_object().unwrap() {
            context.insert(format!("inputs.{name}"), evaluate(&input["default"], &context));
        }
        context.insert("inputs.binary".into(), binary().display().to_string());
        context.extend(with.iter().map(|(name, value)| (format!("inputs.{name}"), value.to_string())));

        let step = &action["runs"]["steps"][1];
        let temporary = tempfile::tempdir().unwrap();
        let written = temporary.path().join("written");
        let own = step["env"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name.clone(), evaluate(value, &context)));
        let runner = [
            ("GITHUB_ACTION_PATH", checkout().display().to_string()),
            ("GITHUB_API_URL", self.server.url.clone()),
            ("GITHUB_REPOSITORY", "acme/shop".into()),
            ("GITHUB_STEP_SUMMARY", written.display().to_string()),
            ("GITHUB_OUTPUT", written.display().to_string()),
            ("RUNNER_TEMP", temporary.path().display().to_string()),
        ];
        let variables = own.chain(runner.map(|(name, value)| (name.into(), value))).collect();
        let output = shell(repository, model, step["run"].as_str().unwrap(), variables).await;
        (output, fs::read_to_string(written).unwrap())
    }
}

#[tokio::test]
#[ignore = "needs curl and jq"]
async fn the_action_carries_open_findings_from_one_job_to_the_next() {
    let (_program, repository) = on_branch();
    let (github, cache) = (GitHub::start().await, tempfile::tempdir().unwrap());
    let file = cache.path().join("findings.json");
    let job = async |model: Loopback| {
        github.run_action(&repository, &model, &[("findings-file", file.to_str().unwrap())]).await.0.code
    };
    assert_eq!(job(security_raises(vec![finding("blocker", APP, HOLE)]).await).await, 3);
    assert_eq!(job(board(|_, _| Some(json!("No."))).await).await, 1);
    assert_eq!(job(content_board().await).await, 3);
    assert_has(github.our_comment(), &["0 fixed, 1 still open, 0 new"]);

    let id = serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["findings"][0]["id"].take();
    repository.commit(&[(APP, &UNSAFE.replace("os.path.join", "safe_join"))]);
    let fixed = json!({ "findings": [], "earlier": [{ "id": id, "fixed": true }] });
    assert_eq!(job(board(move |_, _| Some(fixed.clone())).await).await, 0);
    assert_has(github.our_comment(), &["Verdict: Go.", "1 fixed, 0 still open, 0 new"]);
}

#[tokio::test]
#[ignore = "needs curl and jq"]
async fn the_action_keeps_one_comment_up_to_date_and_exits_as_the_review_does() {
    let (_program, repository) = on_branch();
    let github = GitHub::start().await;
    let strict = security_raises(vec![finding("blocker", APP, HOLE)]).await;
    let (output, written) =
        github.run_action(&repository, &strict, &[("request", TITLE), ("sarif-file", "out.sarif")]).await;
    assert_eq!((output.code, strict.received().len()), (3, 3), "{}", output.stderr);
    assert_has(output.stdout, &["::error file=app/files.py,line=8"]);
    assert_has(written, &["**Verdict: Stop.**", "verdict=Stop"]);
    assert_has(github.our_comment(), &["**Verdict: Stop.**", HOLE]);
    assert_has(all_prompts(&strict), &[TITLE]);
    assert_has(fs::read_to_string(repository.root.join("out.sarif")).unwrap(), &["squadFindingId/v1"]);

    let long = |number| titled(&format!("{number} {}", "word ".repeat(380)), finding("condition", APP, ""));
    let wordy = security_raises((0..40).map(long).collect()).await;
    assert_eq!(
        github
            .run_action(&repository, &wordy, &[("allow-conditions", "true"), ("seats", "security, privacy")])
            .await
            .0
            .code,
        0
    );
    let comment = github.our_comment();
    assert!(comment.chars().count() < 65_536 && comment.ends_with("The rest is in the summary of the job."));

    for with in [("base", "nowhere"), ("binary", "/nowhere")] {
        assert_eq!(github.run_action(&repository, &content_board().await, &[]).await.0.code, 0);
        assert_has(github.our_comment(), &["**Verdict: Go.**"]);
        assert_ne!(github.run_action(&repository, &strict, &[with]).await.0.code, 0);
        assert_has(github.our_comment(), &["**No verdict.**"]);
    }

    let (from_fork, _) = github.run_action(&repository, &strict, &[("token", "read-only")]).await;
    assert_eq!(from_fork.code, 3);
    assert_has(from_fork.stdout, &["::warning::The comment could not be written"]);
}

#[tokio::test]
#[ignore = "needs actionlint and shellcheck"]
async fn the_action_and_the_workflows_pass_actionlint() {
    let folder = tempfile::tempdir().unwrap();
    let repository = Repository::init(folder.path());
    let ours = |path| fs::read_to_string(checkout().join(path)).unwrap();
    repository.write("action.yml", ours("action.yml"));
    repository.write(
        ".github/workflows/review.yml",
        ours("host/ci/github-workflow.yml").replace("uses: OWNER/squad-mcp@COMMIT", "uses: ./"),
    );
    repository.write(".github/workflows/release.yml", ours(".github/workflows/release.yml"));
    let scripts = ["review", "install", "package"].map(|name| checkout().join(format!("host/ci/{name}.sh")));
    for (linter, arguments) in [("actionlint", vec![]), ("shellcheck", scripts.into())] {
        let linted = Command::new(linter).args(arguments).current_dir(&folder).output().await.unwrap();
        assert!(
            linted.status.success(),
            "{}",
            String::from_utf8_lossy(&[linted.stdout, linted.stderr].concat())
        );
    }
}

#[tokio::test]
async fn the_gitlab_job_keeps_the_record_and_the_exit_code() {
    let (_program, repository) = on_branch();
    let job = &yaml("host/ci/gitlab-ci.yml")["review"];
    let script: Vec<&str> =
        job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    let temporary = tempfile::tempdir().unwrap();
    let variables = [
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA".into(), repository.id("main")),
        ("CI_MERGE_REQUEST_TITLE".into(), TITLE.into()),
        ("TMPDIR".into(), temporary.path().display().to_string()),
    ];
    let model = security_raises(vec![finding("condition", APP, HOLE)]).await;
    let output = shell(&repository, &model, &script.join("\n"), variables.into()).await;
    assert_eq!(json!(output.code), job["allow_failure"]["exit_codes"], "{}", output.stderr);
    assert_has(
        fs::read_to_string(repository.root.join("review.md")).unwrap(),
        &["**Verdict: Go-With-Conditions.**"],
    );
}
