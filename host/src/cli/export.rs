use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use squad_core::{Caller, Error, Squad, run::RunName, views::export::Format};
use squad_ports::RunId;

use super::terminal::say;

#[derive(clap::Args)]
pub(super) struct Args {
    pub run_id: RunName,
    /// markdown, html, json, sarif, csv (for Jira), azure-csv, pptx or attestation [default: by the name of --out, else markdown]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE", visible_alias = "output")]
    out: Option<PathBuf>,
}

/// A run that differs from its signature is written all the same, since it is evidence, and the command then fails.
pub(super) async fn execute(
    Args { format, out, .. }: Args,
    json: bool,
    squad: &Squad,
    operator: &Caller,
    id: RunId,
) -> Result<()> {
    let of_file = out.as_ref().and_then(|path| Format::of_file(&path.to_string_lossy()));
    let format = format.or(json.then_some(Format::Json)).or(of_file);
    if format.is_none() && out.as_ref().is_some_and(|path| path.extension().is_some()) {
        let why = "the name of --out does not say which format is meant; name one with --format, or for a PDF print the HTML";
        return Err(Error::Invalid(why.into()).into());
    }
    let format = format.unwrap_or_default();
    if format == Format::Pptx && out.is_none() && std::io::stdout().is_terminal() {
        return Err(Error::Invalid("a deck is no text; name its file with --out".into()).into());
    }
    let export = squad.oversight().export(operator, id, format).await?;
    match out {
        Some(path) => {
            std::fs::write(&path, &export.bytes)
                .with_context(|| format!("{} cannot be written", path.display()))?;
            say(&format!("Wrote {}", path.display()));
        }
        None => match std::io::stdout().write_all(&export.bytes) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => {}
            written => written?,
        },
    }
    export.caution.map_or(Ok(()), |caution| bail!(caution))
}
