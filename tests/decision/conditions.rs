//! A council's conditions, and what operators can do with them.

use serde_json::{Value, json};

use super::support::*;
use crate::harness::{
    assert_has,
    json::{assert_includes, pluck},
    product::*,
};

fn command(run: &str, id: &str, status: &str, comment: &str) -> Value {
    json!({ "runId": run, "id": id, "status": status, "comment": comment })
}

#[tokio::test(start_paused = true)]
async fn a_councils_conditions_have_ids_and_only_an_operator_with_a_reason_closes_one() {
    let product = Product::new(&council(), &[]);
    let result = product.run(asking(PASSPORTS, "stop", "shop")).await;
    let (run, blocker, condition) =
        (result.run_id(), id_of(&result.data, PUBLIC), id_of(&result.data, ENCRYPT));
    assert_eq!(pluck(&result.data["findings"], "severity"), json!(["blocker", "condition"]));
    assert_has(&result.text, &[&blocker, &condition]);
    let artifact = product.inspect(&run).await["artifact"].take();

    let post = async |token, body| product.post(token, "/admin/conditions", body).await;
    let waiver = command(&run, &blocker, "waived", "Test data only");
    assert_eq!(post(REQUESTER, waiver.clone()).await.status, 403);
    for (body, cause) in [
        (command(&run, &blocker, "waived", " "), "reason"),
        (command(&run, &blocker, "open", "Why not"), "fixed, waived"),
        (command(&run, "F-000000000000", "fixed", "Done"), blocker.as_str()),
        (
            json!({ "runId": run, "id": blocker, "status": "fixed", "comment": "Done", "until": "2027-01-01" }),
            "nothing else",
        ),
    ] {
        let refusal = post(OPERATOR, body).await;
        assert_eq!(refusal.status, 400);
        assert_has(refusal.text(), &[cause]);
    }
    for _ in 0..2 {
        let closure =
            json!({ "by": OPERATOR, "byName": "operator@example.com", "comment": "Test data only" });
        assert_includes(
            &post(OPERATOR, waiver.clone()).await.json,
            json!({ "id": blocker, "status": "waived", "closure": closure }),
        );
    }
    assert_eq!(
        post(OPERATOR, command(&run, &blocker, "fixed", "Done")).await.problem(),
        (409, "condition_closed")
    );

    let shown = product.inspect(&run).await;
    assert_eq!((&shown["verdict"], &shown["artifact"]), (&json!("Stop"), &artifact));
    let events = json!([
        { "action": "held" },
        { "action": "approved" },
        { "action": "decided", "verdict": "Stop", "conditions": [blocker, condition] },
        { "action": "waived", "by": OPERATOR, "conditions": [blocker], "comment": "Test data only" },
    ]);
    assert_includes(&shown["audit"], events);
    let listed = async |query: &str| {
        pluck(&product.get(OPERATOR, &format!("/admin/conditions{query}")).await.json["conditions"], "id")
    };
    assert_eq!(
        (listed("").await, listed("?status=open").await),
        (json!([blocker, condition]), json!([condition]))
    );
    assert_eq!(product.get(REQUESTER, "/admin/conditions").await.status, 403);
    assert_eq!(product.get(OUTSIDER, "/admin/conditions").await.json, json!({ "conditions": [] }));
}

#[tokio::test(start_paused = true)]
async fn where_a_second_approver_is_required_nobody_waives_their_own_condition() {
    let product = Product::new(&council(), &[("REQUIRE_SECOND_APPROVER", "true")]);
    let run = product.call(OPERATOR, "squad_run", asking(PASSPORTS, "conditions", "shop")).await.run_id();
    let early = command(&run, "F-000000000000", "waived", "In advance");
    assert_eq!(
        product.post(SECOND_OPERATOR, "/admin/conditions", early).await.problem(),
        (409, "no_verdict")
    );
    product.admin(SECOND_OPERATOR, "approve", &run).await;
    let id = id_of(&product.settled(OPERATOR, &run).await.data, ENCRYPT);
    assert_eq!(product.inspect(&run).await["backlog"]["epics"][1]["stories"][0]["conditionId"], id);

    let waiver = command(&run, &id, "waived", "Later");
    assert_eq!(
        product.post(OPERATOR, "/admin/conditions", waiver.clone()).await.problem(),
        (403, "second_approver_required")
    );
    assert_eq!(product.post(SECOND_OPERATOR, "/admin/conditions", waiver).await.status, 200);
}

#[tokio::test(start_paused = true)]
async fn nobody_follows_up_a_run_that_they_may_not_read() {
    let product = Product::new(&council(), &[]);
    let run = product.run(asking(PASSPORTS, "stop", "shop")).await.run_id();
    for token in [COLLEAGUE, OUTSIDER] {
        let review = async |since: Value| {
            product.call(token, "squad_review", json!({ "subject": "A plan.", "since": since })).await
        };
        for since in [run.as_str(), &run[..8]] {
            assert_eq!(review(since.into()).await.outcome(), "run_not_found_or_cross_tenant");
        }
        assert_eq!(review("last".into()).await.outcome(), "no_earlier_review");
        let by_file = review(json!({ "runId": run, "findings": [] })).await.run_id();
        let reader = if token == OUTSIDER { OUTSIDER } else { OPERATOR };
        assert_eq!(product.get(reader, &format!("/admin/runs/{by_file}")).await.json["findings"], json!([]));
    }
}
