use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use squad_core::{CouncilAccess, Job, Role, run::Duty};

use crate::input::Input;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub id: String,
    pub title: String,
    pub description: String,
    /// What a remote caller needs to see and call it.
    pub scope: String,
    pub handler: Handler,
    #[serde(default)]
    pub effect: Effect,
    pub routing: Option<Routing>,
    #[serde(default)]
    pub(crate) required: Vec<String>,
    #[serde(default)]
    optional: Vec<String>,
    #[serde(skip)]
    pub(crate) inputs: Vec<(String, Input)>,
    /// Every name that means something in its tool set.
    #[serde(skip)]
    pub(crate) reserved_names: Arc<[String]>,
}

/// What the server does for a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Handler {
    Answer,
    Review,
    Pipeline,
    Federate,
    Runs,
    Ask,
    Note,
    History,
    Status,
    Continue,
    Cancel,
    Step,
    Persona,
    Backlog,
    BusinessPlan,
    Render,
    Workflow,
    Team,
    Query,
}

/// What a call does to the server's state, as a hint to clients.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Reads,
    #[default]
    Writes,
    Destroys,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Routing {
    pub routing_intent: String,
    pub role: Role,
    /// The autonomy tier: `auto` or `confirm`.
    pub tier: String,
    #[serde(default)]
    pub parallel_eligible: bool,
    #[serde(default)]
    pub catch_all: bool,
    #[serde(default)]
    pub gates: bool,
    #[serde(default)]
    pub council: Vec<Role>,
}

impl Tool {
    /// The work that the tool orders, if it is one that starts a run.
    pub fn job(&self, council: CouncilAccess) -> Option<Job> {
        let role = self.routing.as_ref()?.role.clone();
        match self.handler {
            Handler::Answer => Some(Job::Single { role, duty: Duty::Answer }),
            Handler::Backlog => Some(Job::Single { role, duty: Duty::Backlog }),
            Handler::BusinessPlan => Some(Job::Single { role, duty: Duty::BusinessPlan }),
            Handler::Review => Some(Job::Review { role, council }),
            Handler::Pipeline | Handler::Federate => Some(Job::Pipeline),
            Handler::Status
            | Handler::Runs
            | Handler::Ask
            | Handler::Note
            | Handler::History
            | Handler::Continue
            | Handler::Cancel
            | Handler::Step
            | Handler::Persona
            | Handler::Render
            | Handler::Workflow
            | Handler::Team
            | Handler::Query => None,
        }
    }

    /// Whether it needs no setting to turn it on, the pipeline's aside.
    pub fn is_standard(&self) -> bool {
        matches!(
            self.handler,
            Handler::Answer
                | Handler::Review
                | Handler::Pipeline
                | Handler::Status
                | Handler::Continue
                | Handler::Cancel
                | Handler::Runs
                | Handler::Ask
        )
    }

    pub fn input_schema(&self, for_local_caller: bool) -> Map<String, Value> {
        let offered = self.inputs.iter().filter(|(_, input)| for_local_caller || !input.is_local);
        let properties: Map<_, _> = offered.map(|(name, input)| (name.clone(), input.schema())).collect();
        let entries = [
            ("type", json!("object")),
            ("properties", properties.into()),
            ("required", json!(self.required)),
            ("additionalProperties", json!(false)),
        ];
        entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Looks up its inputs, or fails with the name of one that is not there.
    pub(crate) fn bind(&mut self, inputs: &BTreeMap<String, Input>) -> Result<(), String> {
        let bound = self
            .required
            .iter()
            .chain(&self.optional)
            .map(|name| Ok((name.clone(), inputs.get(name).ok_or(name)?.clone())));
        self.inputs = bound.collect::<Result<_, &String>>().map_err(Clone::clone)?;
        Ok(())
    }
}
