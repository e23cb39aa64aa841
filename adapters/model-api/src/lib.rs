//! A model behind an HTTP API: chat completions, in OpenAI's and Azure's forms; Responses; or Messages.

mod dialect;
mod endpoint;
mod protocol;
mod refusal;
mod reply;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use dialect::Dialect;
pub use endpoint::Endpoint;
pub use protocol::Protocol;
use refusal::Refusal;
use reqwest::{Client, RequestBuilder, header::HeaderValue};
use squad_ports::{
    ExposeSecret, Finish, Fragments, ModelError, ModelName, SecretString, TokenProvider, async_trait,
    provider::{ModelProvider, Output, Prompt, ProviderError, Remedies, Reply},
    shortage,
};

const ANTHROPIC_VERSION: &str = "2023-06-01";

pub struct Options {
    pub endpoint: Endpoint,
    /// Or Azure's deployment.
    pub model: String,
    pub credential: Credential,
    pub reasoning_effort: Option<String>,
    /// Whether to mark where the text that calls share ends, for providers that cache only what is marked.
    pub cache_marks: bool,
    /// For one whole answer.
    pub timeout: Duration,
    pub remedies: Remedies,
}

pub enum Credential {
    None,
    Key(SecretString),
    Token(Arc<dyn TokenProvider>),
}

pub struct ModelApi {
    client: Client,
    options: Options,
    /// What the server has turned out to accept. A name says nothing of the model behind it.
    dialect: Mutex<Dialect>,
}

#[async_trait]
impl ModelProvider for ModelApi {
    fn id(&self) -> &'static str {
        match self.options.endpoint.protocol {
            Protocol::Chat if self.options.endpoint.speaks_azure() => "azure-openai",
            Protocol::Chat => "openai",
            Protocol::Responses => "responses",
            Protocol::Messages => "anthropic",
        }
    }

    fn model(&self) -> ModelName {
        ModelName { name: self.options.model.clone(), location: self.options.endpoint.location() }
    }

    async fn answer(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, ProviderError> {
        let Options { timeout, remedies, .. } = &self.options;
        let timed_out = |_| {
            ModelError::TimedOut(format!(
                "the model timed out: no whole answer came within {} ms; raise {}, use a faster model, or, if the server \
                 takes one call at a time, set {} to 1",
                timeout.as_millis(),
                remedies.timeout,
                remedies.concurrency
            ))
        };
        let mut pauses = shortage::PATIENCE.pauses();
        loop {
            match tokio::time::timeout(*timeout, self.negotiate(prompt, fragments))
                .await
                .map_err(timed_out)?
            {
                Ok(reply) => return Ok(reply),
                Err(Failure::Refusal(refusal)) => return Err(refusal.into_error(&self.options)),
                Err(Failure::Provider(error)) => return Err(error),
                Err(Failure::Shortage) => {
                    tokio::time::sleep(pauses.next().ok_or_else(shortage::error)?).await
                }
            }
        }
    }
}

enum Failure {
    /// The server said no before it began, in its status or in its body.
    Refusal(Refusal),
    Provider(ProviderError),
    /// This machine could open no socket, so nothing was sent.
    Shortage,
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::Provider(error.into())
    }
}

impl ModelApi {
    /// `client` must not follow redirects, or the key would go wherever one points.
    pub fn new(client: Client, options: Options) -> Self {
        Self { client, options, dialect: Mutex::default() }
    }

    /// Asks, and asks again in plainer terms for as long as the server refuses a parameter. Such refusals are unbilled.
    async fn negotiate(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, Failure> {
        let mut dialect = *self.dialect();
        loop {
            let refusal = match self.ask(prompt, dialect, fragments).await {
                Err(Failure::Refusal(refusal)) => refusal,
                other => return other,
            };
            dialect = dialect.plainer(&refusal, prompt, &self.options).ok_or(Failure::Refusal(refusal))?;
            tracing::debug!(?dialect, "the model server refused a parameter; asking without it");
        }
    }

    async fn ask(&self, prompt: &Prompt, dialect: Dialect, fragments: &Fragments) -> Result<Reply, Failure> {
        let Options { endpoint, model, remedies, .. } = &self.options;
        let request = self.client.post(endpoint.url(model, dialect.no_api_version));
        // With no name, this copy of the prompt is freed before the long wait.
        let request = request.json(&endpoint.protocol.body(prompt, dialect, &self.options));
        let (request, secret) = self.authorize(request).await?;
        let response = request.send().await.map_err(|error| match error {
            _ if error.is_connect() && shortage::is_cause_of(&error) => Failure::Shortage,
            _ => refusal::of_transport(error, remedies).into(),
        })?;
        if !response.status().is_success() {
            return Err(Failure::Refusal(Refusal::read(response, secret.as_ref()).await));
        }
        let mut output = Output::new(prompt, fragments);
        reply::read(response, &mut output, &self.options, secret.as_ref()).await?;
        self.dialect().learn(dialect);
        if output.finish.is_none() && output.is_past_limit() {
            return Ok(output.cut_off());
        }

        // Some servers apply a schema from the first token, and so file the whole answer as reasoning.
        let is_misfiled = output.finish == Some(Finish::Complete)
            && output.has_reasoned()
            && output.text().trim().is_empty();
        if is_misfiled && dialect.schema(prompt).is_some() {
            self.dialect().no_schema = true;
            let message = "the model server put the whole answer into its reasoning; it is asked without a schema from now on";
            return Err(Failure::Provider(ProviderError::Spoiled {
                message: message.into(),
                tokens: output.tokens,
            }));
        }
        Ok(output.into_reply())
    }

    async fn authorize(
        &self,
        mut request: RequestBuilder,
    ) -> Result<(RequestBuilder, Option<SecretString>), ModelError> {
        let Options { endpoint, credential, remedies, .. } = &self.options;
        if endpoint.protocol == Protocol::Messages {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        let (secret, header) = match credential {
            Credential::None => return Ok((request, None)),
            Credential::Key(key) if endpoint.protocol == Protocol::Messages => {
                (key.clone(), Some("x-api-key"))
            }
            Credential::Key(key) => (key.clone(), endpoint.speaks_azure().then_some("api-key")),
            Credential::Token(provider) => {
                let none = |why| ModelError::Refused(format!("no token for the model could be had: {why}"));
                (provider.token().await.map_err(none)?, None)
            }
        };
        let unusable = |_| ModelError::Refused(format!("{} holds characters that no key has", remedies.key));
        let mut key = HeaderValue::from_str(secret.expose_secret()).map_err(unusable)?;
        key.set_sensitive(true);
        let request = match header {
            Some(header) => request.header(header, key),
            None => request.bearer_auth(secret.expose_secret()),
        };
        Ok((request, Some(secret)))
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
