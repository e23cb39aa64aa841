//! The tool catalog: YAML from which schemas, argument checks and generated files all follow.

mod arguments;
pub mod call;
mod connector;
mod drift;
mod generate;
mod input;
mod tool;

use std::{collections::BTreeMap, sync::Arc};

pub use call::Call;
pub use connector::{Deployment, connector};
pub use generate::{Generated, descriptor};
use input::Input;
use serde::Deserialize;
use squad_core::{Toolset, text::comma_list};
pub use tool::{Effect, Handler, Routing, Tool};

#[derive(Debug, Clone, Default)]
pub struct Catalog {
    pub schema_version: String,
    pub tools: Vec<Tool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct File {
    schema_version: String,
    inputs: BTreeMap<String, Input>,
    tools: Vec<Tool>,
}

impl File {
    fn parse(source: &str) -> Result<Self, CatalogError> {
        serde_saphyr::from_str(source).map_err(|why| CatalogError(why.to_string()))
    }

    fn builtin(set: Toolset) -> Result<Self, CatalogError> {
        let json = match set {
            Toolset::Squad => include_str!(concat!(env!("OUT_DIR"), "/tools.json")),
            Toolset::Workflow => include_str!(concat!(env!("OUT_DIR"), "/workflow.json")),
            Toolset::Team => include_str!(concat!(env!("OUT_DIR"), "/team.json")),
            Toolset::Conversation => include_str!(concat!(env!("OUT_DIR"), "/conversation.json")),
        };
        serde_json::from_str(json).map_err(|why| CatalogError(why.to_string()))
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("the catalog is not valid: {0}")]
pub struct CatalogError(String);

impl Catalog {
    pub fn source(set: Toolset) -> &'static str {
        match set {
            Toolset::Squad => include_str!("../tools.catalog.yml"),
            Toolset::Workflow => include_str!("../workflow.catalog.yml"),
            Toolset::Team => include_str!("../team.catalog.yml"),
            Toolset::Conversation => include_str!("../conversation.catalog.yml"),
        }
    }

    /// Reads the tools of each source in turn. `profiles` become the values of the input `profile`.
    pub fn parse<'a>(
        sources: impl IntoIterator<Item = &'a str>,
        profiles: &[&str],
    ) -> Result<Self, CatalogError> {
        Self::of_files(sources.into_iter().map(File::parse), profiles)
    }

    /// The same, of the built-in `sets`.
    pub fn builtin(sets: &[Toolset], profiles: &[&str]) -> Result<Self, CatalogError> {
        let sets = Toolset::ALL.into_iter().filter(|set| sets.contains(set));
        Self::of_files(sets.map(File::builtin), profiles)
    }

    fn of_files(
        files: impl Iterator<Item = Result<File, CatalogError>>,
        profiles: &[&str],
    ) -> Result<Self, CatalogError> {
        let mut catalog = Self::default();
        for file in files {
            let File { schema_version, mut inputs, tools } = file?;
            if let Some(profile) = inputs.get_mut("profile") {
                profile.values = profiles.iter().map(ToString::to_string).collect();
            }
            let mistaken_names = inputs.values().flat_map(|input| &input.mistaken_names);
            let reserved_names: Arc<[String]> = inputs.keys().chain(mistaken_names).cloned().collect();
            for mut tool in tools {
                tool.reserved_names = reserved_names.clone();
                if catalog.tool(&tool.id).is_some() {
                    return Err(CatalogError(format!("two tools have the id {}", tool.id)));
                }
                tool.bind(&inputs).map_err(|name| {
                    CatalogError(format!(
                        "{} takes `{name}`, and the inputs are: {}",
                        tool.id,
                        comma_list(inputs.keys())
                    ))
                })?;
                catalog.tools.push(tool);
            }
            catalog.schema_version = schema_version;
        }
        Ok(catalog)
    }

    pub fn tool(&self, id: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.id == id)
    }
}
