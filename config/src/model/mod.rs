//! The operator's models, from the models file, the `MODEL_` settings or a vendor's name. Nothing is used unasked.

mod api;
mod entry;
mod file;
mod short;

use std::{collections::BTreeMap, time::Duration};

pub use api::Api;
use entry::Defaults;
use file::ModelsFile;
pub use short::VENDORS;
use squad_core::{
    ModelSet, ModelSpec,
    text::{choices, first_chars},
};
use squad_ports::SecretString;
use url::Url;

use crate::{
    SquadOptions,
    reader::{Reader, web_url},
};

/// How one model is reached.
#[derive(Debug, Clone)]
pub struct Connection {
    /// With `None`, chat completions in the form that the address shows.
    pub api: Option<Api>,
    /// Every API has one. A program may.
    pub endpoint: Option<Url>,
    /// The same.
    pub model: Option<String>,
    pub key: Key,
    pub api_version: Option<String>,
    /// What an Entra token for the model is asked for, when there is no key.
    pub token_scope: String,
    pub reasoning_effort: Option<String>,
    pub cache_marks: bool,
    /// How a program is started.
    pub launch: SquadOptions,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Default)]
pub enum Key {
    #[default]
    None,
    Given(SecretString),
    /// The variable of this name should hold it, and is not set. Only a plan that needs the model is refused.
    Missing(String),
}

#[derive(Debug, Clone)]
pub struct Model {
    pub spec: ModelSpec,
    pub connection: Connection,
}

#[derive(Debug)]
pub struct ModelSettings {
    /// The first of `--model`, the file's `default`, the `MODEL_` settings and the file's only entry. With `None`, no
    /// model is called.
    pub default: Option<Model>,
    /// With `None`, the default serves.
    pub fast: Option<Model>,
    pub named: BTreeMap<String, Model>,
    /// Those that hold the keys of the named models.
    pub key_variables: Vec<String>,
    /// As `--model` takes it, if that is how the default was chosen.
    pub chosen: Option<String>,
    /// For a model that is not connected by a setting: a program's own, a client's, or none.
    pub unconnected: ModelSpec,
}

/// Which is the default where the models file and the `MODEL_` settings both name one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    Choice,
    /// A program has named its model in code, which outranks its environment.
    ShortForm,
}

impl ModelSettings {
    pub(crate) fn read(reader: &mut Reader, precedence: Precedence) -> Self {
        let defaults = Defaults::read(reader);
        let short = short::read(reader, &defaults);
        let file = ModelsFile::read(reader, &defaults);
        let chosen = reader.text("MODEL").filter(|_| precedence == Precedence::Choice);
        let by_name = |name: &Option<String>| file.models.get(name.as_ref()?).cloned();

        let only = file.models.values().next().filter(|_| file.models.len() == 1).cloned();
        let (default, fast) = match (&chosen, by_name(&file.default), short) {
            (Some(name), ..) => (choose(name, &file, reader, &defaults), by_name(&file.fast)),
            (None, _, short) if precedence == Precedence::ShortForm => {
                short.map_or((None, None), |(usual, fast)| (Some(usual), fast))
            }
            (None, Some(default), short) => {
                reader.warnings.extend(short.map(|_| SHADOWED.into()));
                (Some(default), by_name(&file.fast))
            }
            (None, None, Some((default, fast))) => (Some(default), fast.or(by_name(&file.fast))),
            (None, None, None) => (only, by_name(&file.fast)),
        };
        let models = Self {
            default,
            fast,
            named: file.models,
            key_variables: file.key_variables,
            chosen,
            unconnected: defaults.unconnected(),
        };
        models.require_allowed(reader);
        models
    }

    pub(crate) fn specs(&self) -> ModelSet<ModelSpec> {
        let default = self.default.as_ref().map_or(&self.unconnected, |model| &model.spec);
        ModelSet {
            default: default.clone(),
            fast: self.fast.as_ref().map_or(default, |model| &model.spec).clone(),
            named: self.named.iter().map(|(name, model)| (name.clone(), model.spec.clone())).collect(),
        }
    }

    fn require_allowed(&self, reader: &mut Reader) {
        let allowed = reader.list("ALLOWED_MODEL_ENDPOINTS");
        let is_allowed = |endpoint: &Url| {
            let is_same =
                |url: Url| url.as_str().trim_end_matches('/') == endpoint.as_str().trim_end_matches('/');
            allowed.is_empty() || allowed.iter().filter_map(|item| web_url(item)).any(is_same)
        };
        for Model { spec, connection } in self.default.iter().chain(self.named.values()) {
            let problem =
                format!("{} is not one of SQUAD_MCP_ALLOWED_MODEL_ENDPOINTS", spec.remedies.endpoint);
            if connection.endpoint.as_ref().is_some_and(|endpoint| !is_allowed(endpoint))
                && !reader.problems.contains(&problem)
            {
                reader.problems.push(problem);
            }
        }
    }
}

const SHADOWED: &str =
    "the model that the SQUAD_MCP_MODEL_ settings name is not used: the models file has a `default`";

fn choose(name: &str, file: &ModelsFile, reader: &mut Reader, defaults: &Defaults) -> Option<Model> {
    let model =
        file.models.get(&name.to_lowercase()).cloned().or_else(|| short::by_name(name, reader, defaults));
    // A name in a file that could not be read is no second fault.
    if model.is_none() && !file.is_broken {
        let programs = Api::ALL.into_iter().filter(|api| api.is_program());
        let known = file
            .models
            .keys()
            .map(String::as_str)
            .chain(programs.map(|api| api.name()))
            .chain(["openai/NAME", "anthropic/NAME"]);
        let name = first_chars(name, 80);
        reader.problems.push(format!(
            "--model or SQUAD_MCP_MODEL: there is no model `{name}`; {}. Any other server is named in SQUAD_MCP_MODELS_FILE, \
             or by SQUAD_MCP_MODEL_ENDPOINT",
            choices(&name, known)
        ));
    }
    model
}
