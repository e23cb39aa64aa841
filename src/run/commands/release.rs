//! A new run passes the gate on a standing approval.

use squad_ports::{Decision, Ruling};
use uuid::Uuid;

use super::hold::quote;
use crate::{
    Uncast, Usd,
    run::{Action, Activity, Draft, Effects, Gate, Quote, State, Terms},
};

/// `None` if no standing approval releases it. Of several, the first to expire is used, unless its sum
/// for one run is below the dearest call and another's is not.
pub(super) fn release(draft: &mut Draft, hint: Uuid, terms: &Terms<'_>) -> Result<Option<Effects>, Uncast> {
    let spender = draft.run.header.spender();
    if !draft.allowances.standing.iter().any(|standing| standing.grant.holder.covers(&spender)) {
        return Ok(None);
    }
    let quote = quote(draft, terms)?;
    let expected = quote.expected.unwrap_or(quote.worst_case);
    let mut dearest_call = Usd::ZERO;
    for step in 0..draft.run.header.plan.steps.len() {
        dearest_call = dearest_call.max(terms.next_worst_case(&draft.run, step)?.cost);
    }
    let now = draft.now;
    let fitting = draft.allowances.standing.iter_mut().filter(|standing| {
        // A remainder that pays for no call would release every run, only to have it held at once.
        standing.releases(&spender, expected, terms.policy, now)
            && standing.spent + dearest_call <= standing.grant.total
    });
    let Some(standing) = fitting.min_by_key(|it| (it.grant.max_run < dearest_call, it.grant.expires_at))
    else {
        return Ok(None);
    };

    standing.released += 1;
    let by = standing.by.clone();
    let comment = Some(format!("by the standing approval {}", standing.id));
    let decision = Decision {
        ruling: Ruling::Approve,
        by: by.subject.clone(),
        by_name: by.name.clone(),
        at: now,
        comment: comment.clone(),
    };
    draft.run.header.gate = Some(Gate {
        hold: 1,
        quote: Quote { worst_case: standing.grant.max_run, ..quote },
        decision: Some(decision),
        standing: Some(standing.id.clone()),
    });
    let mut effects = draft.enter(State::Running(Activity::new(hint)));
    effects.push(draft.audit(Action::Approved, &by, comment));
    Ok(Some(effects))
}
