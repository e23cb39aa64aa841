//! A batch as one transaction over head rows, with an answer that is right even when a reply is lost.

use std::time::Duration;

use futures::future::try_join_all;
use squad_ports::{Backoff, Batch, Op, StoreError, Version, Write};

use super::{
    TableStore,
    client::{Change, Sent},
    rows::{Content, Head, REMEMBERED_VERSIONS, head_entity, head_key},
};

pub(super) const WRITES: Backoff = Backoff::new(Duration::from_millis(20), Duration::from_millis(300), 5);

pub(super) struct Commit<'a> {
    store: &'a TableStore,
    partition: String,
    writes: Vec<Write>,
    version: Version,
    /// One for each write once the values are staged, and empty before.
    contents: Vec<Option<Content>>,
    /// Why an earlier try may have landed.
    doubt: Option<StoreError>,
}

impl<'a> Commit<'a> {
    pub(super) fn new(store: &'a TableStore, partition: String, batch: Batch) -> Self {
        Self {
            store,
            partition,
            writes: batch.into_writes(),
            version: Version::fresh(),
            contents: Vec::new(),
            doubt: None,
        }
    }

    pub(super) async fn apply(mut self) -> Result<Version, StoreError> {
        let unused: Vec<Content>;
        let result = match self.transact().await {
            Ok(replaced) => {
                let is_gone = |write: &Write| !matches!(write.op, Op::Check(_));
                unused = replaced
                    .into_iter()
                    .zip(&self.writes)
                    .filter(|(_, write)| is_gone(write))
                    .filter_map(|(head, _)| Some(head?.content))
                    .collect();
                Ok(self.version)
            }
            Err(error) => {
                // Unless it is sure that nothing landed, a head may point to our chunks.
                unused =
                    self.contents.into_iter().flatten().filter(|_| error == StoreError::Conflict).collect();
                Err(error)
            }
        };
        for content in &unused {
            self.store.discard(&self.partition, content).await;
        }
        result
    }

    /// Returns the heads that were replaced.
    async fn transact(&mut self) -> Result<Vec<Option<Head>>, StoreError> {
        let mut replaced = Vec::new();
        let mut pauses = WRITES.pauses();
        loop {
            let heads = self.heads().await?;
            if self.doubt.is_some() && self.has_landed(&heads) {
                return Ok(replaced);
            }
            if !self
                .writes
                .iter()
                .zip(&heads)
                .all(|(write, head)| write.op.accepts(head.as_ref().map(Head::version)))
            {
                let cannot_tell = self.doubt.take().filter(|_| !self.surely_has_not_landed(&heads));
                return Err(cannot_tell.unwrap_or(StoreError::Conflict));
            }
            self.stage().await?;
            let changes = self.changes(&heads);
            replaced = heads;
            if changes.is_empty() {
                return Ok(replaced);
            }
            match self.store.client.transact(&self.partition, &changes).await? {
                Sent::Applied => return Ok(replaced),
                Sent::Refused => {}
                Sent::Unknown(error) => self.doubt = Some(error),
            }
            let Some(pause) = pauses.next() else {
                return Err(self.doubt.take().unwrap_or(StoreError::Conflict));
            };
            if self.doubt.is_some() {
                tokio::time::sleep(pause).await;
            }
        }
    }

    /// The current head for each write. A first try takes it on trust that what it creates is not there.
    async fn heads(&self) -> Result<Vec<Option<Head>>, StoreError> {
        let is_first_try = self.contents.is_empty();
        let head = async |write: &Write| match write.op {
            Op::Create(_) if is_first_try => Ok(None),
            _ => self.store.head(&self.partition, &write.key).await,
        };
        try_join_all(self.writes.iter().map(head).collect::<Vec<_>>()).await
    }

    fn has_landed(&self, heads: &[Option<Head>]) -> bool {
        let mut changing =
            self.writes.iter().zip(heads).filter(|(write, _)| !matches!(write.op, Op::Check(_)));
        let only_removed =
            changing.all(|(write, head)| matches!(write.op, Op::Delete(_) | Op::Clear) && head.is_none());
        only_removed || heads.iter().flatten().any(|head| head.versions.contains(&self.version))
    }

    /// True if some row remembers all that happened to it since we read it, and our version is not there.
    fn surely_has_not_landed(&self, heads: &[Option<Head>]) -> bool {
        self.writes.iter().zip(heads).any(|(write, head)| match (&write.op, head) {
            (Op::Replace(read, _) | Op::Delete(read), Some(head)) => head.versions.contains(read),
            (Op::Create(_), Some(head)) => head.versions.len() < REMEMBERED_VERSIONS,
            _ => false,
        })
    }

    async fn stage(&mut self) -> Result<(), StoreError> {
        for write in &self.writes[self.contents.len()..] {
            self.contents.push(match &write.op {
                Op::Create(value) | Op::Replace(_, value) => {
                    Some(self.store.stage(&self.partition, value).await?)
                }
                _ => None,
            });
        }
        Ok(())
    }

    fn changes(&self, heads: &[Option<Head>]) -> Vec<Change> {
        let changes = self.writes.iter().zip(heads).zip(&self.contents).filter_map(
            |((Write { key, op }, head), content)| {
                let row_key = head_key(key.collection, &key.name);
                let earlier = head.iter().flat_map(|head| &head.versions);
                let entity = match (content, head, op) {
                    (Some(content), ..) => head_entity(
                        &self.partition,
                        &row_key,
                        [&self.version].into_iter().chain(earlier),
                        content,
                    ),
                    // Table has no bare check, so the row is written back as it is.
                    (None, Some(head), Op::Check(_)) => {
                        head_entity(&self.partition, &row_key, earlier, &head.content)
                    }
                    (None, Some(head), _) => {
                        return Some(Change::Delete { row_key, etag: head.etag.clone() });
                    }
                    (None, None, _) => return None,
                };
                Some(match head {
                    Some(head) => Change::Replace { row_key, etag: head.etag.clone(), entity },
                    None => Change::Insert(entity),
                })
            },
        );
        changes.collect()
    }
}
