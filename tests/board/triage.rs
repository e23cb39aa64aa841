//! Routing by meaning: `roles`, the triage step and `route --triage`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use serde_json::{Value, json};
use squad_mcp::{SquadAgent, Verdict};
use squad_ports::{Finish, ModelError, Tier};

use super::support::{model, routed};
use crate::{
    features::support::assert_lacks,
    harness::{
        PAYMENTS, TONIGHT, assert_has,
        json::{assert_includes, pluck},
        model::{Answered, ScriptedModel, ballot, ends, says},
        process::Program,
        product::{Api, OPERATOR, Product, REQUESTER},
    },
    service::caps::DOLLAR_A_CALL,
};

const TRIAGE: &str = "triage:triage";

fn picks(roles: &[&str], council: bool) -> Value {
    json!({ "roles": roles, "council": council, "why": "It cannot be undone." })
}

fn triaging(roles: &[&str], council: bool) -> ScriptedModel {
    ScriptedModel::with(TRIAGE, [says(&picks(roles, council).to_string())])
}

#[tokio::test(start_paused = true)]
async fn triage_adds_an_adviser_and_the_council_under_the_first_approval() {
    let model = ScriptedModel::new(|asked| match &*asked.step {
        TRIAGE => {
            Some(says(&picks(&["release-engineer", "security", "wizard", "developer"], true).to_string()))
        }
        "security:ballot" => Some(says(&ballot("Block", &[]))),
        _ => None,
    });
    let product = Product::new(&model, &[]);
    let run = product.hold(json!({ "request": TONIGHT })).await;
    assert_eq!(model.steps(), [""; 0]);
    product.admin(OPERATOR, "approve", &run).await;
    let result = product.settled(REQUESTER, &run).await.data;

    assert_includes(
        &result,
        json!({ "verdict": "Stop", "triage": { "council": true, "why": "It cannot be undone." } }),
    );
    assert_eq!(model.steps()[..5], ["researcher", TRIAGE, "release-engineer", "lead", "architect:ballot"]);
    assert_has(model.last_call("lead").user, &["Findings of release-engineer."]);
    assert_lacks(&model.last_call("lead").user, &["It cannot be undone."]);
    let call = model.last_call(TRIAGE);
    assert_eq!((call.tier, call.system.contains(TONIGHT)), (Tier::Fast, false));
    assert_has(call.system, &["- privacy: Use when personal data"]);

    let shown = product.inspect(&run).await;
    assert_eq!(shown["hold"], 1);
    assert_has(
        shown["reasons"].to_string(),
        &["triage adds release-engineer, the council: It cannot be undone."],
    );
    assert_lacks(&shown["reasons"].to_string(), &["no council sits"]);
}

#[tokio::test(start_paused = true)]
async fn a_request_only_to_research_goes_on_to_a_verdict_if_triage_convenes_the_council() {
    for (council, last, verdict) in
        [(false, "privacy", Value::Null), (true, "product-owner:backlog", json!("Go"))]
    {
        let model = triaging(&["privacy"], council);
        let result = Product::new(&model, &[]).run(json!({ "request": "Explain the photo wall" })).await;
        assert_eq!((model.steps().pop().unwrap(), &result.data["verdict"]), (last.into(), &verdict));
    }
}

#[tokio::test(start_paused = true)]
async fn if_triage_fails_the_keywords_plan_stands_and_the_result_says_so() {
    let busy = || Err(ModelError::Busy { message: "busy".into(), retry_after: None });
    let failures: [Vec<Answered>; 7] = [
        vec![says("Privacy, I think.")],
        vec![says("")],
        vec![ends("{\"why\": \"It", Finish::Cut)],
        vec![ends("", Finish::Filtered)],
        vec![Err(ModelError::Refused("no such model".into()))],
        vec![Err(ModelError::TimedOut("too slow".into()))],
        (0..20).map(|_| busy()).collect(),
    ];
    for answers in failures {
        let product = Product::new(&ScriptedModel::with(TRIAGE, answers), &[]);
        let result = product.run(json!({ "request": PAYMENTS })).await;
        assert_includes(&result.data, json!({ "outcome": "completed", "verdict": "Go" }));
        assert!(result.data["triage"]["failed"].is_string());
        assert_has(
            result.data["message"].as_str().unwrap(),
            &["Triage failed, so this was routed by keywords alone"],
        );
        assert_eq!(product.spend().await["reservedUsd"], 0.0);
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_that_fails_the_run_leaves_triage_to_its_retry() {
    let is_down = Arc::new(AtomicBool::new(true));
    let outage = is_down.clone();
    let model = ScriptedModel::new(move |asked| match &*asked.step {
        _ if outage.load(Ordering::Relaxed) => Some(Err(ModelError::Refused("a bad key".into()))),
        TRIAGE => Some(says(&picks(&[], true).to_string())),
        _ => None,
    });
    let product = Product::new(&model, &[]);
    let run = product.run(json!({ "request": TONIGHT })).await.run_id();
    is_down.store(false, Ordering::Relaxed);
    product.admin(OPERATOR, "retry", &run).await;
    assert_eq!(product.settled(REQUESTER, &run).await.data["verdict"], "Go");
}

#[tokio::test(start_paused = true)]
async fn a_cap_that_leaves_no_room_for_triage_does_not_fail_the_run() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[DOLLAR_A_CALL, &[("RUN_COST_CEILING_USD", "1.5")]].concat());
    let result = product.run(json!({ "request": "research caching options" })).await;
    assert_eq!((result.outcome(), model.steps()), ("completed", vec!["researcher".into()]));
    assert_has(result.text, &["Triage failed", "RUN_COST_CEILING_USD"]);
}

#[tokio::test(start_paused = true)]
async fn the_library_triages_only_when_asked() {
    for (builder, verdict) in
        [(SquadAgent::builtin(), None), (SquadAgent::builtin().triage(), Some(Verdict::Go))]
    {
        let squad = builder.model_backend(Arc::new(triaging(&["privacy"], true))).build().unwrap();
        let response = squad.run(TONIGHT, &squad.create_session()).await.unwrap();
        assert_eq!(response.verdict, verdict);
        assert_eq!(response.text.contains("That says nothing about the risk"), verdict.is_none());
        assert_lacks(&response.text, &["It cannot be undone."]);
    }
}

#[tokio::test]
async fn route_with_triage_makes_one_counted_call() {
    let model = model(|_, _| Some(picks(&["privacy"], true))).await;
    let program = Program::new().with_model(&model);
    let plain = routed(&program, &[TONIGHT]).await;
    assert_has(plain["notes"].to_string(), &["No keyword", "says nothing about the risk"]);
    assert_lacks(&plain.to_string(), &["nothing risky"]);

    let triaged = routed(&program, &[TONIGHT, "--triage", "--mode", "interactive"]).await;
    assert_includes(
        &triaged,
        json!({ "roles": ["researcher", "privacy", "lead", "tester", "product-owner"], "notes": [] }),
    );
    assert_eq!((triaged["council"].as_array().unwrap().len(), model.steps()), (4, vec![TRIAGE.into()]));
    assert_eq!(
        program.run(&["runs", "list", "--json"]).await.ok().json()[0]["usage"]["estimatedCostUsd"],
        0.01
    );

    let capped = program.with(&[("TENANT_COST_CEILING_USD", "0")]).run(&["route", TONIGHT, "--triage"]).await;
    assert_eq!((capped.code, model.steps().len()), (1, 1));
    assert_has(Program::new().run(&["route", TONIGHT, "--triage"]).await.stderr, &["--triage needs a model"]);
}

#[tokio::test]
async fn a_host_is_told_to_name_roles_and_they_only_add() {
    let program = Program::new();
    let editor = program.editor(&[]).await;
    let tools = editor.rpc("tools/list", json!({})).await["result"]["tools"].clone();
    let run = tools.as_array().unwrap().iter().find(|tool| tool["name"] == "squad_run").unwrap();
    assert_has(run["description"].as_str().unwrap(), &["`roles`", "`council`"]);
    let charter = editor.data("squad_run", json!({ "request": TONIGHT })).await;
    assert_has(
        charter["systemPrompt"].as_str().unwrap(),
        &[
            "name them in `roles`",
            "- release-engineer: Use when a change needs",
            "says nothing about the risk",
        ],
    );

    let request = "Check GDPR, the SBOM and p99 latency";
    let named = editor
        .data(
            "squad_run",
            json!({ "request": request, "roles": ["Designer", "privacy", "lead", "developer"] }),
        )
        .await;
    assert_eq!(
        pluck(&named["route"], "role"),
        json!([
            "researcher",
            "performance",
            "privacy",
            "supply-chain",
            "designer",
            "lead",
            "tester",
            "product-owner"
        ])
    );
    let unknown = editor.call("squad_run", json!({ "request": request, "roles": ["privcy"] })).await;
    assert!(unknown.is_error);
    assert_has(unknown.text, &["nobody for the role `privcy`", "nearest is `privacy`"]);

    let review = editor.data("squad_review", json!({ "subject": "A plan.", "roles": "privacy" })).await;
    assert_eq!(
        pluck(&review["dueSteps"], "role"),
        json!(["architect", "security", "cost-manager", "product-owner", "privacy"])
    );
}
