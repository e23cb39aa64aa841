//! Ends a hold, by a decision or by its expiry.
//!
//! The approval channel keeps the decision, and the run is changed after. So whoever meets a held run asks the channel.

use std::sync::Arc;

use squad_ports::{ApprovalChannel, Clock, Decision, HoldId, TenantId};
use uuid::Uuid;

use super::{hints::Hints, transaction::Transactions, watch::Watches};
use crate::{
    Error,
    run::{
        Draft, Run, RunHeader,
        commands::{decide, hold},
    },
};

pub(super) struct Holds {
    pub approvals: Arc<dyn ApprovalChannel>,
    pub transactions: Arc<Transactions>,
    pub watches: Arc<Watches>,
    pub hints: Arc<Hints>,
    pub clock: Arc<dyn Clock>,
}

impl Holds {
    /// Applies a decision that is recorded already, or ends a hold that has expired.
    pub(super) async fn resolve(&self, tenant: &TenantId, header: RunHeader) -> Result<RunHeader, Error> {
        let Some(number) = header.open_hold() else { return Ok(header) };
        let hold = HoldId { tenant: tenant.clone(), run: header.id, number };
        let decision =
            self.approvals.decision(&hold).await?.filter(|decision| !header.hold_has_expired(decision.at));
        if decision.is_none() && !header.hold_has_expired(self.clock.now()) {
            return Ok(header);
        }
        let run = self.watches.load(tenant, header).await?;
        let resolved = match &decision {
            Some(decision) => {
                self.hints.around(tenant, hold.run, |hint| self.apply(&hold, &run, decision, hint)).await
            }
            None => {
                self.transactions
                    .apply_idempotent(tenant, &run, |draft: &mut Draft| Ok(hold::expire(draft)))
                    .await
            }
        };
        Ok(resolved?.header)
    }

    /// Records `decision` unless another was first, and applies the one that stands.
    pub(super) async fn decide(
        &self,
        hold: &HoldId,
        header: RunHeader,
        decision: Decision,
    ) -> Result<RunHeader, Error> {
        let run = &self.watches.load(&hold.tenant, header).await?;
        let decide = |hint| async move {
            let standing = self.approvals.decide(hold, decision).await?;
            self.apply(hold, run, &standing, hint).await
        };
        Ok(self.hints.around(&hold.tenant, hold.run, decide).await?.header)
    }

    async fn apply(&self, hold: &HoldId, run: &Run, decision: &Decision, hint: Uuid) -> Result<Run, Error> {
        let command = |draft: &mut Draft| Ok(decide::decide(draft, hold.number, decision, hint));
        self.transactions.apply_idempotent(&hold.tenant, run, command).await
    }
}
