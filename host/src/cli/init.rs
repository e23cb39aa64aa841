//! Writes a first `squad.yml`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use squad_cast::board::{DiskFolder, starter};
use squad_core::board::FILE_NAMES;

use super::terminal::show;
use crate::wiring::find_board;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Replace the board that is there
    #[arg(long)]
    force: bool,
}

pub(super) fn execute(Args { force }: Args, named: Option<PathBuf>) -> Result<()> {
    let root =
        named.as_deref().and_then(Path::parent).map_or_else(super::board::project_folder, Path::to_owned);
    let found = if named.is_some() { named.clone().filter(|file| file.exists()) } else { find_board(&root)? };
    let file = match found {
        Some(file) if !force => {
            bail!(
                "{} is there already; check it with `squad-mcp board check`, or pass --force to replace it",
                file.display()
            )
        }
        found => found.or(named).unwrap_or_else(|| root.join(FILE_NAMES[0])),
    };
    let files = squad_workspace::project_files(&Path::new(".").join(&root));
    let text = starter(&DiskFolder(root), &files);
    if file.is_symlink() {
        bail!("{} is a link; remove it first", file.display());
    }
    fs::write(&file, text).with_context(|| format!("{} cannot be written", file.display()))?;
    show(&format!(
        "Wrote {0}. Edit it, and check it with `squad-mcp board check`.\n\
         Reviews use it once it is on the base branch; until then, try it with `squad-mcp review --board {0}`.",
        file.display()
    ))
}
