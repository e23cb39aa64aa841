//! A file that a setting names.

use std::{fs, io, path::Path};

const MOST_BYTES: u64 = 1 << 20;

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    if fs::metadata(path)?.len() > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {MOST_BYTES} bytes")));
    }
    match encoding_rs::UTF_8.decode(&fs::read(path)?) {
        (_, _, true) => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
        (text, ..) => Ok(text.into_owned()),
    }
}
