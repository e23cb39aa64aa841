//! Finds the runs that nobody drives, and the notices that nobody has delivered.

use std::{sync::Arc, time::Duration};

use squad_ports::{Clock, Flaw, Partition, TenantId};

use super::{cleaner::Cleaner, drivers::Drivers, holds::Holds, outbox::Outbox};
use crate::{
    Error, retry,
    run::Hint,
    storage::{Storage, keys},
    sync::Shutdown,
};

/// A younger hint may belong to a change that has not landed yet.
const HINT_GRACE: Duration = Duration::from_secs(600);
/// The least time between two sweeps, however many runs end.
const SWEEP_SPACING: Duration = Duration::from_millis(200);
const DRAIN_INTERVAL: Duration = Duration::from_secs(1);

pub struct Worker {
    pub(super) storage: Arc<Storage>,
    pub(super) holds: Arc<Holds>,
    pub(super) drivers: Arc<Drivers>,
    pub(super) outbox: Arc<Outbox>,
    pub(super) cleaner: Arc<Cleaner>,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) shutdown: Shutdown,
}

impl Worker {
    /// Sweeps every `interval`, and soon after a slot comes free, until the process stops.
    pub(crate) async fn sweep_every(&self, interval: Duration) {
        loop {
            if let Err(error) = self.sweep().await {
                tracing::warn!(%error, "the sweep for due runs failed");
            }
            let slot_freed = async {
                self.drivers.live.left.notified().await;
                self.clock.sleep(SWEEP_SPACING).await;
            };
            tokio::select! {
                () = self.clock.sleep(interval) => {}
                () = slot_freed => {}
                () = self.shutdown.begun.cancelled() => return,
            }
        }
    }

    /// Drives every due run until none is left that this process can take.
    pub(crate) async fn drain(&self) -> Result<(), Error> {
        self.drivers.calls.models.providers()?;
        while !self.shutdown.begun.is_cancelled() {
            let was_idle = self.drivers.live.is_empty();
            let sweep = retry::through_outage(&*self.clock, retry::SHORT_STORE_OUTAGE, || self.sweep());
            let Some(swept) = self.shutdown.begun.run_until_cancelled(sweep).await else { break };
            let is_idle = self.drivers.live.is_empty();
            match swept {
                Ok(0) if was_idle && is_idle => break,
                Ok(_) => {}
                Err(error) if is_idle => return Err(error),
                Err(error) => tracing::warn!(%error, "the sweep for due runs failed"),
            }
            tokio::select! {
                () = self.drivers.live.left.notified() => {}
                () = self.clock.sleep(DRAIN_INTERVAL) => {}
            }
        }
        Ok(())
    }

    /// Follows every hint, and returns how many runs it moved on. It reads no finished run's texts.
    pub async fn sweep(&self) -> Result<usize, Error> {
        let mut hints = self.storage.system().walk(&keys::hints());
        let mut moved = 0;
        let mut outage = None;
        while let Some(entry) = hints.next().await? {
            let followed = match entry {
                Ok(hint) => self.follow(&hint.value).await,
                Err(bad) => {
                    // The hourly pass gives its run a new one.
                    if bad.flaw == Flaw::Damaged {
                        self.cleaner.remove(Partition::System, bad.key.clone());
                    }
                    Err(bad.into_error().into())
                }
            };
            // One tenant's trouble must not stall the others.
            match followed {
                Ok(has_moved) => moved += usize::from(has_moved),
                Err(error) if error.is_outage() => outage = Some(error),
                Err(error) => tracing::warn!(%error, "a due run could not be taken up"),
            }
        }
        outage.map_or(Ok(moved), Err)
    }

    /// Finds what no hint leads to: running runs whose hint was lost, and the notices of runs that have none.
    pub(crate) async fn recover(&self, tenant: &TenantId) -> Result<(), Error> {
        self.storage.runs(tenant).restore_hints().await?;
        self.outbox.redeliver(tenant, None).await.map(drop)
    }

    async fn follow(&self, hint: &Hint) -> Result<bool, Error> {
        let tenant = &hint.tenant;
        if self.cleaner.will_remove(&Partition::System, &keys::hint(hint.id).raw) {
            return Ok(false);
        }
        let header = self.storage.runs(tenant).header(hint.run).await?;
        let is_in_use = header.as_ref().is_some_and(|header| hint.is_used_by(header));
        let mut has_moved = false;
        if let Some(header) = header {
            let revision = header.revision;
            let header = self.drivers.adopt(tenant, self.holds.resolve(tenant, header).await?).await?;
            has_moved = header.revision > revision;
        }
        if !is_in_use
            && self.outbox.redeliver(tenant, Some(hint.run)).await?
            && hint.at + HINT_GRACE < self.clock.now()
        {
            self.cleaner.remove_hint(hint.id);
        }
        Ok(has_moved)
    }
}
