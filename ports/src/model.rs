use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

/// A language model.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait ModelBackend: Send + Sync {
    /// The kind of backend, shown in results as `backendId`.
    fn id(&self) -> &'static str;

    /// The model that serves `tier`. An approval is bound to it.
    fn model(&self, tier: Tier) -> ModelName;

    /// Makes one billable attempt, passing text to `fragments` as it arrives.
    ///
    /// It must not retry anything that may have been billed: the core reserves
    /// money for each attempt. Dropping the future abandons the call.
    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Result<Completion, ModelError>;
}

/// What an approval knows of a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelName {
    /// The model or deployment, as shown to an approver.
    pub name: String,
    /// Where it is served. Never shown, but a change of it voids an approval.
    pub location: String,
}

/// Which of the operator's two models a persona asks for. One model may serve both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The cheaper one, for light work.
    Fast,
    /// The one for everything else.
    #[default]
    Default,
}

/// One prompt, with no history but what its text holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelCall {
    /// The persona and the output rules. Never caller text.
    pub system: String,
    /// The request, and the earlier work that the step builds on.
    pub user: String,
    /// The JSON shape wanted. A backend that cannot enforce it asks without it.
    pub schema: Option<AnswerSchema>,
    /// Which model is to answer.
    pub tier: Tier,
    /// The reservation counts on it, so it must be passed on to the model.
    pub max_output_tokens: u32,
}

/// The shape of an answer that code will read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AnswerSchema {
    /// Such as `ballot`.
    pub name: &'static str,
    /// A JSON Schema.
    pub json: serde_json::Value,
}

/// Receives an answer piece by piece. The default discards it.
#[derive(Clone, Default)]
pub struct Fragments(Option<Arc<Listener>>);

type Listener = dyn Fn(&str) + Send + Sync;

impl Fragments {
    /// `listener` must return at once.
    pub fn to(listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Passes on the next piece.
    pub fn send(&self, text: &str) {
        if let Some(listener) = &self.0 {
            listener(text);
        }
    }
}

/// A model's whole answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// What the fragments join to.
    pub text: String,
    /// Whether the text is all that the model had to say.
    pub finish: Finish,
    /// `None` when the provider reported nothing; the core then estimates.
    pub tokens: Option<Tokens>,
}

/// Why a model stopped writing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    /// It came to its own end.
    Complete,
    /// The output limit was reached.
    Cut,
    /// A content filter or the model itself withheld the answer.
    Filtered,
}

/// What a provider bills.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Of the prompt.
    pub input: u64,
    /// Of the answer.
    pub output: u64,
}

/// Why an attempt gave no answer. The variant decides what is charged and whether
/// it is tried again; the text names the cause and the remedy, and holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// Unbilled and worth another try: 429, 5xx, no connection.
    #[error("{message}")]
    Busy {
        /// The cause and the remedy.
        message: String,
        /// How long the provider asked to be left alone.
        retry_after: Option<Duration>,
    },
    /// Unbilled, and another try would fare the same: a bad key, an unknown model.
    #[error("{0}")]
    Refused(String),
    /// The prompt was stopped by a content filter, which is billed.
    #[error("{0}")]
    PromptFiltered(String),
    /// Sent, but no whole answer came within the time limit.
    #[error("{0}")]
    TimedOut(String),
    /// Sent, but the reply broke off or made no sense.
    #[error("{0}")]
    Lost(String),
}

/// A source of bearer tokens for an outside service. It is asked for every request, so it caches.
#[async_trait]
pub trait TokenProvider: Send + Sync {
    /// One that is good for at least the next request.
    async fn token(&self) -> Result<SecretString, TokenError>;
}

/// Why there is no token. It is shown and logged, so it holds no secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct TokenError(pub String);
