//! Approvers and an observer who note what they are told.

use std::sync::{Arc, Mutex};

use squad_approval::StoredApprovals;
use squad_mcp::wiring::Replacements;
use squad_ports::{
    ApprovalChannel, Decision, Event, HoldId, HoldNotice, Observer, RunId, StoreError, TenantId, async_trait,
};

#[derive(Debug, Clone, Default)]
pub struct Heard {
    pub holds: Vec<u32>,
    pub outcomes: Vec<String>,
    pub spent_usd: f64,
}

/// Clones hear for the same audience.
#[derive(Clone, Default)]
pub struct Audience(Arc<Mutex<Heard>>);

struct Approvers {
    audience: Audience,
    decisions: StoredApprovals,
}

impl Audience {
    /// Call it once the store is in place.
    pub fn listen_to(&self, ports: &mut Replacements) {
        let decisions = StoredApprovals(ports.store.clone().unwrap());
        ports.approvals = Some(Arc::new(Approvers { audience: self.clone(), decisions }));
        ports.observers = vec![Arc::new(self.clone())];
    }

    pub fn hear_of(&self, notice: &HoldNotice) {
        self.0.lock().unwrap().holds.push(notice.hold.number);
    }

    pub fn heard(&self) -> Heard {
        self.0.lock().unwrap().clone()
    }
}

impl Observer for Audience {
    fn observe(&self, _: &TenantId, _: RunId, event: &Event<'_>) {
        let mut heard = self.0.lock().unwrap();
        match event {
            Event::Reached { outcome, .. } => heard.outcomes.push(outcome.to_string()),
            Event::Spent { usd, .. } => heard.spent_usd += usd,
            _ => {}
        }
    }
}

#[async_trait]
impl ApprovalChannel for Approvers {
    async fn announce(&self, notice: &HoldNotice) {
        self.audience.hear_of(notice);
    }

    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError> {
        self.decisions.decide(hold, decision).await
    }

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError> {
        self.decisions.decision(hold).await
    }
}
