use std::sync::Arc;

use squad_ports::{Call, Event, Timestamp};

use super::streaming::Relay;

pub(super) type Callback = Arc<dyn Fn(&TraceEvent) + Send + Sync>;

/// Each call gives `SubagentDispatched`, `SubagentStarted`, and then `AssistantMessage` and `SubagentCompleted`,
/// or `SubagentFailed`. Each run ends with one `SessionIdle`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceKind {
    /// Carries the prompt.
    SubagentDispatched,
    /// The call to the model begins.
    SubagentStarted,
    /// Carries the whole answer.
    AssistantMessage,
    /// The call ended with an answer.
    SubagentCompleted,
    /// Carries the cause. The step may be tried again, as a new call.
    SubagentFailed,
    /// The run is over, however it ended.
    SessionIdle,
}

/// What the callback of [`Builder::on_trace`](crate::Builder::on_trace) is given.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TraceEvent {
    /// It decides which of the other fields are set.
    pub kind: TraceKind,
    /// By the machine's clock.
    pub timestamp: Timestamp,
    /// The persona; `None` for an event of the whole run.
    pub subagent_name: Option<String>,
    /// The same for all events of one call.
    pub tool_call_id: Option<String>,
    /// The prompt when dispatched, the answer in a message, and the cause of a failure.
    pub content: Option<String>,
}

impl TraceEvent {
    pub(super) fn of(kind: TraceKind, call: Option<&Call>) -> Self {
        let (subagent_name, tool_call_id) = call.map(|call| (call.persona.clone(), call.id.clone())).unzip();
        Self { kind, timestamp: Timestamp::now(), subagent_name, tool_call_id, content: None }
    }
}

impl Relay {
    pub(super) fn trace_event(&self, event: &Event<'_>) {
        let emit = |kind, call, content: Option<&dyn ToString>| {
            self.trace(|| TraceEvent {
                content: content.map(ToString::to_string),
                ..TraceEvent::of(kind, Some(call))
            })
        };
        match *event {
            Event::Dispatched { call, prompt } => {
                emit(TraceKind::SubagentDispatched, call, Some(&prompt));
                emit(TraceKind::SubagentStarted, call, None);
            }
            Event::Answered { call, result: Ok(completion) } => {
                emit(TraceKind::AssistantMessage, call, Some(&completion.text));
                emit(TraceKind::SubagentCompleted, call, None);
            }
            Event::Answered { call, result: Err(error) } => {
                emit(TraceKind::SubagentFailed, call, Some(error))
            }
            _ => {}
        }
    }
}
