use std::{
    fs::OpenOptions,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use squad_ports::ExposeSecret;

use super::terminal::show;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a new Ed25519 private key to FILE, and its public key to FILE.pub
    New { file: PathBuf },
}

pub(super) fn execute(Command::New { file }: Command) -> Result<()> {
    let public_file = file.with_added_extension("pub");
    for path in [&file, &public_file] {
        ensure!(
            !path.exists(),
            "{} is there already, and a key is never replaced; name another file",
            path.display()
        );
    }
    let (private, public) = squad_signing::generate()?;
    create(&file, private.expose_secret(), 0o600)?;
    create(&public_file, &public, 0o644)?;
    show(&format!(
        "Wrote {0}. Keep it secret and out of your repository, and name it in SQUAD_MCP_SIGNING_KEY_FILE.\n\
         Wrote {1}. Give it to whoever runs `squad-mcp verify FILE --key {1}`.",
        file.display(),
        public_file.display()
    ))
}

fn create(path: &Path, text: &str, #[cfg_attr(not(unix), expect(unused_variables))] mode: u32) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let written =
        options.write(true).create_new(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("{} cannot be written", path.display()))
}
