//! What a file's bytes are, and a subject as it is gathered.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use squad_ports::workspace::{Contents, Skipped, SubjectFile, Unavailable};

/// A small change to a large file is within the limits, so this is well above the limit on its diff.
pub(crate) const MAX_SOURCE_BYTES: usize = 64 << 20;
/// A file with a NUL is no text if more than one in this many characters is a NUL or cannot be decoded.
const CHARS_PER_ODDITY: usize = 20;

pub(crate) enum Content {
    /// With LF line ends.
    Text(String),
    /// Text in some older encoding, with a mark for each character that is lost.
    Garbled(String),
    Binary,
    TooLarge,
}

impl Content {
    /// `bytes` may stop one past [`MAX_SOURCE_BYTES`].
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        // Git takes one NUL for a binary file, which would let a comment hide code from the seats.
        let oddities = || text.matches(['\0', char::REPLACEMENT_CHARACTER]).count();
        if text.contains('\0') && oddities() * CHARS_PER_ODDITY > text.chars().count() {
            Self::Binary
        } else if bytes.len() > MAX_SOURCE_BYTES {
            Self::TooLarge
        } else if has_errors {
            Self::Garbled(text.replace("\r\n", "\n"))
        } else {
            Self::Text(text.replace("\r\n", "\n"))
        }
    }

    /// `None` for a binary file.
    pub(crate) fn into_text(self, path: &str) -> Result<Option<String>, Unavailable> {
        match self {
            Self::Text(text) | Self::Garbled(text) => Ok(Some(text)),
            Self::Binary => Ok(None),
            Self::TooLarge => Err(Unavailable::file_too_large(path)),
        }
    }
}

/// Up to one byte past [`MAX_SOURCE_BYTES`].
pub(crate) fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read_file(file: &Path, name: &str) -> Result<Vec<u8>, Unavailable> {
    File::open(file).and_then(read_bounded).map_err(|why| cannot_read(name, why))
}

pub(crate) fn cannot_read(name: &str, why: impl std::fmt::Display) -> Unavailable {
    Unavailable::new(format!("{name:?} cannot be read: {why}"))
}

/// It stops at the first file that passes a limit.
#[derive(Default)]
pub(crate) struct Gathered {
    pub contents: Contents,
    text_bytes: usize,
}

impl Gathered {
    pub(crate) fn add(&mut self, file: SubjectFile) -> Result<(), Unavailable> {
        self.text_bytes += file.text.len();
        self.contents.files.push(file);
        self.contents.check_size(self.text_bytes)
    }

    pub(crate) fn skip(&mut self, path: &str, why: &str) -> Result<(), Unavailable> {
        self.contents.skipped.push(Skipped::new(path, why));
        self.contents.check_size(self.text_bytes)
    }
}
