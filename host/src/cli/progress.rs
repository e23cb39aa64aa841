//! A line on stderr for each thing that happens in a run.

use squad_core::run::{Answer, Entry, Reading, Run, Step};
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
                say(&finished(&steps[answer.step], answer));
            }
        }
        self.entries_shown = run.journal.0.len();

        if let Some(wave) = run
            .header
            .attempts()
            .first()
            .map(|attempt| steps[attempt.step].wave)
            .filter(|wave| *wave >= self.waves_shown)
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

fn finished(step: &Step, answer: &Answer) -> String {
    let result = match &answer.reading {
        Reading::Ballot(Ok(ballot)) => format!("votes {}", ballot.verdict()),
        Reading::Ballot(Err(why)) => format!("gave no ballot ({why})"),
        Reading::Backlog(None) => "gave no usable backlog".into(),
        Reading::Readiness(readiness) => format!("finds it {readiness:?}"),
        _ if answer.cut => "done, cut off at the output limit".into(),
        _ => "done".into(),
    };
    let seconds = answer.finished_at.duration_since(answer.started_at).as_secs_f64();
    format!("  {} {result} in {seconds:.1} s, {}", step.casting.role, answer.usage.cost)
}
