//! Copying a whole store out and in. The form of the file is the caller's.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};
use squad_ports::{
    BadRecord, Batch, Collection, Flaw, Key, Op, Partition, Record, StoreError, TenantId, Version, Write,
};

use super::{Records, Storage, Unreadable, keys};

/// Turns a value as it lies in a store, which may be sealed, into clear.
pub type Unseal<'a> = &'a dyn Fn(&Partition, &Key, Vec<u8>) -> Result<Vec<u8>, BadRecord>;

/// Shows `visit` every record of `raw` as it lies there, each tenant as of one moment, and returns the damaged
/// ones. Hints come last, so that a copy made in this order sets no run going before it is whole.
pub async fn export<E: From<StoreError>>(
    raw: &Storage,
    unseal: Unseal<'_>,
    mut visit: impl FnMut(&Partition, Record) -> Result<(), E>,
) -> Result<Vec<Unreadable>, E> {
    let mut damaged = Vec::new();
    for partition in raw.partitions().await? {
        let records = raw.partition(partition.clone());
        let before = fingerprint(&records).await?;
        for collection in Collection::ALL {
            let mut walk = records.walk_raw(*collection, "");
            while let Some(record) = walk.next().await? {
                let flaw = match record {
                    Ok(record) if record.key == keys::write_probe().raw => None,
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
        if fingerprint(&records).await? != before {
            let why = "a run or a team changed while it was being read; try again when the store is quiet";
            return Err(StoreError::Unavailable(why.into()).into());
        }
    }
    Ok(damaged)
}

/// Whatever changes several records at once also changes a run or a team, so this notices them all.
async fn fingerprint(records: &Records<'_>) -> Result<Vec<u8>, StoreError> {
    let mut digest = Sha256::new();
    for collection in [Collection::Runs, Collection::Teams] {
        let mut walk = records.walk_raw(collection, "");
        while let Some(record) = walk.next().await? {
            digest.update(record.map(|record| record.version.0).unwrap_or_default());
        }
    }
    Ok(digest.finalize().to_vec())
}

/// The value in clear, or as it is if it cannot be opened; and what is wrong with it.
fn inspect(
    partition: &Partition,
    key: &Key,
    value: Vec<u8>,
    unseal: Unseal<'_>,
) -> (Vec<u8>, Option<BadRecord>) {
    match unseal(partition, key, value.clone()) {
        Ok(value) => {
            let record = Record { key: key.clone(), version: Version(String::new()), value };
            let flaw = keys::verify(&record).err();
            (record.value, flaw)
        }
        Err(bad) => (value, Some(bad)),
    }
}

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
    summary: ImportSummary,
}

#[derive(Debug, Default)]
pub struct ImportSummary {
    pub added: usize,
    pub present: usize,
    pub damaged: Vec<Unreadable>,
}

impl<'a> Import<'a> {
    pub fn new(storage: &'a Storage, unseal: Unseal<'a>) -> Self {
        Self { storage, unseal, tenants: BTreeSet::new(), summary: ImportSummary::default() }
    }

    pub async fn check(&self, record: Exported) -> Result<(), ImportError> {
        self.examine(record).await.map(drop)
    }

    pub async fn add(&mut self, record: Exported) -> Result<(), ImportError> {
        let partition = record.partition.clone();
        let (write, damage) = self.examine(record).await?;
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
        for tenant in &self.tenants {
            self.storage.runs(tenant).restore_hints().await?;
        }
        Ok(self.summary)
    }

    /// The write that adds the record, unless it is there already; and its damage.
    async fn examine(
        &self,
        Exported { partition, key, value }: Exported,
    ) -> Result<(Option<Write>, Option<BadRecord>), ImportError> {
        let (value, damage) = match inspect(&partition, &key, value, self.unseal) {
            (_, Some(bad)) if bad.flaw != Flaw::Damaged => return Err(ImportError::Unreadable(bad)),
            inspected => inspected,
        };
        let existing =
            self.storage.partition(partition).get_each_raw(std::slice::from_ref(&key)).await?.pop().flatten();
        let write = match existing {
            None => Batch::new(vec![Write { key, op: Op::Create(value) }])?.into_writes().pop(),
            Some(Ok(existing)) if existing.value == value => None,
            Some(Err(_)) if damage.is_some() => None,
            Some(Err(bad)) => return Err(ImportError::Unreadable(bad)),
            Some(Ok(_)) => return Err(ImportError::Differs(key)),
        };
        Ok((write, damage))
    }
}
