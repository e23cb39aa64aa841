//! Returning the pages of deleted records to the file system.

use rusqlite::Connection;

use crate::database::Fault;

/// Fewer free pages than this are soon used again.
const LEAST_PAGES: i64 = 64;
const PAGES_A_STEP: i64 = 2_000;

#[derive(PartialEq)]
pub(crate) enum Left {
    More,
    Nothing,
}

pub(crate) fn has_much_free(db: &Connection) -> Result<bool, Fault> {
    Ok(pragma(db, "freelist_count")? >= LEAST_PAGES)
}

pub(crate) fn shrink(db: &Connection) -> Result<Left, Fault> {
    let free = pragma(db, "freelist_count")?;
    if pragma(db, "auto_vacuum")? != 0 {
        // It frees one page for each row that is read.
        db.prepare(&format!("PRAGMA incremental_vacuum({PAGES_A_STEP})"))?
            .query_map([], |_| Ok(()))?
            .try_for_each(|row| row)?;
        if free > PAGES_A_STEP {
            return Ok(Left::More);
        }
    } else if free * 4 >= pragma(db, "page_count")? {
        // A file made without `auto_vacuum` is rewritten once, when that is worth the wait.
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM;")?;
    }
    db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    Ok(Left::Nothing)
}

fn pragma(db: &Connection, name: &str) -> Result<i64, Fault> {
    Ok(db.pragma_query_value(None, name, |row| row.get(0))?)
}
