//! A call of a tool, with its arguments as types. A server matches on these, so it can leave no tool unhandled.

mod memory;
mod review;
mod run;
mod team;
mod workflow;

pub use memory::{Ask, FindRuns, HistoryOp, HistoryQuery, NoteCall, NoteItem};
pub use run::{Cancel, Continue, FetchStep, RunRequest, Status};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use squad_core::{Error, conversation::Query};
pub use team::{InboxFilter, MemberRef, MessageMarks, RoomQuery, TeamCall, TeamRef};
pub use workflow::{WorkflowCall, WorkflowRef};

use crate::{Handler, Tool, arguments::Arguments};

#[derive(Debug)]
pub enum Call {
    Start(Box<RunRequest>),
    Status(Status),
    Runs(FindRuns),
    Ask(Ask),
    Note(NoteCall),
    History(HistoryQuery),
    Continue(Continue),
    Cancel(Cancel),
    Step(FetchStep),
    Persona(FetchPersona),
    Render(Render),
    Query(Query),
    Workflow(WorkflowCall),
    Team(TeamCall),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Render {
    pub content_yaml: String,
    pub style_yaml: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct FetchPersona {
    pub role: String,
}

impl Tool {
    /// Reads `given` as a call. With it come the names of the arguments that were ignored.
    pub fn call(&self, given: Map<String, Value>) -> Result<(Call, Vec<String>), Error> {
        let Arguments { values, ignored } = self.read_arguments(given)?;
        let call = self.read(values).map_err(|why| Error::Invalid(format!("Invalid arguments: {why}")))?;
        Ok((call, ignored))
    }

    pub(crate) fn read(&self, arguments: Map<String, Value>) -> Result<Call, serde_json::Error> {
        let arguments = Value::Object(arguments);
        match self.handler {
            Handler::Answer
            | Handler::Review
            | Handler::Pipeline
            | Handler::Federate
            | Handler::Backlog
            | Handler::BusinessPlan => serde_json::from_value(arguments).map(Call::Start),
            Handler::Status => serde_json::from_value(arguments).map(Call::Status),
            Handler::Runs => serde_json::from_value(arguments).map(Call::Runs),
            Handler::Ask => serde_json::from_value(arguments).map(Call::Ask),
            Handler::Note => self.variant(arguments).map(Call::Note),
            Handler::History => serde_json::from_value(arguments).map(Call::History),
            Handler::Continue => serde_json::from_value(arguments).map(Call::Continue),
            Handler::Cancel => serde_json::from_value(arguments).map(Call::Cancel),
            Handler::Step => serde_json::from_value(arguments).map(Call::Step),
            Handler::Persona => serde_json::from_value(arguments).map(Call::Persona),
            Handler::Render => serde_json::from_value(arguments).map(Call::Render),
            Handler::Query => serde_json::from_value(arguments).map(Call::Query),
            Handler::Workflow => self.variant(arguments).map(Call::Workflow),
            Handler::Team => self.variant(arguments).map(Call::Team),
        }
    }

    /// The variant of `T` that has this tool's id for its name.
    fn variant<T: DeserializeOwned>(&self, arguments: Value) -> Result<T, serde_json::Error> {
        serde_json::from_value(Map::from_iter([(self.id.clone(), arguments)]).into())
    }
}
