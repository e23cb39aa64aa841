use std::sync::Arc;

use squad_ports::{
    ApprovalChannel, Collection, Decision, HoldId, HoldNotice, Key, Op, RunStateStore, StoreError,
    async_trait, record,
};

/// Keeps each decision as a create-only record, so the first one stands on every replica.
pub struct StoredApprovals(pub Arc<dyn RunStateStore>);

fn key(hold: &HoldId) -> Key {
    Collection::Approvals.key(format!("{}/{}", hold.run, hold.number))
}

#[async_trait]
impl ApprovalChannel for StoredApprovals {
    async fn announce(&self, notice: &HoldNotice) {
        let HoldNotice { hold, worst_case_usd, .. } = notice;
        tracing::info!(tenant = %hold.tenant, run_id = %hold.run, worst_case_usd, "run held for approval");
    }

    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError> {
        let value = record::encode_as(record::FIRST_FORMAT, &decision);
        match self.0.write(&(&hold.tenant).into(), key(hold), Op::Create(value)).await {
            Ok(_) => Ok(decision),
            // Either another operator was first, or our own write landed and its reply was lost.
            Err(error) => self.decision(hold).await?.ok_or(error),
        }
    }

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError> {
        self.0.get(&(&hold.tenant).into(), &key(hold)).await?.map(|record| record.decode()).transpose()
    }
}
