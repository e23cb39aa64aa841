//! Turns a fix into the change that brings its bug back, without what would give the answer away.

use std::ops::Range;

use squad_ports::workspace::{Edit, Skipped, Version};

use super::comments::without_new_comments;

const TEST_FOLDERS: [&str; 12] = [
    "test",
    "tests",
    "spec",
    "specs",
    "testdata",
    "testing",
    "testsuite",
    "e2e",
    "fixtures",
    "snapshots",
    "mocks",
    "cypress",
];
const NOTE_NAMES: [&str; 8] =
    ["changelog", "changes", "changeset", "history", "news", "newsfragments", "release", "releasenotes"];
const PROSE: [&str; 5] = ["adoc", "markdown", "md", "mdx", "rst"];
/// Each opens tests that live in the file which they test.
const INLINE_TESTS: [&str; 6] =
    ["#[cfg(test)]", "#[cfg(all(test", "#[test]", "#[tokio::test", "test \"", "if (import.meta.vitest)"];

pub struct Reversal {
    /// From the mended files to the flawed ones.
    pub edits: Vec<Edit>,
    /// In the case, these stay as they were before the fix.
    pub left_out: Vec<Skipped>,
}

pub fn reverse(fix: Vec<Edit>) -> Reversal {
    let mends_code =
        fix.iter().map(Edit::path).any(|path| !is_test(path) && !is_note(path) && !is_prose(path));
    let mut reversal = Reversal { edits: Vec::new(), left_out: Vec::new() };
    for edit in fix {
        let path = edit.path().to_owned();
        let why = if is_test(&path) {
            "a test"
        } else if is_note(&path) {
            "a changelog"
        } else if mends_code && is_prose(&path) {
            "documentation"
        } else if let Some(edit) = reversed(edit) {
            reversal.edits.push(edit);
            continue;
        } else {
            "only its comments or tests changed"
        };
        reversal.left_out.push(Skipped::new(path, why));
    }
    reversal
}

fn reversed(fix: Edit) -> Option<Edit> {
    let flawed_text = fix.before.as_ref().map_or("", |flawed| &flawed.text);
    let mended = fix.after.map(|mended| {
        let text = with_tests_of(&mended.text, flawed_text);
        let text = without_new_comments(&mended.path, &text, flawed_text);
        Version::new(mended.path, text)
    });
    let [mended_text, flawed_text] =
        [&mended, &fix.before].map(|side| side.as_ref().map_or("", |side| side.text.trim()));
    (mended_text != flawed_text).then(|| Edit::new(mended, fix.before))
}

/// `text` with its inline tests as `earlier` has them.
fn with_tests_of(text: &str, earlier: &str) -> String {
    let mut earlier_tests = inline_tests(earlier).into_iter().map(|at| &earlier[at]);
    let mut result = String::new();
    let mut from = 0;
    for tests in inline_tests(text) {
        result += &text[from..tests.start];
        match earlier_tests.next() {
            Some(older) => result += older,
            None if result.ends_with("\n\n") => result.truncate(result.len() - 1),
            None => {}
        }
        from = tests.end;
    }
    result + &text[from..]
}

/// Each runs from a line that opens one to the first that ends an item at the margin.
fn inline_tests(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = None;
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        start = start.or(INLINE_TESTS.iter().any(|mark| line.starts_with(mark)).then_some(at));
        at += line.len();
        let ends_item = !line.starts_with(char::is_whitespace) && line.trim_end().ends_with(['}', ';']);
        found.extend(start.take_if(|_| ends_item).map(|start| start..at));
    }
    found
}

fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_for_tests = |folder: &str| {
        let last_word = words(folder).last().unwrap_or_default();
        TEST_FOLDERS.contains(&last_word.as_str()) || folder.ends_with("Test") || folder.ends_with("Tests")
    };
    let stem = name.split('.').next().unwrap_or(name);
    folders.split('/').any(is_for_tests)
        || words(name).any(|word| ["test", "tests", "spec", "conftest", "snap"].contains(&word.as_str()))
        || ["Test", "Tests", "Spec"].iter().any(|ending| stem.ends_with(ending))
        || name.ends_with(".feature")
}

fn is_note(path: &str) -> bool {
    let is_text =
        is_prose(path) || path.ends_with(".txt") || !path.rsplit('/').next().unwrap_or(path).contains('.');
    let is_named_so = |name| words(name).next().is_some_and(|word| NOTE_NAMES.contains(&word.as_str()));
    let is_in_folder_of_notes = path
        .split('/')
        .rev()
        .skip(1)
        .any(|folder| ["changelog.d", "newsfragments", "releasenotes"].contains(&folder));
    is_in_folder_of_notes || (is_text && path.split('/').any(is_named_so))
}

fn is_prose(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| PROSE.contains(&extension.to_lowercase().as_str()))
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(['.', '_', '-']).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::{is_note, is_test};

    #[test]
    fn tests_and_changelogs_are_told_from_code_by_their_paths() {
        let tests = "tests/a.rs a/test_pay.py pay_test.go pay.test.ts a/__tests__/b.js pay_spec.rb conftest.py \
                     src/PayTest.java Shop.Tests/Pay.cs ShopTests/Pay.swift integration-tests/a.sh a/testdata/in.json";
        let notes =
            "CHANGELOG.md NEWS docs/release-notes.rst .changeset/blue.md changelog.d/12.bugfix CHANGES.txt";
        let code = "src/latest.rs contest.py src/history.py attestation/a.rs requirements.txt news/views.py README.md";
        for (paths, expected) in [(tests, (true, false)), (notes, (false, true)), (code, (false, false))] {
            for path in paths.split_whitespace() {
                assert_eq!((is_test(path), is_note(path)), expected, "{path}");
            }
        }
    }
}
