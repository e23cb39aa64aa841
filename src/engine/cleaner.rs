//! Removes delivered notices and spent hints, many in one commit, so that no caller waits for that.
//!
//! What a crash leaves behind goes in a later sweep.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use squad_ports::{Clock, Key, Op, Partition, Write};
use uuid::Uuid;

use crate::{
    Error, retry,
    storage::{Storage, keys},
    sync::Shutdown,
};

const GATHERING: Duration = Duration::from_secs(1);

type Pending = HashMap<Partition, HashSet<Key>>;

pub(super) struct Cleaner {
    storage: Arc<Storage>,
    clock: Arc<dyn Clock>,
    shutdown: Shutdown,
    /// A task is at work whenever this is not empty.
    pending: Mutex<Pending>,
}

impl Cleaner {
    pub(super) fn new(storage: Arc<Storage>, clock: Arc<dyn Clock>, shutdown: Shutdown) -> Self {
        Self { storage, clock, shutdown, pending: Mutex::default() }
    }

    pub(super) fn remove(self: &Arc<Self>, partition: Partition, key: Key) {
        let mut pending = self.pending();
        if pending.is_empty() {
            self.shutdown.spawn(self.clone().work());
        }
        pending.entry(partition).or_default().insert(key);
    }

    pub(super) fn remove_hint(self: &Arc<Self>, id: Uuid) {
        self.remove(Partition::System, keys::hint(id).raw);
    }

    pub(super) fn will_remove(&self, partition: &Partition, key: &Key) -> bool {
        self.pending().get(partition).is_some_and(|keys| keys.contains(key))
    }

    async fn work(self: Arc<Self>) {
        loop {
            self.shutdown.begun.run_until_cancelled(self.clock.sleep(GATHERING)).await;
            let mut due = Vec::from_iter(self.pending().clone());
            // A hint leads to its run's notices, so it goes after them.
            due.sort_by_key(|(partition, _)| *partition == Partition::System);
            for (partition, keys) in &due {
                if let Err(error) = self.clear(partition, keys).await {
                    tracing::debug!(%error, "spent notices and hints are left for a later sweep");
                }
            }
            let mut pending = self.pending();
            for (partition, keys) in due {
                pending.entry(partition).or_default().retain(|key| !keys.contains(key));
            }
            pending.retain(|_, keys| !keys.is_empty());
            if pending.is_empty() {
                return;
            }
        }
    }

    /// A process that is stopping tries once.
    async fn clear(&self, partition: &Partition, keys: &HashSet<Key>) -> Result<(), Error> {
        let clear = || async {
            let writes = keys.iter().map(|key| Write { key: key.clone(), op: Op::Clear }).collect();
            Ok(self.storage.partition(partition.clone()).commit_in_parts(writes).await?)
        };
        let patiently = retry::through_outage(&*self.clock, retry::LONG_STORE_OUTAGE, clear);
        match self.shutdown.begun.run_until_cancelled(patiently).await {
            Some(cleared) => cleared,
            None => clear().await,
        }
    }

    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
