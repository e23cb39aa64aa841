//! The journal as a document.

use std::collections::HashMap;

use super::{Answer, Duty, Next, Progress, Reading, Step, StepId};
use crate::{
    council::Tally,
    reasoning::{after_reasoning, may_open_reasoning},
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

impl Progress<'_> {
    /// A section for each finished step and each full sitting of the council, in order.
    pub fn sections(&self) -> Vec<Section> {
        let waves = self.plan.waves();
        let last_sitting = self.tally().and(waves.iter().rposition(|wave| self.sitting(wave).is_some()));
        let mut sections = Vec::new();
        for (wave, steps) in waves.iter().enumerate() {
            let mut add = |duty, (heading, body)| sections.push(Section { wave, duty, heading, body });
            match self.sitting(steps) {
                Some(tally) if Some(wave) == last_sitting => {
                    add(Duty::Ballot, (VERDICT_HEADING.into(), tally.to_markdown()))
                }
                Some(tally) => add(Duty::Ballot, sent_back(&tally, steps[0].1.round)),
                None => steps.iter().filter(|(_, step)| step.duty != Duty::Ballot).for_each(|(id, step)| {
                    if let Some(answer) = self.journal.final_answer(*id) {
                        add(step.duty, (heading(step), self.body(answer)));
                    }
                }),
            }
        }
        sections
    }

    pub fn artifact(&self) -> String {
        Section::join(&self.sections())
    }

    /// The start of the artifact that is certain, given the `drafts` of the calls in flight. It only grows.
    pub fn artifact_so_far(&self, drafts: &HashMap<StepId, String>) -> String {
        let (Next::Steps { wave, steps }, mut sections) = (self.next(), self.sections()) else {
            return self.artifact();
        };
        let (id, step) = (steps[0], &self.plan.steps[steps[0]]);
        let done_in_wave = self.plan.steps[..id]
            .iter()
            .filter(|other| other.wave == wave && other.duty != Duty::Ballot)
            .count();
        sections.truncate(sections.iter().filter(|section| section.wave < wave).count() + done_in_wave);
        if let Some(draft) =
            drafts.get(&id).filter(|draft| !step.duty.is_structured() && !may_open_reasoning(draft))
        {
            // A heading may yet turn out to pose as one of ours, so it waits for its line to end.
            let draft = after_reasoning(draft).trim_start();
            let last_line = draft.rfind('\n').map_or(0, |at| at + 1);
            let certain =
                if draft[last_line..].trim_start().starts_with('#') { &draft[..last_line] } else { draft };
            let (body, _) = disarm(certain.trim_end());
            sections.push(Section { wave, duty: step.duty, heading: heading(step), body });
        }
        Section::join(&sections)
    }

    fn body(&self, answer: &Answer) -> String {
        let backlog = || self.backlog().map(|backlog| backlog.to_markdown());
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

/// Keeps a model's text inside its section: it can neither pose as one of the
/// server's own headings nor leave a code fence open over what follows.
fn contain(text: &str) -> String {
    match disarm(text) {
        (text, Some(open_fence)) => format!("{text}\n{open_fence}"),
        (text, None) => text,
    }
}

/// `text` with no heading that poses as ours, and the fence that it leaves open.
fn disarm(text: &str) -> (String, Option<&str>) {
    const RESERVED: &[&str] =
        &["council verdict", "implementation gate", "machine-readable", "matchedrouting", "human gate"];
    let mut open_fence: Option<&str> = None;
    let mut lines = Vec::new();
    for line in text.lines() {
        let start = line.trim_start();
        let mark = ['`', '~']
            .into_iter()
            .map(|c| &start[..start.len() - start.trim_start_matches(c).len()])
            .find(|mark| mark.len() >= 3);
        match (open_fence, mark) {
            (None, Some(mark)) if !start[mark.len()..].contains('`') => open_fence = Some(mark),
            (Some(open), Some(mark)) if mark.starts_with(open) && start.trim_end() == mark => {
                open_fence = None
            }
            _ => {}
        }
        let title = start.trim_start_matches(['#', ' ', '*']);
        let poses =
            start.starts_with('#') && RESERVED.iter().any(|name| title.to_lowercase().starts_with(name));
        lines.push(if poses { format!("(In this specialist's own words) {title}") } else { line.to_owned() });
    }
    (lines.join("\n"), open_fence)
}
