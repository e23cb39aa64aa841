//! A folder of `agents/<name>/agent.yaml`, each with its `prompt.md`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use squad_core::{Cast, Persona, RoutingRow};

use super::datasources::{Cache, SourceEntry, Variables, parse_yaml};
use crate::{
    CastError, Finding,
    files::{MAX_FILE_BYTES, read_text},
};

#[derive(Deserialize)]
struct Agent {
    name: Option<String>,
    description: Option<String>,
    routing_keywords: Option<Vec<String>>,
    datasources: Option<Vec<SourceEntry>>,
    cache: Option<Cache>,
    required_env: Option<Vec<String>>,
    enabled: Option<bool>,
}

/// In order of their folders' names.
pub(crate) fn definitions(root: &Path) -> Vec<PathBuf> {
    let folders = std::fs::read_dir(root.join("agents")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = folders
        .filter_map(|folder| {
            ["agent.yaml", "agent.yml"]
                .map(|name| folder.path().join(name))
                .into_iter()
                .find(|file| file.is_file())
        })
        .collect();
    files.sort();
    files
}

pub(crate) fn load(
    root: &Path,
    variables: Variables<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Cast, CastError> {
    let mut cast = Cast { is_freeform: true, ..Cast::default() };
    for file in definitions(root) {
        let path = file.strip_prefix(root).unwrap_or(&file).display().to_string();
        match read(&file, &path, variables) {
            Ok(None) => {}
            Ok(Some((persona, keywords))) => {
                let role = super::enlist(&mut cast, persona, findings);
                cast.routing.extend(role.map(|role| RoutingRow {
                    keywords,
                    targets: vec![role.to_string()],
                    optional: Vec::new(),
                }));
            }
            Err(why) => findings.push(Finding::warning(&path, format!("skipped: {why}"))),
        }
    }
    let why: String = findings.iter().map(|finding| format!("\n  {finding}")).collect();
    if cast.roster.is_empty() {
        Err(CastError::file(root.join("agents"), format!("it holds no enabled agent{why}")))
    } else {
        Ok(cast)
    }
}

/// `None` for an agent that is turned off.
fn read(file: &Path, path: &str, variables: Variables<'_>) -> Result<Option<(Persona, Vec<String>)>, String> {
    let (agent, folder) = (parse_yaml::<Agent>(file)?, file.parent().unwrap_or(file));
    if agent.enabled == Some(false) {
        return Ok(None);
    }
    if let Some(unset) = agent.required_env.iter().flatten().find(|name| variables(name).is_none()) {
        return Err(format!("it requires the variable {unset}, which is not set"));
    }
    let prompt = read_text(&folder.join("prompt.md"), MAX_FILE_BYTES)
        .map_err(|why| format!("its prompt.md cannot be read: {why}"))?;
    let persona = Persona {
        name: agent
            .name
            .unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into())
            .trim()
            .into(),
        description: agent.description.unwrap_or_default().trim().into(),
        path: path.into(),
        prompt: Some(prompt.trim())
            .filter(|prompt| !prompt.is_empty())
            .ok_or("its prompt.md is empty")?
            .into(),
        sources: agent
            .datasources
            .into_iter()
            .flatten()
            .map(|entry| entry.into_source(agent.cache.as_ref(), variables))
            .collect(),
    };
    Ok(Some((
        persona,
        agent.routing_keywords.into_iter().flatten().map(|keyword| keyword.trim().to_lowercase()).collect(),
    )))
}
