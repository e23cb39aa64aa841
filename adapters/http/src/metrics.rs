//! This process's counters, in Prometheus's text format. A reader sees the runs and spend of their own tenant alone.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use prometheus::{CounterVec, Opts, Registry, TEXT_FORMAT, TextEncoder, proto::MetricFamily};
use squad_ports::{Event, Observer, RunId, TenantId};

use crate::{Problem, Shared, auth::SignedIn};

const SCOPE: &str = "Squad.Metrics";

/// No label is ever a caller's text.
pub struct Metrics {
    registry: Registry,
    requests: CounterVec,
    tenants: Mutex<HashMap<TenantId, TenantCounters>>,
}

struct TenantCounters {
    registry: Registry,
    runs: CounterVec,
    verdicts: CounterVec,
    tokens: CounterVec,
    spend: CounterVec,
}

fn counter(registry: &Registry, name: &str, help: &str, labels: &[&str]) -> CounterVec {
    let counter = CounterVec::new(Opts::new(format!("squad_mcp_{name}_total"), help), labels)
        .expect("the names are valid");
    registry.register(Box::new(counter.clone())).expect("each name is used once");
    counter
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::new();
        let requests = counter(&registry, "requests", "HTTP requests answered.", &["route", "status"]);
        Self { registry, requests, tenants: Mutex::default() }
    }
}

impl Default for TenantCounters {
    fn default() -> Self {
        let registry = Registry::new();
        Self {
            runs: counter(
                &registry,
                "runs",
                "Times that a run reached each outcome, running and held included.",
                &["tool", "outcome"],
            ),
            verdicts: counter(&registry, "verdicts", "Runs completed with a verdict.", &["verdict"]),
            tokens: counter(&registry, "tokens", "Model tokens charged.", &["direction"]),
            spend: counter(&registry, "spend_usd", "US dollars charged.", &[]),
            registry,
        }
    }
}

impl Metrics {
    pub(crate) fn count_request(&self, route: &str, status: StatusCode) {
        self.requests.with_label_values(&[route, status.as_str()]).inc();
    }

    fn visible_to(&self, tenant: &TenantId) -> Vec<MetricFamily> {
        let mut families = self.registry.gather();
        families
            .extend(self.tenants().get(tenant).into_iter().flat_map(|counters| counters.registry.gather()));
        // The registry sorts labels by name, and scripts that match these lines as text expect the tool first.
        for metric in families.iter_mut().flat_map(MetricFamily::mut_metric) {
            let mut labels = metric.take_label();
            labels.sort_by_key(|label| label.name() != "tool");
            metric.set_label(labels);
        }
        families
    }

    fn tenants(&self) -> MutexGuard<'_, HashMap<TenantId, TenantCounters>> {
        self.tenants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Metrics {
    fn observe(&self, tenant: &TenantId, _: RunId, event: &Event<'_>) {
        match event {
            Event::Reached { tool, outcome, verdict } => {
                let mut tenants = self.tenants();
                let counters = tenants.entry(tenant.clone()).or_default();
                counters.runs.with_label_values(&[tool, outcome]).inc();
                if let Some(verdict) = verdict {
                    counters.verdicts.with_label_values(&[verdict]).inc();
                }
            }
            Event::Spent { tokens, usd } => {
                let mut tenants = self.tenants();
                let counters = tenants.entry(tenant.clone()).or_default();
                counters.tokens.with_label_values(&["input"]).inc_by(tokens.input as f64);
                counters.tokens.with_label_values(&["output"]).inc_by(tokens.output as f64);
                counters.spend.with_label_values::<&str>(&[]).inc_by(*usd);
            }
            _ => {}
        }
    }
}

pub(crate) async fn scrape(
    State(app): State<Shared>,
    SignedIn(caller): SignedIn,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    if !(caller.is_operator() || caller.has_scope(SCOPE)) {
        return Err(app.missing_scope(&headers, SCOPE));
    }
    let text = TextEncoder.encode_to_string(&app.options.metrics.visible_to(caller.tenant()));
    let text = text.map_err(|why| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", why))?;
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], text))
}
