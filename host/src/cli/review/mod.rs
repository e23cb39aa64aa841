//! A review from the terminal or in CI. The person typing is its approver.

mod colour;
mod dry_run;
mod output;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail};
use squad_config::Settings;
use squad_core::{
    Caller, Error, Options, Role, Squad,
    council::Verdict,
    review::{ReviewOrder, Selection},
    run::{Outcome, Run},
    text::{comma_list, counted},
    views::review::Review,
};
use squad_ports::{
    RunId, TenantId,
    workspace::{MAX_SUBJECT_BYTES, Span},
};

use self::output::Format;
use super::{
    driving::{self, HOW_TO_NAME_A_MODEL, STOPPED},
    input,
    terminal::say,
};
use crate::wiring::{Purpose, Wiring, local_caller};

const CONDITIONS: u8 = 4;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    new: NewReview,
    /// How to print the decision
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 0 on Go-With-Conditions
    #[arg(long)]
    allow_conditions: bool,
    /// Go on with a failed or interrupted review, or print a finished one again
    #[arg(long, value_name = "RUN_ID", conflicts_with = "NewReview")]
    resume: Option<RunId>,
}

#[derive(clap::Args)]
struct NewReview {
    /// Documents or folders, or - for a diff or a document on stdin [default: this branch, with uncommitted work]
    #[arg(conflicts_with_all = ["base", "head", "staged"])]
    paths: Vec<PathBuf>,
    /// Compare with this, and not with the default branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review up to this commit, with no uncommitted work
    #[arg(long, value_name = "REF")]
    head: Option<String>,
    /// Review what is staged
    #[arg(long, conflicts_with_all = ["base", "head"])]
    staged: bool,
    /// What it is meant to do, or what to look at
    #[arg(long, value_name = "TEXT")]
    request: Option<String>,
    /// A text file that the seats should know of, or - for stdin
    #[arg(long, value_name = "FILE")]
    context_file: Option<PathBuf>,
    /// A role to sit in place of the usual ones; repeat it for more
    #[arg(long = "seat", value_name = "ROLE", value_delimiter = ',')]
    seats: Vec<String>,
    /// Show the files, parts, seats and cost, and call no model
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn execute(args: Args, settings: Settings) -> Result<ExitCode> {
    let format = args.format;
    review(args, settings).await.inspect_err(|error| format.report_error(error))
}

async fn review(
    Args { new, format, allow_conditions, resume }: Args,
    settings: Settings,
) -> Result<ExitCode> {
    let wiring = Wiring::for_review(settings)?;
    let squad = wiring.squad(if new.dry_run { Purpose::Administer } else { Purpose::Drive })?;
    let caller = local_caller(TenantId::local());
    let run = match resume {
        Some(id) => resumed(&squad, &caller, id).await?,
        None => {
            let is_dry_run = new.dry_run;
            let run = squad.reviews().prepare(&caller, new.order()?).await?;
            let forecast = squad.reviews().forecast(&run)?;
            let Some(review) = Review::of(&run) else { bail!("the review has no subject") };
            if is_dry_run {
                dry_run::show(&review, forecast, format, &wiring)?;
                return Ok(ExitCode::SUCCESS);
            }
            require_model(&squad)?;
            let subject = &review.pinned.subject;
            say(&format!(
                "Reviewing {}: {}, by {}, for about {}.",
                subject.title(),
                counted(subject.named_files().count(), "file"),
                comma_list(review.seats()),
                forecast.expected
            ));
            squad.runs().admit(&caller, run).await.map_err(driving::with_code)?
        }
    };
    let run =
        if run.outcome().is_over() { run } else { driving::drive(&wiring, &squad, &caller, run).await? };
    format.print(&run, &squad)?;
    if matches!(run.outcome(), Outcome::Failed | Outcome::Running) {
        say(&format!(
            "\nNo verdict. What was read is kept. To go on: squad-mcp review --resume {}",
            run.id()
        ));
    }
    Ok(match run.header.verdict.filter(|_| run.outcome() == Outcome::Completed) {
        Some(Verdict::Go) => ExitCode::SUCCESS,
        Some(Verdict::GoWithConditions) if allow_conditions => ExitCode::SUCCESS,
        Some(Verdict::GoWithConditions) => CONDITIONS.into(),
        Some(Verdict::Stop) => STOPPED.into(),
        None => ExitCode::FAILURE,
    })
}

fn require_model(squad: &Squad) -> Result<()> {
    if !squad.runs().has_model() {
        bail!("no model is set, so there is no verdict. Name one:\n{HOW_TO_NAME_A_MODEL}");
    }
    Ok(())
}

async fn resumed(squad: &Squad, caller: &Caller, id: RunId) -> Result<Run> {
    let run = squad.runs().peek(caller, id).await?;
    match run.outcome() {
        _ if run.pinned().is_none() => {
            Err(Error::Invalid(format!("{id} is no review; go on with it by `squad-mcp run --resume`"))
                .into())
        }
        Outcome::Failed | Outcome::Running => {
            require_model(squad)?;
            Ok(driving::resume(squad, caller, id).await?)
        }
        Outcome::Paused => {
            bail!("this review was started in an editor, whose model does its steps; go on with it there")
        }
        _ => Ok(run),
    }
}

impl NewReview {
    fn order(self) -> Result<ReviewOrder, Error> {
        let pipes = self.paths.iter().chain(&self.context_file).filter(|path| input::is_stdin(path)).count();
        let is_piped = self.paths.iter().any(|path| input::is_stdin(path));
        if pipes > 1 || (is_piped && self.paths.len() > 1) {
            return Err(Error::Invalid(
                "`-` reads stdin as the whole subject or as the context; give it once, alone".into(),
            ));
        }
        if pipes == 0 {
            input::warn_if_piped("`squad-mcp review -` reviews it");
        }
        let selection = match self.head {
            _ if is_piped => {
                Selection::Bytes { name: "stdin".into(), bytes: input::read_stdin(MAX_SUBJECT_BYTES)? }
            }
            _ if !self.paths.is_empty() => Selection::Paths(self.paths),
            _ if self.staged => Selection::Change(Span::Staged),
            Some(head) => Selection::Change(Span::Committed { base: self.base, head }),
            None => Selection::Change(Span::Working { base: self.base }),
        };
        Ok(ReviewOrder {
            tool: "squad_review".into(),
            selection,
            folder: ".".into(),
            request: self.request,
            context: self.context_file.as_deref().map(input::context).transpose()?,
            seats: self.seats.iter().map(|name| Role::new(name)).collect(),
            options: Options::default(),
            traceparent: None,
        })
    }
}
