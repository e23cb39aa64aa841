use std::collections::BTreeMap;

use squad_config::SquadOptions;
use squad_core::text::comma_list;

use super::{Builder, Error, SquadAgent};

const DEFAULT: &str = "default";

/// Teams by name, and a default one.
#[derive(Debug, Clone, Default)]
pub struct SquadRegistry(BTreeMap<String, SquadAgent>);

impl SquadRegistry {
    /// The teams that the environment names: `ConnectionStrings__squad` for the default, each
    /// `ConnectionStrings__squad-<name>`, and each `ConnectionStrings__<name>` that starts with `squad://`.
    pub fn from_env() -> Result<Self, Error> {
        let variables = squad_config::environment();
        let teams = SquadOptions::connection_strings(&variables, &[])
            .into_iter()
            .map(|(name, text)| Ok((name.clone(), builder(&name, text)?.build()?)));
        teams.collect::<Result<_, _>>().map(Self)
    }

    /// A builder for one team, from `ConnectionStrings__<name>` or else `ConnectionStrings__squad-<name>`.
    pub fn builder_from_env(name: &str) -> Result<Builder, Error> {
        let variables = squad_config::environment();
        let unset = || {
            Error::configuration(format!(
                "neither ConnectionStrings__{name} nor ConnectionStrings__squad-{name} is set"
            ))
        };
        builder(
            name,
            SquadOptions::connection_strings(&variables, &[name])
                .get(&name.to_lowercase())
                .ok_or_else(unset)?,
        )
    }

    /// Replaces any team of that name, whatever its case.
    pub fn insert(&mut self, name: &str, agent: SquadAgent) {
        self.0.insert(name.to_lowercase(), agent);
    }

    /// The same as inserting it under the name `default`.
    pub fn set_default(&mut self, agent: SquadAgent) {
        self.insert(DEFAULT, agent);
    }

    /// An unknown name is an error that lists the valid ones.
    pub fn get(&self, name: &str) -> Result<&SquadAgent, Error> {
        let unknown = || {
            Error::new(
                "invalid_argument",
                format!("there is no team `{name}`; the teams are: {}", comma_list(self.names())),
            )
        };
        self.0.get(&name.to_lowercase()).ok_or_else(unknown)
    }

    /// It is an error if none was set.
    pub fn default_team(&self) -> Result<&SquadAgent, Error> {
        self.get(DEFAULT)
    }

    /// In lower case, and in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

fn builder(name: &str, connection_string: &str) -> Result<Builder, Error> {
    let options: SquadOptions =
        connection_string.parse().map_err(|why| Error::configuration(format!("team `{name}`: {why}")))?;
    Ok(if name == DEFAULT { options.into() } else { Builder::from(options).name(name) })
}
