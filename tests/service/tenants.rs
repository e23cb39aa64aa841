use serde_json::json;
use squad_ports::Partition;

use crate::harness::{
    PAYMENTS,
    model::{ScriptedModel, ballot, says},
    product::{Api, OUTSIDER, Product, REQUESTER},
};

#[tokio::test(start_paused = true)]
async fn another_tenant_sees_and_changes_nothing_through_any_tool_or_route() {
    let product = Product::new(&ScriptedModel::with("lead", [says("")]), &[]);
    let failed = product.call(REQUESTER, "squad_plan", json!({ "request": PAYMENTS })).await.run_id();
    let paused = product.run(json!({ "request": PAYMENTS, "mode": "interactive" })).await.run_id();
    let completed = product.run(json!({ "request": PAYMENTS })).await.run_id();
    let held = product.hold(json!({ "request": PAYMENTS })).await;
    let ours = || {
        product
            .store
            .snapshot()
            .into_iter()
            .filter(|(partition, _)| *partition == Partition::Tenant("home".parse().unwrap()))
            .collect::<Vec<_>>()
    };
    tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    let before = ours();

    assert_eq!(product.get(OUTSIDER, "/admin/runs").await.json, json!({ "runs": [] }));
    assert_eq!(product.get(OUTSIDER, "/admin/audit").await.json, json!({ "events": [] }));
    assert_eq!(product.get(OUTSIDER, "/admin/spend").await.json["spentUsd"], 0.0);
    let unknown = product.call(OUTSIDER, "squad_status", json!({ "runId": "no such id" })).await.text;
    let tools = product.rpc(OUTSIDER, "tools/list", json!({})).await.json["result"]["tools"].take();
    for run in [failed, paused, completed, held] {
        for tool in tools.as_array().unwrap() {
            let (name, takes_run) =
                (tool["name"].as_str().unwrap(), tool["inputSchema"]["properties"].get("runId").is_some());
            let result = product
                .call(
                    OUTSIDER,
                    name,
                    if name == "squad_ask" {
                        json!({ "runId": run, "question": "Why?" })
                    } else if takes_run {
                        json!({ "runId": run })
                    } else {
                        json!({ "request": run })
                    },
                )
                .await;
            assert!(
                if takes_run { result.text == unknown } else { !result.text.contains(PAYMENTS) },
                "{name}"
            );
        }
        for verb in ["approve", "reject", "cancel", "retry"] {
            assert_eq!(
                product.admin(OUTSIDER, verb, &run).await.problem(),
                (404, "run_not_found_or_cross_tenant")
            );
        }
        assert_eq!(product.get(OUTSIDER, &format!("/admin/runs/{run}")).await.status, 404);
        assert_eq!(product.get(OUTSIDER, &format!("/admin/runs/{run}/export")).await.status, 404);
        let waiver =
            json!({ "runId": run, "id": "F-000000000000", "status": "waived", "comment": "Mine now" });
        assert_eq!(product.post(OUTSIDER, "/admin/conditions", waiver).await.status, 404);
    }
    assert!(ours() == before);
}

#[tokio::test(start_paused = true)]
async fn with_a_key_no_text_or_verdict_is_in_the_stores_keys_or_values() {
    let model = ScriptedModel::with("security:ballot", [says(&ballot("Conditional", &["zebra"]))]);
    let product =
        Product::new(&model, &[("RUN_ENCRYPTION_KEY_B64", "QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=")]);
    let result = product.run(json!({ "request": PAYMENTS, "context": "zebra", "owner": "zebra" })).await;
    assert_eq!(result.data["verdict"], "Go-With-Conditions");
    for (_, record) in product.store.snapshot() {
        let stored = format!("{} {}", record.key, String::from_utf8_lossy(&record.value)).to_lowercase();
        assert!(
            ["zebra", "payment", "findings", "condition", "approve"]
                .iter()
                .all(|word| !stored.contains(word)),
            "{}",
            record.key
        );
    }
}
