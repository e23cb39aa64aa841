//! Teams made with other tools, read as casts. They are only read, never written.

pub(crate) mod agents;
pub(crate) mod datasources;
mod squad_config;
pub(crate) mod squad_folder;

use std::path::{Path, PathBuf};

use squad_core::{Cast, Member, Persona, Role};

use crate::{CastError, Finding};

/// The root of the team at `chosen`, or of the one that its `.squad/config.json` points to.
pub(crate) fn locate(chosen: &Path) -> Result<Option<PathBuf>, CastError> {
    let mut elsewhere = None;
    for project in with_its_project(chosen) {
        elsewhere = elsewhere.or(squad_config::team_root(&project)?);
    }
    // A `teamRoot` is often a path on someone else's machine, so a team that is here will do.
    let mut candidates = elsewhere.as_deref().into_iter().chain([chosen]).flat_map(with_its_project);
    let found = candidates
        .find(|root| squad_folder::team_file(root).is_some() || !agents::definitions(root).is_empty());
    match (found, &elsewhere) {
        (None, Some(root)) => Err(CastError::file(
            root,
            "`teamRoot` in .squad/config.json points here, and there is no .squad/team.md",
        )),
        (found, _) => Ok(found),
    }
}

/// People name a team's own folder as often as the project that holds it.
fn with_its_project(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_inner = [".squad", ".ai-team", "agents"].iter().any(|name| folder.ends_with(name));
    [Some(folder.to_owned()), is_inner.then(|| folder.join(".."))].into_iter().flatten()
}

/// Puts `persona` on the roster under its own name, unless that is taken.
fn enlist(cast: &mut Cast, persona: Persona, findings: &mut Vec<Finding>) -> Option<Role> {
    let role = Role::new(&persona.name);
    if cast.roster.iter().any(|member| member.role == role) {
        findings.push(Finding::warning(
            &persona.path,
            format!("skipped: the name \"{}\" is a duplicate", persona.name),
        ));
        return None;
    }
    cast.roster.push(Member {
        role: role.clone(),
        member_name: None,
        agent: persona.name.clone(),
        alternates: Vec::new(),
    });
    cast.personas.insert(persona.name.clone(), persona);
    Some(role)
}
