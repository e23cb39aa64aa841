//! Reading and writing records by keys that know their type.

use std::marker::PhantomData;

use squad_ports::{
    BadRecord, Batch, Collection, Key, MAX_BATCH, Op, Partition, Record, StoreError, Timestamp, Version,
    Write, record::FIRST_FORMAT,
};

use super::{
    Storage, Stored,
    form::{decode, encode},
    walk::{RawWalk, Source, Walk, key_of},
};

/// The key of a record that holds a `T`.
pub(crate) struct RecordKey<T> {
    pub raw: Key,
    /// What is written under it says that it has this format.
    format: u32,
    holds: PhantomData<fn() -> T>,
}

/// The records of one collection whose names share a prefix.
pub(crate) struct RecordRange<T> {
    pub(super) collection: Collection,
    pub(super) prefix: String,
    holds: PhantomData<fn() -> T>,
}

pub(crate) struct Versioned<T> {
    pub key: RecordKey<T>,
    pub value: T,
    pub version: Version,
}

/// A record that is there, whether or not it can be read.
pub(crate) type Entry<T> = Result<Versioned<T>, BadRecord>;

/// For a reader that goes on without the record. The log names it.
pub(crate) fn skip_unreadable<T>(entry: Entry<T>) -> Option<Versioned<T>> {
    entry.inspect_err(|bad| tracing::warn!("{bad}")).ok()
}

impl<T: Stored> RecordKey<T> {
    pub(super) fn new(collection: Collection, name: impl ToString) -> Self {
        Self { raw: collection.key(name), format: FIRST_FORMAT, holds: PhantomData }
    }

    /// For a value that the first format cannot hold.
    pub(super) fn in_format(self, format: u32) -> Self {
        Self { format, ..self }
    }

    /// As a range, for a key with which no other starts.
    pub(crate) fn alone(self) -> RecordRange<T> {
        RecordRange::new(self.raw.collection, self.raw.name)
    }

    pub(crate) fn create(&self, value: &T) -> Write {
        self.put(None, value)
    }

    /// Replaces the version that was read, or creates the record if none was.
    pub(crate) fn put(&self, read: Option<Version>, value: &T) -> Write {
        self.write(Op::put(read, encode(self.format, value)))
    }

    pub(crate) fn clear(&self) -> Write {
        self.write(Op::Clear)
    }

    fn write(&self, op: Op) -> Write {
        Write { key: self.raw.clone(), op }
    }
}

impl<T: Stored> RecordRange<T> {
    pub(super) fn new(collection: Collection, prefix: impl Into<String>) -> Self {
        Self { collection, prefix: prefix.into(), holds: PhantomData }
    }

    pub(crate) fn key(&self, rest: impl std::fmt::Display) -> RecordKey<T> {
        RecordKey::new(self.collection, format!("{}{rest}", self.prefix))
    }

    /// What [`key`](Self::key) was given.
    pub(crate) fn rest_of<'k>(&self, key: &'k Key) -> &'k str {
        key.name.strip_prefix(&self.prefix).unwrap_or(&key.name)
    }
}

impl<T: Stored> Versioned<T> {
    pub(super) fn of(record: Record) -> Entry<T> {
        Ok(Self {
            value: decode(&record)?,
            key: RecordKey { raw: record.key, format: FIRST_FORMAT, holds: PhantomData },
            version: record.version,
        })
    }

    /// Each of these fails its commit if the record has changed since it was read.
    pub(crate) fn replace(&self, value: &T) -> Write {
        self.key.put(Some(self.version.clone()), value)
    }

    pub(crate) fn delete(&self) -> Write {
        self.key.write(Op::Delete(self.version.clone()))
    }

    pub(crate) fn check(&self) -> Write {
        self.key.write(Op::Check(self.version.clone()))
    }
}

/// One partition.
#[derive(Clone)]
pub(crate) struct Records<'a> {
    pub(super) storage: &'a Storage,
    pub(super) partition: Partition,
}

impl<'a> Records<'a> {
    /// For a use that needs the record: one that cannot be read is an error.
    pub(crate) async fn get<T: Stored>(
        &self,
        key: &RecordKey<T>,
    ) -> Result<Option<Versioned<T>>, StoreError> {
        let record = self.storage.store.get(&self.partition, &key.raw).await?;
        record.map(Versioned::of).transpose().map_err(BadRecord::into_error)
    }

    /// The version is `None` for a record that is not there yet.
    pub(crate) async fn get_or_default<T: Stored + Default>(
        &self,
        key: &RecordKey<T>,
    ) -> Result<(T, Option<Version>), StoreError> {
        Ok(self.get(key).await?.map(|found| (found.value, Some(found.version))).unwrap_or_default())
    }

    /// In the order of `keys`, in as few trips as the store allows.
    pub(crate) async fn get_each<T: Stored>(
        &self,
        keys: impl IntoIterator<Item = RecordKey<T>>,
    ) -> Result<Vec<Option<Entry<T>>>, StoreError> {
        let keys: Vec<Key> = keys.into_iter().map(|key| key.raw).collect();
        let records = self.get_each_raw(&keys).await?;
        Ok(records.into_iter().map(|record| Some(record?.and_then(Versioned::of))).collect())
    }

    pub(super) async fn get_each_raw(
        &self,
        keys: &[Key],
    ) -> Result<Vec<Option<Result<Record, BadRecord>>>, StoreError> {
        let store = &self.storage.store;
        match store.get_each(&self.partition, keys).await {
            Ok(records) => return Ok(records.into_iter().map(|record| record.map(Ok)).collect()),
            Err(StoreError::Unreadable(_)) => {}
            Err(error) => return Err(error),
        }
        // Only a scan says which record it is that cannot be read.
        let mut records = Vec::new();
        for key in keys {
            records.push(self.first_raw(key).await?.filter(|found| key_of(found) == key));
        }
        Ok(records)
    }

    /// The first record whose name starts with that of `prefix`.
    pub(super) async fn first_raw(
        &self,
        prefix: &Key,
    ) -> Result<Option<Result<Record, BadRecord>>, StoreError> {
        Ok(self
            .storage
            .store
            .scan_each(&self.partition, &prefix.collection.scan(&prefix.name, 1))
            .await?
            .pop())
    }

    pub(crate) fn walk<T: Stored>(&self, range: &RecordRange<T>) -> Walk<'a, T> {
        Walk::new(self.walk_raw(range.collection, &range.prefix))
    }

    pub(super) fn walk_raw(&self, collection: Collection, prefix: &str) -> RawWalk<'a> {
        RawWalk::new(Source::Store(&*self.storage.store), self.partition.clone(), collection, prefix)
    }

    /// All of `writes` or none.
    pub(crate) async fn commit(&self, writes: Vec<Write>) -> Result<(), StoreError> {
        if writes.is_empty() {
            return Ok(());
        }
        let committed = self.storage.store.commit(&self.partition, Batch::new(writes)?).await;
        if let Err(StoreError::Unavailable(_) | StoreError::Unreadable(_)) = committed {
            self.storage.write_probe.forget();
        }
        committed.map(drop)
    }

    /// Any number of writes, in their order, for work that the next try can finish.
    pub(crate) async fn commit_in_parts(&self, writes: Vec<Write>) -> Result<(), StoreError> {
        for part in writes.chunks(MAX_BATCH) {
            self.commit(part.into()).await?;
        }
        Ok(())
    }

    /// Returns whether it was applied. It is not if another writer was first.
    pub(crate) async fn try_write(&self, write: Write) -> Result<bool, StoreError> {
        match self.commit(vec![write]).await {
            Err(StoreError::Conflict) => Ok(false),
            committed => committed.map(|()| true),
        }
    }

    pub(crate) async fn clear_all<T: Stored>(&self, range: &RecordRange<T>) -> Result<(), StoreError> {
        let keys = self.walk(range).keys().await?;
        self.commit_in_parts(keys.into_iter().map(|key| Write { key, op: Op::Clear }).collect()).await
    }

    pub(crate) async fn reclaim(&self, abandoned_before: Timestamp) -> Result<(), StoreError> {
        self.storage.store.reclaim(&self.partition, abandoned_before).await
    }
}
