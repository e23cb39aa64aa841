//! The journal as a document.

use std::collections::HashMap;

use super::review::Review;
use crate::{
    backlog::Backlog,
    council::{Tally, ballots_to_markdown},
    markdown::{contain, disarm},
    reasoning::{after_reasoning, may_open_reasoning},
    run::{Answer, Duty, Next, Output, Progress, Reading, Run, Step, StepId},
    text::one_line,
};

const VERDICT_HEADING: &str = "Council Verdict";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub wave: usize,
    pub duty: Duty,
    pub heading: String,
    pub body: String,
}

impl Section {
    pub fn is_verdict(&self) -> bool {
        self.duty == Duty::Ballot && self.heading == VERDICT_HEADING
    }

    pub fn join(sections: &[Self]) -> String {
        sections
            .iter()
            .map(|section| format!("## {}\n\n{}", section.heading, section.body))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// A section for each finished step and each full sitting of the council, in order.
pub fn sections(progress: &Progress<'_>) -> Vec<Section> {
    let section = |output: Output<'_>| {
        let wave = output.wave();
        let (duty, (heading, body)) = match output {
            Output::Answer { step, answer } => (step.duty, (heading(step), body(answer, progress))),
            Output::Verdict { tally, .. } => (Duty::Ballot, (VERDICT_HEADING.into(), tally.to_markdown())),
            Output::SentBack { round, tally, .. } => (Duty::Ballot, sent_back(&tally, round)),
        };
        Section { wave, duty, heading, body }
    };
    progress.outputs().into_iter().map(section).collect()
}

/// Those of `run` when it had `progress`. If it ended before a sitting did, the ballots that were given come last.
pub fn sections_of(run: &Run, progress: &Progress<'_>) -> Vec<Section> {
    let mut sections = sections(progress);
    let ballots = progress.ballots_so_far();
    if let (Next::Steps { wave, .. }, true) =
        (progress.next(), run.outcome().is_over() && !ballots.is_empty())
    {
        let heading = "Ballots given".into();
        sections.push(Section {
            wave: *wave,
            duty: Duty::Ballot,
            heading,
            body: ballots_to_markdown(&ballots),
        });
    }
    sections
}

/// A review's is its decision record. It has none until it is over, so that no seat can read another's findings.
pub fn artifact(run: &Run) -> String {
    match Review::of(run) {
        Some(review) if run.outcome().is_over() => review.markdown(),
        Some(_) => String::new(),
        None => Section::join(&sections_of(run, &run.progress())),
    }
}

/// The start of the artifact that is certain, given the `partial` texts of the calls in flight. It only grows.
pub fn artifact_so_far(run: &Run, partial: &HashMap<StepId, String>) -> String {
    let progress = run.progress();
    let (Next::Steps { wave, steps }, None) = (progress.next().clone(), run.pinned()) else {
        return artifact(run);
    };
    let step = run.step(steps[0]);
    let is_shown = |id: &StepId| {
        run.step(*id).wave == wave
            && !matches!(run.step(*id).duty, Duty::Ballot | Duty::Triage)
            && !progress.is_skipped(*id)
    };
    let done_in_wave = (0..steps[0]).filter(is_shown).count();
    let mut sections = sections(&progress);
    sections.truncate(sections.iter().filter(|section| section.wave < wave).count() + done_in_wave);
    if let Some(text) =
        partial.get(&steps[0]).filter(|text| !step.duty.is_structured() && !may_open_reasoning(text))
    {
        // A heading may yet turn out to pose as one of ours, so it waits for its line to end.
        let text = after_reasoning(text).trim_start();
        let last_line = text.rfind('\n').map_or(0, |at| at + 1);
        let certain = if text[last_line..].trim_start().starts_with('#') { &text[..last_line] } else { text };
        let (body, _) = disarm(certain.trim_end());
        sections.push(Section { wave, duty: step.duty, heading: heading(step), body });
    }
    Section::join(&sections)
}

pub(super) fn body(answer: &Answer, progress: &Progress<'_>) -> String {
    let backlog = || progress.backlog().as_ref().map(Backlog::to_markdown);
    let prose = || contain(after_reasoning(&answer.text).trim());
    let parts = match &answer.reading {
        Reading::Backlog(Some(_)) => vec![backlog()],
        Reading::Backlog(None) => vec![
            Some("> Warning: the answer was not a usable backlog after a second try, so it is shown as written.".into()),
            Some(prose()),
            backlog(),
        ],
        _ => vec![Some(prose()), answer.cut.then(|| "> This answer was cut off at the model's output limit.".into())],
    };
    let gaps = answer.gaps.iter().map(|gap| format!("> Gap: this was written without {}", one_line(gap)));
    parts.into_iter().flatten().chain(gaps).collect::<Vec<_>>().join("\n\n")
}

fn heading(step: &Step) -> String {
    match step.duty {
        Duty::Revision => format!("{} (revision {})", step.casting.agent, step.round),
        _ => step.casting.agent.clone(),
    }
}

fn sent_back(tally: &Tally, round: u8) -> (String, String) {
    let conditions: String = tally.conditions().iter().map(|condition| format!("\n- {condition}")).collect();
    (
        format!("Council sitting {}", round + 1),
        format!("The council sent the plan back to the lead to revise.\n{conditions}"),
    )
}
