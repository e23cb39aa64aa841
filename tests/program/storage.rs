//! The `file` store when something befalls it, and a process that is short of open files.

use std::{fs, sync::Arc, time::Duration};

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::{net::TcpStream, sync::Notify};

use super::replicas::{QUICK_LEASES, approved_run, burst, operator};
use crate::{
    features::support::held_back,
    harness::{
        NO_TRIAGE, assert_has,
        issuer::{Issuer, TENANT},
        json::pluck,
        loopback::{Loopback, delayed, eventually, never, streamed},
        model::usual_answer,
        process::Program,
        product::Api,
    },
    service::caps::DOLLAR_A_CALL,
};

async fn listed(program: &Program) -> Value {
    program.run(&["runs", "list", "--json", "--tenant", TENANT]).await.ok().json()
}

#[tokio::test]
async fn a_damaged_record_harms_only_itself_and_is_named_everywhere() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new().with_model(&model).with_sign_in(&issuer);
    let mut server = program.serve().await;
    burst(&[&server], 2).await;
    server.signal("TERM").await;
    let runs = pluck(&listed(&program).await, "runId");
    let damaged = runs[0].as_str().unwrap();
    rusqlite::Connection::open(program.folder().join(".squad-mcp/squad.sqlite"))
        .unwrap()
        .execute(
            "UPDATE records SET value = substr(value, 1, 40) WHERE collection = 'runs' AND name = ?1",
            [damaged.as_bytes()],
        )
        .unwrap();
    let named = &[format!("runs/{damaged} is damaged"), TENANT.into()];
    let named = &named.each_ref().map(String::as_str);

    let doctor = program.run(&["doctor"]).await;
    assert_eq!(doctor.code, 1);
    assert_has(doctor.stdout, named);
    assert_has(program.run(&["store", "export", "backup.jsonl"]).await.ok().stderr, named);
    let copy = program.with(&[("RUN_STATE_DIR", "copy")]);
    assert_has(copy.run(&["store", "import", "backup.jsonl"]).await.ok().stderr, named);
    for program in [program, copy] {
        assert_eq!(pluck(&listed(&program).await, "runId"), json!([runs[1]]));
        assert_has(program.run(&["runs", "list", "--tenant", TENANT]).await.ok().stderr, &named[..1]);
    }
}

#[tokio::test]
async fn a_run_that_ended_during_an_export_is_finished_after_the_import() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, count| (count == 1).then(never)).await);
    let program = Program::new()
        .with_model(&model)
        .with(NO_TRIAGE)
        .with_sign_in(&issuer)
        .with(DOLLAR_A_CALL)
        .with(QUICK_LEASES);
    let mut server = program.serve().await;
    approved_run(&server).await;
    model.wait_for_step("lead").await;
    server.signal("KILL").await;

    // Hints are read last, so those of a run that ends meanwhile are gone by then.
    let export = program.run(&["store", "export"]).await.ok().stdout;
    let mut lines: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.retain(|line| line["collection"] != "due");
    *lines.last_mut().unwrap() = json!({ "records": lines.len() - 2 });
    let export: String = lines.iter().map(|line| format!("{line}\n")).collect();

    let copy = program.with(&[("RUN_STATE_DIR", "copy")]);
    copy.run_with_input(&["store", "import"], &export).await.ok();
    assert_has(copy.run(&["store", "export"]).await.ok().stdout, &[r#""collection":"due""#]);
    let server = copy.serve().await;
    model.wait_for_step("product-owner:backlog").await;
    let run = listed(&copy).await[0]["runId"].take();
    assert_eq!(server.settled(&operator(), run.as_str().unwrap()).await.outcome(), "completed");
    assert_eq!(server.get(&operator(), "/admin/spend").await.json["reservedUsd"], 0.0);
}

#[tokio::test]
async fn nothing_more_is_paid_for_once_the_store_is_deleted() {
    let (issuer, model) = (Issuer::start().await, Loopback::model(|_, _| None).await);
    let program = Program::new().with_model(&model).with_sign_in(&issuer);
    let server = program.serve().await;
    assert_eq!(burst(&[&server], 2).await, ["completed"; 2]);
    fs::remove_dir_all(program.folder().join(".squad-mcp")).unwrap();

    assert_eq!(burst(&[&server], 2).await, ["storage_error"; 2]);
    assert_eq!((model.steps().len(), server.get("", "/ready").await.status), (2, 503));
    assert_has(server.printed(), &["was deleted or replaced while in use"]);
}

#[tokio::test]
async fn a_store_that_cannot_be_written_is_told_of_at_the_start() {
    // To SQLite, a limit on the size of files is a full disk. Unlike a read-only folder, it binds root too.
    let server = Program::new().under("trap '' XFSZ; ulimit -f 0").serve().await;
    assert_has(server.printed(), &["cannot be written"]);
    assert_eq!((server.get("", "/ready").await.status, server.get("", "/healthz").await.status), (503, 200));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_low_soft_limit_on_open_files_is_raised() {
    let server = Program::new().under("ulimit -Sn 256; ulimit -Hn 1000").serve().await;
    let limits = fs::read_to_string(format!("/proc/{}/limits", server.child.id().unwrap())).unwrap();
    let open_files = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    assert_eq!(open_files.split_whitespace().next(), Some("1000"));
}

#[tokio::test]
async fn silent_sockets_leave_an_approved_run_the_files_that_it_needs() {
    let crowded = Arc::new(Notify::new());
    let release = crowded.clone();
    let model = Loopback::model(move |request, _| {
        let answer = streamed(&usual_answer(&request.step()));
        Some(match request.step().as_str() {
            "researcher" => held_back(release.clone().notified_owned(), answer),
            // Slow enough that each seat needs a connection of its own.
            step if step.ends_with(":ballot") => delayed(Duration::from_secs(6), answer),
            _ => answer,
        })
    });
    let (issuer, model) = (Issuer::start().await, model.await);
    let program = Program::new().with_model(&model).with_sign_in(&issuer).under("ulimit -n 128");
    let server = program.serve().await;
    let run = approved_run(&server).await;
    model.wait_for_step("researcher").await;

    let address = server.url.trim_start_matches("http://");
    let sockets = join_all((0..150).map(|_| TcpStream::connect(address))).await;
    assert!(sockets.iter().all(Result::is_ok));
    crowded.notify_one();
    let ended = eventually(async || {
        let shown = program.run(&["runs", "show", &run, "--json", "--tenant", TENANT]).await.ok().json();
        Some(shown["outcome"].clone()).filter(|outcome| outcome != "running")
    });
    assert_eq!(ended.await, "completed");
}
