//! What a command asks for beyond its change of state. The engine carries it out once the change is stored.

use squad_ports::{RunId, TenantId, Timestamp};
use uuid::Uuid;

use super::{AuditEvent, Outcome, RunHeader};
use crate::{Usd, budget::Usage, council::Verdict};

pub(crate) type Effects = Vec<Effect>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Written in the same commit as the change.
    Audit(AuditEvent),
    /// Put in the outbox by that commit, and delivered at least once.
    Notify(Notice),
    /// Done once those notices are delivered, since other processes find them by the hint.
    DropHint(Uuid),
}

/// It has no place for caller text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Notice {
    /// For approvers.
    Held {
        hold: u32,
        tool: String,
        steps: usize,
        worst_case: Usd,
        expected: Option<Usd>,
        /// Our own words on ceilings and windows.
        warning: Option<String>,
        expires_at: Timestamp,
    },
    /// For observers, as is the next.
    Reached {
        tool: String,
        outcome: Outcome,
        verdict: Option<Verdict>,
    },
    Spent(Usage),
}

/// A notice in the outbox.
#[derive(Debug, Clone)]
pub(crate) struct QueuedNotice {
    pub run: RunId,
    pub notice: Notice,
    /// How often a process has set out to deliver it.
    pub takings: u32,
    /// Until then, it is left to the last of them.
    pub not_before: Timestamp,
}

/// Says that a run may need a driver, or have notices in the outbox.
#[derive(Debug, Clone)]
pub(crate) struct Hint {
    pub id: Uuid,
    pub tenant: TenantId,
    pub run: RunId,
    pub at: Timestamp,
}

impl Hint {
    pub(crate) fn is_used_by(&self, run: &RunHeader) -> bool {
        run.activity().is_some_and(|activity| activity.hint == self.id)
    }
}

/// A command's effects by kind, with all of its spend as one notice.
#[derive(Default)]
pub(crate) struct SortedEffects {
    pub audit: Vec<AuditEvent>,
    pub notices: Vec<Notice>,
    pub spent_hints: Vec<Uuid>,
}

impl From<Effects> for SortedEffects {
    fn from(effects: Effects) -> Self {
        let mut sorted = Self::default();
        let mut spent = Usage::default();
        for effect in effects {
            match effect {
                Effect::Audit(event) => sorted.audit.push(event),
                Effect::Notify(Notice::Spent(usage)) => spent += usage,
                Effect::Notify(notice) => sorted.notices.push(notice),
                Effect::DropHint(hint) => sorted.spent_hints.push(hint),
            }
        }
        if spent != Usage::default() {
            sorted.notices.insert(0, Notice::Spent(spent));
        }
        sorted
    }
}
