//! A store in PostgreSQL. Any number of processes on any number of machines may share it.

mod fault;
mod layout;
mod pool;
mod statements;

use std::time::Duration;

use deadpool_postgres::{ClientWrapper, Object, Pool};
use fault::Fault;
use squad_ports::{
    Batch, Key, Partition, Record, RunStateStore, Scan, SecretString, StoreError, StoreSnapshot, Version,
    async_trait,
};
use tokio::sync::OnceCell;

/// A server that has vanished never closes its connections.
const STATEMENT_TIME_LIMIT: Duration = Duration::from_secs(30);

pub struct Options {
    /// Its `sslmode` is `disable`, `prefer` or `require`.
    pub url: SecretString,
    /// What messages call it.
    pub name: String,
    pub pool_size: usize,
    /// Certificates in PEM, to trust beside the system's.
    pub authorities: Vec<u8>,
}

pub struct PostgresStore {
    pool: Pool,
    name: String,
    /// Tables that go missing later are not made again, which would start the month's spend afresh.
    layout: OnceCell<()>,
}

impl PostgresStore {
    /// It connects, and makes its tables, when it is first used. An error says what is wrong with `options`.
    pub fn new(options: Options) -> Result<Self, String> {
        Ok(Self { pool: pool::new(&options)?, name: options.name, layout: OnceCell::new() })
    }

    async fn connection(&self) -> Result<Object, Fault> {
        let mut connection = self.pool.get().await?;
        self.layout.get_or_try_init(|| in_time(layout::make_if_missing(&mut connection))).await?;
        Ok(connection)
    }

    /// After a restart or a failover, one failure clears the pool, so that the next try gets a new connection.
    fn checked<T>(&self, connection: Object, result: Result<T, Fault>) -> Result<T, Fault> {
        if result.as_ref().is_err_and(Fault::ends_connections) {
            drop(Object::take(connection));
            self.pool.retain(|_, _| false);
        }
        result
    }

    /// A read that met a dead connection is safe to repeat. A commit is not, since it may have landed.
    async fn read<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        read: impl Fn() -> F,
    ) -> Result<T, StoreError> {
        let result = match read().await {
            Err(fault @ Fault::Postgres(_)) if fault.ends_connections() => read().await,
            result => result,
        };
        result.map_err(|fault| fault.at(&self.name))
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    tokio::time::timeout(STATEMENT_TIME_LIMIT, work).await.unwrap_or(Err(Fault::Silent))
}

#[async_trait]
impl RunStateStore for PostgresStore {
    async fn get(&self, partition: &Partition, key: &Key) -> Result<Option<Record>, StoreError> {
        Ok(self.get_each(partition, std::slice::from_ref(key)).await?.pop().flatten())
    }

    async fn get_each(&self, partition: &Partition, keys: &[Key]) -> Result<Vec<Option<Record>>, StoreError> {
        self.read(|| async {
            let connection = self.connection().await?;
            let records = in_time(statements::select(&connection, partition, keys)).await;
            self.checked(connection, records)
        })
        .await
    }

    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        self.read(|| async {
            let connection = self.connection().await?;
            let records = in_time(statements::select_range(&connection, partition, scan)).await;
            self.checked(connection, records)
        })
        .await
    }

    async fn commit(&self, partition: &Partition, batch: Batch) -> Result<Version, StoreError> {
        let commit = async {
            let connection = self.connection().await?;
            let version = in_time(statements::commit(&connection, partition, &batch)).await;
            self.checked(connection, version)
        };
        commit.await.map_err(|fault| fault.at(&self.name))
    }

    /// It makes no tables, so a mistyped address gives no empty backup.
    async fn open_snapshot(&self) -> Result<Option<Box<dyn StoreSnapshot>>, StoreError> {
        let open = async {
            // It leaves the pool, so its transaction ends when it is dropped.
            let connection = Object::take(self.pool.get().await?);
            connection.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
            if layout::is_made(&*connection).await? { Ok(connection) } else { Err(Fault::Empty) }
        };
        let connection = in_time(open).await.map_err(|fault| fault.at(&self.name))?;
        Ok(Some(Box::new(Snapshot { connection, name: self.name.clone() })))
    }
}

struct Snapshot {
    connection: ClientWrapper,
    name: String,
}

#[async_trait]
impl StoreSnapshot for Snapshot {
    async fn scan(&self, partition: &Partition, scan: &Scan) -> Result<Vec<Record>, StoreError> {
        let records = in_time(statements::select_range(&self.connection, partition, scan)).await;
        records.map_err(|fault| fault.at(&self.name))
    }
}
