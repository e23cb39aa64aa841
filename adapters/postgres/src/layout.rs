//! The tables, which the first process to come makes.

use std::cmp::Ordering;

use tokio_postgres::{Client, GenericClient, IsolationLevel};

use crate::fault::Fault;

const VERSION: i32 = 1;
/// "SQAD". Whoever holds this advisory lock may change the layout.
const LOCK: i64 = 0x5351_4144;

/// Looks before it writes, so that a role which may not create tables can use those that are there.
pub(crate) async fn make_if_missing(client: &mut Client) -> Result<(), Fault> {
    if is_made(client).await? {
        return Ok(());
    }
    // Whatever the database's default, the second look must see what the lock's last holder made.
    let transaction =
        client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await?;
    transaction.batch_execute(&format!("SELECT pg_advisory_xact_lock({LOCK})")).await?;
    if !is_made(&transaction).await? {
        transaction.batch_execute(include_str!("layout.sql")).await?;
    }
    Ok(transaction.commit().await?)
}

/// A layout from a later release is a fault.
pub(crate) async fn is_made(client: &impl GenericClient) -> Result<bool, Fault> {
    // `to_regclass` would answer from a cache that a wait for an advisory lock does not refresh.
    let table = "SELECT FROM pg_tables WHERE tablename = 'squad_layout' AND schemaname = ANY (current_schemas(false))";
    if client.query_typed(table, &[]).await?.is_empty() {
        return Ok(false);
    }
    let rows = client.query_typed("SELECT version FROM squad_layout", &[]).await?;
    let version: i32 = rows.first().ok_or(Fault::Foreign)?.try_get(0)?;
    match version.cmp(&VERSION) {
        Ordering::Less => Err(Fault::Foreign),
        Ordering::Equal => Ok(true),
        Ordering::Greater => Err(Fault::Newer(version)),
    }
}
