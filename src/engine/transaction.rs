//! The one way in which a run changes: read, apply a command, commit if nothing moved meanwhile, carry out its effects.

use std::sync::Arc;

use futures::future::BoxFuture;
use squad_ports::{Clock, StoreError, TenantId, Write};

use super::{
    group_commit::GroupCommits,
    outbox::{Delivery, Outbox},
    watch::Watches,
};
use crate::{
    Error,
    eval::Arm,
    retry,
    run::{Draft, Effects, Notice, Run, SortedEffects},
    storage::{Staging, Storage, runs::Needs},
};

/// It may be called several times, each time on the latest state.
pub(super) trait Command: Fn(&mut Draft) -> Result<Effects, Error> + Send + Sync {}
impl<F: Fn(&mut Draft) -> Result<Effects, Error> + Send + Sync> Command for F {}

pub(super) struct Transactions {
    storage: Arc<Storage>,
    commits: GroupCommits,
    outbox: Arc<Outbox>,
    watches: Arc<Watches>,
    clock: Arc<dyn Clock>,
}

/// A run as a command has left it, and what follows once that is stored.
struct Change {
    run: Run,
    /// `None` if the command changed nothing.
    delivery: Option<Delivery>,
    has_moved_on: bool,
}

impl Transactions {
    pub(super) fn new(
        storage: Arc<Storage>,
        outbox: Arc<Outbox>,
        watches: Arc<Watches>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self { commits: GroupCommits::new(storage.clone()), storage, outbox, watches, clock }
    }

    /// Applies `command` to the latest state of `known`. An error from the command changes nothing.
    pub(super) async fn apply(
        &self,
        tenant: &TenantId,
        known: &Run,
        command: impl Command,
    ) -> Result<Run, Error> {
        self.apply_boxed(tenant, known, &command).await
    }

    /// Or every future that awaits it would hold room for a draft, and every command would have a copy of this code.
    fn apply_boxed<'a>(
        &'a self,
        tenant: &'a TenantId,
        known: &'a Run,
        command: &'a dyn Command,
    ) -> BoxFuture<'a, Result<Run, Error>> {
        Box::pin(async move {
            let run =
                retry::through_lost_races(&*self.clock, || self.try_apply(tenant, known, command)).await?;
            self.watches.publish(tenant, &run);
            Ok(run)
        })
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

    async fn try_apply(&self, tenant: &TenantId, known: &Run, command: &dyn Command) -> Result<Run, Error> {
        let place = self.commits.join(tenant, Needs::of(known));
        let (change, committed) = loop {
            let mut turn = place.turn().await?;
            let change = self.change(turn.staging(), tenant, known, command).await;
            let staged =
                change.and_then(|(change, writes)| Ok(turn.staging().add(writes)?.then_some(change)));
            match staged.transpose() {
                Some(change) => break (change, turn.committed().await),
                None => turn.close_group(),
            }
        };
        if let Err(error) = committed {
            let delivery = change.ok().and_then(|change| change.delivery);
            if let (StoreError::Unavailable(_), Some(delivery)) = (&error, delivery) {
                self.outbox.deliver_if_stored(delivery);
            }
            return Err(error.into());
        }
        let Change { run, delivery, has_moved_on } = change?;
        let header = &run.header;
        if has_moved_on {
            tracing::info!(%tenant, run_id = %header.id, tool = header.tool, cost_usd = header.usage.cost.as_dollars(), "run {}", header.outcome());
        }
        if let Some(delivery) = delivery {
            self.outbox.deliver(delivery);
        }
        Ok(run)
    }

    async fn change(
        &self,
        staging: &mut Staging,
        tenant: &TenantId,
        known: &Run,
        command: &dyn Command,
    ) -> Result<(Change, Vec<Write>), Error> {
        let runs = self.storage.runs(tenant);
        let (snapshot, mut draft) = runs.begin(staging, known).await?;
        let was_over = draft.run.outcome().is_over();
        let mut effects = command(&mut draft)?;
        effects.extend(draft.reconcile());
        let SortedEffects { audit, notices, spent_hints } = effects.into();
        if snapshot.has(&draft.run) {
            return Ok((Change { run: draft.run, delivery: None, has_moved_on: false }, Vec::new()));
        }
        draft.run.header.revision += 1;
        draft.run.header.updated_at = draft.now;

        let mut filing = Vec::new();
        if draft.run.outcome().is_over() {
            if !was_over {
                runs.sign(&mut draft.run);
            }
            if Arm::of(&draft.run.header).is_none() {
                filing = self.storage.index(tenant).filing(staging, &draft.run).await?;
            }
        }
        let has_moved_on = notices.iter().any(|notice| matches!(notice, Notice::Reached { .. }));
        let delivery = self.outbox.prepare(tenant, known.id(), notices, spent_hints);
        let writes =
            snapshot.writes(&draft, &audit).into_iter().chain(filing).chain(delivery.writes()).collect();
        Ok((Change { run: draft.run, delivery: Some(delivery), has_moved_on }, writes))
    }
}
