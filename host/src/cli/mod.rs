//! The command line: one module per command.

mod board;
mod budgets;
mod cast;
mod conditions;
mod doctor;
mod driving;
mod erase;
mod eval;
mod export;
mod generate;
mod init;
mod input;
mod keys;
mod logging;
mod models;
mod progress;
mod render;
mod request;
mod review;
mod room;
mod route;
mod run;
mod runs;
mod serve;
mod settings;
mod spend;
mod standing;
mod store;
mod terminal;
mod verify;

use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use squad_config::Settings;
use squad_core::Toolset;
use tracing::level_filters::LevelFilter;

use crate::wiring::Wiring;

const BAD_USAGE: u8 = 2;

/// A squad of AI specialists behind the Model Context Protocol.
///
/// With no command, it serves MCP on stdio for an editor. Settings are environment variables that start with SQUAD_MCP_.
#[derive(Parser)]
#[command(name = "squad-mcp", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Use the cast in this folder, as SQUAD_MCP_CAST_DIR does
    #[arg(long, global = true, value_name = "DIR", visible_alias = "cast-dir")]
    cast: Option<PathBuf>,
    /// Use this board, as SQUAD_MCP_BOARD_FILE does
    #[arg(long, global = true, value_name = "FILE")]
    board: Option<PathBuf>,
    /// The model: one of SQUAD_MCP_MODELS_FILE, openai/NAME, anthropic/NAME, claude-cli, codex-cli or copilot-cli
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    /// Which tools to offer: squad, workflow, team, conversation [default: squad]
    #[arg(long, global = true, value_name = "SETS", value_delimiter = ',')]
    toolsets: Option<Vec<Toolset>>,
    /// Log more, on stderr
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a change or documents. Exits with 0 on Go, 4 on conditions, 3 on Stop, 1 with no verdict, 2 on bad usage
    Review(review::Args),
    /// Write a short squad.yml, which says who reviews this project and by what
    Init(init::Args),
    /// Check a squad.yml, and see who would sit on a change
    #[command(subcommand)]
    Board(board::Command),
    /// Measure how often a board is right, on cases with known answers
    #[command(subcommand)]
    Eval(eval::Command),
    /// Serve MCP on stdio; the editor's own model does the work
    Stdio,
    /// Serve MCP and the admin API over HTTP; with no sign-in settings, a trial on loopback
    Serve,
    /// Drive approved runs
    Worker {
        /// Stop when no due run is left, or when the store has been out for about a minute
        #[arg(long)]
        once: bool,
    },
    /// Put one request through the squad. Exits with 0, or 3 on Stop, 1 on failure, 2 on bad usage
    ///
    /// At a pause, press Enter or type feedback. Ctrl-C stops it so that it can be resumed, and a second cancels it.
    Run(run::Args),
    /// Show who would work on a request, and why
    Route(route::Args),
    /// List, read, export and decide on stored runs
    Runs(runs::Args),
    /// List the blockers and conditions that are open, and close or waive one
    Conditions(conditions::Args),
    /// Approve the runs of a group or a person beforehand, up to a sum and a day
    Standing(standing::Args),
    /// Cap what a group or a person may spend in a month
    Budgets(budgets::Args),
    /// Show a month's spend by person, group and model
    Spend(spend::Args),
    /// Remove a person's text and name from the store, and keep the sums. It cannot be undone
    ///
    /// If several people match, nobody is erased. It exits with 1 if a record could not be read.
    Erase(erase::Args),
    /// Make the key with which decisions are signed
    ///
    /// One from `openssl genpkey -algorithm ed25519` works too.
    #[command(subcommand)]
    Keys(keys::Command),
    /// Check a signed decision, with no store. Exits as `review` does, and with 1 if it proves nothing
    Verify(verify::Args),
    /// Read or post in a team's room
    Room(room::Args),
    /// List, check, export or lock a cast
    #[command(subcommand)]
    Cast(cast::Command),
    /// Check the catalog against the cast, and write the files that follow from it
    Generate(generate::Args),
    /// Write a PowerPoint deck from YAML
    Render(render::Args),
    /// Back up the store, or move it to another backend
    #[command(subcommand)]
    Store(store::Command),
    /// Check the settings, cast, board, store, keys and each model, and say how to mend each fault
    Doctor,
    /// List the settings, with their defaults and meanings
    Settings {
        /// Only those whose name or group holds this
        word: Option<String>,
    },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Every command and flag, with its help.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // An editor starts a server per window, and that one has no use for a pool of threads.
    let mut builder = match cli.command {
        Some(Command::Serve | Command::Worker { .. }) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let outcome = builder.enable_all().build().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(execute(cli));
        // A read of stdin cannot be cancelled, so it is not waited for.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        if logging::is_json() {
            tracing::error!("{error:#}");
        } else {
            terminal::say(&format!("squad-mcp: {error:#}"));
        }
        let is_usage = matches!(error.downcast_ref(), Some(squad_core::Error::Invalid(_)));
        if is_usage { BAD_USAGE.into() } else { ExitCode::FAILURE }
    })
}

async fn execute(Cli { command, cast, board, model, toolsets, verbose }: Cli) -> Result<ExitCode> {
    // These read no setting, so none that is wrong can stop them.
    let command = match command.unwrap_or(Command::Stdio) {
        Command::Verify(args) => return verify::execute(args),
        Command::Keys(command) => return keys::execute(command).map(|()| ExitCode::SUCCESS),
        Command::Settings { word } => return settings::execute(word.as_deref()).map(|()| ExitCode::SUCCESS),
        command => command,
    };
    let mut variables = squad_config::environment();
    variables.extend(model.map(|name| ("SQUAD_MCP_MODEL".into(), name)));
    let cast = cast.map(|path| expanded("--cast", path, &variables)).transpose()?;
    let board = board.map(|path| expanded("--board", path, &variables)).transpose()?;
    let settings = Settings::from_vars(variables).map(|settings| Settings {
        cast_dir: cast.or(settings.cast_dir),
        board_file: board.or(settings.board_file),
        toolsets: toolsets.unwrap_or(settings.toolsets),
        ..settings
    });
    if let Command::Doctor = command {
        return Ok(doctor::examine(settings).await);
    }
    let settings = settings?;
    let usual = if matches!(command, Command::Serve | Command::Worker { .. }) {
        LevelFilter::INFO
    } else {
        LevelFilter::WARN
    };
    logging::start(
        if verbose { LevelFilter::DEBUG } else { settings.log.unwrap_or(usual) },
        settings.log_format,
    );
    settings.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

    if matches!(command, Command::Serve | Command::Worker { .. }) {
        crate::wiring::open_files::raise_limit();
    }

    match command {
        Command::Review(args) => return review::execute(args, settings).await,
        Command::Init(args) => init::execute(args, settings.board_file)?,
        Command::Board(command) => board::execute(command, settings).await?,
        Command::Eval(command) => return eval::execute(command, settings).await,
        Command::Stdio => serve::stdio(&warned(Wiring::for_editor(settings)?)).await?,
        Command::Serve => serve::http(&warned(Wiring::new(settings)?)).await?,
        Command::Worker { once } => serve::worker(&warned(Wiring::new(settings)?), once).await?,
        Command::Run(args) => return run::execute(args, &warned(Wiring::in_working_folder(settings)?)).await,
        Command::Route(args) => route::execute(args, &warned(Wiring::in_working_folder(settings)?)).await?,
        Command::Runs(args) => runs::execute(args, &Wiring::new(settings)?).await?,
        Command::Conditions(args) => conditions::execute(args, &Wiring::new(settings)?).await?,
        Command::Standing(args) => standing::execute(args, &Wiring::new(settings)?).await?,
        Command::Budgets(args) => budgets::execute(args, &Wiring::new(settings)?).await?,
        Command::Spend(args) => spend::execute(args, &Wiring::new(settings)?).await?,
        Command::Erase(args) => erase::execute(args, &Wiring::new(settings)?).await?,
        Command::Room(args) => room::execute(args, &Wiring::new(settings)?).await?,
        Command::Cast(command) => return cast::execute(command, &settings),
        Command::Generate(args) => generate::execute(args, &Wiring::new(settings)?)?,
        Command::Render(args) => render::execute(args, &Wiring::new(settings)?).await?,
        Command::Store(command) => store::execute(command, &Wiring::new(settings)?).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut self::command(), "squad-mcp", &mut script);
            terminal::show(&String::from_utf8_lossy(&script))?;
        }
        Command::Doctor | Command::Keys(_) | Command::Settings { .. } | Command::Verify(_) => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// No shell has read a flag that comes from a client's JSON.
fn expanded(flag: &str, path: PathBuf, variables: &BTreeMap<String, String>) -> Result<PathBuf> {
    let Some(typed) = path.to_str().filter(|_| !path.exists()) else { return Ok(path) };
    Ok(squad_config::expand_path(typed, variables)
        .map_err(|why| squad_core::Error::Invalid(format!("{flag} {why}")))?)
}

/// For the commands that put the cast to work, and so should say what is wrong with it.
fn warned(wiring: Wiring) -> Wiring {
    wiring.cast_findings.iter().for_each(|finding| tracing::warn!("cast: {finding}"));
    wiring
}
