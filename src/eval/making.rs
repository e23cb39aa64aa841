//! The files of a case that is made from a commit.

use std::{cmp::Reverse, collections::HashSet, ops::RangeInclusive};

use squad_ports::workspace::{Edit, Form, SubjectFile};

use super::{Label, Spot, case::around_gap, comments::lines_of_code};
use crate::review::lines::{self, Mark};

/// How much of its repository a case takes along for look-ups.
pub const LOOKUP_BYTES: u64 = 2 << 20;
const LOOKUP_FILE_BYTES: u64 = 256 << 10;

/// As git would write it, given the edit's `hunks`.
pub fn diff_of(edit: &Edit, hunks: &str) -> String {
    let old = edit.before.as_ref().map(|version| version.path.as_str());
    let new = edit.after.as_ref().map(|version| version.path.as_str());
    let named = |prefix: &str, path: &str| quoted(&format!("{prefix}{path}"));
    let what = match (old, new) {
        (None, _) => "new file mode 100644\n".into(),
        (_, None) => "deleted file mode 100644\n".into(),
        (Some(old), Some(new)) if old != new => {
            format!("rename from {}\nrename to {}\n", quoted(old), quoted(new))
        }
        _ => String::new(),
    };
    let header = format!(
        "diff --git {} {}\n{what}",
        named("a/", old.unwrap_or(edit.path())),
        named("b/", edit.path())
    );
    if hunks.is_empty() {
        return header;
    }
    let side = |prefix, path: Option<&str>| path.map_or("/dev/null".into(), |path| named(prefix, path));
    // The `index` line says that the counts are exact. Real ids would lead to the commit.
    format!("{header}index 0000000..0000000\n--- {}\n+++ {}\n{hunks}", side("a/", old), side("b/", new))
}

fn quoted(path: &str) -> String {
    let escaped = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
    if escaped == path { escaped } else { format!("\"{escaped}\"") }
}

/// The lines of the flawed file that the fix mended, given the `hunks` of its reversal.
pub fn spots_of(edit: &Edit, hunks: &str) -> Vec<Spot> {
    let code =
        edit.after.as_ref().map(|flawed| lines_of_code(&flawed.path, &flawed.text)).unwrap_or_default();
    let file = SubjectFile::new(edit.path(), Form::Changed, hunks);
    let lines = lines::of_file(&file, None);
    let is_changed = |line: &lines::Line<'_>| line.mark != Mark::Unchanged;
    let mended = |run: &[lines::Line<'_>]| -> Option<RangeInclusive<u32>> {
        let mut added = run.iter().filter(|line| line.mark == Mark::Added && code.contains(&line.new));
        let removed = run.iter().find(|line| line.mark == Mark::Removed && !line.text.trim().is_empty());
        match added.next() {
            Some(first) => Some(first.new..=added.next_back().unwrap_or(first).new),
            None => removed.map(|line| around_gap(line.new)),
        }
    };
    let runs = lines.chunk_by(|a, b| is_changed(a) == is_changed(b));
    runs.filter_map(mended).map(|lines| Spot { path: edit.path().into(), lines }).collect()
}

/// Of the `tracked` files with their sizes, those that fit, the nearest to the change first; and how many did not.
pub fn files_for_lookups(tracked: &[(String, u64)], edits: &[Edit]) -> (Vec<String>, usize) {
    let changed: HashSet<&str> = edits
        .iter()
        .flat_map(|edit| edit.before.iter().chain(&edit.after))
        .map(|side| side.path.as_str())
        .collect();
    let cases: HashSet<&str> =
        tracked.iter().filter_map(|(path, _)| path.strip_suffix(Label::FILE)).collect();
    let is_in_a_case = |path: &str| path.match_indices('/').any(|(end, _)| cases.contains(&path[..=end]));
    // A `.gitignore` or `.gitattributes` would act on the case's own files.
    let is_for_git = |path: &str| path.rsplit('/').next().is_some_and(|name| name.starts_with(".git"));
    let folders: HashSet<&str> =
        changed.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    let nearness =
        |path: &str| path.match_indices('/').filter(|(end, _)| folders.contains(&path[..*end])).count();

    let mut wanted =
        Vec::from_iter(tracked.iter().filter(|(path, _)| {
            !changed.contains(path.as_str()) && !is_in_a_case(path) && !is_for_git(path)
        }));
    wanted.sort_by_cached_key(|(path, bytes)| (Reverse(nearness(path)), *bytes));
    let mut spare = LOOKUP_BYTES;
    let fitting = wanted.iter().filter(|(_, bytes)| {
        *bytes <= LOOKUP_FILE_BYTES && spare.checked_sub(*bytes).map(|left| spare = left).is_some()
    });
    let paths = Vec::from_iter(fitting.map(|(path, _)| path.clone()));
    let left_out = wanted.len() - paths.len();
    (paths, left_out)
}
