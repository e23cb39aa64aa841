use serde_json::json;

use crate::harness::{
    assert_has,
    json::pluck,
    model::ScriptedModel,
    product::{Api, COLLEAGUE, OPERATOR, PLANNER, Product, REQUESTER, Reply},
};

const LIST: &str = r#"{"jsonrpc":"2.0","id":7,"method":"tools/list"}"#;

fn product(settings: &[(&str, &str)]) -> Product {
    Product::new(&ScriptedModel::agreeable(), settings)
}

async fn post(product: &Product, headers: &[(&str, &str)], body: &str) -> Reply {
    product
        .send("POST", "/mcp", &[&[("authorization", "bearer requester")], headers].concat(), body.into())
        .await
}

#[tokio::test]
async fn ids_keep_their_type_and_any_accept_header_gets_json() {
    let product = product(&[]);
    for id in [json!(7), json!("7")] {
        for method in ["tools/list", "no/such"] {
            assert_eq!(
                post(&product, &[], &json!({ "jsonrpc": "2.0", "id": id, "method": method }).to_string())
                    .await
                    .json["id"],
                id
            );
        }
    }
    for accept in ["application/json", "*/*", "application/json, text/event-stream"] {
        let reply = post(&product, &[("accept", accept)], LIST).await;
        assert_eq!((reply.status, reply.header("content-type")), (200, "application/json"));
    }
}

#[tokio::test]
async fn a_tool_list_is_the_same_every_time_and_only_for_the_same_scopes_and_version() {
    let product = product(&[]);
    let first = post(&product, &[], LIST).await.json;
    let again = post(&product, &[], &LIST.replace('7', r#""a \" b""#)).await;
    assert_eq!((again.status, again.header("content-type")), (200, "application/json"));
    assert_eq!(again.json, json!({ "jsonrpc": "2.0", "id": "a \" b", "result": first["result"] }));

    for _ in 0..2 {
        let fewer = product.rpc(PLANNER, "tools/list", json!({})).await.json;
        assert_eq!(pluck(&fewer["result"]["tools"], "name"), json!(["squad_plan"]));
        assert_eq!(product.rpc(REQUESTER, "tools/list", json!({})).await.json["result"], first["result"]);
        for version in ["1999-01-01", "2026-07-28"] {
            assert_eq!(post(&product, &[("mcp-protocol-version", version)], LIST).await.status, 400);
        }
    }
}

#[tokio::test]
async fn the_handshake_is_what_strict_and_sloppy_clients_expect() {
    let product = product(&[]);
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let params = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "x", "version": "1" } });
        assert_eq!(
            product.rpc(REQUESTER, "initialize", params).await.json["result"]["protocolVersion"],
            version
        );
    }
    assert_eq!(
        product.rpc(REQUESTER, "initialize", json!({})).await.json["result"]["serverInfo"]["name"],
        "squad-mcp"
    );
    let notified = post(&product, &[], r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await;
    assert_eq!((notified.status, notified.bytes.len()), (202, 0));
    let got = product.get(REQUESTER, "/mcp").await;
    assert_eq!((got.status, got.header("allow")), (405, "POST, DELETE, OPTIONS"));
    for bad in ["", "{", "[]", &format!("[{LIST}]"), r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#] {
        let reply = post(&product, &[], bad).await;
        assert_eq!((reply.status, &reply.json["error"]["code"]), (400, &json!(-32700)), "{bad}");
    }
}

#[tokio::test]
async fn a_session_works_on_any_replica_and_for_nobody_else() {
    let first = product(&[]);
    let second = first.replica(&[], |_| {});
    let session =
        async |token| first.rpc(token, "initialize", json!({})).await.header("mcp-session-id").to_owned();
    assert_eq!(post(&second, &[("mcp-session-id", &session(REQUESTER).await)], LIST).await.status, 200);
    let foreign = post(&second, &[("mcp-session-id", &session(COLLEAGUE).await)], LIST).await;
    assert_eq!((foreign.status, &foreign.json["id"]), (404, &json!(7)));
}

#[tokio::test]
async fn challenges_lead_a_client_to_the_metadata_and_the_scope() {
    let product = product(&[("PUBLIC_URL", "https://squad.test/")]);
    let metadata_url = "resource_metadata=\"https://squad.test/.well-known/oauth-protected-resource/mcp\"";
    let anonymous = product.send("POST", "/mcp?access_token=requester", &[], LIST.into()).await;
    assert_eq!(anonymous.problem(), (401, "missing_token"));
    assert_has(anonymous.header("www-authenticate"), &["Bearer ", metadata_url]);
    assert_has(
        product.rpc("wrong", "ping", json!({})).await.header("www-authenticate"),
        &["error=\"invalid_token\""],
    );

    assert_eq!(product.tool_names(PLANNER).await, ["squad_plan"]);
    let unscoped = product
        .rpc(PLANNER, "tools/call", json!({ "name": "squad_run", "arguments": { "request": "x" } }))
        .await;
    assert_eq!(unscoped.problem(), (403, "missing_scope"));
    assert_has(
        unscoped.header("www-authenticate"),
        &["insufficient_scope", metadata_url, "scope=\"api://squad/Squad.Run\""],
    );

    for path in ["", "/mcp"] {
        let metadata = product
            .send("GET", &format!("/.well-known/oauth-protected-resource{path}"), &[], String::new())
            .await
            .json;
        assert_eq!(metadata["resource"], "https://squad.test/mcp");
        assert_eq!(metadata["authorization_servers"], json!(["https://login.microsoftonline.com/home/v2.0"]));
        assert_eq!(metadata["scopes_supported"].as_array().unwrap().len(), 5);
    }
}

#[tokio::test]
async fn the_guards_refuse_in_order_before_any_token_is_read() {
    let product =
        product(&[("PUBLIC_URL", "https://squad.test"), ("ALLOWED_ORIGINS", "https://Studio.test/")]);
    for (headers, expected) in [
        (vec![("x-forwarded-proto", "http, https")], (403, "https_required")),
        (vec![("host", "rebound.test")], (403, "host_not_allowed")),
        (vec![("origin", "https://elsewhere.test")], (403, "origin_not_allowed")),
        (vec![("origin", "null")], (403, "origin_not_allowed")),
        (
            vec![("origin", "https://studio.test"), ("origin", "https://elsewhere.test")],
            (403, "origin_not_allowed"),
        ),
        (vec![("content-length", "1000001")], (413, "payload_too_large")),
        (
            vec![("host", "squad.test"), ("origin", "https://squad.test"), ("x-forwarded-proto", "https")],
            (401, "missing_token"),
        ),
    ] {
        assert_eq!(
            product.send("POST", "/mcp", &headers, LIST.into()).await.problem(),
            expected,
            "{headers:?}"
        );
    }
    assert_eq!(post(&product, &[], &" ".repeat(1_000_001)).await.problem(), (413, "payload_too_large"));
    assert_eq!(product.get(REQUESTER, "/mcp/sse").await.problem(), (404, "not_found"));
    assert_eq!(
        product.send("GET", "/admin/approve", &[], String::new()).await.problem(),
        (405, "method_not_allowed")
    );

    let preflight =
        product.send("OPTIONS", "/mcp", &[("origin", "https://studio.test")], String::new()).await;
    assert_eq!(
        (preflight.status, preflight.header("access-control-allow-origin")),
        (204, "https://studio.test")
    );
    assert_has(preflight.header("access-control-expose-headers"), &["Mcp-Session-Id"]);
}

#[tokio::test(start_paused = true)]
async fn bodies_take_room_by_their_real_size_and_only_large_ones_wait_for_it() {
    for (calls, context_bytes, calls_at_once) in [(40, 100, 40), (40, 100_000, 40), (20, 900_000, 17)] {
        let model = ScriptedModel::agreeable();
        let product = Product::new(&model, &[("TENANT_CONCURRENCY", "100"), ("PRICE_INPUT_PER_MTOK", "0")]);
        // The harness declares no length, as a client that sends chunks does not.
        let plan = json!({ "request": "Plan it", "context": "a".repeat(context_bytes) });
        let plans = futures::future::join_all(
            (0..calls).map(|_| product.call(REQUESTER, "squad_plan", plan.clone())),
        );
        let meanwhile = async {
            tokio::time::sleep(model.latency / 2).await;
            assert_eq!(post(&product, &[], LIST).await.status, 200);
            model.steps().len()
        };
        let (plans, started) = tokio::join!(plans, meanwhile);
        assert_eq!(started, calls_at_once, "of {context_bytes} bytes");
        assert!(plans.iter().all(|plan| plan.outcome() == "completed"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_never_ends_is_given_up_on() {
    use tower::ServiceExt;
    let body = axum::body::Body::from_stream(futures::stream::pending::<std::io::Result<Vec<u8>>>());
    let request =
        axum::http::Request::post("/mcp").header("authorization", "Bearer requester").body(body).unwrap();
    assert_eq!(product(&[]).router.oneshot(request).await.unwrap().status(), 408);
}

#[tokio::test]
async fn an_answer_that_leaves_the_body_unread_says_that_the_connection_closes() {
    let product = product(&[]);
    for (path, status) in [("/mcp", 401), ("/no/such", 404), ("/healthz", 405)] {
        let reply = product.send("POST", path, &[], LIST.into()).await;
        assert_eq!((reply.status, reply.header("connection")), (status, "close"), "{path}");
    }
    let foreign = post(&product, &[("origin", "https://other.example")], LIST).await;
    assert_eq!((foreign.status, foreign.header("connection")), (403, "close"));

    for (body, status) in [(LIST, 200), ("{", 400)] {
        let reply = post(&product, &[], body).await;
        assert_eq!((reply.status, reply.header("connection")), (status, ""), "{body}");
    }
    let bodiless = product.send("POST", "/mcp", &[], "".into()).await;
    assert_eq!((bodiless.status, bodiless.header("connection")), (401, ""));
}

#[tokio::test]
async fn probes_need_no_token_and_readiness_follows_the_store() {
    let healthy = product(&[("PUBLIC_URL", "https://squad.test")]);
    let probe = async |product: &Product, path| {
        product.send("GET", path, &[("host", "pod.internal")], String::new()).await
    };
    assert_eq!(probe(&healthy, "/healthz").await.json, json!({ "status": "ok", "service": "mcp-server" }));
    assert_eq!(probe(&healthy, "/ready").await.json["status"], "ready");

    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("squad.sqlite"), "damage ".repeat(100)).unwrap();
    let broken =
        healthy.replica(&[("RUN_STATE_DIR", folder.path().to_str().unwrap())], |ports| ports.store = None);
    let (ready, call) = (
        probe(&broken, "/ready").await,
        broken.call(REQUESTER, "squad_plan", json!({ "request": "x" })).await,
    );
    assert_eq!(
        (ready.status, &ready.json["checks"]["store"]["ok"], call.outcome()),
        (503, &json!(false), "storage_error")
    );
    assert!(!format!("{}{}", ready.text(), call.text).contains("sqlite"));
}

#[tokio::test]
async fn the_pipeline_is_off_unless_enabled() {
    let product = product(&[("REMOTE_PIPELINE_ENABLED", "")]);
    assert_eq!(
        product.tool_names(REQUESTER).await,
        ["squad_research", "squad_plan", "squad_review", "squad_architect"]
    );
    let hidden = product
        .rpc(REQUESTER, "tools/call", json!({ "name": "squad_run", "arguments": { "request": "x" } }))
        .await;
    assert_eq!(hidden.json["error"]["code"], -32601);
    assert_eq!(product.admin(OPERATOR, "approve", "x").await.problem(), (404, "not_found"));
}
