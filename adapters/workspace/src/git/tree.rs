//! The tracked files of one commit. No working file is opened, so a path cannot lead out of the repository.

use std::collections::BTreeMap;

use squad_ports::workspace::Unavailable;

use super::{Git, blobs::Blobs, fields, text};
use crate::content::Content;

/// With paths of any length, so many fit on a command line.
const PATHS_PER_COMMAND: usize = 30;

impl Git {
    pub(crate) fn list(&self, commit: &str, folder: &str) -> Result<Vec<String>, Unavailable> {
        Ok(self.regular_files(&["-r", commit, "--", folder])?.into_keys().collect())
    }

    /// With `--text`, so that no attribute hides a file.
    pub(crate) fn search(&self, commit: &str, wanted: &str) -> Result<Vec<String>, Unavailable> {
        let how =
            ["grep", "--files-with-matches", "-z", "--fixed-strings", "--text", "--no-recurse-submodules"];
        let found = self.attempt(&[&how[..], &["--no-color", "-e", wanted, commit, "--"]].concat())?;
        let found = found.unwrap_or_default();
        Ok(fields(&found).filter_map(|name| Some(text(name.get(commit.len() + 1..)?))).collect())
    }

    pub(crate) fn read(
        &self,
        commit: &str,
        paths: &[String],
    ) -> Result<BTreeMap<String, String>, Unavailable> {
        let is_in_tree = |path: &&str| {
            !path.contains('\0') && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
        };
        let paths: Vec<&str> = paths.iter().map(String::as_str).filter(is_in_tree).collect();
        let mut blobs = Blobs::of(self)?;
        let mut texts = BTreeMap::new();
        for paths in paths.chunks(PATHS_PER_COMMAND) {
            let mut files = self.regular_files(&[&[commit, "--"], paths].concat())?;
            files.retain(|path, _| paths.contains(&path.as_str()));
            for (path, id) in files {
                if let Content::Text(text) | Content::Garbled(text) = Content::of(&blobs.get(&id, &path)?) {
                    texts.insert(path, text);
                }
            }
        }
        Ok(texts)
    }

    /// The ids of their objects, by path.
    fn regular_files(&self, arguments: &[&str]) -> Result<BTreeMap<String, String>, Unavailable> {
        let listing = self.output(&[&["ls-tree", "-z", "--full-tree"], arguments].concat())?;
        let files = fields(&listing).filter_map(|record| {
            let record = text(record);
            let (facts, path) = record.split_once('\t')?;
            let id = facts.strip_prefix("100")?.rsplit(' ').next()?;
            Some((path.to_owned(), id.to_owned()))
        });
        Ok(files.collect())
    }
}
