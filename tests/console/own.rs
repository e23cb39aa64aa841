//! `/me`: who the caller is, their own runs, and asking for a review.

use serde_json::{Value, json};

use crate::{
    company::support::{DANA, DEV, OLGA, RITA, STRANGER, ask, company, with},
    harness::{
        model::{ScriptedModel, ballot, says},
        product::{Api, OPERATOR, PLANNER, Product, REQUESTER, SECOND_OPERATOR},
    },
};

fn design() -> Value {
    json!({ "subject": "# Design\n\nKeep the scans in a bucket.\n", "subjectName": "design.md", "project": "scans" })
}

#[tokio::test(start_paused = true)]
async fn a_caller_is_told_who_they_are_and_what_is_on_offer() {
    let product = Product::new(&ScriptedModel::agreeable(), &[("RUN_COST_CEILING_USD", "7.5")]);
    assert_eq!(
        product.get(SECOND_OPERATOR, "/me").await.json,
        json!({
            "subject": SECOND_OPERATOR, "name": "second-operator@example.com", "tenant": "home",
            "isOperator": true, "isReader": true,
            "runs": { "scope": "Squad.Run", "granted": false },
            "reviews": { "scope": "Squad.Review", "granted": false },
            "rooms": null,
            "hasModel": true, "needsSecondApprover": false, "runCeilingUsd": 7.5,
        })
    );
    assert_eq!(product.get("unknown", "/me").await.status, 401);

    let bare = Product::with_model(None, &[("REMOTE_PIPELINE_ENABLED", "false"), ("TOOLSETS", "squad,team")]);
    let me = bare.get(REQUESTER, "/me").await.json;
    assert_eq!([&me["isReader"], &me["hasModel"], &me["rooms"]["granted"]], [false, false, true]);
    assert!(me["runs"].is_null() && me["reviews"].is_null(), "{me}");
    assert_eq!(bare.get(REQUESTER, "/me/runs").await.status, 404);
    assert_eq!(bare.post(REQUESTER, "/me/reviews", design()).await.status, 404);
}

#[tokio::test(start_paused = true)]
async fn nobody_reaches_anothers_run_under_me_whatever_their_role() {
    let model = ScriptedModel::with("security:ballot", [says(&ballot("Conditional", &["Rehearse"]))]);
    let product = company(&model, &[]);
    let (decided, held) = (ask(&product, DANA).await.run_id(), ask(&product, DANA).await.run_id());
    product.admin(OLGA, "approve", &decided).await;
    product.settled(DANA, &decided).await;

    let own_routes = [format!("/me/runs/{decided}?record=true"), format!("/me/runs/{decided}/export")];
    for other in [DEV, RITA, OLGA, STRANGER] {
        assert_eq!(product.get(other, "/me/runs").await.json, json!({ "runs": [] }), "{other}");
        assert_eq!(product.get(other, "/me/conditions").await.json, json!({ "conditions": [] }));
        for route in &own_routes {
            assert_eq!(product.get(other, route).await.status, 404, "{other} {route}");
        }
        assert_eq!(product.post(other, "/me/cancel", json!({ "runId": held })).await.status, 404);
    }
    assert_eq!(product.get(DANA, "/me/runs").await.json["runs"].as_array().unwrap().len(), 2);
    assert_eq!(product.get(DANA, "/me/conditions").await.json["conditions"][0]["title"], "Rehearse");
    for route in &own_routes {
        assert_eq!(product.get(DANA, route).await.status, 200);
        assert_eq!(product.get(DANA, &route.replace("/me/", "/admin/")).await.status, 403);
    }
    assert_eq!(product.post(DANA, "/me/conditions", json!({})).await.status, 405);
    assert_eq!(product.post(DANA, "/me/cancel", json!({ "runId": held })).await.json["outcome"], "cancelled");
}

#[tokio::test(start_paused = true)]
async fn each_route_needs_the_scope_of_its_tool() {
    let product = Product::new(&ScriptedModel::agreeable(), &[]);
    for (reply, scope) in [
        (product.get(PLANNER, "/me/runs").await, "Squad.Run"),
        (product.post(PLANNER, "/me/reviews", design()).await, "Squad.Review"),
    ] {
        assert_eq!(reply.problem(), (403, "missing_scope"));
        assert!(reply.header("www-authenticate").contains(scope));
    }
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_stores_nothing_and_names_the_cost_at_which_the_review_is_then_held() {
    let model = ScriptedModel::agreeable();
    let product = Product::new(&model, &[]);
    let preview = product.post(OPERATOR, "/me/reviews", with(design(), json!({ "dryRun": true }))).await.json;
    assert_eq!(
        (&preview["parts"][0]["files"], &preview["ceilingUsd"]),
        (&json!(["design.md"]), &json!(25.0))
    );
    for wrong in [json!({ "dry_run": true }), json!({ "dryRun": "yes" }), json!({ "project": "A b" })] {
        assert_eq!(product.post(OPERATOR, "/me/reviews", with(design(), wrong)).await.status, 400);
    }
    let blank = product.post(OPERATOR, "/me/reviews", json!({ "subject": " " })).await;
    assert_eq!(blank.problem(), (409, "subject_empty"));
    assert_eq!(product.get(OPERATOR, "/admin/runs").await.json["runs"], json!([]));

    let asked = product.post(OPERATOR, "/me/reviews", design()).await.json;
    assert_eq!([&asked["outcome"], &asked["project"]], ["held", "scans"]);
    let held = product.inspect(asked["runId"].as_str().unwrap()).await;
    for key in ["seats", "expectedUsd", "worstCaseUsd", "subject"] {
        assert_eq!(held[key], preview[key], "{key}");
    }
    assert!(model.asked().is_empty());

    let without_model = Product::with_model(None, &[]).post(REQUESTER, "/me/reviews", design()).await;
    assert_eq!(without_model.status, 503);
}

#[tokio::test(start_paused = true)]
async fn a_second_approval_is_answered_with_the_first() {
    let product = Product::new(&ScriptedModel::agreeable(), &[]);
    let run = product.hold(json!({ "request": "Plan it" })).await;
    product.post(OPERATOR, "/admin/approve", json!({ "runId": run, "comment": "First." })).await;
    let late =
        product.post(SECOND_OPERATOR, "/admin/approve", json!({ "runId": run, "comment": "Late." })).await;
    assert_eq!([&late.json["approver"], &late.json["comment"]], [OPERATOR, "First."]);
}
