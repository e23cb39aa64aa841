//! Boards on disk.

use std::path::{Path, PathBuf};

use squad_cast::{
    CastError, Finding,
    board::{self, BoardFile, DiskFolder},
};
use squad_core::Cast;

/// The board in `folder`, if it has one.
pub fn find_board(folder: &Path) -> Result<Option<PathBuf>, CastError> {
    Ok(board::find(&DiskFolder(folder.into()))?.map(|name| folder.join(name)))
}

/// `cast` under the board in `file`.
pub fn with_board(cast: Cast, file: &Path, findings: &mut Vec<Finding>) -> Result<Cast, CastError> {
    let folder = DiskFolder(file.parent().unwrap_or(file).into());
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    BoardFile { folder: &folder, file: name.into(), name: squad_cast::origin(file) }.lay_over(cast, findings)
}

/// `cast` under the board that is `named`, or else under any that `folder` holds.
pub(crate) fn with_any_board(
    cast: Cast,
    named: Option<&Path>,
    folder: Option<&Path>,
    findings: &mut Vec<Finding>,
) -> Result<Cast, CastError> {
    let file = match (named, folder) {
        (None, Some(folder)) => find_board(folder)?,
        (named, _) => named.map(Path::to_owned),
    };
    match file {
        Some(file) => with_board(cast, &file, findings),
        None => Ok(cast),
    }
}
