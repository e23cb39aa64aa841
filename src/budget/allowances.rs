//! What a tenant's operators have allowed its groups and people: standing approvals and monthly budgets.

use squad_ports::{RunId, Timestamp};

use super::{Claim, Holder, Revocation, Spender, StandingApproval, StandingStatus, Usd};
use crate::{Error, Person};

/// Every change to a run reads them all.
const MAX_STANDING: usize = 200;
const MAX_BUDGETS: usize = 1_000;

/// Each list has the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Allowances {
    pub standing: Vec<StandingApproval>,
    pub budgets: Vec<Budget>,
}

/// A cap on each UTC calendar month. A group's is one sum for all of its members.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Budget {
    pub holder: Holder,
    pub month: Usd,
    pub by: Person,
    pub at: Timestamp,
}

impl Budget {
    /// For a message, which must name no person.
    pub(crate) fn label(&self) -> String {
        match &self.holder {
            Holder::Group(group) => format!("the budget of the group {group}"),
            Holder::Subject(_) => "the requester's own budget".into(),
        }
    }
}

impl Allowances {
    pub(crate) fn budgets_of<'a>(&'a self, spender: &'a Spender) -> impl Iterator<Item = &'a Budget> {
        self.budgets.iter().filter(|budget| budget.holder.covers(spender))
    }

    pub(crate) fn standing(&self, id: &str) -> Option<&StandingApproval> {
        self.standing.iter().find(|standing| standing.id == id)
    }

    pub(crate) fn standing_mut(&mut self, id: &str) -> Option<&mut StandingApproval> {
        self.standing.iter_mut().find(|standing| standing.id.eq_ignore_ascii_case(id))
    }

    /// Notes the `claim` that `run` has on the standing approval with that id, in place of any that it had.
    pub(crate) fn track(&mut self, run: RunId, claim: Option<(&str, Claim)>) {
        for standing in &mut self.standing {
            match claim.filter(|(id, _)| *id == standing.id) {
                Some((_, claim)) => standing.under_way.insert(run, claim),
                None => standing.under_way.remove(&run),
            };
        }
    }

    /// In a full list, the oldest that has ended gives way. The audit still tells of it.
    pub(crate) fn grant(&mut self, new: StandingApproval) -> Result<(), Error> {
        if self.standing.len() >= MAX_STANDING {
            let ended = self.standing.iter().position(|old| old.status(new.at) != StandingStatus::Active);
            let why = format!("a tenant has at most {MAX_STANDING} standing approvals in force; revoke one");
            self.standing.remove(ended.ok_or_else(|| Error::refused("too_many_allowances", why))?);
        }
        self.standing.push(new);
        Ok(())
    }

    /// The first revocation stands.
    pub(crate) fn revoke(&mut self, id: &str, revocation: Revocation) -> Result<&StandingApproval, Error> {
        let standing =
            self.standing_mut(id.trim()).ok_or(Error::NoAllowance("standing approval with that id"))?;
        standing.revocation.get_or_insert(revocation);
        Ok(standing)
    }

    /// It replaces any that its holder has.
    pub(crate) fn set_budget(&mut self, new: Budget) -> Result<(), Error> {
        self.budgets.retain(|old| old.holder != new.holder);
        if self.budgets.len() >= MAX_BUDGETS {
            let why = format!("a tenant has at most {MAX_BUDGETS} budgets; revoke one");
            return Err(Error::refused("too_many_allowances", why));
        }
        self.budgets.push(new);
        Ok(())
    }

    pub(crate) fn remove_budget(&mut self, holder: &Holder) -> Result<Budget, Error> {
        let place = self.budgets.iter().position(|budget| budget.holder == *holder);
        Ok(self.budgets.remove(place.ok_or(Error::NoAllowance("budget for that group or subject"))?))
    }
}
