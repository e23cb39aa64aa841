use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::Usd;

/// Who did what to a run, and when. Written with the change itself, and never altered.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEvent {
    pub run: RunId,
    pub action: Action,
    pub by: String,
    /// What their token called them at the time.
    pub by_name: Option<String>,
    pub at: Timestamp,
    pub comment: Option<String>,
    /// The sum that was put to an operator, or that they approved.
    pub worst_case: Option<Usd>,
    /// What they were told that it would probably cost.
    pub expected: Option<Usd>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Held,
    Approved,
    Rejected,
    Expired,
    Continued,
    Cancelled,
    Retried,
}
