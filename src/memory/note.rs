//! Notes: texts that the agents of one tenant keep for each other, by project and path.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt, iter,
    str::FromStr,
};

use squad_ports::Timestamp;
use uuid::Uuid;

use super::Project;
use crate::Error;

pub const MAX_NOTE_BYTES: usize = 500_000;
/// Of one tenant.
pub const MAX_NOTES: usize = 2_000;
pub const MAX_TOTAL_BYTES: usize = 64_000_000;
/// In one call of sync.
pub const MAX_ITEMS: usize = 100;
const MAX_PATH_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteName {
    pub project: Project,
    path: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub content: String,
    /// It changes with every write.
    pub etag: String,
    pub updated_at: Timestamp,
    /// Who wrote its lines, from the first. Old notes do not say.
    pub(crate) passages: Vec<Passage>,
}

/// Lines in a row by one subject.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Passage {
    pub author: Option<String>,
    pub lines: usize,
}

impl Note {
    /// A note is changed by writing all of it again, so a line that `earlier` had stays its author's.
    pub(crate) fn written(content: &str, by: &str, earlier: Option<&Self>, now: Timestamp) -> Self {
        let known: HashMap<_, _> =
            earlier.into_iter().flat_map(Self::lines).map(|(line, author)| (line.trim(), author)).collect();
        let author = |line: &str| {
            known.get(line.trim()).filter(|_| !line.trim().is_empty()).copied().unwrap_or(Some(by))
        };
        Self::of(content.split_inclusive('\n').map(|line| (line, author(line))), now)
    }

    pub(crate) fn without_lines_of(&self, subject: &str, now: Timestamp) -> Self {
        Self::of(self.lines().filter(|(_, author)| *author != Some(subject)), now)
    }

    /// `None` stands for those whom an old note does not name.
    pub(crate) fn authors(&self) -> BTreeSet<Option<&str>> {
        self.lines().map(|(_, author)| author).collect()
    }

    fn of<'a>(lines: impl Iterator<Item = (&'a str, Option<&'a str>)>, now: Timestamp) -> Self {
        let lines = Vec::from_iter(lines);
        let passage =
            |lines: &[(_, Option<&str>)]| Passage { author: lines[0].1.map(Into::into), lines: lines.len() };
        Self {
            content: lines.iter().map(|(line, _)| *line).collect(),
            etag: Uuid::new_v4().simple().to_string(),
            updated_at: now,
            passages: lines.chunk_by(|one, next| one.1 == next.1).map(passage).collect(),
        }
    }

    fn lines(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let authors = self.passages.iter().flat_map(|it| iter::repeat_n(it.author.as_deref(), it.lines));
        self.content.split_inclusive('\n').zip(authors.chain(iter::repeat(None)))
    }
}

/// The size of each of a tenant's notes, by its name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct NoteList(pub BTreeMap<String, usize>);

impl NoteName {
    pub fn new(project: Project, path: &str) -> Result<Self, Error> {
        let path = path.trim();
        let is_segment = |segment: &str| {
            !matches!(segment, "" | "." | "..")
                && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        if path.len() > MAX_PATH_BYTES || !path.split('/').all(is_segment) {
            return Err(Error::Invalid(format!(
                "`path` must be names of letters, digits, `.`, `_` and `-` with `/` between them, such as history/lead, in at \
                 most {MAX_PATH_BYTES} characters"
            )));
        }
        Ok(Self { project, path: path.into() })
    }

    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for NoteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.path)
    }
}

impl FromStr for NoteName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (project, path) = text.split_once('/').unwrap_or((text, ""));
        Self::new(project.parse()?, path)
    }
}

impl NoteList {
    pub(crate) fn names(&self) -> impl Iterator<Item = NoteName> {
        self.0.keys().filter_map(|name| name.parse().ok())
    }

    /// Records a note of so many `bytes`. If the list is full, an empty note gives way, and is returned.
    pub(super) fn admit(&mut self, name: &NoteName, bytes: usize) -> Result<Option<NoteName>, Error> {
        if bytes > MAX_NOTE_BYTES {
            let why =
                format!("`content` has {bytes} bytes, and a note holds at most {MAX_NOTE_BYTES}; split it");
            return Err(Error::Invalid(why));
        }
        let name = name.to_string();
        self.0.remove(&name);
        let is_full = self.0.len() >= MAX_NOTES;
        let empty = self.0.iter().find(|(_, bytes)| is_full && **bytes == 0).map(|(name, _)| name.clone());
        if (is_full && empty.is_none()) || self.0.values().sum::<usize>() + bytes > MAX_TOTAL_BYTES {
            let why = format!(
                "a tenant keeps at most {MAX_NOTES} notes, of {MAX_TOTAL_BYTES} bytes in all; write empty `content` to those \
                 that you no longer need"
            );
            return Err(Error::refused("memory_full", why));
        }
        self.0.retain(|name, _| Some(name) != empty.as_ref());
        self.0.insert(name, bytes);
        Ok(empty.and_then(|name| name.parse().ok()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(number: usize) -> NoteName {
        format!("shop/{number}").parse().expect("it is a name")
    }

    #[test]
    fn a_full_list_takes_a_new_note_only_in_place_of_an_empty_one() {
        let mut list = NoteList((0..MAX_NOTES).map(|number| (name(number).to_string(), 1)).collect());
        assert_eq!(list.clone().admit(&name(MAX_NOTES), 1).map_err(|error| error.code()), Err("memory_full"));
        assert_eq!(list.admit(&name(7), 0), Ok(None));
        assert_eq!(list.admit(&name(MAX_NOTES), 1), Ok(Some(name(7))));
        assert_eq!(list.0.len(), MAX_NOTES);
    }

    #[test]
    fn the_total_counts_a_replaced_note_once() {
        let mut list = NoteList((0..128).map(|number| (name(number).to_string(), MAX_NOTE_BYTES)).collect());
        assert_eq!(list.admit(&name(0), MAX_NOTE_BYTES), Ok(None));
        assert_eq!(list.admit(&name(128), 1).map_err(|error| error.code()), Err("memory_full"));
    }
}
