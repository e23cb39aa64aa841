//! Metrics in Prometheus's text format. A token shows its own tenant's, and the metrics port their sums over all.

mod instruments;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
pub use instruments::Metrics;
use prometheus::{Gauge, TEXT_FORMAT, TextEncoder, core::Collector, proto::MetricFamily};
use squad_core::{Error, Squad, engine::QueueDepths};
use tokio::{sync::Mutex, time::Instant};

use crate::{Problem, Shared, auth::SignedIn, probes};

const SCOPE: &str = "Squad.Metrics";
/// Prometheus gives up on a scrape after ten seconds, and the counters matter most while the store is away.
const STORE_TIME_LIMIT: Duration = Duration::from_secs(5);
/// The metrics port takes no token, so whoever reaches it must not be able to keep the store busy.
const DEPTHS_LIFETIME: Duration = Duration::from_secs(2);

pub(crate) async fn scrape(
    State(app): State<Shared>,
    SignedIn(caller): SignedIn,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    if !(caller.is_operator() || caller.has_scope(SCOPE)) {
        return Err(app.missing_scope(&headers, SCOPE));
    }
    let depths = in_time(app.squad.queues().of(caller.tenant())).await;
    encoded(app.options.metrics.gather(Some(caller.tenant())), depths)
}

/// For a port of its own, which a worker has too.
pub fn metrics_router(squad: Squad, metrics: Arc<Metrics>) -> Router {
    let latest = Arc::new(Mutex::new(None::<(Instant, Option<QueueDepths>)>));
    let scrape = async move || {
        let mut latest = latest.lock().await;
        if latest.is_none_or(|(read_at, _)| read_at.elapsed() > DEPTHS_LIFETIME) {
            let depths = in_time(squad.queues().of_all_tenants()).await;
            *latest = Some((Instant::now(), depths));
        }
        encoded(metrics.gather(None), latest.and_then(|(_, depths)| depths))
    };
    Router::new().route("/metrics", get(scrape)).route("/healthz", get(probes::alive))
}

async fn in_time(depths: impl Future<Output = Result<QueueDepths, Error>>) -> Option<QueueDepths> {
    tokio::time::timeout(STORE_TIME_LIMIT, depths).await.ok()?.ok()
}

fn encoded(mut families: Vec<MetricFamily>, depths: Option<QueueDepths>) -> Result<Response, Problem> {
    families.extend(gauge(
        "store_up",
        "Whether the store gave the depths of the queues.",
        depths.is_some().into(),
    ));
    if let Some(QueueDepths { held, queued, driven, oldest_hold, longest_queued }) = depths {
        let gauges = [
            gauge("held_runs", "Runs that wait for an operator.", held as f64),
            gauge("queued_runs", "Approved runs that wait for a slot or a driver.", queued as f64),
            gauge("driven_runs", "Runs that some process is driving.", driven as f64),
            gauge(
                "oldest_hold_age_seconds",
                "How long the oldest hold has waited.",
                oldest_hold.as_secs_f64(),
            ),
            gauge(
                "oldest_queued_age_seconds",
                "How long the oldest queued run has waited.",
                longest_queued.as_secs_f64(),
            ),
        ];
        families.extend(gauges.into_iter().flatten());
    }
    let text = TextEncoder.encode_to_string(&families);
    let text = text.map_err(|why| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", why))?;
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], text).into_response())
}

fn gauge(name: &str, help: &str, value: f64) -> Vec<MetricFamily> {
    let gauge = Gauge::new(format!("squad_mcp_{name}"), help).expect("the names are valid");
    gauge.set(value);
    gauge.collect()
}
