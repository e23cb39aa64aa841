//! Liveness and readiness. They need no token, so they give away no address and no error text.

use std::time::Duration;

use axum::{Json, Router, extract::State, http::StatusCode, routing::get};
use serde_json::{Value, json};

use crate::Shared;

pub(crate) const PATHS: [&str; 3] = ["/healthz", "/health", "/ready"];
const CHECK_TIME_LIMIT: Duration = Duration::from_secs(2);

pub(crate) fn routes() -> Router<Shared> {
    Router::new()
        .route("/healthz", get(alive))
        .route("/health", get(async || Json(json!({ "status": "healthy" }))))
        .route("/ready", get(ready))
}

pub(crate) async fn alive() -> Json<Value> {
    Json(json!({ "status": "ok", "service": "mcp-server" }))
}

async fn ready(State(app): State<Shared>) -> (StatusCode, Json<Value>) {
    let (is_ready, detail) = match tokio::time::timeout(CHECK_TIME_LIMIT, app.squad.storage().check()).await {
        Ok(Ok(())) => (true, "answers"),
        Ok(Err(error)) => {
            tracing::warn!(%error, "not ready");
            (false, "failed; the log has the cause")
        }
        Err(_) => (false, "did not answer in time"),
    };
    let checks = json!({
        "store": { "ok": is_ready, "detail": detail },
        "cast": { "ok": true, "detail": format!("{} personas", app.squad.casts().default.personas.len()) },
    });
    let (code, status) =
        if is_ready { (StatusCode::OK, "ready") } else { (StatusCode::SERVICE_UNAVAILABLE, "not_ready") };
    (code, Json(json!({ "status": status, "checks": checks })))
}
