//! The drivers of this process, one to a run at most.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use squad_ports::{Clock, RunId, TenantId};
use tokio::sync::Notify;
use uuid::Uuid;

use super::{call::Calls, driver::Driver, transaction::Transactions, watch::Watches};
use crate::{Error, Policy, run::RunHeader, sync::Shutdown};

pub(super) struct Drivers {
    pub calls: Calls,
    pub transactions: Arc<Transactions>,
    pub watches: Arc<Watches>,
    pub policy: Arc<Policy>,
    pub clock: Arc<dyn Clock>,
    pub shutdown: Shutdown,
    pub live: Live,
}

#[derive(Default)]
pub(super) struct Live {
    runs: Mutex<HashSet<(TenantId, RunId)>>,
    /// Woken when a driver leaves, and so frees one of its tenant's slots.
    pub left: Notify,
}

/// This process's sole right to drive a run. Its driver may hold paid answers while its lease lapses in an
/// outage, and a second driver here would write those off and pay for them again.
pub(super) struct Claim {
    pub drivers: Arc<Drivers>,
    pub tenant: TenantId,
    /// Names the driver in the lease.
    pub holder: Uuid,
    run: RunId,
}

impl Live {
    pub(super) fn is_empty(&self) -> bool {
        self.runs().is_empty()
    }

    fn runs(&self) -> MutexGuard<'_, HashSet<(TenantId, RunId)>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.drivers.live.runs().remove(&(self.tenant.clone(), self.run));
    }
}

impl Drivers {
    /// `None` if this process drives the run already.
    pub(super) fn claim(self: &Arc<Self>, tenant: &TenantId, run: RunId) -> Option<Claim> {
        let is_free = self.live.runs().insert((tenant.clone(), run));
        is_free.then(|| Claim { drivers: self.clone(), tenant: tenant.clone(), holder: Uuid::new_v4(), run })
    }

    /// Takes up the run if nobody drives it and this process may.
    pub(super) async fn adopt(
        self: &Arc<Self>,
        tenant: &TenantId,
        header: RunHeader,
    ) -> Result<RunHeader, Error> {
        let may_adopt = self.policy.adopts_runs
            && self.calls.models.providers().is_ok()
            && !self.shutdown.begun.is_cancelled();
        if !may_adopt || !header.needs_driver(self.clock.now()) {
            return Ok(header);
        }
        let Some(claim) = self.claim(tenant, header.id) else { return Ok(header) };
        let run = self.watches.load(tenant, header).await?;
        self.shutdown.detached(Driver::new(claim, run).adopt()).await
    }
}
