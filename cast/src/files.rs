//! The files that make up a cast, as text.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use crate::{CastError, Finding};

/// The file by which a cast is known.
pub const ROUTING: &str = "instructions/squad/squad-routing.instructions.md";
pub(crate) const ROSTER: &str = "instructions/squad/squad-roster.instructions.md";
/// Of any file of a cast or a board.
pub const MAX_FILE_BYTES: usize = 1 << 20;

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/builtin");

pub(crate) struct CastFile {
    /// Relative to the root, with `/` between folders.
    pub path: String,
    pub text: Cow<'static, str>,
}

impl CastFile {
    pub(crate) fn is_persona(&self) -> bool {
        self.path.starts_with("agents/")
    }
}

pub(crate) fn builtin() -> Vec<CastFile> {
    let folders = ["agents", "instructions/squad"].into_iter().filter_map(|folder| BUILTIN.get_dir(folder));
    let files = folders.flat_map(Dir::files);
    files
        .map(|file| CastFile { path: slashed(file.path()), text: String::from_utf8_lossy(file.contents()) })
        .collect()
}

/// The two tables, then the persona files depth first by name. An unreadable persona is a finding, not an error.
pub(crate) fn on_disk(root: &Path) -> Result<(Vec<CastFile>, Vec<Finding>), CastError> {
    let (mut files, mut findings) = (Vec::new(), Vec::new());
    for table in [ROUTING, ROSTER] {
        let text = read_text(&root.join(table), MAX_FILE_BYTES)
            .map_err(|why| CastError::file(root.join(table), why))?;
        files.push(CastFile { path: table.into(), text: text.into() });
    }
    let relative = |path: &Path| slashed(path.strip_prefix(root).unwrap_or(path));
    let is_markdown =
        |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    for entry in WalkDir::new(root.join("agents")).follow_links(true).sort_by_file_name() {
        let (path, text) = match entry {
            Ok(entry) if !(entry.file_type().is_file() && is_markdown(entry.path())) => continue,
            Ok(entry) => (relative(entry.path()), read_text(entry.path(), MAX_FILE_BYTES)),
            Err(error) => (error.path().map(relative).unwrap_or_default(), Err(io::Error::other(error))),
        };
        match text {
            Ok(text) => files.push(CastFile { path, text: text.into() }),
            Err(why) => findings.push(Finding::warning(&path, format!("skipped: {why}"))),
        }
    }
    Ok((files, findings))
}

/// A text file of at most `limit` bytes, without its byte-order mark and with LF line ends.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let file = File::open(path)?;
    let bytes = Vec::with_capacity(limit.min(file.metadata()?.len() as usize) + 1);
    read_into(bytes, file, limit)
}

/// The same, from a stream.
pub fn read_text_from(source: impl Read, limit: usize) -> io::Result<String> {
    read_into(Vec::new(), source, limit)
}

fn read_into(mut bytes: Vec<u8>, source: impl Read, limit: usize) -> io::Result<String> {
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {limit} bytes")));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
        (text, ..) if memchr::memchr(b'\r', text.as_bytes()).is_some() => {
            Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
        }
        (text, ..) => Ok(text.into_owned()),
    }
}

pub(crate) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
