//! The casts that a process has loaded.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Cast, Error, Options, text::comma_list};

/// The default cast, and those that callers can pick by name.
#[derive(Debug, Clone)]
pub struct Casts {
    pub default: Arc<Cast>,
    pub named: BTreeMap<String, Arc<Cast>>,
}

impl Casts {
    /// The default cast first.
    pub fn all(&self) -> impl Iterator<Item = &Cast> {
        [&self.default].into_iter().chain(self.named.values()).map(|cast| &**cast)
    }

    pub fn chosen_by(&self, options: &Options) -> Result<&Arc<Cast>, Error> {
        let Some(name) = options.squad.as_deref().filter(|name| *name != "default") else {
            return Ok(&self.default);
        };
        self.named.get(name).ok_or_else(|| {
            let valid = comma_list(self.all().map(|cast| cast.name.as_deref().unwrap_or("default")));
            Error::Invalid(format!("`squad` names no configured team; it must be one of: {valid}"))
        })
    }
}
