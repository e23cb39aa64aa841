//! A tenant's runs share its books, so its commits go one at a time. Those that wait meanwhile go in one.
//!
//! Whoever finds no group opens one, for itself and those behind it. Each stages its change and goes to the back
//! of the queue, and the first to come round again commits. So nobody waits for a change that has not arrived.

use std::{
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use squad_ports::{StoreError, TenantId};
use tokio::sync::SetOnce;

use crate::{
    storage::{Staging, Storage, runs::Needs},
    sync::Keyed,
};

/// More changes seldom fit one batch.
const MOST_INVITED: usize = 8;

type Outcome = Result<(), StoreError>;

pub(super) struct GroupCommits {
    storage: Arc<Storage>,
    /// Nothing else waits in these, so nothing else can delay a lease.
    queues: Keyed<TenantId, Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: Mutex<Vec<Weak<Needs>>>,
    group: tokio::sync::Mutex<Option<Group>>,
}

struct Group {
    /// They were waiting when it read the store, so what it read is not older than their requests.
    invited: Vec<Arc<Needs>>,
    staging: Staging,
    /// It is kept here, so that another finishes it if the one who began it is cancelled.
    commit: Option<Pin<Box<dyn Future<Output = Outcome> + Send>>>,
    outcome: Arc<SetOnce<Outcome>>,
}

/// One change's place in its tenant's queue.
pub(super) struct Place<'a> {
    commits: &'a GroupCommits,
    tenant: &'a TenantId,
    queue: Arc<Queue>,
    needs: Arc<Needs>,
}

/// The sole right to stage a change.
pub(super) struct Turn<'a> {
    place: &'a Place<'a>,
    group: tokio::sync::MappedMutexGuard<'a, Group>,
}

impl Queue {
    fn waiting(&self) -> MutexGuard<'_, Vec<Weak<Needs>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GroupCommits {
    pub(super) fn new(storage: Arc<Storage>) -> Self {
        Self { storage, queues: Keyed::default() }
    }

    pub(super) fn join<'a>(&'a self, tenant: &'a TenantId, needs: Needs) -> Place<'a> {
        let (queue, needs) = (self.queues.get(tenant), Arc::new(needs));
        queue.waiting().push(Arc::downgrade(&needs));
        Place { commits: self, tenant, queue, needs }
    }
}

impl Place<'_> {
    pub(super) async fn turn(&self) -> Result<Turn<'_>, StoreError> {
        let mut open = self.queue.group.lock().await;
        let is_us = |needs: &Arc<Needs>| Arc::ptr_eq(needs, &self.needs);
        let group = match open.take_if(|group| group.invited.iter().any(is_us)) {
            Some(group) => group,
            None => {
                self.commit(&mut open).await;
                self.open().await?
            }
        };
        self.queue.waiting().retain(|waiting| waiting.upgrade().is_some_and(|needs| !is_us(&needs)));
        Ok(Turn { place: self, group: tokio::sync::MutexGuard::map(open, |open| open.insert(group)) })
    }

    async fn open(&self) -> Result<Group, StoreError> {
        let mut invited = vec![self.needs.clone()];
        // A second change to a run must read what the first has stored.
        for needs in self.queue.waiting().iter().filter_map(Weak::upgrade).take(MOST_INVITED) {
            invited.extend(invited.iter().all(|other| other.run != needs.run).then_some(needs));
        }
        let needs = Vec::from_iter(invited.iter().map(Arc::as_ref));
        let staging = self.commits.storage.runs(self.tenant).stage(&needs).await?;
        Ok(Group { invited, staging, commit: None, outcome: Arc::default() })
    }

    async fn commit(&self, open: &mut Option<Group>) {
        let Some(group) = open else { return };
        group.invited.clear();
        let commit = group.commit.get_or_insert_with(|| {
            let (storage, tenant) = (self.commits.storage.clone(), self.tenant.clone());
            let writes = std::mem::take(&mut group.staging).into_writes();
            Box::pin(async move { storage.of(&tenant).commit(writes).await })
        });
        drop(group.outcome.set(commit.await));
        *open = None;
    }
}

impl Turn<'_> {
    pub(super) fn staging(&mut self) -> &mut Staging {
        &mut self.group.staging
    }

    /// Ends a group that has no room for this change, which then needs another turn.
    pub(super) fn close_group(mut self) {
        self.group.invited.clear();
    }

    /// Waits for the group's commit. Whatever the change saw or staged stands only if that lands.
    pub(super) async fn committed(self) -> Outcome {
        let Self { place, group } = self;
        let outcome = group.outcome.clone();
        drop(group);
        tokio::select! {
            biased;
            _ = outcome.wait() => {}
            mut open = place.queue.group.lock() => {
                if !outcome.initialized() {
                    place.commit(&mut open).await;
                }
            }
        }
        outcome.wait().await.clone()
    }
}
