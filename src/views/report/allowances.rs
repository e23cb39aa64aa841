//! Standing approvals and budgets, each against its use.

use serde::Serialize;
use squad_ports::Timestamp;

use crate::{
    Person,
    budget::{Budget, Grant, Holder, Ledger, Month, StandingApproval, StandingStatus},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GrantReport {
    #[serde(flatten)]
    pub holder: Holder,
    pub max_run_usd: f64,
    pub total_usd: f64,
    pub expires_at: Timestamp,
}

impl From<Grant> for GrantReport {
    fn from(Grant { holder, max_run, total, expires_at }: Grant) -> Self {
        Self { holder, max_run_usd: max_run.as_dollars(), total_usd: total.as_dollars(), expires_at }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StandingReport {
    pub id: String,
    pub status: StandingStatus,
    #[serde(flatten)]
    pub grant: GrantReport,
    /// How many it has released.
    pub runs: u64,
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub remaining_usd: f64,
    pub granted_by: Person,
    pub granted_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked_by: Option<Person>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked_at: Option<Timestamp>,
}

impl StandingReport {
    pub(crate) fn new(standing: StandingApproval, now: Timestamp) -> Self {
        let (status, reserved) = (standing.status(now), standing.reserved_besides(None));
        let StandingApproval { id, grant, by, at, comment, revocation, released, spent, .. } = standing;
        let (revoked_by, revoked_at) = revocation.map(|revocation| (revocation.by, revocation.at)).unzip();
        Self {
            id,
            status,
            runs: released,
            spent_usd: spent.as_dollars(),
            reserved_usd: reserved.as_dollars(),
            remaining_usd: (grant.total - spent - reserved).as_dollars(),
            grant: grant.into(),
            granted_by: by,
            granted_at: at,
            comment,
            revoked_by,
            revoked_at,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BudgetReport {
    #[serde(flatten)]
    pub holder: Holder,
    pub month_usd: f64,
    /// The one that the next three are of.
    pub month: Month,
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub remaining_usd: f64,
    pub set_by: Person,
    pub set_at: Timestamp,
}

impl BudgetReport {
    pub(crate) fn new(budget: Budget, month: Month, ledger: &Ledger) -> Self {
        let (spent, reserved) = (ledger.spent_by(&budget.holder), ledger.reserved_by(&budget.holder));
        Self {
            holder: budget.holder,
            month_usd: budget.month.as_dollars(),
            month,
            spent_usd: spent.as_dollars(),
            reserved_usd: reserved.as_dollars(),
            remaining_usd: (budget.month - spent - reserved).as_dollars(),
            set_by: budget.by,
            set_at: budget.at,
        }
    }
}
