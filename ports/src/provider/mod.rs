//! One model as the core calls it: with a prompt in parts, and a reply that says all that was billed.
//!
//! The built-in APIs and programs implement [`ModelProvider`]. A program's own [`ModelBackend`] is wrapped in a
//! [`BackendTier`].

mod output;
mod prompt;
mod remedies;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
pub use output::{Output, TokenFloor, uncounted_tokens};
pub use prompt::Prompt;
pub use remedies::Remedies;

use crate::{Completion, Fragments, ModelBackend, ModelError, ModelName, Tier, Tokens};

/// A language model behind an API or a program.
#[async_trait]
pub trait ModelProvider: Send + Sync {
    /// The kind of provider, shown in results as `backendId`.
    fn id(&self) -> &'static str;

    /// An approval is bound to it.
    fn model(&self) -> ModelName;

    /// Makes one billable attempt, passing text to `fragments` as it arrives. An empty fragment says that the model has
    /// read the prompt.
    ///
    /// It must not retry anything that may have been billed: the core reserves money for each attempt. Dropping the
    /// future abandons the call.
    async fn answer(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, ProviderError>;
}

/// An answer, with what the provider said of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// Its input tokens include those of the cache, and its output tokens those of reasoning.
    pub completion: Completion,
    /// How many of the input tokens have another price.
    pub cache: CacheTokens,
    /// The model that answered, which may be a dated version of the one that was asked.
    pub model: Option<String>,
    /// By which the provider's logs know the call.
    pub response_id: Option<String>,
}

impl From<Completion> for Reply {
    fn from(completion: Completion) -> Self {
        Self { completion, cache: CacheTokens::default(), model: None, response_id: None }
    }
}

/// The part of a prompt that met the provider's cache.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheTokens {
    /// Found there.
    pub read: u64,
    /// Put there.
    pub written: u64,
}

impl CacheTokens {
    /// Neither counts the other.
    pub fn new(read: u64, written: u64) -> Self {
        Self { read, written }
    }
}

/// Why an attempt gave no answer. As with [`ModelError`], the variant decides the charge and the retry.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProviderError {
    /// Any cause that has no variant here.
    #[error(transparent)]
    Failed(#[from] ModelError),
    /// Unbilled, and worth about a minute of tries: a rate limit.
    #[error("{message}")]
    Throttled {
        /// The cause and the remedy.
        message: String,
        /// How long the provider asked to be left alone.
        retry_after: Option<Duration>,
    },
    /// Unbilled, and the caller's to mend: the prompt does not fit.
    #[error("{0}")]
    TooLarge(String),
    /// Billed as counted, and worth another try: the prompt was read, and no usable answer came.
    #[error("{message}")]
    Spoiled {
        /// The cause and the remedy.
        message: String,
        /// `None` if the provider reported nothing.
        tokens: Option<Tokens>,
    },
}

impl From<ProviderError> for ModelError {
    fn from(error: ProviderError) -> Self {
        match error {
            ProviderError::Failed(error) => error,
            ProviderError::Throttled { message, retry_after } => Self::Busy { message, retry_after },
            ProviderError::TooLarge(message) => Self::Refused(message),
            ProviderError::Spoiled { message, .. } => Self::Lost(message),
        }
    }
}

/// One of the two models of a [`ModelBackend`].
pub struct BackendTier {
    backend: Arc<dyn ModelBackend>,
    tier: Tier,
}

impl BackendTier {
    /// Every call goes to `backend` with `tier`.
    pub fn new(backend: Arc<dyn ModelBackend>, tier: Tier) -> Self {
        Self { backend, tier }
    }
}

#[async_trait]
impl ModelProvider for BackendTier {
    fn id(&self) -> &'static str {
        self.backend.id()
    }

    fn model(&self) -> ModelName {
        self.backend.model(self.tier)
    }

    async fn answer(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, ProviderError> {
        Ok(self.backend.complete(prompt.to_call(self.tier), fragments.clone()).await?.into())
    }
}
