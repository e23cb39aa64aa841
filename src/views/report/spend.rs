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
    pub by_model: BTreeMap<String, f64>,
    /// By subject.
    pub by_person: BTreeMap<String, f64>,
    /// What their tokens called those subjects.
    pub names: BTreeMap<String, String>,
    pub by_group: BTreeMap<String, f64>,
    /// What earlier releases spent, which no model, person or group has.
    pub unattributed_usd: f64,
}

impl SpendReport {
    pub fn new(month: Month, ledger: Ledger, cap: Usd) -> Self {
        Self {
            month,
            ceiling_usd: cap.as_dollars(),
            spent_usd: ledger.spent.as_dollars(),
            reserved_usd: ledger.reserved.as_dollars(),
            remaining_usd: ledger.left(cap).as_dollars(),
            unattributed_usd: (ledger.spent - ledger.by_person.values().copied().sum()).as_dollars(),
            by_day: in_dollars(ledger.by_day),
            by_role: in_dollars(ledger.by_role),
            by_model: in_dollars(ledger.by_model),
            by_person: in_dollars(ledger.by_person),
            names: ledger.names,
            by_group: in_dollars(ledger.by_group),
        }
    }
}

fn in_dollars<K: Ord>(sums: BTreeMap<K, Usd>) -> BTreeMap<K, f64> {
    sums.into_iter().map(|(key, sum)| (key, sum.as_dollars())).collect()
}
