//! A run meets a board other than the one under which it was planned.

use crate::{
    CouncilAccess, Error, Job,
    review::replan,
    routing::{Meaning, route},
    run::{Draft, Duty, Plan, Run, Terms},
};

const UNDER_WAY: &str = "The board changed while this was under way. The seats are those of the earlier board, and \
    only later steps were given the new standards.";

/// A gated run that has not begun is planned again, so that its next approval is of the new board's seats. Any other
/// keeps its seats, and says so.
pub(super) fn reseat(draft: &mut Draft, terms: &Terms<'_>) -> Result<(), Error> {
    let run = &mut draft.run;
    if !run.has_other_board(terms.cast) {
        return Ok(());
    }
    let is_gated = run.header.gate.is_some();
    if is_gated && run.journal.0.is_empty() {
        run.header.plan = plan_again(run, terms)?;
        // The steps that these were booked to are gone.
        run.header.unanswered.clear();
    } else if is_gated || terms.cast.board.origin.is_some() {
        let plan = &mut run.header.plan;
        plan.name_judges(terms.cast);
        plan.notes.extend((!plan.notes.iter().any(|note| note == UNDER_WAY)).then(|| UNDER_WAY.into()));
    } else {
        run.require_its_board(terms.cast)?;
    }
    run.require_room_for_standards(terms.cast, terms.policy)
}

fn plan_again(run: &Run, terms: &Terms<'_>) -> Result<Plan, Error> {
    let (plan, options) = (&run.header.plan, &run.header.options);
    if let Some(pinned) = run.pinned() {
        return replan(run, pinned, terms.cast, terms.policy);
    }
    let job = if terms.cast.is_freeform
        || !options.teams.is_empty()
        || plan.steps.iter().any(|step| step.duty == Duty::Research)
    {
        Job::Pipeline
    } else {
        Job::Review { role: plan.steps[0].casting.role.clone(), council: CouncilAccess::Open }
    };
    let meaning = if plan.triage_step().is_some() { Meaning::Triaged } else { Meaning::Ignored };
    Ok(route(&job, &run.brief, options, terms.cast, meaning)?)
}
