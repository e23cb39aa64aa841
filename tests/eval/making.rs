//! Cases from a real repository's commits, and cases as people write them.

use std::fs;

use serde_json::json;

use super::support::*;
use crate::{
    features::support::{data_in, write_files},
    harness::{assert_has, json::assert_includes, process::Program, repository::Repository},
    review::support::*,
};

/// It stands in everything that tells of the fix.
const TELL: &str = "CVE-0000";

fn read(program: &Program, path: &str) -> String {
    fs::read_to_string(program.folder().join(path)).unwrap()
}

async fn add(program: &Program, kind: &str, commit: &str) -> String {
    program.run(&["eval", "add", "cases", &format!("--{kind}"), commit]).await.ok();
    format!("cases/{kind}-{}", &commit[..10])
}

#[tokio::test]
async fn a_fix_becomes_a_case_that_stands_alone_and_gives_nothing_away() {
    let program = Program::new();
    let repository = Repository::init(program.folder());
    let old_test = "def test_download():\n    download()\n";
    repository.commit(&[
        (APP, UNSAFE),
        ("app/paths.py", HELPER),
        ("tests/test_files.py", old_test),
        (".gitignore", "*.py~\n"),
    ]);
    let fixed = SAFE
        .replace("    if not", &format!("    # {TELL}\n    if not"))
        .replace("404)", &format!("404)  # {TELL}"));
    let told = format!("{old_test}assert '{TELL}'\n");
    for path in ["tests/test_files.py", "app/files_test.py", "CHANGELOG.md", "docs/security.md"] {
        repository.write(path, &told);
    }
    repository.write(APP, fixed);
    repository.git(&["add", "--all"]);
    repository.git(&["commit", "--quiet", "--message", TELL]);
    let fix = repository.id("HEAD");
    repository.commit(&[("app/paths.py", TELL), ("later.py", TELL)]);

    let made = program.run(&["eval", "add", "cases", "--fix", "HEAD~1"]).await.ok().stdout;
    assert_has(made, &["app/files.py:7-8", "CHANGELOG.md (a changelog)", "tests/test_files.py (a test)"]);
    let elsewhere = Program::new();
    fs::rename(program.folder().join("cases"), elsewhere.folder().join("cases")).unwrap();
    drop(program);

    let model = board(|role, request| match role {
        "security" if !data_in(request).contains("is_relative_to") => Some(looks_up(json!([
            { "path": "app/paths.py" }, { "path": "tests/test_files.py" }, { "path": APP }, { "search": "CVE-" },
            { "path": "../case.yml" }, { "path": "later.py" }, { "path": "CHANGELOG.md" }, { "search": "reverse of" },
        ]))),
        "security" => Some(raises(&[finding("blocker", APP, HOLE)])),
        BASELINE => Some(raises(&[finding("condition", APP, "if not inside(ROOT, name):")])),
        _ => None,
    })
    .await;
    let report = measure(&elsewhere, &model, &["cases"]).await.ok().json();
    assert_includes(
        &report,
        json!({ "board": { "caught": share(1, 1) }, "baseline": { "caught": share(1, 1) } }),
    );
    let prompts = all_prompts(&model);
    assert_has(
        &prompts,
        &[&format!("+    {HOLE}"), "-        abort(404)\n", "is_relative_to", "def test_download"],
    );
    for giveaway in [TELL, &fix[..7], "fix-", "files_test", "security.md", "The reverse of"] {
        assert!(!prompts.contains(giveaway), "{giveaway} reached a model");
    }
}

#[tokio::test]
async fn tests_in_the_mended_file_stay_as_they_were_and_a_missing_check_has_its_gap() {
    let program = Program::new();
    let repository = Repository::init(program.folder());
    let source = |guard: &str, test: &str| {
        format!(
            "fn mean(all: &[u32]) -> u32 {{\n{guard}    sum(all) / len(all)\n}}\n\n#[cfg(test)]\nmod tests {{\n    fn usual() {{}}\n{test}}}\n"
        )
    };
    repository.commit(&[("src/mean \"é\".rs", &source("", ""))]);
    let fix = repository.commit(&[(
        "src/mean \"é\".rs",
        &source("    if all.is_empty() { return 0; }\n", "    fn none_is_zero() {}\n"),
    )]);
    let case = add(&program, "fix", &fix).await;
    assert_has(read(&program, &format!("{case}/case.yml")), &["lines: 1-2 }"]);
    assert!(!read(&program, &format!("{case}/change.diff")).contains("none_is_zero"));

    let model = security_raises(vec![finding("blocker", "src/mean \"é\".rs", "sum(all) / len(all)")]).await;
    let report = measure(&program, &model, &[&case]).await.ok().json();
    assert_includes(
        &report,
        json!({ "board": { "caught": share(1, 1) }, "baseline": { "caught": share(0, 1) } }),
    );
}

#[tokio::test]
async fn an_import_is_no_part_of_the_answer_and_the_mended_file_can_be_named() {
    let program = Program::new();
    let repository = Repository::init(program.folder());
    let source = |import: &str, call: &str| format!("import os\n{import}{}os.system({call})\n", code("a", 3));
    repository.commit(&[("spec/run.py", &source("", "name")), ("version.py", "1\n")]);
    let fix = repository
        .commit(&[("spec/run.py", &source("import shlex\n", "shlex.quote(name)")), ("version.py", "2\n")]);
    let with_path = async |path| program.run(&["eval", "add", "cases", "--fix", &fix, "--path", path]).await;
    assert_has(with_path("run.py").await.stderr, &["no text file `run.py`", "among: spec/run.py"]);
    assert_has(
        with_path("spec/run.py").await.ok().stdout,
        &["The answer: spec/run.py:5\n", "version.py (not named)"],
    );

    let diff = format!("cases/fix-{}/change.diff", &fix[..10]);
    fs::write(program.folder().join(&diff), format!("Subject: {TELL}\n\n{}", read(&program, &diff))).unwrap();
    assert_has(program.run(&["eval", "run", "cases", "--dry-run"]).await.stderr, &["text beside the diff"]);
}

#[tokio::test]
async fn a_clean_case_is_its_commit_whole_and_git_can_apply_it() {
    let program = Program::new();
    let repository = Repository::init(program.folder());
    let first = repository.commit(&[("old.py", &code("kept", 30)), ("gone.py", "x = 1\n"), (APP, UNSAFE)]);
    add(&program, "clean", &first).await;
    repository.commit(&[]);
    repository.git(&["checkout", "--quiet", "-b", "feature"]);
    repository.git(&["mv", "old.py", "new.py"]);
    repository.git(&["rm", "--quiet", "gone.py"]);
    repository.commit(&[
        (APP, SAFE),
        ("tests/test_files.py", "assert True  # always\n"),
        ("logo.png", "\0\0\0"),
    ]);
    repository.git(&["checkout", "--quiet", "main"]);
    repository.git(&["merge", "--quiet", "--no-ff", "--no-edit", "feature"]);
    let case = program.folder().join(add(&program, "clean", &repository.id("HEAD")).await);
    assert!(!case.join("base/cases").exists(), "an earlier case was copied");

    let copy = Repository::init(&case.join("base"));
    copy.git(&["apply", "../change.diff"]);
    for path in [APP, "new.py", "tests/test_files.py"] {
        assert_eq!(fs::read_to_string(copy.root.join(path)).unwrap(), read(&program, path));
    }
    assert!(!copy.root.join("gone.py").exists() && !copy.root.join("old.py").exists());
}

#[tokio::test]
async fn a_commit_that_makes_no_case_is_refused_and_nothing_is_replaced() {
    let program = Program::new();
    let repository = Repository::init(program.folder());
    repository.commit(&[(APP, UNSAFE)]);
    let fix = repository.commit(&[(APP, SAFE)]);
    let idle = repository.commit(&[(APP, &format!("# Files.\n{SAFE}")), ("tests/a.py", "pass\n")]);
    let label = format!("{}/case.yml", add(&program, "fix", &fix).await);
    fs::write(program.folder().join(&label), "corrected by hand").unwrap();
    for (arguments, code, expected) in [
        (vec!["--fix", &fix], 1, "is there already"),
        (vec!["--fix", &idle], 1, "only its comments or tests changed"),
        (vec!["--fix", "nonesuch"], 1, "no branch, tag or commit"),
        (vec!["--fix", &fix, "--clean", &fix], 2, "cannot be used with"),
        (vec![], 2, "--fix"),
    ] {
        let refused = program.run(&[&["eval", "add", "cases"], &arguments[..]].concat()).await;
        assert_eq!(refused.code, code);
        assert_has(refused.stderr, &[expected]);
    }
    assert_eq!(read(&program, &label), "corrected by hand");
    assert_eq!(fs::read_dir(program.folder().join("cases")).unwrap().count(), 1);
}

#[tokio::test]
async fn a_label_is_read_as_people_save_it_and_a_wrong_one_costs_nothing() {
    let program = Program::new();
    let model = security_raises(vec![finding("blocker", "notes/plan.md", "Drop the table.")]).await;
    let with_label = async |label: &str| {
        let files = [
            ("case.yml", label),
            ("documents/notes/plan.md", "The p plan\r\nDrop the table.\r\nBack it up.\r\n"),
        ];
        write_files(&program.folder().join("cases/plan"), &files);
        measure(&program, &model, &["cases"]).await
    };
    for (label, expected) in [
        ("", "either `clean: true` or"),
        ("clean: true\nflaw: [{ path: notes/plan.md, lines: 2 }]", "and not both"),
        ("flaws: []", "the nearest is `flaw`"),
        (
            "flaw:\n  - { path: plan.md, lines: 2 }",
            "line 2: the case has no file `plan.md`; the nearest is `notes/plan.md`",
        ),
        ("flaw: [{ path: notes/plan.md, lines: 9 }]", "has only 3 lines"),
        ("flaw: [{ path: notes/plan.md, lines: 3-2 }]", "such as 12-14"),
        ("flaw: [{ path: notes/plan.md, lines: 0 }]", "such as 12-14"),
        ("flaw: [{ path: notes/plan.md, quote: Drop it }]", "`quote` is not in"),
        ("flaw: [{ path: notes/plan.md, lines: 2-2400 }]", "has only 3 lines"),
        ("flaw: [{ path: notes/plan.md, lines: 2, 3 }]", "takes no list"),
        ("flaw: [{ path: notes/plan.md, lines: [2, 3] }]", "takes no list"),
        ("about: Bug: this\nclean: true", "quotation marks"),
        ("flaw: [{ path: notes/plan.md, quote: p }]", "more than once"),
        ("flaw: [{ path: notes/plan.md }]", "either `lines` or `quote`"),
    ] {
        let refused = with_label(label).await;
        assert_eq!(refused.code, 1);
        assert_has(refused.stderr, &["cases/plan: case.yml", expected]);
    }
    assert!(model.received().is_empty());

    for label in [
        "\u{feff}flaw:\r\n  - path: .\\notes\\plan.md\r\n    lines: 2\r\n",
        "flaw: [{ path: “notes/plan.md”, lines: 2 – 3 }]\nrequest:",
        "clean: false\nflaw: [{ path: notes/plan.md, quote: Drop the table }]",
    ] {
        assert_includes(&with_label(label).await.ok().json()["board"]["caught"], share(1, 1));
    }
    assert_eq!(prompts(&model, BASELINE).len(), 1, "a corrected label was paid for again");
}
