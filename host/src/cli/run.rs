//! One run from the terminal. The person typing is its approver.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use squad_core::{
    Error, Mode, Toolset,
    council::Verdict,
    routing::Meaning,
    run::{Outcome, Run, RunName},
    text::shortened,
    views::{
        artifact::artifact,
        charter::CharterOptions,
        report::{self, failure_message},
    },
};
use squad_ports::TenantId;
use squad_protocol::reply::{self, Paging};

use super::{
    driving::{STOPPED, drive, find_run, resume, with_code},
    input, models,
    request::RequestFlags,
    terminal::{say, show, show_json},
};
use crate::wiring::{Purpose, Wiring, local_caller};

const NO_MODEL: &str =
    "No model is set, so nothing has run: this is the charter that an editor's model would follow.
To run the squad here, it needs a model.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// What the squad should work on
    #[arg(required_unless_present = "resume")]
    request: Option<String>,
    #[command(flatten)]
    flags: RequestFlags,
    /// A text file to pass as context, or - for stdin
    #[arg(long, value_name = "FILE")]
    context_file: Option<PathBuf>,
    /// Go on with a failed, paused or interrupted run from its last finished step
    #[arg(long, value_name = "RUN_ID", conflicts_with_all = ["request", "context_file", "RequestFlags"])]
    resume: Option<RunName>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn execute(args: Args, wiring: &Wiring) -> Result<ExitCode> {
    let catalog = wiring.catalog_of(&[Toolset::Squad])?;
    let squad = wiring.squad(Purpose::Drive)?;
    let caller = local_caller(TenantId::local());
    let mut foreseen = None;
    let run = if let Some(name) = &args.resume {
        let id = find_run(&squad, wiring, &caller, name).await?;
        if squad.runs().peek(&caller, id).await?.pinned().is_some() {
            return Err(Error::Invalid(format!(
                "{id} is a review; go on with it by `squad-mcp review --resume`"
            ))
            .into());
        }
        resume(wiring, &squad, &caller, id).await?
    } else {
        let context = args.context_file.as_deref().map(input::context).transpose()?;
        let (tool, order) = args.flags.order(
            &catalog,
            squad.casts(),
            &args.request.unwrap_or_default(),
            context.as_deref(),
        )?;
        // An interactive run takes its feedback from stdin.
        if !args.context_file.as_deref().is_some_and(input::is_stdin)
            && order.options.mode != Some(Mode::Interactive)
        {
            input::warn_if_piped(
                "`--context-file -` passes it as context, and `squad-mcp review -` reviews it",
            );
        }
        if !squad.runs().has_model() {
            let order = squad.memory().inform(&caller, order).await?;
            let plan = squad.planner().plan(caller.tenant(), &order, Meaning::Ignored).await?;
            let charter = reply::charter(
                tool,
                &order,
                &plan,
                &CharterOptions::default(),
                squad.casts().chosen_by(&order.options)?,
            )?;
            if args.json {
                show_json(&charter.structured)?
            } else {
                show(&charter.text)?
            }
            say(&format!("\n{NO_MODEL} {}", models::how_to_name_one("run REQUEST", wiring)));
            return Ok(ExitCode::SUCCESS);
        }
        let run = squad.runs().prepare(&caller, order).await.map_err(with_code)?;
        let forecast = squad.runs().forecast(&run).map_err(with_code)?;
        say(&format!("Expected cost: about {}; worst case {}.", forecast.expected, forecast.worst_case));
        models::warn(&forecast);
        foreseen = Some(forecast);
        squad.runs().admit(&caller, run).await.map_err(with_code)?
    };
    let run = drive(wiring, &squad, &caller, run).await?;
    if args.json {
        let tool = catalog.tool(&run.header.tool);
        let mut result = reply::run(&run, tool, &squad.casts().default, Paging::Whole)?.structured;
        if let Some(forecast) = foreseen {
            result["expectedUsd"] = forecast.expected.as_dollars().into();
            result["expectedInputTokens"] = forecast.expected_tokens.input.into();
        }
        show_json(&result)?;
    } else if run.header.journal_len > 0 {
        show(&artifact(&run))?;
    }
    Ok(summarize(&run, wiring))
}

fn summarize(run: &Run, wiring: &Wiring) -> ExitCode {
    let header = &run.header;
    let resume = format!(
        "Its finished steps are kept. To go on: squad-mcp run --resume {}{}",
        header.id,
        models::flag(wiring)
    );
    match run.outcome() {
        Outcome::Failed => say(&format!("\nFailed: {}.\n{resume}", failure_message(run).unwrap_or_default())),
        Outcome::Running | Outcome::Paused => say(&format!("\nThe run is not finished. {resume}")),
        _ => say(&format!("\n{}", reply::headline(run))),
    }
    let open = Vec::from_iter(run.conditions().into_iter().filter(|tracked| tracked.is_open()));
    open.iter().for_each(|tracked| {
        say(&format!("Open {}: {}", tracked.condition.severity, shortened(&tracked.line(), 160)))
    });
    header.plan.cast.iter().for_each(|cast| say(&format!("Cast: {cast}")));
    say(&format!("Board: {}", header.plan.board_label()));
    report::models(run).inspect(|models| say(&format!("Model: {models}")));
    say(&format!(
        "Cost: {} ({} tokens in, {} out)",
        header.usage.cost, header.usage.tokens.input, header.usage.tokens.output
    ));
    match (run.outcome(), header.verdict) {
        _ if run.signature.differs() => ExitCode::FAILURE,
        (Outcome::Completed, Some(Verdict::Stop)) => STOPPED.into(),
        (Outcome::Completed, _) if header.lacks_verdict() => STOPPED.into(),
        (Outcome::Completed, _) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
