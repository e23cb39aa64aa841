//! A store that a test can make slow or faulty.

use std::{sync::Arc, time::Duration};

use squad_ports::{
    Batch, Collection, Key, Partition, Record, RunStateStore, Scan, StoreError, Version, async_trait,
};

use super::product::Product;

/// One trip to the store.
pub enum Trip<'a> {
    Read(Collection),
    Write(&'a Batch),
}

impl Trip<'_> {
    pub fn touches(&self, collection: Collection) -> bool {
        match self {
            Self::Read(read) => *read == collection,
            Self::Write(batch) => batch.writes().iter().any(|write| write.key.collection == collection),
        }
    }

    pub fn is_write(&self) -> bool {
        matches!(self, Self::Write(_))
    }
}

pub enum Mishap {
    Delay(Duration),
    LosesRequest,
    LosesReply,
}

struct Unreliable<F> {
    store: Arc<dyn RunStateStore>,
    mishap_of: F,
}

impl Product {
    /// Another process, to whose every trip to the store `mishap_of` may do something.
    pub fn replica_with_mishaps(
        &self,
        changes: &[(&str, &str)],
        mishap_of: impl Fn(&Trip) -> Option<Mishap> + Send + Sync + 'static,
    ) -> Self {
        let store = Arc::new(Unreliable { store: self.store.clone(), mishap_of });
        self.replica(changes, |ports| ports.store = Some(store))
    }
}

async fn suffer<T>(
    mishap: Option<Mishap>,
    trip: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let lost = StoreError::Unavailable("the connection broke".into());
    match mishap {
        None => trip.await,
        Some(Mishap::Delay(delay)) => {
            tokio::time::sleep(delay).await;
            trip.await
        }
        Some(Mishap::LosesRequest) => Err(lost),
        Some(Mishap::LosesReply) => trip.await.and(Err(lost)),
    }
}

#[async_trait]
impl<F: Fn(&Trip) -> Option<Mishap> + Send + Sync> RunStateStore for Unreliable<F> {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        suffer((self.mishap_of)(&Trip::Read(key.collection)), self.store.get(partition, key)).await
    }

    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        let mishap = keys.first().and_then(|key| (self.mishap_of)(&Trip::Read(key.collection)));
        suffer(mishap, self.store.get_each(partition, keys)).await
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        suffer((self.mishap_of)(&Trip::Read(scan.collection)), self.store.scan(partition, scan)).await
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        suffer((self.mishap_of)(&Trip::Write(&batch)), self.store.commit(partition, batch)).await
    }
}
