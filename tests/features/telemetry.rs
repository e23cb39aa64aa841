//! Traces, as an OTLP receiver on loopback gets them, and the counters at `/metrics`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use axum::{Json, response::IntoResponse};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use super::{
    examples::run_example,
    support::{assert_lacks, held_back, open_to_any_tenant, operator, outsider, patiently, requester},
};
use crate::harness::{
    PAYMENTS, assert_has,
    issuer::{Issuer, TENANT, token},
    json::{assert_includes, pluck},
    loopback::{Loopback, eventually, streamed},
    model::{TOKENS, ballot},
    process::{Program, Running},
    product::{Api, ToolResult},
};

const SEATS: [&str; 4] = ["architect", "cost-manager", "product-owner", "security"];
const CONTEXT: &str = "The ledger is called Marigold.";
const REPLY: &str = "Juniper holds the refunds.";
const STATUS_OK: u8 = 1;
/// With this delay, spans are sent only as the process ends.
const HOURLY: (&str, &str) = ("OTEL_BSP_SCHEDULE_DELAY", "3600000");

struct Receiver {
    server: Loopback,
}

struct Trace {
    run: Value,
    calls: Vec<Value>,
}

impl Receiver {
    async fn start() -> Self {
        Self { server: Loopback::start(|_, _| Json(json!({})).into_response()).await }
    }

    fn settings(&self) -> Vec<(&str, &str)> {
        vec![
            ("OTEL_EXPORTER_OTLP_ENDPOINT", self.server.url.as_str()),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
            ("OTEL_BSP_SCHEDULE_DELAY", "50"),
        ]
    }

    fn spans(&self) -> Vec<Value> {
        let exports = self.server.received();
        exports
            .iter()
            .flat_map(|export| items(&export.body["resourceSpans"]))
            .flat_map(|resource| items(&resource["scopeSpans"]))
            .flat_map(|scope| items(&scope["spans"]))
            .cloned()
            .collect()
    }

    /// Waits for a run's span, which ends last.
    async fn trace(&self) -> Trace {
        let run = eventually(async || self.spans().into_iter().find(is_run)).await;
        let calls = self.spans().into_iter().filter(|span| !is_run(span)).collect();
        Trace { run, calls }
    }
}

/// OTLP may leave out an empty list.
fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn is_run(span: &Value) -> bool {
    span["name"].as_str().unwrap().starts_with("squad.run ")
}

/// OTLP may write a number as a string.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[track_caller]
fn attribute(owner: &Value, key: &str) -> String {
    let Some(found) = items(&owner["attributes"]).iter().find(|attribute| attribute["key"] == key) else {
        panic!("{key} is not in {owner:#}");
    };
    as_text(found["value"].as_object().unwrap().values().next().unwrap())
}

fn nanoseconds(time: &Value) -> u64 {
    as_text(time).parse().unwrap()
}

/// A server that has finished one approved run.
struct Council {
    server: Running,
    model: Loopback,
    run: String,
    _program: Program,
    _issuer: Issuer,
}

impl Council {
    /// No seat gets its answer until all of them have called.
    async fn convene(settings: &[(&str, &str)], traceparent: Option<&str>) -> Self {
        let everyone = Arc::new(Barrier::new(SEATS.len()));
        let model = Loopback::start(move |request, _| {
            if !request.step().ends_with(":ballot") {
                return streamed(REPLY);
            }
            let mut vote: Value = serde_json::from_str(&ballot("Approve", &[])).unwrap();
            vote["rationale"] = json!(REPLY);
            let everyone = everyone.clone();
            let seated = async move {
                everyone.wait().await;
            };
            held_back(seated, streamed(&vote.to_string()))
        })
        .await;
        let issuer = Issuer::start().await;
        let program = open_to_any_tenant(&issuer).with_model(&model).with(settings);
        let server = program.serve().await;

        let caller = requester();
        let mut params =
            json!({ "name": "squad_run", "arguments": { "request": PAYMENTS, "context": CONTEXT } });
        if let Some(traceparent) = traceparent {
            params["_meta"] = json!({ "traceparent": traceparent });
        }
        let started = server.rpc(&caller, "tools/call", params).await;
        let run = ToolResult::of(&started.json["result"]).run_id();
        assert_eq!(server.admin(&operator(), "approve", &run).await.status, 200);
        let finished = patiently(server.settled(&caller, &run)).await;
        assert_includes(&finished.data, json!({ "outcome": "completed", "verdict": "Go" }));
        Self { server, model, run, _program: program, _issuer: issuer }
    }
}

#[tokio::test]
async fn a_council_run_is_one_trace_whose_seats_overlap_and_which_holds_no_text_of_caller_or_model() {
    let receiver = Receiver::start().await;
    let council = Council::convene(&receiver.settings(), None).await;
    let Trace { run, calls } = receiver.trace().await;

    let exports = receiver.server.received();
    assert_eq!(exports[0].uri, "/v1/traces");
    assert_eq!(exports[0].headers["content-type"], "application/json");
    let first = &exports[0].body["resourceSpans"][0];
    assert_eq!(attribute(&first["resource"], "service.name"), "squad-mcp");
    assert_eq!(first["scopeSpans"][0]["scope"]["name"], "Microsoft.Agents.AI.Squad");
    for export in &exports {
        assert_lacks(&export.body.to_string(), &["payment migration", "Marigold", "Juniper"]);
    }

    assert_includes(&run, json!({ "name": "squad.run squad_run", "status": { "code": STATUS_OK } }));
    assert_eq!(run["parentSpanId"].as_str().unwrap_or_default(), "");
    assert_eq!(attribute(&run, "squad.run.id"), council.run);
    assert_eq!(attribute(&run, "squad.tenant"), TENANT);
    assert_eq!(attribute(&run, "squad.run.outcome"), "completed");

    assert_eq!(calls.len(), council.model.received().len());
    let events = ["dispatched", "start", "message", "completed"].map(|name| format!("squad.subagent.{name}"));
    for span in &calls {
        let name = format!("squad.subagent {}", attribute(span, "squad.subagent.persona.name"));
        assert_includes(
            span,
            json!({ "traceId": run["traceId"], "parentSpanId": run["spanId"], "name": name }),
        );
        assert_eq!(span["status"]["code"], STATUS_OK);
        assert_eq!(pluck(&span["events"], "name"), json!(events));
        assert_eq!(attribute(span, "gen_ai.usage.input_tokens"), TOKENS.input.to_string());
        assert_eq!(attribute(span, "gen_ai.usage.output_tokens"), TOKENS.output.to_string());
    }

    let seats = SEATS
        .map(|role| calls.iter().find(|span| attribute(span, "squad.subagent.agent_type") == role).unwrap());
    for seat in seats {
        for other in seats {
            let overlaps = nanoseconds(&seat["startTimeUnixNano"]) < nanoseconds(&other["endTimeUnixNano"]);
            assert!(overlaps, "{} starts after {} ends", seat["name"], other["name"]);
        }
    }
}

#[tokio::test]
async fn an_operator_can_opt_in_to_prompts_and_replies() {
    let receiver = Receiver::start().await;
    let mut settings = receiver.settings();
    settings.push(("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true"));
    let _council = Council::convene(&settings, None).await;
    let calls = receiver.trace().await.calls;
    assert!(!calls.is_empty());
    for span in &calls {
        assert_has(attribute(span, "squad.subagent.prompt"), &[PAYMENTS]);
        assert_has(attribute(span, "squad.subagent.reply_preview"), &[REPLY]);
    }
}

#[tokio::test]
async fn a_run_joins_the_trace_of_its_caller() {
    let receiver = Receiver::start().await;
    let trace_id = "ab".repeat(16);
    let span_id = "cd".repeat(8);
    let traceparent = format!("00-{trace_id}-{span_id}-01");
    let _council = Council::convene(&receiver.settings(), Some(traceparent.as_str())).await;
    assert_includes(&receiver.trace().await.run, json!({ "traceId": trace_id, "parentSpanId": span_id }));
}

#[tokio::test]
async fn a_turn_of_a_conversation_joins_the_trace_of_its_caller() {
    let receiver = Receiver::start().await;
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new()
        .with_model(&model)
        .with(&receiver.settings())
        .with(&[("TOOLSETS", "conversation"), ("INTERNAL_API_TOKEN", "service")]);
    let server = program.serve().await;
    let trace_id = "12".repeat(16);
    let span_id = "34".repeat(8);
    let traceparent = format!("00-{trace_id}-{span_id}-01");
    let headers = [("x-internal-token", "service"), ("traceparent", traceparent.as_str())];
    let body = json!({ "question": "Research caching" }).to_string();
    assert_eq!(server.send("POST", "/query", &headers, body).await.status, 200);
    assert_includes(&receiver.trace().await.run, json!({ "traceId": trace_id, "parentSpanId": span_id }));
}

#[tokio::test]
async fn a_program_that_embeds_the_squad_sends_its_spans_as_it_ends() {
    let receiver = Receiver::start().await;
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model).with(&receiver.settings()).with(&[HOURLY]);
    run_example(&program, "basic", &[]).await.ok();
    assert_eq!(receiver.trace().await.calls.len(), model.received().len());
}

#[tokio::test]
async fn spans_that_are_still_waiting_are_sent_when_the_server_stops() {
    let receiver = Receiver::start().await;
    let mut settings = receiver.settings();
    settings.push(HOURLY);
    let mut council = Council::convene(&settings, None).await;
    assert_eq!(patiently(council.server.signal("TERM")).await.code(), Some(0));
    assert_eq!(receiver.trace().await.calls.len(), council.model.received().len());
}

#[derive(Debug, PartialEq)]
struct Sample {
    name: String,
    labels: BTreeMap<String, String>,
    number: f64,
}

impl Sample {
    fn new(name: &str, labels: &[(&str, &str)], number: f64) -> Self {
        let labels = labels.iter().map(|&(label, value)| (label.to_owned(), value.to_owned())).collect();
        Self { name: name.to_owned(), labels, number }
    }

    /// Reads `name{label="value",…} number`. A value may hold commas and braces, but no quote.
    fn parse(line: &str) -> Self {
        let (series, number) = line.rsplit_once(' ').unwrap();
        let (name, mut rest) = series.split_once('{').unwrap_or((series, ""));
        let mut labels = Vec::new();
        while let Some((label, quoted)) = rest.split_once("=\"") {
            let (value, after) = quoted.split_once('"').unwrap();
            labels.push((label.trim_start_matches([',', ' ']), value));
            rest = after;
        }
        Self::new(name, &labels, number.parse().unwrap())
    }
}

async fn scrape(server: &Running, token: &str) -> Vec<Sample> {
    let reply = server.get(token, "/metrics").await;
    assert_eq!(reply.status, 200);
    assert!(reply.header("content-type").starts_with("text/plain"), "{}", reply.header("content-type"));
    let text = reply.text();
    text.lines().filter(|line| line.starts_with("squad_mcp_")).map(Sample::parse).collect()
}

#[tokio::test]
async fn metrics_need_their_scope_or_an_operator_and_count_the_runs_of_one_tenant_alone() {
    let council = Council::convene(&[], None).await;
    let server = &council.server;
    let anonymous = server.send("GET", "/metrics", &[], String::new()).await;
    assert_eq!(anonymous.status, 401);
    assert_lacks(&anonymous.text(), &["squad_mcp_"]);
    assert_eq!(server.get(&requester(), "/metrics").await.status, 403);

    let calls = council.model.received().len() as f64;
    let expected = [
        Sample::new("squad_mcp_runs_total", &[("tool", "squad_run"), ("outcome", "completed")], 1.0),
        Sample::new("squad_mcp_verdicts_total", &[("verdict", "Go")], 1.0),
        Sample::new("squad_mcp_tokens_total", &[("direction", "input")], TOKENS.input as f64 * calls),
        Sample::new("squad_mcp_tokens_total", &[("direction", "output")], TOKENS.output as f64 * calls),
    ];
    for reader in [token(json!({ "scp": "Squad.Metrics" })), operator()] {
        let samples = scrape(server, &reader).await;
        for sample in &expected {
            assert!(samples.contains(sample), "{sample:?} is not in {samples:#?}");
        }
    }

    let foreign = scrape(server, &outsider("Squad.Metrics")).await;
    let counted =
        foreign.iter().filter(|sample| sample.name.ends_with("_total") || sample.name.contains("model_call"));
    let names: BTreeSet<&str> = counted.map(|sample| sample.name.as_str()).collect();
    assert_eq!(names, BTreeSet::from(["squad_mcp_requests_total"]));
}

#[tokio::test]
async fn spans_follow_the_genai_conventions_and_keep_the_hosts_service_name() {
    const KIND_CLIENT: u8 = 3;
    let receiver = Receiver::start().await;
    let model = Loopback::start(|_, _| streamed(REPLY)).await;
    let endpoint = format!("{}/openai/deployments/prod", model.url);
    let more = [
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=billing"),
        ("OTEL_SDK_DISABLED", "1"),
        ("MODEL_ENDPOINT", &endpoint),
        ("MODEL_API_KEY", "dummy"),
    ];
    let program = Program::new().with_model(&model).with(&receiver.settings()).with(&more);
    program.run(&["run", "--tool", "plan", "Plan it"]).await.ok();
    let call = &receiver.trace().await.calls[0];
    assert_eq!(call["kind"], KIND_CLIENT);
    assert_eq!(
        [attribute(call, "gen_ai.provider.name"), attribute(call, "squad.backend")],
        ["azure.ai.openai", "azure-openai"]
    );
    assert_has(attribute(call, "gen_ai.response.finish_reasons"), &["stop"]);
    assert_eq!(
        attribute(&receiver.server.received()[0].body["resourceSpans"][0]["resource"], "service.name"),
        "billing"
    );
}
