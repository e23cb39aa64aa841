use std::fs;

use serde_json::{Value, json};
use squad_catalog::Catalog;

use crate::harness::{
    PAYMENTS, assert_has, checkout,
    issuer::{Issuer, TENANT, token},
    loopback::{Loopback, refused},
    process::Program,
    product::Api,
};

const KEYS: [&str; 2] =
    ["QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=", "QkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkI="];

#[tokio::test]
async fn stdout_holds_only_protocol_at_the_most_verbose_logging() {
    let initialize = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "x", "version": "1" } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": "2", "method": "tools/call", "params": { "name": "squad_plan", "arguments": { "mode": "zebra" } } }),
    ];
    let program = Program::new().with(&[("LOG", "trace"), ("MEMORY_TABLE_NAME", "notes")]);
    let output =
        program.run_with_input(&[], &messages.map(|message| format!("{message}\n")).concat()).await.ok();
    let replies: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (replies.len(), &replies[1]["id"], &replies[1]["result"]["isError"]),
        (2, &json!("2"), &json!(true))
    );
    assert!(output.stderr.contains("MEMORY_TABLE_NAME") && !output.stderr.contains("zebra"));
    assert_eq!(fs::read_dir(program.folder()).unwrap().count(), 0, "it leaves nothing in the user's folder");
}

#[tokio::test]
async fn route_explains_itself() {
    let routed = Program::new().run(&["route", PAYMENTS, "--json"]).await.ok().json();
    assert_eq!(routed["roles"], json!(["researcher", "lead", "tester", "product-owner"]));
    assert_eq!(routed["council"], json!(["architect", "security", "cost-manager", "product-owner"]));
    assert_has(routed["reasons"].to_string(), &["ship", "payment"]);
}

#[tokio::test]
async fn an_exported_cast_is_picked_up_checked_and_locked() {
    let program = Program::new();
    program.run(&["cast", "export"]).await.ok();
    program.run(&["cast", "lock"]).await.ok();
    assert_has(program.run(&["cast", "check", "--strict"]).await.ok().stdout, &["36 personas", "verified"]);
    let listed = program.run(&["cast", "list", "--json"]).await.ok().json();
    assert!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .all(|persona| program.folder().join(persona["path"].as_str().unwrap()).is_file())
    );

    fs::remove_file(program.folder().join(".github/agents/squad-lead.agent.md")).unwrap();
    assert_has(program.run(&["route", "x"]).await.stderr, &["squad-lead.agent.md: is missing"]);
    program.run(&["cast", "lock"]).await.ok();
    assert_eq!(program.run(&["cast", "check"]).await.code, 1);
}

#[tokio::test]
async fn generate_lists_every_drift_and_the_committed_files_are_current() {
    let program = Program::new();
    program.run(&["generate", "--check", "--out", checkout().join("generated").to_str().unwrap()]).await.ok();
    assert_eq!(program.run(&["generate", "--check"]).await.code, 1);

    let drifted = Catalog::source(squad_core::Toolset::Squad)
        .replace("find out", "divine")
        .replace("role: lead", "role: oracle");
    fs::write(program.folder().join("drifted.yml"), drifted).unwrap();
    let output = program.run(&["generate", "--catalog", "drifted.yml"]).await;
    assert_has(
        output.stderr,
        &["squad_research: no routing row", "squad_plan: the roster names nobody for the role `oracle`"],
    );
    assert!(output.code == 1 && !program.folder().join("generated").exists());
}

#[tokio::test]
async fn the_trial_needs_no_settings_and_serves_this_machine_alone() {
    let model = Loopback::model(|_, _| None).await;
    let program = Program::new().with_model(&model).with(&[("WORKER_INTERVAL_MS", "50")]);
    let mut server = program.serve().await;
    let (caller, operator) =
        (server.word_after("\"Bearer ").await, server.word_after("keep it from the client: ").await);
    for (header, code) in [
        (("x-forwarded-for", "127.0.0.2"), "forwarded_request_refused"),
        (("host", "rebound.test"), "host_not_allowed"),
    ] {
        assert_eq!(server.send("GET", "/admin/runs", &[header], String::new()).await.problem(), (403, code));
    }
    let run = server
        .call(&caller, "squad_run", json!({ "request": format!("{PAYMENTS}\u{1b}[2J") }))
        .await
        .run_id();
    assert_eq!(server.admin(&caller, "approve", &run).await.status, 403);
    assert_eq!(server.get(&operator, "/admin/runs").await.json["runs"][0]["runId"], run);

    assert_has(program.run(&["runs", "list", "--outcome", "held"]).await.ok().stdout, &[&run]);
    let shown = program.run(&["runs", "show", &run]).await.ok().stdout;
    assert_has(&shown, &["trial-caller", PAYMENTS, "Worst case:", "cost-manager"]);
    assert!(!shown.contains('\u{1b}'));
    assert_eq!(
        program.with(&[("REQUIRE_SECOND_APPROVER", "true")]).run(&["runs", "approve", &run]).await.code,
        1
    );
    assert_eq!(program.run(&["runs", "approve", &run, "--tenant", "other"]).await.code, 1);
    program.run(&["runs", "approve", &run, "--comment", "Fine"]).await.ok();
    model.wait_for_step("product-owner:backlog").await;
    assert_eq!(server.settled(&caller, &run).await.data["verdict"], "Go");

    assert_has(program.with(&[("BIND", "0.0.0.0")]).run(&["serve"]).await.stderr, &["loopback only"]);
}

#[tokio::test]
async fn logs_carry_a_request_id_and_no_secret_or_caller_text_and_neither_does_a_sealed_store() {
    let echo = json!({ "message": "cannot parse zebra" });
    let (issuer, model) = (
        Issuer::start().await,
        Loopback::model(move |_, count| (count == 0).then(|| refused(400, echo.clone()))).await,
    );
    let secrets = [("LOG", "trace"), ("MODEL_API_KEY", "sk-zebra"), ("RUN_ENCRYPTION_KEY_B64", KEYS[0])];
    let program = Program::new().with_model(&model).with_sign_in(&issuer).with(&secrets);
    let (mut server, token) = (program.serve().await, token(json!({ "roles": ["Squad.Operate"] })));
    server.call(&token, "squad_plan", json!({ "request": "zebra" })).await;
    server.rpc(&token, "tools/call", json!({ "name": "zebra" })).await;
    server.get(&token, "/zebra?zebra").await;
    let run =
        server.call(&token, "squad_run", json!({ "request": PAYMENTS, "context": "zebra" })).await.run_id();
    let approval = server.post(&token, "/admin/approve", json!({ "runId": run, "comment": "zebra" })).await;
    server.settled(&token, &run).await;
    server.word_after("run completed").await;

    let stored = fs::read_dir(program.folder().join(".squad-mcp"))
        .unwrap()
        .flat_map(|file| fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&stored.collect::<Vec<u8>>()).into_owned();
    assert_has(server.printed(), &[approval.header("x-request-id"), &run]);
    assert_has(&stored, &[&run]);
    for secret in ["zebra", "payment", "Findings", "Approve", KEYS[0], &token[token.len() - 40..]] {
        assert!(!server.printed().contains(secret) && !stored.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn an_export_restores_everything_under_a_new_key_and_a_bad_one_changes_nothing() {
    let model = Loopback::model(|_, _| None).await;
    let old = Program::new().with_model(&model).with(&[("RUN_ENCRYPTION_KEY_B64", KEYS[0])]);
    let run = old.run(&["run", PAYMENTS, "--json"]).await.ok().json()["runId"].as_str().unwrap().to_owned();
    let export = old.run(&["store", "export"]).await.ok().stdout;

    let new = Program::new().with(&[("RUN_ENCRYPTION_KEY_B64", KEYS[1])]);
    let both_keys = new.with(&[("RUN_ENCRYPTION_OLD_KEYS_B64", KEYS[0])]);
    let cut_off = export.trim_end().rsplit_once('\n').unwrap().0;
    for (program, input, cause) in [
        (&new, &*export, "key that is not set"),
        (&both_keys, cut_off, "cut off"),
        (&both_keys, "{}", "line 1"),
        (&both_keys, &"a".repeat(48 << 20), "over the limit"),
    ] {
        assert_has(
            program.run_with_input(&["store", "import"], input).await.stderr,
            &["nothing was imported", cause],
        );
        assert!(!new.folder().join(".squad-mcp").exists());
    }
    both_keys
        .run_with_input(&["store", "import"], &format!("\u{feff}{}", export.replace('\n', "\r\n")))
        .await
        .ok();
    assert_has(
        both_keys.run_with_input(&["store", "import"], &export).await.ok().stderr,
        &["Imported 0 records"],
    );
    let show = ["runs", "show", &run, "--json"];
    assert_eq!(new.run(&show).await.ok().json(), old.run(&show).await.ok().json());
}

#[tokio::test]
async fn doctor_passes_a_sound_setup_and_names_each_fault_with_its_remedy() {
    let (issuer, model) = (
        Issuer::start().await,
        Loopback::model(|_, count| (count > 0).then(|| refused(401, json!({})))).await,
    );
    let program = Program::new().with_model(&model).with_sign_in(&issuer);
    assert_has(
        program.run(&["doctor"]).await.ok().stdout,
        &["36 personas", "signing keys can be fetched", "scripted answered"],
    );

    issuer.published.lock().unwrap().clear();
    fs::write(program.folder().join("squad.sqlite"), "damage ".repeat(100)).unwrap();
    let broken = program.with(&[("RUN_STATE_DIR", ".")]);
    let output = broken.with(&[("CAST_DIR", "nowhere")]).run(&["doctor"]).await;
    assert_eq!((output.code, output.stdout.matches("FAIL").count()), (1, 4));
    assert_has(
        output.stdout,
        &["cast export", "restore it from a backup", "SQUAD_MCP_JWKS_URI", "SQUAD_MCP_MODEL_API_KEY"],
    );
    assert_has(broken.run(&["runs", "list", "--tenant", TENANT]).await.stderr, &["squad.sqlite is damaged"]);
}
