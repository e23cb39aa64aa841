use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use serde_json::json;
use squad_cast::{LOCK_FILE, LoadedCast, Severity};
use squad_config::Settings;
use squad_core::text::comma_list;

use super::terminal::{columns, say, show, show_json};
use crate::wiring::load_cast;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the personas
    List {
        /// The cast's folder, if not the one in use
        dir: Option<PathBuf>,
        /// Print an array of objects with `name`, `path`, `roles` and `description`
        #[arg(long)]
        json: bool,
    },
    /// Report skipped files, duplicate names and roles that nobody plays
    Check {
        /// The cast's folder, if not the one in use
        dir: Option<PathBuf>,
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
    },
    /// Write the built-in cast to a folder, to edit or to install for an editor
    Export {
        #[arg(default_value = ".github")]
        dir: PathBuf,
        /// Replace files that differ. Without it, nothing is written if any does
        #[arg(long)]
        force: bool,
    },
    /// Record a SHA-256 for each file, against which the cast is verified at every load
    Lock {
        /// The cast's folder, if not the one in use
        dir: Option<PathBuf>,
    },
}

pub(super) fn execute(command: Command, settings: &Settings) -> Result<ExitCode> {
    let chosen = |dir: Option<PathBuf>| dir.or(settings.cast_dir.clone());
    match command {
        Command::List { dir, json } => list(&load_cast(chosen(dir).as_deref())?, json)?,
        Command::Check { dir, strict } => return check(&load_cast(chosen(dir).as_deref())?, strict),
        Command::Export { dir, force } => {
            let files = squad_cast::export(&dir, force)?;
            show(&format!(
                "Wrote {files} files to {0}. Use them with --cast {0}, unless it is the project's .github.",
                dir.display()
            ))?;
        }
        Command::Lock { dir } => {
            let root = squad_cast::locate(chosen(dir).as_deref(), Path::new(""))?;
            let root = root.context("the built-in cast needs no lock; name a cast's folder, or make one with `squad-mcp cast export`")?;
            show(&format!(
                "Locked {} files in {}.",
                squad_cast::lock(&root)?,
                root.join(LOCK_FILE).display()
            ))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(LoadedCast { cast, root, findings, .. }: &LoadedCast, json: bool) -> Result<()> {
    findings.iter().for_each(|finding| say(&finding.to_string()));
    let personas = cast.personas.values().map(|persona| {
        let roles: Vec<_> = cast
            .roster
            .iter()
            .filter(|member| member.agent == persona.name)
            .map(|member| &member.role)
            .collect();
        let path = root.clone().unwrap_or_default().join(&persona.path).display().to_string();
        (persona, roles, if persona.path.is_empty() { "built-in".into() } else { path })
    });
    if json {
        let entries = personas.map(|(persona, roles, path)| json!({ "name": persona.name, "path": path, "roles": roles, "description": persona.description }));
        return show_json(&entries.collect::<Vec<_>>());
    }
    show(&columns(
        &personas
            .map(|(persona, roles, path)| [persona.name.clone(), comma_list(roles), path])
            .collect::<Vec<_>>(),
    ))
}

fn check(loaded: &LoadedCast, strict: bool) -> Result<ExitCode> {
    for finding in &loaded.findings {
        show(&format!("{}: {finding}", format!("{:?}", finding.severity).to_lowercase()))?;
    }
    let count = |severity| loaded.findings.iter().filter(|finding| finding.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    show(&format!("{}; errors: {errors}, warnings: {warnings}", summary(loaded)))?;
    Ok(if errors > 0 || (strict && warnings > 0) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub(super) fn summary(LoadedCast { cast, root, verified_by, .. }: &LoadedCast) -> String {
    let source = root.as_ref().map_or("the built-in cast".into(), |root| root.display().to_string());
    let verified =
        verified_by.as_ref().map(|by| format!(", verified against {}", by.display())).unwrap_or_default();
    format!(
        "{source}: {} personas, {} routing rows, {} profiles{verified}",
        cast.personas.len(),
        cast.routing.len(),
        cast.profiles.len()
    )
}
