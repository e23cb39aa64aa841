//! Guided workflows, from a prompt to the final review.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use super::json_tools::{JsonTools, SignedIn, close, items, merged, serve_two_tenants};
use crate::harness::{
    assert_has,
    editor::Editor,
    issuer::{Issuer, OTHER_TENANT, TENANT},
    json::{assert_includes, pluck},
    process::Program,
};

const WORKFLOW_TOOLS: &[&str] = &["--toolsets", "workflow"];
const CLEAR: &str = "Add Google login using NextAuth and update navbar";
const EXPAND: &str = "expand_workflow_after_discovery";
const FINDING_FIELDS: [&str; 4] = ["evidence", "likelyCause", "confidence", "recommendedNextStep"];

fn findings() -> Value {
    json!({
        "evidence": ["The callback answers 401"],
        "likelyCause": "The cookie is dropped",
        "confidence": "high",
        "recommendedNextStep": "Set the cookie domain",
    })
}

fn discovery(recommended_default: &str) -> Value {
    let option = json!({ "name": "Magic links", "pros": ["Simple"], "cons": [], "recommended": true });
    json!({
        "projectType": "Next.js",
        "missingDecisions": [],
        "recommendedImplementationOptions": [option],
        "recommendedDefault": recommended_default,
        "requiresUserConfirmation": true,
    })
}

/// Calls that are bound to one workflow.
struct Workflow<'a> {
    editor: &'a Editor,
    started: Value,
}

impl<'a> Workflow<'a> {
    async fn start(editor: &'a Editor, prompt: &str) -> Self {
        Self { editor, started: editor.ok("start_workflow", json!({ "prompt": prompt })).await }
    }

    async fn start_in_mode(editor: &'a Editor, prompt: &str, mode: &str) -> Self {
        let arguments = json!({ "prompt": prompt, "collaborationMode": mode });
        Self { editor, started: editor.ok("start_workflow", arguments).await }
    }

    fn with_id(&self, arguments: Value) -> Value {
        merged(json!({ "workflowId": self.started["workflowId"] }), arguments)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.editor.ok(tool, self.with_id(arguments)).await
    }

    async fn status(&self) -> Value {
        self.call("get_workflow_status", json!({})).await
    }

    async fn next_task(&self) -> Value {
        self.call("get_next_task", json!({})).await
    }

    async fn final_review(&self) -> Value {
        self.call("final_review", json!({})).await
    }

    async fn expand(&self, approach: &str) -> Value {
        self.call(EXPAND, json!({ "selectedApproach": approach })).await
    }

    async fn submit(&self, task: &str, result: Value) -> Value {
        self.call("submit_task_result", json!({ "taskId": task, "result": result })).await
    }

    async fn review(&self, task: &str) -> Value {
        self.call("review_task_result", json!({ "taskId": task })).await
    }

    /// Submits `result` and gives its review.
    async fn hand_in(&self, task: &str, result: Value) -> Value {
        self.submit(task, result).await;
        self.review(task).await
    }

    /// The call must fail with `code` and leave the workflow as it was.
    async fn refuses(&self, code: &str, tool: &str, arguments: Value) {
        let before = self.status().await;
        self.editor.refuses(code, tool, self.with_id(arguments)).await;
        assert_eq!(self.status().await, before, "{code}");
    }
}

#[tokio::test]
async fn prompts_are_classified_and_nothing_is_stored() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    assert_eq!(editor.listed_tools().await.len(), 9);
    for (prompt, level, clarity, workflow_type, areas) in [
        (CLEAR, 1, "clear", "implementation", json!(["auth", "ui"])),
        ("Implement login", 2, "partial", "discovery_first", json!(["auth"])),
        ("Make it work", 3, "very_vague", "investigation_only", json!([])),
        ("Fix auth", 3, "very_vague", "investigation_only", json!(["auth"])),
    ] {
        let expected = json!({
            "clarityLevel": level,
            "clarity": clarity,
            "workflowType": workflow_type,
            "areas": areas,
            "editingAllowed": level == 1,
        });
        assert_includes(&editor.ok("classify_prompt", json!({ "prompt": prompt })).await, expected);
    }
    let arguments = json!({ "prompt": "Implement login", "projectContext": { "authLibrary": "NextAuth" } });
    let informed = editor.ok("classify_prompt", arguments).await;
    assert_eq!(informed["clarityLevel"], 2);
    assert_eq!(informed["missingDecisions"], json!(["session strategy", "protected routes"]));
    assert_eq!(fs::read_dir(program.folder()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_vague_prompt_goes_from_investigation_to_the_final_review() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    let workflow = Workflow::start(&editor, "Fix auth").await;
    assert_includes(
        &workflow.started,
        json!({ "status": "active", "workflowType": "investigation_only", "collaborationMode": "guided" }),
    );
    for (index, topic) in ["error text", "reproduce", "expect", "provider"].into_iter().enumerate() {
        assert_has(workflow.started["questions"][index].as_str().unwrap(), &[topic]);
    }
    let investigation = json!({
        "id": "T1",
        "role": "Investigation Agent",
        "status": "in_progress",
        "editingAllowed": false,
        "requiredResultFields": FINDING_FIELDS,
    });
    assert_includes(&workflow.next_task().await["task"], investigation);

    let submitted = workflow.submit("T1", json!({ "likelyCause": "TBD", "filesChanged": ["auth.ts"] })).await;
    assert_includes(&submitted, json!({ "status": "completed", "attempt": 1 }));
    assert_includes(&workflow.next_task().await, json!({ "task": null, "reason": "awaiting_review" }));
    let thin = workflow.review("T1").await;
    assert_includes(&thin, json!({ "approved": false, "status": "needs_revision", "canExpand": false }));
    assert_eq!(thin["missingFields"], json!(FINDING_FIELDS));
    let failed: Value =
        items(&thin["checks"]).iter().filter(|check| check["passed"] != true).cloned().collect();
    assert_eq!(
        pluck(&failed, "rule"),
        json!(["evidence", "likelyCause", "confidence", "recommendedNextStep", "filesChanged"])
    );

    let approved = workflow.hand_in("T1", merged(findings(), json!({ "confidence": 0.4 }))).await;
    assert_includes(
        &approved,
        json!({ "approved": true, "status": "approved", "missingFields": [], "canExpand": true }),
    );
    assert_has(approved["warnings"][0].as_str().unwrap(), &["Confidence is low"]);
    assert_includes(&workflow.next_task().await, json!({ "task": null, "reason": "awaiting_expansion" }));
    let unexpanded = workflow.final_review().await;
    assert_includes(&unexpanded, json!({ "ready": false, "needsExpansion": true, "unapprovedTasks": [] }));

    let expanded = workflow.call(EXPAND, json!({})).await;
    assert_includes(&expanded, json!({ "selectedApproach": "Set the cookie domain", "status": "active" }));
    assert_eq!(pluck(&expanded["addedTasks"], "dependsOn"), json!([["T1"], ["T2"], ["T3"], ["T4"]]));
    assert_eq!(workflow.expand("Set the cookie domain").await, expanded);
    let unfinished = workflow.final_review().await;
    assert_includes(&unfinished, json!({ "ready": false, "needsExpansion": false }));
    assert_eq!(unfinished["unapprovedTasks"], json!(["T2", "T3", "T4", "T5"]));

    for (id, role, may_edit, result) in [
        (
            "T2",
            "Backend Agent",
            true,
            json!({ "filesChanged": ["auth.ts"], "risks": ["Old cookies linger"] }),
        ),
        ("T3", "Frontend Agent", true, json!({ "filesChanged": ["auth.ts", "login.tsx"] })),
        ("T4", "Testing Agent", true, json!({ "testsRun": ["npm test"], "testsPassed": true })),
        ("T5", "Reviewer Agent", false, json!({ "blockingIssues": [] })),
    ] {
        let next = workflow.next_task().await;
        assert_includes(&next["task"], json!({ "id": id, "role": role, "editingAllowed": may_edit }));
        let summary = json!({ "summary": "Done." });
        assert_eq!(workflow.hand_in(id, summary.clone()).await["approved"], false, "{id}");
        assert_eq!(workflow.hand_in(id, merged(summary, result)).await["approved"], true, "{id}");
    }
    let status = workflow.status().await;
    assert_eq!(status["status"], "ready_for_final_review");
    assert_eq!(status["progress"], json!({ "approved": 5, "total": 5 }));

    let review = workflow.final_review().await;
    assert_includes(
        &review,
        json!({ "ready": true, "riskSummary": { "level": "medium" }, "nextAction": { "tool": null } }),
    );
    assert_eq!(review["testChecklist"][0], "npm test");
    let last_merge_step = items(&review["mergeStrategy"]).last().unwrap();
    assert_eq!(*last_merge_step, "Check auth.ts for conflicts: it was changed by T2, T3");
    let last_risk = items(&review["riskSummary"]["items"]).last().unwrap();
    assert_eq!(*last_risk, "Old cookies linger");
    assert_eq!(workflow.status().await["status"], "completed");
}

#[tokio::test]
async fn strict_mode_wants_the_user_to_confirm_risky_work_and_choose_the_approach() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    let workflow = Workflow::start_in_mode(&editor, "Fix auth", "strict").await;
    let gates = |task: &Value| pluck(&task["confirmationGates"], "area");
    assert_eq!(gates(&workflow.started["tasks"][0]), json!(["auth"]));
    let unconfirmed = workflow.hand_in("T1", findings()).await;
    assert_includes(&unconfirmed, json!({ "approved": false, "missingFields": ["userConfirmed"] }));
    let confirmed = workflow.hand_in("T1", merged(findings(), json!({ "userConfirmed": true }))).await;
    assert_eq!(confirmed["approved"], true);

    workflow.refuses("approach_required", EXPAND, json!({})).await;
    let expanded = workflow.expand("Drop the old cookie").await;
    let added: Value = items(&expanded["addedTasks"]).iter().map(gates).collect();
    let gated = json!(["auth", "destructive"]);
    assert_eq!(added, json!([gated, gated, gated, []]));
    assert_eq!(workflow.final_review().await["riskSummary"]["level"], "high");
}

#[tokio::test]
async fn in_junior_mode_the_example_of_every_role_passes_its_own_review() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    let mut seen = BTreeSet::new();
    for prompt in ["Fix auth", "Implement login", "Add a Stripe checkout page and deploy it with Docker"] {
        let workflow = Workflow::start_in_mode(&editor, prompt, "junior").await;
        loop {
            let next = workflow.next_task().await;
            if next["reason"] == "all_approved" {
                break;
            }
            if next["reason"] == "awaiting_expansion" {
                workflow.expand("The simplest one").await;
                continue;
            }
            let task = &next["task"];
            let guidance = &task["juniorGuidance"];
            let mut parts: Vec<&str> = guidance.as_object().unwrap().keys().map(String::as_str).collect();
            parts.sort_unstable();
            assert_eq!(
                parts,
                [
                    "commonMistakes",
                    "exampleOutput",
                    "inspectFirst",
                    "summary",
                    "whenToAskUser",
                    "whyItMatters"
                ]
            );
            let review =
                workflow.hand_in(task["id"].as_str().unwrap(), guidance["exampleOutput"].clone()).await;
            assert_includes(&review, json!({ "approved": true, "missingFields": [] }));
            seen.insert(format!("{} {}", task["role"], task["kind"]));
        }
    }
    assert_eq!(seen.len(), 9, "eight roles, and the architect has two kinds of task: {seen:?}");
}

#[tokio::test]
async fn each_error_has_its_code_and_changes_nothing() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    let too_long = "x".repeat(256 * 1024 + 1);
    for (code, tool, arguments) in [
        ("invalid_argument", "start_workflow", json!({ "prompt": " " })),
        ("invalid_argument", "start_workflow", json!({ "prompt": "x".repeat(20_001) })),
        ("invalid_argument", "start_workflow", json!({ "prompt": CLEAR, "collaborationMode": "lax" })),
        ("invalid_argument", "diagnose_error", json!({ "errorText": too_long })),
        ("workflow_not_found", "get_next_task", json!({ "workflowId": "wf_none" })),
    ] {
        editor.refuses(code, tool, arguments).await;
    }

    let clear = Workflow::start(&editor, CLEAR).await;
    for (code, task, result) in [
        ("invalid_argument", "T1", json!("done")),
        ("invalid_argument", "T1", json!([])),
        ("invalid_argument", "T1", json!({ "summary": too_long })),
        ("task_not_found", "T9", json!({})),
        ("task_blocked", "T2", json!({})),
    ] {
        clear.refuses(code, "submit_task_result", json!({ "taskId": task, "result": result })).await;
    }
    clear.refuses("result_missing", "review_task_result", json!({ "taskId": "T1" })).await;
    clear.refuses("not_expandable", EXPAND, json!({})).await;

    let partial = Workflow::start(&editor, "Implement login").await;
    partial.refuses("discovery_not_approved", EXPAND, json!({})).await;
    assert_eq!(partial.hand_in("T1", discovery("Passkeys")).await["approved"], false);
    assert_eq!(partial.hand_in("T1", discovery("Magic links")).await["approved"], true);
    let again = json!({ "taskId": "T1", "result": {} });
    partial.refuses("task_already_approved", "submit_task_result", again).await;
    partial.refuses("approach_required", EXPAND, json!({})).await;
    partial.expand("Magic links").await;
    partial.refuses("already_expanded", EXPAND, json!({ "selectedApproach": "Passkeys" })).await;
}

#[tokio::test]
async fn a_damaged_store_is_reported_and_left_as_it_is() {
    let program = Program::new();
    let file = program.folder().join(".squad-mcp/squad.sqlite");
    let damage = "not a database".repeat(100);
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, &damage).unwrap();

    let editor = program.editor(WORKFLOW_TOOLS).await;
    let message = editor.refuses("storage_error", "start_workflow", json!({ "prompt": CLEAR })).await;
    assert_has(message, &["squad.sqlite is damaged"]);
    assert_eq!(editor.ok("classify_prompt", json!({ "prompt": CLEAR })).await["clarityLevel"], 1);
    assert_eq!(fs::read_to_string(&file).unwrap(), damage);
}

#[tokio::test]
async fn a_workflow_outlives_its_process() {
    let program = Program::new();
    let first = program.editor(WORKFLOW_TOOLS).await;
    let workflow = Workflow::start(&first, "Fix auth").await;
    workflow.submit("T1", findings()).await;
    let before = workflow.status().await;
    let started = workflow.started;
    close(first).await;

    let second = program.editor(WORKFLOW_TOOLS).await;
    let resumed = Workflow { editor: &second, started };
    assert_eq!(resumed.status().await, before);
    assert_eq!(resumed.review("T1").await["approved"], true);
}

#[tokio::test]
async fn over_http_the_workflow_of_another_tenant_does_not_exist() {
    let issuer = Issuer::start().await;
    let server = serve_two_tenants(&issuer, "workflow").await;
    let home = SignedIn::new(&server, TENANT);
    let away = SignedIn::new(&server, OTHER_TENANT);
    let started = home.ok("start_workflow", json!({ "prompt": "Fix auth" })).await;
    let id = json!({ "workflowId": started["workflowId"] });
    away.refuses("workflow_not_found", "get_workflow_status", id.clone()).await;
    assert_eq!(home.ok("get_workflow_status", id).await["prompt"], "Fix auth");
}

#[tokio::test]
async fn none_and_false_report_nothing() {
    let program = Program::new();
    let editor = program.editor(WORKFLOW_TOOLS).await;
    let workflow = Workflow::start(&editor, "Fix auth").await;
    let baseless = merged(findings(), json!({ "evidence": 0 }));
    assert_eq!(workflow.hand_in("T1", baseless).await["approved"], false);
    let untroubled =
        merged(findings(), json!({ "blockers": "None.", "risks": false, "filesChanged": "none" }));
    assert_eq!(workflow.hand_in("T1", untroubled).await["approved"], true);
    let review = workflow.final_review().await;
    assert_eq!(review["riskSummary"]["level"], "medium");
    assert_eq!(items(&review["riskSummary"]["items"]).len(), 1);
}
