//! A line on stderr for each thing that happens in a run.

use squad_core::{
    review::SeatAnswer,
    run::{Answer, Entry, Reading, Run},
    text::{comma_list, counted},
};
use squad_ports::Timestamp;

use super::terminal::say;

#[derive(Default)]
pub(super) struct ProgressLines {
    entries_shown: usize,
    waves_shown: usize,
    last_retry_shown: Option<Timestamp>,
}

impl ProgressLines {
    pub(super) fn update(&mut self, run: &Run) {
        let steps = &run.header.plan.steps;
        for entry in run.journal.0.iter().skip(self.entries_shown) {
            if let Entry::Answer(answer) = &**entry {
                say(&finished(run, answer));
            }
        }
        self.entries_shown = run.journal.0.len();

        if let Some(wave) = run
            .header
            .attempts()
            .first()
            .map(|attempt| steps[attempt.step].wave)
            .filter(|wave| *wave >= self.waves_shown && run.pinned().is_none())
        {
            let working: Vec<&str> = steps
                .iter()
                .filter(|step| step.wave == wave)
                .map(|step| step.casting.agent.as_str())
                .collect();
            say(&format!("Wave {}: {}", wave + 1, working.join(", ")));
            self.waves_shown = wave + 1;
        }
        let shown = self.last_retry_shown;
        let setbacks = run.header.activity().into_iter().flat_map(|activity| &activity.setbacks);
        for (step, setback) in setbacks.filter(|(_, setback)| Some(setback.not_before) > shown) {
            say(&format!("  {} will try again: {}", steps[*step].casting.role, setback.cause));
            self.last_retry_shown = self.last_retry_shown.max(Some(setback.not_before));
        }
    }
}

fn finished(run: &Run, answer: &Answer) -> String {
    let step = run.step(answer.step);
    let result = match &answer.reading {
        Reading::Ballot(Ok(ballot)) => format!("votes {}", ballot.verdict()),
        Reading::Ballot(Err(why)) => format!("gave no ballot ({why})"),
        Reading::Backlog(None) => "gave no usable backlog".into(),
        Reading::Readiness(readiness) => format!("finds it {readiness:?}"),
        Reading::Findings(seat) => seat_turn(seat),
        Reading::Rulings(Some(rulings)) => format!("ruled on {}", counted(rulings.len(), "finding")),
        Reading::Rulings(None) => "gave no readable rulings".into(),
        Reading::Triage(Ok(triage)) => {
            let wanted = triage
                .roles
                .iter()
                .map(ToString::to_string)
                .chain(triage.council.then(|| "the council".into()));
            format!(
                "calls for {}",
                Some(comma_list(wanted)).filter(|wanted| !wanted.is_empty()).unwrap_or("nobody more".into())
            )
        }
        Reading::Triage(Err(_)) => "gave no answer".into(),
        _ if answer.cut => "done, cut off at the output limit".into(),
        _ => "done".into(),
    };
    let seconds = answer.finished_at.duration_since(answer.started_at).as_secs_f64();
    let parts = run.pinned().map(|pinned| pinned.parts.len()).filter(|parts| *parts > 1);
    let part = step.part.zip(parts).map(|(part, parts)| format!(", on part {} of {parts},", part + 1));
    format!(
        "  {}{} {result} in {seconds:.1} s, {}",
        step.casting.role,
        part.unwrap_or_default(),
        answer.usage.cost
    )
}

fn seat_turn(seat: &SeatAnswer) -> String {
    let raised = format!("raised {}", counted(seat.findings.len(), "finding"));
    let unfound = seat.findings.iter().filter(|finding| finding.check.is_not_found()).count();
    match seat.flaw {
        Some(flaw) => format!("gave no readable answer ({flaw})"),
        None if !seat.served.is_empty() => {
            format!("{raised} and asked for {}", counted(seat.served.len(), "look-up"))
        }
        None if unfound > 0 => format!("{raised} ({} not found)", counted(unfound, "quote")),
        None => raised,
    }
}
