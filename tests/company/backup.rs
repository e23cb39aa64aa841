//! Backups that are made while the service is busy.

use std::{cell::Cell, sync::Arc, time::Duration};

use futures::future::join_all;
use serde_json::{Value, json};
use squad_core::storage::backup::{Export, Exported, Import};
use squad_memory::MemoryStore;
use squad_ports::{Collection, Key, Partition, Record, StoreError};

use super::support::{DANA, DEV, OLGA, company, erase, plan};
use crate::{
    harness::{
        NO_TRIAGE, PAYMENTS,
        issuer::Issuer,
        json::{assert_includes, pluck},
        loopback::{Loopback, eventually},
        model::{LATENCY, ScriptedModel},
        process::{Program, Running},
        product::{Api, OPERATOR, Product},
        store::Mishap,
    },
    program::replicas::{QUICK_LEASES, approved_run, operator},
    service::caps::DOLLAR_A_CALL,
};

async fn all_runs(service: &impl Api, token: &str) -> Vec<Value> {
    let (mut runs, mut path) = (Vec::new(), "/admin/runs?limit=200".to_owned());
    loop {
        let page = service.get(token, &path).await.json;
        assert_eq!(page.get("unreadable"), None);
        runs.extend(page["runs"].as_array().unwrap().clone());
        let Some(cursor) = page["nextCursor"].as_str() else { return runs };
        path = format!("/admin/runs?limit=200&cursor={cursor}");
    }
}

/// Lets the restored runs end, and checks that each is whole and that the books agree with them.
async fn assert_restored(service: &impl Api, token: &str) -> usize {
    let runs = eventually(async || {
        Some(all_runs(service, token).await).filter(|runs| runs.iter().all(|run| run["outcome"] != "running"))
    })
    .await;
    let mut paid = 0.0;
    for run in &runs {
        let detail = service.get(token, &format!("/admin/runs/{}", run["runId"].as_str().unwrap())).await;
        assert!(matches!(detail.json["outcome"].as_str(), Some("completed" | "held")), "{}", detail.text());
        paid += run["usage"]["estimatedCostUsd"].as_f64().unwrap();
    }
    let spend = service.get(token, "/admin/spend").await.json;
    assert!(
        spend["spentUsd"].as_f64().unwrap() >= paid && spend["reservedUsd"] == 0.0,
        "{paid} paid: {spend}"
    );
    runs.len()
}

/// Makes `count` backups while `server` takes calls without a pause, and restores the last.
pub async fn back_up_while_busy(program: &Program, server: &Running, count: usize) {
    let token = operator();
    plan(server, &token).await;
    let is_done = Cell::new(false);
    let load = (0..3).map(async |client| {
        while !is_done.get() {
            if client == 0 {
                server.settled(&token, &approved_run(server).await).await;
            } else {
                plan(server, &token).await;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    });
    let backups = async {
        for number in 1..=count {
            program.run(&["store", "export", &format!("{number}.jsonl")]).await.ok();
        }
        is_done.set(true);
    };
    tokio::join!(join_all(load), backups);

    let copy = program.with(&[("RUN_STATE_BACKEND", "file"), ("RUN_STATE_DIR", "restored")]);
    for _again in 0..2 {
        copy.run(&["store", "import", &format!("{count}.jsonl")]).await.ok();
    }
    assert!(assert_restored(&copy.serve().await, &token).await > 0);
}

#[tokio::test]
async fn thirty_backups_of_a_busy_file_store_succeed() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new()
        .with_model(&model)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(QUICK_LEASES)
        .with(&[("TENANT_COST_CEILING_USD", "1000000")]);
    back_up_while_busy(&program, &program.serve().await, 30).await;
}

type Copied = Vec<(Partition, Record)>;

async fn piecemeal_copy(product: &Product, trip: Duration) -> Copied {
    let slow = product.replica_with_mishaps(&[], move |_| Some(Mishap::Delay(trip)));
    let export = Export::open(slow.squad.storage()).await.unwrap();
    assert!(export.is_piecemeal());
    let mut records = Vec::new();
    let keep = |partition: &Partition, record| {
        records.push((partition.clone(), record));
        Ok::<_, StoreError>(())
    };
    let in_clear = |_: &Partition, _: &Key, value| Ok(value);
    assert!(export.visit(&in_clear, keep).await.unwrap().is_empty());
    records
}

/// A copy in which `event` falls between the headers of the runs and all that follows them.
async fn overtaken_copy(product: &Product, event: impl Future<Output = ()>) -> Copied {
    let is_early = |(_, record): &(Partition, Record)| {
        matches!(record.key.collection, Collection::Approvals | Collection::Runs)
    };
    let before = piecemeal_copy(product, Duration::ZERO).await;
    event.await;
    let after = piecemeal_copy(product, Duration::ZERO).await;
    before.into_iter().filter(is_early).chain(after.into_iter().filter(|it| !is_early(it))).collect()
}

async fn restore(product: &Product, settings: &[(&str, &str)], records: &Copied) -> Product {
    let restored = product.replica(settings, |ports| ports.store = Some(Arc::new(MemoryStore::default())));
    let exported = || {
        records.iter().cloned().map(|(partition, record)| Exported {
            partition,
            key: record.key,
            value: record.value,
        })
    };
    let in_clear = |_: &Partition, _: &Key, value| Ok(value);
    let mut import = Import::new(restored.squad.storage(), &in_clear);
    exported().for_each(|record| import.survey(record));
    for record in exported() {
        import.add(record).await.unwrap();
    }
    assert!(import.finish().await.unwrap().left_out > 0, "the copy was overtaken");
    restored
}

#[tokio::test(start_paused = true)]
async fn a_run_that_began_during_the_copy_keeps_no_claim_on_a_standing_approval() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let terms = json!({ "group": "developers", "maxRunUsd": 10, "totalUsd": 10, "expiresAt": "2026-03-31" });
    product.post(OLGA, "/admin/standing", terms).await;
    let begin = async {
        let asking = product.call(DANA, "squad_run", json!({ "request": PAYMENTS }));
        assert!(tokio::time::timeout(LATENCY / 2, asking).await.is_err());
        let listed = product.get(OLGA, "/admin/standing").await.json;
        assert_includes(&listed, json!({ "standing": [{ "reservedUsd": 1 }] }));
    };

    let restored = restore(&product, &[], &overtaken_copy(&product, begin).await).await;
    assert_eq!(assert_restored(&restored, OLGA).await, 0);
    let listed = restored.get(OLGA, "/admin/standing").await.json;
    assert_includes(&listed, json!({ "standing": [{ "reservedUsd": 0, "remainingUsd": 10 }] }));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_was_removed_during_the_copy_stays_removed() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    plan(&product, DANA).await;
    let kept = plan(&product, DEV).await.run_id();

    let restored = restore(&product, &[], &overtaken_copy(&product, erase(&product, "dana")).await).await;
    assert_eq!(assert_restored(&restored, OLGA).await, 1);
    assert_eq!(all_runs(&restored, OLGA).await[0]["runId"], kept);
}

#[tokio::test(start_paused = true)]
async fn without_a_snapshot_a_slow_copy_of_runs_and_rooms_still_restores() {
    let settings =
        [DOLLAR_A_CALL, NO_TRIAGE, &[("TOOLSETS", "squad,team"), ("TENANT_COST_CEILING_USD", "1000000")]]
            .concat();
    for trip_ms in [70, 330, 910] {
        let product = Product::new(&ScriptedModel::agreeable(), &settings).working();
        let team = json!({ "name": "Cutover", "lead_agent_id": "lead", "member_agent_ids": ["coder"] });
        let created = product.call(OPERATOR, "team_create", team).await;
        assert!(!created.is_error, "{}", created.text);
        let post = async |product: &Product, key: usize| {
            let message =
                json!({ "sender": "lead", "body": "@coder next", "idempotency_key": key.to_string() });
            let posted = product.call(OPERATOR, "room_post_message", message).await;
            assert!(!posted.is_error, "{}", posted.text);
        };
        let load = async {
            for round in 0.. {
                let run = product.hold(json!({ "request": PAYMENTS })).await;
                product.admin(OPERATOR, "approve", &run).await;
                post(&product, round).await;
                tokio::time::sleep(Duration::from_millis(trip_ms * 2)).await;
            }
        };
        let copy = async {
            tokio::time::sleep(Duration::from_secs(4)).await;
            piecemeal_copy(&product, Duration::from_millis(trip_ms)).await
        };
        let records = tokio::select! {
            records = copy => records,
            () = load => unreachable!(),
        };

        let restored = restore(&product, &settings, &records).await;
        let restored = restored.working();
        assert_restored(&restored, OPERATOR).await;
        post(&restored, 1_000).await;
        let read =
            restored.call(OPERATOR, "room_read_messages", json!({ "agent_id": "coder", "limit": 100 })).await;
        let seqs = pluck(&read.data["messages"], "seq");
        assert_eq!(seqs, json!(Vec::from_iter(1..=seqs.as_array().unwrap().len())));
    }
}
