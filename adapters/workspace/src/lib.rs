//! The subject of a review, from the `git` program and from files.

mod content;
mod documents;
mod git;
mod plain_folder;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

pub use documents::documents_in;
use git::Git;
pub use git::{CommitEdits, CommitFiles, hunks};
pub use plain_folder::PlainFolder;
use squad_ports::{
    async_trait,
    workspace::{Commit, Contents, Snapshot, Span, Unavailable, Workspace},
};

/// The full id of the commit that `name` stands for in the repository which holds `folder`.
pub fn commit_id(folder: &Path, name: &str) -> Result<String, Unavailable> {
    Git::holding(folder)?.named_commit("commit", name)
}

/// This machine's files.
pub struct LocalWorkspace;

#[async_trait]
impl Workspace for LocalWorkspace {
    async fn change(&self, folder: &Path, span: &Span) -> Result<Contents, Unavailable> {
        let folder = folder.to_owned();
        let span = span.clone();
        blocking(move || Git::holding(&folder)?.change(&span)).await
    }

    async fn snapshot(&self, folder: &Path, base: Option<&str>) -> Result<Snapshot, Unavailable> {
        let folder = folder.to_owned();
        let base = base.map(str::to_owned);
        blocking(move || Git::holding(&folder)?.snapshot(&folder, base.as_deref())).await
    }

    async fn documents(&self, folder: &Path, paths: &[PathBuf]) -> Result<Contents, Unavailable> {
        let folder = folder.to_owned();
        let paths = paths.to_owned();
        blocking(move || documents::named(&folder, &paths)).await
    }

    async fn document(&self, name: &str, bytes: Vec<u8>) -> Result<Contents, Unavailable> {
        let name = name.to_owned();
        blocking(move || documents::given(name, &bytes)).await
    }

    async fn default_branch(&self, folder: &Path) -> Option<Commit> {
        let folder = folder.to_owned();
        blocking(move || Git::holding(&folder)?.target(None)).await.ok()
    }

    async fn tracked_paths(&self, folder: &Path, paths: &[PathBuf]) -> Vec<String> {
        let folder = folder.to_owned();
        let paths = paths.to_owned();
        let from_root = move || {
            let Some(root) = repository_root(&folder) else { return Ok(Vec::new()) };
            let real = paths.iter().filter_map(|path| folder.join(path).canonicalize().ok());
            Ok(real.filter_map(|path| path.strip_prefix(&root).ok().map(slashed)).collect())
        };
        blocking(from_root).await.unwrap_or_default()
    }

    async fn list(&self, commit: &Commit, folder: &str) -> Result<Vec<String>, Unavailable> {
        let folder = folder.to_owned();
        in_base(commit, move |base| match base {
            Base::Commit(git, id) => git.list(&id, &folder),
            Base::Folder(files) => Ok(files.list(&folder)),
        })
        .await
    }

    async fn search(&self, commit: &Commit, text: &str) -> Result<Vec<String>, Unavailable> {
        let text = text.to_owned();
        in_base(commit, move |base| match base {
            Base::Commit(git, id) => git.search(&id, &text),
            Base::Folder(files) => files.search(&text),
        })
        .await
    }

    async fn read(&self, commit: &Commit, paths: &[String]) -> Result<BTreeMap<String, String>, Unavailable> {
        let paths = paths.to_owned();
        in_base(commit, move |base| match base {
            Base::Commit(git, id) => git.read(&id, &paths),
            Base::Folder(files) => files.read(&paths),
        })
        .await
    }
}

/// The top of the repository that holds `folder`, with no link in its path.
pub fn repository_root(folder: &Path) -> Option<PathBuf> {
    Git::holding(folder).ok()?.root().canonicalize().ok()
}

/// The paths from `folder` of the regular files in it that git does not ignore.
pub fn project_files(folder: &Path) -> Vec<String> {
    let mut paths = Git::files_in(folder).unwrap_or_else(|| {
        let walk = ignore::WalkBuilder::new(folder).hidden(false).max_depth(Some(4)).build().flatten();
        walk.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(Path::to_owned)).collect()
    });
    paths.retain(|path| folder.join(path).symlink_metadata().is_ok_and(|facts| facts.is_file()));
    paths.sort();
    paths.iter().map(|path| slashed(path)).collect()
}

fn slashed(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|name| name.to_string_lossy())).join("/")
}

/// Where look-ups are served from.
enum Base {
    Commit(Git, String),
    Folder(PlainFolder),
}

async fn in_base<T: Send + 'static>(
    commit: &Commit,
    work: impl FnOnce(Base) -> Result<T, Unavailable> + Send + 'static,
) -> Result<T, Unavailable> {
    let commit = commit.clone();
    blocking(move || match commit.as_folder() {
        Some(folder) => work(Base::Folder(PlainFolder::open(folder)?)),
        // The id comes back from a store, and must not pass for an option.
        None if !commit.id.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            Err(Unavailable::new("the pinned commit has no valid id"))
        }
        None => work(Base::Commit(Git::at(commit.repository.into()), commit.id)),
    })
    .await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Unavailable> + Send + 'static,
) -> Result<T, Unavailable> {
    tokio::task::spawn_blocking(work).await.map_err(Unavailable::new)?
}
