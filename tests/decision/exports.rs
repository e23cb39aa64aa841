//! `runs export`, and its route.

use serde_json::{Value, json};

use super::support::*;
use crate::{
    features::{
        pptx::unzip,
        support::{assert_in_order, assert_lacks},
    },
    harness::{
        assert_has,
        json::assert_includes,
        model::{ScriptedModel, ballot, says},
        product::*,
    },
    review::support::*,
};

const HOSTILE: [&str; 4] = [
    "=HYPERLINK(\"https://evil.example\",\"Open\"), then\nsend",
    "<script>alert(1)</script> <img src=x> `<b>` &amp;",
    "@SUM(1+1) [a link](https://evil.example) **bold**",
    "＋1 ![picture](https://evil.example/p.png) {code} [~admin]",
];

async fn export(product: &Product, run: &str, format: &str) -> Reply {
    let reply = product.get(OPERATOR, &format!("/admin/runs/{run}/export?format={format}")).await;
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply
}

async fn hostile_run() -> (Product, String) {
    let story = json!({ "title": "-1+1", "description": "<b>Copy</b>", "acceptanceCriteria": ["Given, then"], "tasks": [{ "title": "+cmd|' /C calc'!A0" }] });
    let backlog = json!({ "epics": [{ "title": "x".repeat(400), "stories": [story] }] }).to_string();
    let model = ScriptedModel::new(move |asked| match asked.step.as_str() {
        "security:ballot" => Some(says(&ballot("Conditional", &HOSTILE))),
        "product-owner:backlog" => Some(says(&backlog)),
        _ => None,
    });
    let product = Product::new(&model, &[]);
    let run = product.run(asking(&format!("</title>{}", HOSTILE[2]), "", "shop")).await.run_id();
    (product, run)
}

fn rows(bytes: &[u8]) -> Vec<Vec<String>> {
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(bytes).into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_councils_record_opens_with_the_verdict_and_names_each_condition_once() {
    let product = Product::new(&council(), &[]);
    let result = product.run(asking(PASSPORTS, "stop", "shop")).await;
    let (run, id) = (result.run_id(), id_of(&result.data, ENCRYPT));
    product
        .post(
            OPERATOR,
            "/admin/conditions",
            json!({ "runId": run, "id": id, "status": "waived", "comment": "The vault does" }),
        )
        .await;

    let record = export(&product, &run, "markdown").await;
    let opening = [
        "# Should we ship",
        "**Verdict: Stop.** 1 blocker, 1 condition, from 4 seats; 1 closed since.",
        "## Blocker: The bucket",
    ];
    let rest = [
        "## Waived condition: Encrypt",
        &id,
        "The vault does",
        "## Votes",
        "Not like this.",
        "## Record",
        "operator@example.com",
        &run,
    ];
    assert_in_order(&record.text(), &[&opening[..], &rest].concat());
    assert_eq!(record.text().matches(PUBLIC).count(), 1);
    assert_eq!(
        record.header("content-disposition"),
        format!("attachment; filename=\"decision-{}.md\"", &run[..8])
    );
    assert_eq!(export(&product, &run, "json").await.json, product.inspect(&run).await);
    let results = json!([{ "level": "error" }, { "ruleId": id, "level": "note", "suppressions": [{ "justification": "The vault does" }] }]);
    assert_includes(&export(&product, &run, "sarif").await.json["runs"][0]["results"], results);
    assert_eq!(rows(&export(&product, &run, "csv").await.bytes).len(), 3, "what is waived is no work");

    assert_eq!(product.get(REQUESTER, &format!("/admin/runs/{run}/export")).await.status, 403);
    assert_has(
        product.get(OPERATOR, &format!("/admin/runs/{run}/export?format=pdf")).await.text(),
        &["markdown, html"],
    );
}

#[tokio::test(start_paused = true)]
async fn a_run_with_no_verdict_has_a_record_that_says_so_in_every_form() {
    let product = Product::new(&council(), &[]);
    let advice = product.call(REQUESTER, "squad_plan", json!({ "request": "Plan the move" })).await.run_id();
    let held = product.hold(asking(PASSPORTS, "", "shop")).await;
    for (run, why) in [(advice, "No council sat"), (held, "waits for an operator")] {
        for format in ["markdown", "html", "sarif"] {
            assert_has(export(&product, &run, format).await.text(), &["No verdict", why]);
        }
        assert_eq!(rows(&export(&product, &run, "csv").await.bytes).len(), 1);
        assert_has(slides(&export(&product, &run, "pptx").await.bytes), &["No verdict", why]);
    }
}

/// The XML of every slide, and of what it refers to.
fn slides(deck: &[u8]) -> String {
    let files = unzip(deck).into_iter().filter(|(path, _)| path.starts_with("ppt/slides/"));
    files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn what_a_user_or_a_model_wrote_stays_text_in_the_page_and_the_deck() {
    let (product, run) = hostile_run().await;
    let page = export(&product, &run, "html").await.text();
    assert_has(&page, &["&lt;script&gt;alert(1)", "<code>&lt;b&gt;</code> &amp;amp;", "@media print"]);
    assert_lacks(&page, &["<script", "<img", "<a ", "<link", "url(", "@import"]);
    assert_eq!(page.matches("</title>").count(), 1);

    let deck = slides(&export(&product, &run, "pptx").await.bytes);
    assert_has(
        &deck,
        &[
            "Verdict: Go-With-Conditions",
            "[a link](https://evil.example) **bold**",
            "&lt;script&gt;",
            "The work ahead",
        ],
    );
    assert_lacks(&deck, &["hlinkClick", "TargetMode"]);
}

#[tokio::test(start_paused = true)]
async fn tickets_have_their_parents_and_the_runs_id_and_no_cell_is_a_formula() {
    let (product, run) = hostile_run().await;
    let jira = rows(&export(&product, &run, "csv").await.bytes);
    let azure = rows(&export(&product, &run, "azure-csv").await.bytes);
    assert_eq!(jira[0], ["Issue ID", "Parent", "Issue Type", "Summary", "Description", "Labels"]);
    let tree = Vec::from_iter(jira[1..].iter().map(|row| row[..3].join(" ")));
    assert_eq!(
        tree,
        [
            "1  Epic",
            "4  Epic",
            "2 1 Story",
            "5 4 Story",
            "6 4 Story",
            "7 4 Story",
            "8 4 Story",
            "3 2 Sub-task"
        ]
    );
    assert_eq!(jira[3][3], "'-1+1");
    assert_has(&jira[7][4], &[r"\!\[picture]", r"\{code}", r"\[~admin]"]);

    assert_eq!(azure[0], ["Work Item Type", "Title 1", "Title 2", "Title 3", "Description", "Tags"]);
    let depth =
        |row: &Vec<String>| (row[0].clone(), row[1..4].iter().position(|title| !title.is_empty()).unwrap());
    assert_eq!(
        json!(Vec::from_iter(azure[1..5].iter().map(depth))),
        json!([["Epic", 0], ["User Story", 1], ["Task", 2], ["Epic", 0]])
    );
    assert_has(&azure[2][4], &["&lt;b&gt;Copy&lt;/b&gt;<br>", "Given, then"]);

    assert!(jira[1][3].chars().count() <= 255);
    for row in jira[1..].iter().chain(&azure[1..]) {
        assert!(row.last().unwrap().contains(&run));
        assert!(row.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '＋', '\t', '\r'])), "{row:?}");
    }
}

#[tokio::test]
async fn the_terminal_writes_each_form_and_a_files_name_can_say_which() {
    let (program, _repository) = on_branch();
    let model = security_raises(vec![finding("blocker", APP, HOLE)]).await;
    let result: Value = review(&program, &model, &[]).await.json();
    let run = &result["runId"].as_str().unwrap()[..8];
    let printed = program.run(&["runs", "export", run]).await.ok().stdout;
    assert_eq!(printed, program.run(&["review", "--resume", run]).await.stdout);

    let written = async |name: &str| {
        program.run(&["runs", "export", run, "-o", name]).await.ok();
        std::fs::read(program.folder().join(name)).unwrap()
    };
    assert_has(
        String::from_utf8(written("Record.HTML").await).unwrap(),
        &["<!doctype html>", "data-line=\"8\"", HOLE],
    );
    assert_has(slides(&written("deck.pptx").await), &["Verdict: Stop", "app/files.py:8", "Use safe_join."]);
    assert_has(
        &rows(&written("tickets.csv").await)[2][4],
        &["app/files.py:8", "Use safe_join.", &id_of(&result, "Path traversal")],
    );
    assert_eq!(rows(&written("tickets.azure.csv").await)[0][0], "Work Item Type");
    for wrong in [["--format", "pdf"], ["--out", "record.pdf"]] {
        assert_eq!(program.run(&[&["runs", "export", run], &wrong[..]].concat()).await.code, 2);
    }
}
