//! Every back-off in the core, side by side.

use std::time::Duration;

use squad_ports::{Backoff, Clock, StoreError};

use crate::Error;

const fn backoff(first_ms: u64, longest_ms: u64, tries: u32) -> Backoff {
    Backoff::new(Duration::from_millis(first_ms), Duration::from_millis(longest_ms), tries)
}

/// Every lost race means that another writer got through, so only absurd contention uses this up.
const LOST_RACE: Backoff = backoff(2, 32, 400);
/// A caller is waiting.
pub(crate) const STORE_HICCUP: Backoff = backoff(100, 200, 3);
/// About a minute, for a command that has nothing in hand to lose.
pub(crate) const SHORT_STORE_OUTAGE: Backoff = backoff(250, 4_000, 16);
/// About 15 minutes, for a process that holds paid answers or undelivered notices.
pub(crate) const LONG_STORE_OUTAGE: Backoff = backoff(500, 1_000, 720);

/// A busy provider, whose refusals cost nothing.
pub(crate) const BUSY_MODEL: Backoff = backoff(500, 2_000, 4);
/// About a minute, which is how long most rate limits take to lift.
pub(crate) const RATE_LIMIT: Backoff = backoff(500, 20_000, 8);
/// Replies that break off, each of which is charged in full.
pub(crate) const LOST_REPLY: Backoff = backoff(500, 500, 2);

/// The tries of the process that takes a notice from the outbox.
pub(crate) const DELIVERY: Backoff = backoff(2_000, 4_000, 3);
/// How long that process has the notice to itself before any may take it again.
pub(crate) const REDELIVERY: Backoff = backoff(60_000, 3_600_000, u32::MAX);

/// Repeats `work` while the store does not answer. It must be safe to repeat, since a commit that fails may have landed.
pub(crate) async fn through_outage<T, F: Future<Output = Result<T, Error>>>(
    clock: &dyn Clock,
    backoff: Backoff,
    work: impl Fn() -> F,
) -> Result<T, Error> {
    let mut pauses = backoff.pauses();
    loop {
        match work().await {
            Err(error) if error.is_outage() => clock.sleep(pauses.next().ok_or(error)?).await,
            result => return result,
        }
    }
}

/// Repeats `change`, which reads and then commits, for as long as another writer gets there first.
pub(crate) async fn through_lost_races<T, F: Future<Output = Result<T, Error>>>(
    clock: &dyn Clock,
    change: impl Fn() -> F,
) -> Result<T, Error> {
    let contended = || StoreError::Unavailable("too many writers are competing for these records".into());
    let mut pauses = LOST_RACE.pauses();
    loop {
        match change().await {
            Err(Error::Store(StoreError::Conflict)) => {
                clock.sleep(pauses.next().ok_or_else(contended)?).await
            }
            result => return result,
        }
    }
}
