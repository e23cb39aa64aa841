use std::{collections::BTreeMap, path::Path, sync::Arc};

use anyhow::{Context, Result};
use squad_cast::{Finding, LoadedCast};
use squad_config::Settings;
use squad_core::Cast;

use super::boards::{find_board, find_project_board, with_any_board};

/// The cast that the settings and the working folder select.
pub fn load_cast(chosen: Option<&Path>) -> Result<LoadedCast> {
    Ok(squad_cast::load(squad_cast::locate(chosen, Path::new(""))?.as_deref())?)
}

/// The cast of a team's folder, without its board. The folder's agent files are left to that board, if it has one.
pub(crate) fn load_team_cast(folder: &Path) -> Result<LoadedCast> {
    let root = match squad_cast::locate_whole(folder)? {
        None if find_board(folder)?.is_some() => None,
        None => squad_cast::locate(Some(folder), Path::new(""))?,
        root => root,
    };
    Ok(squad_cast::load(root.as_deref())?)
}

/// A team with its own board, if it has one.
pub fn load_team(folder: &Path) -> Result<LoadedCast> {
    let mut loaded = load_team_cast(folder)?;
    loaded.cast = with_any_board(loaded.cast, None, Some(folder), &mut loaded.findings)?;
    Ok(loaded)
}

/// The default cast under the board that is named, or else under its team's, or else under the one that was `found`.
pub(super) fn load_default(settings: &Settings, found: Option<&Path>) -> Result<LoadedCast> {
    let mut loaded = match (settings.team_folder(), settings.cast_dir.as_deref()) {
        (Some(team), _) => load_team_cast(team)?,
        (None, Some(chosen)) => load_cast(Some(chosen))?,
        (None, None) => {
            let beside_board = found.and_then(Path::parent).unwrap_or(Path::new(""));
            let root = squad_cast::locate(None, Path::new(""))?.or(squad_cast::locate(None, beside_board)?);
            squad_cast::load(root.as_deref())?
        }
    };
    let of_team = settings.team_folder().map(|team| find_board(team)).transpose()?.flatten();
    let file = settings.board_file.as_deref().or(of_team.as_deref()).or(found);
    loaded.cast = with_any_board(loaded.cast, file, None, &mut loaded.findings)?;
    Ok(loaded)
}

pub(super) fn load_in_working_folder(settings: &Settings) -> Result<LoadedCast> {
    let found = if settings.board_file.is_some() { None } else { find_project_board(Path::new(""))? };
    load_default(settings, found.as_deref())
}

/// The casts besides the default one.
pub(super) fn load_named(
    settings: &Settings,
    findings: &mut Vec<Finding>,
) -> Result<BTreeMap<String, Arc<Cast>>> {
    let mut casts = BTreeMap::new();
    for (name, folder) in &settings.teams {
        let loaded = load_team(folder).with_context(|| format!("the team `{name}` cannot be loaded"))?;
        let placed =
            |finding: Finding| Finding { path: folder.join(&finding.path).display().to_string(), ..finding };
        findings.extend(loaded.findings.into_iter().map(placed));
        casts.insert(name.clone(), Arc::new(Cast { name: Some(name.clone()), ..loaded.cast }));
    }
    Ok(casts)
}
