//! A board's council, and its part in an approval.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use squad_mcp::{SquadAgent, Verdict};

use super::support::{BOARD, LAST_RULE, company, instructions, model, routed, rules};
use crate::{
    features::support::{assert_lacks, operator, requester, write_files},
    harness::{
        PAYMENTS, assert_has,
        issuer::Issuer,
        json::{assert_includes, pluck},
        model::{ScriptedModel, ballot, says},
        process::Program,
        product::{Api, OPERATOR, Product, REQUESTER},
        repository::Repository,
    },
    review::support::{finding, raises},
};

fn board_of(program: &Program) -> String {
    program.folder().join("squad.yml").to_str().unwrap().into()
}

fn counsel_was_told(model: &ScriptedModel) -> Vec<String> {
    model
        .asked()
        .into_iter()
        .map(|asked| asked.call.system)
        .filter(|system| system.starts_with("You are counsel."))
        .collect()
}

#[tokio::test]
async fn a_word_in_the_context_convenes_the_boards_council_and_a_block_from_its_seat_stops_the_run() {
    let program = company(BOARD);
    write_files(program.folder(), &[("notes.txt", "We store the date of birth too.")]);
    let model = model(|role, _| (role == "privacy").then(|| ballot("Block", &[]).parse().unwrap())).await;
    let output = program
        .with_model(&model)
        .run(&["run", "Rename the link", "--context-file", "notes.txt", "--json"])
        .await;
    assert_eq!(output.code, 3);
    assert_includes(&output.json(), json!({ "verdict": "Stop", "board": "squad.yml", "cast": "built-in" }));
    assert_has(&instructions(&model, "legal")[0], &[rules().trim_end()]);
    assert_lacks(&instructions(&model, "architect")[0], &[LAST_RULE]);

    let route = routed(&program, &["Scan passports at the door"]).await;
    assert_eq!(route["council"], json!(["architect", "legal", "privacy"]));
    assert_has(
        route["reasons"].to_string(),
        &["privacy has a seat", "is in the request (the rule at line 6 of squad.yml)"],
    );
    assert_eq!(routed(&program, &["Rename the link"]).await["council"], json!([]));
}

#[tokio::test]
async fn a_council_whose_standards_cannot_fit_is_refused_before_any_call() {
    let model = model(|_, _| None).await;
    let output = company(BOARD)
        .with_model(&model)
        .with(&[("MODEL_CONTEXT_TOKENS", "8192")])
        .run(&["run", PAYMENTS])
        .await;
    assert_eq!((output.code, model.steps().len()), (1, 0));
    assert_has(output.stderr, &["the standards of legal"]);
}

#[tokio::test(start_paused = true)]
async fn a_ballot_that_earlier_outputs_push_past_the_window_is_not_paid_for() {
    let program = company(BOARD);
    let model = ScriptedModel::with("lead", [says(&"A long plan. ".repeat(1_200))]);
    let product =
        Product::new(&model, &[("BOARD_FILE", &board_of(&program)), ("MODEL_CONTEXT_TOKENS", "17000")]);
    let result = product.run(json!({ "request": PAYMENTS })).await;
    assert_includes(&result.data, json!({ "outcome": "failed", "reason": "standards_too_large" }));
    assert!(result.data.get("verdict").is_none() && counsel_was_told(&model).is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_held_run_is_held_again_when_its_board_a_standard_or_an_agent_changes() {
    let edits = [
        ("squad.yml", BOARD.replace("[architect, legal]", "[architect, legal, dba]"), 3, LAST_RULE),
        ("docs/standards/company.md", "Rule 1: a newer one.\n".into(), 2, "a newer one"),
        (".claude/agents/legal.md", "You are counsel. Be stern.\n".into(), 2, "Be stern."),
    ];
    for (path, text, seats, told) in edits {
        for (tool, arguments) in [
            ("squad_run", json!({ "request": PAYMENTS })),
            ("squad_review", json!({ "subject": "Ship it." })),
        ] {
            let (program, model) = (company(BOARD), ScriptedModel::agreeable());
            let board = board_of(&program);
            let before = Product::new(&model, &[("BOARD_FILE", &board)]);
            let run = before.call(REQUESTER, tool, arguments).await.run_id();
            let first = before.inspect(&run).await;

            write_files(program.folder(), &[(path, &text)]);
            let after = before.replica(&[("BOARD_FILE", &board)], |_| {});
            after.admin(OPERATOR, "approve", &run).await;
            let second = after.inspect(&run).await;
            assert_eq!(
                (&second["outcome"], &second["hold"], model.steps().len()),
                (&json!("held"), &json!(2), 0),
                "{tool} {path}"
            );
            assert_has(second["reason"].as_str().unwrap(), &["the board or its standards have changed"]);
            assert_ne!(first["boardDigest"], second["boardDigest"]);
            let is_seat = |step: &&Value| step["duty"] == "ballot" || step["duty"] == "findings";
            assert_eq!(second["plan"].as_array().unwrap().iter().filter(is_seat).count(), seats);

            after.admin(OPERATOR, "approve", &run).await;
            assert_eq!(after.settled(REQUESTER, &run).await.data["verdict"], "Go");
            assert_has(&counsel_was_told(&model)[0], &[told]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_approval_outlasts_a_comment_and_not_the_loss_or_arrival_of_a_board() {
    let (program, model) = (company(BOARD), ScriptedModel::agreeable());
    let board = board_of(&program);
    let with = Product::new(&model, &[("BOARD_FILE", &board)]);
    let without = with.replica(&[], |_| {});
    for (holder, driver) in [(&with, &without), (&without, &with)] {
        let run = holder.hold(json!({ "request": PAYMENTS })).await;
        driver.admin(OPERATOR, "approve", &run).await;
        assert_eq!(driver.inspect(&run).await["hold"], 2);
    }

    let run = with.hold(json!({ "request": PAYMENTS })).await;
    write_files(program.folder(), &[("squad.yml", &format!("# Ours.\r\n{}", BOARD.replace('\n', "\r\n")))]);
    let restarted = with.replica(&[("BOARD_FILE", &board)], |_| {});
    restarted.admin(OPERATOR, "approve", &run).await;
    assert_eq!(restarted.settled(REQUESTER, &run).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn a_run_under_way_is_held_again_keeps_its_paid_steps_and_says_what_changed() {
    let (program, model) = (company(BOARD), ScriptedModel::agreeable());
    let board = board_of(&program);
    let before = Product::new(&model, &[("BOARD_FILE", &board)]);
    let run = before.run(json!({ "request": PAYMENTS, "mode": "interactive" })).await.run_id();
    write_files(program.folder(), &[("docs/standards/company.md", "Rule 1: a newer one.\n")]);
    let after = before.replica(&[("BOARD_FILE", &board)], |_| {});

    let held = after.call(REQUESTER, "squad_continue", json!({ "runId": run })).await;
    assert_eq!(held.outcome(), "held");
    assert_has(held.text, &["The board changed while this was under way"]);
    after.admin(OPERATOR, "approve", &run).await;
    after.settled(REQUESTER, &run).await;
    assert_eq!(model.steps(), ["researcher", "triage:triage", "lead"]);
}

#[tokio::test(start_paused = true)]
async fn a_waiver_that_ends_while_a_review_is_held_does_not_count_and_a_given_verdict_never_changes() {
    let blocker = raises(&[finding("blocker", "subject", "Ship it.")]).to_string();
    let model = ScriptedModel::new(move |asked| (asked.step == "architect:findings").then(|| says(&blocker)));
    let verdict = async |product: &Product, run: &str| {
        product.admin(OPERATOR, "approve", run).await;
        product.settled(REQUESTER, run).await.data
    };
    let hold = async |product: &Product| {
        product.call(REQUESTER, "squad_review", json!({ "subject": "Ship it." })).await.run_id()
    };
    let plain = Product::new(&model, &[]);
    let id = verdict(&plain, &hold(&plain).await).await["findings"][0]["id"].clone();

    let program = company(&format!("waivers: [{{ id: {id}, why: For now, until: 2026-03-10 }}]"));
    let product = Product::new(&model, &[("BOARD_FILE", &board_of(&program))]);
    let (early, late) = (hold(&product).await, hold(&product).await);
    assert_eq!(verdict(&product, &early).await["verdict"], "Go");
    tokio::time::sleep(Duration::from_hours(15)).await;
    assert_eq!(verdict(&product, &late).await["verdict"], "Stop");
    assert_includes(
        &product.inspect(&early).await,
        json!({ "verdict": "Go", "findings": [{ "status": "waived" }] }),
    );
}

#[tokio::test]
async fn serve_takes_only_the_named_board_and_its_teams_own() {
    let (issuer, model) = (Issuer::start().await, model(|_, _| None).await);
    let (program, team) = (company("council: [designer]\n"), company(BOARD));
    let teams = format!("firm={}", team.folder().display());
    let server = program.with_model(&model).with_sign_in(&issuer).with(&[("TEAMS", &teams)]).serve().await;
    for (squad, seats) in [
        ("default", json!(["architect", "security", "cost-manager", "product-owner"])),
        ("firm", json!(["architect", "legal"])),
    ] {
        let held =
            server.call(&requester(), "squad_review", json!({ "subject": "Ship it.", "squad": squad })).await;
        assert_eq!(held.data["seats"], seats);
        let shown = server.get(&operator(), &format!("/admin/runs/{}", held.run_id())).await.json;
        assert_eq!(shown["board"].as_str().unwrap().ends_with("/squad.yml"), squad == "firm");
    }
}

#[tokio::test]
async fn an_editor_gets_each_seats_standards_in_a_charter_and_in_an_enforced_run() {
    let program = company(&format!("{BOARD}  - {{ path: short.md }}\n"));
    write_files(program.folder(), &[("short.md", "Never on a Friday.\n")]);
    let editor = program.editor(&[]).await;
    let charter = editor.data("squad_run", json!({ "request": PAYMENTS })).await;
    assert_eq!(charter["board"], "squad.yml");
    assert_has(
        charter["systemPrompt"].as_str().unwrap(),
        &["- architect: short.md", "- legal: docs/standards/company.md, short.md"],
    );
    assert_has(
        editor.call("squad_persona", json!({ "role": "legal" })).await.text,
        &["You are counsel.", LAST_RULE, "Never on a Friday."],
    );

    let mut result = editor.data("squad_run", json!({ "request": PAYMENTS, "enforce": true })).await;
    for step in ["researcher", "lead"] {
        result = editor
            .data("squad_continue", json!({ "runId": result["runId"], "step": step, "output": "Done." }))
            .await;
    }
    let formats = pluck(&result["dueSteps"], "answerFormat");
    assert_eq!([0, 1].map(|seat| formats[seat].as_str().unwrap().contains(LAST_RULE)), [false, true]);
    assert_has(formats[0].as_str().unwrap(), &["Never on a Friday."]);
}

#[tokio::test(start_paused = true)]
async fn the_library_seats_the_board_of_its_team_folder() {
    let program = company(BOARD);
    let model = ScriptedModel::new(|asked| {
        asked.call.system.starts_with("You are counsel.").then(|| says(&ballot("Block", &[])))
    });
    let builder = SquadAgent::builder(program.folder()).instructions("Answer in Welsh.");
    let squad = builder.model_backend(Arc::new(model.clone())).build().unwrap();
    assert_eq!(squad.run(PAYMENTS, &squad.create_session()).await.unwrap().verdict, Some(Verdict::Stop));
    assert_has(&counsel_was_told(&model)[0], &["Answer in Welsh.", LAST_RULE]);

    let broken = SquadAgent::builder(company("council: [legl]").folder())
        .model_backend(Arc::new(model))
        .build()
        .unwrap_err();
    assert_eq!(broken.code, "configuration");
}

#[tokio::test]
async fn a_local_run_does_not_go_on_without_the_board_that_it_began_under() {
    let program = company("council: [architect]\nstandards: docs/standards\n");
    let model = model(|_, _| None).await;
    let paused =
        program.with_model(&model).run(&["run", PAYMENTS, "--mode", "interactive", "--json"]).await.json();
    std::fs::remove_file(board_of(&program)).unwrap();
    let resumed = program
        .with_model(&model)
        .run(&["run", "--resume", paused["runId"].as_str().unwrap(), "--json"])
        .await;
    assert_includes(&resumed.json(), json!({ "outcome": "failed", "reason": "board_changed" }));
}

#[tokio::test]
async fn an_enforced_run_takes_no_step_once_its_board_has_gone() {
    let program = company(BOARD);
    let run = program
        .editor(&[])
        .await
        .data("squad_run", json!({ "request": PAYMENTS, "enforce": true }))
        .await["runId"]
        .clone();
    std::fs::remove_file(board_of(&program)).unwrap();
    let step = json!({ "runId": run, "step": "researcher", "output": "Done." });
    assert_eq!(program.editor(&[]).await.refusal("squad_continue", step).await, "board_changed");
}

#[tokio::test]
async fn a_broken_board_leaves_an_editor_its_server_and_its_reviews() {
    let program = company(BOARD);
    let repository = Repository::branched(program.folder(), &[]);
    repository.write("squad.yml", "council: [legl]\n");
    let editor = program.editor(&[]).await;
    let refused = editor.call("squad_run", json!({ "request": PAYMENTS })).await;
    assert_eq!(refused.outcome(), "board_invalid");
    assert_has(refused.text, &["line 1", "no role `legl`"]);
    assert_eq!(editor.data("squad_review", json!({ "base": "main" })).await["dueSteps"][1]["role"], "legal");
}

#[tokio::test]
async fn the_board_is_found_from_a_subfolder_and_in_the_default_teams_folder() {
    let program = company(BOARD);
    Repository::init(program.folder());
    assert_eq!(
        routed(&program.under("cd docs/standards"), &[PAYMENTS]).await["council"],
        json!(["architect", "legal"])
    );
    let teams = format!("default={}", program.folder().display());
    assert_eq!(
        routed(&Program::new().with(&[("TEAMS", &teams)]), &[PAYMENTS]).await["council"],
        json!(["architect", "legal"])
    );
}

#[tokio::test]
async fn the_paths_of_a_diff_in_the_context_call_on_rules() {
    let diff = "--- /dev/null\n+++ b/migrations/1.sql\n@@ -0,0 +1 @@\n+DROP TABLE a;\n";
    let program = company(BOARD);
    let charter =
        program.editor(&[]).await.data("squad_review", json!({ "request": "Look", "context": diff })).await;
    assert_eq!(pluck(&charter["route"], "role"), json!(["tester", "architect", "legal", "dba"]));
}

#[tokio::test]
async fn a_board_gives_another_tools_team_a_council() {
    let program = Program::new();
    write_files(program.folder(), crate::features::foreign_casts::CREW);
    write_files(program.folder(), &[("squad.yml", "council: [Ripley, Parker]\n")]);
    assert_eq!(routed(&program, &["--cast", ".", PAYMENTS]).await["council"], json!(["ripley", "parker"]));
}
