//! The files of a case that is made from a commit.

use std::{cmp::Reverse, collections::HashSet};

use squad_ports::workspace::{Edit, Form, SubjectFile};

use super::{Label, Spot, case::around_gap, comments::lines_of_code};
use crate::review::lines::{self, Line, Mark};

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

/// The lines of the flawed files that the fix mended, given each edit of its reversal with its hunks.
pub fn mended_spots<'a>(reversal: impl Iterator<Item = (&'a Edit, &'a str)>) -> Vec<Spot> {
    let (imports, others): (Vec<_>, Vec<_>) =
        reversal.flat_map(|(edit, hunks)| spots_of(edit, hunks)).partition(|(_, is_import)| *is_import);
    // An import that the mend needs is not where the flaw was.
    let spots = if others.is_empty() { imports } else { others };
    spots.into_iter().map(|(spot, _)| spot).collect()
}

/// Each with whether only imports changed there.
fn spots_of(edit: &Edit, hunks: &str) -> Vec<(Spot, bool)> {
    let code =
        edit.after.as_ref().map(|flawed| lines_of_code(&flawed.path, &flawed.text)).unwrap_or_default();
    let file = SubjectFile::new(edit.path(), Form::Changed, hunks);
    let lines = lines::of_file(&file, None);
    let is_changed = |line: &Line<'_>| line.mark != Mark::Unchanged;
    let is_blank = |line: &&Line<'_>| line.text.trim().is_empty();
    let spot = |run: &[Line<'_>]| {
        let mut added = run.iter().filter(|line| line.mark == Mark::Added && code.contains(&line.new));
        let lines = match added.next() {
            Some(first) => first.new..=added.next_back().unwrap_or(first).new,
            None => around_gap(run.iter().find(|line| line.mark == Mark::Removed && !is_blank(line))?.new),
        };
        let is_import = run.iter().all(|line| is_blank(&line) || is_import(edit.path(), line.text.trim()));
        Some((Spot { path: edit.path().into(), lines }, is_import))
    };
    lines.chunk_by(|a, b| is_changed(a) == is_changed(b)).filter_map(spot).collect()
}

fn is_import(path: &str, line: &str) -> bool {
    ["import ", "use ", "pub use ", "#include", "require "].iter().any(|start| line.starts_with(start))
        || (line.starts_with("from ") && line.contains(" import "))
        || (line.starts_with("using ") && !line.contains('='))
        || (line.starts_with("const ") && line.contains("= require("))
        || (path.ends_with(".go") && line.starts_with('"') && line.ends_with('"'))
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
