//! The store on Azure Table Storage, for any number of replicas.

mod chunks;
mod client;
mod commit;
mod rows;

use azure_core::http::Url;
use client::{Columns, TableClient};
use futures::future::try_join_all;
use rows::{Content, Head, end_of, head_key, partition_key};
use squad_ports::{
    BadRecord, Batch, Flaw, Key, MAX_KEY_BYTES, Partition, Record, RunStateStore, Scan, StoreError,
    Timestamp, Version, async_trait,
};

use crate::Azure;

const READS_AT_ONCE: usize = 16;

/// The table is made by the first write.
pub struct TableStore {
    client: TableClient,
}

#[async_trait]
impl RunStateStore for TableStore {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        let partition = partition_key(partition);
        match self.head(&partition, key).await? {
            Some(head) => self.record(&partition, head).await?.transpose().map_err(BadRecord::into_error),
            None => Ok(None),
        }
    }

    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        let mut records = Vec::with_capacity(keys.len());
        for keys in keys.chunks(READS_AT_ONCE) {
            records.extend(try_join_all(keys.iter().map(|key| self.get(partition, key))).await?);
        }
        Ok(records)
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.scan_each(partition, scan)
            .await?
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(BadRecord::into_error)
    }

    async fn scan_each(
        &self,
        partition: &Partition,
        scan: &Scan,
    ) -> Result<Vec<Result<Record, BadRecord>>, StoreError> {
        let (partition, prefix) = (partition_key(partition), head_key(scan.collection, &scan.prefix));
        // A key followed by a hyphen sorts after that key and before any longer one.
        let next_after = |name: &str| format!("{}-", head_key(scan.collection, name));
        let (mut start, end) =
            (scan.after.as_deref().map(next_after).unwrap_or_default().max(prefix.clone()), end_of(&prefix));
        let mut records = Vec::new();
        while records.len() < scan.limit && start < end && scan.prefix.len() <= MAX_KEY_BYTES {
            let wanted = scan.limit - records.len();
            let rows = self.client.rows(&partition, (&start, &end), Columns::All, wanted).await?;
            start = rows.get(wanted - 1).map_or(end.clone(), |last| format!("{}-", last.row_key));
            for row in rows {
                match row.into_head(scan.collection) {
                    Ok(head) => records.extend(self.record(&partition, head).await?),
                    Err(bad) => records.push(Err(bad)),
                }
            }
        }
        Ok(records)
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        commit::Commit::new(self, partition_key(partition), batch).apply().await
    }

    async fn reclaim(&self, partition: &Partition, abandoned_before: Timestamp) -> Result<(), StoreError> {
        self.remove_stray_chunks(&partition_key(partition), abandoned_before).await
    }
}

impl TableStore {
    pub fn new(azure: &Azure, endpoint: &Url, table: &str) -> Self {
        Self { client: TableClient::new(azure, endpoint, table) }
    }

    async fn head(&self, partition: &str, key: &Key) -> Result<Option<Head>, StoreError> {
        if key.name.len() > MAX_KEY_BYTES {
            return Ok(None);
        }
        let row = self.client.row(partition, &head_key(key.collection, &key.name)).await?;
        row.map(|row| row.into_head(key.collection)).transpose().map_err(BadRecord::into_error)
    }

    /// The record whole. If its chunks have gone, it was replaced or deleted under us, and is read again.
    async fn record(
        &self,
        partition: &str,
        mut head: Head,
    ) -> Result<Option<Result<Record, BadRecord>>, StoreError> {
        loop {
            let value = match &head.content {
                Content::Inline(value) => Some(value.clone()),
                Content::Chunked { set, size } => self.read_chunks(partition, set, *size).await?,
            };
            if let Some(value) = value {
                return Ok(Some(Ok(Record { version: head.version().clone(), key: head.key, value })));
            }
            match self.head(partition, &head.key).await? {
                Some(latest) if latest.version() == head.version() => {
                    let why = "is partly missing from the table; restore it from a backup";
                    return Ok(Some(Err(BadRecord::new(&head.key, Flaw::Damaged, why))));
                }
                Some(latest) => head = latest,
                None => return Ok(None),
            }
        }
    }
}
