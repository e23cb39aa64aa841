//! The latest that this process knows of a run. All who read it, drive it or wait on it share that one copy.

use std::sync::Arc;

use futures::future::BoxFuture;
use squad_ports::{RunId, StoreError, TenantId};
use tokio::sync::{Mutex, watch};

use crate::{
    run::{Run, RunHeader},
    storage::Storage,
    sync::Keyed,
};

pub(super) struct Watches {
    storage: Arc<Storage>,
    open: Keyed<(TenantId, RunId), Watch>,
}

/// It lasts as long as someone holds it.
#[derive(Default)]
pub(super) struct Watch {
    latest: watch::Sender<Option<Run>>,
    loading: Mutex<()>,
    /// The waiter who has this looks in the store for all of them.
    pub polling: Mutex<()>,
}

impl Watch {
    pub(super) fn subscribe(&self) -> watch::Receiver<Option<Run>> {
        self.latest.subscribe()
    }

    pub(super) fn publish(&self, run: &Run) {
        self.latest.send_if_modified(|latest| {
            let is_newer = latest.as_ref().is_none_or(|latest| latest.header.revision < run.header.revision);
            if is_newer {
                *latest = Some(run.clone());
            }
            is_newer
        });
    }
}

impl Watches {
    pub(super) fn new(storage: Arc<Storage>) -> Self {
        Self { storage, open: Keyed::default() }
    }

    pub(super) fn open(&self, tenant: &TenantId, run: RunId) -> Arc<Watch> {
        self.open.get(&(tenant.clone(), run))
    }

    pub(super) fn publish(&self, tenant: &TenantId, run: &Run) {
        if let Some(watch) = self.open.if_in_use(&(tenant.clone(), run.id())) {
            watch.publish(run);
        }
    }

    /// The run whose header this is. Only the texts that this process lacks are read.
    ///
    /// Boxed, or every request that waits for a run would hold room for reading one.
    pub(super) fn load<'a>(
        &'a self,
        tenant: &'a TenantId,
        header: RunHeader,
    ) -> BoxFuture<'a, Result<Run, StoreError>> {
        Box::pin(async move {
            let watch = self.open(tenant, header.id);
            let _loading = watch.loading.lock().await;
            let known = watch.latest.borrow().clone();
            let run = self.storage.runs(tenant).load(header, known.as_ref()).await?;
            watch.publish(&run);
            Ok(run)
        })
    }
}
