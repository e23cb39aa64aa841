//! Measuring a board on cases with known answers.

mod add;
mod folder;
mod run;
mod summary;

use std::process::ExitCode;

use anyhow::Result;
use squad_config::Settings;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a case from a commit of this repository
    Add(add::Args),
    /// Put every case to the board and to one generic prompt, and score both. Exits with 1 if a review has no verdict
    ///
    /// The same command goes on where it stopped, and pays only for what is new or has changed.
    Run(run::Args),
}

pub(super) async fn execute(command: Command, settings: Settings) -> Result<ExitCode> {
    match command {
        Command::Add(args) => add::execute(args).map(|()| ExitCode::SUCCESS),
        Command::Run(args) => run::execute(args, settings).await,
    }
}
