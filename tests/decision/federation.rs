//! `squad_federate`: several teams, as one run.

use serde_json::json;
use tempfile::TempDir;

use super::support::*;
use crate::{
    features::support::{assert_lacks, write_files},
    harness::{
        assert_has,
        json::{assert_includes, pluck},
        model::{ScriptedModel, ballot, says},
        process::Program,
        product::*,
    },
};

const RULE: &str = "Identity documents never leave the vault.";

/// Both seat security, and only `legal` has a standard.
fn teams() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("shop/squad.yml", "council: [security, architect]\n"),
        ("legal/squad.yml", "council: [security]\nstandards:\n  - { path: rules.md }\n"),
        ("legal/rules.md", RULE),
    ];
    let root = write_files(folder.path(), &files);
    (folder, format!("shop={root}/shop,legal={root}/legal"))
}

fn strict_by_its_standard() -> ScriptedModel {
    ScriptedModel::new(|asked| {
        asked.call.system.contains(RULE).then(|| says(&blocks(PUBLIC, &[]).to_string()))
    })
}

#[tokio::test(start_paused = true)]
async fn every_team_works_under_one_approval_and_the_strictest_verdict_wins() {
    let (model, (_folder, teams)) = (strict_by_its_standard(), teams());
    let product = Product::new(&model, &[("TEAMS", &teams)]);
    let held = product.call(REQUESTER, "squad_federate", json!({ "request": "Keep the scans" })).await;
    assert_eq!((held.outcome(), model.asked().len()), ("held", 0), "{}", held.text);
    product.admin(OPERATOR, "approve", &held.run_id()).await;

    let result = product.settled(REQUESTER, &held.run_id()).await;
    let finding = json!({ "title": PUBLIC, "seats": ["legal.security"] });
    assert_includes(
        &result.data,
        json!({ "verdict": "Stop", "teams": { "legal": "Stop", "shop": "Go" }, "findings": [finding] }),
    );
    let shown = product.inspect(&held.run_id()).await;
    assert_eq!(
        pluck(&shown["council"], "role"),
        json!(["legal.security", "shop.security", "shop.architect"])
    );
    assert_eq!(pluck(&shown["council"], "verdict"), json!(["Stop", "Go", "Go"]));
    assert_eq!(pluck(&shown["audit"], "action"), json!(["held", "approved", "decided"]));
    assert_has(shown["artifact"].as_str().unwrap(), &["## Squad Lead (legal)", "## Squad Lead (shop)"]);
    assert_eq!(model.steps().len(), 7);
    assert_eq!(shown["usage"]["estimatedCostUsd"], product.spend().await["spentUsd"]);
}

#[tokio::test(start_paused = true)]
async fn the_teams_share_one_ceiling_and_one_that_did_not_vote_is_no_go() {
    let (model, (_folder, teams)) = (ScriptedModel::agreeable(), teams());
    let product = Product::new(
        &model,
        &[("TEAMS", &teams), ("RUN_COST_CEILING_USD", "0.12"), ("MODEL_MAX_OUTPUT_TOKENS", "2000")],
    );
    let run =
        product.call(REQUESTER, "squad_federate", json!({ "request": "Keep the scans" })).await.run_id();
    product.admin(OPERATOR, "approve", &run).await;
    let result = product.settled(REQUESTER, &run).await;
    assert_eq!(
        (&result.data["reason"], result.data.get("verdict")),
        (&json!("run_cost_ceiling"), None),
        "{}",
        result.text
    );
    assert!(!model.asked().is_empty() && product.spend().await["spentUsd"].as_f64().unwrap() <= 0.12);
}

#[tokio::test(start_paused = true)]
async fn a_caller_picks_the_teams_and_cannot_make_one() {
    let (model, (_folder, teams)) = (strict_by_its_standard(), teams());
    let product = Product::new(&model, &[("TEAMS", &teams)]);
    let arguments = json!({ "request": "Keep the scans", "squads": "shop, default", "mode": "autonomous" });
    let run = product.call(REQUESTER, "squad_federate", arguments).await.run_id();
    product.admin(OPERATOR, "approve", &run).await;
    assert_eq!(
        product.settled(REQUESTER, &run).await.data["teams"],
        json!({ "default": "Go", "shop": "Go" })
    );
    assert_eq!(model.steps().iter().filter(|step| step.ends_with("backlog")).count(), 1);

    for (key, value, cause) in
        [("squad", json!("sales"), "default, legal, shop"), ("init", json!(true), "an operator configures")]
    {
        let refusal = product
            .call(REQUESTER, "squad_federate", json!({ "request": "Keep the scans", key: value }))
            .await;
        assert!(refusal.is_error && refusal.text.contains(cause), "{}", refusal.text);
    }
    assert!(!Product::new(&model, &[]).tool_names(REQUESTER).await.contains(&"squad_federate".into()));
}

#[tokio::test(start_paused = true)]
async fn a_board_that_changes_under_a_held_run_holds_it_again() {
    let (model, (folder, teams)) = (ScriptedModel::agreeable(), teams());
    let product = Product::new(&model, &[("TEAMS", &teams)]);
    let run =
        product.call(REQUESTER, "squad_federate", json!({ "request": "Keep the scans" })).await.run_id();
    write_files(folder.path(), &[("shop/squad.yml", "council: [privacy]\n")]);
    let restarted = product.replica(&[("TEAMS", &teams)], |_| {});
    restarted.admin(OPERATOR, "approve", &run).await;
    assert_eq!((restarted.settled(REQUESTER, &run).await.outcome(), model.asked().len()), ("held", 0));
    assert_has(restarted.inspect(&run).await["plan"].to_string(), &["shop.privacy", "legal.security"]);
}

#[tokio::test]
async fn in_an_editor_the_server_hands_out_each_teams_steps_and_counts_the_votes() {
    let (_folder, teams) = teams();
    let program = Program::new().with(&[("TEAMS", &teams)]);
    let editor = program.editor(&[]).await;
    let mut result = editor.data("squad_federate", json!({ "request": "Keep the scans" })).await;
    let run = result["runId"].clone();
    while let Some(step) = result["dueSteps"][0]["step"].as_str() {
        let prompt = editor.call("squad_step", json!({ "runId": run, "step": step })).await.text;
        let output = match step {
            "3-legal.security" => {
                assert_has(prompt, &[RULE]);
                ballot("Conditional", &[ENCRYPT])
            }
            _ => {
                assert_lacks(&prompt, &[RULE]);
                ballot("Approve", &[])
            }
        };
        result = editor.data("squad_continue", json!({ "runId": run, "step": step, "output": output })).await;
    }
    assert_includes(
        &result,
        json!({ "verdict": "Go-With-Conditions", "teams": { "legal": "Go-With-Conditions", "shop": "Go" } }),
    );
}

#[tokio::test(start_paused = true)]
async fn a_team_that_plans_no_revision_still_votes_at_each_later_sitting() {
    let (folder, teams) = teams();
    let files = [
        ("counsel/agents/lawyer/agent.yaml", "name: lawyer\ndescription: Knows the law\n"),
        ("counsel/agents/lawyer/prompt.md", RULE),
        ("counsel/squad.yml", "council: [lawyer]\n"),
    ];
    let teams = format!("{teams},counsel={}/counsel", write_files(folder.path(), &files));
    let model = ScriptedModel::new(|asked| {
        (asked.step == "other:ballot").then(|| says(&ballot("Conditional", &[ENCRYPT])))
    });
    let product = Product::new(&model, &[("TEAMS", &teams)]);
    let arguments =
        json!({ "request": "Keep the scans", "squads": ["counsel", "shop"], "mode": "autonomous" });
    let run = product.call(REQUESTER, "squad_federate", arguments).await.run_id();
    product.admin(OPERATOR, "approve", &run).await;
    let verdicts = json!({ "verdict": "Go-With-Conditions", "teams": { "counsel": "Go-With-Conditions", "shop": "Go" } });
    assert_includes(&product.settled(REQUESTER, &run).await.data, verdicts);
    let record = product.get(OPERATOR, &format!("/admin/runs/{run}/export")).await.text();
    assert_has(record, &["**The team counsel:** Go-With-Conditions.", "**The team shop:** Go."]);
}
