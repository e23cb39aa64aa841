//! Changes in real repositories, in the states that people have them in.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use super::support::*;
use crate::{
    features::support::assert_lacks,
    harness::{
        assert_has,
        json::{assert_includes, pluck},
        process::Program,
        repository::Repository,
    },
};

/// The result, and all that the tester was shown.
async fn read(program: &Program, arguments: &[&str]) -> (Value, String) {
    let model = content_board().await;
    (review(program, &model, arguments).await.ok().json(), prompts(&model, "tester").concat())
}

#[tokio::test]
async fn a_change_is_taken_from_the_merge_base_with_as_much_uncommitted_work_as_is_asked_for() {
    let (program, repository) = on_branch();
    let fork = repository.id("main");
    repository.git(&["checkout", "--quiet", "main"]);
    repository.commit(&[("later.py", "on_main()\n")]);
    repository.git(&["checkout", "--quiet", "feature"]);
    repository.write("staged.py", "staged()\n");
    repository.git(&["add", "staged.py"]);
    repository.write("staged.py", "edited_since()\n");
    repository.write("untracked.py", "untracked()\n");
    repository.write(".env", "KEY=ignored-0123\n");

    let (all, shown) = read(&program, &[]).await;
    assert_includes(
        &all,
        json!({ "subject": { "base": fork, "uncommitted": true }, "coverage": { "read": [APP, "staged.py", "untracked.py"] } }),
    );
    assert_has(&shown, &["+edited_since()", "+untracked()", " def download():"]);
    assert_lacks(&shown, &["on_main", "ignored-0123"]);
    assert_eq!(
        read(&program, &[]).await.0["subject"],
        all["subject"],
        "its own store is no part of the next subject"
    );

    let (committed, _) = read(&program, &["--base", "main", "--head", "feature"]).await;
    assert_includes(
        &committed,
        json!({ "subject": { "uncommitted": false }, "coverage": { "read": [APP] } }),
    );
    assert_ne!(committed["subject"]["digest"], all["subject"]["digest"]);
    let (staged, shown) = read(&program, &["--staged"]).await;
    assert_eq!(staged["coverage"]["read"], json!(["staged.py"]));
    assert_has(shown, &["+staged()"]);
}

#[tokio::test]
async fn renames_deletions_odd_names_and_line_ends_read_alike_from_git_and_from_its_diff() {
    const ODD: [&str; 4] = ["-rf.py", "naïve 設計.py", "quo\"te\\.py", "two\nlines.py"];
    let program = Program::new();
    let moved = code("moved", 30);
    let files = [
        ("old.py", &*moved),
        ("gone.py", "check_access()\n"),
        ("dos.bat", "one\r\ntwo\r\n"),
        ("run.sh", "true\n"),
    ];
    let repository = Repository::branched(program.folder(), &files);
    repository.git(&["mv", "old.py", "new name.py"]);
    repository.git(&["rm", "--quiet", "gone.py"]);
    fs::set_permissions(repository.root.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    ODD.iter().for_each(|name| repository.write(name, "odd()"));
    repository.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0");
    repository.commit(&[
        ("new name.py", &format!("{moved}added()\n")),
        ("dos.bat", "one\r\ntwo\r\nthree\r\nfour\r\n"),
    ]);

    let quotes = [
        ("dos.bat", "three\nfour"),
        ("gone.py", "check_access()"),
        ("old.py", "added()"),
        (ODD[1], "odd()"),
        (ODD[3], "odd()"),
    ];
    let model =
        security_raises(quotes.map(|(path, quote)| titled(path, finding("note", path, quote))).into()).await;
    let from_git = review(&program, &model, &[]).await.ok().json();
    assert_includes(
        &from_git["findings"],
        json!([
            { "path": "dos.bat", "line": 3, "endLine": 4, "quote": "three\nfour" },
            { "path": "gone.py", "line": 1, "removed": true },
            { "path": ODD[1], "line": 1 },
            { "path": "new name.py", "line": 31 },
            { "path": ODD[3], "line": 1 },
        ]),
    );
    let paths = [ODD[0], "dos.bat", "gone.py", ODD[1], "new name.py", ODD[2], "run.sh", ODD[3]];
    assert_eq!(
        from_git["coverage"],
        json!({ "read": paths, "skipped": [{ "path": "logo.png", "why": "binary" }] })
    );
    assert_has(
        all_prompts(&model),
        &["=== new name.py (renamed from old.py)", "=== gone.py (deleted)", "100755"],
    );

    for flags in [&[][..], &["--color=always"], &["--no-prefix"], &["--binary"], &["--stat", "--patch"]] {
        let diff = repository.git(&[&["diff", "main"], flags].concat());
        let piped = program
            .with_model(&model)
            .run_with_input(&["review", "--format", "json", "-"], &diff)
            .await
            .ok()
            .json();
        assert_eq!(
            (&piped["findings"], &piped["coverage"]),
            (&from_git["findings"], &from_git["coverage"]),
            "{flags:?}"
        );
        assert_eq!(piped["subject"]["kind"], "change");
    }
}

#[tokio::test]
async fn a_change_cannot_hide_a_file_and_the_base_can_mark_one_as_generated() {
    let program = Program::new();
    let repository =
        Repository::branched(program.folder(), &[(".gitattributes", "dist/** linguist-generated\n")]);
    repository.write(
        "wide.ps1",
        [&[0xff, 0xfe][..], &"Invoke-Hidden\r\n".bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>()]
            .concat(),
    );
    repository.write("mixed.js", b"// \0 \xff\nbackdoor_behind_a_nul_and_a_stray_byte(request);\n");
    repository.commit(&[
        (".gitattributes", "dist/** linguist-generated\nmarked.py linguist-generated -diff binary\n"),
        ("marked.py", "marked_backdoor()\n"),
        ("nul.js", "// \0\nbackdoor_behind_a_nul();\n"),
        ("dist/bundle.js", "minified()\n"),
    ]);
    let (result, shown) = read(&program, &[]).await;
    assert_has(
        &shown,
        &["+marked_backdoor()", "+backdoor_behind_a_nul();", "+Invoke-Hidden\n", "a_stray_byte"],
    );
    assert_lacks(&shown, &["minified()"]);
    assert_eq!(
        result["coverage"]["skipped"],
        json!([{ "path": "dist/bundle.js", "why": "the base marks it as generated" }])
    );
}

#[tokio::test]
async fn the_plain_text_of_a_file_that_git_keeps_encrypted_is_not_read() {
    let program = Program::new();
    let attributes = "*.key filter=vault\n*.secret filter=git-crypt\n";
    let files = [
        (".gitattributes", attributes),
        ("api.key", "\0CIPHER\0\0"),
        ("dos.txt", "one\n"),
        ("was.txt", "one\n"),
    ];
    let repository = Repository::branched(program.folder(), &files);
    repository.write("api.key", "plain-0123\n");
    repository.write("new.secret", "plain-0123\n");
    repository.write("dos.txt", "one\r\n");
    repository.write("was.txt", "\0\0");
    let (result, shown) = read(&program, &[]).await;
    assert_lacks(&shown, &["-0123"]);
    assert_has(shown, &["=== dos.txt (only its line ends"]);
    assert_includes(
        &result["coverage"]["skipped"],
        json!([{ "path": "api.key" }, { "path": "new.secret" }, { "why": "binary now, though it was text" }]),
    );
}

#[tokio::test]
async fn git_runs_no_hook_filter_monitor_or_external_diff() {
    let (program, repository) = on_branch();
    let marks = tempfile::tempdir().unwrap();
    let script = marks.path().join("script");
    fs::write(&script, format!("#!/bin/sh\ntouch {}/ran\ncat\n", marks.path().display())).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    repository.commit(&[
        (".gitattributes", "*.py filter=a=b diff=own\n*.txt filter=long\n"),
        ("notes.txt", "one\n"),
    ]);
    let keys = [
        "filter.a=b.clean",
        "filter.a=b.smudge",
        "filter.long.process",
        "diff.own.textconv",
        "diff.own.command",
        "diff.external",
        "core.fsmonitor",
    ];
    for key in keys {
        repository.git(&["config", key, script.to_str().unwrap()]);
    }
    repository.git(&["config", "filter.long.required", "true"]);
    fs::copy(&script, repository.root.join(".git/hooks/post-index-change")).unwrap();
    // Of the same size, so git has to read them to tell.
    repository.write(APP, UNSAFE.replace("log(name)", "LOG(name)"));
    repository.write("notes.txt", "two\n");
    repository.write("app/paths.py", HELPER);

    let model = board(|role, _| {
        (role == "tester").then(|| looks_up(json!([{ "path": "app/paths.py" }, { "search": "inside" }])))
    })
    .await;
    let result = review(&program, &model, &[]).await.ok().json();
    assert_eq!(result["coverage"]["read"], json!([".gitattributes", APP, "notes.txt"]));
    assert_has(all_prompts(&model), &["+    LOG(name)", "is_relative_to"]);
    assert!(!marks.path().join("ran").exists());
}

#[tokio::test]
async fn it_works_from_a_subfolder_in_a_worktree_and_before_the_first_commit() {
    let (program, repository) = on_branch();
    assert_eq!(read(&program.under("cd app"), &[]).await.0["coverage"]["read"], json!([APP]));

    repository.git(&["worktree", "add", "--quiet", "-b", "other", "tree", "main"]);
    repository.write("tree/app/new.py", "in_the_worktree()\n");
    assert_eq!(read(&program.under("cd tree/app"), &[]).await.0["coverage"]["read"], json!(["app/new.py"]));

    let fresh = Program::new();
    let repository = Repository::init(fresh.folder());
    repository.write("first.py", "first()\n");
    repository.write("second.py", "second()\n");
    repository.git(&["add", "first.py"]);
    let (result, _) = read(&fresh, &[]).await;
    assert_eq!(
        (&result["coverage"]["read"], result["subject"].get("base")),
        (&json!(["first.py", "second.py"]), None)
    );
    assert_eq!(read(&fresh, &["--staged"]).await.0["coverage"]["read"], json!(["first.py"]));
}

#[tokio::test]
async fn a_submodule_is_skipped_and_alone_it_is_nothing_to_review() {
    let elsewhere = tempfile::tempdir().unwrap();
    Repository::branched(elsewhere.path(), &[("inner.py", "inner()\n")]);
    let (program, repository) = on_branch();
    repository.git(&["submodule", "add", "--quiet", elsewhere.path().to_str().unwrap(), "vendor"]);
    repository.commit(&[]);
    let (result, shown) = read(&program, &[]).await;
    assert_eq!(pluck(&result["coverage"]["skipped"], "path"), json!(["vendor"]));
    assert_lacks(&shown, &["inner()"]);

    Repository { root: repository.root.join("vendor") }.commit(&[("inner.py", "moved_on()\n")]);
    let model = content_board().await;
    let piped = program.with_model(&model).run_with_input(&["review", "-"], &repository.git(&["diff"])).await;
    for output in [review(&program, &model, &["--base", "HEAD"]).await, piped] {
        assert_eq!(output.code, 1);
        assert_has(output.stderr, &["every file is skipped, such as vendor (a submodule"]);
    }
}

#[tokio::test]
async fn a_missing_base_and_a_shallow_history_are_named_with_their_remedy() {
    let origin = tempfile::tempdir().unwrap();
    let upstream = Repository::branched(origin.path(), &[(APP, SAFE)]);
    upstream.commit(&[(APP, UNSAFE)]);
    upstream.commit(&[("more.py", "more()\n")]);
    let program = Program::new();
    let model = content_board().await;
    let fails = async |arguments: &[&str], said: &[&str]| {
        let output = review(&program, &model, arguments).await;
        assert_eq!(output.code, 1, "{}", output.stdout);
        assert_has(output.stderr, said);
    };
    fails(&[], &["is not in a git repository", "name the files to review"]).await;

    // As a CI job checks out.
    let clone = Repository::init(program.folder());
    clone.git(&["remote", "add", "origin", &format!("file://{}", origin.path().display())]);
    clone.git(&["fetch", "--quiet", "--depth=1", "origin", "feature"]);
    clone.git(&["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
    fails(&[], &["no origin/HEAD, main, master or trunk", "--base", "git fetch --unshallow"]).await;
    fails(&["--base", "main"], &["the base \"main\" is no branch, tag or commit", "fetch-depth: 0"]).await;
    fails(&["--base=--output=x"], &["is no branch, tag or commit"]).await;
    clone.git(&["fetch", "--quiet", "--depth=1", "origin", "main"]);
    fails(&["--base", "main"], &["this clone is shallow, and lacks the commit", "git fetch --unshallow"])
        .await;

    clone.git(&["fetch", "--quiet", "--deepen=2", "origin", "feature"]);
    assert_eq!(read(&program, &["--base", "main"]).await.0["coverage"]["read"], json!([APP, "more.py"]));
}

#[tokio::test]
async fn a_lockfile_seats_supply_chain_who_alone_reads_it() {
    let (program, repository) = on_branch();
    repository.commit(&[("web/package-lock.json", "{\"left-pad\": \"9.9.9\"}\n")]);
    let model = content_board().await;
    let result = review(&program, &model, &[]).await.ok().json();
    assert_includes(
        &result,
        json!({ "seats": ["tester", "security", "supply-chain"], "coverage": { "read": [APP, "web/package-lock.json"] } }),
    );
    assert_has(prompts(&model, "supply-chain").concat(), &["left-pad", HOLE]);
    assert_lacks(&[prompts(&model, "tester"), prompts(&model, "security")].concat().concat(), &["left-pad"]);
}

#[tokio::test]
async fn a_diff_that_is_piped_and_not_named_gives_a_warning() {
    let (program, repository) = on_branch();
    let diff = repository.git(&["diff", "main"]);
    assert_has(
        program.run_with_input(&["review", "--dry-run"], &diff).await.stderr,
        &["stdin is not read", "review -"],
    );
    assert_eq!(program.run(&["review", "--dry-run"]).await.ok().stderr, "");
}
