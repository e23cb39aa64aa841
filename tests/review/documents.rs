//! Files and folders as the subject.

use std::process::Command;

use serde_json::json;

use super::support::*;
use crate::{
    features::support::{assert_in_order, assert_lacks, write_files},
    harness::{assert_has, json::assert_includes, process::Program},
};

const DESIGN: &str = "\
# Passport scans

Customers upload a scan, and we don't ask again. The office staff are efficient.[^1]

## Storage

- Scans stay in a **public** bucket for ten years.
- Staff get a link by mail.

| Region | Copies |
| --- | --- |
| Zürich | 3 |

[^1]: Legal has not seen this.
";

fn run_in(program: &Program, command: &str, arguments: &[&str]) {
    let made = Command::new(command)
        .args(arguments)
        .current_dir(program.folder())
        .env("HOME", program.folder())
        .output();
    let made = made.unwrap_or_else(|why| panic!("{command} cannot be run: {why}"));
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
}

#[tokio::test]
async fn a_document_reads_the_same_however_it_was_saved_and_the_council_sits() {
    let program = Program::new();
    let model =
        security_raises(vec![finding("blocker", "design.md", "Scans stay in a **public** bucket")]).await;
    let windows = DESIGN.replace('\n', "\r\n");
    let wide: Vec<u8> = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut digests = Vec::new();
    for saved in [
        DESIGN.into(),
        format!("\u{feff}{windows}").into_bytes(),
        DESIGN.replace('\n', "\r").into_bytes(),
        wide,
    ] {
        std::fs::write(program.folder().join("design.md"), saved).unwrap();
        let result = review(&program, &model, &["./design.md"]).await.json();
        assert_includes(
            &result,
            json!({
                "verdict": "Stop", "subject": { "kind": "document" }, "findings": [{ "path": "design.md", "line": 7 }],
                "seats": ["architect", "security", "cost-manager", "product-owner"],
            }),
        );
        digests.push(result["subject"]["digest"].clone());
    }
    assert!(digests.iter().all(|digest| *digest == digests[0]));

    std::fs::write(program.folder().join("design.md"), b"Z\xfcrich").unwrap();
    assert_has(review(&program, &model, &["design.md"]).await.stderr, &["not UTF-8 text; save it as UTF-8"]);
}

#[tokio::test]
async fn a_folder_gives_its_documents_and_never_what_is_ignored_hidden_or_linked() {
    let (program, repository) = on_branch();
    let example = "An example:\n\n```diff\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n```\n";
    write_files(
        &repository.root,
        &[
            ("docs/a.md", example),
            ("docs/deep/b.txt", "Second."),
            ("docs/.hidden/c.md", "hidden-0123"),
            ("docs/.env", "ignored-0123"),
            ("docs/logo.png", "\0\0\0"),
            (".env", "ignored-0123"),
        ],
    );
    std::os::unix::fs::symlink("../.env", repository.root.join("docs/link.md")).unwrap();
    std::os::unix::fs::symlink("docs", repository.root.join("linked")).unwrap();
    let model = content_board().await;
    let result = review(&program, &model, &["docs/", "docs/a.md"]).await.ok().json();
    let skipped =
        json!([{ "path": "docs/logo.png" }, { "path": "docs/.hidden" }, { "path": "docs/link.md" }]);
    assert_includes(
        &result["coverage"],
        json!({ "read": ["docs/a.md", "docs/deep/b.txt"], "skipped": skipped }),
    );
    assert_eq!(review(&program, &model, &["docs/a.md"]).await.json()["subject"]["kind"], "document");

    for (path, said) in [
        (".env", "git ignores"),
        ("docs/link.md", "symbolic link"),
        ("linked/a.md", "symbolic link"),
        ("docs/logo.png", "not text"),
    ] {
        let output = review(&program, &model, &[path]).await;
        assert_eq!(output.code, 1);
        assert_has(output.stderr, &[said]);
    }
    assert_lacks(&all_prompts(&model), &["-0123"]);
}

#[tokio::test]
async fn a_tracked_file_is_read_though_a_rule_would_ignore_it_and_a_hooks_variables_change_nothing() {
    let (program, repository) = on_branch();
    repository.commit(&[("docs/kept.log", "Kept."), ("docs/gone.md", "Gone.")]);
    std::fs::remove_file(repository.root.join("docs/gone.md")).unwrap();
    write_files(&repository.root, &[(".gitignore", "/docs/*.log\n"), ("docs/private.log", "ignored-0123")]);
    let model = content_board().await;
    let git_folder = repository.root.join(".git");
    for program in [program.clone(), program.with_variable("GIT_DIR", git_folder.to_str().unwrap())] {
        let result = review(&program, &model, &["docs"]).await.ok().json();
        assert_eq!(result["coverage"], json!({ "read": ["docs/kept.log"], "skipped": [] }));
        assert_eq!(review(&program, &model, &["docs/private.log"]).await.code, 1);
    }
}

#[tokio::test]
async fn outside_a_repository_a_folder_keeps_to_its_ignore_file() {
    let program = Program::new();
    let files = [(".gitignore", "*.log\n"), ("a/b.md", "B."), ("a/c.log", "C."), ("a/.d/e.md", "E.")];
    write_files(program.folder(), &files);
    let result = review(&program, &content_board().await, &["a"]).await.ok().json();
    assert_includes(&result["coverage"], json!({ "read": ["a/b.md"], "skipped": [{ "path": "a/.d" }] }));
}

#[tokio::test]
async fn a_damaged_docx_or_pdf_is_named() {
    let program = Program::new();
    write_files(program.folder(), &[("a.docx", "PK\u{3}\u{4}cut"), ("a.pdf", "%PDF-1.7\ncut")]);
    for (path, said) in [("a.docx", "the DOCX is damaged"), ("a.pdf", "the PDF is damaged")] {
        let output = program.run(&["review", "--dry-run", path]).await;
        assert_eq!(output.code, 1);
        assert_has(output.stderr, &[path, said]);
    }
}

#[tokio::test]
#[ignore = "needs pandoc and LibreOffice"]
async fn docx_and_pdf_are_read_and_quoted_and_a_scan_is_refused() {
    // One black dot.
    const PICTURE: &str = "![](data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=)";
    const PAGE_BREAK: &str = "```{=openxml}\n<w:p><w:r><w:br w:type=\"page\"/></w:r></w:p>\n```";
    let program = Program::new();
    let tracked = "[Struck out.]{.deletion author=\"A\"} [Put in.]{.insertion author=\"A\"}";
    write_files(
        program.folder(),
        &[
            ("design.md", &format!("{DESIGN}\n{tracked}\n")),
            ("scan.md", PICTURE),
            ("covered.md", &format!("Cover.{}", format!("\n\n{PAGE_BREAK}\n\n{PICTURE}").repeat(2))),
            ("embedded.md", "Text.\n\n```{=openxml}\n<w:altChunk/>\n```"),
            ("mixed.md", &format!("Cover.\n\n{PAGE_BREAK}\n\n{PICTURE}\n")),
        ],
    );
    for name in ["design", "scan", "mixed", "covered", "embedded"] {
        run_in(&program, "pandoc", &[&format!("{name}.md"), "--output", &format!("{name}.docx")]);
    }
    run_in(
        &program,
        "soffice",
        &["--headless", "--convert-to", "pdf", "design.docx", "scan.docx", "mixed.docx", "covered.docx"],
    );
    run_in(&program, "soffice", &["--headless", "--convert-to", "docx", "--outdir", "writer", "design.docx"]);

    for (path, section) in
        [("design.docx", "Storage"), ("writer/design.docx", "Storage"), ("design.pdf", "Page 1")]
    {
        let model = security_raises(vec![
            finding("blocker", path, "Scans stay in a public bucket for ten years."),
            titled("Consent", finding("note", path, "we don't ask again. The office staff are efficient.")),
        ])
        .await;
        let result = review(&program, &model, &[path]).await.json();
        assert_includes(
            &result["findings"],
            json!([{ "check": "quoted", "section": section }, { "check": "quoted" }]),
        );
        let shown = &prompts(&model, "security")[0];
        assert_has(shown, &["Zürich", "Legal has not seen this.", "Put in."]);
        if path.ends_with("docx") {
            assert_in_order(
                shown,
                &["# Passport scans", "## Storage", "- Staff get", "| Zürich | 3 |", "# Footnotes"],
            );
            assert_lacks(shown, &["Struck out."]);
        }
    }

    let model = content_board().await;
    for (path, said) in [
        ("scan.pdf", "probably scanned; add text to it with OCR"),
        ("scan.docx", "pictures and no text"),
        ("covered.pdf", "2 of the PDF's 3 pages have no text"),
        ("embedded.docx", "embedded in another format"),
        (".", "OCR"),
    ] {
        let output = review(&program, &model, &[path]).await;
        assert_eq!(output.code, 1);
        assert_has(output.stderr, &[said]);
    }
    let mixed = review(&program, &model, &["mixed.pdf", "mixed.docx"]).await.json();
    assert_includes(
        &mixed["coverage"]["skipped"],
        json!([{ "why": "page 2 has no text; it may be scanned" }, { "why": "its picture" }]),
    );
    let piped = review(&program.under("exec <design.pdf"), &model, &["-"]).await.ok().json();
    assert_eq!(piped["coverage"]["read"], json!(["stdin"]));
}
