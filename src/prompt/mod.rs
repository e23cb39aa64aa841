//! The prompt of a step: the rules and the data, which steps share, and then its own persona, task and standards.

mod data;
mod earlier;
mod findings;
mod follow_up;
pub(crate) mod review;
mod review_rules;
pub(crate) mod rules;
pub mod standards;
pub mod triage;
mod trial;

use data::DataBlock;
pub use data::{CLOSE, DATA_RULE, OPEN, data_block};
pub(crate) use data::{STAND_IN, delimiters_in};
pub(crate) use findings::gaps;
use review::Prompter;
use squad_ports::{Finding, provider::Prompt};
pub use trial::trial;

use crate::{
    Brief, Cast, Mode, Persona, Remark, Uncast,
    backlog::backlog_schema,
    board::Standard,
    council::ballot_schema,
    run::{Duty, Run, StepId},
    text::abridge,
};

/// The most bytes that a step sees of one earlier output.
const OUTPUT_BUDGET: usize = 16_000;
/// The most bytes that a step sees of all earlier outputs together.
const TOTAL_BUDGET: usize = 64_000;

/// The call that `step` makes next. Until its datasources' `findings` are known, room is left for the largest.
pub fn call_for(
    run: &Run,
    step: StepId,
    cast: &Cast,
    max_output_tokens: u32,
    findings: Option<&[Finding]>,
) -> Result<Prompt, Uncast> {
    if let Some(prompter) = Prompter::of(run, step, cast, findings, max_output_tokens)? {
        return Ok(prompter.next_call());
    }
    let wave = run.header.plan.steps[step].wave;
    let earlier = earlier::outputs_before(run, wave);
    let share = OUTPUT_BUDGET.min(TOTAL_BUDGET / earlier.len().max(1));
    let outputs: Vec<String> = earlier.iter().map(|output| abridge(output, share)).collect();
    let seen =
        Seen { outputs, findings, feedback: run.journal.feedback_up_to(wave).map(str::to_owned).collect() };
    assemble(run, step, cast, max_output_tokens, &seen, run.journal.answers(step).next().is_some())
}

/// A step's prompt for a reader who keeps its earlier turns in mind, as a subagent does.
pub struct Staged {
    pub prompt: Prompt,
    /// What has come since `prompt`, if that is a seat's first turn and not its next.
    pub since: Option<String>,
}

pub fn staged(run: &Run, step: StepId, cast: &Cast) -> Result<Staged, Uncast> {
    match Prompter::of(run, step, cast, Some(&[]), 0)?.filter(|_| !run.journal.seat_answers(step).is_empty())
    {
        Some(prompter) => Ok(prompter.staged()),
        None => Ok(Staged { prompt: call_for(run, step, cast, 0, Some(&[]))?, since: None }),
    }
}

/// What a client is told of the answer that `step` must give.
pub fn answer_format(run: &Run, step: StepId) -> String {
    let task = rules::task(run.header.plan.steps[step].duty);
    if run.journal.answers(step).next().is_some() {
        format!("{task}\n\n{}", rules::SECOND_TRY)
    } else {
        task.into()
    }
}

/// A call at least as large as any that `step` can come to make.
pub fn largest_call_for(
    run: &Run,
    step: StepId,
    cast: &Cast,
    max_output_tokens: u32,
) -> Result<Prompt, Uncast> {
    if let Some(prompter) = Prompter::of(run, step, cast, None, max_output_tokens)? {
        return Ok(prompter.largest_call());
    }
    let plan = &run.header.plan;
    let wave = plan.steps[step].wave;
    let sections: usize = plan.waves()[..wave]
        .iter()
        .map(|steps| match steps[0].1.duty {
            Duty::Ballot => 1,
            _ => steps.iter().filter(|(_, step)| step.duty != Duty::Triage).count(),
        })
        .sum();
    let share = OUTPUT_BUDGET.min(TOTAL_BUDGET.div_ceil(sections.max(1)));
    let pauses = if run.header.options.mode == Some(Mode::Interactive) { wave } else { 0 };
    let seen = Seen {
        findings: None,
        outputs: vec!["x".repeat(share); sections],
        feedback: vec!["x".repeat(Remark::MAX_BYTES); pauses],
    };
    assemble(run, step, cast, max_output_tokens, &seen, plan.steps[step].turns > 1)
}

/// What `persona` adds to a call, at most.
pub(crate) fn persona_bytes(persona: &Persona) -> usize {
    let findings = findings::block(&persona.sources, None);
    let rule = if findings.is_empty() { 0 } else { findings::RULE.len() + "\n\ndatasources:\n\n\n".len() };
    persona.prompt.len() + findings.len() + rule
}

/// The system message, outside a review and triage.
pub(crate) fn shared_rules() -> String {
    format!("{}\n\n{DATA_RULE}", rules::SETTING)
}

/// As they are in a step's first turn, outside a review.
pub(crate) fn instructions(persona: &Persona, standards: &[&Standard], duty: Duty) -> String {
    let standards = standards::block(standards, duty);
    [&persona.prompt, "---", rules::task(duty), &standards].join("\n\n").trim_end().into()
}

pub(crate) fn brief_parts(brief: &Brief) -> [(&'static str, &str); 3] {
    [
        ("request", brief.request()),
        ("context", brief.context().unwrap_or_default()),
        ("project_memory", brief.recalled().map_or("", |recalled| &recalled.text)),
    ]
}

/// What a step is shown of the run so far.
struct Seen<'a> {
    findings: Option<&'a [Finding]>,
    outputs: Vec<String>,
    feedback: Vec<String>,
}

fn assemble(
    run: &Run,
    id: StepId,
    cast: &Cast,
    max_output_tokens: u32,
    seen: &Seen<'_>,
    second_try: bool,
) -> Result<Prompt, Uncast> {
    let step = run.step(id);
    if step.duty == Duty::Triage {
        return Ok(triage::prompt(&run.brief, cast, max_output_tokens));
    }
    let persona = cast.persona(&step.casting)?;
    let findings = findings::block(&persona.sources, seen.findings);
    let mut instructions = instructions(persona, &run.standards(step, cast), step.duty);
    if !findings.is_empty() {
        instructions = format!("{instructions}\n\n{}", findings::RULE);
    }
    if second_try {
        instructions = format!("{instructions}\n\n{}", rules::SECOND_TRY);
    }

    let mut data = DataBlock::open();
    let end_of_brief = data.add(brief_parts(&run.brief));
    data.add(seen.outputs.iter().map(|output| ("prior_stage_artifact", output.as_str())));
    let end_of_earlier_work = data.add(seen.feedback.iter().map(|text| ("feedback", text.as_str())));
    data.add([("datasources", findings.as_str())]);

    let mut prompt = Prompt::new(shared_rules(), data.close(), instructions, max_output_tokens);
    let waves = Vec::from_iter(run.header.plan.sharing_prompt_with(id).map(|other| other.wave));
    prompt.cache_points.extend((!waves.is_empty()).then_some(end_of_brief));
    prompt.cache_points.extend(waves.contains(&step.wave).then_some(end_of_earlier_work));
    prompt.schema = match step.duty {
        Duty::Ballot => Some(ballot_schema()),
        Duty::Backlog => Some(backlog_schema()),
        _ => None,
    };
    Ok(prompt)
}
