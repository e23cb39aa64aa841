//! What an operator has set.

use std::time::Duration;

use crate::budget::{Caps, Prices};

#[derive(Debug, Clone)]
pub struct Policy {
    pub prices: Prices,
    pub max_output_tokens: u32,
    /// The model's window, for a prompt and its answer together. A review's subject is split to fit it.
    pub context_tokens: u32,
    pub caps: Caps,
    pub lease: Duration,
    pub second_approver: bool,
    /// Whether a full run on this process's model has a triage step.
    pub triage: bool,
    /// Whether this process takes up approved, resumed and abandoned runs, or leaves them to a worker.
    pub adopts_runs: bool,
    pub lifetimes: Lifetimes,
    /// How many processors the tenants share for work on long texts, and for decks.
    pub cores: usize,
    pub setting_names: SettingNames,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            prices: Prices::default(),
            max_output_tokens: 4_096,
            context_tokens: 128_000,
            caps: Caps::default(),
            lease: Duration::from_secs(30),
            second_approver: false,
            triage: true,
            adopts_runs: true,
            lifetimes: Lifetimes::default(),
            cores: 1,
            setting_names: SettingNames::default(),
        }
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
    pub max_output_tokens: &'static str,
    pub context_tokens: &'static str,
    pub month_ceiling: &'static str,
    pub run_ceiling: &'static str,
    pub pipeline: &'static str,
}

impl Default for SettingNames {
    fn default() -> Self {
        Self {
            model: "a model",
            max_output_tokens: "the output limit",
            context_tokens: "the size of the window",
            month_ceiling: "the tenant's ceiling",
            run_ceiling: "the run's ceiling",
            pipeline: "its settings",
        }
    }
}
