//! Which files a folder holds.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use squad_ports::workspace::{Unavailable, check_file_count};

use crate::{content::cannot_read, git::Git};

const OWN_STATE: [&str; 2] = [".git", ".squad-mcp"];

/// In order of their paths, with nothing that is ignored.
#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    /// Each with why.
    pub passed_over: Vec<(PathBuf, &'static str)>,
}

pub(super) fn list(folder: &Path) -> Result<Listing, Unavailable> {
    // Only git knows that a file which matches an ignore rule is tracked all the same.
    let found = Git::files_in(folder).map_or_else(|| walk(folder), Ok)?;
    let mut paths: Vec<PathBuf> = found.iter().map(|path| up_to_hidden(path).into()).collect();
    paths.sort();
    paths.dedup();

    let mut listing = Listing::default();
    for path in paths.iter().filter(|path| !OWN_STATE.iter().any(|name| path.ends_with(name))) {
        let path = folder.join(path);
        if is_behind_link(&path, folder) {
            listing.passed_over.push((path, "a symbolic link"));
        } else if is_hidden(&path) && path.exists() {
            listing.passed_over.push((path, "hidden; name it to have it read"));
        } else if path.is_dir() {
            listing.passed_over.push((path, "another repository; name it to have it read"));
        } else if path.is_file() {
            listing.files.push(path);
        }
    }
    Ok(listing)
}

/// Links above `folder` are the machine's own, such as `/tmp` on macOS.
pub(super) fn is_behind_link(path: &Path, folder: &Path) -> bool {
    path.ancestors().take_while(|above| above.starts_with(folder) && *above != folder).any(Path::is_symlink)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A hidden folder is listed and not entered.
fn up_to_hidden(path: &Path) -> &Path {
    path.ancestors().filter(|above| is_hidden(above)).last().unwrap_or(path)
}

/// As [`Git::files_in`], outside a repository. It stops once it is past the limit.
fn walk(folder: &Path) -> Result<Vec<PathBuf>, Unavailable> {
    let root = folder.to_owned();
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).require_git(false);
    walk.filter_entry(move |entry| {
        entry.path().parent().is_none_or(|above| above == root || !is_hidden(above))
    });
    let mut paths = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(|why| cannot_read(&folder.to_string_lossy(), why))?;
        let is_entered = entry.file_type().is_some_and(|kind| kind.is_dir()) && !is_hidden(entry.path());
        let path = entry.path().strip_prefix(folder).ok().filter(|_| entry.depth() > 0 && !is_entered);
        paths.extend(path.map(Path::to_owned));
        check_file_count(paths.len())?;
    }
    Ok(paths)
}
