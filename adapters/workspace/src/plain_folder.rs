//! A plain folder in place of a commit, as a case of `eval` has for its look-ups. No link in it is followed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ignore::WalkBuilder;
use sha2::{Digest, Sha256};
use squad_ports::workspace::{Unavailable, check_file_count};

use crate::{
    content::{Content, cannot_read, read_file},
    slashed,
};

/// Only what was found by walking it is ever opened, so a path cannot lead out of it.
pub struct PlainFolder {
    files: BTreeMap<String, PathBuf>,
}

impl PlainFolder {
    pub fn open(root: &Path) -> Result<Self, Unavailable> {
        let unreadable = |why: &dyn std::fmt::Display| cannot_read(&root.to_string_lossy(), why);
        if root.is_symlink() {
            return Err(unreadable(&"it is a symbolic link, and links are never followed; copy its files"));
        }
        let mut walk = WalkBuilder::new(root);
        walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
        let mut files = BTreeMap::new();
        for entry in walk.build() {
            let entry = entry.map_err(|why| unreadable(&why))?;
            if let (Some(kind), Ok(path)) = (entry.file_type(), entry.path().strip_prefix(root))
                && kind.is_file()
            {
                files.insert(slashed(path), entry.path().to_owned());
            }
            check_file_count(files.len())?;
        }
        Ok(Self { files })
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&String, &PathBuf)> {
        self.files.iter()
    }

    /// `None` unless it is a text file here.
    pub fn text(&self, path: &str) -> Result<Option<String>, Unavailable> {
        let Some(file) = self.files.get(path) else { return Ok(None) };
        Content::of(&read_file(file, path)?).into_text(path)
    }

    /// Of all that a look-up can be served.
    pub fn digest(&self) -> Result<String, Unavailable> {
        let mut digest = Sha256::new();
        for path in self.files.keys() {
            if let Some(text) = self.text(path)? {
                digest.update(format!("{path}\0{}\0{text}", text.len()));
            }
        }
        Ok(hex::encode(digest.finalize()))
    }

    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        self.files.keys().filter(|path| Path::new(path).starts_with(folder)).cloned().collect()
    }

    pub(crate) fn search(&self, wanted: &str) -> Result<Vec<String>, Unavailable> {
        let mut holders = Vec::new();
        for path in self.files.keys() {
            holders.extend(self.text(path)?.filter(|text| text.contains(wanted)).map(|_| path.clone()));
        }
        Ok(holders)
    }

    pub(crate) fn read(&self, paths: &[String]) -> Result<BTreeMap<String, String>, Unavailable> {
        let mut texts = BTreeMap::new();
        for path in paths {
            texts.extend(self.text(path)?.map(|text| (path.clone(), text)));
        }
        Ok(texts)
    }
}
