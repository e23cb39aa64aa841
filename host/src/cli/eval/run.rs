//! `eval run`: every case before both arms.

use std::{cell::OnceCell, collections::HashMap, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use squad_config::Settings;
use squad_core::{
    ModelSpec, Usd,
    eval::{self, Answer, Arm, Case, Ended, Evaluation},
    run::Run,
    text::counted,
    views::eval::{CaseReport, CaseResult, EvalReport},
};
use squad_ports::TenantId;

use super::{
    folder::{CaseOnDisk, read_cases},
    summary,
};
use crate::{
    cli::{
        driving, models,
        serve::stop_signal,
        terminal::{say, show, show_json},
    },
    wiring::{Purpose, Wiring, local_caller},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder of cases, or one case
    dir: PathBuf,
    /// Print the figures and each case's result as JSON
    #[arg(long)]
    json: bool,
    /// Show how many reviews are left and what they should cost, and call no model
    #[arg(long)]
    dry_run: bool,
    /// Another number measures everything afresh, to see how much the model varies
    #[arg(long, value_name = "N", default_value_t = 1)]
    trial: u32,
}

/// One arm's review of one case.
struct Job<'a> {
    case: &'a Case,
    arm: Arm,
    run: Run,
    /// Why it did not start.
    refusal: OnceCell<String>,
}

impl AsRef<Run> for Job<'_> {
    fn as_ref(&self) -> &Run {
        &self.run
    }
}

pub(super) async fn execute(args: Args, settings: Settings) -> Result<ExitCode> {
    let cases = read_cases(&args.dir)?;
    let wiring = crate::cli::warned(Wiring::in_working_folder(settings)?);
    let squad = wiring.squad(if args.dry_run { Purpose::Administer } else { Purpose::Drive })?;
    if !args.dry_run && !squad.runs().has_model() {
        let command = format!("eval run {}", args.dir.display());
        bail!("no model is set, so nothing can be measured. {}", models::how_to_name_one(&command, &wiring));
    }
    let caller = local_caller(TenantId::local());
    let identify = identifier(&wiring);
    let evaluation = Evaluation { squad: &squad, caller: &caller, trial: args.trial, identify: &identify };

    let jobs = prepare(&evaluation, &cases).await?;
    let due = eval::due(&jobs);
    let forecasts = due.iter().map(|job| squad.runs().forecast(&job.run).map(|forecast| forecast.expected));
    let expected: Usd = forecasts.sum::<Result<_, _>>()?;
    let forecast = format!(
        "{}, each before the board and the baseline: {} to make, for about {expected}, and {} made already.",
        counted(cases.len(), "case"),
        counted(due.len(), "review"),
        jobs.len() - due.len(),
    );
    if args.dry_run {
        let facts =
            json!({ "cases": cases.len(), "reviewsLeft": due.len(), "expectedUsd": expected.as_dollars() });
        return if args.json { show_json(&facts) } else { show(&forecast) }.map(|()| ExitCode::SUCCESS);
    }
    say(&forecast);
    if due.iter().any(|job| job.run.header.lease().is_some()) {
        say(
            "Another process has begun some of them. If it has died, they are taken over once its lease ends.",
        );
    }
    models::price_notice(&models::all(&wiring), &wiring).inspect(|notice| say(notice));

    tokio::select! {
        () = finish_with_progress(&evaluation, &due) => {}
        () = stop_signal() => say("Interrupted. Waiting up to 20 s for the calls in flight, which are paid for."),
    }
    squad.stop().await;
    wiring.flush_traces();

    let report = report(&evaluation, &jobs).await?;
    if args.json { show_json(&report) } else { show(&summary::of(&report)) }?;
    if !report.complete {
        say(
            "\nThe figures leave out the reviews with no verdict. What is paid for is kept: mend any cause above, and run the same command to go on.",
        );
    }
    Ok(if report.complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn identifier(wiring: &Wiring) -> impl Fn(&ModelSpec) -> Value + Sync + '_ {
    let settings = &wiring.settings.models;
    move |spec| {
        let mut models = settings.default.iter().chain(&settings.fast).chain(settings.named.values());
        let connection = models.find(|model| model.spec.name == spec.name).map(|model| &model.connection);
        json!(connection.map(|it| json!([
            it.api.map(|api| api.name()),
            it.endpoint.as_ref().map(|url| url.as_str()),
            it.model,
            it.reasoning_effort
        ])))
    }
}

async fn prepare<'a>(evaluation: &Evaluation<'_>, cases: &'a [CaseOnDisk]) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::new();
    let mut names = HashMap::new();
    for CaseOnDisk { case, base_digest } in cases {
        for arm in Arm::BOTH {
            let run = evaluation.prepare(case, base_digest, arm).await;
            let run = run.with_context(|| format!("nothing was run, because of the case {}", case.name))?;
            if let Some(twin) = names.insert(run.id(), &case.name) {
                bail!(
                    "the cases {twin} and {} have the same subject and request, and would count twice; remove one",
                    case.name
                );
            }
            jobs.push(Job { case, arm, run, refusal: OnceCell::new() });
        }
    }
    Ok(jobs)
}

async fn finish_with_progress(evaluation: &Evaluation<'_>, due: &[&Job<'_>]) {
    let mut ended = 0;
    let progress = |Ended { job, end, stops_the_rest }: Ended<Job>| {
        let result = match end {
            Ok(run) => CaseResult::of(&run, job.case),
            Err(error) => {
                CaseResult::not_started(job.refusal.get_or_init(|| driving::with_code(error).to_string()))
            }
        };
        ended += 1;
        let why = result.error.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        say(&format!("[{ended}/{}] {}, {}: {}{why}", due.len(), job.case.name, job.arm, result.summary()));
        if stops_the_rest {
            say("No more reviews are started, since they would meet the same.");
        }
    };
    evaluation.finish_all(due, progress).await;
}

async fn report(evaluation: &Evaluation<'_>, jobs: &[Job<'_>]) -> Result<EvalReport> {
    let result = async |job: &Job<'_>| {
        let not_started =
            || CaseResult::not_started(job.refusal.get().map_or("it was not started", String::as_str));
        let stored = evaluation.stored(job.run.id()).await?;
        anyhow::Ok(stored.map_or_else(not_started, |run| CaseResult::of(&run, job.case)))
    };
    let mut cases = Vec::new();
    for [board, baseline] in jobs.as_chunks().0 {
        cases.push(CaseReport {
            name: board.case.name.clone(),
            flawed: board.case.answer != Answer::Clean,
            board: result(board).await?,
            baseline: result(baseline).await?,
        });
    }
    Ok(EvalReport::new(evaluation.squad.casts().default.board.label(), cases))
}
