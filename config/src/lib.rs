//! Every setting, as a type. They are read from the environment once, and a value that is
//! not understood stops the start and is named.

mod azure;
mod connection;
mod database;
mod http;
mod integrations;
mod issuers;
mod memory;
mod model;
mod path;
mod policy;
mod reader;
pub mod reference;
mod render;
mod store;
mod text_file;
mod traces;
mod value;
mod webhook;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::Duration,
};

pub use azure::AzureCredential;
pub use connection::{InvalidConnectionString, SquadOptions};
pub use database::Database;
pub use http::{EntraSettings, HttpSettings, SignIn};
pub use integrations::ServiceToken;
pub use issuers::IssuerSettings;
pub use memory::MemorySettings;
pub use model::{Api, Connection, Key, Model, ModelSettings, Precedence, VENDORS};
pub use path::expand_path;
use reader::{LIST_SEPARATORS, PREFIX, Reader};
pub use render::RenderSettings;
use squad_core::{Policy, Toolset};
pub use store::{Backend, StoreSettings};
pub use traces::TraceSettings;
use tracing::level_filters::LevelFilter;
pub use webhook::WebhookSettings;

#[derive(Debug)]
pub struct Settings {
    pub cast_dir: Option<PathBuf>,
    pub board_file: Option<PathBuf>,
    /// That of the team named `default`.
    pub default_team: Option<PathBuf>,
    /// The folders of the teams that callers can pick by name.
    pub teams: BTreeMap<String, PathBuf>,
    /// Gives personas of the default cast their datasources.
    pub datasources_file: Option<PathBuf>,
    pub service_token: Option<ServiceToken>,
    pub traces: Option<TraceSettings>,
    pub toolsets: Vec<Toolset>,
    pub log: Option<LevelFilter>,
    pub log_format: LogFormat,
    /// More authorities to trust for outgoing TLS.
    pub ca_file: Option<PathBuf>,
    pub http: HttpSettings,
    pub models: ModelSettings,
    pub store: StoreSettings,
    pub azure_credential: Option<AzureCredential>,
    pub render: RenderSettings,
    /// Whether `squad_backlog` and `squad_business_plan` are offered.
    pub business_tools: bool,
    pub memory: MemorySettings,
    /// The private key with which decisions are signed.
    pub signing_key_file: Option<PathBuf>,
    pub policy: Policy,
    pub worker: WorkerSettings,
    pub approval_webhook: Option<WebhookSettings>,
    /// About variables that are set and have no effect.
    pub warnings: Vec<String>,
    /// Every variable that was looked for.
    pub names: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Debug)]
pub struct WorkerSettings {
    /// A separate worker drives approved runs, so `serve` does not.
    pub enabled: bool,
    pub once: bool,
    pub interval: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("the settings are not valid:\n  {}", .0.join("\n  "))]
pub struct SettingsError(pub Vec<String>);

impl Settings {
    /// The default cast's folder, if that is a team's and so may hold its board.
    pub fn team_folder(&self) -> Option<&PathBuf> {
        self.default_team.as_ref().filter(|_| self.default_team == self.cast_dir)
    }

    pub fn from_env() -> Result<Self, SettingsError> {
        Self::from_vars(environment())
    }

    pub fn from_vars(vars: impl IntoIterator<Item = (String, String)>) -> Result<Self, SettingsError> {
        Self::with_precedence(vars, Precedence::Choice)
    }

    pub fn with_precedence(
        vars: impl IntoIterator<Item = (String, String)>,
        precedence: Precedence,
    ) -> Result<Self, SettingsError> {
        let mut reader = Reader::new(vars);
        let models = ModelSettings::read(&mut reader, precedence);
        let (memory, memory_policy) = memory::read(&mut reader);
        let http = HttpSettings::read(&mut reader);
        let policy = Policy {
            memory: memory_policy,
            issuers: http.tenant_issuers(),
            ..policy::read(&mut reader, &models)
        };
        let mut teams = integrations::teams(&mut reader);
        let default_team = teams.remove("default");
        let settings = Self {
            cast_dir: reader.path("CAST_DIR").or(default_team.clone()),
            default_team,
            board_file: reader.path("BOARD_FILE"),
            teams,
            datasources_file: reader.path("DATASOURCES_FILE"),
            service_token: ServiceToken::read(&mut reader),
            traces: TraceSettings::read(&mut reader),
            toolsets: reader
                .value("TOOLSETS", "a list of squad, workflow, team and conversation", |text| {
                    value::items(text, LIST_SEPARATORS).iter().map(|set| set.parse().ok()).collect()
                })
                .unwrap_or(vec![Toolset::Squad]),
            log: reader.value("LOG", "one of: off, error, warn, info, debug, trace", |text| {
                text.to_lowercase().replace("warning", "warn").parse().ok()
            }),
            log_format: reader
                .choice("LOG_FORMAT", &[("text", LogFormat::Text), ("json", LogFormat::Json)])
                .unwrap_or(LogFormat::Text),
            ca_file: reader.path("CA_FILE"),
            http,
            models,
            store: StoreSettings::read(&mut reader),
            azure_credential: AzureCredential::read(&mut reader),
            render: RenderSettings::read(&mut reader),
            business_tools: reader.flag("ENABLE_BUSINESS_TOOLS").unwrap_or(false),
            memory,
            signing_key_file: reader.path("SIGNING_KEY_FILE"),
            policy,
            worker: WorkerSettings {
                enabled: reader.flag("WORKER_ENABLED").unwrap_or(false),
                once: reader.flag("WORKER_ONCE").unwrap_or(false),
                interval: reader.millis("WORKER_INTERVAL_MS", 10).unwrap_or(Duration::from_secs(5)),
            },
            approval_webhook: WebhookSettings::read(&mut reader),
            warnings: reader
                .unread()
                .filter_map(|(name, value)| warning(name, value))
                .chain(reader.warnings.clone())
                .collect(),
            names: reader.asked,
        };
        if reader.problems.is_empty() { Ok(settings) } else { Err(SettingsError(reader.problems)) }
    }
}

/// This process's variables. One that is not Unicode is no reason to panic.
pub fn environment() -> BTreeMap<String, String> {
    std::env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
        .collect()
}

/// What to say of a variable that is set and not read. Env files made for hve-squad-mcp hold several.
fn warning(name: &str, value: &str) -> Option<String> {
    let why = match name.strip_prefix(PREFIX)? {
        "SESSION_IDLE_MS" | "RENDER_PYTHON_PATH" | "RENDER_SCRIPTS_DIR" => return None,
        short if value::truth(value::bare(value)) == Some(false) && is_feature_we_lack(short) => {
            return None;
        }
        "ADVISORY_AUTOPILOT_ENABLED" => "no setting skips the Human Gate",
        short if let Some(why) = memory::why_ignored(short, value) => why,
        _ => "there is no such setting; check its spelling",
    };
    Some(format!("{name} is ignored: {why}"))
}

/// Switching one of these off asks for nothing. Any other unknown switch may be a misspelling of one that matters.
fn is_feature_we_lack(name: &str) -> bool {
    matches!(name, "MEMORY_GRAPH_ENCRYPT" | "MEMORY_OVERFLOW_ENABLED" | "ADVISORY_AUTOPILOT_ENABLED")
}
