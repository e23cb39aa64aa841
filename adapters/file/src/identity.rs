//! Noticing that the open database is no longer the one at its path.
//!
//! SQLite goes on writing to a deleted file, and a second process would then start a ledger of its own.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use crate::database::Fault;

/// The device and inode of the database and of its write-ahead log, as they were when first opened.
#[derive(Default)]
pub(crate) struct Identity(OnceLock<Vec<(PathBuf, (u64, u64))>>);

impl Identity {
    pub(crate) fn is_known(&self) -> bool {
        self.0.get().is_some()
    }

    /// Call this with a connection open, which keeps both files in place.
    pub(crate) fn learn(&self, database: &Path) {
        self.0.get_or_init(|| {
            let files = [database.to_owned(), database.with_extension("sqlite-wal")];
            files.into_iter().filter_map(|file| inode(&file).map(|inode| (file, inode))).collect()
        });
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let is_same = self.0.get().into_iter().flatten().all(|(file, known)| inode(file) == Some(*known));
        if is_same { Ok(()) } else { Err(Fault::Gone) }
    }
}

/// The file is not opened: closing it again would drop SQLite's locks on it.
#[cfg(unix)]
fn inode(file: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    file.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Windows does not let an open database be deleted.
#[cfg(not(unix))]
fn inode(_: &Path) -> Option<(u64, u64)> {
    None
}
