use std::{collections::BTreeSet, fmt};

use async_trait::async_trait;
use jiff::Timestamp;
use uuid::Uuid;

use crate::TenantId;

/// The most writes in one [`RunStateStore::commit`].
pub const MAX_BATCH: usize = 32;
/// The longest [`Key::name`].
pub const MAX_KEY_BYTES: usize = 240;
/// The largest value.
pub const MAX_VALUE_BYTES: usize = 32 << 20;

/// Versioned records, by partition and key. The only storage that the squad has.
#[async_trait]
pub trait RunStateStore: Send + Sync {
    /// It sees every commit that has returned, in any process.
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError>;

    /// What [`get`](Self::get) gives for each of `keys`, in their order. A backend may save trips here.
    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        let mut records = Vec::with_capacity(keys.len());
        for key in keys {
            records.push(self.get(partition, key).await?);
        }
        Ok(records)
    }

    /// The records that `scan` selects, in byte order of their names. Fewer than
    /// `scan.limit` means that there are no more.
    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError>;

    /// [`scan`](Self::scan), with an entry in place of each record that cannot be read, so that it harms no other.
    async fn scan_each(
        &self,
        partition: &Partition,
        scan: &Scan,
    ) -> Result<Vec<Result<Record, BadRecord>>, StoreError> {
        Ok(self.scan(partition, scan).await?.into_iter().map(Ok).collect())
    }

    /// Applies all of `batch` or none of it, durably, and returns the version that
    /// every record written now has. An unmet expectation is [`StoreError::Conflict`].
    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError>;

    /// Gives back the space of deleted records, and drops what unfinished commits left before `abandoned_before`.
    async fn reclaim(&self, _partition: &Partition, _abandoned_before: Timestamp) -> Result<(), StoreError> {
        Ok(())
    }

    /// The whole store as it is now, for a backup that holds up no writer. `None` if the backend cannot give that.
    async fn open_snapshot(&self) -> Result<Option<Box<dyn StoreSnapshot>>, StoreError> {
        Ok(None)
    }
}

/// Every partition as of one moment, for as long as this is held. Its values may be sealed.
#[async_trait]
pub trait StoreSnapshot: Send + Sync {
    /// What [`RunStateStore::scan`] gave at that moment.
    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError>;
}

impl dyn RunStateStore + '_ {
    /// Commits a single write.
    pub async fn write(&self, partition: &Partition, key: Key, op: Op) -> Result<Version, StoreError> {
        self.commit(partition, Batch::new(vec![Write { key, op }])?).await
    }
}

/// The bound of a commit and of a scan.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Partition {
    /// The list of tenants and the hints of due work. No caller can name it.
    System,
    /// Everything that one tenant owns.
    Tenant(TenantId),
}

impl From<&TenantId> for Partition {
    fn from(tenant: &TenantId) -> Self {
        Self::Tenant(tenant.clone())
    }
}

impl Partition {
    /// A name that no other partition has: a tenant id is never empty.
    pub fn name(&self) -> &str {
        match self {
            Self::System => "",
            Self::Tenant(tenant) => tenant.as_str(),
        }
    }
}

macro_rules! collections {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Every kind of record. The names are part of the stored format.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Collection {
            $($(#[$doc])* $variant,)*
        }

        impl Collection {
            /// In the order in which an export copies them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As it is stored.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

collections! {
    /// The list that export and housekeeping go by.
    Tenants = "tenants",
    /// Hints that a run may need a driver, and each tenant's undelivered notices.
    Due = "due",
    /// The request and context of each run.
    Briefs = "briefs",
    /// Each run's answers and feedback, in order.
    Journal = "journal",
    /// The decision on each hold.
    Approvals = "approvals",
    /// Who did what to which run.
    Audit = "audit",
    /// What is spent and reserved, by month.
    Spend = "spend",
    /// Which of a tenant's runs are driven or held.
    Occupancy = "occupancy",
    /// The plan and state of each run.
    Runs = "runs",
    /// Run ids by outcome and time.
    RunIndex = "index",
    /// Decks that the service serves itself, until their links expire.
    Decks = "decks",
    /// Guided workflows, with their tasks.
    Workflows = "workflows",
    /// Rosters, running totals and what each member has read.
    Teams = "teams",
    /// What was posted in rooms, and its indexes.
    Messages = "messages",
    /// The history of each session.
    Conversations = "conversations",
}

impl Collection {
    /// The key of the record `name` in this collection.
    pub fn key(self, name: impl ToString) -> Key {
        Key { collection: self, name: name.to_string() }
    }

    /// The first `limit` records whose names start with `prefix`.
    pub fn scan(self, prefix: impl ToString, limit: usize) -> Scan {
        Scan { collection: self, prefix: prefix.to_string(), after: None, limit }
    }
}

/// Names a record within its partition.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The same name may be in several.
    pub collection: Collection,
    /// Any text of at most [`MAX_KEY_BYTES`].
    pub name: String,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.collection.name(), self.name)
    }
}

/// One page of a collection. [`Collection::scan`] makes it.
#[derive(Debug, Clone)]
pub struct Scan {
    /// No other's records are given.
    pub collection: Collection,
    /// Only names that start with it.
    pub prefix: String,
    /// Only names greater than this one.
    pub after: Option<String>,
    /// The most records to give.
    pub limit: usize,
}

impl Scan {
    /// The page that follows the name `after`.
    pub fn after(self, after: Option<String>) -> Self {
        Self { after, ..self }
    }

    /// The bytes of the names that it selects, for a backend that orders names by them.
    pub fn byte_range(&self) -> std::ops::Range<Vec<u8>> {
        // A name followed by a zero byte is the next after it, and no UTF-8 text holds the byte 0xFF.
        let next = self.after.as_ref().map_or(Vec::new(), |after| format!("{after}\0").into());
        next.max(self.prefix.clone().into())..[self.prefix.as_bytes(), &[0xFF]].concat()
    }
}

/// Names one commit. Never reused, not even for a record that was deleted and made again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version(pub String);

impl Version {
    /// A random one, for a backend that has none of its own.
    pub fn fresh() -> Self {
        Self(Uuid::new_v4().simple().to_string())
    }
}

/// A value as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// Where it is.
    pub key: Key,
    /// What a later write must expect, to change it.
    pub version: Version,
    /// Opaque to the store.
    pub value: Vec<u8>,
}

/// A record that is there and cannot be read. It is reported, and left as it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct BadRecord {
    /// Where it is.
    pub key: Key,
    /// It decides the remedy.
    pub flaw: Flaw,
    /// Names the record and the remedy, and quotes nothing of the value.
    pub message: String,
}

/// Why a record cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Its bytes are not what was written.
    Damaged,
    /// A later release wrote it.
    Newer,
    /// It is sealed with a key that is not set.
    Sealed,
}

impl BadRecord {
    /// `why` follows the record's name, as in "is damaged".
    pub fn new(key: &Key, flaw: Flaw, why: &str) -> Self {
        Self { key: key.clone(), flaw, message: format!("the record {key} {why}") }
    }

    /// One with [`Flaw::Damaged`].
    pub fn damaged(key: &Key) -> Self {
        Self::new(key, Flaw::Damaged, "is damaged; restore it from a backup")
    }

    /// For a use that needs the record. It is no `From`, which would upset type inference in programs that use `?`.
    pub fn into_error(self) -> StoreError {
        StoreError::Unreadable(self.message)
    }
}

/// One part of a [`Batch`].
#[derive(Debug, Clone)]
pub struct Write {
    /// No other write of the batch has it.
    pub key: Key,
    /// What is done there.
    pub op: Op,
}

/// A change to one record, and what it expects to find.
#[derive(Debug, Clone)]
pub enum Op {
    /// Expects no record.
    Create(Vec<u8>),
    /// Expects that version.
    Replace(Version, Vec<u8>),
    /// Expects that version.
    Delete(Version),
    /// Deletes whatever is there, if anything is.
    Clear,
    /// Changes nothing, but fails the batch if the record has moved on.
    Check(Version),
}

impl Op {
    /// Replaces the version that was read, or creates the record if none was.
    pub fn put(read: Option<Version>, value: Vec<u8>) -> Self {
        match read {
            Some(version) => Self::Replace(version, value),
            None => Self::Create(value),
        }
    }

    /// Whether this may be applied to a record that is at `current`.
    pub fn accepts(&self, current: Option<&Version>) -> bool {
        match self {
            Self::Create(_) => current.is_none(),
            Self::Replace(expected, _) | Self::Delete(expected) | Self::Check(expected) => {
                current == Some(expected)
            }
            Self::Clear => true,
        }
    }

    /// The value that it writes, if it writes one.
    pub fn value_mut(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Create(value) | Self::Replace(_, value) => Some(value),
            Self::Delete(_) | Self::Clear | Self::Check(_) => None,
        }
    }
}

/// Writes that every backend can apply at once. Holding one proves that the limits are met.
#[derive(Debug, Clone)]
pub struct Batch(Vec<Write>);

impl Batch {
    /// Refuses too many writes, a key or value that is too long, and a key that comes twice.
    pub fn new(mut writes: Vec<Write>) -> Result<Self, StoreError> {
        let refuse = |why: String| Err(StoreError::TooLarge(why));
        if writes.len() > MAX_BATCH {
            return refuse(format!("a batch holds at most {MAX_BATCH} writes"));
        }
        let mut keys = BTreeSet::new();
        for Write { key, op } in &mut writes {
            if key.name.len() > MAX_KEY_BYTES {
                return refuse(format!("a key is at most {MAX_KEY_BYTES} bytes"));
            }
            if op.value_mut().is_some_and(|value| value.len() > MAX_VALUE_BYTES) {
                return refuse(format!("the value of {key} is over {MAX_VALUE_BYTES} bytes"));
            }
            if !keys.insert(&*key) {
                return refuse(format!("a batch names {key} twice"));
            }
        }
        Ok(Self(writes))
    }

    /// In the order given.
    pub fn writes(&self) -> &[Write] {
        &self.0
    }

    /// The values, for a decorator that rewrites them.
    pub fn values_mut(&mut self) -> impl Iterator<Item = (&Key, &mut Vec<u8>)> {
        self.0.iter_mut().filter_map(|Write { key, op }| Some((&*key, op.value_mut()?)))
    }

    /// In the order given.
    pub fn into_writes(self) -> Vec<Write> {
        self.0
    }
}

/// Why the store did not do as it was asked. The variant decides whether it is tried again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// Another writer was first. Nothing was changed.
    #[error("another writer changed the record first")]
    Conflict,
    /// The store did not answer. A commit that fails this way may have landed.
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    /// The store or one record is damaged, newer than this program, or sealed with another key.
    #[error("{0}")]
    Unreadable(String),
    /// A stated limit was passed. Nothing was changed.
    #[error("the store refuses the write: {0}")]
    TooLarge(String),
}
