//! Triage's answer is taken into the plan. Triage is the one step whose failure does not end a run.

use crate::{
    Cast,
    budget::Usage,
    run::{Answer, Draft, Entry, Next, Reading},
};

/// Safe to repeat. It must come before anything that goes by the plan's later waves.
pub(super) fn extend_plan(draft: &mut Draft, cast: &Cast) {
    record_failure(draft);
    let run = &mut draft.run;
    if let Some(triage) = run.journal.triage() {
        run.header.plan.take_triage(triage, cast, &run.header.options);
    }
}

/// Only once the rest of its wave is done. An outage that fails the run as well then leaves triage to the retry.
fn record_failure(draft: &mut Draft) {
    let has_failed = draft.run.header.activity().is_some_and(|activity| activity.triage_failure.is_some());
    let Some(step) = draft.run.header.plan.triage_step().filter(|_| has_failed) else { return };
    let is_last = matches!(draft.run.progress().next(), Next::Steps { steps, .. } if *steps == [step]);
    let Some(why) = draft.activity().and_then(|activity| activity.triage_failure.take_if(|_| is_last)) else {
        return;
    };
    draft.run.journal.push(Entry::Answer(Answer {
        step,
        text: String::new(),
        cut: false,
        gaps: Vec::new(),
        reading: Reading::Triage(Err(why)),
        usage: Usage::default(),
        call: None,
        started_at: draft.now,
        finished_at: draft.now,
    }));
}
