//! What an operator has set.

use std::time::Duration;

use crate::{ModelSet, ModelSpec, TenantIssuers, budget::Caps, memory::MemoryPolicy, run::Step};

#[derive(Debug, Clone)]
pub struct Policy {
    pub models: ModelSet<ModelSpec>,
    pub caps: Caps,
    pub lease: Duration,
    pub second_approver: bool,
    pub issuers: TenantIssuers,
    /// Whether a full run on this process's model has a triage step.
    pub triage: bool,
    /// Whether this process takes up approved, resumed and abandoned runs, or leaves them to a worker.
    pub adopts_runs: bool,
    pub lifetimes: Lifetimes,
    pub memory: MemoryPolicy,
    /// How many processors the tenants share for work on long texts, and for decks.
    pub cores: usize,
    pub setting_names: SettingNames,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            models: ModelSet::default(),
            caps: Caps::default(),
            lease: Duration::from_secs(30),
            second_approver: false,
            issuers: TenantIssuers::default(),
            triage: true,
            adopts_runs: true,
            lifetimes: Lifetimes::default(),
            memory: MemoryPolicy::default(),
            cores: 1,
            setting_names: SettingNames::default(),
        }
    }
}

impl Policy {
    pub fn model(&self, step: &Step) -> &ModelSpec {
        self.models.spec(&step.model)
    }
}

/// How long each kind of record is kept; for ever if `None`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lifetimes {
    /// From the run's end. With this set, idle conversations go too.
    pub runs: Option<Duration>,
    /// From the workflow's last change.
    pub workflows: Option<Duration>,
    /// From a message's posting, or a team's deletion.
    pub messages: Option<Duration>,
}

/// What a remedy calls each setting. Whoever reads the settings knows their names.
#[derive(Debug, Clone, Copy)]
pub struct SettingNames {
    pub model: &'static str,
    pub models_file: &'static str,
    pub month_ceiling: &'static str,
    pub run_ceiling: &'static str,
    pub pipeline: &'static str,
}

impl Default for SettingNames {
    fn default() -> Self {
        Self {
            model: "a model",
            models_file: "the operator's models file",
            month_ceiling: "the tenant's ceiling",
            run_ceiling: "the run's ceiling",
            pipeline: "its settings",
        }
    }
}
