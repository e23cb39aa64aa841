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

/// The board in `folder` or, inside a repository, the nearest above it.
pub fn find_project_board(folder: &Path) -> Result<Option<PathBuf>, CastError> {
    let real = Path::new(".").join(folder).canonicalize().unwrap_or_default();
    let levels = real.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let mut folder = folder.to_owned();
    for _ in 0..=levels {
        if let Some(file) = find_board(&folder)? {
            return Ok(Some(file));
        }
        folder.push("..");
    }
    Ok(None)
}

/// The path of `folder` from `root`, if it is in there.
pub(super) fn place_in(root: &Path, folder: &Path) -> Option<String> {
    let real = Path::new(".").join(folder).canonicalize().ok()?;
    Some(real.strip_prefix(root).ok()?.to_string_lossy().replace('\\', "/"))
}

/// [`with_board`], for a review in the repository that holds `folder`. The board may be below its top.
pub(crate) fn with_placed_board(
    cast: Cast,
    file: &Path,
    folder: &Path,
    findings: &mut Vec<Finding>,
) -> Result<Cast, CastError> {
    let mut cast = with_board(cast, file, findings)?;
    let root = squad_workspace::repository_root(folder);
    cast.board.place =
        root.zip(file.parent()).and_then(|(root, own)| place_in(&root, own)).unwrap_or_default();
    Ok(cast)
}

/// `cast` under the board in `file`.
pub fn with_board(cast: Cast, file: &Path, findings: &mut Vec<Finding>) -> Result<Cast, CastError> {
    if file.is_dir() {
        return Err(CastError::Board(format!("the board {} is a folder; name its file", file.display())));
    }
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
