use tokio::task::JoinError;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

/// The process's background work, and how far its stop has come.
#[derive(Clone, Default)]
pub(crate) struct Shutdown {
    tasks: TaskTracker,
    /// No new work starts.
    pub begun: CancellationToken,
    /// Nothing more will happen, so waiters can go.
    pub ended: CancellationToken,
}

impl Shutdown {
    /// Starts work that a stop waits for.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(work.in_current_span());
    }

    /// Runs `work` to its end even if the caller hangs up.
    pub(crate) async fn detached<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> T {
        joined(self.tasks.spawn(work.in_current_span()).await).await
    }

    /// Runs `work` off the threads that answer requests.
    pub(crate) async fn blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        joined(self.tasks.spawn_blocking(work).await).await
    }

    /// Waits for the background work, until `deadline` completes.
    pub(crate) async fn stop(&self, deadline: impl Future<Output = ()>) {
        self.begun.cancel();
        self.tasks.close();
        tokio::select! {
            () = self.tasks.wait() => {}
            () = deadline => {}
        }
        self.ended.cancel();
    }
}

async fn joined<T>(result: Result<T, JoinError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and is about to drop this task too.
        Err(_) => std::future::pending().await,
    }
}
