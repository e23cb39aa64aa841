//! What is judged.

use std::{borrow::Cow, collections::HashSet};

use serde::Serialize;
use sha2::{Digest, Sha256};
use squad_ports::workspace::{Commit, Contents, Form, Revisions, Skipped, SubjectFile};

use super::diff;
use crate::{Error, board::Board, text::comma_list};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Change,
    Document,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    pub kind: Kind,
    /// What its caller called it, or the paths that they named. Empty for a change in git.
    pub name: String,
    /// `sha256:` and a hash of all that the seats are shown.
    pub digest: String,
    pub revisions: Option<Revisions>,
    pub files: Vec<SubjectFile>,
    pub skipped: Vec<Skipped>,
    /// What the reader of the decision must know of it.
    pub warnings: Vec<String>,
}

impl Subject {
    /// What a text is called that came from a pipe, or over MCP with no name.
    pub const PIPED: &str = "stdin";
    pub const UNNAMED: &str = "subject";

    /// A lone text that is a diff becomes a change. One with nothing to read is refused.
    pub fn new(name: &str, mut contents: Contents) -> Result<Self, Error> {
        let mut kind = if contents.revisions.is_some() { Kind::Change } else { Kind::Document };
        let mut warnings = Vec::new();
        if let ([file], Kind::Document) = (&contents.files[..], kind)
            && file.form == Form::Text
            && let Some(patch) = diff::parse(&file.path, &file.text)?
        {
            kind = Kind::Change;
            contents.files = patch.files;
            contents.skipped.extend(patch.skipped);
            warnings = patch.warnings;
        }
        let Contents { files, skipped, revisions, .. } = contents;
        files.iter().try_for_each(SubjectFile::check_size)?;
        let digest = digest(&files, &skipped);
        let subject = Self { kind, name: name.into(), digest, revisions, files, skipped, warnings };
        let has_substance = |file: &SubjectFile| file.form.is_diff() || !file.text.trim().is_empty();
        if subject.named_files().any(has_substance) { Ok(subject) } else { Err(subject.empty()) }
    }

    /// A diff or a document that came as text.
    pub fn of_text(name: &str, text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let bytes = text.len();
        let mut contents = Contents::default();
        contents.files.push(SubjectFile::new(name, Form::Text, text));
        contents.check_size(bytes)?;
        Self::new(name, contents)
    }

    fn empty(&self) -> Error {
        const MOST_NAMED: usize = 5;
        let named = self.skipped.iter().take(MOST_NAMED);
        let why = match &self.revisions {
            _ if !self.skipped.is_empty() => format!(
                "every file is skipped, such as {}",
                comma_list(named.map(|skipped| format!("{} ({})", shown_path(&skipped.path), skipped.why)))
            ),
            Some(Revisions { base: Some(base), .. }) => {
                format!(
                    "no file differs from the base, {}; name another base, or make a change first",
                    short(&base.id)
                )
            }
            Some(_) => "the repository has no commit and no file".into(),
            None => format!("{} is empty; check the command that made it", shown_path(&self.name)),
        };
        Error::refused("subject_empty", format!("there is nothing to review: {why}"))
    }

    /// All but the text that came with a diff and belongs to no file.
    pub fn named_files(&self) -> impl Iterator<Item = &SubjectFile> {
        self.files.iter().filter(|file| self.kind == Kind::Document || file.form.is_diff())
    }

    /// Of every file, read or skipped, with the old names of those that were renamed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let read =
            self.named_files().flat_map(|file| [Some(&file.path), file.renamed_from.as_ref()]).flatten();
        read.chain(self.skipped.iter().map(|file| &file.path)).map(String::as_str)
    }

    /// The files by which a change would alter its own judges.
    pub fn edits_to(&self, board: &Board) -> Vec<String> {
        board.sources_among(self.paths().filter(|_| self.kind == Kind::Change))
    }

    /// Those of its [edits](Self::edits_to) to `board` that are made already in the files that `read` gives.
    pub fn edits_made_in(&self, board: &Board, read: impl Fn(&str) -> Option<String>) -> Vec<&str> {
        let edits = self.edits_to(board);
        let is_made = |file: &&SubjectFile| {
            let holds_all = |text: &str, mark| {
                let lines: HashSet<&str> = text.lines().collect();
                file.text.lines().filter_map(|line| line.strip_prefix(mark)).all(|line| lines.contains(line))
            };
            match (file.form, &file.renamed_from, read(&file.path)) {
                (_, Some(from), _) => read(from).is_none(),
                (Form::Added, _, text) => text.is_some(),
                (_, _, None) => file.form == Form::Deleted,
                (_, _, Some(text)) => {
                    holds_all(&text, '+') && !(file.text.contains("\n-") && holds_all(&text, '-'))
                }
            }
        };
        let is_edit = |file: &&SubjectFile| {
            [&file.path].into_iter().chain(&file.renamed_from).any(|path| edits.contains(path))
        };
        self.named_files().filter(is_edit).filter(is_made).map(|file| file.path.as_str()).collect()
    }

    pub(crate) fn is_nameless(&self) -> bool {
        [Self::PIPED, Self::UNNAMED].contains(&self.name.as_str())
    }

    /// It is the same for two subjects only if their seats could read the same.
    pub(crate) fn state(&self) -> String {
        Self::state_of(&self.digest, self.base().map(|base| base.id.as_str()))
    }

    pub(crate) fn state_of(digest: &str, base: Option<&str>) -> String {
        base.map_or(digest.into(), |base| format!("{digest} on {base}"))
    }

    pub(crate) fn has_its_digest(&self) -> bool {
        self.digest == digest(&self.files, &self.skipped)
    }

    pub fn base(&self) -> Option<&Commit> {
        self.revisions.as_ref()?.base.as_ref()
    }

    pub fn text_bytes(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    /// Such as `the change 3f2a1bc..9d8e7f0`.
    pub fn title(&self) -> String {
        let is_in_git = self.base().is_none_or(|base| base.as_folder().is_none());
        let Some(Revisions { base, head, uncommitted, .. }) = self.revisions.as_ref().filter(|_| is_in_git)
        else {
            let name = shown_path(&self.name);
            return if self.kind == Kind::Change { format!("the diff in {name}") } else { name.into() };
        };
        match (base.as_ref().map(|base| short(&base.id)), head.as_deref().map(short)) {
            (Some(base), Some(head)) if base != head => {
                format!(
                    "the change {base}..{head}{}",
                    if *uncommitted { " and uncommitted work" } else { "" }
                )
            }
            (Some(base), _) => format!("uncommitted work on {base}"),
            (None, _) => "the work before the first commit".into(),
        }
    }

    /// For a review that was given none.
    pub(crate) fn default_request(&self) -> String {
        format!("Review {}", self.title())
    }

    /// The lines that a change adds, and those that it removes.
    pub fn changed_lines(&self) -> (usize, usize) {
        let diffs = || self.files.iter().filter(|file| file.form.is_diff());
        let count = |mark| diffs().map(|file| file.text.matches(mark).count()).sum();
        (count("\n+"), count("\n-"))
    }
}

fn short(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// A path on one line.
pub fn shown_path(path: &str) -> Cow<'_, str> {
    if path.contains(char::is_control) { format!("{path:?}").into() } else { path.into() }
}

fn digest(files: &[SubjectFile], skipped: &[Skipped]) -> String {
    let mut digest = Sha256::new();
    for file in files {
        let facts =
            serde_json::json!([file.path, file.form, file.renamed_from, file.remark, file.text.len()]);
        digest.update(facts.to_string());
        digest.update(file.text.as_bytes());
    }
    digest.update(serde_json::json!(skipped).to_string());
    format!("sha256:{}", hex::encode(digest.finalize()))
}
