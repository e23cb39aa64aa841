//! What a person is told of models: which they could use, and what a run will cost on them.

use std::{collections::BTreeSet, env};

use squad_config::{Api, Key, Model, VENDORS};
use squad_core::{
    Error, ModelSpec,
    run::{Forecast, Run},
    text::comma_list,
};

use super::terminal::{columns, say};
use crate::wiring::Wiring;

const LOCAL_SERVER: &str = "  export SQUAD_MCP_MODEL_ENDPOINT=http://localhost:11434/v1   # or any OpenAI-compatible or Azure OpenAI endpoint
  export SQUAD_MCP_MODEL_DEPLOYMENT=llama3.2                  # the model's name there
  export SQUAD_MCP_MODEL_CONTEXT_TOKENS=32768                 # Ollama's own must match: OLLAMA_CONTEXT_LENGTH=32768
  export SQUAD_MCP_MODEL_API_KEY=...                          # if it needs one";

/// What could be used on this machine, each with the `command` to type. It starts no program and calls no server.
pub(super) fn how_to_name_one(command: &str, wiring: &Wiring) -> String {
    let row =
        |model: &str, why: String| [format!("  squad-mcp {command} --model {model}"), format!("# {why}")];
    let named = wiring
        .settings
        .models
        .named
        .keys()
        .map(|name| row(name, "in the models file, where `default:` can name it".into()));
    let programs = Api::ALL.into_iter().filter_map(|api| {
        let program = api.program().filter(|program| is_on_path(program))?;
        Some(row(api.name(), format!("{program} is installed; this uses its sign-in")))
    });
    let vendors =
        VENDORS.iter().filter(|vendor| env::var_os(vendor.key_variable).is_some_and(|key| !key.is_empty()));
    let vendors = vendors
        .map(|vendor| row(&format!("{}/NAME", vendor.api.name()), format!("{} is set", vendor.key_variable)));
    let found = Vec::from_iter(named.chain(programs).chain(vendors));
    if found.is_empty() {
        let usual = [
            row("claude-cli", "once Claude Code is installed and signed in; or codex-cli".into()),
            row("anthropic/NAME", "with ANTHROPIC_API_KEY; or openai/NAME with OPENAI_API_KEY".into()),
        ];
        format!("Name one:\n{}\nOr name a server:\n{LOCAL_SERVER}", columns(&usual))
    } else {
        format!("On this machine you can use:\n{}\nOr name a server:\n{LOCAL_SERVER}", columns(&found))
    }
}

fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// To follow a command that goes on with a run, so that it does so on the same model.
pub(super) fn flag(wiring: &Wiring) -> String {
    wiring.settings.models.chosen.as_ref().map(|name| format!(" --model {name}")).unwrap_or_default()
}

/// Those of `run`'s steps, each once.
pub(super) fn of_run<'a>(run: &Run, wiring: &'a Wiring) -> Vec<&'a ModelSpec> {
    each_once(run.header.plan.steps.iter().map(|step| wiring.settings.policy.model(step)))
}

/// Every one that this process could call, each once.
pub(super) fn all(wiring: &Wiring) -> Vec<&ModelSpec> {
    let is_connected = wiring.settings.models.default.is_some();
    each_once(wiring.settings.policy.models.iter().map(|(_, model)| model).filter(|_| is_connected))
}

fn each_once<'a>(models: impl Iterator<Item = &'a ModelSpec>) -> Vec<&'a ModelSpec> {
    let mut models = Vec::from_iter(models);
    models.sort_by_key(|model| &model.name);
    models.dedup_by_key(|model| &model.name);
    models
}

pub(super) fn price_notice(models: &[&ModelSpec], wiring: &Wiring) -> Option<String> {
    let assumed = Vec::from_iter(models.iter().filter(|model| model.prices_assumed));
    let prices = assumed.first()?.prices;
    let names = assumed
        .iter()
        .map(|model| &model.name)
        .filter(|name| wiring.settings.models.named.contains_key(*name));
    let remedy = match comma_list(names).as_str() {
        "" => "Set SQUAD_MCP_PRICE_INPUT_PER_MTOK and SQUAD_MCP_PRICE_OUTPUT_PER_MTOK".into(),
        names => format!("In the models file, give a `price` to {names}"),
    };
    Some(format!(
        "Prices are assumed: {} in and {} out per million tokens. {remedy}.",
        prices.input, prices.output
    ))
}

/// What would keep `run` from starting, for one that is only planned.
pub(super) fn obstacles(run: &Run, wiring: &Wiring) -> Vec<String> {
    let settings = &wiring.settings.models;
    if settings.default.is_none() && !settings.named.is_empty() {
        return vec!["The models file has no `default`; add one, or pass --model.".into()];
    }
    let planned = of_run(run, wiring);
    let named =
        settings.named.values().filter(|model| planned.iter().any(|spec| spec.name == model.spec.name));
    let missing = settings.default.iter().chain(named).filter_map(|model| match &model.connection.key {
        Key::Missing(variable) => {
            Some(format!("`{}` needs its key in {variable}, which is not set.", wiring.label(model)))
        }
        _ => None,
    });
    BTreeSet::from_iter(missing).into_iter().collect()
}

/// A run that began on a model of the file, such as a local one, must not move to the file's default unasked.
pub(super) fn require_same(run: &Run, wiring: &Wiring) -> Result<(), Error> {
    let settings = &wiring.settings.models;
    let asked =
        |model: &Model| model.connection.model.clone().or(model.connection.api?.program().map(str::to_owned));
    let planned = of_run(run, wiring);
    let is_planned = |model: &&Model| planned.iter().any(|spec| spec.name == model.spec.name);
    let is_files =
        settings.default.as_ref().is_some_and(|model| settings.named.contains_key(&model.spec.name));
    match &run.header.model {
        Some(last)
            if is_files
                && settings.chosen.is_none()
                && !settings
                    .named
                    .values()
                    .filter(is_planned)
                    .any(|model| asked(model).as_ref() == Some(last)) =>
        {
            Err(Error::Invalid(format!(
                "this run was on the model {last}, and the default is another; say which to go on with, by --model"
            )))
        }
        _ => Ok(()),
    }
}

/// Before anything is paid for.
pub(super) fn warn(forecast: &Forecast) {
    forecast.warnings.iter().for_each(|warning| say(warning));
}
