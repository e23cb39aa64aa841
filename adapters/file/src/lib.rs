//! A store in one SQLite file. Several processes may share it on one machine.

mod database;
mod identity;
mod space;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use database::Fault;
use identity::Identity;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use squad_ports::{
    Batch, Key, Op, Partition, Record, RunStateStore, Scan, StoreError, StoreSnapshot, Timestamp, Version,
    Write, async_trait,
};
use tokio::sync::Mutex;

type Slot = Arc<Mutex<Option<Connection>>>;

/// Nothing is made on disk before the first write.
pub struct FileStore {
    path: PathBuf,
    identity: Arc<Identity>,
    /// Apart from the writer, so that no read waits for a sync to disk.
    reader: Slot,
    writer: Slot,
}

impl FileStore {
    pub fn new(dir: &Path) -> Self {
        Self {
            path: dir.join(database::FILE_NAME),
            identity: Arc::default(),
            reader: Slot::default(),
            writer: Slot::default(),
        }
    }

    /// `None` while there is no file.
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<Option<T>, StoreError> {
        let is_unmade = !self.identity.is_known() && matches!(self.path.try_exists(), Ok(false));
        if is_unmade { Ok(None) } else { self.on(&self.reader, work).await.map(Some) }
    }

    async fn on<T: Send + 'static>(
        &self,
        slot: &Slot,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, StoreError> {
        let mut slot = slot.clone().lock_owned().await;
        let path = self.path.clone();
        let identity = self.identity.clone();
        let done = tokio::task::spawn_blocking(move || {
            identity.check()?;
            let connection = match &mut *slot {
                Some(connection) => connection,
                None => slot.insert(database::open(&path)?),
            };
            identity.learn(&path);
            work(connection)
        });
        done.await
            .map_err(|error| StoreError::Unavailable(error.to_string()))?
            .map_err(|fault| fault.at(&self.path))
    }
}

#[async_trait]
impl RunStateStore for FileStore {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        let (tenant, key) = (partition.name().to_owned(), key.clone());
        Ok(self.read(move |db| select(db, &tenant, key)).await?.flatten())
    }

    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        let (tenant, count, keys) = (partition.name().to_owned(), keys.len(), keys.to_vec());
        let records = self.read(move |db| {
            // One transaction takes the file's locks once.
            let snapshot = db.transaction()?;
            keys.into_iter().map(|key| select(&snapshot, &tenant, key)).collect()
        });
        Ok(records.await?.unwrap_or_else(|| vec![None; count]))
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        let (tenant, scan) = (partition.name().to_owned(), scan.clone());
        Ok(self.read(move |db| select_range(db, &tenant, &scan)).await?.unwrap_or_default())
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        let tenant = partition.name().to_owned();
        self.on(&self.writer, move |db| {
            let (transaction, version) =
                (db.transaction_with_behavior(TransactionBehavior::Immediate)?, Version::fresh());
            for write in batch.writes() {
                apply(&transaction, &tenant, write, &version)?;
            }
            transaction.commit()?;
            Ok(version)
        })
        .await
    }

    /// The file is one for all partitions. It shrinks a step at a time, so that no commit waits long.
    async fn reclaim(&self, _: &Partition, _: Timestamp) -> Result<(), StoreError> {
        if self.read(|db| space::has_much_free(db)).await? == Some(true) {
            while self.on(&self.writer, |db| space::shrink(db)).await? == space::Left::More {}
        }
        Ok(())
    }

    async fn open_snapshot(&self) -> Result<Option<Box<dyn StoreSnapshot>>, StoreError> {
        let own = Self { path: self.path.clone(), ..Self::new(Path::new("")) };
        // The moment is that of the transaction's first read.
        let begun =
            own.read(|db| Ok(db.execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema;")?)).await?;
        Ok(begun.map(|()| Box::new(Snapshot(own)) as _))
    }
}

/// A store of its own, whose reader stays in one transaction.
struct Snapshot(FileStore);

#[async_trait]
impl StoreSnapshot for Snapshot {
    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.0.scan(partition, scan).await
    }
}

fn select_range(db: &Connection, tenant: &str, scan: &Scan) -> Result<Vec<Record>, Fault> {
    let names = scan.byte_range();
    let mut select = db.prepare_cached(
        "SELECT name, version, value FROM records
         WHERE tenant = ?1 AND collection = ?2 AND name >= ?3 AND name < ?4 ORDER BY name",
    )?;
    let records =
        select.query_map(params![tenant, scan.collection.name(), names.start, names.end], |row| {
            let key = scan.collection.key(String::from_utf8_lossy(&row.get::<_, Vec<u8>>(0)?));
            Ok(Record { key, version: Version(row.get(1)?), value: row.get(2)? })
        })?;
    Ok(records.take(scan.limit).collect::<Result<_, _>>()?)
}

fn select(db: &Connection, tenant: &str, key: Key) -> Result<Option<Record>, Fault> {
    let row = db
        .prepare_cached(
            "SELECT version, value FROM records WHERE tenant = ?1 AND collection = ?2 AND name = ?3",
        )?
        .query_row(params![tenant, key.collection.name(), key.name.as_bytes()], |row| {
            Ok((row.get(0)?, row.get(1)?))
        });
    Ok(row.optional()?.map(|(version, value)| Record { key, version: Version(version), value }))
}

fn apply(db: &Connection, tenant: &str, Write { key, op }: &Write, version: &Version) -> Result<(), Fault> {
    let (collection, name) = (key.collection.name(), key.name.as_bytes());
    let current: Option<(i64, String)> = db
        .prepare_cached(
            "SELECT rowid, version FROM records WHERE tenant = ?1 AND collection = ?2 AND name = ?3",
        )?
        .query_row(params![tenant, collection, name], |row| Ok((row.get(0)?, row.get(1)?)))
        .optional()?;
    let (row, current) = current.unzip();
    if !op.accepts(current.map(Version).as_ref()) {
        return Err(Fault::Conflict);
    }
    match op {
        Op::Create(value) => db
            .prepare_cached(
                "INSERT INTO records (tenant, collection, name, version, value) VALUES (?1, ?2, ?3, ?4, ?5)",
            )?
            .execute(params![tenant, collection, name, version.0, value])?,
        Op::Replace(_, value) => db
            .prepare_cached("UPDATE records SET version = ?2, value = ?3 WHERE rowid = ?1")?
            .execute(params![row, version.0, value])?,
        Op::Delete(_) | Op::Clear => {
            db.prepare_cached("DELETE FROM records WHERE rowid = ?1")?.execute([row])?
        }
        Op::Check(_) => 0,
    };
    Ok(())
}
