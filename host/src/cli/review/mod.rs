//! A review from the terminal or in CI. The person typing is its approver.

mod colour;
mod dry_run;
mod flags;
mod output;

use std::{path::Path, process::ExitCode};

use anyhow::{Result, bail};
use squad_config::Settings;
use squad_core::{
    Caller, Error, Squad,
    run::{Outcome, Run, RunName},
    text::{comma_list, counted},
    views::review::Review,
};
use squad_ports::{RunId, TenantId};

pub(super) use self::flags::SubjectFlags;
use self::output::Format;
use super::{driving, models, terminal::say};
use crate::wiring::{Purpose, Wiring, find_project_board, local_caller};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    new: SubjectFlags,
    /// Show the files, parts, seats and cost, and call no model
    #[arg(long)]
    dry_run: bool,
    /// How to print the decision
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 0 on Go-With-Conditions
    #[arg(long)]
    allow_conditions: bool,
    /// Go on with a failed or interrupted review, or print a finished one again
    #[arg(long, value_name = "RUN_ID", conflicts_with_all = ["SubjectFlags", "dry_run"])]
    resume: Option<RunName>,
}

pub(super) async fn execute(args: Args, settings: Settings) -> Result<ExitCode> {
    let format = args.format;
    review(args, settings).await.inspect_err(|error| format.report_error(error))
}

async fn review(
    Args { new, dry_run, format, allow_conditions, resume }: Args,
    settings: Settings,
) -> Result<ExitCode> {
    let wiring = Wiring::for_review(settings)?;
    let squad = wiring.squad(if dry_run { Purpose::Administer } else { Purpose::Drive })?;
    let caller = local_caller(TenantId::local());
    let run = match resume {
        Some(name) => {
            resumed(&squad, &wiring, &caller, driving::find_run(&squad, &wiring, &caller, &name).await?)
                .await?
        }
        None => {
            let run = squad.reviews().prepare(&caller, new.order()?).await?;
            let forecast = squad.runs().forecast(&run)?;
            let Some(review) = Review::of(&run) else { bail!("the review has no subject") };
            if let (None, Ok(Some(file))) = (&run.header.plan.board, find_project_board(Path::new(""))) {
                say(&format!(
                    "{0} is not the base's board, so it does not sit. To try it, pass --board {0}.",
                    file.display()
                ));
            }
            if let Some(since) = &run.header.plan.since {
                let of_run = since.run.map(|run| format!(" of the run {run}")).unwrap_or_default();
                say(&format!("Following up {}{of_run}.", counted(since.findings.len(), "finding")));
            }
            if dry_run {
                dry_run::show(&review, &forecast, format, &wiring)?;
                return Ok(ExitCode::SUCCESS);
            }
            require_model(&squad, &wiring)?;
            let subject = &review.pinned.subject;
            say(&format!(
                "Reviewing {}: {}, by {}, for about {}.",
                subject.title(),
                counted(subject.named_files().count(), "file"),
                comma_list(review.seats()),
                forecast.expected
            ));
            models::warn(&forecast);
            squad.runs().admit(&caller, run).await.map_err(driving::with_code)?
        }
    };
    let run =
        if run.outcome().is_over() { run } else { driving::drive(&wiring, &squad, &caller, run).await? };
    format.print(&run, &squad)?;
    if matches!(run.outcome(), Outcome::Failed | Outcome::Running) {
        say(&format!(
            "\nNo verdict. What was read is kept. To go on: squad-mcp review --resume {}{}",
            run.id(),
            models::flag(&wiring)
        ));
    }
    Ok(driving::exit_code(
        run.trusted_verdict().filter(|_| run.outcome() == Outcome::Completed),
        allow_conditions,
    ))
}

fn require_model(squad: &Squad, wiring: &Wiring) -> Result<()> {
    if !squad.runs().has_model() {
        bail!("no model is set, so there is no verdict. {}", models::how_to_name_one("review", wiring));
    }
    Ok(())
}

async fn resumed(squad: &Squad, wiring: &Wiring, caller: &Caller, id: RunId) -> Result<Run> {
    let run = squad.runs().peek(caller, id).await?;
    match run.outcome() {
        _ if run.pinned().is_none() => {
            Err(Error::Invalid(format!("{id} is no review; go on with it by `squad-mcp run --resume`"))
                .into())
        }
        Outcome::Failed | Outcome::Running => {
            require_model(squad, wiring)?;
            Ok(driving::resume(wiring, squad, caller, id).await?)
        }
        Outcome::Paused => {
            bail!("this review was started in an editor, whose model does its steps; go on with it there")
        }
        _ => Ok(run),
    }
}
