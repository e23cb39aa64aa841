//! Removes the runs that ended long ago, and ends those that would otherwise wait for ever.

use std::sync::Arc;

use squad_ports::{Key, RunId, TenantId, Timestamp};

use super::{holds::Holds, transaction::Transactions, watch::Watches};
use crate::{
    Error,
    run::{Draft, commands::cancel},
    storage::{Storage, keys, runs::Removal},
};

pub(crate) struct Retention {
    pub(super) storage: Arc<Storage>,
    pub(super) watches: Arc<Watches>,
    pub(super) transactions: Arc<Transactions>,
    pub(super) holds: Arc<Holds>,
}

impl Retention {
    /// Returns how many were removed. A run that cannot be read is left as it is, and named in the log.
    pub(crate) async fn remove_runs_ended_by(
        &self,
        tenant: &TenantId,
        cutoff: Timestamp,
    ) -> Result<usize, Error> {
        let index = keys::index(None);
        let mut older =
            self.storage.of(tenant).walk(&index).after(Some(index.key(keys::newest_first(cutoff))));
        let mut removed = 0;
        while let Some(listing) = older.next_key().await? {
            let Some(id) = keys::indexed_run(&listing) else { continue };
            match self.remove_or_end(tenant, id, listing, cutoff).await {
                Ok(was_removed) => removed += usize::from(was_removed),
                Err(error) if error.is_outage() => return Err(error),
                Err(error) => {
                    tracing::warn!(%tenant, run_id = %id, %error, "an old run could not be removed")
                }
            }
        }
        self.storage.index(tenant).remove_filed_by(cutoff).await?;
        Ok(removed)
    }

    /// A run that is ended here is kept for the full time from now.
    async fn remove_or_end(
        &self,
        tenant: &TenantId,
        id: RunId,
        listing: Key,
        cutoff: Timestamp,
    ) -> Result<bool, Error> {
        let Removal::Kept(header) = self.storage.runs(tenant).remove_if_ended_by(id, listing, cutoff).await?
        else {
            return Ok(true);
        };
        let header = self.holds.resolve(tenant, *header).await?;
        if header.is_paused_since(cutoff) {
            let run = self.watches.load(tenant, header).await?;
            let command = |draft: &mut Draft| Ok(cancel::cancel_if_paused_since(draft, cutoff));
            self.transactions.apply_idempotent(tenant, &run, command).await?;
        }
        Ok(false)
    }
}
