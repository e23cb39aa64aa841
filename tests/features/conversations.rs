//! The tool set `conversation`, over MCP and at `POST /query`.

use futures::future::join_all;
use serde_json::{Value, json};

use super::support::{
    assert_in_order, assert_lacks, data_in, instructions_in, open_to_any_tenant, operator, outsider,
    requester, write_files,
};
use crate::harness::{
    PAYMENTS, assert_has,
    issuer::{Issuer, TENANT, token},
    json::{assert_includes, pluck},
    loopback::{Loopback, streamed},
    process::{Program, Running},
    product::{Api, Reply},
};

const INVOICE: &str = "Why is the March invoice so high?";
const INTERNAL_TOKEN: &str = "internal-token-0123456789abcdef0123";
const INTERNAL: &[(&str, &str)] = &[("x-internal-token", INTERNAL_TOKEN)];
const SPECIALISTS: &[(&str, &str)] = &[
    ("agents/billing/agent.yaml", "name: billing\nrouting_keywords: [invoice, refund]\n"),
    ("agents/billing/prompt.md", "You are the billing specialist."),
    ("agents/network/agent.yaml", "name: network\nrouting_keywords: [latency, firewall]\n"),
    ("agents/network/prompt.md", "You are the network specialist."),
];

/// A server with two specialists, whose model numbers its answers.
struct Squad {
    server: Running,
    program: Program,
    model: Loopback,
    _issuer: Issuer,
}

impl Squad {
    async fn start(settings: &[(&str, &str)]) -> Self {
        let issuer = Issuer::start().await;
        let model = Loopback::start(|_, count| streamed(&format!("Answer {}.", count + 1))).await;
        let program = open_to_any_tenant(&issuer).with_model(&model);
        let cast = write_files(&program.folder().join("specialists"), SPECIALISTS);
        let state = program.folder().join("state");
        let program = program
            .with(&[
                ("TOOLSETS", "conversation"),
                ("CAST_DIR", cast.as_str()),
                ("RUN_STATE_DIR", state.to_str().unwrap()),
            ])
            .with(settings);
        let server = program.serve().await;
        Self { server, program, model, _issuer: issuer }
    }

    async fn ask_as(&self, token: &str, body: Value) -> Value {
        let reply = self.server.post(token, "/query", body).await;
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.json
    }

    async fn ask(&self, question: &str) -> Value {
        self.ask_as(&requester(), json!({ "question": question })).await
    }

    async fn query_with(&self, headers: &[(&str, &str)]) -> Reply {
        self.server.send("POST", "/query", headers, json!({ "question": INVOICE }).to_string()).await
    }
}

/// The numbers of the model's earlier answers that `prompt` holds.
fn answers_in(prompt: &str) -> Vec<u32> {
    prompt.split("Answer ").skip(1).filter_map(|rest| rest.chars().next()?.to_digit(10)).collect()
}

#[tokio::test]
async fn the_tool_and_query_share_a_conversation_and_each_specialist_sees_only_their_part() {
    let squad = Squad::start(&[]).await;
    let caller = requester();
    assert_eq!(squad.server.tool_names(&caller).await, ["query_agent_squad"]);

    let first = squad.server.call(&caller, "query_agent_squad", json!({ "question": INVOICE })).await;
    assert_includes(
        &first.data,
        json!({ "agent": "billing", "response": "Answer 1.", "session_id": "kiro-kiro-user" }),
    );
    assert_has(&first.text, &["Answer 1."]);

    let second = squad.ask("Tell me more").await;
    assert_includes(&second, json!({ "agent": "billing", "response": "Answer 2.", "confidence": 0.95 }));

    let question = json!({ "question": "Does the firewall add latency?" });
    let third = squad.server.call(&caller, "query_agent_squad", question).await;
    assert!(!third.is_error, "{}", third.text);
    assert_includes(&third.data, json!({ "agent": "network", "response": "Answer 3.", "confidence": 0.9 }));

    let calls = squad.model.received();
    assert_has(instructions_in(&calls[0]), &["You are the billing specialist."]);
    assert_has(data_in(&calls[0]), &[INVOICE]);
    assert_in_order(&data_in(&calls[1]), &["March invoice", "Answer 1."]);
    assert_has(instructions_in(&calls[2]), &["You are the network specialist."]);
    assert_lacks(&data_in(&calls[2]), &["March invoice", "Answer 1", "Answer 2"]);
}

#[tokio::test]
async fn a_follow_up_finds_its_specialist_and_history_after_a_restart_and_nobody_else_does() {
    let mut squad = Squad::start(&[]).await;
    squad.ask_as(&requester(), json!({ "question": INVOICE, "user_id": "ada", "session_id": "march" })).await;
    squad.server.child.kill().await.unwrap();
    squad.server = squad.program.serve().await;

    let follow_up =
        |user: &str, session: &str| json!({ "question": "Why?", "user_id": user, "session_id": session });
    for (caller, body) in [
        (requester(), follow_up("ada", "april")),
        (requester(), follow_up("grace", "march")),
        (token(json!({ "oid": "colleague" })), follow_up("ada", "march")),
        (outsider("Squad.Query"), follow_up("ada", "march")),
    ] {
        let answer = squad.ask_as(&caller, body).await;
        assert_includes(&answer, json!({ "agent": "supervisor", "confidence": 0 }));
    }
    assert_eq!(squad.model.received().len(), 1);

    let answer = squad.ask_as(&requester(), follow_up("ada", "march")).await;
    assert_includes(&answer, json!({ "agent": "billing", "response": "Answer 2.", "session_id": "march" }));
    let calls = squad.model.received();
    assert_has(instructions_in(&calls[1]), &["You are the billing specialist."]);
    assert_in_order(&data_in(&calls[1]), &["March invoice", "Answer 1."]);
}

#[tokio::test]
async fn questions_sent_at_once_take_turns_so_none_is_lost() {
    let squad = Squad::start(&[]).await;
    let questions = ["first", "second", "third"].map(|which| format!("Where is the {which} invoice?"));
    join_all(questions.iter().map(|question| squad.ask(question))).await;
    let calls = squad.model.received();
    let histories: Vec<Vec<u32>> = calls.iter().map(|call| answers_in(&data_in(call))).collect();
    assert_eq!(json!(histories), json!([[], [1], [1, 2]]));
}

#[tokio::test]
async fn the_built_in_cast_answers_too() {
    let squad = Squad::start(&[("CAST_DIR", "")]).await;
    let first = squad.ask("Explain the architecture of the system.").await;
    assert_has(first["agent"].as_str().unwrap(), &["Architect"]);
    assert_eq!(first["response"], "Answer 1.");
    let second = squad.ask("Go on.").await;
    assert_includes(&second, json!({ "agent": first["agent"], "response": "Answer 2." }));
}

#[tokio::test]
async fn query_needs_a_token_with_its_scope_and_a_question() {
    let squad = Squad::start(&[]).await;
    assert_eq!(squad.query_with(&[]).await.status, 401);
    assert_eq!(squad.query_with(INTERNAL).await.status, 401, "no internal token is set up");
    let researcher = token(json!({ "scp": "Squad.Research" }));
    assert_eq!(squad.server.post(&researcher, "/query", json!({ "question": INVOICE })).await.status, 403);
    for body in [
        json!({}),
        json!({ "question": " " }),
        json!({ "question": 7 }),
        json!({ "question": INVOICE, "session_id": "x".repeat(257) }),
    ] {
        assert_eq!(squad.server.post(&requester(), "/query", body.clone()).await.status, 400, "{body}");
    }
    assert!(squad.model.received().is_empty());
}

#[tokio::test]
async fn query_is_not_there_without_its_tool_set() {
    let squad = Squad::start(&[("TOOLSETS", "squad")]).await;
    assert_eq!(squad.server.post(&requester(), "/query", json!({ "question": INVOICE })).await.status, 404);
}

#[tokio::test]
async fn the_internal_token_opens_query_and_a_wrong_one_is_refused() {
    let squad = Squad::start(&[("INTERNAL_API_TOKEN", INTERNAL_TOKEN)]).await;
    let shorter = &INTERNAL_TOKEN[..INTERNAL_TOKEN.len() - 1];
    let longer = format!("{INTERNAL_TOKEN}4");
    for wrong in ["", "wrong", shorter, longer.as_str()] {
        assert_eq!(squad.query_with(&[("x-internal-token", wrong)]).await.status, 401, "{wrong:?}");
    }
    let bearer = format!("Bearer {}", requester());
    let both = [("authorization", bearer.as_str()), ("x-internal-token", "wrong")];
    assert_eq!(squad.query_with(&both).await.status, 401);
    assert!(squad.model.received().is_empty());

    let reply = squad.query_with(INTERNAL).await;
    assert_eq!(reply.status, 200, "{}", reply.text());
    assert_includes(&reply.json, json!({ "agent": "billing", "response": "Answer 1." }));
    assert_lacks(&squad.server.printed(), &[INTERNAL_TOKEN]);
}

#[tokio::test]
async fn the_internal_token_can_never_use_admin_whatever_scopes_it_is_given() {
    let squad = Squad::start(&[
        ("INTERNAL_API_TOKEN", INTERNAL_TOKEN),
        ("CAST_DIR", ""),
        ("TOOLSETS", "squad,conversation"),
        ("INTERNAL_TOKEN_TENANT", TENANT),
        ("INTERNAL_TOKEN_SCOPES", "Squad.Query,Squad.Run,Squad.Operate"),
    ])
    .await;
    let server = &squad.server;
    let run = server.call(&requester(), "squad_run", json!({ "request": PAYMENTS })).await.run_id();
    for verb in ["approve", "reject", "cancel", "retry"] {
        let body = json!({ "runId": run }).to_string();
        let reply = server.send("POST", &format!("/admin/{verb}"), INTERNAL, body).await;
        assert_eq!(reply.status, 403, "{verb}");
    }
    let one_run = format!("runs/{run}");
    for path in ["runs", one_run.as_str(), "spend", "audit"] {
        let reply = server.send("GET", &format!("/admin/{path}"), INTERNAL, String::new()).await;
        assert_eq!(reply.status, 403, "{path}");
    }
    let listed = server.get(&operator(), "/admin/runs").await.json;
    assert_eq!(pluck(&listed["runs"], "outcome"), json!(["held"]));
}
