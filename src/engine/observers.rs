use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use squad_ports::{Event, Observer, RunId, TenantId};

#[derive(Clone)]
pub(super) struct Observers(Arc<[Arc<dyn Observer>]>);

impl Observers {
    pub(super) fn new(observers: &[Arc<dyn Observer>]) -> Self {
        Self(observers.into())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An observer that panics loses its own event and nothing else.
    pub(super) fn notify(&self, tenant: &TenantId, run: RunId, event: &Event<'_>) {
        for observer in self.0.iter() {
            drop(catch_unwind(AssertUnwindSafe(|| observer.observe(tenant, run, event))));
        }
    }
}
