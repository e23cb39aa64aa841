//! Whether a run's next call fits every sum that binds it.

use crate::{
    Denial, Policy, Usd,
    budget::{Budget, Month, StandingStatus},
    run::{Draft, FailureCode},
};

pub(super) enum Shortfall {
    /// It may fit once the calls in flight have settled.
    ForNow(FailureCode, Denial),
    ForGood(FailureCode, Denial),
    /// It is past what was approved, for this reason.
    Unapproved(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Cap {
    pub limit: Usd,
    pub spent: Usd,
    reserved: Usd,
}

impl Cap {
    pub(super) fn left(self) -> Usd {
        self.limit - self.spent - self.reserved
    }

    /// `denial` gets what is left.
    fn fits(self, needed: Usd, code: FailureCode, denial: impl Fn(Usd) -> Denial) -> Result<(), Shortfall> {
        let Self { limit, spent, reserved } = self;
        // A cap of zero shuts the service, even for a model that costs nothing.
        if limit == Usd::ZERO || spent + needed > limit {
            Err(Shortfall::ForGood(code, denial(limit - spent)))
        } else if spent + reserved + needed > limit {
            Err(Shortfall::ForNow(code, denial(self.left())))
        } else {
            Ok(())
        }
    }
}

/// The budgets of the run's requester for this month, each with what a message calls it.
pub(super) fn budget_caps(draft: &Draft) -> Vec<(String, Cap)> {
    let ledger = draft.ledgers.get(&Month::of(draft.now));
    let cap = |budget: &Budget| {
        let used = ledger.map(|ledger| (ledger.spent_by(&budget.holder), ledger.reserved_by(&budget.holder)));
        let (spent, reserved) = used.unwrap_or_default();
        (budget.label(), Cap { limit: budget.month, spent, reserved })
    };
    draft.allowances.budgets_of(&draft.run.header.spender()).map(cap).collect()
}

pub(super) fn require_funds(draft: &mut Draft, needed: Usd, policy: &Policy) -> Result<(), Shortfall> {
    let names = policy.setting_names;
    let ledger = draft.ledger(draft.now);
    let month = Cap { limit: policy.caps.month, spent: ledger.spent, reserved: ledger.reserved };
    let header = &draft.run.header;
    let run = Cap { limit: policy.caps.run, spent: header.usage.cost, reserved: header.reserved() };
    if header.gate.as_ref().is_some_and(|gate| run.spent + run.reserved + needed > gate.quote.worst_case) {
        return Err(Shortfall::Unapproved("its next call could pass the sum that was approved"));
    }
    let mut checks = vec![
        fits_standing(draft, needed),
        run.fits(needed, FailureCode::RunCeiling, |left| Denial::RunCeiling {
            needed,
            left,
            setting: names.run_ceiling,
        }),
        month.fits(needed, FailureCode::MonthCeiling, |left| Denial::MonthSpent {
            needed,
            left,
            setting: names.month_ceiling,
        }),
    ];
    checks.extend(budget_caps(draft).into_iter().map(|(budget, cap)| {
        cap.fits(needed, FailureCode::MonthCeiling, |left| Denial::BudgetSpent {
            needed,
            left,
            budget: budget.clone(),
        })
    }));
    checks.into_iter().collect()
}

fn fits_standing(draft: &Draft, needed: Usd) -> Result<(), Shortfall> {
    let header = &draft.run.header;
    let Some(id) = header.standing() else { return Ok(()) };
    let standing = draft.allowances.standing(id).filter(|it| it.status(draft.now) == StandingStatus::Active);
    let standing =
        standing.ok_or(Shortfall::Unapproved("its standing approval has expired or was revoked"))?;
    let reserved = standing.reserved_besides(Some(header.id)) + header.reserved();
    let total = Cap { limit: standing.grant.total, spent: standing.spent, reserved };
    match total.fits(needed, FailureCode::MonthCeiling, |left| Denial::StandingReserved { needed, left }) {
        Err(Shortfall::ForGood(..)) => {
            Err(Shortfall::Unapproved("its next call could pass the total of its standing approval"))
        }
        fits => fits,
    }
}
