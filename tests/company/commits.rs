//! A tenant's changes that wait for the store go in one commit.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::future::join_all;
use serde_json::json;
use squad_ports::Collection;

use super::support::plan;
use crate::{
    harness::{
        PAYMENTS,
        model::ScriptedModel,
        product::{Api, COLLEAGUE, OPERATOR, Product, REQUESTER},
        store::Mishap,
    },
    service::caps::DOLLAR_A_CALL,
};

const TRIP: Duration = Duration::from_millis(20);

#[tokio::test(start_paused = true)]
async fn a_burst_takes_far_fewer_commits_than_changes_and_loses_no_card() {
    let commits = Arc::new(AtomicUsize::new(0));
    let counted = commits.clone();
    let product =
        Product::new(&ScriptedModel::agreeable(), &[]).replica_with_mishaps(DOLLAR_A_CALL, move |trip| {
            counted.fetch_add((trip.is_write() && trip.touches(Collection::Runs)).into(), Relaxed);
            Some(Mishap::Delay(TRIP))
        });
    let results =
        join_all([REQUESTER, COLLEAGUE].iter().cycle().take(80).map(|token| plan(&product, token))).await;
    assert!(results.iter().all(|result| result.outcome() == "completed"));
    assert!(commits.load(Relaxed) <= 160 / 3, "160 changes took {commits:?} commits");
    assert_eq!(
        (&product.spend().await["spentUsd"], &product.spend().await["reservedUsd"]),
        (&json!(80.0), &json!(0.0))
    );

    let (mut found, mut arguments) = (0, json!({}));
    loop {
        let page = product.call(REQUESTER, "squad_runs", arguments).await.data;
        found += page["runs"].as_array().unwrap().len();
        let Some(cursor) = page.get("nextCursor") else { break };
        arguments = json!({ "cursor": cursor });
    }
    assert_eq!(found, 40);
}

#[tokio::test(start_paused = true)]
async fn a_caller_who_hangs_up_at_any_moment_harms_no_other_in_the_commit() {
    let product = Product::new(&ScriptedModel::agreeable(), &[])
        .replica_with_mishaps(&[], |_| Some(Mishap::Delay(TRIP)));
    for patience in (0..20).map(|step| TRIP / 2 * step) {
        let runs = join_all((0..6).map(|_| product.hold(json!({ "request": PAYMENTS })))).await;
        let cancels = runs.iter().enumerate().map(async |(place, run)| {
            let patience = if place % 3 == 0 { patience } else { Duration::from_hours(1) };
            let reply = tokio::time::timeout(patience, product.admin(OPERATOR, "cancel", run)).await;
            assert!(reply.map_or(place % 3 == 0, |reply| reply.json["outcome"] == "cancelled"));
        });
        join_all(cancels).await;
    }
}
