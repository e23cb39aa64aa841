use std::sync::Arc;

use squad_ports::TenantId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Keyed;

/// Shares something scarce. A tenant first waits for room in its own share, so a long queue delays only itself.
pub struct FairQueue {
    total: Arc<Semaphore>,
    shares: Keyed<TenantId, Semaphore>,
    share: usize,
}

/// Gives its units back when it is dropped.
#[derive(Debug)]
pub struct Permit {
    of_share: OwnedSemaphorePermit,
    of_total: OwnedSemaphorePermit,
}

impl Permit {
    /// Gives back all but `units`.
    pub fn shrunk_to(mut self, units: usize) -> Self {
        for permit in [&mut self.of_share, &mut self.of_total] {
            drop(permit.split(permit.num_permits().saturating_sub(units)));
        }
        self
    }
}

impl FairQueue {
    /// Of `total` units, one tenant can have `share` at once.
    pub fn new(total: usize, share: usize) -> Self {
        Self { total: Arc::new(Semaphore::new(total)), shares: Keyed::default(), share }
    }

    /// For work that keeps a processor busy. One tenant never has them all.
    pub(crate) fn of_cores(cores: usize) -> Self {
        let total = cores.max(2);
        Self::new(total, total / 2)
    }

    /// `units` must fit one share.
    pub async fn acquire(&self, tenant: &TenantId, units: u32) -> Permit {
        let take =
            async |from: Arc<Semaphore>| from.acquire_many_owned(units).await.expect("it is never closed");
        let share = self.shares.get_or_make(tenant, || Semaphore::new(self.share));
        Permit { of_share: take(share).await, of_total: take(self.total.clone()).await }
    }

    /// One unit, if there is one to be had at once.
    pub fn try_acquire(&self, tenant: &TenantId) -> Option<Permit> {
        let share = self.shares.get_or_make(tenant, || Semaphore::new(self.share));
        Some(Permit {
            of_share: share.try_acquire_owned().ok()?,
            of_total: self.total.clone().try_acquire_owned().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_tenant_never_has_every_core() {
        let [greedy, other] = ["greedy", "other"].map(|name| name.parse::<TenantId>().unwrap());
        for cores in [1, 2, 3, 16] {
            let queue = FairQueue::of_cores(cores);
            let taken: Vec<Permit> = std::iter::from_fn(|| queue.try_acquire(&greedy)).collect();
            assert!(!taken.is_empty() && queue.try_acquire(&other).is_some(), "of {cores} cores");

            drop(taken);
            assert!(queue.try_acquire(&greedy).is_some());
        }
    }
}
