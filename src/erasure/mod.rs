//! Removing one person's text and name from a tenant's records. The sums stay.

mod redaction;
mod service;

use serde::Serialize;
pub use service::Erasure;
use squad_ports::{RunId, TenantId};

use crate::views::report::UnreadableRecord;

/// What an erasure did, or in a dry run would do.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ErasureReport {
    pub tenant: TenantId,
    pub subject: String,
    pub removed: Removed,
    pub redacted: Redacted,
    /// Runs of others whose signed statement held the person's name or words.
    pub signed_again: Vec<RunId>,
    pub signature_removed: Vec<RunId>,
    /// The person's spend, which is now booked to nobody.
    pub kept_usd: f64,
    /// How many notes, workflows, teams and messages do not say who wrote them, and so were left.
    pub unattributed: usize,
    /// The records, all written by others, in which the subject or a name from their tokens still stands.
    pub mentioned_in: Vec<String>,
    /// These could not be looked at.
    pub unreadable: Vec<UnreadableRecord>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Removed {
    pub runs: usize,
    pub notes: usize,
    pub workflows: usize,
    pub conversations: usize,
    pub decks: usize,
}

/// Records that stay, without the person's name and words.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Redacted {
    pub runs_of_others: usize,
    pub audit_events: usize,
    pub decisions: usize,
    pub notes: usize,
    pub messages: usize,
    pub teams: usize,
    /// Standing approvals and budgets.
    pub allowances: usize,
    pub months_of_spend: usize,
}

impl ErasureReport {
    pub fn found_nothing(&self) -> bool {
        self.removed == Removed::default() && self.redacted == Redacted::default()
    }
}
