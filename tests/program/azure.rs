//! Two `serve` processes and a `worker` on one Azurite.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;

use super::replicas::{approved_run, burst, count, operator};
use crate::{
    harness::{
        NO_TRIAGE, PAYMENTS, assert_has,
        azurite::{Azurite, storage_token},
        issuer::{CLIENT_ID, Issuer, TENANT, token},
        loopback::{Loopback, delayed, eventually, never, streamed},
        process::{Program, Running},
        product::Api,
    },
    service::caps::DOLLAR_A_CALL,
};

const KEY: (&str, &str) = ("RUN_ENCRYPTION_KEY_B64", "QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=");

struct Fleet {
    azurite: Azurite,
    program: Program,
    first: Running,
    second: Running,
    worker: Running,
    _issuer: Issuer,
}

async fn fleet(model: &Loopback, settings: &[(&str, &str)]) -> Fleet {
    let (azurite, issuer) = tokio::join!(Azurite::start(), Issuer::start());
    let program = azurite
        .program()
        .with_model(model)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(NO_TRIAGE)
        .with(&[("WORKER_INTERVAL_MS", "500")])
        .with(settings);
    let (first, second) = tokio::join!(program.serve(), program.serve());
    Fleet { worker: program.spawn(&["worker"]), azurite, program, first, second, _issuer: issuer }
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn a_run_made_here_approved_there_and_polled_everywhere_runs_once() {
    let model = Loopback::model(|_, _| None).await;
    let (fleet, token) = (fleet(&model, &[]).await, operator());
    let run = fleet.first.call(&token, "squad_run", json!({ "request": PAYMENTS })).await.run_id();
    assert_eq!(fleet.second.admin(&token, "approve", &run).await.status, 200);
    let results = join_all(
        [&fleet.first, &fleet.second].iter().cycle().take(20).map(|server| server.settled(&token, &run)),
    )
    .await;
    assert!(results.iter().all(|result| result.data["verdict"] == "Go" && result.text == results[0].text));
    assert_eq!(model.steps().len(), 8);

    let asked = fleet.azurite.identity.received();
    assert_eq!(asked.len(), 3, "each process asks for one token");
    assert_has(&asked[0].uri, &[CLIENT_ID, "storage.azure.com"]);
    assert_eq!(asked[0].headers["x-identity-header"], "from-the-platform");
    assert_has(
        fleet.program.run(&["doctor"]).await.ok().stdout,
        &["the table squadruns can be read and written"],
    );
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn killing_the_driver_loses_no_recorded_step() {
    let model = Loopback::model(|_, count| (count == 1).then(never)).await;
    let mut fleet = fleet(&model, &[("LEASE_MS", "6000"), ("WORKER_ENABLED", "true")]).await;
    let run = approved_run(&fleet.first).await;
    model.wait_for_step("lead").await;
    fleet.worker.signal("KILL").await;
    let _next_worker = fleet.program.spawn(&["worker"]);
    assert_eq!(fleet.second.settled(&operator(), &run).await.data["verdict"], "Go");
    assert_eq!(
        (count(&model.steps(), "researcher"), count(&model.steps(), "lead"), model.steps().len()),
        (1, 2, 9)
    );
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn restarting_the_storage_loses_not_even_the_answer_in_flight() {
    let model = Loopback::model(|_, count| {
        (count == 1).then(|| delayed(Duration::from_secs(1), streamed("The plan.")))
    })
    .await;
    let mut fleet = fleet(&model, &[("LEASE_MS", "300000")]).await;
    let run = approved_run(&fleet.first).await;
    model.wait_for_step("lead").await;
    fleet.azurite.stop().await;
    assert_eq!(fleet.second.get("", "/ready").await.status, 503);
    fleet.azurite.launch().await;
    assert_has(fleet.second.settled(&operator(), &run).await.text, &["The plan.", "Verdict: Go"]);
    assert_eq!(model.steps().len(), 8);
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn one_cost_cap_holds_across_replicas_with_no_false_refusal() {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(&model, &[("TENANT_COST_CEILING_USD", "20")]).await;
    let outcomes = burst(&[&fleet.first, &fleet.second], 30).await;
    assert_eq!(count(&outcomes, "cost_ceiling"), 10, "{outcomes:?}");
    let settled = async || {
        Some(fleet.first.get(&operator(), "/admin/spend").await.json)
            .filter(|spend| spend["reservedUsd"] == 0.0)
    };
    assert_eq!(
        (&crate::harness::loopback::eventually(settled).await["spentUsd"], model.steps().len()),
        (&json!(20.0), 20)
    );
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn one_concurrency_limit_holds_across_replicas_with_no_false_refusal() {
    let model = Loopback::model(|_, _| Some(never())).await;
    let fleet = fleet(&model, &[("TENANT_CONCURRENCY", "3"), ("REPLY_DEADLINE_MS", "0")]).await;
    let outcomes = burst(&[&fleet.first, &fleet.second], 12).await;
    assert_eq!((count(&outcomes, "running"), count(&outcomes, "concurrency_cap")), (3, 9));
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn large_outputs_full_of_emoji_read_back_whole_through_encryption() {
    let model = Loopback::model(|request, _| {
        (!request.step().contains(':')).then(|| streamed(&"🚀🧪".repeat(25_000)))
    })
    .await;
    let fleet =
        fleet(&model, &[KEY, ("MODEL_MAX_OUTPUT_TOKENS", "100000"), ("PRICE_OUTPUT_PER_MTOK", "1")]).await;
    let run = approved_run(&fleet.first).await;
    assert_eq!(fleet.second.settled(&operator(), &run).await.outcome(), "completed");
    let detail = fleet.second.get(&operator(), &format!("/admin/runs/{run}")).await.json;
    assert_eq!(detail["artifact"].as_str().unwrap().matches(&"🚀🧪".repeat(25_000)).count(), 3);
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn a_file_store_moved_to_table_has_the_same_runs_audit_and_spend() {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(&model, &[KEY]).await;
    let on_file = fleet.program.with(&[("RUN_STATE_BACKEND", "file")]);
    let (before, token) = (on_file.serve().await, operator());
    let done = approved_run(&before).await;
    before.settled(&token, &done).await;
    let held = before.call(&token, "squad_run", json!({ "request": PAYMENTS })).await.run_id();

    on_file.run(&["store", "export", "backup.jsonl"]).await.ok();
    fleet.program.run(&["store", "import", "backup.jsonl"]).await.ok();
    for path in
        ["runs".into(), "audit".into(), "spend".into(), format!("runs/{done}"), format!("runs/{held}")]
    {
        let path = format!("/admin/{path}");
        assert_eq!(fleet.first.get(&token, &path).await.json, before.get(&token, &path).await.json, "{path}");
    }
    fleet.program.run(&["runs", "approve", &held, "--tenant", TENANT]).await.ok();
    assert_eq!(fleet.second.settled(&token, &held).await.outcome(), "completed");
}

#[tokio::test]
async fn nothing_turns_to_a_metadata_address_unasked() {
    let table = Program::new()
        .with(&[("RUN_STATE_BACKEND", "table"), ("STORAGE_TABLE_ENDPOINT", "https://127.0.0.1:9")]);
    assert_has(table.run(&["runs", "list"]).await.stderr, &["needs SQUAD_MCP_AZURE_CREDENTIAL"]);
    let half_given = crate::harness::settings(&[("IDENTITY_ENDPOINT", "http://127.0.0.1:9")]);
    assert_has(half_given.unwrap_err().to_string(), &["IDENTITY_HEADER must be set"]);
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn a_deck_link_downloads_until_it_is_edited_or_expires() {
    let (azurite, issuer) = tokio::join!(Azurite::start(), Issuer::start());
    let client = azurite.client();
    let container = client.put(format!("{}/renders?restype=container", azurite.blob_endpoint()));
    let created = container
        .bearer_auth(storage_token())
        .header("x-ms-version", "2021-08-06")
        .header("content-length", 0);
    assert_eq!(created.send().await.unwrap().status(), 201);
    let program = azurite.program().with_sign_in(&issuer).with(&[("ENABLE_RENDER_PPTX", "true")]);
    let link_from = async |program: &Program| {
        let deck = json!({ "contentYaml": "slides:\n  - title: Refunds\n    bullets: [Faster]\n" });
        let result = program
            .serve()
            .await
            .call(&token(json!({ "scp": "Squad.Render" })), "squad_render_pptx", deck)
            .await;
        result.data["downloadUrl"].as_str().expect(&result.text).to_owned()
    };
    let status = async |link: &str| client.get(link).send().await.unwrap().status();

    let link = link_from(&program).await;
    assert_has(&link, &["https://", TENANT, "sp=r&", "spr=https"]);
    assert!(client.get(&link).send().await.unwrap().bytes().await.unwrap().starts_with(b"PK"));
    assert_eq!(status(&link.replace("sp=r&", "sp=rw&")).await, 403);
    assert_eq!(status(&link.replace("deck.pptx", "other.pptx")).await, 403);

    let brief = link_from(&program.with(&[("RENDER_SAS_TTL_MINUTES", "0.05")])).await;
    eventually(async || (status(&brief).await == 403).then_some(())).await;
}
