//! The operator's models: which a step may name, and what each costs and holds.

use std::collections::BTreeMap;

use squad_ports::{Tier, provider::Remedies};

use crate::{
    Error,
    board::Board,
    budget::Prices,
    text::{choices, first_chars},
};

/// Which of the operator's models serves a step.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ModelChoice {
    Default,
    Fast,
    /// In lower case.
    Named(String),
}

impl ModelChoice {
    pub fn of(name: &str) -> Self {
        match name.to_lowercase().as_str() {
            "default" => Self::Default,
            "fast" => Self::Fast,
            name => Self::Named(name.into()),
        }
    }

    /// What a board calls it.
    pub fn name(&self) -> &str {
        match self {
            Self::Default => "default",
            Self::Fast => "fast",
            Self::Named(name) => name,
        }
    }
}

impl From<Tier> for ModelChoice {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Default => Self::Default,
            Tier::Fast => Self::Fast,
        }
    }
}

/// One `T` for each model that a step may name. Several may stand for one model.
#[derive(Debug, Clone, Default)]
pub struct ModelSet<T> {
    pub default: T,
    pub fast: T,
    pub named: BTreeMap<String, T>,
}

impl<T> ModelSet<T> {
    pub fn get(&self, choice: &ModelChoice) -> Option<&T> {
        match choice {
            ModelChoice::Default => Some(&self.default),
            ModelChoice::Fast => Some(&self.fast),
            ModelChoice::Named(name) => self.named.get(name),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (ModelChoice, &T)> {
        let named = self.named.iter().map(|(name, model)| (ModelChoice::Named(name.clone()), model));
        [(ModelChoice::Default, &self.default), (ModelChoice::Fast, &self.fast)].into_iter().chain(named)
    }

    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> ModelSet<U> {
        ModelSet {
            default: convert(&self.default),
            fast: convert(&self.fast),
            named: self.named.iter().map(|(name, model)| (name.clone(), convert(model))).collect(),
        }
    }
}

/// What the operator has said of one model.
#[derive(Debug, Clone)]
pub struct ModelSpec {
    /// Tells it from the others. Models with one name share their `concurrency`.
    pub name: String,
    pub prices: Prices,
    /// Whether a default stands in for a price, which is worth saying before money is counted with it.
    pub prices_assumed: bool,
    pub max_output_tokens: u32,
    /// Its window, for a prompt and its answer together, if that is known.
    pub context_tokens: Option<u32>,
    /// How many calls one process sends it at once.
    pub concurrency: Option<u32>,
    /// How many tokens it usually thinks before it answers.
    pub reasoning_tokens: u32,
    /// Whether its server might drop part of a prompt and answer all the same. Its count of input tokens shows that.
    pub may_truncate: bool,
    pub remedies: Remedies,
}

impl Default for ModelSpec {
    fn default() -> Self {
        Self {
            name: ModelChoice::Default.name().into(),
            prices: Prices::default(),
            prices_assumed: true,
            max_output_tokens: 4_096,
            context_tokens: None,
            concurrency: None,
            reasoning_tokens: 0,
            may_truncate: false,
            remedies: Remedies::default(),
        }
    }
}

impl ModelSpec {
    const USUAL_WINDOW: u32 = 128_000;

    /// The one that is known, or else the usual one.
    pub fn window(&self) -> u32 {
        self.context_tokens.unwrap_or(Self::USUAL_WINDOW)
    }

    /// In a review, where the whole output limit would leave the subject little of a small window.
    pub(crate) fn review_output_tokens(&self) -> u32 {
        const SUBJECT_TOKENS: u32 = 4_096;
        let most = (self.window() / 4).max((self.window() / 2).saturating_sub(SUBJECT_TOKENS));
        self.max_output_tokens.min(most)
    }
}

impl ModelSet<ModelSpec> {
    /// A name that is not known gets the default's. That serves a run whose client has its own model; no call is made on it.
    pub fn spec(&self, choice: &ModelChoice) -> &ModelSpec {
        self.get(choice).unwrap_or(&self.default)
    }

    /// Refuses a board that names a model which is not here. `models_file` is what the operator lists them in.
    pub fn require_those_of(&self, board: &Board, models_file: &str) -> Result<(), Error> {
        let unknown = board.model_lines.iter().filter(|(_, choice)| self.get(choice).is_none());
        let lines: String = unknown
            .map(|(line, choice)| format!("\n  line {line}: {}", self.no_such(choice, models_file)))
            .collect();
        if lines.is_empty() {
            return Ok(());
        }
        Err(Error::refused("board_invalid", format!("the board {} is not valid:{lines}", board.label())))
    }

    pub(crate) fn no_such(&self, choice: &ModelChoice, models_file: &str) -> String {
        let known = ["default", "fast"].into_iter().chain(self.named.keys().map(String::as_str));
        let name = first_chars(choice.name(), 64);
        format!("there is no model `{name}`; {}. Models are named in {models_file}", choices(&name, known))
    }
}
