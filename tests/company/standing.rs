use std::{
    collections::HashSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::future::join_all;
use serde_json::{Value, json};
use squad_ports::Collection;

use super::support::{DANA, DEV, OLGA, OMAR, RITA, STRANGER, ask, company, plan, with};
use crate::harness::{
    PAYMENTS, assert_has,
    json::{assert_includes, pluck},
    model::{LATENCY, ScriptedModel, says},
    process::Program,
    product::{Api, Product, Reply},
    store::Mishap,
};

async fn grant(product: &Product, token: &str, changes: Value) -> Reply {
    let usual = json!({ "group": "developers", "maxRunUsd": 10, "totalUsd": 100, "expiresAt": "2026-03-31" });
    product.post(token, "/admin/standing", with(usual, changes)).await
}

async fn listed(product: &Product) -> Value {
    product.get(OLGA, "/admin/standing").await.json["standing"].take()
}

async fn shown(product: &Product, run: &str) -> Value {
    product.get(OLGA, &format!("/admin/runs/{run}")).await.json
}

#[tokio::test(start_paused = true)]
async fn it_releases_its_holders_runs_under_the_name_of_its_granter() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    let id = grant(&product, OLGA, json!({ "comment": "Routine reviews" })).await.json["id"].take();

    let run = ask(&product, DANA).await;
    assert_eq!((run.outcome(), &run.data["verdict"]), ("completed", &json!("Go")));
    let detail = shown(&product, &run.run_id()).await;
    assert_includes(&detail, json!({ "standingId": id, "worstCaseUsd": 10, "decision": { "by": "olga" } }));
    assert_includes(
        &detail["audit"],
        json!([{ "action": "approved", "by": "olga", "byName": "olga@example.com", "standingId": id }, { "action": "decided" }]),
    );
    assert_includes(
        &listed(&product).await,
        json!([{ "id": id, "status": "active", "group": "developers", "runs": 1, "spentUsd": 8, "remainingUsd": 92, "expiresAt": "2026-03-31T23:59:59Z" }]),
    );
    let events = product.get(OLGA, "/admin/audit").await.json["events"].take();
    let granted = events.as_array().unwrap().iter().find(|event| event["action"] == "granted").unwrap();
    assert_includes(
        granted,
        json!({ "by": "olga", "group": "developers", "totalUsd": 100, "comment": "Routine reviews" }),
    );

    for token in [RITA, STRANGER] {
        assert_eq!(ask(&product, token).await.outcome(), "held");
    }
    assert_eq!(model.steps().len(), 8);
}

#[tokio::test(start_paused = true)]
async fn only_an_operator_of_the_tenant_grants_lists_or_revokes() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let id = grant(&product, OLGA, json!({})).await.json["id"].take();
    for token in [DANA, RITA] {
        let refused = (403, "missing_operator_scope");
        assert_eq!(grant(&product, token, json!({})).await.problem(), refused);
        assert_eq!(product.get(token, "/admin/standing").await.problem(), refused);
        assert_eq!(
            product.post(token, "/admin/standing/revoke", json!({ "id": id })).await.problem(),
            refused
        );
    }
    assert_eq!(product.get(STRANGER, "/admin/standing").await.json, json!({ "standing": [] }));
    let revoked = product.post(STRANGER, "/admin/standing/revoke", json!({ "id": id })).await;
    assert_eq!(revoked.problem(), (404, "allowance_not_found"));
}

#[tokio::test(start_paused = true)]
async fn a_grant_whose_reply_the_store_lost_is_made_once() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let is_first = AtomicBool::new(true);
    let unlucky = product.replica_with_mishaps(&[], move |trip| {
        let is_grant = trip.is_write() && trip.touches(Collection::Spend);
        (is_grant && is_first.swap(false, Ordering::Relaxed)).then_some(Mishap::LosesReply)
    });
    let id = grant(&unlucky, OLGA, json!({})).await.json["id"].take();
    assert_eq!(pluck(&listed(&product).await, "id"), json!([id]));
    assert_eq!(pluck(&product.get(OLGA, "/admin/audit").await.json["events"], "action"), json!(["granted"]));
}

#[tokio::test(start_paused = true)]
async fn terms_that_are_unclear_grant_nothing() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    for (changes, expected) in [
        (json!({ "subject": "dana" }), "either `group` or `subject`"),
        (json!({ "group": null }), "either `group` or `subject`"),
        (json!({ "group": " " }), "one line"),
        (json!({ "totalUsd": null }), "`totalUsd`"),
        (json!({ "totalUsd": -1 }), "`totalUsd`"),
        (json!({ "maxRunUsd": "1,000" }), "`maxRunUsd`"),
        (json!({ "maxRunUsd": 0 }), "above zero"),
        (json!({ "expiresAt": null }), "`expiresAt` is missing"),
        (json!({ "expiresAt": "2026-03-31T10:00:00" }), "with its zone"),
        (json!({ "expiresAt": "2026-03-09" }), "has passed"),
        (json!({ "maxRuns": 3 }), "nothing else"),
    ] {
        let reply = grant(&product, OLGA, changes).await;
        assert_eq!(reply.status, 400);
        assert_has(reply.text(), &[expected]);
    }
    assert_eq!(listed(&product).await, json!([]));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_expected_to_pass_either_sum_is_held() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    grant(&product, OLGA, json!({ "maxRunUsd": 2 })).await;
    grant(&product, OLGA, json!({ "totalUsd": 2 })).await;
    assert_eq!((ask(&product, DANA).await.outcome(), model.steps().len()), ("held", 0));
}

#[tokio::test(start_paused = true)]
async fn a_call_that_could_pass_either_sum_holds_the_run_again_and_keeps_its_work() {
    for (sums, why) in [
        (json!({ "maxRunUsd": 8.5 }), "sum that was approved"),
        (json!({ "totalUsd": 8.5 }), "total of its standing"),
    ] {
        // Every ballot needs a second turn, which no forecast expects.
        let turns = Mutex::new(HashSet::new());
        let model = ScriptedModel::new(move |asked| {
            let is_first =
                asked.step.ends_with(":ballot") && turns.lock().unwrap().insert(asked.step.clone());
            is_first.then(|| says("Hmm."))
        });
        let product = company(&model, &[]);
        grant(&product, OLGA, sums).await;
        let run = ask(&product, DANA).await;
        assert_eq!((run.outcome(), model.steps().len()), ("held", 8));
        let detail = shown(&product, &run.run_id()).await;
        assert_has(detail["reason"].as_str().unwrap(), &[why]);
        assert_eq!((&detail["hold"], detail.get("standingId")), (&json!(2), None));

        product.admin(OMAR, "approve", &run.run_id()).await;
        assert_eq!(product.settled(DANA, &run.run_id()).await.outcome(), "completed");
        assert_eq!(model.steps().iter().filter(|step| *step == "researcher").count(), 1);
        assert_includes(&listed(&product).await, json!([{ "spentUsd": 8, "reservedUsd": 0 }]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_burst_is_released_only_as_far_as_the_total_is_expected_to_last() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    grant(&product, OLGA, json!({ "totalUsd": 30 })).await;
    let runs = join_all([DANA, DEV].iter().cycle().take(50).map(|token| ask(&product, token))).await;
    let count = |outcome| runs.iter().filter(|run| run.outcome() == outcome).count();
    assert_eq!((count("completed"), count("held"), model.steps().len()), (3, 47, 24));
}

#[tokio::test(start_paused = true)]
async fn once_revoked_it_releases_nothing_and_its_runs_make_no_further_call() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    let id = grant(&product, OLGA, json!({})).await.json["id"].take();
    let revoke = async {
        tokio::time::sleep(LATENCY / 2).await;
        product.post(OMAR, "/admin/standing/revoke", json!({ "id": id })).await
    };
    let (run, revoked) = tokio::join!(ask(&product, DANA), revoke);
    assert_includes(
        &revoked.json,
        json!({ "status": "revoked", "revokedBy": { "subject": "omar" }, "reservedUsd": 1 }),
    );
    assert_eq!((run.outcome(), ask(&product, DANA).await.outcome()), ("held", "held"));
    assert_eq!(model.steps(), ["researcher"]);

    let again = product.post(OLGA, "/admin/standing/revoke", json!({ "id": id })).await;
    assert_includes(
        &again.json,
        json!({ "revokedBy": { "subject": "omar" }, "spentUsd": 1, "reservedUsd": 0 }),
    );
    let actions = pluck(&product.get(OLGA, "/admin/audit").await.json["events"], "action");
    assert_eq!(actions.as_array().unwrap().iter().filter(|action| *action == "revoked").count(), 1);
}

#[tokio::test(start_paused = true)]
async fn once_expired_it_releases_nothing_not_even_the_rest_of_a_paused_run() {
    let model = ScriptedModel::agreeable();
    let product = company(&model, &[]);
    grant(&product, OLGA, json!({ "expiresAt": "2026-03-10T10:10:00+01:00" })).await;
    let paused = product.call(DANA, "squad_run", json!({ "request": PAYMENTS, "mode": "interactive" })).await;
    assert_eq!(paused.outcome(), "paused");
    tokio::time::sleep(Duration::from_mins(10)).await;

    let continued = product.call(DANA, "squad_continue", json!({ "runId": paused.run_id() })).await;
    assert_eq!((continued.outcome(), ask(&product, DANA).await.outcome()), ("held", "held"));
    assert_eq!((model.steps().len(), &listed(&product).await[0]["status"]), (1, &json!("expired")));
}

#[tokio::test(start_paused = true)]
async fn the_second_approver_rule_applies() {
    let product = company(&ScriptedModel::agreeable(), &[("REQUIRE_SECOND_APPROVER", "true")]);
    let own = grant(&product, OLGA, json!({ "group": null, "subject": "olga" })).await;
    assert_eq!(own.problem(), (403, "second_approver_required"));
    grant(&product, OLGA, json!({})).await;
    assert_eq!(
        (ask(&product, OLGA).await.outcome(), ask(&product, DANA).await.outcome()),
        ("held", "completed")
    );
    grant(&product, OMAR, json!({ "group": null, "subject": "olga" })).await;
    assert_eq!(ask(&product, OLGA).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn one_person_cannot_take_all_of_the_holds() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let runs = join_all((0..60).map(|_| ask(&product, DANA))).await;
    let (held, refused): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.outcome() == "held");
    assert_eq!((held.len(), refused[0].outcome()), (50, "held_run_cap"));
    assert_has(&refused[0].text, &["one person's share"]);
    assert_eq!(ask(&product, DEV).await.outcome(), "held");
    product.admin(OLGA, "reject", &held[0].run_id()).await;
    assert_eq!(ask(&product, DANA).await.outcome(), "held");
}

#[tokio::test(start_paused = true)]
async fn released_runs_count_towards_that_share() {
    let product = company(&ScriptedModel::agreeable(), &[("HELD_RUNS_PER_PERSON", "2")]);
    grant(&product, OLGA, json!({})).await;
    let runs = join_all((0..3).map(|_| ask(&product, DANA))).await;
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| run.outcome())),
        ["completed", "completed", "held_run_cap"]
    );
    assert_eq!(ask(&product, DANA).await.outcome(), "completed");
}

#[tokio::test(start_paused = true)]
async fn one_that_can_pay_for_no_call_gives_way_to_a_later_one() {
    let dear_calls = [
        ("MODEL_MAX_OUTPUT_TOKENS", "100000"),
        ("RUN_COST_CEILING_USD", "5000"),
        ("TENANT_COST_CEILING_USD", "5000"),
    ];
    let product = company(&ScriptedModel::agreeable(), &dear_calls);
    let held = ask(&product, DANA).await.run_id();
    let enough_as_expected = shown(&product, &held).await["expectedUsd"].as_f64().unwrap().ceil();
    grant(&product, OLGA, json!({ "maxRunUsd": 5000, "totalUsd": enough_as_expected })).await;
    let unreleased = ask(&product, DANA).await.run_id();
    assert_includes(&shown(&product, &unreleased).await, json!({ "outcome": "held", "hold": 1 }));

    grant(&product, OLGA, json!({ "maxRunUsd": enough_as_expected, "totalUsd": 5000 })).await;
    grant(&product, OLGA, json!({ "maxRunUsd": 5000, "totalUsd": 5000, "expiresAt": "2027-01-01" })).await;
    assert_eq!(ask(&product, DANA).await.outcome(), "completed");
    assert_eq!(pluck(&listed(&product).await, "runs"), json!([1, 0, 0]));
}

#[tokio::test(start_paused = true)]
async fn a_name_in_place_of_a_known_subject_is_refused() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    plan(&product, DANA).await;
    let budget = json!({ "subject": "Dana@example.com", "monthUsd": 5 });
    let standing = json!({ "group": null, "subject": "dana@example.com" });
    for reply in [product.post(OLGA, "/admin/budgets", budget).await, grant(&product, OLGA, standing).await] {
        assert_has(reply.text(), &["nobody's whole subject", ": dana"]);
    }
}

#[tokio::test]
async fn the_command_line_has_the_same_verbs() {
    let program = Program::new();
    let run = async |program: &Program, line: &str| program.run(&Vec::from_iter(line.split(' '))).await;
    let grant = "standing grant --group developers --max-run-usd 2 --total-usd $50 --expires-at 2999-01-31 --tenant acme --json";
    let granted = run(&program, grant).await.ok().json();
    assert_includes(
        &granted,
        json!({ "group": "developers", "maxRunUsd": 2, "totalUsd": 50, "status": "active" }),
    );
    let id = granted["id"].as_str().unwrap();
    assert_has(
        run(&program, "standing list --tenant acme").await.ok().stdout,
        &[id, "the group developers", "$50.00"],
    );
    assert_has(run(&program, "standing list").await.ok().stderr, &["The tenant local has none"]);
    assert_has(run(&program, &format!("standing revoke {id} --tenant acme")).await.ok().stdout, &["revoked"]);
    assert_eq!(run(&program, &grant.replace("--group", "--subject dana --group")).await.code, 2);
    let refused = run(&program.with(&[("REQUIRE_SECOND_APPROVER", "true")]), grant).await;
    assert_has(refused.stderr, &["a second approver is required"]);

    run(&program, "budgets set --subject dana --month-usd 20").await.ok();
    assert_includes(
        &run(&program, "budgets list --json").await.ok().json(),
        json!([{ "subject": "dana", "remainingUsd": 20 }]),
    );
    assert_has(run(&program, "budgets revoke --subject dana").await.ok().stdout, &["dana has no budget now"]);
    assert_eq!(run(&program, "budgets revoke --subject dana").await.code, 1);
    assert_has(run(&program, "spend").await.ok().stdout, &["has spent $0.00 of $500.00"]);
}
