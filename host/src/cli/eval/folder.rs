//! Cases on disk: a folder each, with its label and its subject.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use squad_cast::{MAX_FILE_BYTES, read_text};
use squad_core::{
    eval::{Case, Label},
    review::{Kind, Subject},
};
use squad_ports::workspace::{Commit, MAX_SUBJECT_BYTES};
use squad_workspace::PlainFolder;

const CHANGE: &str = "change.diff";
const DOCUMENTS: &str = "documents";
const BASE: &str = "base";
const MAX_CASES: usize = 1_000;

pub(super) struct CaseOnDisk {
    pub case: Case,
    /// Empty if it has no files for look-ups.
    pub base_digest: String,
}

/// `folder` is a case, or holds cases. One that cannot be used stops them all, before anything is paid for.
pub(super) fn read_cases(folder: &Path) -> Result<Vec<CaseOnDisk>> {
    let folders = case_folders(folder).with_context(|| folder.display().to_string())?;
    let mut cases = Vec::new();
    let mut faults = Vec::new();
    for folder in &folders {
        match read_case(folder) {
            Ok(case) => cases.push(case),
            Err(why) => faults.push(format!("  {}: {why:#}", folder.display())),
        }
    }
    ensure!(faults.is_empty(), "nothing was run, because of these cases:\n{}", faults.join("\n"));
    Ok(cases)
}

fn case_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    if [Label::FILE, CHANGE].iter().any(|name| folder.join(name).exists()) {
        return Ok(vec![folder.into()]);
    }
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        folders.extend(Some(entry.path()).filter(|path| path.is_dir() && !is_hidden));
    }
    ensure!(!folders.is_empty(), "it holds no case; make one with `squad-mcp eval add`");
    ensure!(
        folders.len() <= MAX_CASES,
        "it is over the limit of {MAX_CASES} cases; measure them in several folders"
    );
    folders.sort();
    Ok(folders)
}

fn read_case(folder: &Path) -> Result<CaseOnDisk> {
    let folder = folder.canonicalize()?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        folder.join(Label::FILE).exists(),
        "it has no {}, which says what the right answer is",
        Label::FILE
    );
    let label = Label::parse(&read_plain(&folder.join(Label::FILE), MAX_FILE_BYTES).context(Label::FILE)?);
    let subject = match (folder.join(CHANGE).exists(), folder.join(DOCUMENTS).exists()) {
        (true, false) => {
            let change = Subject::of_text(
                CHANGE,
                &read_plain(&folder.join(CHANGE), MAX_SUBJECT_BYTES).context(CHANGE)?,
            )?;
            ensure!(change.kind == Kind::Change, "{CHANGE} is no unified diff; make it with `git diff`");
            ensure!(
                change.named_files().count() == change.files.len(),
                "{CHANGE} has text beside the diff, such as a commit's message, which the seats would read; take it out"
            );
            change
        }
        (false, true) => Subject::new(
            DOCUMENTS,
            squad_workspace::documents_in(&PlainFolder::open(&folder.join(DOCUMENTS))?)?,
        )?,
        _ => bail!("it needs either {CHANGE} or a folder `{DOCUMENTS}`, and not both"),
    };
    let base_folder = Some(folder.join(BASE)).filter(|base| base.exists());
    let base = base_folder.as_deref().map(PlainFolder::open).transpose()?;
    let base_lines = |path: &str| Some(base.as_ref()?.text(path).ok()??.lines().count());
    let commit = base_folder.as_deref().map(Commit::of_folder);
    Ok(CaseOnDisk {
        case: label
            .and_then(|label| label.into_case(&name, subject, commit, base_lines))
            .context(Label::FILE)?,
        base_digest: base.as_ref().map(PlainFolder::digest).transpose()?.unwrap_or_default(),
    })
}

fn read_plain(file: &Path, limit: usize) -> Result<String> {
    ensure!(!file.is_symlink(), "it is a symbolic link, and links are never followed; copy the file");
    Ok(read_text(file, limit)?)
}

/// The case appears whole or not at all, and replaces none.
pub(super) fn write_case(
    folder: &Path,
    label: &str,
    diff: &str,
    base: &BTreeMap<String, String>,
) -> Result<()> {
    ensure!(!folder.exists(), "that case is there already; remove it to make it again");
    let unfinished = folder.with_file_name(format!(".unfinished-{}", uuid::Uuid::new_v4()));
    let write = |path: &Path, text: &str| {
        // A commit can be made to hold any path.
        let is_inside =
            path.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        ensure!(is_inside, "the commit holds the path {path:?}, which cannot be copied; pick another");
        let file = unfinished.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&unfinished))?;
        fs::write(file, text).with_context(|| path.display().to_string())
    };
    let written = (|| {
        write(Path::new(Label::FILE), label)?;
        write(Path::new(CHANGE), diff)?;
        base.iter().try_for_each(|(path, text)| write(&Path::new(BASE).join(path), text))?;
        read_case(&unfinished)?;
        Ok(fs::rename(&unfinished, folder)?)
    })();
    drop(fs::remove_dir_all(&unfinished));
    written
}
