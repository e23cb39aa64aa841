use crate::{Completion, ModelError, RunId, TenantId, Tokens};

/// Watches runs, for traces, metrics and streaming. It must return at once, and it cannot change a run.
pub trait Observer: Send + Sync {
    /// [`Event::Reached`] and [`Event::Spent`] come at least once, so a crash can repeat one.
    fn observe(&self, tenant: &TenantId, run: RunId, event: &Event<'_>);
}

/// For each call: `Dispatched`, any number of `Fragment`, then `Answered`, unless the driver leaves first.
pub enum Event<'a> {
    /// A driver has taken up the run.
    Driving {
        /// The tool that started it.
        tool: &'a str,
        /// The caller's W3C trace context.
        traceparent: Option<&'a str>,
    },
    /// A call is about to be made.
    Dispatched {
        /// The attempt.
        call: &'a Call,
        /// It holds caller text.
        prompt: &'a str,
    },
    /// A piece of an answer has arrived.
    Fragment {
        /// The attempt.
        call: &'a Call,
        /// It follows the earlier pieces of that attempt.
        text: &'a str,
    },
    /// A call has ended, and is not yet recorded.
    Answered {
        /// The attempt.
        call: &'a Call,
        /// As the backend gave it.
        result: &'a Result<Completion, ModelError>,
    },
    /// The driver is done with the run, for whatever reason.
    Left {
        /// The run's, as far as the driver knows.
        outcome: &'a str,
    },
    /// The store has recorded that the run came to `outcome`.
    Reached {
        /// The tool that started it.
        tool: &'a str,
        /// Such as `held`, `running` or `completed`.
        outcome: &'a str,
        /// The council's, once there is one.
        verdict: Option<&'a str>,
    },
    /// The store has recorded this much more spend.
    Spent {
        /// Reported or estimated.
        tokens: Tokens,
        /// At the prices under which the calls were reserved.
        usd: f64,
    },
}

/// One attempt at one step.
#[derive(Debug, Clone)]
pub struct Call {
    /// No other attempt has it.
    pub id: String,
    /// The step's place in the plan.
    pub step: usize,
    /// Such as `security`.
    pub role: String,
    /// The name of the member who plays the role.
    pub persona: String,
    /// The persona's own.
    pub description: String,
    /// See [`ModelBackend::id`](crate::ModelBackend::id).
    pub backend: &'static str,
    /// See [`ModelName::name`](crate::ModelName::name).
    pub model: String,
}
