//! Two `serve` processes and a `worker` on one store. Each test runs on Azurite and on PostgreSQL.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;

use super::replicas::{approved_run, burst, count, operator};
use crate::{
    company::backup::back_up_while_busy,
    harness::{
        NO_TRIAGE, PAYMENTS, assert_has,
        azurite::Azurite,
        issuer::{CLIENT_ID, Issuer, TENANT, token},
        json::assert_includes,
        loopback::{Loopback, delayed, eventually, never, streamed},
        postgres::Postgres,
        process::{Program, Running},
        product::{Api, ToolResult},
    },
    service::caps::DOLLAR_A_CALL,
};

const KEY: (&str, &str) = ("RUN_ENCRYPTION_KEY_B64", "QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=");

macro_rules! on_each_store {
    ($($test:ident),* $(,)?) => {
        mod table {
            $(#[tokio::test]
            #[ignore = "needs Azurite"]
            async fn $test() {
                super::$test(super::Kind::Table).await;
            })*
        }

        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                super::$test(super::Kind::Postgres).await;
            })*
        }
    };
}

on_each_store!(
    a_run_made_here_approved_there_and_polled_everywhere_runs_once,
    killing_the_driver_loses_no_recorded_step,
    restarting_the_storage_loses_not_even_the_answer_in_flight,
    one_cost_cap_holds_across_replicas_with_no_false_refusal,
    one_concurrency_limit_holds_across_replicas_with_no_false_refusal,
    large_outputs_full_of_emoji_read_back_whole_through_encryption,
    a_file_store_moved_here_and_back_has_the_same_runs_audit_and_spend,
    a_burst_over_two_replicas_passes_no_standing_total,
    a_burst_over_two_replicas_passes_no_groups_budget,
    backups_of_a_busy_service_succeed_and_restore,
);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Table,
    Postgres,
}

enum Store {
    Table(Box<Azurite>),
    Postgres(Postgres),
}

impl Store {
    async fn stop(&mut self) {
        match self {
            Self::Table(azurite) => azurite.stop().await,
            Self::Postgres(postgres) => postgres.stop(),
        }
    }

    async fn launch(&mut self) {
        match self {
            Self::Table(azurite) => azurite.launch().await,
            Self::Postgres(postgres) => postgres.launch(),
        }
    }
}

struct Fleet {
    program: Program,
    first: Running,
    second: Running,
    worker: Running,
    store: Store,
    _issuer: Issuer,
}

async fn fleet(kind: Kind, model: &Loopback, settings: &[(&str, &str)]) -> Fleet {
    let store = match kind {
        Kind::Table => Store::Table(Box::new(Azurite::start().await)),
        Kind::Postgres => Store::Postgres(Postgres::start().await),
    };
    let program = match &store {
        Store::Table(azurite) => azurite.program(),
        Store::Postgres(postgres) => postgres.program(),
    };
    let issuer = Issuer::start().await;
    let program = program
        .with_model(model)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(NO_TRIAGE)
        .with(&[("WORKER_INTERVAL_MS", "500")])
        .with(settings);
    let (first, second) = tokio::join!(program.serve(), program.serve());
    Fleet { worker: program.spawn(&["worker"]), store, program, first, second, _issuer: issuer }
}

async fn a_run_made_here_approved_there_and_polled_everywhere_runs_once(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let (fleet, token) = (fleet(kind, &model, &[]).await, operator());
    let run = fleet.first.call(&token, "squad_run", json!({ "request": PAYMENTS })).await.run_id();
    assert_eq!(fleet.second.admin(&token, "approve", &run).await.status, 200);
    let results = join_all(
        [&fleet.first, &fleet.second].iter().cycle().take(20).map(|server| server.settled(&token, &run)),
    )
    .await;
    assert!(results.iter().all(|result| result.data["verdict"] == "Go" && result.text == results[0].text));
    assert_eq!(model.steps().len(), 8);

    if let Store::Table(azurite) = &fleet.store {
        let asked = azurite.identity.received();
        assert_eq!(asked.len(), 3, "each process asks for one token");
        assert_has(&asked[0].uri, &[CLIENT_ID, "storage.azure.com"]);
        assert_eq!(asked[0].headers["x-identity-header"], "from-the-platform");
    }
    let place = if kind == Kind::Table { "the table squadruns" } else { "/postgres" };
    assert_has(
        fleet.program.run(&["doctor"]).await.ok().stdout,
        &[&format!("{place} can be read and written")],
    );
}

async fn killing_the_driver_loses_no_recorded_step(kind: Kind) {
    let model = Loopback::model(|_, count| (count == 1).then(never)).await;
    let mut fleet = fleet(kind, &model, &[("LEASE_MS", "6000"), ("WORKER_ENABLED", "true")]).await;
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

async fn restarting_the_storage_loses_not_even_the_answer_in_flight(kind: Kind) {
    let model = Loopback::model(|_, count| {
        (count == 1).then(|| delayed(Duration::from_secs(1), streamed("The plan.")))
    })
    .await;
    let mut fleet = fleet(kind, &model, &[("LEASE_MS", "300000")]).await;
    let run = approved_run(&fleet.first).await;
    model.wait_for_step("lead").await;
    fleet.store.stop().await;
    assert_eq!(fleet.second.get("", "/ready").await.status, 503);
    fleet.store.launch().await;
    assert_has(fleet.second.settled(&operator(), &run).await.text, &["The plan.", "Verdict: Go"]);
    assert_eq!(model.steps().len(), 8);
}

async fn one_cost_cap_holds_across_replicas_with_no_false_refusal(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(kind, &model, &[("TENANT_COST_CEILING_USD", "20")]).await;
    let outcomes = burst(&[&fleet.first, &fleet.second], 30).await;
    assert_eq!(count(&outcomes, "cost_ceiling"), 10, "{outcomes:?}");
    let settled = async || {
        Some(fleet.first.get(&operator(), "/admin/spend").await.json)
            .filter(|spend| spend["reservedUsd"] == 0.0)
    };
    assert_eq!((&eventually(settled).await["spentUsd"], model.steps().len()), (&json!(20.0), 20));
}

async fn one_concurrency_limit_holds_across_replicas_with_no_false_refusal(kind: Kind) {
    let model = Loopback::model(|_, _| Some(never())).await;
    let fleet = fleet(kind, &model, &[("TENANT_CONCURRENCY", "3"), ("REPLY_DEADLINE_MS", "0")]).await;
    let outcomes = burst(&[&fleet.first, &fleet.second], 12).await;
    assert_eq!((count(&outcomes, "running"), count(&outcomes, "concurrency_cap")), (3, 9));
}

async fn large_outputs_full_of_emoji_read_back_whole_through_encryption(kind: Kind) {
    let model = Loopback::model(|request, _| {
        (!request.step().contains(':')).then(|| streamed(&"🚀🧪".repeat(25_000)))
    })
    .await;
    let fleet =
        fleet(kind, &model, &[KEY, ("MODEL_MAX_OUTPUT_TOKENS", "100000"), ("PRICE_OUTPUT_PER_MTOK", "1")])
            .await;
    let run = approved_run(&fleet.first).await;
    assert_eq!(fleet.second.settled(&operator(), &run).await.outcome(), "completed");
    let detail = fleet.second.get(&operator(), &format!("/admin/runs/{run}")).await.json;
    assert_eq!(detail["artifact"].as_str().unwrap().matches(&"🚀🧪".repeat(25_000)).count(), 3);
}

async fn a_file_store_moved_here_and_back_has_the_same_runs_audit_and_spend(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(kind, &model, &[KEY]).await;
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

    let back = on_file.with(&[("RUN_STATE_DIR", "back")]);
    fleet.program.run(&["store", "export", "back.jsonl"]).await.ok();
    back.run(&["store", "import", "back.jsonl"]).await.ok();
    let after = back.serve().await;
    for path in ["/admin/runs", "/admin/audit", "/admin/spend"] {
        assert_eq!(after.get(&token, path).await.json, fleet.first.get(&token, path).await.json, "{path}");
    }
}

/// Five people of `group` ask for ten runs each, at once, over both replicas. Returns the runs once none is running.
async fn fifty_runs(fleet: &Fleet, group: &str) -> Vec<ToolResult> {
    let servers = [&fleet.first, &fleet.second].into_iter().cycle();
    let runs = servers.take(50).enumerate().map(async |(number, server)| {
        let token = token(json!({ "oid": format!("person-{}", number % 5), "groups": [group] }));
        let started = server.call(&token, "squad_run", json!({ "request": PAYMENTS })).await;
        if started.outcome() == "running" { server.settled(&token, &started.run_id()).await } else { started }
    });
    join_all(runs).await
}

async fn a_burst_over_two_replicas_passes_no_standing_total(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(kind, &model, &[]).await;
    let grant = json!({ "group": "developers", "maxRunUsd": 20, "totalUsd": 37, "expiresAt": "2999-01-01" });
    let id = fleet.first.post(&operator(), "/admin/standing", grant).await.json["id"].take();

    let outcomes =
        Vec::from_iter(fifty_runs(&fleet, "developers").await.iter().map(|run| run.outcome().to_owned()));
    let standing = fleet.second.get(&operator(), "/admin/standing").await.json["standing"][0].take();
    let calls = model.steps().len();
    assert!((32..=37).contains(&calls), "{calls} calls of a dollar each: {standing}");
    assert_includes(&standing, json!({ "spentUsd": calls, "reservedUsd": 0 }));
    assert_eq!(count(&outcomes, "completed") + count(&outcomes, "held"), 50, "{outcomes:?}");

    let grant = json!({ "group": "testers", "maxRunUsd": 20, "totalUsd": 400, "expiresAt": "2999-01-01" });
    let other = fleet.first.post(&operator(), "/admin/standing", grant).await.json["id"].take();
    assert_ne!(id, other);
    assert_eq!(
        fleet.second.post(&operator(), "/admin/standing/revoke", json!({ "id": other })).await.status,
        200
    );
    assert!(fifty_runs(&fleet, "testers").await.iter().all(|run| run.outcome() == "held"));
    assert_eq!(model.steps().len(), calls);
}

async fn a_burst_over_two_replicas_passes_no_groups_budget(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let fleet = fleet(kind, &model, &[]).await;
    let budget = json!({ "group": "developers", "monthUsd": 13 });
    assert_eq!(fleet.first.post(&operator(), "/admin/budgets", budget).await.status, 200);
    let servers = [&fleet.first, &fleet.second].into_iter().cycle();
    let plans = servers.take(50).enumerate().map(async |(number, server)| {
        let token = token(json!({ "oid": format!("person-{}", number % 5), "groups": ["developers"] }));
        server.call(&token, "squad_plan", json!({ "request": "Plan it" })).await.outcome().to_owned()
    });
    assert_eq!(count(&join_all(plans).await, "cost_ceiling"), 37);
    let settled = async || {
        Some(fleet.second.get(&operator(), "/admin/budgets").await.json["budgets"][0].take())
            .filter(|it| it["reservedUsd"] == 0.0)
    };
    assert_includes(&eventually(settled).await, json!({ "spentUsd": 13, "remainingUsd": 0 }));
    assert_eq!(model.steps().len(), 13);
    assert_eq!(burst(&[&fleet.first], 1).await, ["completed"], "it binds nobody outside the group");
}

async fn backups_of_a_busy_service_succeed_and_restore(kind: Kind) {
    let model = Loopback::model(|_, _| None).await;
    let fleet =
        fleet(kind, &model, &[KEY, ("LEASE_MS", "5000"), ("TENANT_COST_CEILING_USD", "1000000")]).await;
    back_up_while_busy(&fleet.program, &fleet.first, 3).await;
}
