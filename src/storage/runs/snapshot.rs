//! What a transaction read, and the writes that turn it into a changed draft.

use std::collections::{BTreeMap, BTreeSet};

use squad_ports::{BadRecord, Flaw, Key, RunId, StoreError, Write};

use super::{HeaderRecord, RunRecords, follow_ups, format_of, pinned};
use crate::{
    Error,
    budget::{Allowances, Ledger, Month, Occupancy},
    run::{AuditEvent, Draft, Run},
    storage::{RecordKey, Staging, Stored, index::shelves_of, keys, staging::Staged},
};

pub(crate) struct Snapshot {
    /// `None` for a run that is being admitted.
    header: Option<Staged<HeaderRecord>>,
    ledgers: BTreeMap<Month, Staged<Ledger>>,
    occupancy: Staged<Occupancy>,
    allowances: Staged<Allowances>,
}

/// What a transaction on one run will probably read, besides its tenant's books.
pub(crate) struct Needs {
    pub run: RunId,
    /// Where its card goes if it ends.
    shelves: Vec<Key>,
}

impl Needs {
    pub(crate) fn of(known: &Run) -> Self {
        let shelves = known.header.activity().into_iter().flat_map(|_| shelves_of(&known.header));
        Self { run: known.id(), shelves: shelves.map(|shelf| shelf.key("").raw).collect() }
    }
}

impl RunRecords<'_> {
    /// Reads for several transactions at once.
    pub(crate) async fn stage(&self, needs: &[&Needs]) -> Result<Staging, StoreError> {
        let month = Month::of(self.records.storage.clock.now());
        let books = [keys::occupancy().raw, keys::ledger(&month).raw, keys::allowances().raw];
        let keys = needs.iter().map(|needs| keys::header(needs.run).raw).chain(books).collect();
        // Most transactions end no run, so this is worth reading ahead only where others would wait for it.
        let shelves =
            needs.iter().filter(|_| needs.len() > 1).flat_map(|needs| needs.shelves.clone()).collect();
        let mut staging = Staging::default();
        staging.fetch(&self.records, keys, shelves).await?;
        Ok(staging)
    }

    /// The latest state of `known`, with its tenant's books.
    pub(crate) async fn begin(&self, staging: &mut Staging, known: &Run) -> Result<(Snapshot, Draft), Error> {
        let header = self.needed(staging, &keys::header(known.id())).await?;
        let occupancy = self.occupancy(staging).await?;
        let allowances = Staged::or_default(self.needed(staging, &keys::allowances()).await?);
        let run = match &header {
            Some(found) => self.load(found.value.header.clone(), Some(known)).await?,
            None if known.header.revision == 0 => known.clone(),
            None => return Err(Error::NotFound),
        };

        let now = self.records.storage.clock.now();
        let moments = run.header.attempts().iter().map(|attempt| attempt.started_at).chain([now]);
        let mut ledgers = BTreeMap::new();
        for month in BTreeSet::from_iter(moments.map(Month::of)) {
            let ledger = self.needed(staging, &keys::ledger(&month)).await?;
            ledgers.insert(month, Staged::or_default(ledger));
        }
        let draft = Draft {
            run,
            ledgers: ledgers.iter().map(|(month, ledger)| (month.clone(), ledger.value.clone())).collect(),
            occupancy: occupancy.value.clone(),
            allowances: allowances.value.clone(),
            now,
        };
        Ok((Snapshot { header, ledgers, occupancy, allowances }, draft))
    }

    async fn needed<T: Stored>(
        &self,
        staging: &mut Staging,
        key: &RecordKey<T>,
    ) -> Result<Option<Staged<T>>, StoreError> {
        staging.get(&self.records, key).await?.map_err(BadRecord::into_error)
    }

    /// A damaged one would stop all of the tenant's runs. It is dropped, and they enter it again as they change.
    async fn occupancy(&self, staging: &mut Staging) -> Result<Staged<Occupancy>, StoreError> {
        match staging.get(&self.records, &keys::occupancy()).await? {
            Err(bad) if bad.flaw == Flaw::Damaged => {
                tracing::warn!(tenant = %self.tenant, "the record {} was damaged, and is made anew", bad.key);
                self.records.commit(vec![keys::occupancy().clear()]).await?;
                staging.note_missing(bad.key);
                Ok(Staged::or_default(None))
            }
            found => Ok(Staged::or_default(found.map_err(BadRecord::into_error)?)),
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
            let key = keys::audit_event(event, audit_keys.len());
            writes.push(key.create(event));
            audit_keys.push(key.raw.name);
        }

        for (month, ledger) in &self.ledgers {
            writes.extend(
                ledger.write_if_changed(&keys::ledger_under(&draft.allowances, month), &draft.ledgers[month]),
            );
        }
        writes.extend(self.occupancy.write_if_changed(&keys::occupancy(), &draft.occupancy));
        writes.extend(self.allowances.write_if_changed(&keys::allowances(), &draft.allowances));
        // The version of this record is the fence: a driver that lost its lease cannot get past it.
        let record = HeaderRecord { header: header.clone(), audit_keys };
        writes.push(keys::header(header.id).in_format(format).put(version.flatten(), &record));
        writes
    }
}
