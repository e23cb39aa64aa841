use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The unit of isolation: every record belongs to exactly one tenant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct TenantId(String);

/// The text cannot be a [`TenantId`].
#[derive(Debug, thiserror::Error)]
#[error("a tenant id is 1 to {} bytes with no control characters", TenantId::MAX_BYTES)]
pub struct InvalidTenant;

impl TenantId {
    /// The longest id, in UTF-8.
    pub const MAX_BYTES: usize = 128;

    /// The tenant of the terminal, of stdio and of the local trial.
    pub fn local() -> Self {
        Self("local".into())
    }

    /// The id as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for TenantId {
    type Error = InvalidTenant;

    fn try_from(text: String) -> Result<Self, InvalidTenant> {
        let fits = (1..=Self::MAX_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        fits.then_some(Self(text)).ok_or(InvalidTenant)
    }
}

impl FromStr for TenantId {
    type Err = InvalidTenant;

    fn from_str(text: &str) -> Result<Self, InvalidTenant> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for TenantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Names a run. Knowing it grants nothing: the run's tenant does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(Uuid);

/// The text cannot be a [`RunId`].
#[derive(Debug, thiserror::Error)]
#[error("a run id is a UUID, as printed when the run started")]
pub struct InvalidRunId;

impl RunId {
    /// One that no other run has.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

impl From<Uuid> for RunId {
    fn from(id: Uuid) -> Self {
        Self(id)
    }
}

impl FromStr for RunId {
    type Err = InvalidRunId;

    fn from_str(text: &str) -> Result<Self, InvalidRunId> {
        text.trim().parse().map(Self).map_err(|_| InvalidRunId)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
