//! One model as it was stated, and what stands in for the rest.

use std::{ops::RangeInclusive, path::PathBuf, time::Duration};

use squad_core::{ModelSpec, Usd, budget::Prices};
use squad_ports::provider::Remedies;
use url::Url;

use super::{Api, Connection, Key, Model};
use crate::{SquadOptions, reader::Reader};

pub(super) const OUTPUT_TOKENS: RangeInclusive<u32> = 1..=1_000_000;
pub(super) const CONTEXT_TOKENS: RangeInclusive<u32> = 1_000..=100_000_000;
pub(super) const CONCURRENCY: RangeInclusive<u32> = 1..=10_000;
/// Each effort, with the tokens that a model usually spends on it.
pub(super) const EFFORTS: [(&str, u32); 7] = [
    ("none", 0),
    ("minimal", 100),
    ("low", 600),
    ("medium", 2_000),
    ("high", 5_000),
    ("xhigh", 8_000),
    ("max", 12_000),
];

/// Leaves room for reasoning, which counts against the output limit.
const ROOMY_OUTPUT_TOKENS: u32 = 16_384;
const ROOMY_TIMEOUT: Duration = Duration::from_secs(600);
const PLAIN_TIMEOUT: Duration = Duration::from_secs(180);
/// Each is a process of several hundred megabytes.
const PROGRAMS_AT_ONCE: u32 = 4;
/// How the names of models start that think unasked.
const REASONERS: &[&str] = &[
    "o1",
    "o3",
    "o4",
    "gpt-5",
    "gpt-6",
    "gpt-oss",
    "deepseek-r",
    "qwen3",
    "qwq",
    "gemini-2.5",
    "gemini-3",
    "grok-4",
    "magistral",
];

/// What can be said of one model, or by the `MODEL_` and `PRICE_` settings of all.
#[derive(Debug, Clone, Default)]
pub(super) struct Limits {
    pub input_price: Option<Usd>,
    pub cached_input_price: Option<Usd>,
    pub cache_write_price: Option<Usd>,
    pub output_price: Option<Usd>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub concurrency: Option<u32>,
    pub reasoning_effort: Option<&'static str>,
    pub timeout: Option<Duration>,
}

pub(super) struct Defaults {
    limits: Limits,
    api_version: Option<String>,
    token_scope: String,
}

impl Defaults {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let limits = Limits {
            input_price: reader.dollars("PRICE_INPUT_PER_MTOK"),
            cached_input_price: reader.dollars("PRICE_CACHED_INPUT_PER_MTOK"),
            cache_write_price: None,
            output_price: reader.dollars("PRICE_OUTPUT_PER_MTOK"),
            context_tokens: reader.whole("MODEL_CONTEXT_TOKENS", CONTEXT_TOKENS),
            max_output_tokens: reader.whole("MODEL_MAX_OUTPUT_TOKENS", OUTPUT_TOKENS),
            concurrency: reader.whole("MODEL_CONCURRENCY", CONCURRENCY),
            reasoning_effort: reader.choice("MODEL_REASONING_EFFORT", &EFFORTS.map(|(name, _)| (name, name))),
            timeout: reader.millis("MODEL_TIMEOUT_MS", 1),
        };
        let token_scope =
            reader.text("MODEL_TOKEN_SCOPE").unwrap_or("https://cognitiveservices.azure.com/.default".into());
        Self { limits, api_version: reader.text("MODEL_API_VERSION"), token_scope }
    }

    pub(super) fn unconnected(&self) -> ModelSpec {
        let spec = Entry::default().into_model("default", super::short::remedies(), self).spec;
        ModelSpec { may_truncate: false, ..spec }
    }

    /// An entry with a price of its own takes none of the settings' prices, which are another model's.
    fn under(&self, own: Limits) -> Limits {
        let usual = &self.limits;
        let priced = if own.input_price.is_some() { &own } else { usual };
        Limits {
            context_tokens: own.context_tokens.or(usual.context_tokens),
            max_output_tokens: own.max_output_tokens.or(usual.max_output_tokens),
            concurrency: own.concurrency.or(usual.concurrency),
            reasoning_effort: own.reasoning_effort.or(usual.reasoning_effort),
            timeout: own.timeout.or(usual.timeout),
            ..priced.clone()
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Entry {
    pub api: Option<Api>,
    pub endpoint: Option<Url>,
    pub model: Option<String>,
    pub key: Key,
    pub api_version: Option<String>,
    pub program: Option<PathBuf>,
    pub cache_marks: Option<bool>,
    pub limits: Limits,
    /// Whether it gets a reasoning model's room even if nothing shows that it is one.
    pub is_roomy: bool,
}

impl Entry {
    pub(super) fn into_model(self, name: &str, remedies: Remedies, defaults: &Defaults) -> Model {
        let limits = defaults.under(self.limits.clone());
        let is_program = self.api.is_some_and(Api::is_program);
        let cache_marks = self.cache_marks.unwrap_or(self.needs_cache_marks());
        let reasoning_tokens = self.reasoning_tokens(limits.reasoning_effort);
        let is_roomy = self.is_roomy || reasoning_tokens > 0;

        let plain = ModelSpec::default().max_output_tokens;
        let roomy = limits
            .context_tokens
            .map_or(ROOMY_OUTPUT_TOKENS, |window| (window / 4).clamp(plain, ROOMY_OUTPUT_TOKENS));
        let spec = ModelSpec {
            name: name.into(),
            prices: self.prices(&limits, cache_marks),
            prices_assumed: limits.input_price.is_none() || limits.output_price.is_none(),
            max_output_tokens: limits.max_output_tokens.unwrap_or(if is_roomy { roomy } else { plain }),
            context_tokens: limits.context_tokens,
            concurrency: limits.concurrency.or(is_program.then_some(PROGRAMS_AT_ONCE)),
            reasoning_tokens,
            may_truncate: !is_program,
            remedies,
        };
        let connection = Connection {
            api: self.api,
            endpoint: self.endpoint,
            model: self.model,
            key: self.key,
            api_version: self.api_version.or(defaults.api_version.clone()),
            token_scope: defaults.token_scope.clone(),
            reasoning_effort: limits.reasoning_effort.map(str::to_owned),
            cache_marks,
            launch: SquadOptions { cli_path: self.program, ..SquadOptions::default() },
            timeout: limits.timeout.unwrap_or(if is_roomy { ROOMY_TIMEOUT } else { PLAIN_TIMEOUT }),
        };
        Model { spec, connection }
    }

    fn is_anthropics(&self) -> bool {
        matches!(self.api, Some(Api::Anthropic | Api::ClaudeCli))
    }

    fn needs_cache_marks(&self) -> bool {
        self.is_anthropics() || self.endpoint.as_ref().and_then(Url::host_str) == Some("api.openai.com")
    }

    /// Providers that take marks charge a quarter more for a write, and Anthropic a tenth for a read.
    fn prices(&self, limits: &Limits, cache_marks: bool) -> Prices {
        let assumed = Prices::default();
        let input = limits.input_price.unwrap_or(assumed.input);
        let times = |factor: f64| Usd::dollars(input.as_dollars() * factor);
        Prices {
            input,
            cached_input: limits.cached_input_price.or(self.is_anthropics().then(|| times(0.1))),
            cache_write: limits.cache_write_price.or(cache_marks.then(|| times(1.25))),
            output: limits.output_price.unwrap_or(assumed.output),
        }
    }

    fn reasoning_tokens(&self, effort: Option<&str>) -> u32 {
        let name = self
            .model
            .as_deref()
            .and_then(|model| model.rsplit('/').next())
            .unwrap_or_default()
            .to_lowercase();
        let thinks_unasked = matches!(self.api, Some(Api::ClaudeCli | Api::CodexCli))
            || REASONERS.iter().any(|start| name.starts_with(start));
        let effort = effort.or(thinks_unasked.then_some("medium"));
        EFFORTS.iter().find(|(name, _)| Some(*name) == effort).map_or(0, |(_, tokens)| *tokens)
    }
}
