//! The squad embedded in another program.

use std::sync::{Arc, Mutex};

use futures::StreamExt;
use squad_mcp::{Builder, SquadAgent, SquadOptions, SquadRegistry, TraceKind, Verdict};

use crate::harness::{
    PAYMENTS,
    model::{LATENCY, ScriptedModel},
};

fn squad(model: &ScriptedModel) -> Builder {
    SquadAgent::builtin().model_backend(Arc::new(model.clone()))
}

#[tokio::test(start_paused = true)]
async fn a_run_gives_its_verdict_and_traces_each_specialist() {
    let (model, started) = (ScriptedModel::agreeable(), Arc::new(Mutex::new(0)));
    let counter = started.clone();
    let squad = squad(&model)
        .on_trace(move |event| {
            *counter.lock().unwrap() += usize::from(event.kind == TraceKind::SubagentStarted)
        })
        .build()
        .unwrap();
    let response = squad.run(PAYMENTS, &squad.create_session()).await.unwrap();
    assert_eq!(response.verdict, Some(Verdict::Go));
    assert_eq!(*started.lock().unwrap(), model.steps().len());
}

#[tokio::test(start_paused = true)]
async fn a_session_remembers_and_another_does_not() {
    let model = ScriptedModel::agreeable();
    let squad = squad(&model).build().unwrap();
    let recalls = async |session| {
        squad.run("Research the risks of it", session).await.unwrap();
        model.asked().last().unwrap().call.user.contains("zebra")
    };
    let (session, other) = (squad.create_session(), squad.create_session());
    squad.run("Research the zebra cache", &session).await.unwrap();
    assert!(recalls(&session).await);
    assert!(!recalls(&other).await);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_stream_cancels_the_run() {
    let model = ScriptedModel::agreeable();
    let squad = squad(&model).build().unwrap();
    let mut updates = squad.run_streaming(PAYMENTS, &squad.create_session());
    updates.next().await.unwrap().unwrap();
    drop(updates);
    tokio::time::sleep(LATENCY * 60).await;
    assert!(model.steps().len() <= 2, "{:?}", model.steps());
}

#[test]
fn a_token_never_prints() {
    let squad = SquadAgent::builtin()
        .model("http://127.0.0.1:9/v1", "small")
        .token("hunter2")
        .setting("SQUAD_MCP_PRICE_INPUT_PER_MTOK", "1")
        .setting("SQUAD_MCP_PRICE_OUTPUT_PER_MTOK", "1");
    assert!(!format!("{:?}", squad.build().unwrap()).contains("hunter2"));
}

#[test]
fn a_connection_string_is_decoded_and_its_secrets_never_show() {
    let options: SquadOptions =
        " SQUAD://localhost?TeamRoot=%2Fteams%2Fcaf%C3%A9&cliArgs=-a;-b&env=API_TOKEN=hunter2;LANG=en "
            .parse()
            .unwrap();
    assert_eq!(options.team_root, Some("/teams/café".into()));
    assert_eq!(options.cli_args, ["-a", "-b"]);
    assert_eq!(options.environment["API_TOKEN"], "hunter2");
    assert!(!format!("{options} {options:?} {}", serde_json::json!(options)).contains("hunter2"));
    assert_eq!("/teams/a".parse::<SquadOptions>().unwrap().team_root, Some("/teams/a".into()));
    assert!(" ".parse::<SquadOptions>().is_err());
}

#[test]
fn the_configure_hook_cannot_change_where_requests_go() {
    let model = ScriptedModel::agreeable();
    assert!(squad(&model).team_root("/no/such/team").build().is_err());
    squad(&model)
        .configure_client(|options| options.team_root = Some("/no/such/team".into()))
        .build()
        .unwrap();
}

#[test]
fn the_registry_finds_a_team_in_any_case_and_lists_the_others() {
    let mut registry = SquadRegistry::default();
    registry.insert("Billing", squad(&ScriptedModel::agreeable()).name("Accounts").build().unwrap());
    assert_eq!(registry.get("BILLING").unwrap().name(), "Accounts");
    assert!(registry.get("sales").unwrap_err().message.ends_with("the teams are: billing"));
}

#[tokio::test(start_paused = true)]
async fn a_session_set_to_convene_the_council_does_so_on_a_follow_up_too() {
    let model = ScriptedModel::agreeable();
    let squad = squad(&model).configure_session(|session| session.council = true).build().unwrap();
    let session = squad.create_session();
    for text in ["Research the zebra cache", "go on"] {
        assert_eq!(squad.run(text, &session).await.unwrap().verdict, Some(Verdict::Go), "{text}");
    }
}
