//! What this process counts and times. No label is ever a caller's text.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use prometheus::{CounterVec, HistogramOpts, HistogramVec, Opts, Registry, proto::MetricFamily};
use squad_ports::{Event, Observer, RunId, TenantId};

const REQUEST_SECONDS: &[f64] = &[0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];
const CALL_SECONDS: &[f64] = &[0.25, 1.0, 2.5, 5.0, 10.0, 20.0, 40.0, 80.0, 160.0];

pub struct Metrics {
    registry: Registry,
    requests: CounterVec,
    request_durations: HistogramVec,
    all_tenants: RunInstruments,
    tenants: Mutex<HashMap<TenantId, RunInstruments>>,
    /// When each call in flight began, by its run and its id.
    calls: Mutex<HashMap<RunId, HashMap<String, Instant>>>,
}

struct RunInstruments {
    registry: Registry,
    runs: CounterVec,
    verdicts: CounterVec,
    tokens: CounterVec,
    spend: CounterVec,
    call_durations: HistogramVec,
}

fn counter(registry: &Registry, name: &str, help: &str, labels: &[&str]) -> CounterVec {
    let counter = CounterVec::new(Opts::new(format!("squad_mcp_{name}_total"), help), labels)
        .expect("the names are valid");
    registry.register(Box::new(counter.clone())).expect("each name is used once");
    counter
}

fn durations(registry: &Registry, name: &str, help: &str, buckets: &[f64], labels: &[&str]) -> HistogramVec {
    let options =
        HistogramOpts::new(format!("squad_mcp_{name}_duration_seconds"), help).buckets(buckets.into());
    let histogram = HistogramVec::new(options, labels).expect("the names are valid");
    registry.register(Box::new(histogram.clone())).expect("each name is used once");
    histogram
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::new();
        Self {
            requests: counter(&registry, "requests", "HTTP requests answered.", &["route", "status"]),
            request_durations: durations(
                &registry,
                "request",
                "Time until an HTTP answer began.",
                REQUEST_SECONDS,
                &["route"],
            ),
            registry,
            all_tenants: RunInstruments::default(),
            tenants: Mutex::default(),
            calls: Mutex::default(),
        }
    }
}

impl Default for RunInstruments {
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
            call_durations: durations(
                &registry,
                "model_call",
                "Time that a model call took.",
                CALL_SECONDS,
                &["model", "result"],
            ),
            registry,
        }
    }
}

impl Metrics {
    pub(crate) fn count_request(&self, route: &str, status: StatusCode, duration: Duration) {
        self.requests.with_label_values(&[route, status.as_str()]).inc();
        self.request_durations.with_label_values(&[route]).observe(duration.as_secs_f64());
    }

    /// With the runs and spend of `tenant` alone, or with their sums over all tenants.
    pub(super) fn gather(&self, tenant: Option<&TenantId>) -> Vec<MetricFamily> {
        let tenants = locked(&self.tenants);
        let of_runs = tenant.map_or(Some(&self.all_tenants), |tenant| tenants.get(tenant));
        let mut families = self.registry.gather();
        families.extend(of_runs.into_iter().flat_map(|instruments| instruments.registry.gather()));
        // The registry sorts labels by name, and scripts that match these lines as text expect the tool first.
        for metric in families.iter_mut().flat_map(MetricFamily::mut_metric) {
            let mut labels = metric.take_label();
            labels.sort_by_key(|label| label.name() != "tool");
            metric.set_label(labels);
        }
        families
    }

    fn record(&self, tenant: &TenantId, record: impl Fn(&RunInstruments)) {
        record(&self.all_tenants);
        record(locked(&self.tenants).entry(tenant.clone()).or_default());
    }
}

impl Observer for Metrics {
    fn observe(&self, tenant: &TenantId, run: RunId, event: &Event<'_>) {
        match event {
            Event::Reached { tool, outcome, verdict } => self.record(tenant, |instruments| {
                instruments.runs.with_label_values(&[tool, outcome]).inc();
                if let Some(verdict) = verdict {
                    instruments.verdicts.with_label_values(&[verdict]).inc();
                }
            }),
            Event::Spent { tokens, usd } => self.record(tenant, |instruments| {
                instruments.tokens.with_label_values(&["input"]).inc_by(tokens.input as f64);
                instruments.tokens.with_label_values(&["output"]).inc_by(tokens.output as f64);
                instruments.spend.with_label_values::<&str>(&[]).inc_by(*usd);
            }),
            Event::Dispatched { call, .. } => {
                locked(&self.calls).entry(run).or_default().insert(call.id.clone(), Instant::now());
            }
            Event::Answered { call, result } => {
                let Some(began) = locked(&self.calls).get_mut(&run).and_then(|calls| calls.remove(&call.id))
                else {
                    return;
                };
                let labels = [call.model.as_str(), if result.is_ok() { "answered" } else { "failed" }];
                let seconds = began.elapsed().as_secs_f64();
                self.record(tenant, |instruments| {
                    instruments.call_durations.with_label_values(&labels).observe(seconds)
                });
            }
            Event::Left { .. } => drop(locked(&self.calls).remove(&run)),
            Event::Driving { .. } | Event::Fragment { .. } => {}
        }
    }
}
