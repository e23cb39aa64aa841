//! Routing for callers who share a process: a long request takes a processor, and must not take everyone's.

use std::sync::Arc;

use squad_ports::TenantId;

use super::route;
use crate::{
    Cast, Casts, Error, Order,
    run::Plan,
    sync::{FairQueue, Shutdown},
};

/// A request up to this size is routed in less time than a change of thread would take to arrange.
const SHORT_REQUEST_BYTES: usize = 2_000;

pub struct Planner {
    casts: Arc<Casts>,
    cores: FairQueue,
    shutdown: Shutdown,
}

impl Planner {
    pub(crate) fn new(casts: Arc<Casts>, cores: usize, shutdown: Shutdown) -> Self {
        Self { casts, cores: FairQueue::of_cores(cores), shutdown }
    }

    pub async fn plan(&self, tenant: &TenantId, order: &Order) -> Result<Plan, Error> {
        let cast = self.casts.chosen_by(&order.options)?;
        let Order { job, options, .. } = order.clone();
        Ok(self
            .examine(tenant, cast, &order.brief.request, move |request, cast| {
                route(&job, request, &options, cast)
            })
            .await?)
    }

    /// Runs a `rule` whose cost grows with the length of `request`.
    pub(crate) async fn examine<T: Send + 'static>(
        &self,
        tenant: &TenantId,
        cast: &Arc<Cast>,
        request: &Arc<str>,
        rule: impl FnOnce(&str, &Cast) -> T + Send + 'static,
    ) -> T {
        if request.len() <= SHORT_REQUEST_BYTES {
            return rule(request, cast);
        }
        let permit = self.cores.acquire(tenant, 1).await;
        let cast = cast.clone();
        let request = request.clone();
        let work = move || {
            let _permit = permit;
            rule(&request, &cast)
        };
        self.shutdown.blocking(work).await
    }
}
