//! A `.squad/config.json`: where the team is kept, and which models it would like.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    CastError, Finding,
    files::{MAX_FILE_BYTES, read_text},
};

const FILE: &str = ".squad/config.json";

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    team_root: Option<String>,
    default_model: Option<String>,
    agent_model_overrides: Option<Map<String, Value>>,
}

fn read(project: &Path) -> Result<Config, CastError> {
    let path = project.join(FILE);
    if !path.is_file() {
        return Ok(Config::default());
    }
    let text = read_text(&path, MAX_FILE_BYTES).map_err(|why| CastError::file(&path, why))?;
    serde_json::from_str(&text).map_err(|why| CastError::file(&path, why))
}

/// The folder in which `project` says that its team is kept.
pub(super) fn team_root(project: &Path) -> Result<Option<PathBuf>, CastError> {
    Ok(read(project)?.team_root.map(|root| project.join(root.trim().replace('\\', "/"))))
}

/// Prices and approvals are bound to the operator's model, so a team cannot choose another.
pub(super) fn ignored_models(project: &Path) -> Result<Option<Finding>, CastError> {
    let Config { default_model, agent_model_overrides, .. } = read(project)?;
    let names_a_model = default_model.is_some_and(|model| !matches!(model.trim(), "" | "auto"))
        || agent_model_overrides.is_some_and(|models| !models.is_empty());
    let why = "the models that it names are not used: every member has the one in SQUAD_MCP_MODEL_DEPLOYMENT";
    Ok(names_a_model.then(|| Finding::warning(FILE, why)))
}
