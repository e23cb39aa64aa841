use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::{
    Usd,
    council::Verdict,
    run::{Action, AuditEvent},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    pub run_id: RunId,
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
}

impl From<AuditEvent> for AuditReport {
    fn from(
        AuditEvent { run, action, by, by_name, at, comment, worst_case, expected, verdict, conditions }: AuditEvent,
    ) -> Self {
        Self {
            run_id: run,
            action,
            by,
            by_name,
            at,
            comment,
            worst_case_usd: worst_case.map(Usd::as_dollars),
            expected_usd: expected.map(Usd::as_dollars),
            verdict,
            conditions,
        }
    }
}
