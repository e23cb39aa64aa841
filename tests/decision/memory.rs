//! Recall by project, `squad_runs` and `squad_ask`.

use std::time::Duration;

use serde_json::{Value, json};
use squad_ports::{Batch, Collection, Op, RunStateStore, Write};

use super::support::*;
use crate::{
    features::support::{assert_in_order, assert_lacks},
    harness::{
        assert_has,
        json::assert_includes,
        model::{ScriptedModel, says},
        product::*,
    },
    review::support::*,
};

const INVOICES: &str = "Should we move the invoices to the new billing platform in June?";

/// What a run of `token` in `project` is shown of the past.
async fn recalled(
    product: &Product,
    model: &ScriptedModel,
    token: &str,
    request: &str,
    project: &str,
) -> String {
    product.call(token, "squad_plan", json!({ "request": request, "project": project })).await;
    let call = model.last_call("lead");
    assert_lacks(&call.system, &[PUBLIC]);
    call.user
        .split_once("project_memory:\n")
        .map_or("", |(_, rest)| rest.split("\n\nSQUAD_UNTRUSTED").next().unwrap())
        .into()
}

/// The runs of every page.
async fn found(product: &Product, token: &str, mut arguments: Value) -> Vec<Value> {
    let mut runs = Vec::new();
    loop {
        let mut page = product.call(token, "squad_runs", arguments.clone()).await;
        runs.append(page.data["runs"].as_array_mut().expect(&page.text));
        arguments["cursor"] = page.data["nextCursor"].take();
        if arguments["cursor"].is_null() {
            return runs;
        }
    }
}

fn ids(runs: &[Value]) -> Vec<&str> {
    runs.iter().map(|run| run["runId"].as_str().unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_run_is_shown_yesterdays_stop_until_a_later_decision_supersedes_it() {
    let model = council();
    let product = Product::new(&model, &[]);
    let stop = product.run(asking(PASSPORTS, "stop", "shop")).await;
    let other = product.run(asking(INVOICES, "go", "shop")).await.run_id();
    tokio::time::sleep(Duration::from_hours(24)).await;

    let memory =
        recalled(&product, &model, REQUESTER, "Keep a passport photo for each customer", "shop").await;
    assert_in_order(
        &memory,
        &["Stop on 2026-03-10", &stop.run_id(), "open blocker", PUBLIC, ENCRYPT, &other],
    );
    assert_in_order(
        &recalled(&product, &model, REQUESTER, "Invoicing", "shop").await,
        &[&other, &stop.run_id()],
    );

    let again = product.hold(asking(&PASSPORTS.to_uppercase(), "go", "shop")).await;
    let waiver = json!({ "runId": stop.run_id(), "id": id_of(&stop.data, PUBLIC), "status": "waived", "comment": "Accepted by legal" });
    product.post(OPERATOR, "/admin/conditions", waiver).await;
    assert_has(
        recalled(&product, &model, REQUESTER, "Passports", "shop").await,
        &["waived blocker", "Reason: Accepted by legal"],
    );
    assert_has(product.inspect(&again).await["recalled"].as_str().unwrap(), &["open blocker"]);
    product.admin(OPERATOR, "approve", &again).await;
    assert_eq!(product.settled(REQUESTER, &again).await.data["recalled"], json!([stop.run_id(), other]));
    assert_has(model.last_call("security:ballot").user, &["open blocker"]);

    let memory = recalled(&product, &model, REQUESTER, "Passports", "shop").await;
    assert_has(&memory, &[&again]);
    assert_lacks(&memory, &[&stop.run_id(), PUBLIC]);
    let hits = found(&product, REQUESTER, json!({ "query": "analysts' buckets" })).await;
    assert_includes(&json!(hits), json!([{ "runId": stop.run_id(), "supersededBy": again, "openCount": 1 }]));
}

#[tokio::test(start_paused = true)]
async fn a_short_request_with_another_context_supersedes_nothing() {
    let model = council();
    let product = Product::new(&model, &[]);
    let stop = product.run(asking("Is this safe?", "stop", "shop")).await.run_id();
    product.run(asking("Is this safe?", "go", "shop")).await;
    assert_has(recalled(&product, &model, REQUESTER, "Next", "shop").await, &[&stop]);
}

#[tokio::test(start_paused = true)]
async fn recall_and_search_never_show_the_run_of_another_person_tenant_or_project() {
    let model = council();
    let product = Product::new(&model, &[]);
    let run = product.run(asking(PASSPORTS, "stop", "shop")).await.run_id();
    let held = product.hold(asking(PASSPORTS, "stop", "shop")).await;
    for token in [COLLEAGUE, OPERATOR, OUTSIDER] {
        for arguments in [
            json!({}),
            json!({ "query": "passport" }),
            json!({ "project": "shop" }),
            json!({ "cursor": "e0" }),
            json!({ "cursor": "i9" }),
        ] {
            assert_eq!(found(&product, token, arguments).await, Vec::<Value>::new(), "{token}");
        }
        assert_eq!(recalled(&product, &model, token, PASSPORTS, "shop").await, "", "{token}");
    }
    for token in [COLLEAGUE, OUTSIDER] {
        let asked = product.call(token, "squad_ask", json!({ "runId": run, "question": "Why?" })).await;
        assert_eq!(asked.outcome(), "run_not_found_or_cross_tenant");
    }
    assert_eq!(ids(&found(&product, REQUESTER, json!({ "query": "passport" })).await), [&held, &run]);
    assert_eq!(
        ids(&found(
            &product,
            REQUESTER,
            json!({ "query": "What did we decide on encryption of passports last week?" })
        )
        .await),
        [&run]
    );
    assert_eq!(
        product
            .call(REQUESTER, "squad_ask", json!({ "runId": &run[..8], "question": "Why?" }))
            .await
            .outcome(),
        "completed"
    );
    assert_eq!(found(&product, REQUESTER, json!({ "project": "lab" })).await.len(), 0);
    assert_eq!(recalled(&product, &model, REQUESTER, PASSPORTS, "lab").await, "");
}

#[tokio::test(start_paused = true)]
async fn a_long_history_stays_within_the_budget_and_every_run_is_listed_once() {
    let wordy = Vec::from_iter((0..30).map(|number| format!("条件 {number} {}", "é".repeat(400))));
    let answer = blocks(PUBLIC, &Vec::from_iter(wordy.iter().map(String::as_str))).to_string();
    let model = ScriptedModel::new(move |asked| (asked.step == "security:ballot").then(|| says(&answer)));
    let product = Product::new(&model, &[("TRIAGE", "false")]);
    let mut runs = Vec::new();
    for number in 0..40 {
        let thing = if number == 3 { "zebra".into() } else { format!("service{number}") };
        runs.insert(
            0,
            product
                .run(asking(&format!("Should we ship the {thing} to all our customers?"), "", "shop"))
                .await,
        );
    }
    let zebra = &runs[36];
    assert_eq!(
        json!(ids(&found(&product, REQUESTER, json!({})).await)),
        json!(Vec::from_iter(runs.iter().map(ToolResult::run_id)))
    );
    assert_eq!(ids(&found(&product, REQUESTER, json!({ "query": "ship zebras" })).await), [zebra.run_id()]);
    assert!(product.call(REQUESTER, "squad_runs", json!({})).await.text.len() < 10_000);

    let closure = json!({ "runId": zebra.run_id(), "id": id_of(&zebra.data, PUBLIC), "status": "fixed", "comment": "Done" });
    product.post(OPERATOR, "/admin/conditions", closure).await;
    assert_eq!(found(&product, REQUESTER, json!({ "project": "shop" })).await.len(), 40);

    let memory = recalled(&product, &model, REQUESTER, "Should we ship a zebra?", "shop").await;
    assert!((5_000..=8_000).contains(&memory.len()), "{}", memory.len());
    assert_in_order(&memory, &[&zebra.run_id(), "more", &runs[0].run_id()]);
}

#[tokio::test(start_paused = true)]
async fn retention_takes_a_run_out_of_the_index_and_a_damaged_page_stops_no_run() {
    let model = council();
    let product = Product::new(&model, &[("RUN_RETENTION_DAYS", "1")]);
    let old = product.run(asking(PASSPORTS, "stop", "shop")).await.run_id();
    tokio::time::sleep(Duration::from_hours(25)).await;
    let new = product.run(asking(INVOICES, "go", "shop")).await.run_id();
    product.squad.keep_house().await.unwrap();
    assert_eq!(ids(&found(&product, REQUESTER, json!({})).await), [&new]);
    for (partition, record) in
        product.store.snapshot().into_iter().filter(|(_, record)| record.key.name.starts_with("shelf/"))
    {
        assert_eq!(record.key.collection, Collection::RunIndex);
        assert_lacks(&String::from_utf8_lossy(&record.value), &[&old]);
        let damage = Write { key: record.key, op: Op::put(Some(record.version), b"{".to_vec()) };
        product.store.commit(&partition, Batch::new(vec![damage]).unwrap()).await.unwrap();
    }
    let next = product.run(asking(PASSPORTS, "stop", "shop")).await.run_id();
    assert_has(recalled(&product, &model, REQUESTER, "Next", "shop").await, &[&next]);
}

#[tokio::test(start_paused = true)]
async fn runs_that_are_older_than_the_index_are_found_by_their_titles() {
    let product = Product::new(&council(), &[]);
    let mut old = Vec::new();
    for number in 0..12 {
        old.insert(
            0,
            product
                .call(REQUESTER, "squad_plan", json!({ "request": format!("Plan the move {number}") }))
                .await
                .run_id(),
        );
    }
    // As the first release leaves a store.
    for (partition, record) in
        product.store.snapshot().into_iter().filter(|(_, record)| record.key.name.starts_with("shel"))
    {
        product
            .store
            .commit(&partition, Batch::new(vec![Write { key: record.key, op: Op::Clear }]).unwrap())
            .await
            .unwrap();
    }
    assert_eq!(ids(&found(&product, REQUESTER, json!({})).await), old);
    old.insert(
        0,
        product.call(REQUESTER, "squad_plan", json!({ "request": "Plan the last move" })).await.run_id(),
    );
    assert_eq!(ids(&found(&product, REQUESTER, json!({ "query": "moving" })).await), old);
    assert_eq!(found(&product, REQUESTER, json!({ "query": "zebra" })).await.len(), 0);
    assert_eq!(found(&product, COLLEAGUE, json!({})).await.len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_finished_run_answers_a_question_from_its_record() {
    let model = council();
    let product = Product::new(&model, &[]);
    let run = product.hold(asking(PASSPORTS, "stop", "shop")).await;
    let question = json!({ "runId": run, "question": "Why did security object?" });
    assert_eq!(product.call(REQUESTER, "squad_ask", question.clone()).await.outcome(), "wrong_state");
    product.admin(OPERATOR, "approve", &run).await;
    product.settled(REQUESTER, &run).await;
    let (before, calls) = (product.inspect(&run).await, model.asked().len());

    let answer = product.call(REQUESTER, "squad_ask", question).await;
    assert_eq!(
        (answer.outcome(), answer.data.get("verdict"), model.asked().len()),
        ("completed", None, calls + 1)
    );
    assert_has(
        model.last_call("lead").user,
        &["Why did security object?", "Verdict: Stop", PUBLIC, "Findings of researcher."],
    );
    assert_eq!(product.inspect(&run).await, before);
    assert_eq!(product.inspect(&answer.run_id()).await["tool"], "squad_ask");
}

#[tokio::test]
async fn an_editor_and_the_terminal_share_a_projects_memory_and_a_sealed_store_holds_no_word_of_it() {
    let (program, _repository) = on_branch();
    let program = program.with(&[KEY, ("ENABLE_MEMORY", "true")]);
    let model = security_raises(vec![titled("Zebra crossing", finding("blocker", APP, HOLE))]).await;
    let first = review(&program, &model, &["--project", "giraffe"]).await.json();
    let (run, id) = (first["runId"].as_str().unwrap(), id_of(&first, "Zebra crossing"));

    let editor = program.editor(&[]).await;
    let charter = editor.data("squad_plan", json!({ "request": "Serve files", "project": "giraffe" })).await;
    assert_has(charter["stateContext"].as_str().unwrap(), &[run, "Zebra crossing", "Fix: Use safe_join."]);
    assert_has(editor.call("squad_runs", json!({ "query": "files.py" })).await.text, &[run, &id]);
    assert_has(
        editor.call("squad_ask", json!({ "runId": run, "question": "Where?" })).await.text,
        &["Where?", HOLE],
    );
    editor
        .data("squad_memory_write", json!({ "project": "giraffe", "path": "okapi", "content": "wildebeest" }))
        .await;
    program.run(&["conditions", "waive", run, &id, "--comment", "antelope"]).await.ok();
    let second = review(&program, &model, &["--project", "giraffe", "--since", "last"]).await.ok().json();
    assert_eq!((&second["project"], second.get("recalled")), (&json!("giraffe"), None));

    let files = std::fs::read_dir(program.folder().join(".squad-mcp")).unwrap();
    let bytes: Vec<u8> = files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    let stored = String::from_utf8_lossy(&bytes).to_lowercase();
    assert!(stored.contains(run));
    for word in [
        "zebra",
        "giraffe",
        "okapi",
        "wildebeest",
        "antelope",
        "blocker",
        "waived",
        "send_file",
        "files.py",
        &id[2..],
    ] {
        assert!(!stored.contains(word), "{word}");
    }
}
