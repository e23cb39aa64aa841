//! Diffs as text: cut short, retyped, or only shown as an example.

use squad_core::review::{Kind, Subject, find_quote};

use super::support::*;
use crate::harness::assert_has;

const HEADER: &str = "diff --git a/a.sql b/a.sql\nindex 1111111..2222222 100644\n--- a/a.sql\n+++ b/a.sql\n";

#[test]
fn a_diff_of_gits_that_breaks_off_is_refused() {
    let whole = format!("{HEADER}@@ -1,2 +1,3 @@\n one\n-two\n+three\n+four\n");
    assert!(Subject::of_text("stdin", &whole).unwrap().warnings.is_empty());
    for end in ["index 1", "--- a", "+++ b", "@@ -", "+three", "+four"] {
        let refused = Subject::of_text("stdin", &whole[..whole.find(end).unwrap()]).unwrap_err();
        assert_has(refused.to_string(), &["the diff breaks off in a.sql"]);
    }
}

#[test]
fn lines_that_look_like_a_files_header_stay_in_their_hunk() {
    let diff = format!("{HEADER}@@ -1 +1 @@\n--- old\n+++ new\n@@ -9 +9 @@\n-a\n+b\n");
    let subject = Subject::of_text("stdin", &diff).unwrap();
    assert_eq!((subject.files.len(), subject.changed_lines()), (1, (2, 2)));

    let renamed =
        "diff --git a/x b/mode 160000\nsimilarity index 100%\nrename from x\nrename to mode 160000\n";
    assert_eq!(Subject::of_text("stdin", renamed).unwrap().files[0].path, "mode 160000");
}

#[test]
fn unchanged_lines_that_lost_their_mark_are_still_counted() {
    let subject =
        Subject::of_text("stdin", &format!("{HEADER}@@ -5,3 +5,4 @@\none\n\n+added\nlast\n")).unwrap();
    assert_eq!(find_quote(&subject.files[0], "added").unwrap().1.line, 7);
    assert!(subject.files.len() == 1 && subject.warnings.is_empty());
}

#[test]
fn a_file_that_holds_a_diff_as_an_example_is_a_document() {
    let diff = format!("{HEADER}@@ -1 +1 @@\n-a\n+b\n");
    for (name, before, kind) in [
        ("test_patch.py", "EXAMPLE = \"\"\"\n", Kind::Document),
        ("notes.txt", "For example:\n", Kind::Document),
        ("stdin", "For example:\n```\n", Kind::Document),
        ("saved.txt", "", Kind::Change),
        ("saved.txt", "commit 1111111\n\n    Mend it\n\n", Kind::Change),
        ("fix.PATCH", "Mend it\n", Kind::Change),
        ("stdin", " a.sql | 2 +-\n", Kind::Change),
    ] {
        assert_eq!(
            Subject::of_text(name, &format!("{before}{diff}")).unwrap().kind,
            kind,
            "{name}: {before}"
        );
    }
}

#[tokio::test]
async fn doubt_about_a_typed_diff_is_said_in_every_format() {
    let (program, _) = on_branch();
    let model = content_board().await;
    let typed = "--- a/a.py\n+++ b/a.py\n@@ ... @@\n+one()\n@@ -5,9 +5,20 @@\n+two()\n";
    for format in ["markdown", "json", "sarif", "github"] {
        let output =
            program.with_model(&model).run_with_input(&["review", "--format", format, "-"], typed).await;
        assert_has(output.ok().stdout, &["has no line numbers", "may have been cut short", "1 file read"]);
    }
}
