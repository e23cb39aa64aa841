//! Money and capacity. Every attempt at a call reserves its worst case first and settles after.

mod allowances;
mod holder;
mod ledger;
mod money;
mod occupancy;
mod standing;
pub mod tokens;

pub use allowances::{Allowances, Budget};
pub use holder::{Holder, Spender};
pub(crate) use ledger::Charge;
pub use ledger::{Ledger, Month, Reservation};
pub use money::{Prices, Usage, Usd};
pub use occupancy::Occupancy;
pub use standing::{Claim, Grant, Revocation, StandingApproval, StandingStatus};

/// The limits that an operator sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caps {
    /// Per tenant and UTC calendar month.
    pub month: Usd,
    pub run: Usd,
    /// Runs of one tenant that are driven at once.
    pub concurrency: u32,
    /// Of the tenant's [`HELD_RUNS`](Self::HELD_RUNS), how many one remote caller may have.
    pub held_by_one: usize,
}

impl Caps {
    /// Runs of one tenant that wait for approval at once.
    pub const HELD_RUNS: usize = 100;
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            month: Usd::dollars(500.0),
            run: Usd::dollars(25.0),
            concurrency: 4,
            held_by_one: Self::HELD_RUNS / 2,
        }
    }
}
