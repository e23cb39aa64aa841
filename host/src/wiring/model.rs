use std::{collections::HashMap, sync::Arc};

use anyhow::{Result, bail};
use squad_config::{Api, Key, Model};
use squad_core::{Cast, ModelSet, Provider};
use squad_ports::{
    Tier,
    provider::{BackendTier, ModelProvider},
};

use super::Wiring;

impl Wiring {
    /// `None` if no default is chosen. A named model that cannot be set up fails only the plans that need it.
    pub fn models(&self) -> Result<Option<ModelSet<Provider>>> {
        let settings = &self.settings.models;
        // A model with several names is set up once, so that what it learns of its server serves them all.
        let mut made: HashMap<(String, Option<String>), Provider> = HashMap::new();
        let mut connect = |model: &Model| {
            let provider = made.entry((model.spec.name.clone(), model.connection.model.clone()));
            provider.or_insert_with(|| self.provider(model).map_err(|why| format!("{why:#}"))).clone()
        };
        let own = |tier| {
            self.replacements.model.clone().map(|backend| Ok(Arc::new(BackendTier::new(backend, tier)) as _))
        };
        let Some(default) = own(Tier::Default).or_else(|| settings.default.as_ref().map(&mut connect)) else {
            return Ok(None);
        };
        if let Err(why) = &default {
            bail!("{why}");
        }
        let fast =
            own(Tier::Fast).or_else(|| settings.fast.as_ref().map(&mut connect)).unwrap_or(default.clone());
        let named = settings.named.iter().map(|(name, model)| (name.clone(), connect(model))).collect();
        Ok(Some(ModelSet { default, fast, named }))
    }

    pub(crate) fn provider(&self, model: &Model) -> Result<Arc<dyn ModelProvider>> {
        if let Some(backend) = self.replacements.named_models.get(&model.spec.name) {
            return Ok(Arc::new(BackendTier::new(backend.clone(), Tier::Default)));
        }
        if let Key::Missing(variable) = &model.connection.key {
            bail!("the model `{}` needs its key in {variable}, which is not set", self.label(model));
        }
        if model.connection.api.is_some_and(Api::is_program) { self.program(model) } else { self.api(model) }
    }

    /// What its operator calls it.
    pub(crate) fn label<'a>(&self, model: &'a Model) -> &'a str {
        let is_named = self.settings.models.named.contains_key(&model.spec.name);
        model.connection.model.as_ref().filter(|_| !is_named).unwrap_or(&model.spec.name)
    }

    /// Refuses a `cast` whose board names a model that the operator has not.
    pub(crate) fn require_models_of(&self, cast: &Cast) -> Result<(), squad_core::Error> {
        let policy = &self.settings.policy;
        policy.models.require_those_of(&cast.board, policy.setting_names.models_file)
    }

    /// A program's token is for the model that it names in code, and goes to no other.
    #[cfg(any(feature = "openai", feature = "copilot"))]
    fn own_token(&self, model: &Model) -> Option<Arc<dyn squad_ports::TokenProvider>> {
        let models = &self.settings.models;
        let is_another_vendors = models.chosen.is_some()
            || models.named.contains_key(&model.spec.name)
            || matches!(model.connection.api, Some(Api::ClaudeCli | Api::CodexCli));
        self.replacements.model_token.clone().filter(|_| !is_another_vendors)
    }

    #[cfg(feature = "openai")]
    fn api(&self, model: &Model) -> Result<Arc<dyn ModelProvider>> {
        use squad_model_api::{Credential, Endpoint, ModelApi, Options, Protocol};

        let connection = model.connection.clone();
        let (Some(address), Some(name)) = (&connection.endpoint, connection.model) else {
            bail!("set {} and {}", model.spec.remedies.endpoint, model.spec.remedies.model);
        };
        let version = connection.api_version.as_deref();
        let endpoint = match connection.api {
            None => Endpoint::chat_by_address(address, version),
            Some(Api::Azure) => Endpoint::azure(address, version),
            Some(Api::Responses) => Endpoint::new(Protocol::Responses, address),
            Some(Api::Anthropic) => Endpoint::new(Protocol::Messages, address),
            Some(_) => Endpoint::new(Protocol::Chat, address),
        };
        let credential = match (self.own_token(model), connection.key) {
            (Some(provider), _) => Credential::Token(provider),
            (None, Key::Given(key)) => Credential::Key(key),
            // An Entra token is good for more than this model, so it goes to no other host.
            (None, _) if endpoint.is_azure_host() => {
                Credential::Token(self.azure_token(&connection.token_scope)?)
            }
            (None, _) => Credential::None,
        };
        let options = Options {
            endpoint,
            model: name,
            credential,
            reasoning_effort: connection.reasoning_effort,
            cache_marks: connection.cache_marks,
            timeout: connection.timeout,
            remedies: model.spec.remedies.clone(),
        };
        Ok(Arc::new(ModelApi::new(self.http_client()?, options)))
    }

    #[cfg(feature = "copilot")]
    fn program(&self, model: &Model) -> Result<Arc<dyn ModelProvider>> {
        use squad_model_cli::{Cli, ModelCli, Options};

        let connection = model.connection.clone();
        let launch = connection.launch;
        let token = if let Key::Given(key) = connection.key { Some(key) } else { launch.token };
        let options = Options {
            cli: match connection.api {
                Some(Api::ClaudeCli) => Cli::Claude,
                Some(Api::CodexCli) => Cli::Codex,
                _ => Cli::Copilot,
            },
            program: launch.cli_path,
            arguments: launch.cli_args,
            folder: launch.cwd,
            environment: launch.environment,
            withheld: self.settings.models.key_variables.clone(),
            model: connection.model,
            endpoint: connection.endpoint.map(|url| url.as_str().trim_end_matches('/').into()),
            token: self.own_token(model).or_else(|| Some(Arc::new(squad_memory::FixedToken(token?)))),
            reasoning_effort: connection.reasoning_effort,
            timeout: connection.timeout,
            remedies: model.spec.remedies.clone(),
        };
        Ok(Arc::new(ModelCli::new(options).map_err(anyhow::Error::msg)?))
    }
}
