//! The one way in which a run changes: read, apply a command, commit if nothing moved meanwhile, carry out its effects.

use std::sync::Arc;

use squad_ports::{Clock, StoreError, TenantId};

use super::{outbox::Outbox, watch::Watches};
use crate::{
    Error, retry,
    run::{Draft, Effects, Notice, Run, SortedEffects},
    storage::Storage,
    sync::Locks,
};

/// It may be called several times, each time on the latest state.
pub(super) trait Command: Fn(&mut Draft) -> Result<Effects, Error> + Send + Sync {}
impl<F: Fn(&mut Draft) -> Result<Effects, Error> + Send + Sync> Command for F {}

pub(super) struct Transactions {
    storage: Arc<Storage>,
    /// A tenant's runs share its books. Nothing else takes this lock, so nothing else can delay a lease.
    locks: Locks<TenantId>,
    outbox: Arc<Outbox>,
    watches: Arc<Watches>,
    clock: Arc<dyn Clock>,
}

impl Transactions {
    pub(super) fn new(
        storage: Arc<Storage>,
        outbox: Arc<Outbox>,
        watches: Arc<Watches>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self { storage, locks: Locks::new(clock.clone()), outbox, watches, clock }
    }

    /// Applies `command` to the latest state of `known`. An error from the command changes nothing.
    pub(super) async fn apply(
        &self,
        tenant: &TenantId,
        known: &Run,
        command: impl Command,
    ) -> Result<Run, Error> {
        // Boxed, or every future that awaits this one would hold room for a draft.
        let run = self.locks.serialize(tenant, || Box::pin(self.try_apply(tenant, known, &command))).await?;
        self.watches.publish(tenant, &run);
        Ok(run)
    }

    /// For a command that is safe to repeat, which can therefore outlast a lost reply.
    pub(super) async fn apply_idempotent(
        &self,
        tenant: &TenantId,
        known: &Run,
        command: impl Command,
    ) -> Result<Run, Error> {
        retry::through_outage(&*self.clock, retry::STORE_HICCUP, || self.apply(tenant, known, &command)).await
    }

    async fn try_apply(&self, tenant: &TenantId, known: &Run, command: &impl Command) -> Result<Run, Error> {
        let runs = self.storage.runs(tenant);
        let (snapshot, mut draft) = runs.begin(known).await?;
        let was_over = draft.run.outcome().is_over();
        let mut effects = command(&mut draft)?;
        effects.extend(draft.reconcile());
        let SortedEffects { audit, notices, spent_hints } = effects.into();
        if snapshot.has(&draft.run) {
            return Ok(draft.run);
        }
        draft.run.header.revision += 1;
        draft.run.header.updated_at = draft.now;

        let mut filing = Vec::new();
        if draft.run.outcome().is_over() {
            if !was_over {
                runs.sign(&mut draft.run);
            }
            filing = self.storage.index(tenant).filing(&draft.run).await?;
        }
        let has_moved_on = notices.iter().any(|notice| matches!(notice, Notice::Reached { .. }));
        let delivery = self.outbox.prepare(tenant, known.id(), notices, spent_hints);
        let writes =
            snapshot.writes(&draft, &audit).into_iter().chain(filing).chain(delivery.writes()).collect();
        if let Err(error) = self.storage.of(tenant).commit(writes).await {
            if matches!(error, StoreError::Unavailable(_)) {
                self.outbox.deliver_if_stored(delivery);
            }
            return Err(error.into());
        }
        let header = &draft.run.header;
        if has_moved_on {
            tracing::info!(%tenant, run_id = %header.id, tool = header.tool, cost_usd = header.usage.cost.as_dollars(), "run {}", header.outcome());
        }
        self.outbox.deliver(delivery);
        Ok(draft.run)
    }
}
