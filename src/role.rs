//! Role keys, and the roles that the rules know by name.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

/// A job in the squad, such as `cost-manager`. The roster says who does it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Role(Cow<'static, str>);

impl Role {
    pub const COORDINATOR: Self = Self::known("coordinator");
    pub const SCRIBE: Self = Self::known("scribe");
    pub const INTAKE_VALIDATOR: Self = Self::known("intake-validator");
    pub const RESEARCHER: Self = Self::known("researcher");
    pub const LEAD: Self = Self::known("lead");
    pub const TESTER: Self = Self::known("tester");
    pub const PRODUCT_OWNER: Self = Self::known("product-owner");
    pub const RAI: Self = Self::known("rai");
    pub const SECURITY: Self = Self::known("security");
    pub const SUPPLY_CHAIN: Self = Self::known("supply-chain");
    pub const CHALLENGER: Self = Self::known("challenger");

    /// Those who have a part of their own in a full run, and so are no specialists.
    pub const STANDING: [Self; 6] =
        [Self::COORDINATOR, Self::SCRIBE, Self::RESEARCHER, Self::LEAD, Self::TESTER, Self::PRODUCT_OWNER];

    /// Those who sit on a council unless the board or the routing table names others, in seat order.
    pub const COUNCIL: [Self; 4] =
        [Self::known("architect"), Self::SECURITY, Self::known("cost-manager"), Self::PRODUCT_OWNER];

    /// Those who write a deliverable when a profile holds two or more of them.
    pub const DELIVERING: [Self; 7] = [
        Self::known("analyst"),
        Self::PRODUCT_OWNER,
        Self::known("designer"),
        Self::known("experimenter"),
        Self::known("presenter"),
        Self::known("technical-writer"),
        Self::known("data-scientist"),
    ];

    const fn known(key: &'static str) -> Self {
        Self(Cow::Borrowed(key))
    }

    /// The key for `name`: lower case, with a hyphen between words.
    pub fn new(name: &str) -> Self {
        let words: Vec<&str> =
            name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self(words.join("-").to_lowercase().into())
    }

    /// In a federated run, such as `payments.security`.
    pub(crate) fn of_team(&self, team: &str) -> Self {
        Self(format!("{team}.{self}").into())
    }

    pub fn team(&self) -> Option<&str> {
        self.0.rsplit_once('.').map(|(team, _)| team)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the role changes things in the world. The server never runs one.
    pub fn executes(&self) -> bool {
        matches!(self.as_str(), "developer" | "deployer" | "backlog-executor")
    }

    /// Whether it is a specialist's, who can be asked for advice.
    pub fn advises(&self) -> bool {
        !self.executes() && !Self::STANDING.contains(self) && *self != Self::INTAKE_VALIDATOR
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
