//! Where the subject of a review is read from: a git repository, or documents.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

/// The most files that a subject holds, skipped ones included.
pub const MAX_FILES: usize = 20_000;
/// The most text of one file of a subject. For a change, that is its diff.
pub const MAX_FILE_BYTES: usize = 8 << 20;
/// The most text of a whole subject.
pub const MAX_SUBJECT_BYTES: usize = 64 << 20;

/// The files of the person who runs the program. It is never asked on behalf of a remote caller.
///
/// It reads no ignored file and no target of a symbolic link, and runs nothing that a repository names.
#[async_trait]
pub trait Workspace: Send + Sync {
    /// A change in the repository that holds `folder`, with paths from its root.
    async fn change(&self, folder: &Path, span: &Span) -> Result<Contents, Unavailable>;

    /// The files that `paths` name or hold, from `folder`.
    async fn documents(&self, folder: &Path, paths: &[PathBuf]) -> Result<Contents, Unavailable>;

    /// A document that is in no file, such as one from a pipe.
    async fn document(&self, name: &str, bytes: Vec<u8>) -> Result<Contents, Unavailable>;

    /// The last commit of the default branch of the repository that holds `folder`, if there is one.
    async fn default_branch(&self, folder: &Path) -> Option<Commit>;

    /// For those of `paths` from `folder` that are in the repository which holds it, their paths from its root.
    async fn tracked_paths(&self, folder: &Path, paths: &[PathBuf]) -> Vec<String>;

    /// The paths of the regular files under `folder` in `commit`.
    async fn list(&self, commit: &Commit, folder: &str) -> Result<Vec<String>, Unavailable>;

    /// The paths of the files in `commit` that hold `text`, which is one line and no pattern.
    async fn search(&self, commit: &Commit, text: &str) -> Result<Vec<String>, Unavailable>;

    /// Those of `paths` that are regular text files in `commit`, with LF line ends.
    async fn read(&self, commit: &Commit, paths: &[String]) -> Result<BTreeMap<String, String>, Unavailable>;

    /// How the repository that holds `folder` differs from `base`, an earlier snapshot's, or else from its last commit.
    async fn snapshot(&self, _folder: &Path, _base: Option<&str>) -> Result<Snapshot, Unavailable> {
        Err(Unavailable::new("this workspace takes no snapshots"))
    }
}

/// The working files of a repository at one moment. Two with one `base` show what changed between them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The repository's absolute path.
    pub root: String,
    /// The path from there to the folder that was asked for.
    pub folder: String,
    /// The id of a commit, or of the empty tree.
    pub base: String,
    /// Each file that differs from `base` or is untracked, with a digest of its content; empty if it was deleted.
    pub files: BTreeMap<String, String>,
}

/// Which change is meant. A `base` of `None` is the default branch.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Span {
    /// From the merge base to the files as they are now, untracked ones included.
    Working {
        /// A branch, tag or commit.
        base: Option<String>,
    },
    /// From the merge base to a commit.
    Committed {
        /// A branch, tag or commit.
        base: Option<String>,
        /// Another.
        head: String,
    },
    /// From the last commit to the index.
    Staged,
}

/// What was read, and what was not.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Contents {
    /// In the order in which they are to be read.
    pub files: Vec<SubjectFile>,
    /// With those of which a part could not be read.
    pub skipped: Vec<Skipped>,
    /// Present for a change in a repository.
    pub revisions: Option<Revisions>,
}

impl Contents {
    /// Whether it is within the limits. `text_bytes` is the size of all its texts, which a reader counts as it goes.
    pub fn check_size(&self, text_bytes: usize) -> Result<(), Unavailable> {
        // A text may yet turn out to be a diff of many files.
        self.files.last().filter(|file| file.form != Form::Text).map_or(Ok(()), SubjectFile::check_size)?;
        check_file_count(self.files.len() + self.skipped.len())?;
        if text_bytes > MAX_SUBJECT_BYTES {
            let limit = MAX_SUBJECT_BYTES >> 20;
            return Err(Unavailable(format!(
                "the subject is over the limit of {limit} MiB of text; review it in several parts"
            )));
        }
        Ok(())
    }
}

/// Refuses more than [`MAX_FILES`].
pub fn check_file_count(count: usize) -> Result<(), Unavailable> {
    if count > MAX_FILES {
        return Err(Unavailable(format!(
            "the subject is over the limit of {MAX_FILES} files; check that the base is the one you mean and that \
             build output is ignored, or review it in several parts"
        )));
    }
    Ok(())
}

/// The two ends of a change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revisions {
    /// The merge base; `None` before a repository's first commit.
    pub base: Option<Commit>,
    /// The last commit of the branch that it is compared with. Its board judges the change, since whoever makes a
    /// branch can choose the merge base.
    #[serde(default)]
    pub target: Option<Commit>,
    /// The id of the change's last commit.
    pub head: Option<String>,
    /// Whether the change holds work that is not in `head`.
    pub uncommitted: bool,
    /// The branch that the change is on, if it is on one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

/// A commit, and where to find it again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// The root of its repository.
    pub repository: String,
    /// In full.
    pub id: String,
}

impl Commit {
    /// The commit `id` of the repository whose root is `repository`.
    pub fn new(repository: impl Into<String>, id: impl Into<String>) -> Self {
        Self { repository: repository.into(), id: id.into() }
    }

    /// A plain folder that stands in for a commit, as in a case of `eval`.
    pub fn of_folder(folder: &Path) -> Self {
        Self::new(folder.to_string_lossy(), FOLDER_ID)
    }

    /// The folder, if it is one that stands in for a commit.
    pub fn as_folder(&self) -> Option<&Path> {
        (self.id == FOLDER_ID).then(|| Path::new(&self.repository))
    }
}

/// No commit has it, so a reader that knows nothing of folders refuses it.
const FOLDER_ID: &str = "folder";

/// What a commit does to one text file. At least one side is there.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// `None` for a new file.
    pub before: Option<Version>,
    /// `None` for one that is deleted.
    pub after: Option<Version>,
}

impl Edit {
    /// From one version to the other.
    pub fn new(before: Option<Version>, after: Option<Version>) -> Self {
        Self { before, after }
    }

    /// The later of its paths.
    pub fn path(&self) -> &str {
        self.after.as_ref().or(self.before.as_ref()).map_or("", |version| &version.path)
    }
}

/// One side of an [`Edit`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Version {
    /// With `/` between folders.
    pub path: String,
    /// With LF line ends.
    pub text: String,
}

impl Version {
    /// The file at `path`, whole.
    pub fn new(path: String, text: String) -> Self {
        Self { path, text }
    }
}

/// One file as the seats see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SubjectFile {
    /// With `/` between folders.
    pub path: String,
    /// What `text` is.
    pub form: Form,
    /// With LF line ends.
    pub text: Arc<str>,
    /// Its path in the base, if that was another.
    pub renamed_from: Option<String>,
    /// What `text` cannot show, such as a change of mode.
    pub remark: Option<String>,
}

impl SubjectFile {
    /// One that was not renamed, with no remark.
    pub fn new(path: impl Into<String>, form: Form, text: impl Into<Arc<str>>) -> Self {
        Self { path: path.into(), form, text: text.into(), renamed_from: None, remark: None }
    }

    /// Refuses more than [`MAX_FILE_BYTES`].
    pub fn check_size(&self) -> Result<(), Unavailable> {
        if self.text.len() > MAX_FILE_BYTES { Err(Unavailable::file_too_large(&self.path)) } else { Ok(()) }
    }
}

/// What the text of a [`SubjectFile`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// The file itself.
    Text,
    /// The words of a file such as a PDF, under Markdown headings. Its lines are not the file's.
    Extracted,
    /// The hunks of a unified diff, from the first `@@`, for a file that the base lacks.
    Added,
    /// The same, for a file that is on both sides.
    Changed,
    /// The same, for a file that only the base has.
    Deleted,
}

impl Form {
    /// Whether the text is the hunks of a diff.
    pub fn is_diff(self) -> bool {
        matches!(self, Self::Added | Self::Changed | Self::Deleted)
    }
}

/// What no seat is shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// With `/` between folders.
    pub path: String,
    /// Such as `binary`.
    pub why: String,
}

impl Skipped {
    /// `why` is for the reader of the decision.
    pub fn new(path: impl Into<String>, why: impl Into<String>) -> Self {
        Self { path: path.into(), why: why.into() }
    }
}

/// Why something could not be read: the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(String);

impl Unavailable {
    /// `why` names the cause and the remedy.
    pub fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }

    /// For a file whose text is over [`MAX_FILE_BYTES`].
    pub fn file_too_large(path: &str) -> Self {
        Self(format!(
            "{path:?} is over the limit of {} MiB of text for one file; leave it out or, if a tool writes it, mark it \
             `linguist-generated` in the base's .gitattributes",
            MAX_FILE_BYTES >> 20
        ))
    }
}
