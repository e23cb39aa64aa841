//! `erase --subject`, judged by a search of all that the store then holds.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::support::{DANA, OLGA, OMAR, company, erase};
use crate::{
    features::support::assert_lacks,
    harness::{
        PAYMENTS, assert_has,
        issuer::{Issuer, OTHER_TENANT, TENANT, token},
        json::{assert_includes, pluck},
        loopback::{Loopback, never, streamed},
        model::{ScriptedModel, ballot, says},
        process::{Program, Running},
        product::{Api, ToolResult},
    },
    review::support::{finding, raises},
};

/// Every text of Erin's has the first, and her tokens the others.
const TRACES: [&str; 3] = ["zebra", "erin-0001", "Erin Quillfeather"];
const LINE: &str = "Refunds are logged with the card number.";

fn erin() -> String {
    token(
        json!({ "oid": TRACES[1], "name": TRACES[2], "roles": ["Squad.Operate"], "groups": ["developers"] }),
    )
}

fn bob() -> String {
    token(json!({ "oid": "bob-0002", "name": "Bob", "roles": ["Squad.Operate"] }))
}

/// The export as text, with its values and any statement in them out of base64.
async fn everything(program: &Program) -> String {
    let decoded = |text: &Value| {
        String::from_utf8(BASE64_STANDARD.decode(text.as_str().unwrap_or_default()).unwrap()).unwrap()
    };
    let export = program.run(&["store", "export"]).await.ok().stdout;
    let in_clear = export.lines().map(|line| {
        let record: Value = serde_json::from_str(line).unwrap();
        let value = decoded(&record["value"]);
        let data = serde_json::from_str::<Value>(&value).unwrap_or_default();
        let statement = decoded(&data["data"]["signature"]["payload"]);
        format!(
            "{}/{} {value} {statement}\n",
            record["collection"].as_str().unwrap_or_default(),
            record["key"]
        )
    });
    in_clear.collect()
}

struct Office {
    program: Program,
    server: Running,
    _servers: (Issuer, Loopback),
}

impl Office {
    async fn open() -> Self {
        let model = Loopback::model(|request, _| match request.step().as_str() {
            _ if request.data().contains("never ends") => Some(never()),
            "security:findings" => {
                let quote = if !request.data().contains(LINE) { "The zebra pen is open." } else { LINE };
                let mut raised = finding("condition", "plan.md", quote);
                raised["title"] = format!("Mind this: {}", quote.to_lowercase()).into();
                Some(streamed(&raises(&[raised]).to_string()))
            }
            "lead" if request.data().contains("Move the zebra") => Some(streamed("First, move the zebra.")),
            _ => None,
        });
        let (issuer, model) = (Issuer::start().await, model.await);
        let program = Program::new().with_model(&model).with_sign_in(&issuer).with(&[
            ("TOOLSETS", "squad,team,workflow,conversation"),
            ("ENABLE_MEMORY", "true"),
            ("MEMORY_AUTO_ENABLED", "true"),
            ("ENABLE_RENDER_PPTX", "true"),
            ("SIGNING_KEY_FILE", "board.key"),
        ]);
        program.run(&["keys", "new", "board.key"]).await.ok();
        Self { server: program.serve().await, program, _servers: (issuer, model) }
    }

    async fn call(&self, token: &str, tool: &str, arguments: Value) -> ToolResult {
        let result = self.server.call(token, tool, arguments).await;
        assert!(!result.is_error, "{tool}: {}", result.text);
        result
    }

    async fn post(&self, token: &str, path: &str, body: Value) {
        let reply = self.server.post(token, &format!("/admin/{path}"), body).await;
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
    }

    async fn approved(
        &self,
        requester: &str,
        tool: &str,
        arguments: Value,
        approver: &str,
        comment: &str,
    ) -> String {
        let run = self.call(requester, tool, arguments).await.run_id();
        self.post(approver, "approve", json!({ "runId": run, "comment": comment })).await;
        self.server.settled(requester, &run).await;
        run
    }

    async fn get(&self, path: &str) -> Value {
        self.server.get(&bob(), &format!("/admin/{path}")).await.json
    }
}

fn review(text: &str) -> Value {
    json!({ "subject": text, "subjectName": "plan.md" })
}

#[tokio::test]
async fn nothing_of_the_person_is_left_and_the_sums_and_the_work_of_others_stay() {
    let (office, erin, bob) = (Office::open().await, erin(), bob());

    // Her own work.
    office
        .call(
            &erin,
            "squad_plan",
            json!({ "request": "Move the zebra", "context": "A zebra", "project": "zebra" }),
        )
        .await;
    let hers =
        office.approved(&erin, "squad_review", review("The zebra pen is open."), &bob, "The zebra one").await;
    office.call(&erin, "squad_run", json!({ "request": "Hold the zebra" })).await;
    let endless =
        office.call(&erin, "squad_run", json!({ "request": "The zebra never ends" })).await.run_id();
    office.post(&bob, "approve", json!({ "runId": endless })).await;
    office.call(&erin, "query_agent_squad", json!({ "question": "Why is the zebra slow?" })).await;
    office.call(&erin, "start_workflow", json!({ "prompt": "Add a zebra endpoint" })).await;
    office.call(&erin, "squad_render_pptx", json!({ "contentYaml": "slides:\n  - title: zebra\n" })).await;
    office
        .call(
            &erin,
            "squad_memory_write",
            json!({ "project": "default", "path": "state", "content": "Mind the zebra" }),
        )
        .await;
    let team = json!({ "name": "zebra", "description": "The zebra team", "lead_agent_id": "lead", "member_agent_ids": ["coder"] });
    office.call(&erin, "team_create", team).await;
    office
        .call(
            &erin,
            "room_post_message",
            json!({ "sender": "lead", "subject": "zebra", "body": "@coder feed the zebra" }),
        )
        .await;

    // What she did to Bob's.
    let signed = office.approved(&bob, "squad_review", review(LINE), &erin, "Fine, says the zebra").await;
    let condition = office.get(&format!("runs/{signed}")).await["findings"][0]["id"].take();
    office
        .post(
            &erin,
            "conditions",
            json!({ "runId": signed, "id": condition, "status": "waived", "comment": "zebra risk" }),
        )
        .await;
    let mut follow_up = review(LINE);
    for since in [&signed, &hers] {
        follow_up["since"] = since.as_str().into();
        office.approved(&bob, "squad_review", follow_up.clone(), &bob, "Again").await;
    }
    let paused = office
        .approved(&bob, "squad_run", json!({ "request": "Ship it", "mode": "interactive" }), &bob, "Go on")
        .await;
    office.call(&erin, "squad_continue", json!({ "runId": paused, "feedback": "Think of the zebra" })).await;
    let grant = json!({ "group": "testers", "maxRunUsd": 1, "totalUsd": 5, "expiresAt": "2999-01-01", "comment": "For zebra tests" });
    office.post(&erin, "standing", grant).await;
    office.post(&bob, "budgets", json!({ "subject": TRACES[1], "monthUsd": 50 })).await;
    office.call(&bob, "room_post_message", json!({ "sender": "coder", "body": "Done." })).await;
    office
        .call(
            &bob,
            "squad_memory_write",
            json!({ "project": "default", "path": "plan", "content": "Bob's plan" }),
        )
        .await;

    let before = everything(&office.program).await;
    assert_has(&before, &TRACES);
    let spend = office.get("spend").await;
    let dry_run = office.program.run(&["erase", "--subject", TRACES[1], "--dry-run"]).await.ok().stdout;
    assert_has(
        dry_run,
        &["Nothing was changed", "Removed: 5 runs, 1 note, 1 workflow, 1 conversation, 1 deck"],
    );
    assert_eq!(everything(&office.program).await.matches("zebra").count(), before.matches("zebra").count());

    let report = office.program.run(&["erase", "--subject", TRACES[1], "--json"]).await.ok().json();
    let after = everything(&office.program).await;
    after.lines().for_each(|record| assert_lacks(record, &TRACES));
    assert_eq!(after.matches("\ndecks/").count(), 1, "only the key of links is left");
    assert_includes(
        &report,
        json!({ "tenant": TENANT, "redacted": { "runsOfOthers": 4, "messages": 1, "teams": 1, "allowances": 2 }, "mentionedIn": [], "signatureRemoved": [] }),
    );

    let kept = office.get("spend").await;
    let booked = |spend: &Value| {
        ((spend["spentUsd"].as_f64().unwrap() + spend["reservedUsd"].as_f64().unwrap()) * 1e6).round()
    };
    assert_eq!(
        (booked(&kept), &kept["byPerson"]["bob-0002"]),
        (booked(&spend), &spend["byPerson"]["bob-0002"])
    );
    assert_includes(
        &kept,
        json!({ "reservedUsd": 0, "byPerson": { "(erased)": report["keptUsd"] }, "byGroup": { "developers": report["keptUsd"] } }),
    );
    let runs = office.get("runs").await["runs"].take();
    assert_eq!(pluck(&pluck(&runs, "requester"), "subject"), json!(vec!["bob-0002"; 4]));
    for run in report["signedAgain"].as_array().unwrap() {
        assert_eq!(
            office.get(&format!("runs/{}", run.as_str().unwrap())).await["signature"]["status"],
            "valid"
        );
    }
    assert_includes(
        &office.get(&format!("runs/{signed}")).await,
        json!({ "verdict": "Go-With-Conditions", "decision": { "by": "(erased)" }, "findings": [{ "status": "waived" }] }),
    );
    assert_includes(&office.get("standing").await, json!({ "standing": [{ "status": "revoked" }] }));
    assert!(
        pluck(&office.get("audit").await["events"], "action").as_array().unwrap().contains(&json!("erased"))
    );
    assert_has(after, &["Bob's plan", "Done.", LINE]);
    office.call(&bob, "squad_continue", json!({ "runId": paused })).await;
    office.call(&bob, "room_post_message", json!({ "sender": "coder", "body": "More." })).await;
    office.program.run(&["doctor"]).await.ok();

    assert_has(
        office.program.run(&["erase", "--subject", TRACES[1]]).await.ok().stdout,
        &["Nothing of erin-0001 is stored"],
    );
    let Office { program, mut server, .. } = office;
    server.signal("TERM").await;
    program.run(&["runs", "list"]).await.ok();
    for file in fs::read_dir(program.folder().join(".squad-mcp")).unwrap() {
        assert_lacks(&String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()), &TRACES);
    }
}

#[tokio::test]
async fn it_vouches_for_no_run_that_it_cannot_check_or_that_was_altered() {
    let office = Office::open().await;
    let sound = office.approved(&bob(), "squad_review", review(LINE), &erin(), "Fine").await;
    let altered = office.approved(&bob(), "squad_review", review(LINE), &erin(), "Fine").await;
    let edit = "UPDATE records SET value = CAST(replace(CAST(value AS TEXT), 'Go-With-Conditions', 'Go') AS BLOB) WHERE name = ?1";
    let store = rusqlite::Connection::open(office.program.folder().join(".squad-mcp/squad.sqlite")).unwrap();
    store.execute(edit, [altered.as_bytes()]).unwrap();
    office.program.run(&["store", "export", "before.jsonl"]).await.ok();

    let report = office.program.run(&["erase", "--subject", TRACES[1], "--json"]).await.ok().json();
    assert_includes(&report, json!({ "signedAgain": [sound], "signatureRemoved": [altered] }));
    assert_eq!(office.get(&format!("runs/{altered}")).await["signature"]["status"], "differs");

    let keyless = office.program.with(&[("RUN_STATE_DIR", "copy"), ("SIGNING_KEY_FILE", "")]);
    keyless.run(&["store", "import", "before.jsonl"]).await.ok();
    assert_has(
        keyless.run(&["erase", "--subject", TRACES[1]]).await.ok().stdout,
        &["No longer signed", &sound],
    );
    assert_lacks(&everything(&keyless).await, &TRACES);
}

#[tokio::test]
async fn it_guesses_at_no_tenant_and_says_where_others_still_name_the_person() {
    let office = Office::open().await;
    let namesake = token(
        json!({ "oid": TRACES[1], "tid": OTHER_TENANT, "iss": format!("https://sts.windows.net/{OTHER_TENANT}/") }),
    );
    let any_tenant = office
        .program
        .with(&[("ALLOWED_ISSUERS", "https://login.microsoftonline.com/{tenantid}/v2.0")])
        .serve()
        .await;
    assert_eq!(
        any_tenant.call(&namesake, "squad_plan", json!({ "request": "An okapi" })).await.outcome(),
        "completed"
    );
    office.call(&erin(), "squad_plan", json!({ "request": "A zebra" })).await;
    let bobs = office
        .call(&bob(), "squad_plan", json!({ "request": "Plan the farewell of Erin Quillfeather" }))
        .await
        .run_id();

    let unclear = office.program.run(&["erase", "--subject", TRACES[1]]).await;
    assert_eq!(unclear.code, 2);
    assert_has(unclear.stderr, &[TENANT, OTHER_TENANT, "nothing was erased"]);
    let said = office.program.run(&["erase", "--subject", TRACES[1], "--tenant", TENANT]).await.ok().stdout;
    assert_has(said, &["Erased erin-0001", "Removed: 1 run", "Kept: $0.01", &format!("briefs/{bobs}")]);
    let left = everything(&office.program).await;
    assert!(left.contains("okapi") && !left.contains("zebra"));
    assert_eq!(office.program.run(&["erase", "--subject", "system"]).await.code, 2);
}

#[tokio::test]
async fn with_a_record_that_it_cannot_read_it_does_the_rest_and_fails() {
    let office = Office::open().await;
    let damaged = office.call(&erin(), "squad_plan", json!({ "request": "An okapi" })).await.run_id();
    office.call(&erin(), "squad_plan", json!({ "request": "A zebra" })).await;
    let store = rusqlite::Connection::open(office.program.folder().join(".squad-mcp/squad.sqlite")).unwrap();
    store
        .execute(
            "UPDATE records SET value = X'00' WHERE collection = 'runs' AND name = ?1",
            [damaged.as_bytes()],
        )
        .unwrap();

    let erased = office.program.run(&["erase", "--subject", TRACES[1]]).await;
    assert_eq!(erased.code, 1);
    assert_has(erased.stderr, &["not whole", &damaged]);
    assert_lacks(&everything(&office.program).await, &["zebra"]);
}

#[tokio::test]
async fn a_shared_note_loses_only_their_lines() {
    let office = Office::open().await;
    let mut note = json!({ "project": "shop", "path": "decisions", "content": "" });
    for (author, line) in [(bob(), "Use queues\n"), (erin(), "Feed the zebra\n"), (bob(), "Ship on Monday")] {
        note["content"] = format!("{}{line}", note["content"].as_str().unwrap()).into();
        office.call(&author, "squad_memory_write", note.clone()).await;
    }
    let report = office.program.run(&["erase", "--subject", TRACES[1], "--json"]).await.ok().json();
    assert_includes(&report, json!({ "removed": { "notes": 0 }, "redacted": { "notes": 1 } }));
    let read =
        office.call(&bob(), "squad_memory_read", json!({ "project": "shop", "path": "decisions" })).await;
    assert_eq!(read.data["content"], "Use queues\nShip on Monday");
}

#[tokio::test(start_paused = true)]
async fn a_waived_condition_that_repeated_their_words_stays_waived() {
    let feedback = "Keep the zebra in its pen until Monday";
    let model = ScriptedModel::with("security:ballot", [says(&ballot("Conditional", &[feedback]))]);
    let product = company(&model, &[]);
    let request = json!({ "request": PAYMENTS, "mode": "interactive" });
    let run = product.call(DANA, "squad_run", request).await.run_id();
    product.admin(OMAR, "approve", &run).await;
    product.settled(DANA, &run).await;
    product.call(OLGA, "squad_continue", json!({ "runId": run, "feedback": feedback })).await;
    while product.settled(DANA, &run).await.outcome() == "paused" {
        product.call(DANA, "squad_continue", json!({ "runId": run })).await;
    }
    let open = product.get(OMAR, "/admin/conditions").await.json;
    let waiver =
        json!({ "runId": run, "id": open["conditions"][0]["id"], "status": "waived", "comment": "Fenced" });
    assert_eq!(product.post(OMAR, "/admin/conditions", waiver).await.status, 200);

    erase(&product, "olga").await;
    assert_lacks(&product.get(OMAR, &format!("/admin/runs/{run}")).await.text(), &["zebra"]);
    let listed = product.get(OMAR, "/admin/conditions").await.json;
    assert_includes(&listed, json!({ "conditions": [{ "title": "(erased)", "status": "waived" }] }));
}
