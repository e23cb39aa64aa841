//! An operator closes or waives a condition, with a reason. The verdict stays as it was given.

use squad_ports::Ruling;

use super::decide::require_may_rule;
use crate::{
    Caller, Error, Policy, Remark,
    decision::{Closer, Closure, Resolution, Tracked},
    review::finding_id,
    run::{AuditEvent, Draft, Effect, Effects, Run},
    text::first_few,
};

const MOST_NAMED: usize = 10;

/// Saying the same again changes nothing. It lets work go ahead, so it needs whoever could have approved the run.
pub(crate) fn close(
    draft: &mut Draft,
    operator: &Caller,
    id: &str,
    resolution: Resolution,
    reason: &Remark,
    policy: &Policy,
) -> Result<Effects, Error> {
    let reason = reason
        .text()
        .ok_or_else(|| Error::Invalid("`comment` must give the reason, for the audit".into()))?;
    require_may_rule(operator, Ruling::Approve, &draft.run.header, policy)
        .map_err(|_| Error::SecondCloserRequired)?;
    let tracked = find(&draft.run, id)?;
    let id = tracked.condition.id.clone();
    if tracked.status == resolution.into() {
        return Ok(Effects::new());
    }
    if !tracked.is_open() {
        return Err(Error::refused("condition_closed", format!("{id} is {} already", tracked.status)));
    }
    let person = operator.person().clone();
    let event = AuditEvent {
        conditions: vec![id.clone()],
        ..draft.audit_event(resolution.into(), &person, Some(reason.clone()))
    };
    draft.run.header.closures.push(Closure {
        id,
        resolution,
        by: Closer::Operator { person, reason },
        at: draft.now,
    });
    Ok(vec![Effect::Audit(event)])
}

/// The condition that a person means by `id`.
pub(crate) fn find(run: &Run, id: &str) -> Result<Tracked, Error> {
    if run.header.verdict.is_none() {
        return Err(Error::refused("no_verdict", "the run has no verdict, and so no conditions"));
    }
    let (conditions, id) = (run.conditions(), finding_id(id).unwrap_or_default());
    conditions.iter().find(|tracked| tracked.condition.id == id).cloned().ok_or_else(|| {
        let open =
            first_few(conditions.iter().filter(|it| it.is_open()).map(|it| &it.condition.id), MOST_NAMED);
        let open = if open.is_empty() {
            "it has none open".into()
        } else {
            format!("those that are open are {open}")
        };
        Error::Invalid(format!("`id` names no blocker or condition of this run; {open}"))
    })
}
