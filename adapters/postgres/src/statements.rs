//! Each call on the store as one statement. None is prepared by name, so each is one trip, also through a pooler.

use squad_ports::{Batch, Key, Op, Partition, Record, Scan, Version};
use tokio_postgres::{Client, Row, types::Type};

use crate::fault::Fault;

pub(crate) async fn select(
    db: &Client,
    partition: &Partition,
    keys: &[Key],
) -> Result<Vec<Option<Record>>, Fault> {
    let (collections, names) = columns(keys);
    let rows = db
        .query_typed(
            "SELECT record.version, record.value
             FROM unnest($2, $3) WITH ORDINALITY AS key (collection, name, place)
             LEFT JOIN LATERAL (
                 SELECT version, value FROM squad_records
                 WHERE tenant = $1 AND collection = key.collection AND name = key.name LIMIT 1
             ) AS record ON true
             ORDER BY key.place",
            &[(&partition.name(), Type::TEXT), (&collections, Type::TEXT_ARRAY), (&names, Type::BYTEA_ARRAY)],
        )
        .await?;
    let found = |(key, row): (&Key, Row)| {
        row.try_get::<_, Option<&str>>("version")?.map(|_| record(key.clone(), &row)).transpose()
    };
    keys.iter().zip(rows).map(found).collect()
}

pub(crate) async fn select_range(
    db: &Client,
    partition: &Partition,
    scan: &Scan,
) -> Result<Vec<Record>, Fault> {
    let names = scan.byte_range();
    let rows = db
        .query_typed(
            "SELECT name, version, value FROM squad_records
             WHERE tenant = $1 AND collection = $2 AND name >= $3 AND name < $4 ORDER BY name LIMIT $5",
            &[
                (&partition.name(), Type::TEXT),
                (&scan.collection.name(), Type::TEXT),
                (&names.start, Type::BYTEA),
                (&names.end, Type::BYTEA),
                (&i64::try_from(scan.limit).unwrap_or(i64::MAX), Type::INT8),
            ],
        )
        .await?;
    let named = |row: &Row| record(scan.collection.key(String::from_utf8_lossy(row.try_get("name")?)), row);
    rows.iter().map(named).collect()
}

pub(crate) async fn commit(db: &Client, partition: &Partition, batch: &Batch) -> Result<Version, Fault> {
    let (collections, names) = columns(batch.writes().iter().map(|write| &write.key));
    let (ops, expected, values): (Vec<_>, Vec<_>, Vec<_>) =
        batch.writes().iter().map(|write| parts(&write.op)).collect();
    let version = Version::fresh();
    let rows = db
        .query_typed(
            "SELECT squad_commit($1, $2, $3, $4, $5, $6, $7)",
            &[
                (&partition.name(), Type::TEXT),
                (&version.0, Type::TEXT),
                (&collections, Type::TEXT_ARRAY),
                (&names, Type::BYTEA_ARRAY),
                (&ops, Type::TEXT_ARRAY),
                (&expected, Type::TEXT_ARRAY),
                (&values, Type::BYTEA_ARRAY),
            ],
        )
        .await?;
    let is_applied: bool = rows.first().ok_or(Fault::Foreign)?.try_get(0)?;
    if is_applied { Ok(version) } else { Err(Fault::Conflict) }
}

/// What `squad_commit` calls it, the version that it expects, and the value that it writes.
fn parts(op: &Op) -> (&'static str, Option<&str>, Option<&[u8]>) {
    match op {
        Op::Create(value) => ("put", None, Some(value)),
        Op::Replace(expected, value) => ("put", Some(&expected.0), Some(value)),
        Op::Delete(expected) => ("delete", Some(&expected.0), None),
        Op::Clear => ("clear", None, None),
        Op::Check(expected) => ("check", Some(&expected.0), None),
    }
}

fn columns<'a>(keys: impl IntoIterator<Item = &'a Key>) -> (Vec<&'static str>, Vec<&'a [u8]>) {
    keys.into_iter().map(|key| (key.collection.name(), key.name.as_bytes())).unzip()
}

fn record(key: Key, row: &Row) -> Result<Record, Fault> {
    Ok(Record { key, version: Version(row.try_get("version")?), value: row.try_get("value")? })
}
