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

    /// Records `decision` unless the hold has one already, and returns the one that stands.
    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError>;

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError>;
}

/// Why a notice did not arrive. It is logged, so it holds no secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Undelivered(String);

impl Undelivered {
    pub fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}

/// One hold of one run. A run that is held again needs a new decision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HoldId {
    pub tenant: TenantId,
    pub run: RunId,
    pub number: u32,
}

/// What may be said of a hold outside the service. It has no place for caller text.
#[derive(Debug, Clone, PartialEq)]
pub struct HoldNotice {
    pub hold: HoldId,
    pub tool: String,
    pub steps: usize,
    pub worst_case_usd: f64,
    pub expires_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub ruling: Ruling,
    /// The subject who decided.
    pub by: String,
    /// Their name, for people to read.
    #[serde(rename = "byName", skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    pub at: Timestamp,
    pub comment: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Approve,
    Reject,
}
