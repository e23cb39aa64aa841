//! Values too large for one row. A set of chunks has a name of its own and is never changed.

use std::collections::BTreeSet;

use squad_ports::{StoreError, Timestamp, Version};

use super::{
    TableStore,
    client::{Change, Columns, Sent},
    commit::WRITES,
    rows::{CHUNK_BYTES, CHUNKS, Content, HEADS, PROPERTY_BYTES, Row, chunk_prefix, end_of, entity},
};

const HEADS_A_PAGE: usize = 1_000;

impl TableStore {
    /// Puts `value` where a head can hold it or point to it.
    pub(super) async fn stage(&self, partition: &str, value: &[u8]) -> Result<Content, StoreError> {
        if value.len() <= PROPERTY_BYTES {
            return Ok(Content::Inline(value.into()));
        }
        let Version(set) = Version::fresh();
        for (number, bytes) in value.chunks(CHUNK_BYTES).enumerate() {
            self.insert_chunk(partition, &format!("{}{number:04}", chunk_prefix(&set)), bytes).await?;
        }
        Ok(Content::Chunked { set, size: value.len() })
    }

    async fn insert_chunk(&self, partition: &str, row_key: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let insert = [Change::Insert(entity(partition, row_key, bytes))];
        let mut pauses = WRITES.pauses();
        loop {
            let failure = match self.client.transact(partition, &insert).await? {
                Sent::Applied => return Ok(()),
                // Nobody else knows this key, so a row that is there is from our own earlier try.
                Sent::Refused if self.client.row(partition, row_key).await?.is_some() => return Ok(()),
                Sent::Refused => StoreError::Unavailable("Table Storage would not take a chunk".into()),
                Sent::Unknown(error) => error,
            };
            tokio::time::sleep(pauses.next().ok_or(failure)?).await;
        }
    }

    /// `None` unless the chunks add up to `size`.
    pub(super) async fn read_chunks(
        &self,
        partition: &str,
        set: &str,
        size: usize,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let parts: Option<Vec<Vec<u8>>> = self
            .rows_under(partition, &chunk_prefix(set), Columns::All)
            .await?
            .iter()
            .map(Row::bytes)
            .collect();
        Ok(parts.map(|parts| parts.concat()).filter(|value| value.len() == size))
    }

    /// Removes the chunks of a value that was replaced or refused. What a failure leaves is found later as stray.
    pub(super) async fn discard(&self, partition: &str, content: &Content) {
        let Content::Chunked { set, .. } = content else { return };
        if let Err(error) = self.remove_set(partition, set).await {
            tracing::debug!(set, %error, "unused chunks are left in the table");
        }
    }

    /// Removes the sets that no head names. A younger one may belong to a commit that is still under way.
    pub(super) async fn remove_stray_chunks(
        &self,
        partition: &str,
        before: Timestamp,
    ) -> Result<(), StoreError> {
        let chunks = self.rows_under(partition, CHUNKS, Columns::NoData).await?;
        let old = chunks.iter().filter(|chunk| chunk.written_at().is_some_and(|at| at < before));
        let mut stray: BTreeSet<&str> = old.filter_map(Row::own_set).collect();
        let mut start = HEADS.to_owned();
        while !stray.is_empty() {
            let heads =
                self.client.rows(partition, (&start, &end_of(HEADS)), Columns::NoData, HEADS_A_PAGE).await?;
            for set in heads.iter().filter_map(Row::chunk_set) {
                stray.remove(set);
            }
            let Some(last) = heads.get(HEADS_A_PAGE - 1) else { break };
            start = format!("{}-", last.row_key);
        }
        for set in stray {
            self.remove_set(partition, set).await?;
        }
        Ok(())
    }

    async fn remove_set(&self, partition: &str, set: &str) -> Result<(), StoreError> {
        let chunks = self.rows_under(partition, &chunk_prefix(set), Columns::NoData).await?;
        let deletes = Vec::from_iter(
            chunks.into_iter().map(|Row { row_key, etag, .. }| Change::Delete { row_key, etag }),
        );
        if deletes.is_empty() {
            return Ok(());
        }
        match self.client.transact(partition, &deletes).await? {
            // A refusal is another process that removed them first.
            Sent::Applied | Sent::Refused => Ok(()),
            Sent::Unknown(error) => Err(error),
        }
    }

    async fn rows_under(
        &self,
        partition: &str,
        prefix: &str,
        columns: Columns,
    ) -> Result<Vec<Row>, StoreError> {
        self.client.rows(partition, (prefix, &end_of(prefix)), columns, usize::MAX).await
    }
}
