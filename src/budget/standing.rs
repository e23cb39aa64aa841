//! An operator's approval, given beforehand for the runs of a group or a person.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use squad_ports::{RunId, Timestamp};
use uuid::Uuid;

use super::{Caps, Holder, Spender, Usd};
use crate::{Caller, Error, Person, Policy};

/// What an operator allows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grant {
    pub holder: Holder,
    /// The approved sum of each run that it releases.
    pub max_run: Usd,
    /// Over all of them.
    pub total: Usd,
    pub expires_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StandingApproval {
    pub id: String,
    pub grant: Grant,
    pub by: Person,
    /// It was granted straight on the store, where anyone can take any name.
    pub is_local: bool,
    pub at: Timestamp,
    pub comment: Option<String>,
    pub revocation: Option<Revocation>,
    pub released: u64,
    pub spent: Usd,
    pub under_way: BTreeMap<RunId, Claim>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revocation {
    pub by: Person,
    pub at: Timestamp,
}

/// What one running run has of the total.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim {
    /// The worst cases of its calls in flight.
    pub reserved: Usd,
    /// What it will probably need from here on.
    pub expected: Usd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StandingStatus {
    Active,
    Expired,
    Revoked,
}

impl Grant {
    /// A day with no time ends with that day, in UTC.
    pub fn expiry(text: &str) -> Result<Timestamp, Error> {
        crate::text::day_or_time("the expiry", text, "23:59:59")
    }
}

impl StandingApproval {
    pub(crate) fn new(
        grant: Grant,
        operator: &Caller,
        comment: Option<String>,
        policy: &Policy,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let is_their_own = grant.holder == Holder::Subject(operator.person().subject.clone());
        if policy.second_approver && (operator.is_local() || is_their_own) {
            return Err(Error::SecondGranterRequired);
        }
        if grant.max_run == Usd::ZERO || grant.total == Usd::ZERO {
            return Err(Error::Invalid("the sum for one run and the total must both be above zero".into()));
        }
        if grant.expires_at <= now {
            return Err(Error::Invalid(format!("the expiry, {}, has passed", grant.expires_at)));
        }
        Ok(Self {
            id: format!("S-{:.12}", Uuid::new_v4().simple().to_string()),
            grant,
            by: operator.person().clone(),
            is_local: operator.is_local(),
            at: now,
            comment,
            revocation: None,
            released: 0,
            spent: Usd::ZERO,
            under_way: BTreeMap::new(),
        })
    }

    pub fn status(&self, now: Timestamp) -> StandingStatus {
        match self.revocation {
            Some(_) => StandingStatus::Revoked,
            None if self.grant.expires_at <= now => StandingStatus::Expired,
            None => StandingStatus::Active,
        }
    }

    /// Whether it releases a run that is `expected` to cost so much, beside those that it has released already.
    pub(crate) fn releases(&self, spender: &Spender, expected: Usd, policy: &Policy, now: Timestamp) -> bool {
        let may_be_requester = self.is_local || self.by.subject == spender.subject;
        let claimed: Usd = self.under_way.values().map(|claim| claim.reserved.max(claim.expected)).sum();
        self.status(now) == StandingStatus::Active
            && self.grant.holder.covers(spender)
            && !(policy.second_approver && may_be_requester)
            && expected <= self.grant.max_run
            && self.spent + claimed + expected <= self.grant.total
            // On a model that costs nothing, no sum would bound the queue.
            && self.under_way.len() < Caps::HELD_RUNS
    }

    pub fn reserved_besides(&self, run: Option<RunId>) -> Usd {
        self.under_way.iter().filter(|(other, _)| Some(**other) != run).map(|(_, claim)| claim.reserved).sum()
    }
}

impl fmt::Display for StandingStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Active => "active",
            Self::Expired => "expired",
            Self::Revoked => "revoked",
        })
    }
}
