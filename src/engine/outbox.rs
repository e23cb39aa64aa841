//! Delivers each notice at least once.
//!
//! The commit that causes a notice also stores it. The process that made the commit delivers it and removes it;
//! if that process cannot, any worker does later.

use std::sync::Arc;

use squad_ports::{
    ApprovalChannel, Clock, Event, Flaw, HoldId, HoldNotice, HoldOutlook, Key, Partition, RunId, TenantId,
    Timestamp, Write,
};
use uuid::Uuid;

use super::{cleaner::Cleaner, observers::Observers};
use crate::{
    Error, Usd, retry,
    run::{Notice, QueuedNotice},
    storage::{RecordKey, Storage, Versioned, keys},
    sync::Shutdown,
};

pub(super) struct Outbox {
    pub storage: Arc<Storage>,
    pub approvals: Arc<dyn ApprovalChannel>,
    pub observers: Observers,
    pub cleaner: Arc<Cleaner>,
    pub clock: Arc<dyn Clock>,
    pub shutdown: Shutdown,
}

/// What is to be done once a commit has landed.
pub(super) struct Delivery {
    tenant: TenantId,
    notices: Vec<(RecordKey<QueuedNotice>, QueuedNotice)>,
    spent_hints: Vec<Uuid>,
}

impl Delivery {
    /// They belong in that commit.
    pub(super) fn writes(&self) -> impl Iterator<Item = Write> {
        self.notices.iter().map(|(key, queued)| key.create(queued))
    }
}

impl Outbox {
    /// Notices that nobody would receive are not stored.
    pub(super) fn prepare(
        &self,
        tenant: &TenantId,
        run: RunId,
        notices: Vec<Notice>,
        spent_hints: Vec<Uuid>,
    ) -> Delivery {
        let has_audience =
            |notice: &Notice| matches!(notice, Notice::Held { .. }) || !self.observers.is_empty();
        let queue = |notice| {
            let queued = QueuedNotice { run, notice, takings: 0, not_before: Timestamp::MIN };
            (keys::outbox(Some(run)).key(Uuid::new_v4()), self.taken(queued))
        };
        Delivery {
            tenant: tenant.clone(),
            notices: notices.into_iter().filter(has_audience).map(queue).collect(),
            spent_hints,
        }
    }

    /// Observers are told before this returns. Approvers are told in the background.
    pub(super) fn deliver(self: &Arc<Self>, Delivery { tenant, notices, spent_hints }: Delivery) {
        let mut holds = Vec::new();
        for (key, queued) in notices {
            match self.notify_observers(&tenant, queued) {
                Some(hold) => holds.push((key.raw, hold)),
                None => self.cleaner.remove((&tenant).into(), key.raw),
            }
        }
        if holds.is_empty() {
            return spent_hints.into_iter().for_each(|hint| self.cleaner.remove_hint(hint));
        }
        let outbox = self.clone();
        self.shutdown.spawn(async move {
            let mut all_arrived = true;
            for (key, hold) in holds {
                all_arrived &= outbox.announce(key, &hold).await;
            }
            if all_arrived {
                spent_hints.into_iter().for_each(|hint| outbox.cleaner.remove_hint(hint));
            }
        });
    }

    /// For a commit whose reply was lost: its notices are in the store if, and only if, it landed.
    pub(super) fn deliver_if_stored(self: &Arc<Self>, delivery: Delivery) {
        if delivery.notices.is_empty() {
            return;
        }
        let outbox = self.clone();
        self.shutdown.spawn(async move {
            let (key, _) = &delivery.notices[0];
            let read = || async { Ok(outbox.storage.of(&delivery.tenant).get(key).await?) };
            let read = retry::through_outage(&*outbox.clock, retry::LONG_STORE_OUTAGE, read);
            let found = outbox.shutdown.begun.run_until_cancelled(read).await;
            let is_still_ours = |found: &Versioned<QueuedNotice>| {
                found.value.takings == 1 && !outbox.cleaner.will_remove(&(&delivery.tenant).into(), &key.raw)
            };
            if matches!(found, Some(Ok(Some(found))) if is_still_ours(&found)) {
                outbox.deliver(delivery);
            }
        });
    }

    /// Takes up the overdue notices of one run, or of all. Returns whether the outbox was empty.
    pub(super) async fn redeliver(
        self: &Arc<Self>,
        tenant: &TenantId,
        run: Option<RunId>,
    ) -> Result<bool, Error> {
        let records = self.storage.of(tenant);
        let partition = Partition::from(tenant);
        let mut walk = records.walk(&keys::outbox(run));
        let mut was_empty = true;
        while let Some(entry) = walk.next().await? {
            was_empty = false;
            let found = match entry {
                Ok(found) => found,
                Err(bad) if bad.flaw == Flaw::Damaged => {
                    tracing::warn!(%tenant, "the notice {} was damaged, and is dropped", bad.key);
                    self.cleaner.remove(partition.clone(), bad.key);
                    continue;
                }
                Err(_) => continue,
            };
            if found.value.not_before > self.clock.now()
                || self.cleaner.will_remove(&partition, &found.key.raw)
            {
                continue;
            }
            if self.is_stale(tenant, &found.value).await? {
                self.cleaner.remove(partition.clone(), found.key.raw);
                continue;
            }
            let taken = self.taken(found.value.clone());
            if records.try_write(found.replace(&taken)).await? {
                self.deliver(Delivery {
                    tenant: tenant.clone(),
                    notices: vec![(found.key, taken)],
                    spent_hints: Vec::new(),
                });
            }
        }
        Ok(was_empty)
    }

    /// No other process takes the notice for a while.
    fn taken(&self, queued: QueuedNotice) -> QueuedNotice {
        let takings = queued.takings.saturating_add(1);
        let pause = retry::REDELIVERY.pause_after(takings, 0.0).unwrap_or_default();
        QueuedNotice { takings, not_before: self.clock.now() + pause, ..queued }
    }

    /// Nobody is asked to decide on a hold that has ended.
    async fn is_stale(&self, tenant: &TenantId, queued: &QueuedNotice) -> Result<bool, Error> {
        let Notice::Held { hold, .. } = queued.notice else { return Ok(false) };
        let header = self.storage.runs(tenant).header(queued.run).await?;
        Ok(header.is_none_or(|header| {
            header.open_hold() != Some(hold) || header.hold_has_expired(self.clock.now())
        }))
    }

    /// Returns the notice instead if it is for approvers.
    fn notify_observers(
        &self,
        tenant: &TenantId,
        QueuedNotice { run, notice, .. }: QueuedNotice,
    ) -> Option<(HoldNotice, HoldOutlook)> {
        match notice {
            Notice::Held { hold, tool, steps, worst_case, expected, warning, expires_at } => {
                let hold = HoldId { tenant: tenant.clone(), run, number: hold };
                let mut outlook = HoldOutlook::default();
                outlook.expected_usd = expected.map(Usd::as_dollars);
                outlook.warning = warning;
                let worst_case_usd = worst_case.as_dollars();
                return Some((HoldNotice { hold, tool, steps, worst_case_usd, expires_at }, outlook));
            }
            Notice::Reached { tool, outcome, verdict } => {
                let verdict = verdict.map(|verdict| verdict.to_string());
                let event = Event::Reached {
                    tool: &tool,
                    outcome: &outcome.to_string(),
                    verdict: verdict.as_deref(),
                };
                self.observers.notify(tenant, run, &event);
            }
            Notice::Spent(usage) => self.observers.notify(
                tenant,
                run,
                &Event::Spent { tokens: usage.tokens, usd: usage.cost.as_dollars() },
            ),
        }
        None
    }

    /// Returns whether it arrived.
    async fn announce(&self, key: Key, (notice, outlook): &(HoldNotice, HoldOutlook)) -> bool {
        let mut pauses = retry::DELIVERY.pauses();
        while let Err(error) = self.approvals.deliver_with(notice, outlook).await {
            let pause =
                async { self.shutdown.begun.run_until_cancelled(self.clock.sleep(pauses.next()?)).await };
            if pause.await.is_none() {
                tracing::warn!(run_id = %notice.hold.run, %error, "a hold could not be announced; it will be tried again");
                return false;
            }
        }
        self.cleaner.remove((&notice.hold.tenant).into(), key);
        true
    }
}
