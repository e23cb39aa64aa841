//! `eval run`: every case before both arms.

use std::{cell::OnceCell, path::PathBuf, pin::pin, process::ExitCode};

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use squad_config::Settings;
use squad_core::{
    Denial, Error, ModelSpec, Usd,
    eval::{Answer, Arm, Attempt, Case, Evaluation},
    run::Outcome,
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
    attempt: Attempt,
    /// Why it did not start.
    refusal: OnceCell<String>,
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
    let mut due = Vec::from_iter(jobs.iter().filter(|job| job.attempt.run().outcome() != Outcome::Completed));
    // Those of an interrupted process still hold the tenant's places.
    due.sort_by_key(|job| job.attempt.run().outcome() != Outcome::Running);
    let forecasts =
        due.iter().map(|job| squad.runs().forecast(job.attempt.run()).map(|forecast| forecast.expected));
    let expected: Usd = forecasts.sum::<Result<_, _>>()?;
    let outlook = format!(
        "{}, each before the board and the baseline: {} to make, for about {expected}, and {} made already.",
        counted(cases.len(), "case"),
        counted(due.len(), "review"),
        jobs.len() - due.len(),
    );
    if args.dry_run {
        let facts =
            json!({ "cases": cases.len(), "reviewsLeft": due.len(), "expectedUsd": expected.as_dollars() });
        return if args.json { show_json(&facts) } else { show(&outlook) }.map(|()| ExitCode::SUCCESS);
    }
    say(&outlook);
    models::price_notice(&models::all(&wiring), &wiring).inspect(|notice| say(notice));

    tokio::select! {
        () = finish_all(&evaluation, &due, wiring.settings.policy.caps.concurrency) => {}
        () = stop_signal() => say("Interrupted. Waiting up to 20 s for the calls in flight, which are paid for."),
    }
    squad.stop().await;
    wiring.flush_traces();

    let report = report(&evaluation, &jobs).await?;
    if args.json { show_json(&report) } else { show(&summary::of(&report)) }?;
    if !report.complete {
        say(
            "\nThe figures leave out the reviews with no verdict. What is paid for is kept: run the same command to go on.",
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
    for CaseOnDisk { case, base_digest } in cases {
        for arm in Arm::BOTH {
            let attempt = evaluation.prepare(case, base_digest, arm).await;
            let attempt =
                attempt.with_context(|| format!("nothing was run, because of the case {}", case.name))?;
            jobs.push(Job { case, arm, attempt, refusal: OnceCell::new() });
        }
    }
    Ok(jobs)
}

/// It starts no more after a cap or a failure that the others would meet too.
async fn finish_all(evaluation: &Evaluation<'_>, due: &[&Job<'_>], concurrency: u32) {
    let obstacle = &OnceCell::new();
    let started = stream::iter(due).take_while(|_| std::future::ready(obstacle.get().is_none()));
    let ended = started.map(|job| async move { (job, evaluation.finish(&job.attempt).await) });
    let mut ended = pin!(ended.buffer_unordered(concurrency.max(1) as usize).enumerate());
    while let Some((number, (job, outcome))) = ended.next().await {
        let (result, stops_all) = match outcome {
            Ok(run) => {
                let stops_all = run.header.failure().is_some_and(|failure| !failure.code.is_of_one_run());
                (CaseResult::of(&run, job.case), stops_all)
            }
            Err(error) => {
                let stops_all = !matches!(error, Error::Denied(Denial::RunCeiling { .. }));
                let why = job.refusal.get_or_init(|| driving::with_code(error).to_string());
                (CaseResult::not_started(why), stops_all)
            }
        };
        let why = result.error.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        say(&format!(
            "[{}/{}] {}, {}: {}{why}",
            number + 1,
            due.len(),
            job.case.name,
            job.arm,
            result.summary()
        ));
        if stops_all && obstacle.set(()).is_ok() {
            say("No more reviews are started, since they would meet the same.");
        }
    }
}

async fn report(evaluation: &Evaluation<'_>, jobs: &[Job<'_>]) -> Result<EvalReport> {
    let result = async |job: &Job<'_>| {
        let not_started =
            || CaseResult::not_started(job.refusal.get().map_or("it was not started", String::as_str));
        let stored = evaluation.stored(job.attempt.run().id()).await?;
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
