//! Removing a run that ended long ago. Its audit, its decisions and its spend stay.

use squad_ports::{Key, Op, RunId, StoreError, Timestamp, Write};

use super::{RunRecords, follow_ups};
use crate::{run::RunHeader, storage::keys};

pub(crate) enum Removal {
    Removed,
    /// It has not ended, or it did so after the cutoff.
    Kept(Box<RunHeader>),
}

impl RunRecords<'_> {
    /// The header goes first and its `listing` among all runs last, so the next pass finishes an interrupted removal.
    pub(crate) async fn remove_if_ended_by(
        &self,
        id: RunId,
        listing: Key,
        cutoff: Timestamp,
    ) -> Result<Removal, StoreError> {
        if let Some(found) = self.records.get(&keys::header(id)).await? {
            let header = &found.value.header;
            if !header.outcome().is_over() || header.updated_at > cutoff {
                return Ok(Removal::Kept(Box::new(found.value.header)));
            }
            let [_, by_outcome] = keys::index_entries(header);
            let link = follow_ups::link(header).map(|link| link.clear());
            self.records
                .commit([by_outcome.clear(), found.delete()].into_iter().chain(link).collect())
                .await?;
        }
        self.records.clear_all(&keys::journal(id)).await?;
        self.records.clear_all(&keys::subject_files(id)).await?;
        self.records.clear_all(&keys::follow_ups(id)).await?;
        let last =
            vec![keys::brief(id).clear(), keys::pinned(id).clear(), Write { key: listing, op: Op::Clear }];
        self.records.commit(last).await?;
        Ok(Removal::Removed)
    }
}
