//! Several changes on their way into one commit. Each sees what those before it have written.

use std::collections::HashMap;

use futures::future::{try_join, try_join_all};
use squad_ports::{BadRecord, Batch, Key, MAX_BATCH, Op, Record, StoreError, Version, Write};

use super::{
    RecordKey, RecordRange, Records, Stored,
    form::{decode, unversioned},
    walk::key_of,
};

type Fetched = Option<Result<Record, BadRecord>>;

#[derive(Default)]
pub(crate) struct Staging {
    fetched: HashMap<Key, Fetched>,
    /// The first record of each range, under the key that is the range's prefix.
    firsts: HashMap<Key, Option<Key>>,
    writes: Vec<Write>,
}

/// A record as the changes so far leave it.
pub(crate) struct Staged<T> {
    pub value: T,
    /// What a write must expect. `None` if the store does not have the record yet.
    pub version: Option<Version>,
}

impl<T: Stored + Default + PartialEq> Staged<T> {
    pub(super) fn or_default(found: Option<Self>) -> Self {
        found.unwrap_or_else(|| Self { value: T::default(), version: None })
    }

    pub(super) fn write_if_changed(&self, key: &RecordKey<T>, value: &T) -> Option<Write> {
        (*value != self.value).then(|| key.put(self.version.clone(), value))
    }
}

impl Staging {
    /// Reads those of `keys`, and the first of those `ranges`, that it has not read yet, all at the same time.
    pub(super) async fn fetch(
        &mut self,
        records: &Records<'_>,
        mut keys: Vec<Key>,
        mut ranges: Vec<Key>,
    ) -> Result<(), StoreError> {
        keys.retain(|key| !self.fetched.contains_key(key));
        ranges.retain(|range| !self.firsts.contains_key(range));
        ranges.sort();
        ranges.dedup();
        let found =
            async { if keys.is_empty() { Ok(Vec::new()) } else { records.get_each_raw(&keys).await } };
        let firsts = try_join_all(ranges.iter().map(|range| records.first_raw(range)));
        let (found, firsts) = try_join(found, firsts).await?;
        self.fetched.extend(keys.into_iter().zip(found));
        for (range, first) in ranges.into_iter().zip(firsts) {
            let key = first.as_ref().map(|first| key_of(first).clone());
            self.fetched.extend(key.clone().map(|key| (key, first)));
            self.firsts.insert(range, key);
        }
        Ok(())
    }

    /// The outer error is the store's, and the inner one the record's own.
    pub(super) async fn get<T: Stored>(
        &mut self,
        records: &Records<'_>,
        key: &RecordKey<T>,
    ) -> Result<Result<Option<Staged<T>>, BadRecord>, StoreError> {
        let staged = self.writes.iter().find(|write| write.key == key.raw).map(|write| &write.op);
        let (version, value) = match staged {
            Some(Op::Create(value)) => (None, value),
            Some(Op::Replace(version, value)) => (Some(version.clone()), value),
            Some(Op::Delete(_) | Op::Clear) => return Ok(Ok(None)),
            Some(Op::Check(_)) | None => return self.stored(records, &key.raw).await,
        };
        let record = unversioned(key.raw.clone(), value.clone());
        Ok(decode(&record).map(|value| Some(Staged { value, version })))
    }

    async fn stored<T: Stored>(
        &mut self,
        records: &Records<'_>,
        key: &Key,
    ) -> Result<Result<Option<Staged<T>>, BadRecord>, StoreError> {
        self.fetch(records, vec![key.clone()], Vec::new()).await?;
        let decoded = |found: &Result<Record, BadRecord>| {
            let record = found.as_ref().map_err(Clone::clone)?;
            Ok(Staged { value: decode(record)?, version: Some(record.version.clone()) })
        };
        Ok(self.fetched.get(key).and_then(Option::as_ref).map(decoded).transpose())
    }

    /// For a range from which no staged change removes a record.
    pub(super) async fn first_key<T: Stored>(
        &mut self,
        records: &Records<'_>,
        range: &RecordRange<T>,
    ) -> Result<Option<RecordKey<T>>, StoreError> {
        let start = range.key("").raw;
        self.fetch(records, Vec::new(), vec![start.clone()]).await?;
        let is_within = |key: &&Key| key.collection == start.collection && key.name.starts_with(&start.name);
        let staged = self.writes.iter().map(|write| &write.key).filter(is_within);
        let first = staged.chain(self.firsts.get(&start).and_then(Option::as_ref)).min();
        Ok(first.map(|key| range.key(range.rest_of(key))))
    }

    /// For a record that was removed behind this one's back.
    pub(super) fn note_missing(&mut self, key: Key) {
        self.fetched.insert(key, None);
    }

    /// Adds all of one change's `writes`, each in place of any staged for its key. Returns false, and adds none, if
    /// the commit has no room for them.
    pub(crate) fn add(&mut self, writes: Vec<Write>) -> Result<bool, StoreError> {
        let writes = Batch::new(writes)?.into_writes();
        let is_kept = |staged: &Write| writes.iter().all(|write| write.key != staged.key);
        if self.writes.iter().filter(|staged| is_kept(staged)).count() + writes.len() > MAX_BATCH {
            return Ok(false);
        }
        self.writes.retain(is_kept);
        self.writes.extend(writes);
        Ok(true)
    }

    pub(crate) fn into_writes(self) -> Vec<Write> {
        self.writes
    }
}
