//! What one commit did, with its files whole.

use std::{collections::BTreeMap, path::Path};

use squad_ports::workspace::{
    Commit, Edit, MAX_SUBJECT_BYTES, Revisions, Skipped, Span, Unavailable, Version, check_file_count,
};

use super::{
    Git,
    blobs::Blobs,
    entries::{Attributes, Side},
    fields, text,
};
use crate::content::Content;

/// A merge is compared with its first parent. Its calls wait for git.
pub struct CommitEdits {
    pub id: String,
    /// Of text files.
    pub edits: Vec<Edit>,
    pub skipped: Vec<Skipped>,
    git: Git,
    /// A commit, or the empty tree.
    parent: String,
}

impl CommitEdits {
    /// Of the commit that `name` stands for in the repository which holds `folder`.
    pub fn of(folder: &Path, name: &str) -> Result<Self, Unavailable> {
        let git = Git::holding(folder)?;
        let id = git.named_commit("commit", name)?;
        let parent = git.commit(&format!("{id}^"))?;
        if parent.is_none() && git.is_shallow() {
            return Err(Unavailable::new(format!(
                "the commit before {name:?} is not here{}",
                git.if_shallow()
            )));
        }
        let mut revisions = Revisions::default();
        revisions.base = parent.as_ref().map(|parent| Commit::new(git.root.to_string_lossy(), parent));
        revisions.head = Some(id.clone());
        let entries = git.entries(&Span::Committed { base: parent.clone(), head: id.clone() }, &revisions)?;
        check_file_count(entries.len())?;
        let attributes = match &parent {
            Some(parent) if !entries.is_empty() => git.attributes(parent, &entries)?,
            _ => Attributes::default(),
        };

        let mut blobs = Blobs::of(&git)?;
        let (mut edits, mut skipped) = (Vec::new(), Vec::new());
        let mut text_bytes = 0;
        for entry in &entries {
            let path = text(entry.path());
            if entry.sides().all(|side| attributes.generated.contains(&side.path)) {
                skipped.push(Skipped::new(path, "generated"));
                continue;
            }
            let mut version =
                |side: &Option<Side>| side.as_ref().map(|side| version(side, &mut blobs)).transpose();
            match (version(&entry.old)?, version(&entry.new)?) {
                (Some(None), _) | (_, Some(None)) => skipped.push(Skipped::new(path, "not a text file")),
                (before, after) if before == after => {
                    skipped.push(Skipped::new(path, "its text is the same"))
                }
                (before, after) => {
                    text_bytes +=
                        before.iter().chain(&after).flatten().map(|side| side.text.len()).sum::<usize>();
                    edits.push(Edit::new(before.flatten(), after.flatten()));
                }
            }
            if text_bytes > MAX_SUBJECT_BYTES {
                let limit = MAX_SUBJECT_BYTES >> 20;
                return Err(Unavailable::new(format!(
                    "its files are over {limit} MiB; pick a smaller commit"
                )));
            }
        }
        let parent = parent.map_or_else(|| git.empty_tree(), Ok)?;
        Ok(Self { id, edits, skipped, git, parent })
    }

    /// The regular files from before the commit, each with its size.
    pub fn earlier_files(&self) -> Result<Vec<(String, u64)>, Unavailable> {
        let listing = self.git.output(&["ls-tree", "-z", "-r", "--long", "--full-tree", &self.parent])?;
        let files = fields(&listing).filter_map(|record| {
            let record = text(record);
            let (facts, path) = record.split_once('\t')?;
            Some((path.to_owned(), facts.strip_prefix("100")?.rsplit(' ').next()?.parse().ok()?))
        });
        Ok(files.collect())
    }

    /// Those of `paths` that were text files before the commit.
    pub fn earlier_texts(&self, paths: &[String]) -> Result<BTreeMap<String, String>, Unavailable> {
        self.git.read(&self.parent, paths)
    }
}

/// `None` for a link, a submodule or a binary file.
fn version(side: &Side, blobs: &mut Blobs) -> Result<Option<Version>, Unavailable> {
    let Some(blob) = side.blob.as_ref().filter(|_| side.mode.starts_with("100")) else { return Ok(None) };
    let path = text(&side.path);
    Ok(Content::of(&blobs.get(blob, &path)?).into_text(&path)?.map(|text| Version::new(path, text)))
}
