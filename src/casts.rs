//! The casts that a process has loaded.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use crate::{Cast, Error, Options, text::comma_list};

const DEFAULT: &str = "default";

/// The default cast, and those that callers can pick by name.
#[derive(Debug, Clone)]
pub struct Casts {
    pub default: Arc<Cast>,
    pub named: BTreeMap<String, Arc<Cast>>,
    /// Made from the others when a federated run first needs it.
    federation: OnceLock<Arc<Cast>>,
}

impl Casts {
    /// Of one federated run.
    pub const MAX_TEAMS: usize = 8;

    pub fn new(default: Cast) -> Self {
        Self { default: Arc::new(default), named: BTreeMap::new(), federation: OnceLock::new() }
    }

    /// The default cast first.
    pub fn all(&self) -> impl Iterator<Item = &Cast> {
        [&self.default].into_iter().chain(self.named.values()).map(|cast| &**cast)
    }

    pub fn chosen_by(&self, options: &Options) -> Result<&Arc<Cast>, Error> {
        if options.teams.is_empty() {
            return self.team(options.squad.as_deref().unwrap_or(DEFAULT));
        }
        options.teams.iter().try_for_each(|name| self.team(name).map(drop))?;
        Ok(self.federation.get_or_init(|| {
            let teams = self.named.clone().into_iter().chain([(DEFAULT.into(), self.default.clone())]);
            Arc::new(Cast::federation(teams.collect()))
        }))
    }

    /// Those who work in a federated run: the ones that were `asked` for, or else every named team.
    pub fn federated_teams(&self, asked: &[String]) -> Result<Vec<String>, Error> {
        asked.iter().try_for_each(|name| self.team(name).map(drop))?;
        let teams: BTreeSet<&String> =
            if asked.is_empty() { self.named.keys().collect() } else { asked.iter().collect() };
        if !(1..=Self::MAX_TEAMS).contains(&teams.len()) {
            let most = Self::MAX_TEAMS;
            return Err(Error::Invalid(format!(
                "from 1 to {most} teams can work on one request; name them in `squads`"
            )));
        }
        Ok(teams.into_iter().cloned().collect())
    }

    fn team(&self, name: &str) -> Result<&Arc<Cast>, Error> {
        self.named.get(name).or((name == DEFAULT).then_some(&self.default)).ok_or_else(|| {
            let valid = comma_list(self.all().map(|cast| cast.name.as_deref().unwrap_or(DEFAULT)));
            Error::Invalid(format!("`squad` names no configured team; it must be one of: {valid}"))
        })
    }
}
