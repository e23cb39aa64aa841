use std::{collections::BTreeMap, path::Path, sync::Arc};

use anyhow::{Context, Result};
use squad_cast::{Finding, LoadedCast};
use squad_config::Settings;
use squad_core::Cast;

/// The cast that the settings and the working folder select.
pub fn load_cast(chosen: Option<&Path>) -> Result<LoadedCast> {
    Ok(squad_cast::load(squad_cast::locate(chosen, Path::new(""))?.as_deref())?)
}

/// The casts besides the default one.
pub(super) fn load_named(
    settings: &Settings,
    findings: &mut Vec<Finding>,
) -> Result<BTreeMap<String, Arc<Cast>>> {
    let casts =
        settings.teams.iter().map(|(name, folder)| {
            let loaded =
                load_cast(Some(folder)).with_context(|| format!("the team `{name}` cannot be loaded"))?;
            findings.extend(loaded.findings.into_iter().map(|finding| Finding {
                path: folder.join(&finding.path).display().to_string(),
                ..finding
            }));
            Ok((name.clone(), Arc::new(Cast { name: Some(name.clone()), ..loaded.cast })))
        });
    casts.collect()
}
