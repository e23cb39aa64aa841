use std::{hash::Hash, sync::Arc};

use squad_ports::Clock;
use tokio::sync::Mutex;

use super::Keyed;
use crate::{Error, retry};

/// Queues this process's changes to the same records, so that only other processes cause conflicts.
pub(crate) struct Locks<K> {
    queues: Keyed<K, Mutex<()>>,
    clock: Arc<dyn Clock>,
}

impl<K: Eq + Hash + Clone> Locks<K> {
    pub(crate) fn new(clock: Arc<dyn Clock>) -> Self {
        Self { queues: Keyed::default(), clock }
    }

    /// Runs `change` after the earlier ones for `key`, and again for as long as another process gets there first.
    pub(crate) async fn serialize<T, F: Future<Output = Result<T, Error>>>(
        &self,
        key: &K,
        change: impl Fn() -> F,
    ) -> Result<T, Error> {
        let queue = self.queues.get(key);
        let _guard = queue.lock().await;
        retry::through_lost_races(&*self.clock, change).await
    }

    pub(crate) async fn wait_for_earlier(&self, key: &K) {
        drop(self.queues.get(key).lock().await);
    }
}
