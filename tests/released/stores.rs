//! Stores that the first release wrote open whole, and their work goes on. The files are never written again.

use std::{fs, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::harness::{
    PAYMENTS, assert_has, checkout,
    issuer::{Issuer, TENANT, token},
    json::{assert_includes, pluck},
    loopback::Loopback,
    process::Program,
    product::Api,
};

/// What follows the research in a run with no council.
const AFTER_RESEARCH: &[&str] = &["lead", "tester", "product-owner:backlog"];
/// Two of the four ballots were recorded, and two were in flight.
const AFTER_KILL: &[&str] =
    &["cost-manager:ballot", "product-owner:ballot", "tester", "product-owner:backlog"];
/// The first sitting set a condition, and the lead's revision was in flight.
const AFTER_FIRST_SITTING: &[&str] = &[
    "lead",
    "architect:ballot",
    "security:ballot",
    "cost-manager:ballot",
    "product-owner:ballot",
    "tester",
    "product-owner:backlog",
];

fn case(name: &str) -> PathBuf {
    checkout().join("tests/cases/released").join(name)
}

/// The id that the file `ids` gives under `name`.
fn id_in(ids: &str, name: &str) -> String {
    let ids: Value = serde_json::from_str(&fs::read_to_string(case(ids)).unwrap()).unwrap();
    ids[name].as_str().unwrap().into()
}

async fn import(program: &Program, export: &str) {
    program.run(&["store", "import", case(export).to_str().unwrap()]).await.ok();
}

async fn show(program: &Program, tenant: &str, run: &str) -> Value {
    program.run(&["runs", "show", run, "--tenant", tenant, "--json"]).await.ok().json()
}

#[tokio::test]
async fn an_editors_store_opens_and_its_work_goes_on() {
    let program = Program::new();
    let folder = program.folder().join(".squad-mcp");
    fs::create_dir(&folder).unwrap();
    fs::copy(case("store-1/squad.sqlite"), folder.join("squad.sqlite")).unwrap();
    let [finished, paused, workflow] =
        ["finished", "paused", "workflow"].map(|name| id_in("store-1.json", name));
    let editor = program.editor(&["--toolsets", "squad,workflow,team"]).await;

    let status = editor.data("squad_status", json!({ "runId": finished })).await;
    assert_includes(&status, json!({ "outcome": "completed", "verdict": "Go-With-Conditions" }));
    assert_has(program.run(&["runs", "show", &finished]).await.ok().stdout, &["Rehearse the rollback"]);

    let plan = json!({ "runId": paused, "step": "2-lead", "output": "The plan." });
    let next = editor.data("squad_continue", plan).await;
    assert_has(next["dueSteps"][0]["input"].as_str().unwrap(), &["Refunds are untested"]);

    let task = editor.data("get_next_task", json!({ "workflowId": workflow })).await;
    assert_eq!(task["task"]["status"], "in_progress");

    let inbox = editor.data("inbox_peek", json!({ "agent_id": "ann" })).await;
    assert_includes(&inbox["items"], json!([{ "message": { "body": "@ann add the index" } }]));
}

#[tokio::test]
async fn a_sealed_export_imports_with_its_runs_ballots_decisions_and_audit() {
    let program = Program::new().with(&[("RUN_ENCRYPTION_KEY_B64", &BASE64_STANDARD.encode([1_u8; 32]))]);
    import(&program, "export-1.jsonl").await;

    let listed = program.run(&["runs", "list", "--tenant", "home", "--json"]).await.ok().json();
    assert_eq!(pluck(&listed, "outcome"), json!(["completed", "failed", "rejected", "completed"]));
    for line in fs::read_to_string(case("export-1.runs.jsonl")).unwrap().lines() {
        let released: Value = serde_json::from_str(line).unwrap();
        let today = show(&program, "home", released["runId"].as_str().unwrap()).await;
        assert_includes(&today, released);
    }
}

/// A store left in the middle of its work. Each recorded step's text is `Recorded answer N.`, from zero.
///
/// The runs that must finish are local, so no approval binds them to the model's address.
struct Unfinished {
    program: Program,
    model: Loopback,
}

impl Unfinished {
    async fn import() -> Self {
        let model = Loopback::model(|_, _| None).await;
        let program = Program::new().with_model(&model);
        import(&program, "unfinished-1.jsonl").await;
        Self { program, model }
    }

    fn id(name: &str) -> String {
        id_in("unfinished-1.json", name)
    }

    /// Goes on with the run through any pauses, and gives it as it ends.
    async fn resume(&self, name: &str) -> Value {
        let run = Self::id(name);
        self.program.run_with_input(&["run", "--resume", &run], "\n\n\n").await.ok();
        let ended = show(&self.program, "local", &run).await;
        assert_eq!(ended["outcome"], "completed");
        ended
    }

    /// In any order, since steps run side by side.
    #[track_caller]
    fn assert_asked_only(&self, steps: &[&str]) {
        let mut asked = self.model.steps();
        let mut steps = steps.to_vec();
        asked.sort();
        steps.sort_unstable();
        assert_eq!(asked, steps);
    }

    fn first_prompt(&self) -> String {
        self.model.received()[0].body["messages"][1]["content"].as_str().unwrap().into()
    }
}

#[tokio::test]
async fn a_paused_a_failed_and_a_throttled_run_go_on_from_their_research() {
    for (name, outcome) in [("paused", "paused"), ("failed", "failed"), ("throttled", "running")] {
        let store = Unfinished::import().await;
        assert_eq!(show(&store.program, "local", &Unfinished::id(name)).await["outcome"], outcome);
        let ended = store.resume(name).await;
        store.assert_asked_only(AFTER_RESEARCH);
        assert_has(store.first_prompt(), &["Recorded answer 0."]);
        assert_has(ended["artifact"].as_str().unwrap(), &["Recorded answer 0.", "Findings of lead."]);
        assert_includes(&ended["usage"], json!({ "inputTokens": 4_000, "outputTokens": 1_000 }));
    }
}

#[tokio::test]
async fn a_run_killed_in_its_council_keeps_the_ballots_that_were_cast() {
    let store = Unfinished::import().await;
    let ended = store.resume("killed").await;
    store.assert_asked_only(AFTER_KILL);
    assert_eq!(ended["verdict"], "Go-With-Conditions");
    assert_has(ended["artifact"].as_str().unwrap(), &["Recorded answer 1.", "Rotate the keys"]);
    // Eight answers cost $0.08, and the two lost calls may have been billed.
    assert!(ended["usage"]["estimatedCostUsd"].as_f64().unwrap() > 0.1, "{}", ended["usage"]);
}

#[tokio::test]
async fn an_autonomous_run_killed_in_its_revision_revises_and_votes_again() {
    let store = Unfinished::import().await;
    let ended = store.resume("revising").await;
    store.assert_asked_only(AFTER_FIRST_SITTING);
    assert_has(store.first_prompt(), &["Recorded answer 1.", "Rehearse the rollback"]);
    assert_eq!(ended["verdict"], "Go");
}

#[tokio::test]
async fn a_worker_finds_the_interrupted_runs_and_no_others() {
    let store = Unfinished::import().await;
    store.program.run(&["worker", "--once"]).await.ok();
    store.assert_asked_only(&[AFTER_RESEARCH, AFTER_KILL, AFTER_FIRST_SITTING].concat());
    let listed = store.program.run(&["runs", "list", "--json"]).await.ok().json();
    assert_eq!(pluck(&listed, "outcome"), json!(["completed", "completed", "completed", "failed", "paused"]));
}

#[tokio::test]
async fn a_held_run_keeps_its_request_its_quote_and_its_audit() {
    let store = Unfinished::import().await;
    let held = show(&store.program, TENANT, &Unfinished::id("held")).await;
    // A hold lapses after a week.
    assert!(held["outcome"] == "held" || held["outcome"] == "cancelled", "{held}");
    let requester = json!({ "subject": "requester" });
    assert_includes(
        &held,
        json!({ "request": PAYMENTS, "requester": requester, "hold": 1, "worstCaseUsd": 3.565995 }),
    );
    assert_includes(&held["audit"][0], json!({ "action": "held", "by": "requester" }));
    store.assert_asked_only(&[]);
}

#[tokio::test]
async fn a_conversation_takes_another_turn() {
    let store = Unfinished::import().await;
    let issuer = Issuer::start().await;
    let server = store.program.with_sign_in(&issuer).with(&[("TOOLSETS", "conversation")]).serve().await;
    // Its exchange lapses after a day, so the question does not lean on it. The record is read either way.
    let question = json!({ "question": "Research the zebra cache again", "session_id": "zebra" });
    let answer = server.call(&token(json!({})), "query_agent_squad", question).await;
    assert_includes(&answer.data, json!({ "session_id": "zebra", "response": "Findings of researcher." }));
}

#[tokio::test]
async fn a_room_keeps_its_receipts_its_expiry_and_its_idempotency_keys() {
    let store = Unfinished::import().await;
    let issuer = Issuer::start().await;
    let server = store.program.with_sign_in(&issuer).with(&[("TOOLSETS", "team")]).serve().await;
    let token = token(json!({}));

    let counts = server.call(&token, "inbox_count", json!({ "agent_id": "ann" })).await.data;
    assert_includes(&counts, json!({ "total": 3, "unread": 1, "read": 1, "acked": 1 }));
    let inbox = server.call(&token, "inbox_peek", json!({ "agent_id": "ann" })).await.data;
    assert_includes(&inbox["items"], json!([{ "message": { "body": "@ann write the runbook" } }]));

    let runbook = json!({ "agent_id": "ann", "message_ids": pluck(&inbox["items"], "message_id") });
    assert!(!server.call(&token, "inbox_ack", runbook).await.is_error);
    let room = server.call(&token, "room_read_messages", json!({ "team_id": Unfinished::id("team") })).await;
    let ann = json!({ "actor": "ann" });
    assert_includes(
        &room.data["messages"],
        json!([
            { "seq": 1, "read_by": [ann, { "actor": "bob" }], "acked_by": [ann] },
            { "seq": 2, "read_by": [ann], "acked_by": [] },
            { "seq": 3, "read_by": [], "expires_at": "2026-12-25T18:50:23.701Z" },
            { "seq": 4, "read_by": [ann], "acked_by": [ann] },
        ]),
    );

    let repeated = json!({ "sender": "lea", "body": "@ann @bob add the index", "idempotency_key": "index" });
    assert_eq!(server.call(&token, "room_post_message", repeated).await.data["message"]["seq"], 1);
    let fresh = json!({ "sender": "lea", "body": "@bob review it" });
    assert_eq!(server.call(&token, "room_post_message", fresh).await.data["message"]["seq"], 5);
}
