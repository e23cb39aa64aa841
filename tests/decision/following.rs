//! `review --since`: what is fixed, what is still open and what is new.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;
use crate::{
    features::support::{assert_in_order, assert_lacks, assert_line},
    harness::{
        assert_has,
        json::{assert_includes, pluck},
        loopback::Loopback,
        process::{Output, Program},
        repository::Repository,
    },
    review::support::*,
};

const MENDED: &str = "return send_file(safe_join(ROOT, name))";
const LOGS: &str = "log(name)";

/// A branch whose first review raised the blocker `Hole` and the condition `Logs`.
struct Stopped {
    program: Program,
    repository: Repository,
    files: TempDir,
    first: Value,
    hole: String,
    logs: String,
}

impl Stopped {
    async fn new() -> Self {
        let (program, repository) = on_branch();
        let raised = vec![
            titled("Hole", finding("blocker", APP, HOLE)),
            titled("Logs", finding("condition", APP, LOGS)),
        ];
        let output = review(&program, &security_raises(raised).await, &[]).await;
        assert_eq!(output.code, 3, "{}", output.stderr);
        let first = output.json();
        let (hole, logs) = (id_of(&first, "Hole"), id_of(&first, "Logs"));
        Self { program, repository, files: tempfile::tempdir().unwrap(), first, hole, logs }
    }

    fn run_id(&self) -> &str {
        self.first["runId"].as_str().unwrap()
    }

    fn mend_hole(&self) {
        self.repository.commit(&[(APP, &UNSAFE.replace(HOLE, MENDED))]);
    }

    fn saved(&self, bytes: impl AsRef<[u8]>) -> String {
        let path = self.files.path().join("last review.json");
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    }

    /// On a store that knows nothing, as in CI.
    async fn job(&self, model: &Loopback, last: &Value) -> Output {
        let store = tempfile::tempdir().unwrap();
        let fresh = self.program.with(&[("RUN_STATE_DIR", store.path().to_str().unwrap())]);
        review(&fresh, model, &["--head", "HEAD", "--since", &self.saved(last.to_string())]).await
    }

    async fn since_last(&self, model: &Loopback) -> Output {
        review(&self.program, model, &["--since", "last"]).await
    }
}

#[tokio::test]
async fn in_ci_a_branch_goes_stop_partly_mended_and_then_go() {
    let branch = Stopped::new().await;
    branch.mend_hole();
    let model = rechecking(
        vec![fixed(&branch.hole, APP, MENDED)],
        vec![titled("Name", finding("note", APP, "def download():"))],
    )
    .await;
    let second = branch.job(&model, &branch.first).await;
    assert_eq!(second.code, 4, "{}", second.stderr);
    let second = second.json();
    let since = json!({ "runId": branch.run_id(), "fixed": [branch.hole], "open": [branch.logs], "new": [id_of(&second, "Name")] });
    assert_includes(&second, json!({ "verdict": "Go-With-Conditions", "since": since }));
    assert_includes(
        titled_in(&second, "Hole"),
        json!({ "status": "fixed", "evidence": { "path": APP, "line": 8, "quote": MENDED } }),
    );
    assert_includes(
        titled_in(&second, "Logs"),
        json!({ "status": "open", "line": 7, "severity": "condition" }),
    );
    assert_has(
        &prompts(&model, "tester")[0],
        &[&branch.hole, &branch.logs, "Because of Hole.", "whose quote is gone"],
    );

    branch.repository.commit(&[(APP, &UNSAFE.replace(HOLE, MENDED).replace("    log(name)\n", ""))]);
    let model = rechecking(vec![fixed(&branch.logs, "", "")], vec![]).await;
    let third = branch.job(&model, &second).await.ok().json();
    assert_includes(
        &third,
        json!({ "verdict": "Go", "since": { "fixed": [branch.logs], "open": [], "new": [] } }),
    );
    assert_lacks(&all_prompts(&model), &[&branch.hole]);
}

#[tokio::test]
async fn silence_and_an_invented_fix_close_nothing() {
    let branch = Stopped::new().await;
    let hole = branch.hole.as_str();
    let unchanged = branch
        .job(&rechecking(vec![fixed(hole, APP, "def download():")], vec![]).await, &branch.first)
        .await
        .json();
    assert_has(titled_in(&unchanged, "Hole")["followUp"].as_str().unwrap(), &["nothing has changed"]);
    branch.repository.commit(&[("README.md", "# Shop\n")]);
    let claims = [
        ("silence", vec![], "No seat showed"),
        ("an invented quote", vec![fixed(hole, APP, "name = sanitize(name)")], "no evidence"),
        ("the fault itself", vec![fixed(hole, APP, HOLE)], "no evidence"),
        ("a part of the fault", vec![fixed(hole, APP, "os.path.join(ROOT, name)")], "no evidence"),
        ("a removed line", vec![fixed(hole, APP, MENDED)], "no evidence"),
        ("a bracket", vec![fixed(hole, APP, "()")], "no evidence"),
        ("no quote while the code stands", vec![fixed(hole, APP, "")], "no evidence"),
        (
            "both answers",
            vec![fixed(hole, APP, "def download():"), json!({ "id": hole, "fixed": false })],
            "not fixed",
        ),
    ];
    for (case, earlier, why) in claims {
        let output = branch.job(&rechecking(earlier, vec![]).await, &branch.first).await;
        assert_eq!(output.code, 3, "{case}: {}", output.stdout);
        assert_has(titled_in(&output.json(), "Hole")["followUp"].as_str().unwrap(), &[why]);
    }
    branch.mend_hole();
    for earlier in [vec![], vec![fixed(hole, APP, "name = sanitize(name)")]] {
        let result = branch.job(&rechecking(earlier, vec![]).await, &branch.first).await.json();
        let open = titled_in(&result, "Hole");
        assert_includes(open, json!({ "status": "open", "severity": "blocker", "earlierQuote": HOLE }));
        assert_eq!((&result["verdict"], open.get("line"), open.get("quote")), (&json!("Stop"), None, None));
        let later = branch.job(&rechecking(vec![fixed(hole, "", "")], vec![]).await, &result).await;
        assert_eq!(later.code, 4, "the code is still known to be gone");
    }
}

#[tokio::test]
async fn a_fix_does_not_count_if_another_seat_objects_or_never_answers() {
    let branch = Stopped::new().await;
    branch.repository.commit(&[("README.md", "# Shop\n")]);
    let flawed =
        json!({ "findings": [{ "severity": "?" }], "earlier": [{ "id": branch.hole, "fixed": false }] });
    let objections = [
        (flawed, 3),
        (json!({ "findings": [], "earlier": [{ "id": branch.hole, "fixed": false }] }), 3),
        (raises(&[finding("note", APP, HOLE)]), 3),
        (json!("No."), 1),
    ];
    for (answer, code) in objections {
        let claim = json!({ "findings": [], "earlier": [fixed(&branch.hole, "app/paths.py", "def inside(root, name):")] });
        let model = board(move |role, request| match role {
            "security" => Some(claim.clone()),
            _ if answer.is_object() && request.instructions().contains("could not be read") => None,
            _ => Some(answer.clone()),
        })
        .await;
        let output = branch.job(&model, &branch.first).await;
        assert_eq!(output.code, code, "{}", output.stdout);
        let result = output.json();
        assert_includes(
            &result["findings"][0],
            json!({ "id": branch.hole, "status": "open", "severity": "blocker" }),
        );
    }
}

#[tokio::test]
async fn code_that_has_moved_or_is_not_read_is_not_gone() {
    let branch = Stopped::new().await;
    let model = rechecking(vec![fixed(&branch.hole, "", "")], vec![]).await;
    branch.repository.commit(&[(APP, SAFE), ("app/moved.py", &format!("def serve(name):\n    {HOLE}\n"))]);
    let moved = branch.job(&model, &branch.first).await.json();
    assert_includes(
        titled_in(&moved, "Hole"),
        json!({ "status": "open", "path": "app/moved.py", "line": 2 }),
    );

    for paths in [&["app/paths.py"][..], &["app/paths.py", ".gitignore"]] {
        let other = review(&branch.program, &model, &[paths, &["--since", branch.run_id()]].concat()).await;
        assert_eq!(titled_in(&other.json(), "Hole")["status"], "open");
    }
    let piped = async |hunk: &str| {
        let arguments = ["review", "-", "--format", "json", "--since", branch.run_id()];
        let output = branch
            .program
            .with_model(&model)
            .run_with_input(
                &arguments,
                &format!(
                    "--- a/{APP}
+++ b/{APP}
{hunk}"
                ),
            )
            .await;
        titled_in(&output.json(), "Hole")["status"].clone()
    };
    assert_eq!(
        piped(
            "@@ -1 +1 @@
-from flask import request
+import flask
"
        )
        .await,
        "open"
    );
    assert_eq!(
        piped(&format!(
            "@@ -8 +8 @@
-    {HOLE}
+    abort(404)
"
        ))
        .await,
        "fixed"
    );

    branch.repository.commit(&[("app/moved.py", "def serve(name):\n    abort(404)\n")]);
    assert_eq!(titled_in(&branch.job(&model, &branch.first).await.json(), "Hole")["status"], "fixed");
}

#[tokio::test]
async fn a_file_can_add_an_open_finding_and_never_close_one() {
    let branch = Stopped::new().await;
    let with_status = |status: &str| {
        let mut edited = branch.first.clone();
        edited["verdict"] = "Go".into();
        edited["findings"][0]["status"] = status.into();
        edited
    };
    let (silent, strict) =
        (content_board().await, security_raises(vec![finding("blocker", APP, HOLE)]).await);
    assert_eq!(branch.job(&silent, &with_status("waived")).await.code, 3);
    assert_eq!(branch.job(&strict, &with_status("fixed")).await.code, 3);
    for mut edited in [with_status("fixed"), json!({ "runId": branch.run_id(), "findings": [] })] {
        let added = json!({ "id": "F-0123456789AB", "severity": "condition", "title": "Added", "line": 3, "quote": "made up", "path": APP });
        edited["findings"].as_array_mut().unwrap().push(added);
        let with_store =
            review(&branch.program, &silent, &["--since", &branch.saved(edited.to_string())]).await.json();
        assert_eq!(with_store["since"]["open"], json!([branch.hole, "F-0123456789ab", branch.logs]));
        assert_eq!(titled_in(&with_store, "Added").get("line"), None);
    }
}

#[tokio::test]
async fn a_file_is_read_as_people_save_it_and_a_wrong_one_is_named() {
    let branch = Stopped::new().await;
    let (model, text) = (content_board().await, format!("{:#}\n", branch.first).replace('\n', "\r\n"));
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(review(&branch.program, &model, &["--since", &branch.saved(bytes)]).await.code, 3);
    }
    let many = Vec::from_iter(
        (0..201).map(|n| json!({ "id": format!("F-{n:012}"), "severity": "blocker", "title": "x" })),
    );
    let calls = model.received().len();
    for (text, cause) in [
        (String::new(), "it is empty"),
        ("# Review\n\nStop".into(), "not the JSON of a review"),
        (text[..text.len() / 2].into(), "not the JSON of a review"),
        (json!({ "version": "2.1.0", "runs": [] }).to_string(), "missing field `findings`"),
        (json!({ "findings": many }).to_string(), "at most 200 findings"),
    ] {
        let output = review(&branch.program, &model, &["--since", &branch.saved(text)]).await;
        assert_eq!(output.code, 2, "{cause}");
        assert_has(output.stderr, &[cause]);
    }
    assert_has(review(&branch.program, &model, &["--since", "gone.json"]).await.stderr, &["gone.json"]);
    assert_has(review(&on_branch().0, &model, &["--since", "last"]).await.stderr, &["no earlier review"]);
    assert_eq!(model.received().len(), calls);
}

#[tokio::test]
async fn the_first_run_learns_what_became_of_its_conditions_and_keeps_its_verdict() {
    let branch = Stopped::new().await;
    let run = async |arguments: &[&str]| branch.program.run(arguments).await;
    branch.since_last(&content_board().await).await;
    branch.mend_hole();
    let model = rechecking(vec![fixed(&branch.hole, APP, MENDED)], vec![]).await;
    let record = branch.program.with_model(&model).run(&["review", "--since", "last"]).await.stdout;
    assert_in_order(
        &record,
        &[
            "Go-With-Conditions",
            "1 fixed, 1 still open, 0 new",
            "Condition: Logs",
            "Still open:",
            "Fixed blocker: Hole",
            MENDED,
        ],
    );

    let open = run(&["conditions", "list", "--json"]).await.ok().json();
    assert_eq!(pluck(&open, "id"), json!([branch.logs]));
    let third = open[0]["runId"].as_str().unwrap();
    let audit = run(&["runs", "show", third, "--json"]).await.json()["audit"].take();
    let decided =
        json!({ "action": "decided", "verdict": "Go-With-Conditions", "conditions": [branch.logs] });
    assert_includes(&audit, json!([decided, { "action": "fixed", "conditions": [branch.hole] }]));
    let sarif = run(&["runs", "export", third, "--format", "sarif"]).await.json();
    assert_includes(
        &sarif["runs"][0]["results"],
        json!([{ "ruleId": branch.logs, "baselineState": "unchanged" }]),
    );

    run(&[
        "conditions",
        "close",
        &third[..8],
        &branch.logs.to_lowercase(),
        "--reason",
        "The logger escapes it",
    ])
    .await
    .ok();
    assert_eq!(run(&["conditions", "list", "--json"]).await.json(), json!([]));
    let first = run(&["review", "--resume", branch.run_id(), "--format", "json"]).await;
    assert_eq!(first.code, 3);
    let closures = json!([
        { "status": "fixed", "closure": { "runId": third } },
        { "status": "fixed", "closure": { "comment": "The logger escapes it" } },
    ]);
    assert_includes(&first.json(), json!({ "verdict": "Stop", "findings": closures }));
    assert_line(
        &run(&["conditions", "list", branch.run_id(), "--all"]).await.stdout,
        &[&branch.hole, "blocker", "fixed", "Hole"],
    );

    let afresh = review(&branch.program, &content_board().await, &["--since", branch.run_id()]).await;
    assert_eq!(afresh.code, 3, "this subject may lack the fix that another review found");
}

#[tokio::test]
async fn an_operators_waiver_holds_in_later_reviews_until_the_finding_is_raised_higher() {
    let branch = Stopped::new().await;
    // The waivers name the first run, as its tickets do.
    branch.since_last(&content_board().await).await;
    for id in [&branch.hole, &branch.logs] {
        branch
            .program
            .run(&["conditions", "waive", branch.run_id(), id, "--comment", "Internal only"])
            .await
            .ok();
    }
    let again = security_raises(vec![titled("Hole", finding("blocker", APP, HOLE))]).await;
    let second = branch.since_last(&again).await.ok().json();
    assert_includes(
        titled_in(&second, "Hole"),
        json!({ "status": "waived", "closure": { "comment": "Internal only" } }),
    );
    assert!(prompts(&again, "challenger").is_empty());
    assert_eq!(branch.job(&again, &second).await.code, 3, "a waiver does not travel in a file");

    let higher = security_raises(vec![titled("Logs", finding("blocker", APP, LOGS))]).await;
    let third = branch.since_last(&higher).await.json();
    assert_includes(
        &third,
        json!({ "verdict": "Stop", "since": { "open": [branch.logs], "waived": [branch.hole] } }),
    );
}

#[tokio::test]
async fn last_is_the_last_review_of_this_branch_even_after_a_rebase() {
    let branch = Stopped::new().await;
    branch.repository.git(&["checkout", "--quiet", "-b", "other", "main"]);
    branch.repository.commit(&[("README.md", "# Shop\n")]);
    review(&branch.program, &content_board().await, &[]).await.ok();
    branch.repository.git(&["checkout", "--quiet", "main"]);
    branch.repository.commit(&[("LICENSE", "MIT\n")]);
    branch.repository.git(&["checkout", "--quiet", "-b", "third"]);
    branch.repository.commit(&[(APP, &SAFE.replace("404", "403"))]);
    assert_has(branch.since_last(&content_board().await).await.stderr, &["no earlier review"]);
    branch.repository.git(&["checkout", "--quiet", "feature"]);
    branch.repository.git(&["rebase", "--quiet", "main"]);
    assert_eq!(branch.since_last(&content_board().await).await.json()["since"]["runId"], branch.run_id());
}

#[tokio::test]
async fn a_councils_condition_is_closed_by_a_review_in_an_editor() {
    let program = Program::new();
    let council = board(|role, request| {
        (request.step().ends_with("ballot") && role == "security").then(|| blocks(PUBLIC, &[]))
    })
    .await;
    let stop = program.with_model(&council).run(&["run", PASSPORTS, "--council", "--json"]).await.json();
    let id = id_of(&stop, PUBLIC);

    let editor = program.editor(&[]).await;
    let text = "Scans go to a bucket of their own, which only the identity service can read.";
    assert_eq!(
        editor.refusal("squad_review", json!({ "request": "Again", "since": "last" })).await,
        "invalid_argument"
    );
    let started = editor
        .data("squad_review", json!({ "subject": text, "subjectName": "plan.md", "since": stop["runId"] }))
        .await;
    for step in pluck(&started["dueSteps"], "step").as_array().unwrap() {
        let handle = json!({ "runId": started["runId"], "step": step });
        assert_has(editor.call("squad_step", handle).await.text, &[&id, PUBLIC, "`earlier`"]);
        let output = json!({ "findings": [], "earlier": [fixed(&id, "plan.md", "only the identity service can read")] });
        editor
            .data("squad_continue", json!({ "runId": started["runId"], "step": step, "output": output }))
            .await;
    }
    let result = editor.data("squad_status", json!({ "runId": started["runId"] })).await;
    assert_includes(&result, json!({ "verdict": "Go", "since": { "fixed": [id] } }));
    let earlier = editor.data("squad_status", json!({ "runId": stop["runId"] })).await;
    assert_includes(&earlier, json!({ "verdict": "Stop", "findings": [{ "id": id, "status": "fixed" }] }));
}

#[tokio::test]
async fn a_finding_keeps_its_id_through_a_rename_and_is_listed_once_however_often_it_is_raised() {
    let branch = Stopped::new().await;
    let raising = async |path| security_raises(vec![titled("Hole", finding("blocker", path, HOLE))]).await;
    review(&branch.program, &raising(APP).await, &[]).await;
    let listed = async || pluck(&branch.program.run(&["conditions", "list", "--json"]).await.json(), "id");
    assert_eq!(listed().await, json!([branch.hole, branch.logs]));

    branch.repository.git(&["mv", APP, "app/serve.py"]);
    let renamed = branch.since_last(&raising("app/serve.py").await).await.json();
    assert_includes(
        &renamed["findings"],
        json!([{ "id": branch.hole, "path": "app/serve.py", "followUp": "It was raised again." }]),
    );
    assert_eq!(listed().await, json!([branch.hole, branch.logs]));
}

#[tokio::test]
async fn a_follow_up_that_fails_breaks_no_chain_and_loses_no_finding() {
    let branch = Stopped::new().await;
    branch.mend_hole();
    let new = raises(&[titled("Name", finding("condition", APP, "def download():"))]);
    let broken =
        board(move |role, _| Some(if role == "security" { new.clone() } else { json!("No.") })).await;
    assert_eq!(branch.since_last(&broken).await.code, 1);

    let third =
        branch.since_last(&rechecking(vec![fixed(&branch.hole, APP, MENDED)], vec![]).await).await.json();
    assert_includes(
        &third["since"],
        json!({ "runId": branch.run_id(), "fixed": [branch.hole], "open": [id_of(&third, "Name"), branch.logs] }),
    );
    let open = branch.program.run(&["conditions", "list", "--json"]).await.json();
    assert_eq!(pluck(&open, "runId"), json!([third["runId"], third["runId"]]));
}

#[tokio::test]
async fn a_line_of_the_fault_is_no_evidence_and_a_removed_check_is_fixed_by_its_return() {
    let (program, repository) = on_branch();
    let guard = "if not inside(ROOT, name):";
    let raised = vec![
        titled("Both", finding("blocker", APP, &format!("{LOGS}\n{HOLE}"))),
        titled("Guard", finding("blocker", APP, guard)),
    ];
    let first = review(&program, &security_raises(raised).await, &[]).await.json();
    let (both, removed) = (id_of(&first, "Both"), id_of(&first, "Guard"));

    repository
        .commit(&[(APP, &SAFE.replace("    return", &format!("    log(other)\n    {HOLE}\n    return")))]);
    let silent = review(&program, &content_board().await, &["--since", "last"]).await.json();
    assert_includes(titled_in(&silent, "Guard"), json!({ "earlierQuote": guard, "removed": true }));
    let model = rechecking(vec![fixed(&both, APP, HOLE), fixed(&removed, APP, guard)], vec![]).await;
    let third = review(&program, &model, &["--since", "last"]).await.json();
    assert_includes(&third["since"], json!({ "fixed": [removed], "open": [both] }));
}

#[tokio::test]
async fn a_waiver_does_not_pass_to_a_new_copy_of_its_line() {
    let (program, repository) = on_branch();
    let line = "name = request.args[\"name\"]";
    let model = security_raises(vec![finding("blocker", APP, line)]).await;
    let first = review(&program, &model, &[]).await.json();
    let waive = [
        "conditions",
        "waive",
        first["runId"].as_str().unwrap(),
        &id_of(&first, "Path traversal"),
        "--reason",
        "Old code",
    ];
    program.run(&waive).await.ok();
    review(&program, &model, &["--since", "last"]).await.ok();
    repository.commit(&[(APP, &format!("def upload():\n    {line}\n\n{UNSAFE}"))]);
    assert_eq!(review(&program, &model, &["--since", "last"]).await.code, 3);
}
