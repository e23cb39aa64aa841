//! Routing for callers who share a process.

use std::sync::Arc;

use squad_ports::TenantId;

use super::route;
use crate::{Cast, Casts, Error, Order, run::Plan, sync::Cores};

pub struct Planner {
    casts: Arc<Casts>,
    cores: Arc<Cores>,
}

impl Planner {
    pub(crate) fn new(casts: Arc<Casts>, cores: Arc<Cores>) -> Self {
        Self { casts, cores }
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
        let cast = cast.clone();
        let request = request.clone();
        self.cores.run(tenant, request.len(), move || rule(&request, &cast)).await
    }
}
