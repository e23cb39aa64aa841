//! Going over any number of records, a page at a time.

use std::marker::PhantomData;

use squad_ports::{
    BadRecord, Collection, Key, Partition, Record, RunStateStore, Scan, StoreError, StoreSnapshot,
};

use super::{Entry, RecordKey, Stored, Versioned, skip_unreadable};

const PAGE: usize = 100;

pub(super) enum Source<'a> {
    Store(&'a dyn RunStateStore),
    Snapshot(&'a dyn StoreSnapshot),
}

pub(super) struct RawWalk<'a> {
    source: Source<'a>,
    partition: Partition,
    scan: Scan,
    /// How many more records may be read.
    allowance: usize,
    page: std::vec::IntoIter<Result<Record, BadRecord>>,
}

impl<'a> RawWalk<'a> {
    pub(super) fn new(
        source: Source<'a>,
        partition: Partition,
        collection: Collection,
        prefix: &str,
    ) -> Self {
        Self {
            source,
            partition,
            scan: collection.scan(prefix, PAGE),
            allowance: usize::MAX,
            page: Vec::new().into_iter(),
        }
    }

    pub(super) async fn next(&mut self) -> Result<Option<Result<Record, BadRecord>>, StoreError> {
        if self.page.len() == 0 && self.allowance > 0 {
            self.scan.limit = self.scan.limit.min(self.allowance);
            let page = match self.source {
                Source::Store(store) => store.scan_each(&self.partition, &self.scan).await?,
                Source::Snapshot(snapshot) => {
                    snapshot.scan(&self.partition, &self.scan).await?.into_iter().map(Ok).collect()
                }
            };
            self.allowance = if page.len() < self.scan.limit { 0 } else { self.allowance - page.len() };
            self.scan.after = page.last().map(|last| key_of(last).name.clone());
            self.page = page.into_iter();
        }
        Ok(self.page.next())
    }
}

pub(super) fn key_of(record: &Result<Record, BadRecord>) -> &Key {
    record.as_ref().map_or_else(|bad| &bad.key, |record| &record.key)
}

pub(crate) struct Walk<'a, T> {
    raw: RawWalk<'a>,
    end: Option<Key>,
    holds: PhantomData<fn() -> T>,
}

impl<'a, T: Stored> Walk<'a, T> {
    pub(super) fn new(raw: RawWalk<'a>) -> Self {
        Self { raw, end: None, holds: PhantomData }
    }

    pub(crate) fn after(mut self, key: Option<RecordKey<T>>) -> Self {
        self.raw.scan.after = key.map(|key| key.raw.name);
        self
    }

    pub(crate) fn before(self, key: RecordKey<T>) -> Self {
        Self { end: Some(key.raw), ..self }
    }

    /// Reads `count` records at most, in one trip.
    pub(crate) fn at_most(mut self, count: usize) -> Self {
        self.raw.allowance = count;
        self.in_pages_of(count)
    }

    pub(crate) fn in_pages_of(mut self, count: usize) -> Self {
        self.raw.scan.limit = count;
        self
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Entry<T>>, StoreError> {
        Ok(self.next_raw().await?.map(|record| record.and_then(Versioned::of)))
    }

    pub(crate) async fn next_readable(&mut self) -> Result<Option<Versioned<T>>, StoreError> {
        while let Some(entry) = self.next().await? {
            if let Some(found) = skip_unreadable(entry) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub(crate) async fn entries(mut self) -> Result<Vec<Entry<T>>, StoreError> {
        let mut entries = Vec::new();
        while let Some(entry) = self.next().await? {
            entries.push(entry);
        }
        Ok(entries)
    }

    pub(crate) async fn readable_values(self) -> Result<Vec<T>, StoreError> {
        Ok(self.entries().await?.into_iter().filter_map(skip_unreadable).map(|found| found.value).collect())
    }

    pub(crate) async fn next_key(&mut self) -> Result<Option<Key>, StoreError> {
        Ok(self.next_raw().await?.map(|record| key_of(&record).clone()))
    }

    pub(crate) async fn keys(mut self) -> Result<Vec<Key>, StoreError> {
        let mut keys = Vec::new();
        while let Some(key) = self.next_key().await? {
            keys.push(key);
        }
        Ok(keys)
    }

    async fn next_raw(&mut self) -> Result<Option<Result<Record, BadRecord>>, StoreError> {
        let is_within =
            |record: &Result<Record, BadRecord>| self.end.as_ref().is_none_or(|end| key_of(record) < end);
        Ok(self.raw.next().await?.filter(is_within))
    }
}
