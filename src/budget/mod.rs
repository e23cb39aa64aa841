//! Money and capacity. Every attempt at a call reserves its worst case first and settles after.

mod ledger;
mod money;
mod occupancy;
pub mod tokens;

pub use ledger::{Ledger, Month};
pub use money::{Prices, Usage, Usd};
pub use occupancy::Occupancy;

/// The limits that an operator sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caps {
    /// Per tenant and UTC calendar month.
    pub month: Usd,
    pub run: Usd,
    /// Runs of one tenant that are driven at once.
    pub concurrency: u32,
}

impl Caps {
    /// Runs of one tenant that wait for approval at once.
    pub const HELD_RUNS: usize = 100;
}

impl Default for Caps {
    fn default() -> Self {
        Self { month: Usd::dollars(500.0), run: Usd::dollars(25.0), concurrency: 4 }
    }
}
