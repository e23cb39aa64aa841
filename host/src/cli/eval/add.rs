//! `eval add`: a case from a commit.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use squad_core::{
    eval::{self, Answer, LOOKUP_BYTES, Label},
    review::shown_path,
    text::{choices, counted, first_few},
};
use squad_ports::workspace::Edit;
use squad_workspace::CommitEdits;

use super::folder::write_case;
use crate::cli::terminal::show;

const ID_CHARS: usize = 10;
const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("kind").required(true).args(["fix", "clean"]))]
pub(in crate::cli) struct Args {
    /// The folder of cases, which is made if it is not there
    dir: PathBuf,
    /// A bug fix. The case is its reverse, and the lines that it mended are the answer
    #[arg(long, value_name = "COMMIT")]
    fix: Option<String>,
    /// A change that was sound, and so should pass
    #[arg(long, value_name = "COMMIT")]
    clean: Option<String>,
    /// A file that holds the mend, from the top of the repository; repeat it for more [default: all but tests and notes]
    #[arg(long = "path", value_name = "FILE", conflicts_with = "clean")]
    paths: Vec<String>,
}

pub(super) fn execute(Args { dir, fix, clean, paths }: Args) -> Result<()> {
    let is_fix = fix.is_some();
    ensure!(
        squad_workspace::repository_root(Path::new(".")).is_some(),
        "git finds no repository here; start in the one that has the commit"
    );
    let mut commit = CommitEdits::of(Path::new("."), &fix.or(clean).unwrap_or_default())?;
    let mut edits = std::mem::take(&mut commit.edits);
    let mut left_out = std::mem::take(&mut commit.skipped);
    if is_fix {
        if let Some(unknown) = paths.iter().find(|path| edits.iter().all(|edit| edit.path() != *path)) {
            bail!(
                "the fix changes no text file `{unknown}`; {}",
                choices(unknown, edits.iter().map(Edit::path))
            );
        }
        let reversal = eval::reverse(edits, &paths);
        edits = reversal.edits;
        left_out.extend(reversal.left_out);
    }
    let id = &commit.id[..ID_CHARS];
    let left_out = left_out.iter().map(|file| format!("{} ({})", shown_path(&file.path), file.why));
    let left_out = Some(first_few(left_out, MOST_NAMED)).filter(|list| !list.is_empty());

    let hunks = Vec::from_iter(edits.iter().map(hunks_of));
    let diff = String::from_iter(edits.iter().zip(&hunks).map(|(edit, hunks)| eval::diff_of(edit, hunks)));
    let spots = eval::mended_spots(edits.iter().zip(hunks.iter().map(String::as_str)));
    ensure!(
        if is_fix { !spots.is_empty() } else { !edits.is_empty() },
        "{id} changes nothing that a case can show{}; pick another commit, or name the file with --path",
        left_out.as_ref().map(|list| format!(", only {list}")).unwrap_or_default()
    );
    let (folder, about, answer) = if is_fix {
        (
            dir.join(format!("fix-{id}")),
            format!("The reverse of the fix {}.", commit.id),
            Answer::Flawed(spots),
        )
    } else {
        (dir.join(format!("clean-{id}")), format!("The commit {}.", commit.id), Answer::Clean)
    };

    let (paths, too_many) = eval::files_for_lookups(&commit.earlier_files()?, &edits);
    let mut base = commit.earlier_texts(&paths)?;
    base.extend(edits.iter().filter_map(|edit| edit.before.clone()).map(|before| (before.path, before.text)));
    write_case(&folder, &Label::write(&about, &answer), &diff, &base)
        .with_context(|| folder.display().to_string())?;

    let mut lines = vec![format!(
        "Made {}: a change to {}, with {} for look-ups.",
        folder.display(),
        counted(edits.len(), "file"),
        counted(base.len(), "file")
    )];
    lines.extend(left_out.map(|list| format!("Left out of the change: {list}")));
    lines.extend((too_many > 0).then(|| {
        format!(
            "Look-ups will not find {}: a case takes along {} MiB.",
            counted(too_many, "larger or more distant file"),
            LOOKUP_BYTES >> 20
        )
    }));
    if let Answer::Flawed(spots) = &answer {
        lines.push(format!("The answer: {}", first_few(spots, MOST_NAMED)));
        lines.push(format!(
            "Take any that are not the bug out of {}, or make the case again with --path.",
            Label::FILE
        ));
    }
    show(&lines.join("\n"))
}

fn hunks_of(edit: &Edit) -> String {
    let [before, after] = [&edit.before, &edit.after].map(|side| side.as_ref().map_or("", |side| &side.text));
    squad_workspace::hunks(before, after)
}
