//! The squad as an MCP server, on any transport. It translates; the rules are the core's.

mod handler;
mod instructions;
mod memory;
mod notes;
mod personas;
pub mod reply;
mod review_prompt;
mod runs;
mod stdio;
mod tasks;
mod teams;
mod workflows;

use std::{sync::Arc, time::Duration};

use rmcp::model::{self, Extensions, ToolAnnotations};
use serde_json::{Value, json};
use squad_catalog::{Catalog, Effect, Handler, Tool};
use squad_core::{Caller, Squad};
pub use stdio::{framing, serve_stdio, serve_streams};

pub struct Options {
    /// Whether `squad_run`, the tools that follow a run, and councils are offered.
    pub pipeline: bool,
    pub business_tools: bool,
    /// Whether the tools and resources of notes are offered.
    pub notes: bool,
    pub history: bool,
    /// Whether there is one client, which stays, and so can subscribe to notes.
    pub has_one_client: bool,
    /// How long a call waits for a run before it answers with the run's id.
    pub reply_deadline: Duration,
    /// Where the store is and how to share it, for a caller who owns it and finds nothing in it.
    pub store_hint: Option<String>,
}

/// Who sent a request, as its transport found.
#[derive(Debug, Clone)]
pub struct Visitor {
    pub caller: Caller,
    /// Whether notifications can reach them before the result.
    pub takes_progress: bool,
    /// Where they reach this service, for links into it.
    pub base_url: String,
    pub traceparent: Option<String>,
    /// What their work is logged under.
    pub span: tracing::Span,
}

type Identify = dyn Fn(&Extensions) -> Option<Visitor> + Send + Sync;

/// Embedded if its squad has a model, and otherwise delegated. Over HTTP, it keeps nothing about any client.
#[derive(Clone)]
pub struct Server {
    squad: Squad,
    shared: Arc<Shared>,
}

struct Shared {
    catalog: Catalog,
    options: Options,
    /// The tools on offer in catalog order, each with its scope.
    offered: Vec<(String, model::Tool)>,
    identify: Box<Identify>,
    subscriptions: notes::Subscriptions,
}

impl Server {
    pub fn new(
        squad: Squad,
        catalog: Catalog,
        options: Options,
        identify: impl Fn(&Extensions) -> Option<Visitor> + Send + Sync + 'static,
    ) -> Self {
        let is_offered = |tool: &&Tool| match tool.handler {
            Handler::Answer | Handler::Review | Handler::Workflow | Handler::Team | Handler::Query => true,
            Handler::Backlog | Handler::BusinessPlan => options.business_tools,
            Handler::Render => squad.decks().is_some(),
            Handler::Pipeline | Handler::Status | Handler::Continue | Handler::Cancel => options.pipeline,
            Handler::Runs | Handler::Ask => options.pipeline,
            Handler::Federate => options.pipeline && !squad.casts().named.is_empty(),
            Handler::Note => options.notes,
            Handler::History => options.history,
            Handler::Step | Handler::Persona => options.pipeline && !squad.runs().has_model(),
        };
        let offered =
            catalog.tools.iter().filter(is_offered).map(|tool| (tool.scope.clone(), describe(tool, &squad)));
        let offered = offered.collect();
        Self {
            squad,
            shared: Arc::new(Shared {
                catalog,
                options,
                offered,
                identify: Box::new(identify),
                subscriptions: Default::default(),
            }),
        }
    }

    /// The scope that calling `tool` needs, if it is on offer.
    pub fn scope_of(&self, tool: &str) -> Option<&str> {
        self.shared.offered.iter().find(|(_, offered)| offered.name == tool).map(|(scope, _)| scope.as_str())
    }

    /// The scopes of the tools on offer, each once.
    pub fn scopes(&self) -> Vec<&str> {
        let mut scopes = Vec::new();
        for (scope, _) in &self.shared.offered {
            scopes.extend((!scopes.contains(&scope.as_str())).then_some(scope.as_str()));
        }
        scopes
    }
}

fn describe(tool: &Tool, squad: &Squad) -> model::Tool {
    // A delegated single-role call only returns instructions; an embedded one records a run and spends money.
    let only_instructs = !squad.runs().has_model()
        && (tool.routing.is_some() || tool.handler == Handler::Ask)
        && !matches!(tool.handler, Handler::Pipeline | Handler::Federate | Handler::Review);
    let hints = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads || only_instructs)
        .destructive(tool.effect == Effect::Destroys)
        .open_world(false);
    model::Tool::new(
        tool.id.clone(),
        tool.description.clone(),
        tool.input_schema(squad.reviews().reads_files()),
    )
    .with_title(&tool.title)
    .annotate(hints)
}

/// The params of `initialize`, with what smoke tests and older clients leave out.
pub fn complete_initialize(given: Value, version: Option<&str>) -> Value {
    let unknown = json!({ "name": "unknown", "version": "unknown" });
    let mut params = json!({ "protocolVersion": version.unwrap_or("2025-06-18"), "capabilities": {}, "clientInfo": unknown });
    if let Value::Object(given) = given {
        given.into_iter().for_each(|(name, value)| params[name] = value);
    }
    params
}
