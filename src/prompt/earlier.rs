//! What a step is shown of the waves before its own.

use crate::{
    markdown::contain,
    reasoning::after_reasoning,
    run::{Answer, Duty, Output, Progress, Reading, Run},
    text::one_line,
};

pub(super) fn outputs_before(run: &Run, wave: usize) -> Vec<String> {
    let progress = run.progress();
    let mut outputs = progress.outputs();
    outputs.retain(|output| output.wave() < wave);
    // A revision replaces the plans before it.
    let latest_plan = outputs.iter().rfind(|output| is_plan(output)).map(Output::wave);
    outputs.retain(|output| !is_plan(output) || Some(output.wave()) == latest_plan);
    outputs.iter().map(|output| describe(output, &progress)).collect()
}

fn is_plan(output: &Output<'_>) -> bool {
    matches!(output, Output::Answer { step, .. } if matches!(step.duty, Duty::Plan | Duty::Revision))
}

fn describe(output: &Output<'_>, progress: &Progress<'_>) -> String {
    match output {
        Output::Answer { step, answer } => {
            format!("## {}\n\n{}", step.casting.agent, content(answer, progress))
        }
        Output::Verdict { tally, .. } => format!("## Council Verdict\n\n{}", tally.to_markdown()),
        Output::SentBack { round, tally, .. } => {
            let conditions: String =
                tally.conditions().iter().map(|condition| format!("\n- {condition}")).collect();
            format!("## Conditions of council sitting {}\n{conditions}", round + 1)
        }
    }
}

fn content(answer: &Answer, progress: &Progress<'_>) -> String {
    let mut text = match &answer.reading {
        Reading::Backlog(Some(_)) => progress.backlog().unwrap_or_default().to_markdown(),
        _ => contain(after_reasoning(&answer.text).trim()),
    };
    if answer.cut {
        text += "\n\n(It was cut off here.)";
    }
    text.extend(answer.gaps.iter().map(|gap| format!("\n\n(It was written without {})", one_line(gap))));
    text
}
