//! Routing for callers who share a process.

use std::sync::Arc;

use squad_ports::TenantId;

use super::{Meaning, route};
use crate::{Cast, Casts, Error, Order, run::Plan, sync::Cores};

pub struct Planner {
    casts: Arc<Casts>,
    cores: Arc<Cores>,
}

impl Planner {
    pub(crate) fn new(casts: Arc<Casts>, cores: Arc<Cores>) -> Self {
        Self { casts, cores }
    }

    pub async fn plan(&self, tenant: &TenantId, order: &Order, meaning: Meaning) -> Result<Plan, Error> {
        let cast = self.casts.chosen_by(&order.options)?.clone();
        let Order { job, brief, options, .. } = order.clone();
        // Only a board's rules read the context.
        let context = brief.context().filter(|_| !cast.board.rules.is_empty() || !options.teams.is_empty());
        let text_bytes = brief.request().len() + context.map_or(0, str::len);
        Ok(self.cores.run(tenant, text_bytes, move || route(&job, &brief, &options, &cast, meaning)).await?)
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
