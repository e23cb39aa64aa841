//! A decorator that seals every value of any store with AES-256-GCM.
//!
//! A sealed value is `SQE1`, an 8-byte key id, a 12-byte nonce, then the ciphertext and its tag.
//! It is bound to its partition and key, so it cannot be moved to another tenant or record.

use std::sync::Arc;

use aes_gcm::{
    Aes256Gcm, Nonce,
    aead::{Aead, Generate, KeyInit, Payload},
};
use sha2::{Digest, Sha256};
use squad_ports::{
    BadRecord, Batch, Flaw, Key, Partition, Record, RunStateStore, Scan, StoreError, Timestamp, Version,
    async_trait,
};

const MAGIC: &[u8] = b"SQE1";
const KEY_NOT_SET: &str = "is encrypted with a key that is not set; give that key as \
    SQUAD_MCP_RUN_ENCRYPTION_KEY_B64 or in SQUAD_MCP_RUN_ENCRYPTION_OLD_KEYS_B64";
const ID_BYTES: usize = 8;
const NONCE_BYTES: usize = 12;

#[derive(Clone)]
struct CipherKey {
    id: [u8; ID_BYTES],
    cipher: Aes256Gcm,
}

impl CipherKey {
    fn new(key: &[u8; 32]) -> Self {
        let digest = Sha256::new().chain_update("squad-mcp key id").chain_update(key).finalize();
        Self { id: std::array::from_fn(|at| digest[at]), cipher: Aes256Gcm::new(key.into()) }
    }
}

/// The key that seals, if there is one, and those that only open.
#[derive(Clone)]
pub struct Keyring {
    current: Option<CipherKey>,
    old: Vec<CipherKey>,
}

impl Keyring {
    pub fn new(current: Option<&[u8; 32]>, old: &[[u8; 32]]) -> Self {
        Self { current: current.map(CipherKey::new), old: old.iter().map(CipherKey::new).collect() }
    }

    /// `value` in clear. One that was written before a key was set is passed through.
    pub fn open(&self, partition: &Partition, key: &Key, value: Vec<u8>) -> Result<Vec<u8>, BadRecord> {
        let Some(sealed) = value.strip_prefix(MAGIC) else { return Ok(value) };
        let damaged =
            || BadRecord::new(key, Flaw::Damaged, "is damaged or was moved; restore it from a backup");
        let (id, rest) = sealed.split_first_chunk::<ID_BYTES>().ok_or_else(damaged)?;
        let (nonce, ciphertext) = rest.split_first_chunk::<NONCE_BYTES>().ok_or_else(damaged)?;
        let opener = self.current.iter().chain(&self.old).find(|candidate| candidate.id == *id);
        let opener = opener.ok_or_else(|| BadRecord::new(key, Flaw::Sealed, KEY_NOT_SET))?;
        opener
            .cipher
            .decrypt(nonce.into(), Payload { msg: ciphertext, aad: &binding(partition, key) })
            .map_err(|_| damaged())
    }

    fn seal(&self, partition: &Partition, key: &Key, value: &mut Vec<u8>) -> Result<(), StoreError> {
        let Some(CipherKey { id, cipher }) = &self.current else { return Ok(()) };
        let nonce = Nonce::generate();
        let ciphertext = cipher.encrypt(&nonce, Payload { msg: value, aad: &binding(partition, key) });
        *value = [
            MAGIC,
            id,
            &nonce,
            &ciphertext.map_err(|_| StoreError::TooLarge(format!("{key} is too large to seal")))?,
        ]
        .concat();
        Ok(())
    }
}

/// Neither a partition's name nor a collection's holds a zero byte, so no two places give the same bytes.
fn binding(partition: &Partition, key: &Key) -> Vec<u8> {
    [partition.name(), key.collection.name(), &key.name].join("\0").into()
}

/// With no current key it seals nothing, and still explains a record that it cannot open.
pub struct SealedStore {
    pub inner: Arc<dyn RunStateStore>,
    pub keys: Keyring,
}

impl SealedStore {
    fn open(&self, partition: &Partition, record: Record) -> Result<Record, BadRecord> {
        Ok(Record { value: self.keys.open(partition, &record.key, record.value)?, ..record })
    }
}

#[async_trait]
impl RunStateStore for SealedStore {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        self.inner
            .get(partition, key)
            .await?
            .map(|record| self.open(partition, record))
            .transpose()
            .map_err(BadRecord::into_error)
    }

    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        let records = self.inner.get_each(partition, keys).await?.into_iter();
        let opened = records.map(|record| record.map(|record| self.open(partition, record)).transpose());
        opened.collect::<Result<_, _>>().map_err(BadRecord::into_error)
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.scan_each(partition, scan)
            .await?
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(BadRecord::into_error)
    }

    async fn scan_each(
        &self,
        partition: &Partition,
        scan: &Scan,
    ) -> Result<Vec<Result<Record, BadRecord>>, StoreError> {
        let records = self.inner.scan_each(partition, scan).await?;
        Ok(records.into_iter().map(|record| self.open(partition, record?)).collect())
    }

    async fn reclaim(&self, partition: &Partition, abandoned_before: Timestamp) -> Result<(), StoreError> {
        self.inner.reclaim(partition, abandoned_before).await
    }

    async fn commit(&self, partition: &Partition, mut batch: Batch) -> Result<Version, StoreError> {
        batch.values_mut().try_for_each(|(key, value)| self.keys.seal(partition, key, value))?;
        self.inner.commit(partition, batch).await
    }
}
