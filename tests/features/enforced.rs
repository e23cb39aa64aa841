//! Enforced runs: the caller's model writes each output, and the server keeps the order and counts the votes.

use serde_json::{Value, json};

use crate::harness::{
    PAYMENTS, assert_has,
    editor::Editor,
    json::{assert_includes, pluck},
    process::Program,
};

const SEATS: [&str; 4] = ["3-architect", "3-security", "3-cost-manager", "3-product-owner"];

fn ballot(verdict: &str, blocking_issues: &[&str], conditions: &[&str]) -> String {
    let ballot = json!({
        "verdict": verdict,
        "risk": "Low",
        "blockingIssues": blocking_issues,
        "conditions": conditions,
        "followUps": [],
        "rationale": "As planned.",
    });
    ballot.to_string()
}

fn approval() -> String {
    ballot("Approve", &[], &[])
}

fn enforced_request() -> Value {
    json!({ "request": PAYMENTS, "enforce": true })
}

#[track_caller]
fn due(result: &Value) -> Value {
    pluck(&result["dueSteps"], "step")
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
fn assert_lacks(result: &Value, keys: &[&str]) {
    for key in keys {
        assert!(result.get(*key).is_none(), "{key} is in {result:#}");
    }
}

/// A server and one run on it.
struct Run {
    editor: Editor,
    id: String,
}

impl Run {
    /// Also gives the result that started it.
    async fn start(program: &Program) -> (Self, Value) {
        let editor = program.editor(&[]).await;
        let started = editor.data("squad_run", enforced_request()).await;
        let id = text(&started["runId"]).to_owned();
        (Self { editor, id }, started)
    }

    async fn at_council(program: &Program) -> Self {
        let (run, _) = Self::start(program).await;
        let planned = run.hand_in_all(&["1-researcher", "2-lead"], "Findings.").await;
        assert_eq!(due(&planned), json!(SEATS));
        run
    }

    async fn hand_in(&self, step: &str, output: &str) -> Value {
        self.editor.data("squad_continue", json!({ "runId": self.id, "step": step, "output": output })).await
    }

    /// Hands in the same output for each step, and gives the last result.
    async fn hand_in_all(&self, steps: &[&str], output: &str) -> Value {
        let mut result = Value::Null;
        for step in steps {
            result = self.hand_in(step, output).await;
        }
        result
    }

    /// The message of a `squad_continue` that must fail with `code`.
    async fn refuses(&self, code: &str, mut arguments: Value) -> String {
        arguments["runId"] = json!(self.id);
        let result = self.editor.call("squad_continue", arguments).await;
        assert!(result.is_error, "not refused: {}", result.text);
        assert_eq!(result.data["error"]["code"], code, "{}", result.text);
        text(&result.data["error"]["message"]).to_owned()
    }

    async fn status(&self) -> Value {
        self.editor.data("squad_status", json!({ "runId": self.id })).await
    }

    async fn status_text(&self) -> String {
        self.editor.call("squad_status", json!({ "runId": self.id })).await.text
    }

    async fn cancel(&self) -> Value {
        self.editor.data("squad_cancel", json!({ "runId": self.id })).await
    }
}

#[tokio::test]
async fn a_ballot_that_was_given_stays_readable_after_a_cancel() {
    let program = Program::new();
    let run = Run::at_council(&program).await;
    let waiting = run.hand_in("3-security", &ballot("Block", &["Keys are logged."], &[])).await;
    assert!(!waiting.to_string().contains("Keys are logged."), "the other seats have yet to vote");
    assert_lacks(&run.cancel().await, &["verdict"]);
    assert_has(run.status_text().await, &["## Ballots given", "there is no verdict", "Keys are logged."]);
}

#[tokio::test]
async fn each_step_comes_with_its_persona_input_and_format_and_a_go_leads_to_a_backlog() {
    let program = Program::new();
    let (run, started) = Run::start(&program).await;
    assert_includes(&started, json!({ "mode": "delegated", "performer": "host", "outcome": "paused" }));
    assert_lacks(&started, &["verdict"]);
    let first = &started["dueSteps"][0];
    assert_includes(first, json!({ "step": "1-researcher", "role": "researcher" }));
    assert_includes(first, json!({ "agent": "Squad Researcher", "duty": "research" }));
    assert_has(text(&first["input"]), &[PAYMENTS]);
    let persona = run.editor.rpc("resources/read", json!({ "uri": first["personaUri"] })).await;
    assert_has(text(&persona["result"]["contents"][0]["text"]), &[text(&first["persona"])]);
    let parts = ["step", "persona", "input", "answerFormat"].map(|key| text(&first[key]));
    assert_has(run.status_text().await, &parts);

    run.refuses("step_not_due", json!({ "output": "A repeated call." })).await;
    let research = json!({
        "runId": run.id,
        "step": "researcher",
        "output": "Refunds are untested.",
        "feedback": "Mind the weekend.",
    });
    let planning = run.editor.data("squad_continue", research).await;
    assert_has(text(&planning["dueSteps"][0]["input"]), &["Refunds are untested.", "Mind the weekend."]);
    run.hand_in("lead", "Rehearse first.").await;
    let backwards: Vec<&str> = SEATS.into_iter().rev().collect();
    let judged = run.hand_in_all(&backwards, &approval()).await;
    assert_includes(&judged, json!({ "verdict": "Go", "outcome": "paused" }));
    run.hand_in("4-tester", "Sound.").await;

    let epic = json!({ "title": "Migration", "stories": [{ "title": "Rehearse" }] });
    let backlog = json!({ "summary": "Move the payments.", "epics": [epic] }).to_string();
    let done = run.hand_in("5-product-owner", &backlog).await;
    assert_includes(&done, json!({ "outcome": "completed", "verdict": "Go" }));
    assert_lacks(&done, &["dueSteps", "usage"]);
    assert_eq!(pluck(&done["backlog"]["workItems"], "title"), json!(["Migration", "Rehearse"]));
    let mut rest = text(&done["artifact"]);
    for part in ["Refunds are untested.", "Rehearse first.", "Verdict: Go", "Sound."] {
        assert_has(rest, &[part]);
        rest = rest.split_once(part).unwrap().1;
    }
    assert_has(text(&done["message"]), &["outputs come from the host"]);
    assert_has(run.status_text().await, &["outputs come from the host"]);
}

#[tokio::test]
async fn no_seat_can_be_skipped_or_vote_twice_and_a_block_ends_the_run() {
    let program = Program::new();
    let run = Run::at_council(&program).await;
    run.refuses("step_not_due", json!({ "output": approval() })).await;
    let before = run.hand_in_all(&["3-architect", "3-cost-manager", "3-product-owner"], &approval()).await;
    assert_eq!(due(&before), json!(["3-security"]));
    assert_lacks(&before, &["verdict"]);
    assert!(!text(&before["dueSteps"][0]["input"]).contains("As planned"), "a seat votes alone");
    for step in ["4-tester", "3-architect"] {
        let message = run.refuses("step_not_due", json!({ "step": step, "output": approval() })).await;
        assert_has(message, &["3-security"]);
    }
    run.refuses("invalid_argument", json!({ "step": "3-security" })).await;
    for output in [" ".to_owned(), "x".repeat(256 * 1024 + 1)] {
        run.refuses("invalid_argument", json!({ "step": "3-security", "output": output })).await;
    }
    assert_eq!(run.status().await, before);

    let stopped = run.hand_in("3-security", &ballot("Block", &["No rollback"], &[])).await;
    assert_includes(&stopped, json!({ "outcome": "completed", "verdict": "Stop" }));
    assert_lacks(&stopped, &["dueSteps", "backlog"]);
    let statuses = pluck(&stopped["steps"], "status");
    assert!(statuses.as_array().unwrap().ends_with(&[json!("skipped"), json!("skipped")]), "{statuses}");
    assert_has(text(&stopped["artifact"]), &["No rollback"]);
    run.refuses("wrong_state", json!({ "step": "4-tester", "output": "Sound." })).await;
}

#[tokio::test]
async fn an_unreadable_ballot_is_asked_for_once_more_and_then_counts_as_stop() {
    for (second, verdict) in [(approval(), "Go"), ("Still fine.".to_owned(), "Stop")] {
        let program = Program::new();
        let run = Run::at_council(&program).await;
        run.hand_in_all(&SEATS[1..], &approval()).await;
        let again = run.hand_in("3-architect", "Looks fine to me.").await;
        assert_eq!(due(&again), json!(["3-architect"]));
        assert_lacks(&again, &["verdict"]);
        assert_has(text(&again["dueSteps"][0]["answerFormat"]), &["could not be read"]);
        assert_eq!(run.hand_in("3-architect", &second).await["verdict"], verdict);
    }
}

#[tokio::test]
async fn a_run_outlives_its_process_shows_in_the_runs_command_and_can_be_cancelled() {
    let program = Program::new();
    let mut run = Run::at_council(&program).await;
    let before = run.hand_in("3-security", &ballot("Conditional", &[], &["Rehearse the rollback"])).await;
    run.editor.child.kill().await.unwrap();

    run.editor = program.editor(&[]).await;
    assert_eq!(run.status().await, before);
    let others = ["3-architect", "3-cost-manager", "3-product-owner"];
    assert_eq!(due(&before), json!(others));
    let judged = run.hand_in_all(&others, &approval()).await;
    assert_eq!(judged["verdict"], "Go-With-Conditions");
    assert_eq!(due(&judged), json!(["4-tester"]));
    assert_has(judged["conditions"].to_string(), &["Rehearse the rollback"]);

    let listed = program.run(&["runs", "list", "--json"]).await.ok().json();
    assert_includes(
        &listed[0],
        json!({ "runId": run.id, "outcome": "paused", "performer": "host", "verdict": "Go-With-Conditions" }),
    );
    let shown = program.run(&["runs", "show", run.id.as_str()]).await.ok();
    assert_has(shown.stdout, &["the caller's own model wrote the outputs"]);
    let cancelled = run.cancel().await;
    assert_eq!(cancelled["outcome"], "cancelled");
    assert_lacks(&cancelled, &["dueSteps"]);
}

#[tokio::test]
async fn unfinished_runs_are_capped_and_cancelling_one_makes_room() {
    let program = Program::new();
    let (run, _) = Run::start(&program).await;
    for _ in 1..100 {
        run.editor.data("squad_run", enforced_request()).await;
    }
    assert_eq!(run.editor.refusal("squad_run", enforced_request()).await, "held_run_cap");
    run.cancel().await;
    assert_eq!(run.editor.data("squad_run", enforced_request()).await["outcome"], "paused");
}
