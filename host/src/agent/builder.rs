use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use squad_cast::LoadedCast;
use squad_config::{Api, Precedence, Settings, SquadOptions};
use squad_core::{Options, Role};
use squad_memory::MemoryStore;
use squad_ports::{
    ApprovalChannel, Clock, Datasource, ExposeSecret, ModelBackend, Observer, RunStateStore, SecretString,
    TenantId, TokenProvider,
};

use super::{Error, Inner, SquadAgent, TraceEvent, streaming::Relay};
use crate::wiring::{
    LocalJudges, Purpose, Replacements, ReviewCast, Wiring, load_team_cast, local_caller, with_any_board,
};

/// What [`Builder::configure_session`] may change.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SessionOptions {
    /// The model or deployment.
    pub model: Option<String>,
    /// Added to every persona.
    pub instructions: Option<String>,
    /// Which members of the cast take part.
    pub profile: Option<String>,
    /// Convenes the council on every run, follow-ups included.
    pub council: bool,
    /// Specialists who join every full run.
    pub roles: Vec<String>,
}

type Hook<T> = Box<dyn FnOnce(&mut T) + Send>;

/// Starts from the `SQUAD_MCP_` variables. What is set here outranks them.
///
/// `SQUAD_MCP_CAST_DIR` and `SQUAD_MCP_TEAMS` do not choose its team.
#[derive(Default)]
#[must_use]
pub struct Builder {
    name: Option<String>,
    client: SquadOptions,
    board: Option<PathBuf>,
    session: SessionOptions,
    tenant: Option<TenantId>,
    settings: BTreeMap<String, String>,
    replacements: Replacements,
    relay: Relay,
    configure_client: Option<Hook<SquadOptions>>,
    configure_session: Option<Hook<SessionOptions>>,
}

impl From<SquadOptions> for Builder {
    fn from(client: SquadOptions) -> Self {
        Self { client, ..Self::default() }
    }
}

impl Builder {
    /// The folder of the team, as for [`SquadAgent::builder`].
    pub fn team_root(mut self, root: impl Into<PathBuf>) -> Self {
        self.client.team_root = Some(root.into());
        self
    }

    /// The board, in place of the team folder's `squad.yml` and of the one in a reviewed change's base.
    pub fn board(self, file: impl Into<PathBuf>) -> Self {
        Self { board: Some(file.into()), ..self }
    }

    /// Gives each full run a triage step, which routes by meaning for one more call on the fast model.
    /// It is off by default, so that a program's own backend meets no call that it does not expect.
    pub fn triage(self) -> Self {
        self.setting("SQUAD_MCP_TRIAGE", "true")
    }

    /// `Squad` if it is not set.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Added to every persona.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.session.instructions = Some(text.into());
        self
    }

    /// Whose caps and records the runs count under; `local` if it is not set.
    pub fn tenant(self, tenant: TenantId) -> Self {
        Self { tenant: Some(tenant), ..self }
    }

    /// An OpenAI-compatible or Azure OpenAI model. With no model named anywhere, the Copilot CLI is used.
    pub fn model(mut self, endpoint: impl Into<String>, name: impl Into<String>) -> Self {
        (self.client.model_endpoint, self.session.model) = (Some(endpoint.into()), Some(name.into()));
        self
    }

    /// The named models that a board can give to seats. Its `default` serves unless another model is named here.
    pub fn models_file(self, file: impl Into<PathBuf>) -> Self {
        self.setting("SQUAD_MCP_MODELS_FILE", file.into().to_string_lossy())
    }

    /// A model as `--model` names it: one of the models file, `openai/NAME`, `anthropic/NAME`, `claude-cli` or `codex-cli`.
    pub fn named_model(self, name: impl Into<String>) -> Self {
        self.setting("SQUAD_MCP_MODEL", name)
    }

    /// Uses the Copilot CLI at `path`. The arguments are added to any from a connection string.
    pub fn copilot_cli(mut self, path: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        self.client.cli_path = Some(path.into());
        let new: Vec<String> = arguments
            .iter()
            .map(ToString::to_string)
            .filter(|argument| !self.client.cli_args.contains(argument))
            .collect();
        self.client.cli_args.extend(new);
        self
    }

    /// The model's API key, or a GitHub token for the Copilot CLI.
    /// It goes to no model that a models file or [`named_model`](Self::named_model) names.
    pub fn token(mut self, token: impl Into<SecretString>) -> Self {
        self.client.token = Some(token.into());
        self
    }

    /// Asked for a bearer token at every call. It outranks [`token`](Self::token).
    pub fn token_provider(mut self, provider: Arc<dyn TokenProvider>) -> Self {
        self.replacements.model_token = Some(provider);
        self
    }

    /// Any setting of the server, by its full name, such as `SQUAD_MCP_RUN_COST_CEILING_USD`.
    pub fn setting(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.insert(name.into(), value.into());
        self
    }

    /// Runs last, and may change the token and the environment. A change of where requests
    /// go (the team, folder, program, arguments or endpoint) is undone, with a warning.
    pub fn configure_client(self, hook: impl FnOnce(&mut SquadOptions) + Send + 'static) -> Self {
        Self { configure_client: Some(Box::new(hook)), ..self }
    }

    /// Runs once, when the agent is built, and outranks what the other methods set.
    pub fn configure_session(self, hook: impl FnOnce(&mut SessionOptions) + Send + 'static) -> Self {
        Self { configure_session: Some(Box::new(hook)), ..self }
    }

    /// Called for each event of each run. A panic in it is swallowed.
    pub fn on_trace(mut self, callback: impl Fn(&TraceEvent) + Send + Sync + 'static) -> Self {
        self.relay.on_trace = Some(Arc::new(callback));
        self
    }

    /// A model of your own, in place of any that a setting names.
    /// It serves as the default and the fast model.
    pub fn model_backend(mut self, backend: Arc<dyn ModelBackend>) -> Self {
        self.replacements.model = Some(backend);
        self
    }

    /// Without this or a store setting, runs and spend are kept in memory. Records are still sealed if a key is set.
    pub fn store(mut self, store: Arc<dyn RunStateStore>) -> Self {
        self.replacements.store = Some(store);
        self
    }

    /// Starting a run approves it, so an agent holds none and never asks this channel for a decision on its own runs.
    /// To have a person approve each request, ask them before calling [`SquadAgent::run`].
    pub fn approval_channel(mut self, channel: Arc<dyn ApprovalChannel>) -> Self {
        self.replacements.approvals = Some(channel);
        self
    }

    /// The time by which leases, holds and monthly caps go.
    pub fn clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.replacements.clock = Some(clock);
        self
    }

    /// Reads the personas' sources in place of the built-in client.
    pub fn datasource(mut self, datasource: Arc<dyn Datasource>) -> Self {
        self.replacements.datasource = Some(datasource);
        self
    }

    /// Adds one; each call adds another.
    pub fn observer(mut self, observer: Arc<dyn Observer>) -> Self {
        self.replacements.observers.push(observer);
        self
    }

    /// Checks the settings and loads the team. It calls no model.
    pub fn build(mut self) -> Result<SquadAgent, Error> {
        self.run_hooks();
        let variables = self.variables();
        if !variables.keys().any(|name| name.starts_with("SQUAD_MCP_RUN_STATE_")) {
            self.replacements.store.get_or_insert_with(|| Arc::new(MemoryStore::default()));
        }
        let precedence = if self.names_its_model() { Precedence::ShortForm } else { Precedence::Choice };
        let mut settings = Settings::with_precedence(variables, precedence).map_err(Error::configuration)?;
        let root = self.client.team_root.clone().or(self.client.cwd.clone());
        let connection = settings.models.default.as_mut().map(|model| &mut model.connection);
        if let Some(copilot) = connection.filter(|connection| connection.api == Some(Api::CopilotCli)) {
            let SquadOptions { cli_path, token, .. } = std::mem::replace(&mut copilot.launch, self.client);
            copilot.launch.cli_path = copilot.launch.cli_path.take().or(cli_path);
            copilot.launch.token = copilot.launch.token.take().or(token);
            copilot.launch.cwd = copilot.launch.cwd.take().or(root.clone());
        }
        let loaded = root.as_deref().map_or_else(|| Ok(squad_cast::load(None)?), load_team_cast);
        let LoadedCast { cast, mut findings, .. } = loaded.map_err(Error::configuration)?;
        let judges = LocalJudges {
            cast: ReviewCast::Given(Arc::new(cast.clone())),
            board: self.board.or(settings.board_file.clone()),
            team_folder: root,
            instructions: self.session.instructions,
        };
        let mut cast =
            with_any_board(cast, judges.board.as_deref(), judges.team_folder.as_deref(), &mut findings)
                .map_err(Error::configuration)?;
        findings.iter().for_each(|finding| tracing::warn!("cast: {finding}"));
        judges.instructions.iter().for_each(|text| cast.instruct(text));

        let relay = Arc::new(self.relay);
        self.replacements.observers.push(relay.clone());
        let mut wiring = Wiring::with_cast(settings, cast).map_err(Error::configuration)?;
        wiring.replacements = self.replacements;
        wiring.judges = Some(judges);
        Ok(SquadAgent(Arc::new(Inner {
            name: self.name.unwrap_or("Squad".into()),
            squad: wiring.squad(Purpose::Drive).map_err(Error::configuration)?,
            caller: local_caller(self.tenant.unwrap_or_else(TenantId::local)),
            options: Options {
                profile: self.session.profile,
                council: self.session.council,
                roles: self.session.roles.iter().map(|name| Role::new(name)).collect(),
                ..Options::default()
            },
            relay,
        })))
    }

    fn run_hooks(&mut self) {
        self.configure_session.take().into_iter().for_each(|hook| hook(&mut self.session));
        let Some(hook) = self.configure_client.take() else { return };
        let mut changed = self.client.clone();
        hook(&mut changed);
        let routing = |o: &SquadOptions| {
            (
                o.team_root.clone(),
                o.cwd.clone(),
                o.cli_path.clone(),
                o.cli_args.clone(),
                o.model_endpoint.clone(),
            )
        };
        if routing(&changed) != routing(&self.client) {
            tracing::warn!("configure_client changed where requests go; that change is undone");
        }
        (self.client.token, self.client.environment) = (changed.token, changed.environment);
    }

    fn names_its_model(&self) -> bool {
        self.client.model_endpoint.is_some()
            || self.client.cli_path.is_some()
            || self.replacements.model.is_some()
    }

    fn variables(&self) -> BTreeMap<String, String> {
        let mut variables = squad_config::environment();
        variables.extend(self.settings.clone());
        // A program's own backend may know nothing of that step.
        variables.entry("SQUAD_MCP_TRIAGE".into()).or_insert("false".into());
        let value_of =
            |name: &str| variables.get(&format!("SQUAD_MCP_{name}")).map_or("", |value| value.trim());
        let has_model =
            ["MODEL_ENDPOINT", "MODEL", "MODELS_FILE"].into_iter().any(|name| !value_of(name).is_empty())
                || value_of("MODEL_BACKEND").ends_with("-cli");
        let backend = match (&self.client.model_endpoint, &self.client.cli_path) {
            (Some(_), _) => Some("openai"),
            (None, None) if has_model => None,
            (None, _) => Some("copilot"),
        };
        let own = [
            ("MODEL_BACKEND", backend),
            ("MODEL_ENDPOINT", self.client.model_endpoint.as_deref()),
            ("MODEL_DEPLOYMENT", self.session.model.as_deref()),
            ("MODEL_API_KEY", self.client.token.as_ref().map(ExposeSecret::expose_secret)),
        ];
        variables.extend(
            own.into_iter()
                .filter_map(|(name, value)| Some((format!("SQUAD_MCP_{name}"), value?.to_owned()))),
        );
        variables
    }
}
