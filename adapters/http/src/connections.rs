//! Keeps inbound connections below a bound, so that files are left for the store and the model.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;

/// A connection that has been idle for less may have a request on its way.
const LEAST_IDLE_TIME: Duration = Duration::from_millis(100);
const RECHECK: Duration = Duration::from_millis(10);

pub(crate) struct Connections {
    room: Arc<Semaphore>,
    open: Vec<Weak<Connection>>,
}

pub(crate) struct Connection {
    /// `None` while it has a request in hand.
    idle_since: Mutex<Option<Instant>>,
    pub evicted: CancellationToken,
    _room: OwnedSemaphorePermit,
}

/// Its connection is not evicted while this lasts.
pub(crate) struct Busy(Arc<Connection>);

impl Connections {
    pub(crate) fn new(max: usize) -> Self {
        Self { room: Arc::new(Semaphore::new(max)), open: Vec::new() }
    }

    /// Makes room for one more, if need be by closing the one that has been idle longest.
    pub(crate) async fn admit(&mut self) -> Arc<Connection> {
        let room = loop {
            if self.room.available_permits() == 0 {
                self.evict_one();
            }
            if let Ok(Ok(room)) = timeout(RECHECK, self.room.clone().acquire_owned()).await {
                break room;
            }
        };
        let connection = Arc::new(Connection {
            idle_since: Mutex::new(Some(Instant::now())),
            evicted: CancellationToken::new(),
            _room: room,
        });
        if self.open.len() == self.open.capacity() {
            self.open.retain(|connection| connection.strong_count() > 0);
        }
        self.open.push(Arc::downgrade(&connection));
        connection
    }

    fn evict_one(&self) {
        let idle = self.open.iter().filter_map(Weak::upgrade).filter_map(|connection| {
            let since = (*connection.idle_since())?;
            (since.elapsed() >= LEAST_IDLE_TIME).then_some((since, connection))
        });
        if let Some((_, connection)) = idle.min_by_key(|(since, _)| *since) {
            connection.evicted.cancel();
        }
    }
}

impl Connection {
    pub(crate) fn busy(self: &Arc<Self>) -> Busy {
        *self.idle_since() = None;
        Busy(self.clone())
    }

    fn idle_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.idle_since.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        *self.0.idle_since() = Some(Instant::now());
    }
}
