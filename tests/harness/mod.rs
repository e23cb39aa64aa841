//! What the tests are made with. Everything here stays on loopback.

pub mod audience;
pub mod azurite;
pub mod certificate;
pub mod editor;
pub mod issuer;
pub mod json;
pub mod loopback;
pub mod model;
pub mod postgres;
pub mod process;
pub mod product;
pub mod repository;
pub mod store;

use std::{path::PathBuf, sync::LazyLock};

use squad_config::{Settings, SettingsError};
use squad_core::{
    Brief, Cast, Job, Options,
    routing::{self, Meaning, RouteError},
    run::Plan,
};

pub const PAYMENTS: &str = "Should we ship the payment migration on Friday?";

/// No keyword is in it.
pub const TONIGHT: &str = "Sale esta noche, sin vuelta atrás";
/// For a test that goes by the order of calls, which a second call in the first wave would leave to chance.
pub const NO_TRIAGE: &[(&str, &str)] = &[("TRIAGE", "false")];

pub static BUILTIN: LazyLock<Cast> = LazyLock::new(|| squad_cast::load(None).unwrap().cast);

/// Variables by their short names; those in `PLAIN` keep theirs.
pub fn variables(settings: &[(&str, &str)]) -> Vec<(String, String)> {
    const PLAIN: &[&str] = &[
        "PORT",
        "MCP_SERVER_PORT",
        "IDENTITY_",
        "INTERNAL_API_TOKEN",
        "AZURE_CLIENT",
        "AZURE_TENANT",
        "OTEL_",
        "PATH",
    ];
    let full = |name: &str| {
        if PLAIN.iter().any(|plain| name.starts_with(plain)) {
            name.into()
        } else {
            format!("SQUAD_MCP_{name}")
        }
    };
    settings.iter().map(|(name, value)| (full(name), value.to_string())).collect()
}

pub fn settings(settings: &[(&str, &str)]) -> Result<Settings, SettingsError> {
    Settings::from_vars(variables(settings))
}

/// By keywords alone.
pub fn route(request: &str, options: &Options, cast: &Cast) -> Result<Plan, RouteError> {
    routing::route(&Job::Pipeline, &Brief::new(request, None).unwrap(), options, cast, Meaning::Ignored)
}

pub fn checkout() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The third-party casts in the folder that `SQUAD_TEST_CASTS` names.
pub fn real_casts() -> [PathBuf; 2] {
    let folder = PathBuf::from(
        std::env::var_os("SQUAD_TEST_CASTS").expect("SQUAD_TEST_CASTS names the folder of real casts"),
    );
    ["hve-0.8.18", "hve-0.15.3"].map(|name| folder.join(name))
}

/// The same cases at every run.
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, parts: &[&str]) {
    let text = text.as_ref();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
