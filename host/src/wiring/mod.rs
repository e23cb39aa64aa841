//! Builds the adapters that the settings ask for, and connects them to the core.

pub(crate) mod absent;
#[cfg(feature = "azure")]
mod azure;
mod boards;
mod casts;
mod decks;
#[cfg(feature = "http")]
mod http;
mod judges;
mod model;
#[cfg(any(feature = "azure", feature = "datasources", feature = "http", feature = "openai"))]
mod network;
mod observers;
pub mod open_files;
#[cfg(feature = "http")]
mod sign_in;
pub(crate) mod signing;
mod store;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
pub use boards::{find_board, find_project_board, with_board};
pub(crate) use boards::{with_any_board, with_placed_board};
pub(crate) use casts::load_team_cast;
pub use casts::{load_cast, load_team};
#[cfg(feature = "http")]
pub use http::{Service, TrialTokens};
pub(crate) use judges::{LocalJudges, ReviewCast};
use squad_approval::StoredApprovals;
use squad_cast::{Finding, LoadedCast};
use squad_catalog::Catalog;
use squad_config::Settings;
use squad_core::{Caller, Cast, Casts, Policy, Ports, Squad, Toolset, storage::Storage};
use squad_memory::SystemClock;
use squad_ports::{
    ApprovalChannel, Clock, Datasource, IdentityProvider, ModelBackend, Observer, RunStateStore, TenantId,
    TokenProvider,
};
use squad_protocol::{Server, Visitor};

/// Adapters to use in place of those that the settings name.
#[derive(Default, Clone)]
pub struct Replacements {
    /// Still sealed, if a key is set.
    pub store: Option<Arc<dyn RunStateStore>>,
    pub model: Option<Arc<dyn ModelBackend>>,
    /// In place of the connections of the models file, by their names there.
    pub named_models: BTreeMap<String, Arc<dyn ModelBackend>>,
    pub clock: Option<Arc<dyn Clock>>,
    pub identity: Option<Arc<dyn IdentityProvider>>,
    pub approvals: Option<Arc<dyn ApprovalChannel>>,
    pub datasource: Option<Arc<dyn Datasource>>,
    pub model_token: Option<Arc<dyn TokenProvider>>,
    /// These are added, and replace none.
    pub observers: Vec<Arc<dyn Observer>>,
}

pub struct Wiring {
    pub settings: Settings,
    pub casts: Casts,
    pub cast_findings: Vec<Finding>,
    pub replacements: Replacements,
    /// With `None`, the default cast and its board judge every review.
    pub(crate) judges: Option<LocalJudges>,
    #[cfg(feature = "http")]
    pub(crate) metrics: Arc<squad_http::Metrics>,
    #[cfg(feature = "otlp")]
    traces: std::sync::OnceLock<Arc<squad_otlp::Traces>>,
    #[cfg(feature = "azure")]
    azure: std::sync::OnceLock<squad_azure::Azure>,
}

/// What a process is there to do with runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Reads and decides, and never calls a model.
    Administer,
    /// Answers callers, and drives their runs unless a worker does.
    Serve,
    Drive,
}

/// The person at the keyboard, under their system user name.
pub fn local_caller(tenant: TenantId) -> Caller {
    Caller::local(tenant, &whoami::username().unwrap_or_else(|_| "unknown user".into()))
}

impl Wiring {
    /// Its only board is the one that the settings name, so no file in the working folder can change who votes.
    pub fn new(settings: Settings) -> Result<Self> {
        let loaded = casts::load_default(&settings, None)?;
        Self::load(settings, loaded)
    }

    /// For a person's own project, whose board may be in the working folder or above it.
    pub fn in_working_folder(settings: Settings) -> Result<Self> {
        let loaded = casts::load_in_working_folder(&settings)?;
        Self::load(settings, loaded)
    }

    /// The same, but a board that is found and broken fails only the calls that need it. An editor hides why a server
    /// did not start, and a review has its base's board.
    pub fn for_editor(settings: Settings) -> Result<Self> {
        let loaded = casts::load_in_working_folder(&settings).or_else(|why| {
            let mut loaded = casts::load_default(&settings, None)?;
            tracing::warn!("{why:#}");
            loaded.cast.board.fault = Some(format!("{why:#}"));
            anyhow::Ok(loaded)
        })?;
        Self::load(settings, loaded)
    }

    fn load(settings: Settings, LoadedCast { cast, mut findings, .. }: LoadedCast) -> Result<Self> {
        let judges = LocalJudges::named_by(&settings);
        let mut wiring = Self::with_cast(settings, cast)?;
        wiring.casts.named = casts::load_named(&wiring.settings, &mut findings)?;
        Ok(Self { cast_findings: findings, judges: Some(judges), ..wiring })
    }

    /// It reads no cast or board in the working folder, which the change under review may have broken or rewritten.
    pub fn for_review(settings: Settings) -> Result<Self> {
        let judges = Some(LocalJudges::named_by(&settings));
        let mut cast = match &settings.cast_dir {
            Some(chosen) if settings.team_folder().is_some() => load_team_cast(chosen)?.cast,
            Some(chosen) => load_cast(Some(chosen))?.cast,
            None => squad_cast::load(None)?.cast,
        };
        // Only datasources need the board's agents before a subject is known.
        if let (Some(file), Some(_)) = (&settings.board_file, &settings.datasources_file) {
            cast = with_board(cast, file, &mut Vec::new())?;
        }
        Ok(Self { judges, ..Self::with_cast(settings, cast)? })
    }

    /// Has `cast` and its board judge every review, whatever the base has.
    pub(crate) fn judge_with(&mut self, cast: Cast) {
        self.casts.default = Arc::new(cast);
        self.judges = None;
    }

    pub fn with_cast(settings: Settings, mut cast: Cast) -> Result<Self> {
        if let Some(file) = &settings.datasources_file {
            squad_cast::attach_datasources(&mut cast, file, &squad_cast::variable)?;
        }
        Ok(Self {
            settings,
            casts: Casts::new(cast),
            cast_findings: Vec::new(),
            replacements: Replacements::default(),
            judges: None,
            #[cfg(feature = "http")]
            metrics: Arc::default(),
            #[cfg(feature = "otlp")]
            traces: std::sync::OnceLock::new(),
            #[cfg(feature = "azure")]
            azure: std::sync::OnceLock::new(),
        })
    }

    pub fn catalog(&self) -> Result<Catalog> {
        self.catalog_of(&self.settings.toolsets)
    }

    pub fn catalog_of(&self, sets: &[Toolset]) -> Result<Catalog> {
        let mut profiles = Vec::new();
        for name in self.casts.all().flat_map(Cast::profile_names) {
            profiles.extend((!profiles.contains(&name)).then_some(name));
        }
        Ok(Catalog::builtin(sets, &profiles)?)
    }

    pub fn squad(&self, purpose: Purpose) -> Result<Squad> {
        let store = self.store()?;
        let models = if purpose == Purpose::Administer { None } else { self.models()? };
        if models.is_some() {
            self.casts.all().try_for_each(|cast| self.require_models_of(cast))?;
        }
        let stored_approvals = Arc::new(StoredApprovals(store.clone()));
        let approvals = match &self.replacements.approvals {
            Some(approvals) => approvals.clone(),
            None if purpose == Purpose::Administer => stored_approvals,
            None => self.with_webhook(stored_approvals)?,
        };
        let decks = (purpose == Purpose::Serve && self.settings.render.enabled)
            .then(|| self.decks(&store))
            .transpose()?;
        let (datasource, observers) =
            if models.is_some() { (self.datasource()?, self.observers()?) } else { Default::default() };
        let mut policy = Policy {
            adopts_runs: purpose == Purpose::Drive || !self.settings.worker.enabled,
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            ..self.settings.policy.clone()
        };
        if self.replacements.model.is_some() {
            policy.models.default = self.settings.models.unconnected.clone();
            policy.models.fast = policy.models.default.clone();
        }
        let stored_decks = self.stored_decks(&store);
        let ports = Ports {
            store,
            approvals,
            clock: self.clock(),
            models,
            decks,
            stored_decks,
            renderer: self.renderer_on_demand(),
            signer: self.signer()?,
            datasource,
            observers,
            workspace: (purpose != Purpose::Serve).then(|| Arc::new(squad_workspace::LocalWorkspace) as _),
            judges: self.judges.clone().map(|judges| Arc::new(judges) as _),
        };
        Ok(Squad::new(self.casts.clone(), ports, policy))
    }

    pub fn storage(&self) -> Result<Storage> {
        Ok(Storage::new(self.store()?, self.clock()))
    }

    /// Its values may be sealed.
    pub fn raw_storage(&self) -> Result<Storage> {
        Ok(Storage::new(self.raw_store()?, self.clock()))
    }

    /// The server for an editor: delegated, whatever model is set.
    pub fn stdio_server(&self) -> Result<Server> {
        let options = squad_protocol::Options {
            pipeline: true,
            business_tools: self.settings.business_tools,
            notes: self.settings.memory.notes_on_stdio,
            history: self.settings.memory.history,
            has_one_client: true,
            reply_deadline: self.settings.http.reply_deadline,
            store_hint: Some(self.store_hint()),
        };
        let visitor = Visitor {
            caller: local_caller(TenantId::local()),
            takes_progress: true,
            base_url: String::new(),
            traceparent: None,
            span: tracing::Span::none(),
        };
        Ok(Server::new(self.squad(Purpose::Administer)?, self.catalog()?, options, move |_| {
            Some(visitor.clone())
        }))
    }

    fn clock(&self) -> Arc<dyn Clock> {
        self.replacements.clock.clone().unwrap_or_else(|| Arc::new(SystemClock))
    }
}
