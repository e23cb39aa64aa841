//! Files and folders as documents.

#[cfg(feature = "documents")]
mod docx;
mod folder;
#[cfg(feature = "documents")]
mod pdf;

use std::{
    collections::HashSet,
    fs,
    path::{Component, Path, PathBuf},
};

use squad_ports::workspace::{Contents, Form, SubjectFile, Unavailable, check_file_count};

use self::folder::is_behind_link;
use crate::{
    PlainFolder,
    content::{Content, Gathered, MAX_SOURCE_BYTES, cannot_read, read_file},
    git::Git,
};

pub(crate) const PDF_START: &[u8] = b"%PDF-";
pub(crate) const ZIP_START: &[u8] = b"PK\x03\x04";
const PIPE_IT: &str = "to have it read all the same, pipe it to `squad-mcp review -`";

/// The words of a file that is not plain text.
struct Extracted {
    text: String,
    /// What the text lacks.
    left_out: Option<String>,
}

/// What was named must be read. What was only found in a folder is skipped if it is no document.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Named,
    Found,
}

pub(crate) fn is_office_or_pdf(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".docx") || name.ends_with(".pdf")
}

pub(crate) fn given(name: String, bytes: &[u8]) -> Result<Contents, Unavailable> {
    let mut subject = Gathered::default();
    add(&mut subject, &name, bytes, Origin::Named)?;
    Ok(subject.contents)
}

/// Every file that is not hidden, whatever git makes of it.
pub fn documents_in(folder: &PlainFolder) -> Result<Contents, Unavailable> {
    let mut subject = Gathered::default();
    for (name, file) in folder.files().filter(|(name, _)| !name.split('/').any(|part| part.starts_with('.')))
    {
        add(&mut subject, name, &read_file(file, name)?, Origin::Named)?;
    }
    Ok(subject.contents)
}

pub(crate) fn named(folder: &Path, paths: &[PathBuf]) -> Result<Contents, Unavailable> {
    let folder = std::path::absolute(folder).map_err(|why| cannot_read(&folder.to_string_lossy(), why))?;
    let mut files = Vec::new();
    let mut passed_over = Vec::new();
    for path in paths {
        // This drops a final `/`, behind which a link would pass for its folder.
        let path: PathBuf = folder.join(path).components().collect();
        let name = name_of(&path, &folder);
        let kind = fs::symlink_metadata(&path).map_err(|why| cannot_read(&name, why))?.file_type();
        if kind.is_symlink() || is_behind_link(&path, &folder) {
            return Err(Unavailable::new(format!(
                "{name:?} is reached by a symbolic link, and links are never followed; name its target"
            )));
        } else if Git::ignores(&path) {
            return Err(Unavailable::new(format!(
                "git ignores {name:?}, and ignored files are never read; {PIPE_IT}"
            )));
        } else if kind.is_dir() {
            let listing = folder::list(&path)?;
            files.extend(listing.files.into_iter().map(|file| (file, Origin::Found)));
            passed_over.extend(listing.passed_over);
            check_file_count(files.len() + passed_over.len())?;
        } else if kind.is_file() {
            files.push((path, Origin::Named));
        } else {
            return Err(cannot_read(&name, format!("it is not a regular file; {PIPE_IT}")));
        }
    }

    let mut subject = Gathered::default();
    let mut seen = HashSet::new();
    for (file, origin) in files.iter().filter(|(file, _)| seen.insert(file)) {
        let name = name_of(file, &folder);
        add(&mut subject, &name, &read_file(file, &name)?, *origin)?;
    }
    for (file, why) in passed_over.iter().filter(|(file, _)| seen.insert(file)) {
        subject.skip(&name_of(file, &folder), why)?;
    }
    Ok(subject.contents)
}

fn name_of(path: &Path, folder: &Path) -> String {
    let Ok(inside) = path.strip_prefix(folder) else { return path.to_string_lossy().into() };
    let parts = inside.components().filter(|part| *part != Component::CurDir);
    let name = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
    if name.is_empty() { ".".into() } else { name }
}

fn add(subject: &mut Gathered, name: &str, bytes: &[u8], origin: Origin) -> Result<(), Unavailable> {
    if let Some(extracted) = extract(name, bytes, origin) {
        let Extracted { text, left_out } = extracted.map_err(|why| cannot_read(name, why))?;
        left_out.map(|why| subject.skip(name, &why)).transpose()?;
        return subject.add(SubjectFile::new(name, Form::Extracted, text));
    }
    match (Content::of(bytes), origin) {
        (Content::Text(text), _) | (Content::Garbled(text), Origin::Found) => {
            // Only a file that has no LF ends its lines with CR alone.
            let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
            subject.add(SubjectFile::new(name, Form::Text, text))
        }
        (Content::TooLarge, _) => Err(Unavailable::file_too_large(name)),
        (Content::Binary, Origin::Found) => subject.skip(name, "binary"),
        (Content::Binary, Origin::Named) => Err(cannot_read(
            name,
            "it is not text, DOCX or PDF; if it is a document, save it as one of those, with no password, and text as UTF-8",
        )),
        (Content::Garbled(_), Origin::Named) => {
            Err(cannot_read(name, "it is not UTF-8 text; save it as UTF-8"))
        }
    }
}

/// `None` for a file that is neither a PDF nor a DOCX.
fn extract(name: &str, bytes: &[u8], origin: Origin) -> Option<Result<Extracted, String>> {
    let is_archive = bytes.starts_with(ZIP_START) && (origin == Origin::Named || is_office_or_pdf(name));
    let read =
        if bytes.starts_with(PDF_START) { pdf::extract } else { is_archive.then_some(docx::extract)? };
    if bytes.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Some(Err(format!("it is over the limit of {limit} MiB; save it without its pictures")));
    }
    Some(read(bytes))
}

#[cfg(not(feature = "documents"))]
use {absent as docx, absent as pdf};

#[cfg(not(feature = "documents"))]
mod absent {
    pub(super) fn extract(_: &[u8]) -> Result<super::Extracted, String> {
        Err("DOCX and PDF need the Cargo feature `documents`, which this build of squad-mcp lacks".into())
    }
}
