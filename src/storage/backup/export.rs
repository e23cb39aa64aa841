//! Reading every record, while others go on writing.

use squad_ports::{Collection, Flaw, Partition, Record, StoreError, StoreSnapshot};

use super::{Unseal, inspect};
use crate::storage::{
    Storage, Unreadable, keys,
    walk::{RawWalk, Source, key_of},
};

pub struct Export<'a> {
    raw: &'a Storage,
    snapshot: Option<Box<dyn StoreSnapshot>>,
}

impl<'a> Export<'a> {
    pub async fn open(raw: &'a Storage) -> Result<Self, StoreError> {
        Ok(Self { raw, snapshot: raw.store.open_snapshot().await? })
    }

    /// Whether its records are of different moments, so that an import must [survey](super::Import::survey) them.
    pub fn is_piecemeal(&self) -> bool {
        self.snapshot.is_none()
    }

    /// Shows `visit` every record as it lies in the store, and returns the damaged ones. Hints come last, so that a
    /// copy made in this order sets no run going before it is whole.
    pub async fn visit<E: From<StoreError>>(
        &self,
        unseal: Unseal<'_>,
        mut visit: impl FnMut(&Partition, Record) -> Result<(), E>,
    ) -> Result<Vec<Unreadable>, E> {
        let ranges = self.ranges();
        let mut damaged = Vec::new();
        for partition in self.partitions().await? {
            for (place, (collection, prefix)) in ranges.iter().enumerate() {
                let mut walk = self.walk(partition.clone(), *collection, prefix);
                while let Some(record) = walk.next().await? {
                    let key = key_of(&record);
                    let is_in = |(collection, prefix): &(Collection, &str)| {
                        key.collection == *collection && key.name.starts_with(prefix)
                    };
                    if ranges[..place].iter().any(is_in) || *key == keys::write_probe().raw {
                        continue;
                    }
                    let flaw = match record {
                        Ok(record) => {
                            let (_, flaw) = inspect(&partition, &record.key, record.value.clone(), unseal);
                            visit(&partition, record)?;
                            // An export needs no key, and copies what a later release wrote.
                            flaw.filter(|bad| bad.flaw == Flaw::Damaged)
                        }
                        Err(bad) => Some(bad),
                    };
                    damaged.extend(flaw.map(|record| Unreadable { partition: partition.clone(), record }));
                }
            }
        }
        Ok(damaged)
    }

    /// Without a snapshot, a run's header and a room's log set the moment of their copy. Decisions, notices and marks
    /// of reading go before them, since they must not be newer. The rest goes after, since an import can trim it.
    fn ranges(&self) -> Vec<(Collection, &'static str)> {
        use Collection::{Approvals, Due, Runs, Teams};

        let first = [(Approvals, ""), (Due, ""), (Teams, keys::MAILBOXES), (Runs, ""), (Teams, "")];
        let mut ranges = Vec::from_iter(first.into_iter().filter(|_| self.is_piecemeal()));
        for range in Collection::ALL.iter().map(|collection| (*collection, "")) {
            ranges.extend((!ranges.contains(&range)).then_some(range));
        }
        ranges
    }

    /// The system's comes last.
    async fn partitions(&self) -> Result<Vec<Partition>, StoreError> {
        let mut tenants = self.walk(Partition::System, Collection::Tenants, "");
        let mut partitions = Vec::new();
        while let Some(record) = tenants.next().await? {
            partitions.extend(key_of(&record).name.parse().map(Partition::Tenant));
        }
        partitions.push(Partition::System);
        Ok(partitions)
    }

    fn walk(&self, partition: Partition, collection: Collection, prefix: &str) -> RawWalk<'_> {
        let source = self.snapshot.as_deref().map_or(Source::Store(&*self.raw.store), Source::Snapshot);
        RawWalk::new(source, partition, collection, prefix)
    }
}
