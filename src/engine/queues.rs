//! How much work waits, as the store has it, and so the same from every process.

use std::{sync::Arc, time::Duration};

use squad_ports::{Clock, TenantId};

use crate::{Error, run::Outcome, storage::Storage};

pub struct Queues {
    pub(super) storage: Arc<Storage>,
    pub(super) clock: Arc<dyn Clock>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct QueueDepths {
    /// At the gate.
    pub held: usize,
    /// Approved, and waiting for a slot or a driver.
    pub queued: usize,
    pub driven: usize,
    pub oldest_hold: Duration,
    pub longest_queued: Duration,
}

impl Queues {
    pub async fn of(&self, tenant: &TenantId) -> Result<QueueDepths, Error> {
        let mut depths = QueueDepths::default();
        self.count(tenant, &mut depths).await.map(|()| depths)
    }

    /// Summed over the tenants, so that it tells nothing of any one.
    pub async fn of_all_tenants(&self) -> Result<QueueDepths, Error> {
        let mut depths = QueueDepths::default();
        for tenant in self.storage.tenants().await? {
            self.count(&tenant, &mut depths).await?;
        }
        Ok(depths)
    }

    async fn count(&self, tenant: &TenantId, depths: &mut QueueDepths) -> Result<(), Error> {
        let runs = self.storage.runs(tenant);
        let now = self.clock.now();
        let age = |since| Duration::try_from(now.duration_since(since)).unwrap_or_default();
        for outcome in [Outcome::Held, Outcome::Running] {
            let mut headers = runs.newest_first(Some(outcome), None, usize::MAX);
            while let Some(header) = headers.next().await? {
                if let Some(since) = header.held_since().filter(|_| !header.hold_has_expired(now)) {
                    depths.held += 1;
                    depths.oldest_hold = depths.oldest_hold.max(age(since));
                } else if header.needs_driver(now) {
                    depths.queued += 1;
                    depths.longest_queued = depths.longest_queued.max(age(header.updated_at));
                } else {
                    depths.driven += usize::from(header.activity().is_some());
                }
            }
        }
        Ok(())
    }
}
