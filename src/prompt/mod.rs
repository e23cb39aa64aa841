//! The messages of a step. The persona, our rules and the standards are the system message; all other text is data.

mod data;
mod earlier;
mod findings;
pub(crate) mod review;
mod review_rules;
pub(crate) mod rules;
pub mod standards;
pub mod triage;

pub use data::{CLOSE, OPEN, data_block};
pub(crate) use data::{STAND_IN, delimiters_in};
pub(crate) use findings::gaps;
use review::Prompter;
use squad_ports::{Finding, ModelCall};

use crate::{
    Cast, Mode, Persona, Remark, Uncast,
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
) -> Result<ModelCall, Uncast> {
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
    pub call: ModelCall,
    /// What has come since `call`, if that is a seat's first turn and not its next.
    pub since: Option<String>,
}

pub fn staged(run: &Run, step: StepId, cast: &Cast) -> Result<Staged, Uncast> {
    match Prompter::of(run, step, cast, Some(&[]), 0)?.filter(|_| !run.journal.seat_answers(step).is_empty())
    {
        Some(prompter) => Ok(prompter.staged()),
        None => Ok(Staged { call: call_for(run, step, cast, 0, Some(&[]))?, since: None }),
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
) -> Result<ModelCall, Uncast> {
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

/// As it is in a step's first turn, outside a review.
pub(crate) fn system_message(persona: &Persona, standards: &[&Standard], duty: Duty) -> String {
    let standards = standards::block(standards, duty);
    let parts = [&persona.prompt, "---", rules::SETTING, rules::task(duty), &standards];
    parts.join("\n\n").trim_end().into()
}

/// What a step is shown of the run so far.
struct Seen<'a> {
    findings: Option<&'a [Finding]>,
    outputs: Vec<String>,
    feedback: Vec<String>,
}

fn assemble(
    run: &Run,
    step: StepId,
    cast: &Cast,
    max_output_tokens: u32,
    seen: &Seen<'_>,
    second_try: bool,
) -> Result<ModelCall, Uncast> {
    let step = &run.header.plan.steps[step];
    if step.duty == Duty::Triage {
        return Ok(triage::call(&run.brief, step, cast, max_output_tokens));
    }
    let persona = cast.persona(&step.casting)?;
    let findings = findings::block(&persona.sources, seen.findings);
    let mut system = system_message(persona, &run.standards(step, cast), step.duty);
    if !findings.is_empty() {
        system = format!("{system}\n\n{}", findings::RULE);
    }
    if second_try {
        system = format!("{system}\n\n{}", rules::SECOND_TRY);
    }
    let brief = [("request", run.brief.request()), ("context", run.brief.context().unwrap_or_default())];
    let outputs = seen.outputs.iter().map(|output| ("prior_stage_artifact", output.as_str()));
    let feedback = seen.feedback.iter().map(|text| ("feedback", text.as_str()));
    let schema = match step.duty {
        Duty::Ballot => Some(ballot_schema()),
        Duty::Backlog => Some(backlog_schema()),
        _ => None,
    };
    Ok(ModelCall {
        system,
        user: data_block(
            brief.into_iter().chain([("datasources", findings.as_str())]).chain(outputs).chain(feedback),
        ),
        schema,
        tier: step.model.tier(),
        max_output_tokens,
    })
}
