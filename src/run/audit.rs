use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::{
    Person, Usd,
    budget::{Grant, Holder},
    council::Verdict,
    decision::Resolution,
};

/// Who did what, and when. It is written with the change itself, and only an erasure alters it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEvent {
    /// `None` for a change to the tenant's allowances, and for an erasure.
    pub run: Option<RunId>,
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
    /// The id of the standing approval that it granted, used or revoked.
    pub standing: Option<String>,
    /// The terms of one that it granted.
    pub grant: Option<Grant>,
    /// The one that it set or revoked, with its sum for a month.
    pub budget: Option<(Holder, Usd)>,
}

impl AuditEvent {
    pub(crate) fn new(action: Action, by: &Person, at: Timestamp, comment: Option<String>) -> Self {
        Self {
            run: None,
            action,
            by: by.subject.clone(),
            by_name: by.name.clone(),
            at,
            comment,
            worst_case: None,
            expected: None,
            verdict: None,
            conditions: Vec::new(),
            standing: None,
            grant: None,
            budget: None,
        }
    }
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
    /// A standing approval was given.
    Granted,
    Budgeted,
    /// A standing approval or a budget was ended.
    Revoked,
    /// A person's text and name were removed.
    Erased,
}

impl From<Resolution> for Action {
    fn from(resolution: Resolution) -> Self {
        match resolution {
            Resolution::Fixed => Self::Fixed,
            Resolution::Waived => Self::Waived,
        }
    }
}
