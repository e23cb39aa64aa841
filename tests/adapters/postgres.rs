use std::sync::Arc;

use futures::future::join_all;
use squad_approval::StoredApprovals;
use squad_config::Backend;
use squad_ports::{Collection, ExposeSecret, Op, Partition, RunStateStore, StoreError, contract};

use crate::harness::{
    assert_has,
    postgres::{PASSWORD, Postgres},
    process::Program,
    settings,
};

async fn create(store: &dyn RunStateStore, name: impl ToString) -> Result<(), StoreError> {
    store.write(&Partition::System, Collection::Due.key(name), Op::Create(Vec::new())).await.map(drop)
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn it_keeps_the_contract_under_any_default_isolation() {
    let postgres = Postgres::start().await;
    for isolation in ["read committed", "repeatable read", "serializable"] {
        postgres.sql(&format!("ALTER DATABASE postgres SET default_transaction_isolation = '{isolation}'"));
        contract::run_state_store(&postgres.store()).await;
        contract::approval_channel(&StoredApprovals(Arc::new(postgres.store()))).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_start_together_make_one_layout() {
    let postgres = Postgres::start().await;
    for _ in 0..5 {
        postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        let stores = Vec::from_iter((0..12).map(|_| postgres.store()));
        let created = join_all(stores.iter().enumerate().map(|(number, store)| create(store, number))).await;
        assert_eq!(created, vec![Ok(()); 12]);
        assert_eq!(
            postgres.sql("SELECT count(*), (SELECT count(*) FROM squad_layout) FROM squad_records"),
            "12|1"
        );
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_newer_foreign_or_dropped_layout_is_named_and_left_alone() {
    let postgres = Postgres::start().await;
    let in_use = postgres.store();
    create(&in_use, "a").await.unwrap();
    postgres.sql("UPDATE squad_layout SET version = 99");
    let started = postgres.program().with(&[("PORT", "0")]).run(&["serve"]).await;
    assert_eq!(started.code, 1);
    assert_has(started.stderr, &["newer squad-mcp (layout 99)"]);

    postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    assert_has(create(&in_use, "b").await.unwrap_err().to_string(), &["has lost the store's tables"]);
    assert_has(postgres.program().run(&["store", "export"]).await.stderr, &["holds no store"]);

    postgres.sql("CREATE TABLE squad_records (theirs text)");
    assert_has(create(&postgres.store(), "c").await.unwrap_err().to_string(), &["did not make"]);
    assert_eq!(
        postgres.sql("SELECT string_agg(tablename, ' ') FROM pg_tables WHERE schemaname = 'public'"),
        "squad_records"
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_read_after_a_restart_needs_no_second_try() {
    let postgres = Postgres::start().await;
    let store = postgres.store();
    join_all((0..6).map(|number| create(&store, number))).await;
    postgres.stop();
    postgres.launch();
    assert_eq!(store.scan(&Partition::System, &Collection::Due.scan("", 10)).await.unwrap().len(), 6);
    assert_eq!(create(&store, "after").await, Ok(()));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_wrong_address_names_its_remedy_and_never_its_password() {
    let postgres = Postgres::start().await;
    postgres.sql("CREATE ROLE guest LOGIN PASSWORD 'guest'");
    postgres.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    let trusting = format!("{}?sslrootcert={}", postgres.url(), postgres.path("cert.pem").display());
    let doctor = async |url: &str| {
        Program::new()
            .with(&[("RUN_STATE_BACKEND", "postgres"), ("DATABASE_URL", url)])
            .run(&["doctor"])
            .await
            .stdout
    };
    for (url, expected) in [
        (format!("{}?sslmode=require", postgres.url()), "SQUAD_MCP_CA_FILE"),
        (trusting.replace("127.0.0.1", "localhost"), "must name the host"),
        (postgres.url(), "sslmode"),
        (trusting.replace(PASSWORD, "s3cret-wrong"), "check the user, password"),
        (trusting.replace("/postgres?", "/missing?"), "create it"),
        (trusting.replace(&format!("squad:{PASSWORD}"), "guest:guest"), "make the user the owner"),
        (format!("{trusting}&colour=red"), "colour"),
        (postgres.url().replace(PASSWORD, "s3cret@/#"), "percent-encoded"),
    ] {
        let said = doctor(&url).await;
        assert_has(&said, &["FAIL", expected]);
        assert!(!said.contains("s3cret"), "{said}");
    }
    let by_socket =
        format!("postgresql://squad@/postgres?host={}&port={}", postgres.path("").display(), postgres.port);
    for url in [by_socket, format!("{trusting}&channel_binding=require")] {
        assert_has(doctor(&url).await, &["can be read and written"]);
    }
}

#[test]
fn tls_is_the_default_for_any_other_machine() {
    let url = |typed: &str| match settings(&[("RUN_STATE_BACKEND", "Postgres"), ("DATABASE_URL", typed)])
        .unwrap()
        .store
        .backend
    {
        Backend::Postgres(database) => database.url.expose_secret().to_owned(),
        other => panic!("{other:?}"),
    };
    assert_eq!(url("postgres://u:p@db.test/squad"), "postgres://u:p@db.test/squad?sslmode=require");
    assert_eq!(
        url("\"postgresql://u:p@db.test/s?sslmode=verify-full&application_name=a%20b\""),
        "postgresql://u:p@db.test/s?application_name=a%20b&sslmode=require"
    );
    assert_eq!(
        url("postgres://u:p@localhost:5433/squad"),
        "postgres://u:p@localhost:5433/squad?sslmode=disable"
    );

    assert_has(
        settings(&[("RUN_STATE_BACKEND", "postgres")]).unwrap_err().to_string(),
        &["needs SQUAD_MCP_DATABASE_URL"],
    );
    let unused = settings(&[("DATABASE_URL", "postgres://u:hunter2@db.test/squad")]).unwrap();
    assert_has(unused.warnings.join("\n"), &["RUN_STATE_BACKEND=postgres"]);
    for cut in [
        "postgres://u:12/hunter2@db.test/s",
        "postgres://u:12?hunter2@db.test/s",
        "postgres://u:12#hunter2@db.test/s",
    ] {
        let refusal =
            settings(&[("RUN_STATE_BACKEND", "postgres"), ("DATABASE_URL", cut)]).unwrap_err().to_string();
        assert!(refusal.contains("percent-encoded") && !refusal.contains("hunter2"), "{refusal}");
    }
}
