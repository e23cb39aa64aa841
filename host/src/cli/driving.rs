//! Following a run at the terminal, for `run` and `review`.

use std::process::ExitCode;

use anyhow::Result;
use squad_core::{
    Caller, Error, Remark, Squad,
    council::Verdict,
    run::{Outcome, Run, RunName, Submission},
    views::artifact::{Section, sections},
};
use squad_ports::RunId;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{models, progress::ProgressLines, serve::stop_signal, terminal::say};
use crate::wiring::Wiring;

/// The exit code of a Stop.
pub(super) const STOPPED: u8 = 3;
const CONDITIONS: u8 = 4;

pub(super) fn exit_code(verdict: Option<Verdict>, allow_conditions: bool) -> ExitCode {
    match verdict {
        Some(Verdict::Go) => ExitCode::SUCCESS,
        Some(Verdict::GoWithConditions) if allow_conditions => ExitCode::SUCCESS,
        Some(Verdict::GoWithConditions) => CONDITIONS.into(),
        Some(Verdict::Stop) => STOPPED.into(),
        None => ExitCode::FAILURE,
    }
}

/// Shows the run's progress until it ends or the person interrupts it, and then stops the squad.
pub(super) async fn drive(wiring: &Wiring, squad: &Squad, caller: &Caller, run: Run) -> Result<Run> {
    let id = run.id();
    say(&format!("Run {id}"));
    models::price_notice(&models::of_run(&run, wiring), wiring).inspect(|notice| say(notice));
    let run = tokio::select! {
        run = follow_with_pauses(squad, caller, run) => run?,
        () = stop_signal() => {
            say("Interrupted. Waiting up to 20 s for the calls in flight, which are paid for; interrupt again to cancel the run.");
            tokio::select! {
                () = squad.stop() => squad.runs().status(caller, id).await?,
                () = stop_signal() => squad.runs().cancel(caller, id, Remark::default()).await?,
            }
        }
    };
    squad.stop().await;
    wiring.flush_traces();
    Ok(run)
}

pub(super) fn with_code(error: Error) -> anyhow::Error {
    match &error {
        Error::Denied(denial) => anyhow::anyhow!("declined ({}): {denial}", denial.code()),
        _ => error.into(),
    }
}

/// The run whose id is, or starts with, `name`.
pub(super) async fn find_run(
    squad: &Squad,
    wiring: &Wiring,
    caller: &Caller,
    name: &RunName,
) -> Result<RunId> {
    squad.oversight().find(caller, name).await.map_err(|error| match error {
        Error::NotFound => anyhow::anyhow!("{error}. {}", wiring.store_hint()),
        _ => error.into(),
    })
}

pub(super) async fn resume(wiring: &Wiring, squad: &Squad, caller: &Caller, id: RunId) -> Result<Run, Error> {
    squad.runs().require_model()?;
    let stored = squad.runs().peek(caller, id).await?;
    if stored.outcome() == Outcome::Failed || !stored.outcome().is_over() {
        models::require_same(&stored, wiring)?;
    }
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
