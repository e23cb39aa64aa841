//! The `git` program, kept from running anything that a repository names.
//!
//! Git only lists files and hands over their bytes. The diffs are made here, so no attribute can hide or rewrite one.

mod blobs;
mod change;
mod commit;
mod entries;
mod files;
mod hunks;
mod revisions;
mod snapshot;
mod tree;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

pub use commit::CommitEdits;
pub use files::CommitFiles;
pub use hunks::hunks;
use squad_ports::workspace::Unavailable;

pub(crate) struct Git {
    /// Where commands run.
    root: PathBuf,
    /// The names of the configured filters, each of which is turned off.
    filters: Vec<String>,
}

impl Git {
    /// For commands that read no working file, and so can meet no filter.
    pub(crate) fn at(root: PathBuf) -> Self {
        Self { root, filters: Vec::new() }
    }

    /// The repository that `folder` is in.
    pub(crate) fn holding(folder: &Path) -> Result<Self, Unavailable> {
        if !folder.is_dir() {
            return Err(Unavailable::new(format!("there is no folder {folder:?}")));
        }
        let found = run(&mut Self::at(folder.into()).command(&["rev-parse", "--show-toplevel"]), &[])?;
        if !found.status.success() {
            let folder = std::path::absolute(folder).unwrap_or(folder.into());
            return Err(Unavailable::new(format!(
                "{folder:?} is not in a git repository that can be read ({}); start in one, or name the files to review",
                complaint(&found)
            )));
        }
        let mut git = Self::at(to_path(found.stdout.strip_suffix(b"\n").unwrap_or(&found.stdout)));
        let keys = git.attempt(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        git.filters = fields(&keys.unwrap_or_default())
            .filter_map(|key| Some(text(key).rsplit_once('.')?.0.to_owned()))
            .collect();
        git.filters.dedup();
        Ok(git)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Whether git ignores `file`. Outside a repository it does not.
    pub(crate) fn ignores(file: &Path) -> bool {
        let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
        let mut check = Self::command_in(folder, &["check-ignore", "--quiet", "--"]);
        check.env_remove(LITERAL_PATHS).arg(Path::new(".").join(name));
        run(&mut check, &[]).is_ok_and(|checked| checked.status.success())
    }

    /// The paths from `folder` of all in it that is tracked or not ignored. `None` outside a repository.
    pub(crate) fn files_in(folder: &Path) -> Option<Vec<PathBuf>> {
        let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let listed = run(&mut Self::command_in(folder, &list), &[]).ok()?;
        listed.status.success().then(|| fields(&listed.stdout).map(to_path).collect())
    }

    /// For whichever repository holds `folder`. A hook's variables would make git take `folder` for the root.
    fn command_in(folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Self::at(folder.into()).command(arguments);
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root);
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
        // `-c` cannot name a filter that has `=` in its name.
        command.env("SQUAD_GIT_NOTHING", "");
        for filter in &self.filters {
            for key in ["clean", "smudge", "process", "required"] {
                command.arg(format!("--config-env={filter}.{key}=SQUAD_GIT_NOTHING"));
            }
        }
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), (LITERAL_PATHS, "1")]);
        command.args(arguments);
        command
    }

    /// What a command prints, if it must succeed.
    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>, Unavailable> {
        succeeded(arguments[0], run(&mut self.command(arguments), &[])?)
    }

    /// `None` if the command says no, which git does with the status 1.
    fn attempt(&self, arguments: &[&str]) -> Result<Option<Vec<u8>>, Unavailable> {
        let output = run(&mut self.command(arguments), &[])?;
        if output.status.code() == Some(1) { Ok(None) } else { succeeded(arguments[0], output).map(Some) }
    }
}

const LITERAL_PATHS: &str = "GIT_LITERAL_PATHSPECS";

fn run(command: &mut Command, input: &[u8]) -> Result<Output, Unavailable> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(cannot_run)?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(cannot_run)
    })
}

fn succeeded(name: &str, output: Output) -> Result<Vec<u8>, Unavailable> {
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Unavailable::new(format!("`git {name}` failed: {}", complaint(&output))))
    }
}

fn cannot_run(why: io::Error) -> Unavailable {
    Unavailable::new(format!(
        "git cannot be run ({why}); install git 2.31 or later, or review a diff as text"
    ))
}

fn complaint(output: &Output) -> String {
    text(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Of output that ends each with a NUL.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|field| &field[..field.len() - 1])
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[cfg(unix)]
fn to_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn to_path(bytes: &[u8]) -> PathBuf {
    text(bytes).into()
}
