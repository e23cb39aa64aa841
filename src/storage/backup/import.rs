//! Adding an export's records to a store.

use std::collections::{BTreeSet, HashMap};

use squad_ports::{BadRecord, Batch, Flaw, Key, Op, Partition, StoreError, TenantId, Write};

use super::{Unseal, cut::Cut, inspect};
use crate::storage::{Storage, Unreadable, form::unversioned};

/// One record of an export.
pub struct Exported {
    pub partition: Partition,
    pub key: Key,
    pub value: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("the store has a different record {0} already; import into an empty store")]
    Differs(Key),
    #[error(transparent)]
    Unreadable(BadRecord),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Adds an export's records to a store, and overwrites none. [`check`](Self::check) every record before
/// the first is added. A damaged record is copied as it is, so that nothing is lost that a person could mend.
pub struct Import<'a> {
    storage: &'a Storage,
    unseal: Unseal<'a>,
    tenants: BTreeSet<TenantId>,
    /// Empty unless the export is piecemeal.
    cuts: HashMap<Partition, Cut>,
    summary: ImportSummary,
}

#[derive(Debug, Default)]
pub struct ImportSummary {
    pub added: usize,
    pub present: usize,
    /// Written while a piecemeal export was made, after the moment of their run or room.
    pub left_out: usize,
    pub damaged: Vec<Unreadable>,
}

impl<'a> Import<'a> {
    pub fn new(storage: &'a Storage, unseal: Unseal<'a>) -> Self {
        Self {
            storage,
            unseal,
            tenants: BTreeSet::new(),
            cuts: HashMap::new(),
            summary: ImportSummary::default(),
        }
    }

    /// A piecemeal export is shown here in full before any of it is checked.
    pub fn survey(&mut self, Exported { partition, key, value }: Exported) {
        if partition != Partition::System {
            let (value, _) = inspect(&partition, &key, value, self.unseal);
            self.cuts.entry(partition).or_default().survey(&unversioned(key, value));
        }
    }

    pub async fn check(&self, record: Exported) -> Result<(), ImportError> {
        self.examine(record).await.map(drop)
    }

    pub async fn add(&mut self, record: Exported) -> Result<(), ImportError> {
        let partition = record.partition.clone();
        let Some((write, damage)) = self.examine(record).await? else {
            self.summary.left_out += 1;
            return Ok(());
        };
        match write {
            Some(write) => {
                self.storage.partition(partition.clone()).commit(vec![write]).await?;
                self.summary.added += 1;
            }
            None => self.summary.present += 1,
        }
        if let Partition::Tenant(tenant) = &partition {
            self.tenants.insert(tenant.clone());
        }
        self.summary.damaged.extend(damage.map(|record| Unreadable { partition, record }));
        Ok(())
    }

    /// A run that ended while the export was written is running in it, and its hint is not in it.
    pub async fn finish(self) -> Result<ImportSummary, StoreError> {
        for (partition, cut) in &self.cuts {
            for listing in cut.missing_listings() {
                self.storage.partition(partition.clone()).try_write(listing.clone()).await?;
            }
        }
        for tenant in &self.tenants {
            self.storage.runs(tenant).restore_hints().await?;
        }
        Ok(self.summary)
    }

    /// The write that adds the record, unless it is there already; and its damage. `None` if it is left out.
    async fn examine(
        &self,
        Exported { partition, key, value }: Exported,
    ) -> Result<Option<(Option<Write>, Option<BadRecord>)>, ImportError> {
        let (value, damage) = match inspect(&partition, &key, value, self.unseal) {
            (_, Some(bad)) if bad.flaw != Flaw::Damaged => return Err(ImportError::Unreadable(bad)),
            inspected => inspected,
        };
        let value = match self.cuts.get(&partition).filter(|_| damage.is_none()) {
            Some(cut) => cut.trim(unversioned(key.clone(), value)),
            None => Some(value),
        };
        let Some(value) = value else { return Ok(None) };
        let existing =
            self.storage.partition(partition).get_each_raw(std::slice::from_ref(&key)).await?.pop().flatten();
        let write = match existing {
            None => Batch::new(vec![Write { key, op: Op::Create(value) }])?.into_writes().pop(),
            Some(Ok(existing)) if existing.value == value => None,
            Some(Err(_)) if damage.is_some() => None,
            Some(Err(bad)) => return Err(ImportError::Unreadable(bad)),
            Some(Ok(_)) => return Err(ImportError::Differs(key)),
        };
        Ok(Some((write, damage)))
    }
}
