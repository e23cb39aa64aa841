//! A run stops at the gate, and expires there if nobody decides.

use super::caps::budget_caps;
use crate::{
    Person, Uncast,
    run::{Action, Draft, Effect, Effects, Gate, Hold, Notice, Quote, State, Terms, header::HOLD_LIFETIME},
};

/// What the run would be approved for now.
pub(super) fn quote(draft: &mut Draft, terms: &Terms<'_>) -> Result<Quote, Uncast> {
    draft.recast(terms.cast)?;
    let month_left = draft.ledger(draft.now).left(terms.policy.caps.month);
    let mut quote = Quote::of(&draft.run, month_left, terms)?;
    let to_come = quote.expected.unwrap_or_default() - draft.run.header.usage.cost;
    let short = budget_caps(draft).into_iter().filter(|(_, cap)| to_come > cap.left());
    quote.warnings.extend(short.map(|(budget, cap)| {
        let left = cap.left();
        format!("It is expected to need {to_come}, and {left} is left of {budget}, so it will probably stop part of the way.")
    }));
    Ok(quote)
}

pub(super) fn hold(draft: &mut Draft, why: &str, by: &Person, terms: &Terms<'_>) -> Result<Effects, Uncast> {
    let quote = quote(draft, terms)?;
    let header = &mut draft.run.header;
    let number = header.gate.as_ref().map_or(1, |gate| gate.hold + 1);
    let reason = format!("{} waits at the Human Gate: {why}", header.tool);
    let expires_at = draft.now + HOLD_LIFETIME;
    let notice = Notice::Held {
        hold: number,
        tool: header.tool.clone(),
        steps: header.plan.steps.len(),
        worst_case: quote.worst_case,
        expected: quote.expected,
        warning: (!quote.warnings.is_empty()).then(|| quote.warnings.join(" ")),
        expires_at,
    };
    header.gate = Some(Gate { hold: number, quote, decision: None, standing: None });
    let mut effects = draft.enter(State::Held(Hold { reason: reason.clone(), expires_at }));
    effects.extend([draft.audit(Action::Held, by, Some(reason)), Effect::Notify(notice)]);
    Ok(effects)
}

pub(crate) fn expire(draft: &mut Draft) -> Effects {
    if !draft.run.header.hold_has_expired(draft.now) {
        return Effects::new();
    }
    let mut effects = draft.enter(State::Cancelled { expired: true });
    effects.push(draft.audit(Action::Expired, &Person::system(), None));
    effects
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn a_hold_expires_at_its_time_and_once() {
        let mut draft = Fixture::new().held();
        wait(&mut draft, HOLD_LIFETIME.as_secs() - 1);
        assert_eq!(expire(&mut draft), []);
        wait(&mut draft, 1);
        assert_eq!(audited(&expire(&mut draft)), [Action::Expired]);
        assert_eq!(expire(&mut draft), []);
    }
}
