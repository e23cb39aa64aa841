//! Tokens in the shapes of well-known providers, and the file that lists their issuers.

use std::fs;

use axum::{Json, response::IntoResponse};
use serde_json::{Value, json};
use squad_ports::Timestamp;

use super::support::{DANA, OLGA, RITA, ask, company, with};
use crate::harness::{
    assert_has,
    issuer::{Issuer, TENANT, sign, token},
    json::assert_includes,
    loopback::Loopback,
    model::ScriptedModel,
    process::Program,
    product::Api,
    settings,
};

const FIRST: &str = "https://id.test/realms/acme";
const SECOND: &str = "https://other.test/";

fn signed(key: usize, changes: Value) -> String {
    let usual = json!({ "iss": FIRST, "aud": "squad", "sub": "dana", "exp": Timestamp::now().as_second() + 600, "scope": "Squad.Run" });
    sign(key, &json!({ "alg": "RS256", "kid": format!("key-{key}") }), &with(usual, changes))
}

/// Each issuer has a key of its own. `changes` are laid over the first's entry, and then the second's.
async fn listing(changes: [Value; 2]) -> (Program, [Issuer; 2]) {
    let keys = [Issuer::start().await, Issuer::start().await];
    *keys[1].published.lock().unwrap() = vec![1];
    let usual = [(FIRST, "acme", &keys[0]), (SECOND, "globex", &keys[1])].map(|(issuer, tenant, keys)| {
        json!({ "issuer": issuer, "audience": "squad", "tenant": tenant, "jwksUri": keys.server.url, "operators": ["board"], "readers": "staff" })
    });
    let entries = Vec::from_iter(usual.into_iter().zip(changes).map(|(usual, changes)| with(usual, changes)));
    let program =
        Program::new().with(&[("ISSUERS_FILE", "issuers.yml"), ("REMOTE_PIPELINE_ENABLED", "true")]);
    fs::write(program.folder().join("issuers.yml"), json!(entries).to_string()).unwrap();
    (program, keys)
}

#[tokio::test]
async fn scopes_and_groups_are_read_in_each_providers_shape() {
    let okta = json!({ "scope": null, "scp": ["openid", "Squad.Plan"], "groups": ["Everyone", "board"] });
    let keycloak = json!({ "aud": ["account", "squad"], "scope": "email Squad.Plan", "realm_access": { "roles": ["/board"] } });
    let auth0 =
        json!({ "scope": "openid", "permissions": ["Squad.Plan"], "https://acme.test/groups": "board" });
    let nested =
        json!({ "scope": "squad/Squad.Plan", "resource_access": { "squad.api": { "roles": ["board"] } } });
    for (claim, claims) in [
        ("groups", okta),
        ("realm_access.roles", keycloak),
        ("https://acme.test/groups", auth0),
        ("resource_access.squad.api.roles", nested),
    ] {
        let (program, _keys) = listing([json!({ "groupsClaim": claim }), json!({})]).await;
        let (server, token) = (program.serve().await, signed(0, claims));
        assert_eq!(server.tool_names(&token).await, ["squad_plan"], "{claim}");
        assert_eq!(server.get(&token, "/admin/spend").await.status, 200, "{claim}");
    }
}

#[tokio::test]
async fn only_a_listed_group_gives_a_role_and_only_a_sound_token_is_taken() {
    let (program, _keys) = listing([json!({}), json!({})]).await;
    let server = program.serve().await;
    let claimed = json!({ "scope": "Squad.Operate Squad.Read", "roles": ["Squad.Operate", "Squad.Read"], "groups": ["/x/board", "Board"] });
    assert_eq!(
        server.get(&signed(0, claimed), "/admin/runs").await.problem(),
        (403, "missing_operator_scope")
    );

    let unsigned = sign(0, &json!({ "alg": "HS256", "kid": "key-0" }), &json!({ "iss": FIRST }));
    for (token, code) in [
        (signed(0, json!({ "aud": "another" })), "wrong_audience"),
        (signed(0, json!({ "aud": null })), "wrong_audience"),
        (signed(0, json!({ "exp": 1 })), "invalid_token"),
        (signed(0, json!({ "exp": null })), "invalid_token"),
        (signed(0, json!({ "nbf": 32_000_000_000_u64 })), "invalid_token"),
        (signed(0, json!({ "sub": null })), "no_subject"),
        (signed(0, json!({ "iss": "https://id.test/realms/acme2" })), "untrusted_issuer"),
        (signed(1, json!({})), "invalid_token"),
        (unsigned, "invalid_token"),
    ] {
        assert_eq!(server.get(&token, "/admin/runs").await.problem(), (401, code));
    }
}

#[tokio::test]
async fn an_issuer_reaches_no_other_tenant_and_poses_as_no_others_person() {
    let model = Loopback::model(|_, _| None).await;
    for (second, operator_sees) in [(json!({}), 404), (json!({ "tenant": "acme" }), 200)] {
        let (program, keys) = listing([json!({}), second]).await;
        let entra = [("ALLOWED_ISSUERS", "https://login.microsoftonline.com/{tenantid}/v2.0")];
        let server = program.with_model(&model).with_sign_in(&keys[0]).with(&entra).serve().await;
        let run = ask(&server, &signed(0, json!({}))).await.run_id();
        let status = async |token: &str| server.call(token, "squad_status", json!({ "runId": run })).await;
        assert_eq!(status(&signed(0, json!({}))).await.outcome(), "held");

        for subject in ["dana", &format!("{FIRST}#dana")] {
            let poser = signed(
                1,
                json!({ "iss": SECOND, "sub": subject, "oid": subject, "tid": "acme", "tenant": "acme" }),
            );
            assert_eq!(status(&poser).await.outcome(), "run_not_found_or_cross_tenant");
        }
        let operator = signed(1, json!({ "iss": SECOND, "tid": "acme", "groups": ["board"] }));
        assert_eq!(server.get(&operator, &format!("/admin/runs/{run}")).await.status, operator_sees);

        let in_their_tenant = json!({ "iss": "https://login.microsoftonline.com/acme/v2.0", "tid": "acme" });
        for claims in [in_their_tenant, json!({ "oid": format!("{FIRST}#dana") })] {
            assert_eq!(server.get(&token(claims), "/admin/runs").await.problem(), (401, "untrusted_issuer"));
        }
        let reader = token(json!({ "tid": TENANT, "roles": ["Squad.Read"] }));
        assert_eq!(server.get(&reader, "/admin/runs").await.json, json!({ "runs": [] }));
    }
}

#[tokio::test]
async fn a_subject_may_leave_out_its_issuer_only_where_there_is_one() {
    let budget = |subject: &str| json!({ "subject": subject, "monthUsd": 5 });
    let operator = signed(0, json!({ "groups": ["board"] }));
    let (program, _keys) = listing([json!({}), json!({})]).await;
    let server = program.serve().await;
    assert_eq!(
        server.post(&operator, "/admin/budgets", budget("dana")).await.json["subject"],
        format!("{FIRST}#dana")
    );
    assert_has(
        server.post(&operator, "/admin/budgets", budget("https://other.test#dana")).await.text(),
        &["none of the tenant's issuers"],
    );

    let (program, _keys) = listing([json!({}), json!({ "tenant": "acme" })]).await;
    let refused = program.serve().await.post(&operator, "/admin/budgets", budget("dana")).await;
    assert_has(refused.text(), &["several issuers", "https://other.test#dana"]);
}

#[tokio::test]
async fn discovery_is_held_to_its_issuer_and_a_silent_one_stops_no_other() {
    let keys = Issuer::start().await;
    let jwks_uri = keys.server.url.clone();
    let provider = Loopback::start(move |request, _| {
        let own = format!("http://{}/good", request.headers["host"].to_str().unwrap());
        Json(json!({ "issuer": own, "jwks_uri": jwks_uri, "token_endpoint": "https://tokens.test/oauth" }))
            .into_response()
    })
    .await;
    let [good, bad] = ["good", "bad"].map(|name| format!("{}/{name}", provider.url));
    let (program, _keys) = listing([&good, &bad].map(
        |issuer| json!({ "issuer": issuer, "jwksUri": null, "consoleParameters": { "audience": "squad" } }),
    ))
    .await;
    assert_has(program.run(&["doctor"]).await.stdout, &["FAIL  keys", "names another issuer", &bad]);

    let server = program.serve().await;
    assert_has(
        server.get("", "/console").await.header("content-security-policy"),
        &[&provider.url, "https://tokens.test;"],
    );
    assert!(!server.tool_names(&signed(0, json!({ "iss": good }))).await.is_empty());
    assert_eq!(
        server.get(&signed(0, json!({ "iss": bad })), "/admin/runs").await.problem(),
        (503, "keys_unavailable")
    );

    let metadata = server.get("", "/.well-known/oauth-protected-resource").await.json;
    assert_eq!(metadata["authorization_servers"], json!([good, bad]));
    assert!(metadata["scopes_supported"].as_array().unwrap().contains(&json!("Squad.Run")));
    let first = server.get("", "/console/config.json").await.json["providers"][0].take();
    assert_includes(
        &first,
        json!({ "issuer": good, "clientId": "squad", "parameters": { "audience": "squad", "scope": "openid profile" } }),
    );
}

#[tokio::test(start_paused = true)]
async fn a_reader_reads_the_tenants_runs_and_does_nothing_more() {
    let product = company(&ScriptedModel::agreeable(), &[]);
    let run = ask(&product, DANA).await.run_id();
    for path in ["runs".into(), format!("runs/{run}"), format!("runs/{run}/export"), "conditions".into()] {
        let path = format!("/admin/{path}");
        assert_eq!(
            (product.get(RITA, &path).await.status, product.get(DANA, &path).await.status),
            (200, 403)
        );
    }
    assert_eq!(product.call(RITA, "squad_status", json!({ "runId": run })).await.outcome(), "held");

    for path in ["/admin/spend", "/admin/audit", "/admin/standing", "/admin/budgets", "/metrics"] {
        assert_eq!(product.get(RITA, path).await.status, 403, "{path}");
    }
    for verb in ["approve", "reject", "cancel", "retry", "conditions", "standing", "budgets"] {
        assert_eq!(product.admin(RITA, verb, &run).await.status, 403, "{verb}");
    }
    for tool in ["squad_cancel", "squad_continue"] {
        assert_eq!(
            product.call(RITA, tool, json!({ "runId": run })).await.outcome(),
            "missing_operator_scope"
        );
    }
    let follow_up = product.call(RITA, "squad_review", json!({ "subject": "Ship it.", "since": run })).await;
    assert_eq!(follow_up.outcome(), "missing_operator_scope", "{}", follow_up.text);
    assert_eq!(product.get(OLGA, &format!("/admin/runs/{run}")).await.json["outcome"], "held");
}

#[test]
fn the_file_reads_the_same_however_it_was_saved_and_each_mistake_has_its_line() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("issuers.yml");
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let settings =
            settings(&[("ISSUERS_FILE", path.to_str().unwrap())]).map_err(|error| error.to_string())?;
        Ok::<_, String>(format!("{:?}", settings.http.sign_in().unwrap()))
    };
    let clean = "- { issuer: https://id.test, audience: squad, tenant: 42, operators: [board, 007] }\n";
    let expected = read(clean.as_bytes()).unwrap();
    assert_has(&expected, &["\"007\"", "\"42\""]);
    let in_lines = "---\r\n# ours\r\n- issuer: “https://id.test/.well-known/openid-configuration”\r\n  audience: [squad]\r\n  tenant: '42'\r\n  operators:\r\n    - board\r\n    - '007'\r\n  readers:\r\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [format!("\u{feff}{clean}").into_bytes(), in_lines.into(), utf16] {
        assert_eq!(read(&saved).as_ref(), Ok(&expected));
    }
    for (text, problem) in [
        (String::new(), "lists no issuer"),
        (clean[2..].into(), "start each item with a dash"),
        (clean.replace("operators", "operator"), "line 1: there is no key `operator`"),
        (clean.replace("audience: squad, ", ""), "line 1: `audience` is missing"),
        (clean.replace("https://", ""), "line 1: `issuer` must be"),
        (clean.replace("[board, 007]", "\"board, admins\""), "line 1: a name has a comma"),
        (clean.to_owned() + &clean.replace(".test", ".test/"), "line 2: https://id.test comes twice"),
    ] {
        assert_has(read(text.as_bytes()).unwrap_err(), &["SQUAD_MCP_ISSUERS_FILE", problem]);
    }
}
