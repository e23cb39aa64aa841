//! Breaks a council run at every store write and every model call, and then in seeded schedules of many faults.

mod process;
mod scenario;
mod schedule;

use std::{env, sync::Arc, time::Duration};

use serde_json::json;
use tokio::time::timeout;

use self::schedule::{Fault, Schedule};
use crate::harness::{
    PAYMENTS,
    model::ScriptedModel,
    product::{Api, OPERATOR, Product, REQUESTER},
};

const USUAL_SEEDS: u64 = 60;

fn at_every_event(fault: Fault) {
    // Rivals that sweep from the start may win the run before the victim drives it; a late one leaves it every event.
    let reaches = |at: &usize| {
        scenario::play(&Schedule::one_fault(fault, *at, 2));
        scenario::play(&Schedule::one_fault(fault, *at, 0)).events_of_first > *at
    };
    let events = (0..).take_while(reaches).count();
    assert!(events >= 18, "a council run has more than {events} writes and calls");
}

#[test]
fn a_process_dies_before_any_write_or_call() {
    at_every_event(Fault::DiesBefore);
}

#[test]
fn a_process_dies_after_any_write_or_call() {
    at_every_event(Fault::DiesAfter);
}

#[test]
fn a_process_stalls_past_its_lease_anywhere() {
    at_every_event(Fault::Stalls);
}

#[test]
fn any_request_is_lost() {
    at_every_event(Fault::LosesRequest);
}

#[test]
fn any_reply_is_lost() {
    at_every_event(Fault::LosesReply);
}

#[test]
fn a_run_that_loses_several_waves_still_ends() {
    assert!(scenario::play(&Schedule::of_seed(2_691)).faults >= 3);
}

/// `SQUAD_TEST_SEEDS` says how many, and `SQUAD_TEST_FIRST_SEED` from which.
#[test]
fn seeded_schedules_keep_every_promise() {
    let number = |name, usual| env::var(name).map_or(usual, |text: String| text.parse().unwrap());
    let (first, count) = (number("SQUAD_TEST_FIRST_SEED", 0), number("SQUAD_TEST_SEEDS", USUAL_SEEDS));
    let (mut faults, mut holds) = (0, 0);
    for seed in first..first + count {
        let played = scenario::play(&Schedule::of_seed(seed));
        faults += played.faults;
        holds += played.holds;
    }
    println!("{count} schedules, with {faults} faults and {holds} holds");
}

#[tokio::test(start_paused = true)]
async fn a_stop_hands_a_run_back_in_time_however_slow_its_call() {
    let mut slow = ScriptedModel::agreeable();
    slow.latency = Duration::from_secs(170);
    let first = Product::new(&slow, &[]);
    let run = first.hold(json!({ "request": PAYMENTS })).await;
    first.admin(OPERATOR, "approve", &run).await;
    timeout(Duration::from_secs(25), first.squad.stop()).await.unwrap();

    let second = first.replica(&[], |ports| ports.model = Some(Arc::new(ScriptedModel::agreeable())));
    assert_eq!(second.squad.worker().sweep().await, Ok(1), "nobody has to wait for the lease to lapse");
    assert_eq!(second.settled(REQUESTER, &run).await.outcome(), "completed");
}
