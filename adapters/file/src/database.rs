//! Opening the database, and saying what is wrong with one.

use std::{
    fs::{self, DirBuilder},
    io::{self, Write},
    path::Path,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode};
use squad_ports::{Backoff, StoreError};

pub(crate) const FILE_NAME: &str = "squad.sqlite";
/// "SQAD", which marks the file as ours.
const APPLICATION_ID: i32 = 0x5351_4144;
const LAYOUT: i32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_OPEN: Backoff = Backoff::new(Duration::from_millis(5), Duration::from_millis(100), 200);

pub(crate) enum Fault {
    Conflict,
    Foreign,
    /// The file was deleted or replaced while it was open.
    Gone,
    Newer(i32),
    Sqlite(rusqlite::Error),
    Io(io::Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl Fault {
    pub(crate) fn at(self, path: &Path) -> StoreError {
        let path = path.display();
        let unreadable =
            |why: String| StoreError::Unreadable(format!("the store {path} {why}. It has not been changed"));
        match self {
            Self::Conflict => StoreError::Conflict,
            Self::Foreign => {
                unreadable("belongs to another program; set SQUAD_MCP_RUN_STATE_DIR to another folder".into())
            }
            Self::Gone => StoreError::Unreadable(format!(
                "the store {path} was deleted or replaced while in use, and its record of spend with it; put it back, or \
                 restart squad-mcp to begin a new one"
            )),
            Self::Newer(layout) => {
                unreadable(format!("was written by a newer squad-mcp (layout {layout}); upgrade this one"))
            }
            Self::Sqlite(error)
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
                ) =>
            {
                unreadable(format!(
                    "is damaged ({error}); restore it from a backup, or move it away to start afresh"
                ))
            }
            Self::Sqlite(error) => StoreError::Unavailable(format!("{path}: {error}")),
            Self::Io(error) => StoreError::Unavailable(format!(
                "{path} cannot be made ({error}); check SQUAD_MCP_RUN_STATE_DIR"
            )),
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<Connection, Fault> {
    if !path.exists() {
        make_folder(path.parent().unwrap_or(Path::new("."))).map_err(Fault::Io)?;
    }
    let db = Connection::open(path)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    let started = Instant::now();
    let mut pauses = FIRST_OPEN.pauses().take_while(|_| started.elapsed() < BUSY_TIMEOUT);
    loop {
        match prepare(&db) {
            // SQLite does not wait when two processes switch a new file to WAL at once.
            Err(Fault::Sqlite(error)) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(pauses.next().ok_or(error)?);
            }
            result => return result.map(|()| db),
        }
    }
}

/// Looks before it writes, so that a file that is not ours stays as it is.
fn prepare(db: &Connection) -> Result<(), Fault> {
    let identity = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    match db.query_row(identity, [], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, i32>(2)?)))? {
        (APPLICATION_ID, LAYOUT, _) => {}
        (APPLICATION_ID, newer, _) => return Err(Fault::Newer(newer)),
        (0, 0, 0) => db.execute_batch(&format!(
            "PRAGMA auto_vacuum = INCREMENTAL;
             PRAGMA journal_mode = WAL;
             BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS records (
                 tenant TEXT NOT NULL, collection TEXT NOT NULL, name BLOB NOT NULL,
                 version TEXT NOT NULL, value BLOB NOT NULL,
                 UNIQUE (tenant, collection, name)
             );
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {LAYOUT};
             COMMIT;"
        ))?,
        _ => return Err(Fault::Foreign),
    }
    // A commit is on disk when it returns, and what retention deletes is really gone.
    Ok(db.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")?)
}

fn make_folder(folder: &Path) -> io::Result<()> {
    // A folder that was there before may hold the user's own files, which Git should go on seeing.
    let ignored = if folder.exists() { format!("/{FILE_NAME}*\n/.gitignore\n") } else { "*\n".into() };
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    match fs::File::create_new(folder.join(".gitignore")) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(ignored.as_bytes()),
    }
}
