//! A store that is away, slow or forgetful, a model that is busy, and callers who hang up: none costs a second paid call.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures::future::join_all;
use serde_json::{Value, json};
use squad_ports::{Collection, ModelError};
use tokio::time::{Instant, sleep, timeout};

use super::caps::DOLLAR_A_CALL;
use crate::harness::{
    PAYMENTS,
    audience::Audience,
    model::ScriptedModel,
    product::{Api, OPERATOR, Product, REQUESTER},
    store::{Mishap, Trip},
};

const COUNCIL_CALLS: usize = 9;
const PAST_THE_LEASE: Duration = Duration::from_secs(45);

fn payments() -> Value {
    json!({ "request": PAYMENTS })
}

fn window(from_now: Duration, length: Duration) -> Range<Instant> {
    let start = Instant::now() + from_now;
    start..start + length
}

#[tokio::test(start_paused = true)]
async fn an_answer_is_kept_while_writes_fail_past_the_lease_and_a_client_polls() {
    for quarter_seconds in 1..=24 {
        let model = ScriptedModel::agreeable();
        let healthy = Product::new(&model, DOLLAR_A_CALL);
        let run = healthy.hold(payments()).await;
        let outage = window(Duration::from_millis(250 * quarter_seconds - 100), PAST_THE_LEASE);
        let end = outage.end;
        let product = healthy.replica_with_mishaps(DOLLAR_A_CALL, move |trip| {
            (trip.is_write() && outage.contains(&Instant::now())).then_some(Mishap::LosesRequest)
        });
        product.admin(OPERATOR, "approve", &run).await;
        while Instant::now() < end {
            product.call(REQUESTER, "squad_status", json!({ "runId": run })).await;
            sleep(Duration::from_millis(100)).await;
        }

        assert_eq!(product.settled(REQUESTER, &run).await.outcome(), "completed");
        assert_eq!(model.steps().len(), COUNCIL_CALLS, "from {quarter_seconds}: {:?}", model.steps());
        assert_eq!(healthy.spend().await["spentUsd"], 9.0);
    }
}

/// The ids of `count` messages in the inbox of `worker`.
async fn full_inbox(product: &Product, count: usize) -> Vec<Value> {
    let team = json!({ "name": "Core", "lead_agent_id": "lead", "member_agent_ids": ["worker"] });
    assert!(!product.call(REQUESTER, "team_create", team).await.is_error);
    let mut ids = Vec::new();
    for _ in 0..count {
        let post = json!({ "sender": "lead", "body": "@worker Look at this" });
        ids.push(product.call(REQUESTER, "room_post_message", post).await.data["message"]["id"].take());
    }
    ids
}

#[tokio::test(start_paused = true)]
async fn a_large_ack_takes_few_trips_to_the_store() {
    let settings = &[("TOOLSETS", "team")];
    let healthy = Product::new(&ScriptedModel::agreeable(), settings);
    let ids = full_inbox(&healthy, 500).await;
    let trips = Arc::new(AtomicUsize::new(0));
    let counter = trips.clone();
    let product = healthy.replica_with_mishaps(settings, move |_| {
        counter.fetch_add(1, SeqCst);
        None
    });

    let acked =
        product.call(REQUESTER, "inbox_ack", json!({ "agent_id": "worker", "message_ids": ids })).await;
    assert!(!acked.is_error, "{}", acked.text);
    assert!(trips.load(SeqCst) <= 30, "{trips:?} trips");
    let inbox = product.call(REQUESTER, "inbox_peek", json!({ "agent_id": "worker" })).await;
    assert_eq!(inbox.data["items"], json!([]));
}

#[tokio::test(start_paused = true)]
async fn slow_rooms_workflows_and_conversations_never_cost_a_run_its_lease() {
    let settings = &[DOLLAR_A_CALL, &[("TOOLSETS", "squad,team,workflow,conversation")]].concat();
    for slow in [Collection::Teams, Collection::Workflows, Collection::Conversations] {
        let model = ScriptedModel::agreeable();
        let rival = Product::new(&model, settings).working();
        let ids = full_inbox(&rival, 1).await;
        let workflow = json!({ "prompt": "Add Google login using NextAuth and update navbar" });
        let workflow = rival.call(REQUESTER, "start_workflow", workflow).await.data["workflowId"].take();
        let product = rival.replica_with_mishaps(settings, move |trip| {
            trip.touches(slow).then_some(Mishap::Delay(PAST_THE_LEASE))
        });

        let run = product.hold(payments()).await;
        product.admin(OPERATOR, "approve", &run).await;
        let (tool, arguments) = match slow {
            Collection::Teams => ("inbox_ack", json!({ "agent_id": "worker", "message_ids": ids })),
            Collection::Workflows => ("get_next_task", json!({ "workflowId": workflow })),
            _ => ("query_agent_squad", json!({ "question": "Review the security of the cache" })),
        };
        let answer = product.call(REQUESTER, tool, arguments).await;
        assert!(!answer.is_error, "{}", answer.text);

        assert_eq!(rival.settled(REQUESTER, &run).await.outcome(), "completed");
        assert_eq!(rival.inspect(&run).await["usage"]["estimatedCostUsd"], 9.0, "beside {slow:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_runs_once_outlasts_a_short_outage() {
    for starts_after_ms in [0, 500, 1_500, 3_500] {
        let model = ScriptedModel::agreeable();
        let server = Product::new(&model, &[("WORKER_ENABLED", "true")]);
        let mut runs = Vec::new();
        for _ in 0..6 {
            runs.push(server.hold(payments()).await);
            server.admin(OPERATOR, "approve", runs.last().unwrap()).await;
        }
        let outage = window(Duration::from_millis(starts_after_ms), Duration::from_millis(2_500));
        let worker = server.replica_with_mishaps(&[], move |_| {
            outage.contains(&Instant::now()).then_some(Mishap::LosesRequest)
        });

        assert_eq!(worker.squad.work_once().await, Ok(()));
        for run in runs {
            assert_eq!(server.inspect(&run).await["outcome"], "completed");
        }
        assert_eq!(model.steps().len(), 6 * COUNCIL_CALLS);
    }
}

#[tokio::test(start_paused = true)]
async fn busy_and_lost_tries_are_counted_apart_in_any_order() {
    for (tries, outcome) in [
        ("BL", "completed"),
        ("LB", "completed"),
        ("BBBL", "completed"),
        ("BLBB", "completed"),
        ("LBBB", "completed"),
        ("BLBL", "failed"),
        ("BBLBB", "failed"),
    ] {
        let failures = tries.chars().map(|kind| match kind {
            'B' => Err(ModelError::Busy { message: "429".into(), retry_after: None }),
            _ => Err(ModelError::Lost("the stream broke".into())),
        });
        let model = ScriptedModel::with("lead", failures);
        let product = Product::new(&model, &[]);
        let run = product.call(REQUESTER, "squad_plan", json!({ "request": "Plan it" })).await.run_id();

        assert_eq!(product.settled(REQUESTER, &run).await.outcome(), outcome, "{tries}");
        assert_eq!(model.steps().len(), tries.len() + usize::from(outcome == "completed"), "{tries}");
    }
}

#[tokio::test(start_paused = true)]
async fn questions_whose_callers_hang_up_are_paid_for_once() {
    for is_same_question in [true, false] {
        let model = ScriptedModel::agreeable();
        let product = Product::new(&model, &[("TOOLSETS", "conversation")]);
        for number in 0..20 {
            let cache = if is_same_question { 0 } else { number };
            let question = json!({ "question": format!("Research cache {cache}"), "session_id": "one" });
            let asking = product.post(REQUESTER, "/query", question);
            assert!(timeout(Duration::from_millis(40), asking).await.is_err());
        }
        sleep(Duration::from_secs(120)).await;
        assert_eq!(model.steps(), ["researcher"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeated_question_gets_the_answer_that_is_under_way() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[("TOOLSETS", "conversation")]);
    let ask = || product.post(REQUESTER, "/query", json!({ "question": "Research the cache" }));
    for reply in join_all((0..5).map(|_| ask())).await {
        assert_eq!(reply.json["response"], "Findings of researcher.");
    }
    assert_eq!(model.steps().len(), 1);

    ask().await;
    assert_eq!(model.steps().len(), 2, "once it is answered, a repeat is a new question");
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_came_after_the_time_limit_is_kept_for_the_repeat() {
    let mut model = ScriptedModel::agreeable();
    model.latency = Duration::from_secs(32);
    let product = Product::new(&model, &[("TOOLSETS", "conversation")]);
    let ask = || product.post(REQUESTER, "/query", json!({ "question": "Research the cache" }));
    assert_eq!(ask().await.status, 504);
    sleep(Duration::from_secs(60)).await;
    assert_eq!(ask().await.json["response"], "Findings of researcher.");
    assert_eq!(model.steps().len(), 1);

    assert_eq!(ask().await.status, 504, "it is kept for one repeat");
    assert_eq!(model.last_call("researcher").user.matches("Findings of researcher.").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_question_that_a_stop_interrupts_is_not_paid_for_again_by_its_repeat() {
    let settings = &[("TOOLSETS", "conversation"), ("RUN_RETENTION_DAYS", "1")];
    let mut model = ScriptedModel::agreeable();
    model.latency = Duration::from_secs(15);
    let first = Product::new(&model, settings);
    let question = json!({ "question": "Research the cache" });
    let stop = async {
        sleep(Duration::from_secs(1)).await;
        first.squad.stop().await;
    };
    tokio::join!(first.post(REQUESTER, "/query", question.clone()), stop);

    sleep(Duration::from_secs(60)).await;
    let second = first.replica(settings, |_| ());
    second.squad.keep_house().await.unwrap();
    assert_eq!(second.post(REQUESTER, "/query", question).await.json["response"], "Findings of researcher.");
    assert_eq!(model.steps().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_hold_and_spend_are_told_even_if_the_reply_to_each_commit_is_lost() {
    let audience = Audience::default();
    let healthy = Product::new(&ScriptedModel::agreeable(), DOLLAR_A_CALL);
    let loses_replies = |trip: &Trip| {
        let tells = trip.touches(Collection::Audit) || trip.touches(Collection::Journal);
        (trip.is_write() && tells).then_some(Mishap::LosesReply)
    };
    let product = healthy
        .replica_with_mishaps(&[], loses_replies)
        .replica(DOLLAR_A_CALL, |ports| audience.listen_to(ports))
        .working();

    let run = product.hold(payments()).await;
    sleep(Duration::from_secs(1)).await;
    assert_eq!(audience.heard().holds, [1]);

    product.admin(OPERATOR, "approve", &run).await;
    assert_eq!(product.settled(REQUESTER, &run).await.outcome(), "completed");
    sleep(Duration::from_secs(600)).await;
    let heard = audience.heard();
    assert_eq!((heard.holds, heard.spent_usd), (vec![1], 9.0));
    assert_eq!(heard.outcomes, ["held", "running", "completed"]);
}

#[tokio::test(start_paused = true)]
async fn readiness_follows_whether_the_store_takes_writes() {
    let full_disk = window(Duration::from_secs(10), Duration::from_secs(20));
    let product = Product::new(&ScriptedModel::agreeable(), &[]).replica_with_mishaps(&[], move |trip| {
        (trip.is_write() && full_disk.contains(&Instant::now())).then_some(Mishap::LosesRequest)
    });
    for status in [200, 503, 200] {
        assert_eq!(product.get("", "/ready").await.status, status);
        sleep(Duration::from_secs(20)).await;
    }
}
