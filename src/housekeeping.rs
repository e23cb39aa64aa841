//! The hourly pass, which gives each kind of record its life and returns the space.

use std::time::Duration;

use squad_ports::{BlobRenderSink, Clock, TenantId};

use crate::{
    Error, Lifetimes,
    conversation::Conversations,
    engine::{Retention, Worker},
    rooms::Rooms,
    storage::Storage,
    workflow::Workflows,
};

pub(crate) const INTERVAL: Duration = Duration::from_hours(1);
/// What a store has staged for a commit is abandoned if the commit has not come by then.
const STAGING_LIFETIME: Duration = Duration::from_hours(24);

pub(crate) struct Housekeeping<'a> {
    pub storage: &'a Storage,
    pub worker: &'a Worker,
    pub runs: &'a Retention,
    pub workflows: &'a Workflows,
    pub rooms: &'a Rooms,
    pub conversations: &'a Conversations,
    pub decks: &'a dyn BlobRenderSink,
    pub lifetimes: Lifetimes,
    pub clock: &'a dyn Clock,
}

impl Housekeeping<'_> {
    /// Returns how many runs it removed. A chore that fails keeps no other from being done; its error is returned last.
    pub(crate) async fn pass(&self) -> Result<usize, Error> {
        let mut removed = 0;
        let mut failure = None;
        for tenant in self.storage.tenants().await? {
            for error in self.chores(&tenant, &mut removed).await.into_iter().filter_map(Result::err) {
                tracing::warn!(%tenant, %error, "part of the housekeeping failed");
                failure = Some(error).filter(Error::is_outage).or(failure);
            }
        }
        self.storage.system().reclaim(self.clock.now() - STAGING_LIFETIME).await?;
        if removed > 0 {
            tracing::info!(removed, "old runs removed");
        }
        failure.map_or(Ok(removed), Err)
    }

    async fn chores(&self, tenant: &TenantId, removed_runs: &mut usize) -> Vec<Result<(), Error>> {
        let now = self.clock.now();
        let cutoff = |lifetime: Option<Duration>| now.checked_sub(lifetime?).ok();
        let mut results = vec![self.worker.recover(tenant).await];
        results.push(self.decks.remove_expired(tenant).await.map_err(Error::from));
        if let Some(cutoff) = cutoff(self.lifetimes.runs) {
            results.push(
                self.runs.remove_runs_ended_by(tenant, cutoff).await.map(|count| *removed_runs += count),
            );
            results.push(self.conversations.remove_idle(tenant).await);
        }
        if let Some(cutoff) = cutoff(self.lifetimes.workflows) {
            results.push(self.workflows.remove_idle_since(tenant, cutoff).await);
        }
        if let Some(cutoff) = cutoff(self.lifetimes.messages) {
            results.push(self.rooms.remove_older_than(tenant, cutoff).await);
        }
        results.push(self.storage.of(tenant).reclaim(now - STAGING_LIFETIME).await.map_err(Error::from));
        results
    }
}
