//! Work whose cost grows with a tenant's text. It takes a processor, and must not take everyone's.

use squad_ports::TenantId;

use super::{FairQueue, Shutdown};

/// Work on this much text takes less time than a change of thread would take to arrange.
const SHORT_TEXT_BYTES: usize = 2_000;

pub struct Cores {
    queue: FairQueue,
    shutdown: Shutdown,
}

impl Cores {
    pub(crate) fn new(count: usize, shutdown: Shutdown) -> Self {
        Self { queue: FairQueue::of_cores(count), shutdown }
    }

    /// Runs `work` on so many `text_bytes`: if they are many, in the tenant's turn and off the threads that answer requests.
    pub async fn run<T: Send + 'static>(
        &self,
        tenant: &TenantId,
        text_bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        if text_bytes <= SHORT_TEXT_BYTES {
            return work();
        }
        let permit = self.queue.acquire(tenant, 1).await;
        let work = move || {
            let _permit = permit;
            work()
        };
        self.shutdown.blocking(work).await
    }
}
