use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{RunId, StoreError, TenantId};

/// How people learn of a held run, and where their decision on it is kept.
#[async_trait]
pub trait ApprovalChannel: Send + Sync {
    /// Tells approvers of a hold. It returns promptly, and a failure is the
    /// channel's to log: the run is held either way.
    async fn announce(&self, notice: &HoldNotice);

    /// Tries once to tell approvers. Until it succeeds it is called again while the hold lasts, by any
    /// process on the store, so a notice may arrive twice. By default it is [`announce`](Self::announce).
    async fn deliver(&self, notice: &HoldNotice) -> Result<(), Undelivered> {
        self.announce(notice).await;
        Ok(())
    }

    /// The same, with what the run is likely to cost. This is the one that the squad calls; by default it is
    /// [`deliver`](Self::deliver).
    async fn deliver_with(&self, notice: &HoldNotice, _outlook: &HoldOutlook) -> Result<(), Undelivered> {
        self.deliver(notice).await
    }

    /// Records `decision` unless the hold has one already, and returns the one that stands.
    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError>;

    /// The one that stands, or `None` while the hold waits.
    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError>;
}

/// Why a notice did not arrive. It is logged, so it holds no secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Undelivered(String);

impl Undelivered {
    /// `why` is the cause, such as the status that a server answered.
    pub fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}

/// One hold of one run. A run that is held again needs a new decision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HoldId {
    /// Only its operators may decide.
    pub tenant: TenantId,
    /// The run that waits.
    pub run: RunId,
    /// Counts the run's holds, from 1.
    pub number: u32,
}

/// What may be said of a hold outside the service. It has no place for caller text.
#[derive(Debug, Clone, PartialEq)]
pub struct HoldNotice {
    /// The same in every repeat of the notice, so a receiver can drop those.
    pub hold: HoldId,
    /// The tool that started the run.
    pub tool: String,
    /// How many the plan has.
    pub steps: usize,
    /// The sum that an approval allows.
    pub worst_case_usd: f64,
    /// When the run is cancelled if nobody has decided.
    pub expires_at: Timestamp,
}

/// How a held run is likely to go. Like its notice, it has no caller text.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct HoldOutlook {
    /// From token counts and the usual length of answers.
    pub expected_usd: Option<f64>,
    /// Of a ceiling or a window that may stop the run part of the way.
    pub warning: Option<String>,
}

/// A person's answer to one hold. It is never changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// Whether the run goes on.
    pub ruling: Ruling,
    /// The subject who decided.
    pub by: String,
    /// Their name, for people to read.
    #[serde(rename = "byName", skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    /// When it was made, which may be before it takes effect.
    pub at: Timestamp,
    /// Kept in the audit.
    pub comment: Option<String>,
}

/// What can be decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    /// The run may go on, on the terms of this hold.
    Approve,
    /// The run ends, and makes no further call.
    Reject,
}
