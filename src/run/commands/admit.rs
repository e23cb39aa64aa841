//! A new run is held, starts at once, or waits for its client.

use squad_ports::{RunId, Timestamp};
use uuid::Uuid;

use super::{
    caps::budget_caps,
    hold::hold,
    lease::{self, Grant},
    release::release,
    reserve::reserve,
};
use crate::{
    Brief, Caller, Denial, Options, Order,
    budget::{Caps, Usage},
    decision::Topic,
    run::{Activity, Draft, Effect, Effects, Journal, Performer, Plan, Run, RunHeader, State, Terms},
};

const MAX_TRACEPARENT_BYTES: usize = 128;

/// A remote caller's pipeline, council or review is always held. A local caller approves a run by starting it.
pub(crate) fn needs_approval(caller: &Caller, is_pipeline: bool, plan: &Plan) -> bool {
    !caller.is_local() && (is_pipeline || plan.gives_verdict())
}

/// What a run is made from.
pub(crate) struct NewRun {
    pub tool: String,
    pub brief: Brief,
    pub options: Options,
    pub traceparent: Option<String>,
    pub plan: Plan,
}

impl NewRun {
    pub(crate) fn of(Order { tool, brief, options, traceparent, .. }: Order, plan: Plan) -> Self {
        Self { tool, brief, options, traceparent, plan }
    }
}

/// A run that nothing has admitted yet.
pub(crate) fn new_run(id: RunId, order: NewRun, requester: &Caller, now: Timestamp) -> Run {
    let header = RunHeader {
        id,
        revision: 0,
        tool: order.tool,
        requester: requester.person().clone(),
        groups: requester.groups().into(),
        performer: Performer::Server,
        title: RunHeader::title_of(order.brief.request()),
        options: order.options,
        plan: order.plan,
        state: State::Paused,
        gate: None,
        journal_len: 0,
        cleared_wave: 0,
        usage: Usage::default(),
        unanswered: Default::default(),
        verdict: None,
        topic: Some(Topic::of(&order.brief)),
        closures: Vec::new(),
        is_signed: false,
        redactions: 0,
        backend_id: None,
        model: None,
        traceparent: order.traceparent.filter(|value| value.len() <= MAX_TRACEPARENT_BYTES),
        created_at: now,
        updated_at: now,
    };
    Run {
        header,
        brief: order.brief,
        journal: Journal::default(),
        later_closures: Vec::new(),
        signature: Default::default(),
    }
}

/// It is held, unless a standing approval releases it. `hint` leads other processes to it, or to its hold's notice.
pub(crate) fn gated(draft: &mut Draft, hint: Uuid, terms: &Terms<'_>) -> Result<Effects, Denial> {
    let caps = terms.policy.caps;
    let spent = draft.ledger(draft.now).spent;
    if spent >= caps.month {
        let needed = terms.next_worst_case(&draft.run, 0)?.cost;
        let setting = terms.policy.setting_names.month_ceiling;
        return Err(Denial::MonthSpent { needed, left: caps.month - spent, setting });
    }
    if let Some((budget, cap)) = budget_caps(draft).into_iter().find(|(_, cap)| cap.spent >= cap.limit) {
        let needed = terms.next_worst_case(&draft.run, 0)?.cost;
        return Err(Denial::BudgetSpent { needed, left: cap.left(), budget });
    }
    if caps.concurrency == 0 {
        return Err(Denial::Concurrency(0));
    }
    require_share(draft, caps.held_by_one)?;
    if let Some(effects) = release(draft, hint, terms)? {
        return Ok(effects);
    }
    require_room_to_wait(draft)?;
    let requester = draft.run.header.requester.clone();
    let why = "its kind of work needs an operator's consent (autonomy tier=confirm)";
    let mut effects = hold(draft, why, &requester, terms)?;
    effects.push(Effect::DropHint(hint));
    Ok(effects)
}

/// It is refused if its first call cannot start now.
pub(crate) fn running(
    draft: &mut Draft,
    hint: Uuid,
    holder: Uuid,
    terms: &Terms<'_>,
) -> Result<Effects, Denial> {
    let entered = draft.enter(State::Running(Activity::new(hint)));
    let (grant, leased) = lease::acquire(draft, holder, terms.policy);
    let (denial, reserved) = reserve(draft, terms);
    match denial {
        Some(denial) if draft.run.header.attempts().is_empty() => Err(denial),
        _ if grant != Grant::Full => Err(Denial::Concurrency(terms.policy.caps.concurrency)),
        _ => Ok([entered, leased, reserved].concat()),
    }
}

/// The client's own model writes the steps, so the server spends nothing and there is no gate.
pub(crate) fn enforced(draft: &mut Draft, caller: &Caller, caps: Caps) -> Result<Effects, Denial> {
    require_room_to_wait(draft)?;
    // A local caller has the tenant to themselves.
    if !caller.is_local() {
        require_share(draft, caps.held_by_one)?;
    }
    draft.run.header.performer = Performer::Client;
    Ok(draft.enter(State::Paused))
}

/// Held and enforced runs share one cap, since both wait on someone else.
fn require_room_to_wait(draft: &Draft) -> Result<(), Denial> {
    let has_room = draft.occupancy.held_besides(draft.run.id(), draft.now) < Caps::HELD_RUNS;
    if has_room { Ok(()) } else { Err(Denial::TooManyHeld(Caps::HELD_RUNS)) }
}

/// A run under a standing approval counts too, since a revocation makes a hold of it. A full tenant is named as such.
fn require_share(draft: &Draft, share: usize) -> Result<(), Denial> {
    if draft.occupancy.taken_by(&draft.run.header.requester.subject, draft.now) < share {
        return Ok(());
    }
    require_room_to_wait(draft).and(Err(Denial::TooManyHeldByOne(share)))
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};
    use crate::{
        Usd,
        run::{Action, Notice, Outcome},
    };

    #[test]
    fn a_held_run_reserves_nothing_and_is_announced_with_every_turn_in_its_quote() {
        let mut draft = unadmitted();
        let effects = gated(&mut draft, HINT, &Fixture::new().terms()).unwrap();
        assert_eq!((reached(&effects), audited(&effects)), (vec![Outcome::Held], vec![Action::Held]));
        let five_calls = Usd::dollars(5.0);
        assert!(effects.iter().any(|effect| matches!(effect, Effect::Notify(Notice::Held { worst_case, .. }) if *worst_case == five_calls)));
        assert_eq!(books(&draft), (0.0, 0.0));
    }

    #[test]
    fn a_running_one_reserves_its_first_call_or_is_refused() {
        let fixture = Fixture::new();
        assert_eq!(books(&fixture.running()), (0.0, 1.0));

        let mut draft = unadmitted();
        fill_slots(&mut draft);
        assert_eq!(running(&mut draft, HINT, HOLDER, &fixture.terms()), Err(Denial::Concurrency(4)));
    }
}
