//! A SHA-256 per file, so that what a team reviewed is what runs.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    CastError,
    files::{self, CastFile, MAX_FILE_BYTES, read_text},
};

pub const LOCK_FILE: &str = "cast.lock";
const MAX_LOCK_BYTES: usize = 16 << 20;

/// Also the part of a cast package's `manifest.json` that matters here.
#[derive(Serialize, Deserialize)]
struct Lock {
    files: Vec<Locked>,
}

#[derive(Serialize, Deserialize)]
struct Locked {
    path: String,
    sha256: String,
}

/// Of the text, so that a checkout's line ends and byte-order marks make no difference.
fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Writes the lock of the cast at `root`, and returns how many files it holds.
pub fn lock(root: &Path) -> Result<usize, CastError> {
    if !root.join(crate::ROUTING).is_file() {
        return Err(CastError::file(
            root,
            "only a cast with a routing table can be locked, not a team in another tool's format",
        ));
    }
    let (files, _) = files::on_disk(root)?;
    let lock = Lock {
        files: files
            .iter()
            .map(|file| Locked { path: file.path.clone(), sha256: digest(&file.text) })
            .collect(),
    };
    let path = root.join(LOCK_FILE);
    let json = serde_json::to_string_pretty(&lock).map_err(|why| CastError::file(&path, why))?;
    fs::write(&path, json + "\n").map_err(|why| CastError::file(&path, why))?;
    Ok(files.len())
}

/// Checks `files` against the cast's lock or, failing one, its hashed manifest. Returns which it was.
pub(crate) fn verify(root: &Path, files: &[CastFile]) -> Result<Option<PathBuf>, CastError> {
    let Some((by, lock)) = find(root)? else { return Ok(None) };
    let texts: HashMap<&String, &str> = files.iter().map(|file| (&file.path, &*file.text)).collect();
    let changed = lock.files.iter().filter_map(|Locked { path, sha256 }| {
        let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let actual = match texts.get(path) {
            Some(text) => Ok(digest(text)),
            None if is_inside => read_text(&root.join(path), MAX_FILE_BYTES).map(|text| digest(&text)),
            None => return Some(format!("{path}: lies outside the cast")),
        };
        match actual {
            Ok(actual) if actual.eq_ignore_ascii_case(sha256) => None,
            Ok(_) => Some(format!("{path}: has changed")),
            Err(why) => Some(format!("{path}: is missing or unreadable ({why})")),
        }
    });
    let listed: HashSet<&String> = lock.files.iter().map(|locked| &locked.path).collect();
    let unlisted = files.iter().filter(|file| !listed.contains(&file.path));
    let mismatches: Vec<String> =
        changed.chain(unlisted.map(|file| format!("{}: is not listed", file.path))).collect();
    if mismatches.is_empty() { Ok(Some(by)) } else { Err(CastError::Mismatch { by, mismatches }) }
}

fn find(root: &Path) -> Result<Option<(PathBuf, Lock)>, CastError> {
    let parse = |path: PathBuf, text: &str| match serde_json::from_str(text) {
        Ok(lock) => Ok(Some((path, lock))),
        Err(why) => Err(CastError::file(
            path,
            format!("it is damaged ({why}); restore it, or run `squad-mcp cast lock`"),
        )),
    };
    let lock = root.join(LOCK_FILE);
    if lock.exists() {
        let text = read_text(&lock, MAX_LOCK_BYTES).map_err(|why| CastError::file(&lock, why))?;
        return parse(lock, &text);
    }
    // Beside a project's `.github`, a manifest.json is often something else's.
    let manifest = root.join("..").join("manifest.json");
    match read_text(&manifest, MAX_LOCK_BYTES) {
        Ok(text) if text.contains("\"sha256\"") && text.contains("\"agents/") => parse(manifest, &text),
        _ => Ok(None),
    }
}
