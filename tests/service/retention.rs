//! The life of each kind of record.

use std::{fs, sync::Arc, time::Duration};

use serde_json::{Value, json};
use squad_file::FileStore;
use squad_ports::{Collection, Op, RunStateStore};
use tempfile::TempDir;
use tokio::time::sleep;

use crate::harness::{
    PAYMENTS, assert_has,
    json::pluck,
    model::{CALL_USD, ScriptedModel},
    product::{Api, OPERATOR, OUTSIDER, Product, REQUESTER},
};

const TWO_DAYS: (&str, &str) = ("RUN_RETENTION_DAYS", "2");

fn payments() -> Value {
    json!({ "request": PAYMENTS })
}

fn stores(product: &Product, text: &str) -> bool {
    product.store.snapshot().iter().any(|(_, record)| String::from_utf8_lossy(&record.value).contains(text))
}

fn count(product: &Product, collection: Collection) -> usize {
    let records = product.store.snapshot();
    let of_tenants = records.iter().filter(|(partition, _)| !partition.name().is_empty());
    of_tenants.filter(|(_, record)| record.key.collection == collection).count()
}

async fn ok(product: &Product, tool: &str, arguments: Value) -> Value {
    let result = product.call(REQUESTER, tool, arguments).await;
    assert!(!result.is_error, "{tool}: {}", result.text);
    result.data
}

#[tokio::test(start_paused = true)]
async fn old_runs_go_and_their_audit_and_spend_stay() {
    let product = Product::new(&ScriptedModel::agreeable(), &[TWO_DAYS]);
    let old = product.run(payments()).await.run_id();
    let waiting = product.hold(json!({ "request": "Rename it" })).await;
    sleep(Duration::from_hours(49)).await;
    let recent = product.call(REQUESTER, "squad_plan", json!({ "request": "Rename it" })).await.run_id();

    assert_eq!(product.squad.keep_house().await, Ok(1));
    let listed = product.get(OPERATOR, "/admin/runs").await.json;
    assert_eq!(pluck(&listed["runs"], "runId"), json!([recent, waiting]));
    assert!(!stores(&product, "payment"));
    assert_has(product.get(OPERATOR, "/admin/audit").await.text(), &[&old]);
    assert_eq!(product.spend().await["spentUsd"], 10.0 * CALL_USD);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_was_left_paused_is_cancelled_and_goes_a_period_later() {
    let product = Product::new(&ScriptedModel::agreeable(), &[TWO_DAYS]);
    let run = product.run(json!({ "request": PAYMENTS, "mode": "interactive" })).await.run_id();
    for (hours, outcome) in [(47, "paused"), (2, "cancelled"), (47, "cancelled")] {
        sleep(Duration::from_hours(hours)).await;
        assert_eq!(product.squad.keep_house().await, Ok(0));
        assert_eq!(product.inspect(&run).await["outcome"], outcome);
    }
    sleep(Duration::from_hours(2)).await;
    assert_eq!(product.squad.keep_house().await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn a_damaged_run_is_named_in_lists_and_keeps_no_other_from_going() {
    let product = Product::new(&ScriptedModel::agreeable(), &[TWO_DAYS]);
    let plan =
        async |token| product.call(token, "squad_plan", json!({ "request": "Plan it" })).await.run_id();
    // The outsider's tenant comes first in a pass, and so does the newer of its runs.
    let (sound, damaged) = (plan(OUTSIDER).await, plan(OUTSIDER).await);
    plan(REQUESTER).await;
    let key = Collection::Runs.key(&damaged);
    let (partition, record) = product.store.snapshot().into_iter().find(|(_, at)| at.key == key).unwrap();
    let store: &dyn RunStateStore = &*product.store;
    store.write(&partition, key, Op::Replace(record.version, record.value[..40].into())).await.unwrap();

    let listed = product.get(OUTSIDER, "/admin/runs").await;
    assert_eq!(listed.status, 200);
    assert_eq!(pluck(&listed.json["runs"], "runId"), json!([sound]));
    assert_eq!(pluck(&listed.json["unreadable"], "record"), json!([format!("runs/{damaged}")]));

    sleep(Duration::from_hours(49)).await;
    assert_eq!(product.squad.keep_house().await, Ok(2));
    assert_eq!(count(&product, Collection::Runs), 1, "the damaged one is left for a person to mend");
}

#[tokio::test(start_paused = true)]
async fn spent_hints_go_without_a_sweep_however_many_runs_end_at_once() {
    let product = Product::new(&ScriptedModel::agreeable(), &[("TENANT_CONCURRENCY", "70")]);
    let plans = (0..70).map(|_| product.call(REQUESTER, "squad_plan", json!({ "request": "Rename it" })));
    assert!(futures::future::join_all(plans).await.iter().all(|plan| plan.outcome() == "completed"));
    product.squad.stop().await;
    assert!(product.store.snapshot().iter().all(|(_, record)| record.key.collection != Collection::Due));
}

#[tokio::test(start_paused = true)]
async fn an_idle_conversation_goes_and_a_live_one_stays() {
    let settings = [("RUN_RETENTION_DAYS", "1"), ("TOOLSETS", "conversation")];
    let product = Product::new(&ScriptedModel::agreeable(), &settings);
    for (session, idle) in [("zebra", 49), ("okapi", 1)] {
        let question = json!({ "question": format!("Research the {session} cache"), "session_id": session });
        assert_eq!(product.post(REQUESTER, "/query", question).await.status, 200);
        sleep(Duration::from_hours(idle)).await;
    }
    product.squad.keep_house().await.unwrap();
    assert_eq!(["zebra", "okapi", "\"history\""].map(|text| stores(&product, text)), [false, true, true]);
}

#[tokio::test(start_paused = true)]
async fn a_workflow_goes_once_it_has_not_changed_for_the_period() {
    let product = Product::new(
        &ScriptedModel::agreeable(),
        &[("WORKFLOW_RETENTION_DAYS", "2"), ("TOOLSETS", "workflow")],
    );
    let start = async |animal: &str| {
        let prompt = format!("Add {animal} login using NextAuth and update navbar");
        ok(&product, "start_workflow", json!({ "prompt": prompt })).await["workflowId"].take()
    };
    let (_, in_use) = (start("zebra").await, start("okapi").await);
    sleep(Duration::from_hours(30)).await;
    ok(&product, "get_next_task", json!({ "workflowId": in_use })).await;
    sleep(Duration::from_hours(30)).await;

    product.squad.keep_house().await.unwrap();
    assert_eq!(["zebra", "okapi"].map(|text| stores(&product, text)), [false, true]);
}

#[tokio::test(start_paused = true)]
async fn old_messages_leave_rooms_and_inboxes_and_a_deleted_team_goes_whole() {
    let product =
        Product::new(&ScriptedModel::agreeable(), &[("MESSAGE_RETENTION_DAYS", "2"), ("TOOLSETS", "team")]);
    let team = json!({ "name": "Core", "lead_agent_id": "ann", "member_agent_ids": ["bob"] });
    let team = ok(&product, "team_create", team).await["team"]["id"].take();
    let post = async |body: &str| {
        let post = json!({ "sender": "ann", "body": body, "idempotency_key": body });
        ok(&product, "room_post_message", post).await["message"]["id"].take()
    };
    let thread = post("@bob zebra").await;
    ok(&product, "thread_reply", json!({ "agent_id": "bob", "thread_id": thread, "body": "zebra" })).await;
    for number in 0..120 {
        post(&format!("@bob zebra {number}")).await;
    }
    sleep(Duration::from_hours(49)).await;
    post("@bob okapi").await;

    product.squad.keep_house().await.unwrap();
    assert!(!stores(&product, "zebra"));
    let room = ok(&product, "room_read_messages", json!({})).await;
    assert_eq!(pluck(&room["messages"], "body"), json!(["@bob okapi"]));
    let inbox = ok(&product, "inbox_peek", json!({ "agent_id": "bob" })).await;
    assert_eq!(pluck(&pluck(&inbox["items"], "message"), "body"), json!(["@bob okapi"]));
    assert_eq!(ok(&product, "inbox_count", json!({ "agent_id": "bob" })).await["unread"], 1);

    ok(&product, "team_delete", json!({ "team_id": team })).await;
    sleep(Duration::from_hours(49)).await;
    product.squad.keep_house().await.unwrap();
    assert_eq!(count(&product, Collection::Messages), 0);
    assert!(!stores(&product, team.as_str().unwrap()));
}

#[tokio::test(start_paused = true)]
async fn a_thread_whose_first_message_has_gone_can_be_answered_and_its_key_used_again() {
    let product =
        Product::new(&ScriptedModel::agreeable(), &[("MESSAGE_RETENTION_DAYS", "2"), ("TOOLSETS", "team")]);
    ok(&product, "team_create", json!({ "name": "Core", "lead_agent_id": "ann" })).await;
    let post = async |body| {
        let post = json!({ "sender": "ann", "body": body, "idempotency_key": "first" });
        ok(&product, "room_post_message", post).await["message"]["id"].take()
    };
    let thread = post("zebra").await;
    let reply =
        |body| ok(&product, "thread_reply", json!({ "agent_id": "ann", "thread_id": thread, "body": body }));
    sleep(Duration::from_hours(49)).await;
    reply("okapi").await;
    product.squad.keep_house().await.unwrap();

    reply("gazelle").await;
    let read = ok(&product, "thread_read", json!({ "agent_id": "ann", "thread_id": thread })).await;
    assert_eq!(pluck(&read["messages"], "body"), json!(["okapi", "gazelle"]));
    assert_ne!(post("another").await, thread);
}

#[tokio::test(start_paused = true)]
async fn an_expired_deck_goes_and_the_life_of_runs_is_not_that_of_workflows_or_messages() {
    let settings = [TWO_DAYS, ("ENABLE_RENDER_PPTX", "true"), ("TOOLSETS", "squad,team,workflow")];
    let product = Product::new(&ScriptedModel::agreeable(), &settings);
    ok(&product, "squad_render_pptx", json!({ "contentYaml": "slides:\n  - title: Hello\n" })).await;
    ok(&product, "squad_plan", json!({ "request": "Plan the zebra" })).await;
    ok(&product, "start_workflow", json!({ "prompt": "Add okapi login" })).await;
    ok(&product, "team_create", json!({ "name": "Core", "lead_agent_id": "ann" })).await;
    ok(&product, "room_post_message", json!({ "sender": "ann", "body": "gazelle" })).await;
    product.squad.keep_house().await.unwrap();
    assert_eq!(count(&product, Collection::Decks), 1);

    sleep(Duration::from_hours(24 * 365)).await;
    let renders_none = product.replica(&[TWO_DAYS], |_| ());
    renders_none.squad.keep_house().await.unwrap();
    assert_eq!(count(&product, Collection::Decks), 0);
    assert_eq!(["zebra", "okapi", "gazelle"].map(|text| stores(&product, text)), [false, true, true]);
}

#[tokio::test(start_paused = true)]
async fn the_file_store_returns_the_space_even_of_a_file_that_the_first_release_made() {
    for is_of_first_release in [false, true] {
        let folder = TempDir::new().unwrap();
        let start = |of: &Product| {
            of.replica(&[TWO_DAYS], |ports| ports.store = Some(Arc::new(FileStore::new(folder.path()))))
        };
        let bytes = || -> u64 {
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
        };
        let product = start(&Product::new(&ScriptedModel::agreeable(), &[]));
        for _ in 0..8 {
            ok(&product, "squad_plan", json!({ "request": "Plan it", "context": "zebra ".repeat(100_000) }))
                .await;
        }
        if is_of_first_release {
            let database = rusqlite::Connection::open(folder.path().join("squad.sqlite")).unwrap();
            database.execute_batch("PRAGMA auto_vacuum = NONE; VACUUM;").unwrap();
        }
        assert!(bytes() > 4_800_000);

        sleep(Duration::from_hours(49)).await;
        assert_eq!(start(&product).squad.keep_house().await, Ok(8));
        assert!(bytes() < 400_000, "{} bytes are left", bytes());
    }
}
