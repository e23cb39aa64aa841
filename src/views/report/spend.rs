use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    Role, Usd,
    budget::{Ledger, Month},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpendReport {
    pub month: Month,
    pub ceiling_usd: f64,
    pub spent_usd: f64,
    pub reserved_usd: f64,
    pub remaining_usd: f64,
    pub by_day: BTreeMap<String, f64>,
    pub by_role: BTreeMap<Role, f64>,
}

impl SpendReport {
    pub fn new(month: Month, ledger: Ledger, cap: Usd) -> Self {
        Self {
            month,
            ceiling_usd: cap.as_dollars(),
            spent_usd: ledger.spent.as_dollars(),
            reserved_usd: ledger.reserved.as_dollars(),
            remaining_usd: ledger.left(cap).as_dollars(),
            by_day: ledger.by_day.into_iter().map(|(day, cost)| (day, cost.as_dollars())).collect(),
            by_role: ledger.by_role.into_iter().map(|(role, cost)| (role, cost.as_dollars())).collect(),
        }
    }
}
