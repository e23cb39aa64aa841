//! Reading a run, and waiting for it.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use squad_ports::{Clock, RunId, TenantId};

use super::{
    drivers::Drivers,
    holds::Holds,
    watch::{Watch, Watches},
};
use crate::{
    Error,
    run::{Outcome, Run, RunHeader},
    storage::Storage,
    sync::Shutdown,
};

/// How often a run's waiters look in the store for what another process has done.
const POLL: Duration = Duration::from_millis(400);

pub(super) struct Following {
    pub storage: Arc<Storage>,
    pub watches: Arc<Watches>,
    pub holds: Arc<Holds>,
    pub drivers: Arc<Drivers>,
    pub clock: Arc<dyn Clock>,
    pub shutdown: Shutdown,
}

impl Following {
    /// The run, after whatever was overdue for it: a decision applied, an expired hold ended, or a driver found.
    pub(super) fn catch_up<'a>(
        &'a self,
        tenant: &'a TenantId,
        header: RunHeader,
    ) -> BoxFuture<'a, Result<Run, Error>> {
        Box::pin(async move {
            let _shared = self.watches.open(tenant, header.id);
            let header = self.drivers.adopt(tenant, self.holds.resolve(tenant, header).await?).await?;
            Ok(self.watches.load(tenant, header).await?)
        })
    }

    pub(super) async fn follow(
        &self,
        tenant: &TenantId,
        mut run: Run,
        patience: Option<Duration>,
        mut on_change: impl FnMut(&Run) + Send,
    ) -> Result<Run, Error> {
        let id = run.id();
        let watch = self.watches.open(tenant, id);
        let mut changes = watch.subscribe();
        watch.publish(&run);
        changes.mark_changed();
        on_change(&run);

        let deadline = async {
            match patience {
                Some(patience) => self.clock.sleep(patience).await,
                None => std::future::pending().await,
            }
        };
        let mut deadline = std::pin::pin!(deadline);
        let mut polling = std::pin::pin!(self.poll(tenant, id, &watch));
        while run.outcome() == Outcome::Running {
            tokio::select! {
                biased;
                _ = changes.changed() => {}
                error = &mut polling => return Err(error),
                () = &mut deadline => break,
                () = self.shutdown.ended.cancelled() => break,
            }
            let newer = changes
                .borrow_and_update()
                .clone()
                .filter(|latest| latest.header.revision > run.header.revision);
            if let Some(newer) = newer {
                run = newer;
                on_change(&run);
            }
        }
        Ok(run)
    }

    /// Keeps `watch` up to date, unless another waiter does. The run outlasts an outage of the store, so this does too.
    async fn poll(&self, tenant: &TenantId, id: RunId, watch: &Watch) -> Error {
        let _polling = watch.polling.lock().await;
        loop {
            let refresh = async {
                let header = self.storage.runs(tenant).header(id).await?.ok_or(Error::NotFound)?;
                self.catch_up(tenant, header).await
            };
            match refresh.await {
                Err(error) if !error.is_outage() => return error,
                _ => self.clock.sleep(POLL).await,
            }
        }
    }
}
