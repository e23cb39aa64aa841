//! Chat completions on Azure OpenAI, in both URL forms, and on any server that speaks OpenAI's protocol.

mod dialect;
mod endpoint;
mod refusal;
mod reply;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use dialect::Dialect;
pub use endpoint::Endpoint;
use refusal::Refusal;
use reqwest::{Client, RequestBuilder, header::HeaderValue};
use squad_ports::{
    Completion, ExposeSecret, Fragments, ModelBackend, ModelCall, ModelError, ModelName, SecretString, Tier,
    TokenProvider, async_trait, shortage,
};

pub struct Options {
    pub endpoint: Endpoint,
    pub deployment: String,
    pub fast_deployment: Option<String>,
    pub credential: Credential,
    /// For one whole answer.
    pub timeout: Duration,
}

pub enum Credential {
    None,
    Key(SecretString),
    Token(Arc<dyn TokenProvider>),
}

pub struct OpenAi {
    client: Client,
    options: Options,
    /// What each deployment has turned out to accept. A name says nothing of the model behind it.
    dialects: Mutex<HashMap<String, Dialect>>,
}

#[async_trait]
impl ModelBackend for OpenAi {
    fn id(&self) -> &'static str {
        if self.options.endpoint.speaks_azure() { "azure-openai" } else { "openai" }
    }

    fn model(&self, tier: Tier) -> ModelName {
        ModelName { name: self.deployment(tier).into(), location: self.options.endpoint.location() }
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Result<Completion, ModelError> {
        let timeout = self.options.timeout;
        let timed_out = |_| {
            ModelError::TimedOut(format!(
                "the model timed out: no whole answer came within {} ms; raise SQUAD_MCP_MODEL_TIMEOUT_MS or use a faster model",
                timeout.as_millis()
            ))
        };
        let mut pauses = shortage::PATIENCE.pauses();
        loop {
            match tokio::time::timeout(timeout, self.negotiate(&call, &fragments)).await.map_err(timed_out)? {
                Ok(completion) => return Ok(completion),
                Err(Failure::Model(error)) => return Err(error),
                Err(Failure::Shortage) => {
                    tokio::time::sleep(pauses.next().ok_or_else(shortage::error)?).await
                }
            }
        }
    }
}

enum Failure {
    Model(ModelError),
    /// This machine could open no socket, so nothing was sent.
    Shortage,
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() && shortage::is_cause_of(&error) {
            Self::Shortage
        } else {
            Self::Model(refusal::of_transport(error))
        }
    }
}

impl OpenAi {
    /// `client` must not follow redirects, or the key would go wherever one points.
    pub fn new(client: Client, options: Options) -> Self {
        Self { client, options, dialects: Mutex::default() }
    }

    /// Asks, and asks again in plainer terms for as long as the server refuses a parameter. Such refusals are unbilled.
    async fn negotiate(&self, call: &ModelCall, fragments: &Fragments) -> Result<Completion, Failure> {
        let deployment = self.deployment(call.tier);
        let mut dialect = self.dialects().get(deployment).copied().unwrap_or_default();
        loop {
            let request = self
                .client
                .post(self.options.endpoint.chat_url(deployment))
                .json(&dialect.body(deployment, call));
            let (request, secret) = self.authorize(request).await?;
            let response = request.send().await?;
            if response.status().is_success() {
                self.dialects().entry(deployment.into()).or_default().learn(dialect);
                return Ok(reply::read(response, fragments).await?);
            }
            let refusal = Refusal::read(response, secret.as_ref()).await;
            match dialect.plainer(&refusal, call) {
                Some(plainer) => dialect = plainer,
                None => return Err(refusal.into_error(deployment).into()),
            }
            tracing::debug!(?dialect, "the model server refused a parameter; asking without it");
        }
    }

    async fn authorize(
        &self,
        request: RequestBuilder,
    ) -> Result<(RequestBuilder, Option<SecretString>), ModelError> {
        let secret = match &self.options.credential {
            Credential::None => return Ok((request, None)),
            Credential::Key(key) => key.clone(),
            Credential::Token(provider) => provider
                .token()
                .await
                .map_err(|why| ModelError::Refused(format!("no token for the model could be had: {why}")))?,
        };
        let request = if matches!(self.options.credential, Credential::Key(_))
            && self.options.endpoint.speaks_azure()
        {
            let unusable =
                |_| ModelError::Refused("SQUAD_MCP_MODEL_API_KEY holds characters that no key has".into());
            let mut key = HeaderValue::from_str(secret.expose_secret()).map_err(unusable)?;
            key.set_sensitive(true);
            request.header("api-key", key)
        } else {
            request.bearer_auth(secret.expose_secret())
        };
        Ok((request, Some(secret)))
    }

    fn deployment(&self, tier: Tier) -> &str {
        self.options
            .fast_deployment
            .as_ref()
            .filter(|_| tier == Tier::Fast)
            .unwrap_or(&self.options.deployment)
    }

    fn dialects(&self) -> MutexGuard<'_, HashMap<String, Dialect>> {
        self.dialects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
