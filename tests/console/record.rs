//! A finding's quote among the lines around it, and the challenger's words.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    harness::{
        model::{ScriptedModel, says},
        product::{Api, OPERATOR, Product, REQUESTER},
    },
    review::support::{finding, ids_in, raises},
};

const DIFF: &str = "\
--- a/app.py
+++ b/app.py
@@ -1,2 +1,2 @@
 import os
-LIMIT = 1
+LIMIT = 2
@@ -40,4 +40,4 @@
 def download(name):
-    check_inside(ROOT, name)
     path = join(ROOT, name)
+    log(path)
     return send_file(path)
";

fn quoting(path: &'static str, quote: &'static str) -> Product {
    let model = ScriptedModel::new(move |asked| match asked.step.split_once(':')? {
        (_, "findings") => Some(says(&raises(&[finding("blocker", path, quote)]).to_string())),
        (_, "challenge") => {
            let id = &ids_in(&asked.call.user)[0];
            let ruling =
                json!({ "id": id, "ruling": "refuted", "why": "It is checked.", "quote": "no such words" });
            Some(says(&json!({ "rulings": [ruling] }).to_string()))
        }
        _ => None,
    });
    Product::new(&model, &[])
}

async fn review(product: &Product, request: Value) -> String {
    let asked = product.post(REQUESTER, "/me/reviews", request).await.json;
    let run = asked["runId"].as_str().unwrap_or_else(|| panic!("{asked}"));
    product.admin(OPERATOR, "approve", run).await;
    product.settled(REQUESTER, run).await.run_id()
}

async fn grounds(subject: &str, path: &'static str, quote: &'static str) -> Value {
    let product = quoting(path, quote);
    let run = review(&product, json!({ "subject": subject, "subjectName": "plan.md" })).await;
    let mut detail = product.get(REQUESTER, &format!("/me/runs/{run}?record=true")).await.json;
    let id = detail["findings"][0]["id"].as_str().unwrap().to_owned();
    detail["record"]["findings"][id].take()
}

/// Each as its number, its change and its text, with the quote in brackets.
fn lines(grounds: &Value) -> Vec<String> {
    let line = |line: &Value| {
        let [change, before, quoted, after] =
            ["change", "before", "quoted", "after"].map(|key| line[key].as_str().unwrap_or_default());
        format!("{}{change} {before}[{quoted}]{after}", line["number"]).replace("[]", "")
    };
    grounds["lines"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test(start_paused = true)]
async fn a_quote_stands_among_the_lines_of_its_own_hunk() {
    let over_lines = grounds(DIFF, "app.py", "join(ROOT, name)\n log(path)").await;
    assert_eq!(
        lines(&over_lines),
        [
            "40 def download(name):",
            "41removed     check_inside(ROOT, name)",
            "41     path = [join(ROOT, name)]",
            "42added [    log(path)]",
            "43     return send_file(path)",
        ]
    );
    assert_eq!(over_lines["place"], "app.py:41-42");
    assert_eq!(over_lines["challenge"], json!({ "ruling": "unproven", "why": "It is checked." }));

    let removed = grounds(DIFF, "app.py", "LIMIT = 1").await;
    assert_eq!(lines(&removed), ["1 import os", "2removed [LIMIT = 1]", "2added LIMIT = 2"]);
    assert_eq!(grounds(DIFF, "app.py", "rmtree(ROOT)").await["lines"], json!([]));
}

#[tokio::test(start_paused = true)]
async fn a_long_paragraph_is_cut_around_the_quote() {
    let (start, end) = ("語".repeat(900), "é".repeat(900));
    let document = format!("1\n2\n3\n\u{202e}4\n{start} in a public bucket {end}\n6\n7\n8\n9\n");
    let shown = lines(&grounds(&document, "plan.md", "in a public bucket").await);
    let paragraph = format!("5 …{} [in a public bucket] {}…", "語".repeat(299), "é".repeat(299));
    assert_eq!(shown, ["2 2", "3 3", "4 \u{fffd}4", &paragraph, "6 6", "7 7", "8 8"]);
}

#[tokio::test(start_paused = true)]
async fn a_condition_that_reviews_carry_on_keeps_its_age() {
    let product = quoting("app.py", "log(path)");
    let mut runs = Vec::new();
    for _ in 0..3 {
        runs.push(review(&product, json!({ "subject": DIFF, "since": runs.last() })).await);
        tokio::time::sleep(Duration::from_hours(24)).await;
    }
    let listed = product.get(OPERATOR, "/admin/conditions").await.json;
    let [only] = &listed["conditions"].as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!(only["runId"], runs[2]);
    assert_eq!(only["firstRaisedAt"], product.inspect(&runs[0]).await["createdAt"]);
}

#[tokio::test(start_paused = true)]
async fn a_requester_still_sees_a_condition_that_someone_elses_review_carries_on() {
    let product = quoting("app.py", "log(path)");
    let own = review(&product, json!({ "subject": DIFF })).await;
    let later = product.post(OPERATOR, "/me/reviews", json!({ "subject": DIFF, "since": own })).await.json;
    let later = later["runId"].as_str().unwrap();
    product.admin(OPERATOR, "approve", later).await;
    product.settled(OPERATOR, later).await;
    let open = async || product.get(REQUESTER, "/me/conditions?status=open").await.json["conditions"].take();
    let condition = open().await[0].take();
    assert_eq!(condition["runId"], own);

    let closing = json!({ "runId": later, "id": condition["id"], "status": "waived", "comment": "Known." });
    product.post(OPERATOR, "/admin/conditions", closing).await;
    assert_eq!(open().await, json!([]));
}

#[tokio::test(start_paused = true)]
async fn in_the_html_record_a_text_after_a_label_keeps_its_own_direction() {
    const ARABIC: &str = "هل ننقل من MySQL إلى Oracle؟";
    let product = quoting("app.py", "log(path)");
    let run = review(&product, json!({ "subject": DIFF, "request": ARABIC })).await;
    let page = product.get(REQUESTER, &format!("/me/runs/{run}/export?format=html")).await.text();
    assert!(page.contains(&format!("<dt>Request</dt><dd><bdi>{ARABIC}</bdi></dd>")), "{page}");
}
