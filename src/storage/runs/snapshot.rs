//! What a transaction read, and the writes that turn it into a changed draft.

use std::collections::{BTreeMap, BTreeSet};

use squad_ports::{BadRecord, Flaw, Record, StoreError, Version, Write};

use super::{HeaderRecord, RunRecords, audit_format, follow_ups, format_of, pinned};
use crate::{
    Error,
    budget::{Ledger, Month, Occupancy},
    run::{AuditEvent, Draft, Run},
    storage::{RecordKey, Stored, Versioned, keys},
};

pub(crate) struct Snapshot {
    /// `None` for a run that is being admitted.
    header: Option<Versioned<HeaderRecord>>,
    ledgers: BTreeMap<Month, Original<Ledger>>,
    occupancy: Original<Occupancy>,
}

/// A record as it was read, or its default if it is not there yet.
struct Original<T> {
    value: T,
    version: Option<Version>,
}

type Fetched = Option<Result<Record, BadRecord>>;

fn decoded<T: Stored>(fetched: Fetched) -> Result<Option<Versioned<T>>, BadRecord> {
    fetched.map(|record| record.and_then(Versioned::of)).transpose()
}

impl<T: Stored + Default + PartialEq> Original<T> {
    fn of(found: Option<Versioned<T>>) -> Self {
        let (value, version) = found.map(|found| (found.value, found.version)).unzip();
        Self { value: value.unwrap_or_default(), version }
    }

    fn write_if_changed(&self, key: &RecordKey<T>, value: &T) -> Option<Write> {
        (*value != self.value).then(|| key.put(self.version.clone(), value))
    }
}

impl RunRecords<'_> {
    /// The latest state of `known`, with its tenant's books.
    pub(crate) async fn begin(&self, known: &Run) -> Result<(Snapshot, Draft), Error> {
        let clock = &self.records.storage.clock;
        let month = Month::of(clock.now());
        let keys = [keys::header(known.id()).raw, keys::occupancy().raw, keys::ledger(&month).raw];
        let mut fetched = self.records.get_each_raw(&keys).await?.into_iter();
        let [header, occupancy, ledger] = std::array::from_fn(|_| fetched.next().flatten());
        let header = decoded::<HeaderRecord>(header).map_err(BadRecord::into_error)?;
        let occupancy = self.occupancy_from(occupancy).await?;
        let mut ledgers =
            BTreeMap::from([(month, Original::of(decoded(ledger).map_err(BadRecord::into_error)?))]);
        let run = match &header {
            Some(found) => self.load(found.value.header.clone(), Some(known)).await?,
            None if known.header.revision == 0 => known.clone(),
            None => return Err(Error::NotFound),
        };

        let now = clock.now();
        let moments = run.header.attempts().iter().map(|attempt| attempt.started_at).chain([now]);
        let other_months: BTreeSet<Month> =
            moments.map(Month::of).filter(|month| !ledgers.contains_key(month)).collect();
        for month in other_months {
            let ledger = self.records.get(&keys::ledger(&month)).await?;
            ledgers.insert(month, Original::of(ledger));
        }
        let draft = Draft {
            run,
            ledgers: ledgers.iter().map(|(month, ledger)| (month.clone(), ledger.value.clone())).collect(),
            occupancy: occupancy.value.clone(),
            now,
        };
        Ok((Snapshot { header, ledgers, occupancy }, draft))
    }

    /// A damaged one would stop all of the tenant's runs. It is dropped, and they enter it again as they change.
    async fn occupancy_from(&self, fetched: Fetched) -> Result<Original<Occupancy>, StoreError> {
        match decoded(fetched) {
            Err(bad) if bad.flaw == Flaw::Damaged => {
                tracing::warn!(tenant = %self.tenant, "the record {} was damaged, and is made anew", bad.key);
                self.records.commit(vec![keys::occupancy().clear()]).await?;
                Ok(Original::of(None))
            }
            found => Ok(Original::of(found.map_err(BadRecord::into_error)?)),
        }
    }
}

impl Snapshot {
    pub(crate) fn has(&self, run: &Run) -> bool {
        self.header.as_ref().is_some_and(|found| found.value.header == run.header)
    }

    pub(crate) fn writes(self, draft: &Draft, audit: &[AuditEvent]) -> Vec<Write> {
        let Run { header, brief, journal, .. } = &draft.run;
        let (old, version) = self.header.map(|found| (found.value, found.version)).unzip();
        let mut writes = Vec::from_iter(old.is_none().then(|| keys::brief(header.id).create(brief)));
        let newly_pinned = draft.run.pinned().filter(|_| old.is_none());
        writes.extend(newly_pinned.into_iter().flat_map(|new| pinned::writes(header.id, new)));
        let format = format_of(header);

        let recorded = old.as_ref().map_or(0, |old| old.header.journal_len);
        let new_entries = journal.0.iter().enumerate().skip(recorded);
        writes.extend(
            new_entries
                .map(|(position, entry)| keys::entry(header.id, position).in_format(format).create(entry)),
        );

        let new_listings = keys::index_entries(header);
        match old.as_ref().map(|old| keys::index_entries(&old.header)) {
            None => writes.extend(new_listings.iter().map(|key| key.create(&header.id))),
            Some(old_listings) => {
                for (old, new) in
                    old_listings.iter().zip(&new_listings).filter(|(old, new)| old.raw != new.raw)
                {
                    writes.extend([old.clear(), new.create(&header.id)]);
                }
            }
        }

        let had_verdict = old.as_ref().is_some_and(|old| old.header.verdict.is_some());
        writes.extend(follow_ups::link(header).filter(|_| !had_verdict).map(|link| link.create(&header.id)));
        let mut audit_keys = old.map(|old| old.audit_keys).unwrap_or_default();
        for event in audit {
            let key = keys::audit_event(event, audit_keys.len()).in_format(audit_format(event));
            writes.push(key.create(event));
            audit_keys.push(key.raw.name);
        }

        for (month, ledger) in &self.ledgers {
            writes.extend(ledger.write_if_changed(&keys::ledger(month), &draft.ledgers[month]));
        }
        writes.extend(self.occupancy.write_if_changed(&keys::occupancy(), &draft.occupancy));
        // The version of this record is the fence: a driver that lost its lease cannot get past it.
        let record = HeaderRecord { header: header.clone(), audit_keys };
        writes.push(keys::header(header.id).in_format(format).put(version, &record));
        writes
    }
}
