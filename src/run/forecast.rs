//! What a run is likely to cost and what it can cost, before anyone approves or pays.

use std::collections::{HashMap, HashSet};

use squad_ports::{
    Tokens,
    provider::{CacheTokens, Prompt},
};

use super::{CacheKey, Duty, Run, Step, When, window};
use crate::{Cast, Policy, Uncast, Usd, budget::tokens::estimate, prompt};

/// No provider caches less.
pub(crate) const LEAST_CACHED_TOKENS: usize = 1_024;

/// For the whole run, with what it has spent already.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Forecast {
    /// If each step answers once and at the usual length, triage adds nobody and no plan is sent back.
    pub expected: Usd,
    /// Of the steps that are still to come, on the same terms.
    pub expected_tokens: Tokens,
    pub worst_case: Usd,
    /// The ceilings and windows that may stop it part of the way.
    pub warnings: Vec<String>,
}

impl Forecast {
    pub fn of(run: &Run, cast: &Cast, policy: &Policy) -> Result<Self, Uncast> {
        let mut worst_case = worst_case(run, cast, policy)?;
        for plan in run.header.plan.costliest_outcomes(cast, &run.header.options, prompt::persona_bytes) {
            let mut triaged = run.clone();
            triaged.header.plan = plan;
            worst_case = worst_case.max(self::worst_case(&triaged, cast, policy)?);
        }
        let usual = UsualCourse::of(run, cast, policy)?;
        let expected = (run.header.usage.cost + usual.cost).min(worst_case);
        let warnings =
            ceiling_warning(expected, worst_case, policy).into_iter().chain(usual.tight_window).collect();
        Ok(Self { expected, expected_tokens: usual.tokens, worst_case, warnings })
    }

    /// Also warns if what is still to be paid, beyond what the run has `spent`, passes what is `left` of the tenant's month.
    pub(crate) fn within_month(mut self, spent: Usd, left: Usd, policy: &Policy) -> Self {
        let to_come = self.expected - spent;
        self.warnings.extend((to_come > left).then(|| {
            format!(
                "It is expected to need {to_come}, and {left} is left of the tenant's month, so it will probably stop part \
                 of the way. Raise {}, or wait for the next month.",
                policy.setting_names.month_ceiling
            )
        }));
        self
    }
}

fn ceiling_warning(expected: Usd, worst_case: Usd, policy: &Policy) -> Option<String> {
    let ceiling = policy.caps.run;
    let setting = policy.setting_names.run_ceiling;
    if expected > ceiling {
        Some(format!(
            "It is expected to cost {expected}, which passes the run's ceiling of {ceiling}, so it will probably stop part \
             of the way. Send less text, or raise {setting}."
        ))
    } else {
        (worst_case > ceiling).then(|| {
            format!("Its worst case of {worst_case} passes the run's ceiling of {ceiling} ({setting}), at which it would stop.")
        })
    }
}

/// What the run has spent, plus the worst case of every turn that its plan still allows.
fn worst_case(run: &Run, cast: &Cast, policy: &Policy) -> Result<Usd, Uncast> {
    let progress = run.progress();
    let mut worst_case = run.header.usage.cost;
    for (id, step) in run.header.plan.steps.iter().enumerate() {
        if progress.final_answer(id).is_none() && !progress.is_skipped(id) {
            let model = policy.model(step);
            let largest = prompt::largest_call_for(run, id, cast, window::output_limit(step, model))?;
            let cost = model.prices.worst_case(&largest).cost;
            // A seat that is tried again after a failure may be past its turns, and has one more.
            let turns_left = usize::from(step.turns).saturating_sub(run.journal.answers(id).count()).max(1);
            worst_case += (0..turns_left).map(|_| cost).sum();
        }
    }
    Ok(worst_case)
}

/// The steps that are still to come, added up.
#[derive(Default)]
struct UsualCourse {
    cost: Usd,
    tokens: Tokens,
    /// About the first step that may not fit.
    tight_window: Option<String>,
    cached: HashSet<CacheKey>,
    /// By part and length: most steps have the same data, and counting it is the slow part.
    data_tokens: HashMap<(Option<usize>, usize), usize>,
}

impl UsualCourse {
    fn of(run: &Run, cast: &Cast, policy: &Policy) -> Result<Self, Uncast> {
        let progress = run.progress();
        let mut course = Self::default();
        let mut unwritten = 0;
        for mut wave in run.header.plan.waves() {
            wave.retain(|(id, step)| {
                step.when != When::ConditionsSet
                    && progress.final_answer(*id).is_none()
                    && !progress.is_skipped(*id)
            });
            for (id, step) in &wave {
                let limit = window::output_limit(step, policy.model(step));
                let prompt = prompt::call_for(run, *id, cast, limit, Some(&[]))?;
                let earlier = if step.part.is_some() { 0 } else { unwritten };
                course.add(step, &prompt, earlier, policy);
            }
            let passed_on = wave.iter().filter(|(_, step)| step.duty != Duty::Triage);
            unwritten += passed_on.map(|(_, step)| usual_answer_tokens(step.duty) as usize).sum::<usize>();
        }
        Ok(course)
    }

    /// `unwritten` is the tokens of earlier work that `prompt` does not hold yet.
    fn add(&mut self, step: &Step, prompt: &Prompt, unwritten: usize, policy: &Policy) {
        let model = policy.model(step);
        let data =
            *self.data_tokens.entry((step.part, prompt.data.len())).or_insert_with(|| estimate(&prompt.data));
        let input = estimate(&prompt.rules) + data + unwritten + estimate(&prompt.instructions);
        let output = prompt.max_output_tokens.min(usual_answer_tokens(step.duty) + model.reasoning_tokens);

        let shared = prompt.cache_points.first().map_or(0, |point| data * point / prompt.data.len());
        let cache = match shared {
            ..LEAST_CACHED_TOKENS => CacheTokens::default(),
            _ if self.cached.insert(step.cache_key()) => CacheTokens::new(0, shared as u64),
            _ => CacheTokens::new(shared as u64, 0),
        };
        self.cost += model.prices.of(Tokens { input: input as u64, output: output.into() }, cache).cost;
        self.tokens.input += input as u64;
        self.tokens.output += u64::from(output);

        let window = model.window();
        if step.part.is_none() && input + window::least_answer(model) as usize > window as usize {
            self.tight_window.get_or_insert(format!(
                "The prompt of {} is expected to take {input} tokens, which may not fit a window of {window}. Send less \
                 text, or raise {} if the model allows.",
                step.casting.role, model.remedies.window
            ));
        }
    }
}

/// Without reasoning.
fn usual_answer_tokens(duty: Duty) -> u32 {
    match duty {
        Duty::Triage => 60,
        Duty::Intake | Duty::Ballot | Duty::Challenge => 300,
        Duty::Findings => 600,
        Duty::Research | Duty::Advice | Duty::Review | Duty::Answer => 900,
        Duty::Plan | Duty::Revision | Duty::Deliverable | Duty::Backlog | Duty::BusinessPlan => 1_500,
    }
}
