use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;

/// The only source of time, so that tests can run a week in a moment.
#[async_trait]
pub trait Clock: Send + Sync {
    /// Processes that share a store should agree on it, since leases go by it.
    fn now(&self) -> Timestamp;

    /// Returns once [`now`](Self::now) has moved on by at least `duration`.
    async fn sleep(&self, duration: Duration);
}
