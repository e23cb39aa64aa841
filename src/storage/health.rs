//! Whether the store can be used, and which of its records cannot.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use squad_ports::{BadRecord, Collection, Flaw, Partition, StoreError, Timestamp};

use super::{Storage, keys};

/// Anyone may ask whether the service is ready, and must not be able to make it write without end.
const PROBE_LIFETIME: Duration = Duration::from_secs(5);

/// Until when the last test of writing counts.
#[derive(Default)]
pub(super) struct WriteProbe(Mutex<Option<Timestamp>>);

impl WriteProbe {
    pub(super) fn forget(&self) {
        *self.good_until() = None;
    }

    fn good_until(&self) -> MutexGuard<'_, Option<Timestamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A record that cannot be read, and whose it is.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{record} ({})", match partition { Partition::System => "of no tenant".into(), Partition::Tenant(tenant) => format!("tenant {tenant}") })]
pub struct Unreadable {
    pub partition: Partition,
    pub record: BadRecord,
}

impl Storage {
    /// That the store answers, that this process can open its records, and that it takes writes.
    pub async fn check(&self) -> Result<(), StoreError> {
        let system = self.system();
        // Damage is one record's own. A missing key or a newer format is likely to be every record's.
        if let Some(Err(bad)) = system.walk(&keys::tenants()).at_most(1).next().await?
            && bad.flaw != Flaw::Damaged
        {
            return Err(bad.into_error());
        }
        let now = self.clock.now();
        if self.write_probe.good_until().is_none_or(|until| until <= now) {
            let probe = keys::write_probe();
            let write = async {
                system.try_write(probe.create(&true)).await?;
                system.commit(vec![probe.clear()]).await
            };
            write.await.map_err(|error| match error {
                StoreError::Unavailable(why) => {
                    StoreError::Unavailable(format!("it cannot be written: {why}"))
                }
                error => error,
            })?;
            *self.write_probe.good_until() = Some(now + PROBE_LIFETIME);
        }
        Ok(())
    }

    /// Reads every record, and returns those that it cannot.
    pub async fn unreadable_records(&self) -> Result<Vec<Unreadable>, StoreError> {
        let mut unreadable = Vec::new();
        for partition in self.partitions().await? {
            for collection in Collection::ALL {
                let mut walk = self.partition(partition.clone()).walk_raw(*collection, "");
                while let Some(record) = walk.next().await? {
                    let flaw = record.and_then(|record| keys::verify(&record)).err();
                    unreadable.extend(flaw.map(|record| Unreadable { partition: partition.clone(), record }));
                }
            }
        }
        Ok(unreadable)
    }

    /// The system's comes last.
    pub(super) async fn partitions(&self) -> Result<Vec<Partition>, StoreError> {
        Ok(self.tenants().await?.into_iter().map(Partition::Tenant).chain([Partition::System]).collect())
    }
}
