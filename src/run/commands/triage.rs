//! Triage's answer is taken into the plan. Triage is the one step whose failure does not end a run.

use crate::{
    Cast,
    budget::Usage,
    run::{Answer, Draft, Entry, Reading, StepId},
};

/// Safe to repeat. It must come before anything that goes by the plan's later waves.
pub(super) fn extend_plan(draft: &mut Draft, cast: &Cast) {
    let run = &mut draft.run;
    if let Some(triage) = run.journal.triage() {
        run.header.plan.take_triage(triage, cast, &run.header.options);
    }
}

/// Ends the step with no answer. `usage` is what its last attempt was charged.
pub(super) fn give_up(draft: &mut Draft, step: StepId, why: String, usage: Usage) {
    if let Some(activity) = draft.activity() {
        activity.setbacks.remove(&step);
    }
    draft.run.journal.push(Entry::Answer(Answer {
        step,
        text: String::new(),
        cut: false,
        gaps: Vec::new(),
        reading: Reading::Triage(Err(why)),
        usage,
        started_at: draft.now,
        finished_at: draft.now,
    }));
}
