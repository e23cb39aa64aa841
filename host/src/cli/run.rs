//! One run from the terminal. The person typing is its approver.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use squad_core::{
    Brief, Caller, Error, Remark, Squad, Toolset,
    council::Verdict,
    run::{Outcome, Run, Submission},
    views::{
        artifact::{Section, artifact, sections},
        charter::CharterOptions,
        report::failure_message,
    },
};
use squad_ports::{RunId, TenantId};
use squad_protocol::reply::{self, Paging};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{
    progress::ProgressLines,
    request::RequestFlags,
    serve::stop_signal,
    terminal::{say, show, show_json},
};
use crate::wiring::{Purpose, Wiring, local_caller};

const STOPPED: u8 = 3;
const HOW_TO_SET_A_MODEL: &str = "No model is set, so nothing has run: this is the charter that an editor's model would follow.
To run the squad here, name a model:
  export SQUAD_MCP_MODEL_ENDPOINT=http://localhost:11434/v1   # or any OpenAI-compatible or Azure OpenAI endpoint
  export SQUAD_MCP_MODEL_DEPLOYMENT=llama3.2                  # the model's name there
  export SQUAD_MCP_MODEL_API_KEY=...                          # if it needs one";

#[derive(clap::Args)]
pub(super) struct Args {
    /// What the squad should work on
    #[arg(required_unless_present = "resume")]
    request: Option<String>,
    #[command(flatten)]
    flags: RequestFlags,
    /// A text file to pass as context
    #[arg(long, value_name = "FILE")]
    context_file: Option<PathBuf>,
    /// Go on with a failed, paused or interrupted run from its last finished step
    #[arg(long, value_name = "RUN_ID", conflicts_with_all = ["request", "context_file", "RequestFlags"])]
    resume: Option<RunId>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn execute(args: Args, wiring: &Wiring) -> Result<ExitCode> {
    let catalog = wiring.catalog_of(&[Toolset::Squad])?;
    let squad = wiring.squad(Purpose::Drive)?;
    let caller = local_caller(TenantId::local());
    let run = if let Some(id) = args.resume {
        resume(&squad, &caller, id).await?
    } else {
        let read = |path: &PathBuf| {
            squad_cast::read_text(path, Brief::MAX_BYTES)
                .map_err(|why| Error::Invalid(format!("--context-file {}: {why}", path.display())))
        };
        let context = args.context_file.as_ref().map(read).transpose()?;
        let (tool, order) =
            args.flags.order(&catalog, &args.request.unwrap_or_default(), context.as_deref())?;
        if !squad.runs().has_model() {
            let plan = squad.planner().plan(caller.tenant(), &order).await?;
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
            say(&format!("\n{HOW_TO_SET_A_MODEL}"));
            return Ok(ExitCode::SUCCESS);
        }
        squad.runs().start(&caller, order).await.map_err(with_code)?
    };
    say(&format!("Run {}", run.header.id));
    super::serve::price_notice(wiring).inspect(|notice| say(notice));

    let id = run.header.id;
    let run = tokio::select! {
        run = follow_with_pauses(&squad, &caller, run) => run?,
        () = stop_signal() => {
            say("Interrupted. Waiting up to 20 s for the calls in flight, which are paid for; interrupt again to cancel the run.");
            tokio::select! {
                () = squad.stop() => squad.runs().status(&caller, id).await?,
                () = stop_signal() => squad.runs().cancel(&caller, id, Remark::default()).await?,
            }
        }
    };
    squad.stop().await;
    wiring.flush_traces();
    if args.json {
        show_json(
            &reply::run(&run, catalog.tool(&run.header.tool), &squad.casts().default, Paging::Whole)?
                .structured,
        )?;
    } else if run.header.journal_len > 0 {
        show(&artifact(&run))?;
    }
    Ok(summarize(&run))
}

fn with_code(error: Error) -> anyhow::Error {
    match &error {
        Error::Denied(denial) => anyhow::anyhow!("declined ({}): {denial}", denial.code()),
        _ => error.into(),
    }
}

async fn resume(squad: &Squad, caller: &Caller, id: RunId) -> Result<Run, Error> {
    squad.runs().require_model()?;
    let run = squad.runs().status(caller, id).await?;
    match run.header.outcome() {
        Outcome::Failed => squad.runs().retry(caller, id, Remark::default()).await,
        Outcome::Paused => squad.runs().resume(caller, id, Submission::default()).await,
        _ => Ok(run),
    }
}

/// Follows the run to its end, asking at each pause. The end of input leaves it paused.
async fn follow_with_pauses(squad: &Squad, caller: &Caller, mut run: Run) -> Result<Run> {
    let mut lines = ProgressLines::default();
    let mut input = BufReader::new(tokio::io::stdin()).lines();
    loop {
        run = squad.runs().follow(caller, run, None, |run| lines.update(run)).await?;
        if run.header.outcome() != Outcome::Paused {
            return Ok(run);
        }
        let mut latest = sections(&run.progress());
        latest.retain(|section| section.wave == run.header.cleared_wave);
        say(&format!(
            "\n{}\n\nPaused. Press Enter to go on, or type feedback first.",
            Section::join(&latest)
        ));
        let feedback = loop {
            let Some(line) = input.next_line().await? else { return Ok(run) };
            match Remark::new(Some(&line)) {
                Ok(feedback) => break feedback,
                Err(why) => say(&why.to_string()),
            }
        };
        run = squad
            .runs()
            .resume(caller, run.header.id, Submission { feedback, ..Submission::default() })
            .await?;
    }
}

fn summarize(run: &Run) -> ExitCode {
    let header = &run.header;
    let resume = format!("Its finished steps are kept. To go on: squad-mcp run --resume {}", header.id);
    match run.outcome() {
        Outcome::Failed => say(&format!("\nFailed: {}.\n{resume}", failure_message(run).unwrap_or_default())),
        Outcome::Running | Outcome::Paused => say(&format!("\nThe run is not finished. {resume}")),
        _ => say(&format!("\n{}", reply::headline(run))),
    }
    say(&format!(
        "Cost: {} ({} tokens in, {} out)",
        header.usage.cost, header.usage.tokens.input, header.usage.tokens.output
    ));
    match (run.outcome(), header.verdict) {
        (Outcome::Completed, Some(Verdict::Stop)) => STOPPED.into(),
        (Outcome::Completed, _) if header.lacks_verdict() => STOPPED.into(),
        (Outcome::Completed, _) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
