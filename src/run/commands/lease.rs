//! A driver takes, renews or gives up its sole right to make a run's calls.

use uuid::Uuid;

use crate::{
    Policy,
    run::{Draft, Effects, Lease},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grant {
    Full,
    /// The tenant's slots went to other runs while this lease had lapsed. Its calls in flight are paid for, so they may end.
    CallsInFlightOnly,
    /// Another holder's lease is live, the tenant has no free slot, or the run is not running.
    None,
}

pub(super) fn acquire(draft: &mut Draft, holder: Uuid, policy: &Policy) -> (Grant, Effects) {
    let now = draft.now;
    let header = &draft.run.header;
    let is_ours = header.is_leased_to(holder);
    if !is_ours && !header.needs_driver(now) {
        return (Grant::None, Effects::new());
    }
    let grant = if draft.occupancy.driven_besides(header.id, now) < policy.caps.concurrency as usize {
        Grant::Full
    } else if is_ours && !header.attempts().is_empty() {
        Grant::CallsInFlightOnly
    } else {
        Grant::None
    };
    let effects = if is_ours && grant != Grant::None { Effects::new() } else { release(draft) };
    let is_fresh = draft.run.header.lease().is_some_and(|lease| lease.until > now + policy.lease * 3 / 4);
    if let Some(activity) = draft.activity().filter(|_| grant != Grant::None && !is_fresh) {
        activity.lease = Some(Lease { holder, until: now + policy.lease });
    }
    (grant, effects)
}

/// Leaves the run for any process to adopt.
pub(super) fn release(draft: &mut Draft) -> Effects {
    let effects = draft.write_off_attempts();
    if let Some(activity) = draft.activity() {
        activity.lease = None;
    }
    effects
}

#[cfg(test)]
mod tests {
    use super::{super::testing::*, *};

    #[test]
    fn a_rival_waits_for_the_lease_to_lapse_and_then_writes_off_its_calls() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        wait(&mut draft, 29);
        assert_eq!(acquire(&mut draft, RIVAL, &fixture.policy).0, Grant::None);
        wait(&mut draft, 1);
        assert_eq!(acquire(&mut draft, RIVAL, &fixture.policy).0, Grant::Full);
        assert_eq!(books(&draft), (1.0, 0.0));
        assert_eq!(acquire(&mut draft, HOLDER, &fixture.policy).0, Grant::None);
    }

    #[test]
    fn a_holder_that_lost_its_slot_records_its_call_and_starts_no_other() {
        let fixture = Fixture::new();
        let mut draft = fixture.running();
        wait(&mut draft, 60);
        fill_slots(&mut draft);
        assert_eq!(acquire(&mut draft, HOLDER, &fixture.policy), (Grant::CallsInFlightOnly, Effects::new()));

        fixture.answer_all(&mut draft, &says("The plan."));
        assert_eq!(books(&draft), (0.1, 0.0));
        assert!(draft.run.header.needs_driver(draft.now));
    }
}
