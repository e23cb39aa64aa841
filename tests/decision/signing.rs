//! Signed decisions: `keys new`, `verify`, and a store that someone has edited.

use std::{fs, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use squad_ports::{Batch, Collection, Op, RunStateStore, Write, signing::Signer};
use tempfile::TempDir;

use super::support::*;
use crate::{
    features::support::assert_lacks,
    harness::{
        assert_has, checkout,
        json::assert_includes,
        loopback::Loopback,
        process::{Output, Program},
        product::*,
    },
    review::support::*,
};

/// A key, and the files around it, outside any repository.
struct Keys(TempDir);

impl Keys {
    async fn new() -> Self {
        let keys = Self(tempfile::tempdir().unwrap());
        Program::new().run(&["keys", "new", &keys.path("board.key")]).await.ok();
        keys
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    async fn signed_review(&self, program: &Program, model: &Loopback, arguments: &[&str]) -> Value {
        let signing = program.with(&[("SIGNING_KEY_FILE", &self.path("board.key"))]);
        let result = review(&signing, model, arguments).await.json();
        assert_eq!(result["signature"]["status"], "valid");
        program
            .run(&["runs", "export", result["runId"].as_str().unwrap(), "--format", "attestation"])
            .await
            .ok()
            .json()
    }

    async fn verify(&self, program: &Program, envelope: &Value, arguments: &[&str]) -> Output {
        fs::write(self.path("decision.json"), envelope.to_string()).unwrap();
        program
            .run(
                &[&["verify", &self.path("decision.json"), "--key", &self.path("board.key.pub")], arguments]
                    .concat(),
            )
            .await
    }
}

fn statement_in(envelope: &Value) -> Value {
    serde_json::from_slice(&BASE64_STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap()
}

fn with_statement(envelope: &Value, statement: &Value) -> Value {
    let mut changed = envelope.clone();
    changed["payload"] = BASE64_STANDARD.encode(statement.to_string()).into();
    changed
}

/// `value` with one leaf changed, for each of its leaves.
fn each_changed(value: &Value) -> Vec<Value> {
    let within = |key: &dyn Fn(&mut Value) -> &mut Value, inner: &Value| {
        let put = |changed| {
            let mut whole = value.clone();
            *key(&mut whole) = changed;
            whole
        };
        Vec::from_iter(each_changed(inner).into_iter().map(put))
    };
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(name, inner)| within(&|whole| &mut whole[name], inner)).collect()
        }
        Value::Array(list) => {
            list.iter().enumerate().flat_map(|(at, inner)| within(&|whole| &mut whole[at], inner)).collect()
        }
        Value::String(text) => vec![
            format!("{}{}", if text.starts_with('a') { 'b' } else { 'a' }, text.get(1..).unwrap_or_default())
                .into(),
        ],
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(_) | Value::Null => vec![json!(77)],
    }
}

#[tokio::test]
async fn verify_needs_no_store_and_exits_as_the_review_did() {
    let (keys, (program, repository), elsewhere) = (Keys::new().await, on_branch(), Program::new());
    let head = repository.id("HEAD");
    for (severity, code) in [("note", 0), ("condition", 4), ("blocker", 3)] {
        let envelope = keys
            .signed_review(&program, &security_raises(vec![finding(severity, APP, HOLE)]).await, &[])
            .await;
        let output = keys.verify(&elsewhere.with(&[("PORT", "none")]), &envelope, &["--commit", &head]).await;
        assert_eq!(output.code, code, "{}", output.stderr);
        assert_has(output.stdout, &["Verified.", &head, &repository.id("main"), "scripted"]);
        let lenient = keys.verify(&program, &envelope, &["--commit", "HEAD", "--allow-conditions"]).await;
        assert_eq!(lenient.code, code % 4);
        let subject = json!([{ "digest": { "gitCommit": head } }]);
        assert_includes(
            &statement_in(&envelope),
            json!({ "_type": "https://in-toto.io/Statement/v1", "subject": subject }),
        );
    }
    assert_eq!(fs::read_dir(elsewhere.folder()).unwrap().count(), 0);
}

#[tokio::test]
async fn changing_any_one_field_the_key_or_the_commit_verifies_nothing() {
    let (keys, (program, repository)) = (Keys::new().await, on_branch());
    let envelope =
        keys.signed_review(&program, &security_raises(vec![finding("note", APP, HOLE)]).await, &[]).await;
    keys.verify(&program, &envelope, &["--commit", "HEAD"]).await.ok();

    let statements = each_changed(&statement_in(&envelope));
    assert!(statements.len() > 80, "{}", statements.len());
    let unsigned =
        json!({ "payloadType": envelope["payloadType"], "payload": envelope["payload"], "signatures": [] });
    let forged = statements.iter().map(|statement| with_statement(&envelope, statement));
    for changed in forged.chain(each_changed(&envelope)).chain([unsigned, json!({})]) {
        let output = keys.verify(&program, &changed, &[]).await;
        assert_eq!((output.code, output.stdout.as_str()), (1, ""), "{changed}");
    }
    let by_another = Keys::new().await.verify(&program, &envelope, &[]).await;
    assert!(by_another.code == 1 && by_another.stderr.contains("another key"));
    repository.commit(&[]);
    for commit in ["HEAD", "main", "no-such-branch", "", &"0".repeat(40)] {
        assert_eq!(keys.verify(&program, &envelope, &["--commit", commit]).await.code, 1, "{commit:?}");
    }
}

#[tokio::test]
async fn a_go_that_the_answers_do_not_give_is_refused_though_it_is_signed() {
    let (keys, (program, _repository)) = (Keys::new().await, on_branch());
    let envelope =
        keys.signed_review(&program, &security_raises(vec![finding("blocker", APP, HOLE)]).await, &[]).await;
    let key =
        squad_signing::PrivateKey::from_pem(&fs::read_to_string(keys.path("board.key")).unwrap()).unwrap();
    for has_answers in [true, false] {
        let mut statement = statement_in(&envelope);
        statement["predicate"]["verdict"] = "Go".into();
        statement["predicate"]["answers"].as_array_mut().unwrap().retain(|_| has_answers);
        let (mut forged, payload) = (with_statement(&envelope, &statement), statement.to_string());
        let message = format!("DSSEv1 28 application/vnd.in-toto+json {} {payload}", payload.len());
        forged["signatures"][0]["sig"] = BASE64_STANDARD.encode(key.sign(message.as_bytes())).into();
        let output = keys.verify(&program, &forged, &[]).await;
        assert!(
            output.code == 1 && output.stderr.contains("does not follow from the answers"),
            "{}",
            output.stderr
        );
    }
}

#[tokio::test]
async fn uncommitted_work_and_documents_never_verify_as_a_commit() {
    let (keys, (program, repository), model) = (Keys::new().await, on_branch(), content_board().await);
    repository.write(APP, SAFE.replace("404", "403"));
    repository.git(&["add", APP]);
    for arguments in [&[][..], &["--staged"], &[APP]] {
        let envelope = keys.signed_review(&program, &model, arguments).await;
        keys.verify(&program, &envelope, &[]).await.ok();
        let output = keys.verify(&program, &envelope, &["--commit", "HEAD"]).await;
        assert!(output.code == 1 && output.stderr.contains("vouches for no commit"), "{arguments:?}");
        assert_lacks(&statement_in(&envelope).to_string(), &["gitCommit"]);
    }
    let committed = keys.signed_review(&program, &model, &["--head", "HEAD"]).await;
    keys.verify(&program, &committed, &["--commit", "HEAD"]).await.ok();
}

#[tokio::test]
async fn verify_names_a_blocker_that_did_not_count() {
    let (keys, (program, _repository)) = (Keys::new().await, on_branch());
    let model = security_raises(vec![finding("blocker", APP, HOLE)]).await;
    let stop = review(&program, &model, &[]).await.json();
    let id = id_of(&stop, "Path traversal");
    program
        .run(&["conditions", "waive", stop["runId"].as_str().unwrap(), &id, "--reason", "Internal only"])
        .await
        .ok();
    let envelope = keys.signed_review(&program, &model, &["--since", "last"]).await;
    assert_has(
        keys.verify(&program, &envelope, &[]).await.ok().stdout,
        &["Not counted: the blocker", &id, "Internal only"],
    );
}

#[tokio::test]
async fn an_enforced_run_says_what_its_signature_does_not_prove() {
    let keys = Keys::new().await;
    let program = Program::new().with(&[("SIGNING_KEY_FILE", &keys.path("board.key"))]);
    let editor = program.editor(&[]).await;
    let started = editor.data("squad_review", json!({ "subject": "A plan." })).await;
    let run = started["runId"].as_str().unwrap();
    assert_has(
        program.run(&["runs", "export", run, "--format", "attestation"]).await.stderr,
        &["not signed"],
    );
    for due in started["dueSteps"].as_array().unwrap() {
        editor
            .data("squad_continue", json!({ "runId": run, "step": due["step"], "output": raises(&[]) }))
            .await;
    }
    let envelope = program.run(&["runs", "export", run, "--format", "attestation"]).await.json();
    assert_has(
        keys.verify(&program, &envelope, &[]).await.ok().stdout,
        &["not that any model read the subject"],
    );
}

#[tokio::test]
async fn a_key_is_private_is_never_replaced_and_is_read_as_people_save_it() {
    use std::os::unix::fs::PermissionsExt;
    let (keys, (program, _repository)) = (Keys::new().await, on_branch());
    let (private, public) = (keys.path("board.key"), keys.path("board.key.pub"));
    assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o600);
    assert_has(program.run(&["keys", "new", &private]).await.stderr, &["never replaced"]);
    for path in [&private, &public] {
        fs::write(path, format!("\u{feff}{}\r\n", fs::read_to_string(path).unwrap().replace('\n', "\r\n")))
            .unwrap();
    }
    let model = content_board().await;
    keys.verify(&program, &keys.signed_review(&program, &model, &[]).await, &[]).await.ok();

    let calls = model.received().len();
    let swapped = review(&program.with(&[("SIGNING_KEY_FILE", &public)]), &model, &[]).await;
    assert_has(swapped.stderr, &["SQUAD_MCP_SIGNING_KEY_FILE", "no Ed25519 private key"]);
    assert_eq!(model.received().len(), calls);
    assert_has(
        program.run(&["verify", &keys.path("decision.json"), "--key", &private]).await.stderr,
        &["the .pub file"],
    );
}

/// Replaces `from` with `to` in every record of `collection`.
async fn edit(product: &Product, collection: Collection, from: &str, to: &str) {
    let mut edits = 0;
    for (partition, record) in product.store.snapshot() {
        let text = String::from_utf8(record.value).unwrap();
        if record.key.collection == collection && text.contains(from) {
            let write =
                Write { key: record.key, op: Op::put(Some(record.version), text.replace(from, to).into()) };
            product.store.commit(&partition, Batch::new(vec![write]).unwrap()).await.unwrap();
            edits += 1;
        }
    }
    assert!(edits > 0, "{from} is not in {collection:?}");
}

#[tokio::test(start_paused = true)]
async fn a_stored_run_that_differs_from_its_signature_is_reported_wherever_it_is_shown() {
    const ALTERED: &str = "changed after it was signed";
    let keys = Keys::new().await;
    let key = keys.path("board.key");
    for (collection, from, to, part) in [
        (Collection::Runs, "operator@example.com", "someone@example.com", "approval"),
        (Collection::Runs, r#""verdict":"Stop""#, r#""verdict":"Go""#, "verdict"),
        (Collection::Journal, "Findings of lead.", "Ship it.", "answers"),
        (Collection::Journal, r#""payload":"ey"#, r#""payload":"ez"#, "signature"),
        (Collection::Briefs, "analytics", "private", "request"),
        (Collection::Audit, r#""verdict":"Stop""#, r#""verdict":"Go""#, "audit"),
        (Collection::Audit, r#""action":"fixed""#, r#""action":"retried""#, "audit"),
        (Collection::Audit, "operator@example.com", "someone@example.com", "audit"),
    ] {
        let product = Product::new(&council(), &[("SIGNING_KEY_FILE", &key)]);
        let result = product.run(asking(PASSPORTS, "stop", "shop")).await;
        let (run, id) = (result.run_id(), id_of(&result.data, ENCRYPT));
        product
            .post(
                OPERATOR,
                "/admin/conditions",
                json!({ "runId": run, "id": id, "status": "fixed", "comment": "Done" }),
            )
            .await;
        let keyless = product.replica(&[], |_| {});
        assert_eq!(product.inspect(&run).await["signature"]["status"], "valid");
        assert_eq!(keyless.inspect(&run).await["signature"]["status"], "unchecked");

        edit(&product, collection, from, to).await;
        let reader = product.replica(&[("SIGNING_KEY_FILE", &key)], |_| {});
        for process in [&reader, &keyless] {
            assert_has(
                process.inspect(&run).await["signature"]["message"].as_str().unwrap(),
                &[ALTERED, part],
            );
        }
        for format in ["markdown", "html", "json", "sarif", "csv", "azure-csv"] {
            assert_has(
                reader.get(OPERATOR, &format!("/admin/runs/{run}/export?format={format}")).await.text(),
                &[ALTERED],
            );
        }
        if collection != Collection::Audit {
            assert_has(reader.settled(REQUESTER, &run).await.text, &[ALTERED]);
        }
        if matches!(collection, Collection::Runs | Collection::Journal) {
            for path in ["/admin/runs", "/admin/conditions"] {
                assert_has(reader.get(OPERATOR, path).await.text(), &[ALTERED]);
            }
            assert_has(reader.call(REQUESTER, "squad_runs", json!({})).await.text, &[ALTERED]);
            let follow_up =
                reader.call(REQUESTER, "squad_review", json!({ "subject": "A plan.", "since": run })).await;
            assert_eq!(follow_up.outcome(), "signature_mismatch");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_signed_afterwards() {
    let (keys, product) = (Keys::new().await, Product::new(&council(), &[]));
    let result = product.run(asking(PASSPORTS, "stop", "shop")).await;
    let signing = product.replica(&[("SIGNING_KEY_FILE", &keys.path("board.key"))], |_| {});
    let closure = json!({ "runId": result.run_id(), "id": id_of(&result.data, PUBLIC), "status": "fixed", "comment": "Done" });
    assert_eq!(signing.post(OPERATOR, "/admin/conditions", closure).await.status, 200);
    assert_eq!(signing.inspect(&result.run_id()).await["signature"]["status"], "none");
    let export =
        signing.get(OPERATOR, &format!("/admin/runs/{}/export?format=attestation", result.run_id())).await;
    assert_eq!(export.problem(), (409, "not_signed"));
}

fn case(name: &str) -> PathBuf {
    checkout().join("tests/cases/signed").join(name)
}

#[tokio::test]
async fn decisions_that_were_signed_before_still_verify_and_still_match_their_store() {
    let program = Program::new();
    program.run(&["store", "import", case("export.jsonl").to_str().unwrap()]).await.ok();
    let runs = program.run(&["runs", "list", "--json"]).await.json();
    let mut codes = Vec::new();
    for run in runs.as_array().unwrap().iter().map(|run| run["runId"].as_str().unwrap()) {
        assert_eq!(
            program.run(&["runs", "show", run, "--json"]).await.json()["signature"]["status"],
            "unchecked"
        );
        let envelope = program.run(&["runs", "export", run, "--format", "attestation"]).await.ok().stdout;
        codes.push(
            program
                .run_with_input(&["verify", "-", "--key", case("key.pub").to_str().unwrap()], &envelope)
                .await
                .code,
        );
    }
    assert_eq!(codes, [4, 4, 3]);
}

#[tokio::test]
#[ignore = "needs securesystemslib and openssl"]
async fn securesystemslib_verifies_the_envelope_and_a_key_from_openssl_signs_it() {
    let (keys, (program, _repository)) = (Keys::new().await, on_branch());
    let run = |command: &str, arguments: &[&str]| {
        Command::new(command).args(arguments).current_dir(&keys.0).output().unwrap()
    };
    let script = checkout().join("tests/interop/verify_envelope.py");
    let is_verified = |envelope: &Value| {
        fs::write(keys.path("decision.json"), envelope.to_string()).unwrap();
        let output = run("python", &[script.to_str().unwrap(), "decision.json", "board.key.pub"]);
        assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    };
    let envelope = keys.signed_review(&program, &content_board().await, &[]).await;
    assert!(is_verified(&envelope));
    assert!(!is_verified(&with_statement(&envelope, &each_changed(&statement_in(&envelope))[1])));
    assert_eq!(
        run("openssl", &["pkey", "-in", "board.key", "-pubout"]).stdout,
        fs::read(keys.path("board.key.pub")).unwrap()
    );

    assert!(run("openssl", &["genpkey", "-algorithm", "ed25519", "-out", "board.key"]).status.success());
    assert!(
        run("openssl", &["pkey", "-in", "board.key", "-pubout", "-out", "board.key.pub"]).status.success()
    );
    assert!(!is_verified(&envelope));
    assert!(is_verified(&keys.signed_review(&program, &content_board().await, &[]).await));
}
