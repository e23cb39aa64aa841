use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::{Usd, council::Verdict, decision::Resolution};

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
    /// The one that was given, if that is the event.
    pub verdict: Option<Verdict>,
    /// The ids of the conditions that it opened, closed or waived.
    pub conditions: Vec<String>,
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
    /// The council or the review came to its verdict.
    Decided,
    Fixed,
    Waived,
}

impl From<Resolution> for Action {
    fn from(resolution: Resolution) -> Self {
        match resolution {
            Resolution::Fixed => Self::Fixed,
            Resolution::Waived => Self::Waived,
        }
    }
}
