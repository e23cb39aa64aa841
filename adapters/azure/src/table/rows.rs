//! How records lie in the table, within Azure's limits: the emulator does not enforce them all.
//!
//! A record is a head row. A small value is in the head; a large one is in immutable chunk rows
//! that are written first. Keys are hex, which keeps byte order and avoids every forbidden character.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use squad_ports::{
    BadRecord, Collection, Key, MAX_BATCH, MAX_KEY_BYTES, Partition, TenantId, Timestamp, Version,
};

/// How the keys of head rows and of chunk rows begin.
pub(super) const HEADS: &str = "r-";
pub(super) const CHUNKS: &str = "c-";
/// Of a binary property's 64 KiB.
pub(super) const PROPERTY_BYTES: usize = 60_000;
/// Of an entity's 1 MiB.
pub(super) const CHUNK_BYTES: usize = 12 * PROPERTY_BYTES;
/// How many versions a head remembers, so that a writer whose reply was lost can find its own.
pub(super) const REMEMBERED_VERSIONS: usize = 24;

const _: () = {
    const KEY_CHARS: usize = 512;
    assert!(MAX_KEY_BYTES * 2 + 24 <= KEY_CHARS && TenantId::MAX_BYTES * 2 + 24 <= KEY_CHARS);
    assert!(MAX_BATCH <= 100 && MAX_BATCH * (PROPERTY_BYTES * 4 / 3 + 8_000) < 4_000_000);
    assert!(CHUNK_BYTES * 4 / 3 + 8_000 < 1 << 20);
};

/// The prefix keeps us clear of rows that others wrote in the same table.
pub(super) fn partition_key(partition: &Partition) -> String {
    format!("squad-{}", hex::encode(partition.name()))
}

pub(super) fn head_key(collection: Collection, name: &str) -> String {
    format!("{HEADS}{}-{}", collection.name(), hex::encode(name))
}

pub(super) fn chunk_prefix(set: &str) -> String {
    format!("{CHUNKS}{set}-")
}

/// Sorts after every key that starts with `prefix`.
pub(super) fn end_of(prefix: &str) -> String {
    format!("{prefix}z")
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Row {
    #[serde(rename = "RowKey")]
    pub row_key: String,
    #[serde(rename = "odata.etag")]
    pub etag: String,
    #[serde(flatten)]
    properties: Map<String, Value>,
}

/// Where a record's value is.
#[derive(Debug, Clone)]
pub(super) enum Content {
    Inline(Vec<u8>),
    Chunked { set: String, size: usize },
}

#[derive(Debug, Clone)]
pub(super) struct Head {
    pub key: Key,
    pub etag: String,
    /// Newest first, and never empty.
    pub versions: Vec<Version>,
    pub content: Content,
}

impl Row {
    pub(super) fn bytes(&self) -> Option<Vec<u8>> {
        let parts = (0..).map_while(|part| self.text(&format!("Data{part}")));
        Some(parts.map(|part| BASE64_STANDARD.decode(part).ok()).collect::<Option<Vec<_>>>()?.concat())
    }

    pub(super) fn into_head(self, collection: Collection) -> Result<Head, BadRecord> {
        let name =
            self.row_key.rsplit('-').next().and_then(|name| hex::decode(name).ok()).unwrap_or_default();
        let key = collection.key(String::from_utf8_lossy(&name));
        let head = || {
            let content = match self.chunk_set() {
                Some(set) => Content::Chunked {
                    set: set.into(),
                    size: self.properties.get("Size")?.as_u64()? as usize,
                },
                None => Content::Inline(self.bytes()?),
            };
            let versions = self.text("Versions")?.split(',').map(|version| Version(version.into())).collect();
            Some(Head { key: key.clone(), etag: self.etag.clone(), versions, content })
        };
        head().ok_or_else(|| BadRecord::damaged(&key))
    }

    /// The set that a head points to.
    pub(super) fn chunk_set(&self) -> Option<&str> {
        self.text("Chunks")
    }

    /// The set that a chunk belongs to.
    pub(super) fn own_set(&self) -> Option<&str> {
        self.row_key.strip_prefix(CHUNKS)?.split('-').next()
    }

    /// By the service's clock.
    pub(super) fn written_at(&self) -> Option<Timestamp> {
        self.text("Timestamp")?.parse().ok()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.properties.get(name)?.as_str()
    }
}

impl Head {
    pub(super) fn version(&self) -> &Version {
        &self.versions[0]
    }
}

pub(super) fn entity(partition_key: &str, row_key: &str, bytes: &[u8]) -> Value {
    let mut entity = json!({ "PartitionKey": partition_key, "RowKey": row_key });
    for (part, bytes) in bytes.chunks(PROPERTY_BYTES).enumerate() {
        entity[format!("Data{part}@odata.type")] = "Edm.Binary".into();
        entity[format!("Data{part}")] = BASE64_STANDARD.encode(bytes).into();
    }
    entity
}

pub(super) fn head_entity<'v>(
    partition_key: &str,
    row_key: &str,
    versions: impl Iterator<Item = &'v Version>,
    content: &Content,
) -> Value {
    let mut head =
        entity(partition_key, row_key, if let Content::Inline(bytes) = content { bytes } else { &[] });
    head["Versions"] = versions
        .take(REMEMBERED_VERSIONS)
        .map(|version| version.0.as_str())
        .collect::<Vec<_>>()
        .join(",")
        .into();
    if let Content::Chunked { set, size } = content {
        head["Chunks"] = set.as_str().into();
        head["Size"] = (*size).into();
    }
    head
}
