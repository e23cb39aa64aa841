//! Where a board's files are: a folder on disk, or a commit.

use std::{
    io,
    path::{Path, PathBuf},
};

use squad_core::text::nearest;

use crate::files::{MAX_FILE_BYTES, read_text};

const MOST_FILES: usize = 5_000;
/// Also ends a loop of links.
const DEEPEST: usize = 12;

/// Paths are from its top, with `/` between names.
pub trait Folder {
    /// What is directly in the folder `path`, which is empty for the top.
    fn entries(&self, path: &str) -> io::Result<Vec<Entry>>;

    /// Whether there is anything at `path`.
    fn has(&self, path: &str) -> io::Result<bool>;

    /// Where a missing file was looked for, to follow its name.
    fn place(&self) -> &str {
        ""
    }

    /// As [`read_text`] gives it.
    fn read(&self, path: &str) -> io::Result<String>;
}

pub struct Entry {
    pub name: String,
    pub is_folder: bool,
}

/// Links are followed while they stay inside it, as those of a mounted Kubernetes ConfigMap do.
pub struct DiskFolder(pub PathBuf);

impl DiskFolder {
    fn inside(&self, path: &str) -> io::Result<PathBuf> {
        let root = Path::new(".").join(&self.0).canonicalize()?;
        let real = root.join(path).canonicalize()?;
        if real.starts_with(root) {
            Ok(real)
        } else {
            Err(io::Error::other("it is a link that leads out of the board's folder"))
        }
    }
}

impl Folder for DiskFolder {
    fn entries(&self, path: &str) -> io::Result<Vec<Entry>> {
        let entry = |entry: io::Result<std::fs::DirEntry>| {
            entry.map(|entry| Entry {
                name: entry.file_name().to_string_lossy().into(),
                is_folder: entry.path().is_dir(),
            })
        };
        self.inside(path)?.read_dir()?.map(entry).collect()
    }

    fn has(&self, path: &str) -> io::Result<bool> {
        let path = self.0.join(path);
        Ok(path.is_symlink() || path.exists())
    }

    fn read(&self, path: &str) -> io::Result<String> {
        let real = self.inside(path)?;
        if real.is_dir() { Err(io::Error::other("it is a folder")) } else { read_text(&real, MAX_FILE_BYTES) }
    }
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// What a board names, once it is known to be there.
pub(crate) struct Named {
    pub path: String,
    pub is_folder: bool,
}

impl Named {
    /// Names must match in case, so that a board reads the same on every system. The error gives the nearest path.
    pub(super) fn find(folder: &dyn Folder, written: &str) -> Result<Self, String> {
        let slashed = written.replace('\\', "/");
        let bare = slashed.trim_end_matches("/*").trim_end_matches("/**");
        let names: Vec<&str> = bare.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if names.is_empty()
            || names.contains(&"..")
            || Path::new(written).is_absolute()
            || bare.contains("://")
        {
            return Err(format!("`{written}` must be a file or folder below the board's own folder"));
        }
        if bare.contains('*') {
            return Err(format!(
                "`{written}` is a pattern; name the file, or the folder that holds the files"
            ));
        }
        let mut found = Self { path: String::new(), is_folder: true };
        for name in &names {
            let entries = if found.is_folder { entries(folder, &found.path)? } else { Vec::new() };
            let exact = entries.iter().find(|entry| entry.name == *name);
            let near = || {
                let near = nearest(
                    name,
                    entries.iter().map(|entry| entry.name.as_str()).filter(|name| *name != ".git"),
                )?;
                entries.iter().find(|entry| entry.name == near)
            };
            let Some(entry) = exact.or_else(near) else { break };
            found = Self { path: joined(&found.path, &entry.name), is_folder: entry.is_folder };
        }
        if found.path == names.join("/") {
            Ok(found)
        } else {
            Err(format!(
                "there is no file or folder `{written}`{}; the nearest is `{}`",
                folder.place(),
                found.path
            ))
        }
    }

    /// Itself, or the files below it in order of their paths. Hidden ones below it are left out.
    pub(crate) fn files(&self, folder: &dyn Folder) -> Result<Vec<String>, String> {
        if !self.is_folder {
            return Ok(vec![self.path.clone()]);
        }
        let mut files = Vec::new();
        let mut unread = vec![(self.path.clone(), 0)];
        let mut seen = 0;
        while let Some((path, depth)) = unread.pop() {
            for Entry { name, is_folder } in
                entries(folder, &path)?.into_iter().filter(|entry| !entry.name.starts_with('.'))
            {
                if is_folder {
                    unread.push((joined(&path, &name), depth + 1))
                } else {
                    files.push(joined(&path, &name))
                }
                seen += 1;
            }
            if seen > MOST_FILES || depth > DEEPEST {
                return Err(format!(
                    "`{}` is over the limit of {MOST_FILES} files and folders or {DEEPEST} levels; name a smaller folder",
                    self.path
                ));
            }
        }
        files.sort();
        Ok(files)
    }
}

fn entries(folder: &dyn Folder, path: &str) -> Result<Vec<Entry>, String> {
    let mut entries = folder.entries(path).map_err(|why| format!("`{path}` cannot be read: {why}"))?;
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}
