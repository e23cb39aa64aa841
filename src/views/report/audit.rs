use serde::Serialize;
use squad_ports::Timestamp;
use uuid::Uuid;

use super::GrantReport;
use crate::{
    Usd,
    budget::Holder,
    council::Verdict,
    run::{Action, AuditEvent},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    /// All zeros for an event of no run, since clients rely on the key.
    pub run_id: String,
    pub action: Action,
    pub by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The ids of those that the event opened, closed or waived.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing_id: Option<String>,
    #[serde(flatten)]
    pub grant: Option<GrantReport>,
    /// Whose budget it set or revoked.
    #[serde(flatten)]
    pub holder: Option<Holder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub month_usd: Option<f64>,
}

impl From<AuditEvent> for AuditReport {
    fn from(event: AuditEvent) -> Self {
        let AuditEvent {
            run,
            action,
            by,
            by_name,
            at,
            comment,
            worst_case,
            expected,
            verdict,
            conditions,
            standing,
            grant,
            budget,
        } = event;
        let (holder, month) = budget.unzip();
        Self {
            run_id: run.map_or(Uuid::nil().to_string(), |run| run.to_string()),
            action,
            by,
            by_name,
            at,
            comment,
            worst_case_usd: worst_case.map(Usd::as_dollars),
            expected_usd: expected.map(Usd::as_dollars),
            verdict,
            conditions,
            standing_id: standing,
            grant: grant.map(GrantReport::from),
            holder,
            month_usd: month.map(Usd::as_dollars),
        }
    }
}
