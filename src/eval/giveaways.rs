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
/// At either end of a file's name.
const TEST_WORDS: [&str; 4] = ["test", "tests", "unittest", "conftest"];
const TEST_MARKS: [&str; 4] = [".test.", ".spec.", "_spec.", ".cy."];
const NOTE_NAMES: [&str; 6] = ["changelog", "changes", "changeset", "history", "news", "releasenotes"];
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

/// `chosen` are the files that hold the mend. With none, they are told by their paths.
pub fn reverse(fix: Vec<Edit>, chosen: &[String]) -> Reversal {
    let mends_code =
        fix.iter().map(Edit::path).any(|path| !is_test(path) && !is_note(path) && !is_prose(path));
    let why_not = |path: &str| match path {
        _ if !chosen.is_empty() => (!chosen.iter().any(|chosen| chosen == path)).then_some("not named"),
        _ if is_test(path) => Some("a test"),
        _ if is_note(path) => Some("a changelog"),
        _ => (mends_code && is_prose(path)).then_some("documentation"),
    };
    let mut reversal = Reversal { edits: Vec::new(), left_out: Vec::new() };
    for edit in fix {
        let path = edit.path().to_owned();
        match why_not(&path).map_or_else(|| reversed(edit).ok_or("only its comments or tests changed"), Err) {
            Ok(edit) => reversal.edits.push(edit),
            Err(why) => reversal.left_out.push(Skipped::new(path, why)),
        }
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
    let earlier_tests = inline_tests(earlier);
    let mut result = String::new();
    let mut from = 0;
    for tests in inline_tests(text) {
        result += &text[from..tests.start];
        let is_the_same = |older: &&str| heading(older) == heading(&text[tests.clone()]);
        match earlier_tests.iter().map(|at| &earlier[at.clone()]).find(is_the_same) {
            Some(older) => result += older,
            None if result.ends_with("\n\n") => result.truncate(result.len() - 1),
            None => {}
        }
        from = tests.end;
    }
    result + &text[from..]
}

/// Its first line that is no attribute.
fn heading(item: &str) -> Option<&str> {
    item.lines().map(str::trim).find(|line| !line.starts_with("#["))
}

/// Each runs from a line that opens one to the end of the item at that depth.
fn inline_tests(text: &str) -> Vec<Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut found = Vec::new();
    let mut opening = None;
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        let opens = INLINE_TESTS.iter().any(|mark| line.trim_start().starts_with(mark));
        opening = opening.or(opens.then(|| (at, indent(line))));
        at += line.len();
        let ends_item = |(_, depth): &mut (usize, usize)| {
            // The brace of a fixture is followed by the end of its string.
            let is_in_string = || text[at..].trim_start().starts_with('"') || line.contains("\"#");
            indent(line) == *depth
                && line.trim_end().ends_with(['}', ';'])
                && !line.starts_with('"')
                && !is_in_string()
        };
        found.extend(opening.take_if(ends_item).map(|(start, _)| start..at));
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
    let is_test_word = |word: Option<String>| word.is_some_and(|word| TEST_WORDS.contains(&word.as_str()));
    folders.split('/').any(is_for_tests)
        || is_test_word(words(stem).next())
        || is_test_word(words(stem).last())
        || TEST_MARKS.iter().any(|mark| name.contains(mark))
        || ["Test", "Tests", "IT"].iter().any(|ending| stem.ends_with(ending))
        || stem.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || [".feature", ".snap", ".t"].iter().any(|ending| name.ends_with(ending))
}

fn is_note(path: &str) -> bool {
    let is_text =
        is_prose(path) || path.ends_with(".txt") || !path.rsplit('/').next().unwrap_or(path).contains('.');
    let is_named_so = |name| {
        let name = String::from_iter(words(name));
        NOTE_NAMES.iter().any(|start| name.starts_with(start))
    };
    let is_in_folder_of_notes = path
        .split('/')
        .rev()
        .skip(1)
        .any(|folder| ["changelog.d", "newsfragments", "releasenotes"].contains(&folder));
    is_in_folder_of_notes || (is_text && path.split('/').any(is_named_so))
}

fn is_prose(path: &str) -> bool {
    let path = path.to_lowercase();
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_in_docs = path.split('/').any(|name| ["doc", "docs", "readme", "readme.txt"].contains(&name));
    PROSE.contains(&extension) || (is_in_docs && ["", "html", "txt"].contains(&extension))
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(['.', '_', '-']).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::{is_note, is_test, with_tests_of};

    #[test]
    fn inline_tests_are_put_back_wherever_they_stand() {
        let earlier = "mod a {\n    #[cfg(test)]\n    mod inner {\n    }\n}\n#[cfg(test)]\nmod tests {\n}\n";
        let fixed = "#[cfg(test)]\nuse x::Y;\nmod a {\n    #[cfg(test)]\n    mod inner {\n        fn new() {}\n    }\n}\n\
                     #[cfg(test)]\nmod tests {\n    const A: &str = r#\"{\n}\n\"#;\n    fn new() {}\n}\n";
        assert_eq!(with_tests_of(fixed, earlier), earlier);
    }

    #[test]
    fn tests_and_changelogs_are_told_from_code_by_their_paths() {
        let tests = "tests/a.rs a/test_pay.py pay_test.go pay.test.ts a/__tests__/b.js pay_spec.rb conftest.py \
                     src/PayTest.java TestPay.java PayIT.java pay.cy.ts pay_unittest.cc t/pay.t Shop.Tests/Pay.cs ShopTests/Pay.swift integration-tests/a.sh a/testdata/in.json";
        let notes =
            "CHANGELOG.md NEWS docs/release-notes.rst .changeset/blue.md changelog.d/12.bugfix CHANGES.txt";
        let code = "src/PodSpec.java ab_test_router.py openapi-spec.yaml docs/release-runbook.md \
 src/latest.rs contest.py src/history.py attestation/a.rs requirements.txt news/views.py README.md";
        for (paths, expected) in [(tests, (true, false)), (notes, (false, true)), (code, (false, false))] {
            for path in paths.split_whitespace() {
                assert_eq!((is_test(path), is_note(path)), expected, "{path}");
            }
        }
    }
}
