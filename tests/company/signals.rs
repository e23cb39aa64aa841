//! What a service tells of itself: JSON logs, metrics and the signed webhook.

use std::time::Duration;

use axum::{http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};
use tokio::process::Command;

use super::support::{DANA, OLGA, STRANGER, ask, company};
use crate::{
    harness::{
        NO_TRIAGE, PAYMENTS, assert_has,
        issuer::{Issuer, TENANT},
        json::includes,
        loopback::{Loopback, eventually},
        model::{LATENCY, ScriptedModel},
        process::Program,
        product::Api,
        settings,
    },
    program::replicas::{approved_run, operator},
};

#[tokio::test]
async fn in_json_every_line_of_the_log_is_an_object_with_no_caller_text() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new()
        .with_model(&model)
        .with_sign_in(&issuer)
        .with(&[("LOG_FORMAT", "JSON"), ("MISSPELT", "1")]);
    let mut server = program.serve().await;
    let run = approved_run(&server).await;
    server.settled(&operator(), &run).await;
    let request_id = server.get("", "/admin/runs").await.header("x-request-id").to_owned();
    let taken = program.with(&[("BIND", server.url.trim_start_matches("http://"))]).run(&["serve"]).await;
    server.signal("TERM").await;

    let log = eventually(async || Some(server.printed()).filter(|log| log.contains("stopping"))).await
        + &taken.stderr;
    let lines = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).expect(line)));
    for expected in [
        json!({ "level": "INFO", "message": "run completed", "tenant": TENANT, "run_id": run, "cost_usd": 0.09 }),
        json!({ "message": "answered", "route": "/admin/runs", "status": 401, "span": { "request_id": request_id } }),
        json!({ "level": "WARN" }),
        json!({ "level": "ERROR" }),
    ] {
        assert!(lines.iter().any(|line| includes(line, &expected)), "{expected} is not in:\n{log}");
    }
    assert!(lines.iter().all(|line| line["timestamp"].is_string()) && !log.contains(PAYMENTS));
}

#[tokio::test(start_paused = true)]
async fn a_tenant_sees_the_depth_and_age_of_its_own_queues() {
    let product = company(&ScriptedModel::agreeable(), &[("TENANT_CONCURRENCY", "1")]);
    ask(&product, DANA).await;
    tokio::time::sleep(Duration::from_secs(90)).await;
    for _ in 0..3 {
        product.admin(OLGA, "approve", &ask(&product, DANA).await.run_id()).await;
    }
    tokio::time::sleep(LATENCY * 3 / 2).await;
    assert_has(
        product.get(OLGA, "/metrics").await.text(),
        &[
            "squad_mcp_held_runs 1\n",
            "squad_mcp_queued_runs 2\n",
            "squad_mcp_driven_runs 1\n",
            "squad_mcp_oldest_hold_age_seconds 91.5\n",
            "squad_mcp_oldest_queued_age_seconds 1.5\n",
            "squad_mcp_request_duration_seconds_count{route=\"/admin/approve\"} 3\n",
            "squad_mcp_model_call_duration_seconds_count{model=\"scripted\",result=\"answered\"} 1\n",
        ],
    );
    let theirs = product.get(STRANGER, "/metrics").await.text();
    assert!(theirs.contains("squad_mcp_held_runs 0\n") && !theirs.contains("model_call"), "{theirs}");
}

#[tokio::test]
async fn a_worker_has_metrics_on_a_port_of_their_own_that_names_no_tenant() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new().with_model(&model).with_sign_in(&issuer).with(NO_TRIAGE).with(&[
        ("WORKER_ENABLED", "true"),
        ("WORKER_INTERVAL_MS", "100"),
        ("METRICS_ADDRESS", "0"),
    ]);
    let (server, mut worker) = (program.serve().await, program.spawn(&["worker"]));
    worker.url = worker.word_after("metrics are at ").await.replace("/metrics", "");
    assert!(worker.url.starts_with("http://127.0.0.1:"));
    ask(&server, &operator()).await;
    server.settled(&operator(), &approved_run(&server).await).await;

    let scrape = async || {
        Some(worker.get("", "/metrics").await.text()).filter(|text| text.contains("outcome=\"completed\"} 1"))
    };
    let metrics = eventually(scrape).await;
    assert_has(&metrics, &["squad_mcp_held_runs 1\n", "squad_mcp_store_up 1\n", "result=\"answered\"} 8\n"]);
    assert!(!metrics.contains(TENANT));
    assert_eq!(
        (worker.get("", "/healthz").await.status, worker.get(&operator(), "/admin/runs").await.status),
        (200, 404)
    );
}

#[tokio::test]
#[ignore = "needs Python's standardwebhooks"]
async fn the_standard_library_verifies_each_try_of_a_notice_and_no_edited_one() {
    const SECRET: &str = "whsec_QUJDREVGR0hJSktMTU5PUFFSU1RVVldY";
    const VERIFY: &str = "import json, sys, standardwebhooks
standardwebhooks.Webhook(sys.argv[1]).verify(sys.argv[2], json.loads(sys.argv[3]))";
    let status = |count| if count == 0 { StatusCode::BAD_GATEWAY } else { StatusCode::OK };
    let receiver = Loopback::start(move |_, count| status(count).into_response()).await;
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let webhook = [("APPROVAL_WEBHOOK_URL", receiver.url.as_str()), ("APPROVAL_WEBHOOK_SECRET", SECRET)];
    let server = Program::new().with_model(&model).with_sign_in(&issuer).with(&webhook).serve().await;
    ask(&server, &operator()).await;

    let tries = eventually(async || Some(receiver.received()).filter(|tries| tries.len() == 2)).await;
    assert_eq!(tries[0].headers["webhook-id"], tries[1].headers["webhook-id"]);
    for notice in tries {
        let headers = notice.headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap()));
        let headers = Value::from_iter(headers).to_string();
        let verifies = async |body: String| {
            let mut python = Command::new("python3");
            python.args(["-c", VERIFY, SECRET, &body, &headers]).output().await.unwrap().status.success()
        };
        assert!(verifies(notice.body.to_string()).await);
        assert!(!verifies(notice.body.to_string().replace("squad_run", "squad_fun")).await);
    }
}

#[test]
fn a_weak_webhook_secret_is_refused_and_not_quoted() {
    for secret in ["hunter2", "whsec_hunter2hunter2hunter2hunter2!"] {
        let refusal = settings(&[("APPROVAL_WEBHOOK_SECRET", secret)]).unwrap_err().to_string();
        assert!(refusal.contains("at least 16 bytes") && !refusal.contains("hunter2"), "{refusal}");
    }
}
