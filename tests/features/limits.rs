//! Input past a limit of docs/limits.md gets a refusal that names the limit.

use std::{
    convert::Infallible,
    fs::{self, File},
    path::PathBuf,
};

use axum::{
    body::{Body, Bytes},
    http::header,
    response::IntoResponse,
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::harness::{
    assert_has,
    editor::Editor,
    loopback::{Loopback, delta},
    process::Program,
    product::Api,
};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const TOO_HIGH: u64 = 1 << 53;

fn text(bytes: usize) -> String {
    "word ".repeat(bytes.div_ceil(5))
}

fn merged(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("not an object") };
    base.as_object_mut().unwrap().extend(more);
    base
}

/// Makes the folders that `path` needs.
fn place(program: &Program, path: &str) -> PathBuf {
    let path = program.folder().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    path
}

/// Larger than any file may be. It is sparse, so it takes no room on disk.
fn write_huge(program: &Program, path: &str) {
    File::create(place(program, path)).unwrap().set_len(64 << 20).unwrap();
}

fn alias_bomb() -> String {
    let mut lines = vec![format!("a0: &a0 [{}]", text(100))];
    lines.extend((0..30).map(|at| format!("a{next}: &a{next} [*a{at}, *a{at}, *a{at}]", next = at + 1)));
    lines.push("slides: *a30".to_owned());
    lines.join("\n")
}

/// What a command prints as it fails.
async fn failure(program: &Program, arguments: &[&str]) -> String {
    let output = program.run(arguments).await;
    let printed = format!("{}{}", output.stdout, output.stderr);
    assert!(matches!(output.code, 1 | 2), "{arguments:?} ended with {}: {printed}", output.code);
    printed
}

async fn editor(program: &Program) -> Editor {
    program.editor(&["--toolsets", "squad,workflow,team,conversation"]).await
}

async fn assert_refused(editor: &Editor, tool: &str, arguments: Value, words: &str) {
    let result = editor.call(tool, arguments).await;
    assert!(result.is_error, "{tool} was not refused with {words:?}");
    assert_has(result.data["error"]["message"].as_str().unwrap(), &[words]);
}

async fn new_team(editor: &Editor, name: &str) -> Value {
    let created = editor.data("team_create", json!({ "name": name, "lead_agent_id": "ada" })).await;
    created["team"]["id"].clone()
}

#[tokio::test]
async fn an_http_request_past_a_limit_is_refused() {
    let program = Program::new();
    let mut server = program.serve().await;
    let token = server.word_after("keep it from the client: ").await;
    let bearer = format!("Bearer {token}");
    let params = format!("{}{}", "[".repeat(400_000), "]".repeat(400_000));
    let nested = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let comment = json!({ "runId": Uuid::new_v4().to_string(), "comment": text(900 * KIB) });
    for (method, path, body, status, words) in [
        ("POST", "/mcp", nested, 400, "-32700"),
        ("GET", "/admin/runs?limit=1000000000", String::new(), 400, "from 1 to 200"),
        ("POST", "/admin/cancel", comment.to_string(), 400, "at most 4000 bytes"),
        // Only just over, so that the client has sent it all before the server hangs up.
        ("POST", "/mcp", text(1_000_001), 413, "at most 1000000 bytes"),
    ] {
        let reply = server.send(method, path, &[("authorization", bearer.as_str())], body).await;
        assert_eq!(reply.status, status, "{path}: {}", reply.text());
        assert_has(reply.text(), &[words]);
    }
}

#[tokio::test]
async fn a_message_on_stdio_that_is_too_long_or_too_deep_is_refused() {
    let initialize = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize" });
    let input = format!("{initialize}\n{}\n{}\n", text(8 * MIB), "[".repeat(3 * MIB));
    let output = Program::new().run_with_input(&[], &input).await.ok();
    let errors: Vec<&str> = output.stdout.lines().filter(|line| line.contains("\"error\":")).collect();
    assert_eq!(errors.len(), 2, "{}", output.stdout);
    assert_has(errors[0], &["-32600", "at most 4194304 bytes"]);
    assert_has(errors[1], &["-32700"]);
}

#[tokio::test]
async fn an_argument_or_a_file_of_a_command_past_its_limit_is_refused() {
    let program = Program::new();
    let tenant = "t".repeat(129);
    write_huge(&program, "huge");
    for (arguments, words) in [
        (vec!["runs", "list", "--tenant", tenant.as_str()], "1 to 128 bytes"),
        (vec!["run", "Plan it", "--context-file", "huge"], "limit of 1000000 bytes"),
        (vec!["render", "huge", "-o", "deck.pptx"], "limit of 16777216 bytes"),
        (vec!["store", "import", "huge"], "line 1 is over the limit of 50331648 bytes"),
    ] {
        assert_has(failure(&program, &arguments).await, &[words]);
    }
}

#[tokio::test]
async fn text_for_a_run_or_a_conversation_past_its_limit_is_refused() {
    let program = Program::new();
    let editor = editor(&program).await;
    let long = text(3 * MIB);
    let run = editor.call("squad_run", json!({ "request": "Plan it", "enforce": true })).await.run_id();
    let step = |more: Value| merged(json!({ "runId": run, "step": "researcher", "output": "Done" }), more);
    for (tool, arguments, words) in [
        ("squad_run", json!({ "request": long }), "the limit is 1000000"),
        ("squad_continue", step(json!({ "feedback": long })), "at most 4000 bytes"),
        ("squad_continue", step(json!({ "output": long })), "at most 262144 bytes"),
        ("query_agent_squad", json!({ "question": long }), "the limit is 1000000"),
        ("query_agent_squad", json!({ "question": "Why?", "session_id": long }), "at most 256 bytes"),
    ] {
        assert_refused(&editor, tool, arguments, words).await;
    }
}

#[tokio::test]
async fn one_unfinished_enforced_run_too_many_is_refused() {
    let program = Program::new();
    let editor = editor(&program).await;
    let arguments = json!({ "request": "Plan it", "enforce": true });
    for _ in 0..100 {
        editor.data("squad_run", arguments.clone()).await;
    }
    assert_refused(&editor, "squad_run", arguments, "has 100 runs waiting").await;
}

#[tokio::test]
async fn a_ballot_that_repeats_one_line_up_to_its_limit_is_asked_for_again() {
    let program = Program::new();
    let editor = editor(&program).await;
    let arguments = json!({ "request": "Plan it", "council": true, "enforce": true });
    let run = editor.call("squad_run", arguments).await.run_id();
    for step in ["researcher", "lead"] {
        editor.data("squad_continue", json!({ "runId": run, "step": step, "output": "Done." })).await;
    }
    let ballot = "| Verdict | Risk |\n".repeat(13_000);
    let result =
        editor.call("squad_continue", json!({ "runId": run, "step": "security", "output": ballot })).await;
    let due = result.data["dueSteps"].as_array().unwrap();
    let security = due.iter().find(|step| step["role"] == "security").unwrap();
    assert_has(security["answerFormat"].as_str().unwrap(), &["could not be read"]);
}

/// Asks a model that sends `piece` for as long as it is read.
async fn failure_with_endless_model(content_type: &'static str, piece: String) -> String {
    let piece = Bytes::from(piece);
    let model = Loopback::start(move |_, _| {
        let pieces = futures::stream::repeat(Ok::<Bytes, Infallible>(piece.clone()));
        ([(header::CONTENT_TYPE, content_type)], Body::from_stream(pieces)).into_response()
    })
    .await;
    // A lower output limit would cut the stream off first.
    let program = Program::new().with_model(&model).with(&[("MODEL_MAX_OUTPUT_TOKENS", "1000000")]);
    failure(&program, &["run", "--tool", "plan", "Plan it"]).await
}

#[tokio::test]
async fn a_model_that_never_stops_is_cut_off() {
    let event = format!("data: {}\n\n", delta(&text(8 * KIB)));
    let unended_line = format!("data: {}", text(64 * KIB));
    for (content_type, piece, words) in [
        ("text/event-stream", event, "limit of 4194304 bytes"),
        ("application/json", text(64 * KIB), "limit of 67108864 bytes"),
        ("text/event-stream", unended_line, "limit of 67108864 bytes"),
    ] {
        assert_has(failure_with_endless_model(content_type, piece).await, &[words]);
    }
}

/// The rest of the line of `printed` that holds `start`.
#[track_caller]
fn line_after<'a>(printed: &'a str, start: &str) -> &'a str {
    assert_has(printed, &[start]);
    let (_, rest) = printed.split_once(start).unwrap();
    rest.lines().next().unwrap_or_default()
}

#[tokio::test]
async fn a_file_of_a_cast_past_its_limit_is_named() {
    for (path, start, words) in [
        ("cast/agents/large.agent.md", "large.agent.md: skipped: ", "limit of 1048576 bytes"),
        (
            "cast/instructions/squad/squad-routing.instructions.md",
            "routing.instructions.md: ",
            "limit of 1048576 bytes",
        ),
        ("cast/cast.lock", "cast.lock: ", "limit of 16777216 bytes"),
    ] {
        let program = Program::new();
        program.run(&["cast", "export", "cast"]).await.ok();
        write_huge(&program, path);
        let output = program.run(&["cast", "check", "cast"]).await;
        assert!(matches!(output.code, 0..=2), "{path}: {}", output.stderr);
        let printed = format!("{}{}", output.stdout, output.stderr);
        assert_has(line_after(&printed, start), &[words]);
    }
}

#[tokio::test]
async fn an_agent_yaml_that_is_too_large_too_aliased_or_too_deep_is_skipped() {
    const PATH: &str = "agents/ops/agent.yaml";
    const CHECK: &[&str] = &["cast", "check", "."];
    let program = Program::new();
    write_huge(&program, PATH);
    assert_has(failure(&program, CHECK).await, &["limit of 1048576 bytes"]);

    // The YAML parser words these, so any of several words will do.
    for (content, words) in [
        (alias_bomb(), ["alias", "budget", "limit"]),
        (format!("a: {}", "[".repeat(500_000)), ["depth", "recursion", "limit"]),
    ] {
        fs::write(place(&program, PATH), content).unwrap();
        let printed = failure(&program, CHECK).await;
        let reason = line_after(&printed, "agent.yaml: skipped: ").to_lowercase();
        assert!(words.into_iter().any(|word| reason.contains(word)), "{reason}");
    }
}

#[tokio::test]
async fn input_for_a_workflow_past_its_limit_is_refused() {
    let program = Program::new();
    let editor = editor(&program).await;
    let long = text(3 * MIB);
    let started = editor.data("start_workflow", json!({ "prompt": "Fix auth" })).await;
    let id = &started["workflowId"];
    let submission = |result: Value| json!({ "workflowId": id, "taskId": "T1", "result": result });
    let nested = (0..100).fold(json!(1), |inner, _| json!({ "a": inner }));
    let context = json!({ "notes": long });
    for (tool, arguments, words) in [
        ("start_workflow", json!({ "prompt": long }), "1 to 20000 characters"),
        (
            "start_workflow",
            json!({ "prompt": "Fix auth", "projectContext": context }),
            "at most 262144 bytes",
        ),
        ("diagnose_error", json!({ "errorText": long }), "at most 262144 bytes"),
        ("submit_task_result", submission(json!({ "lines": vec![0; 500_000] })), "at most 262144 bytes"),
        ("submit_task_result", submission(nested), "nested 64 deep"),
    ] {
        assert_refused(&editor, tool, arguments, words).await;
    }

    let findings = json!({
        "evidence": "A trace",
        "likelyCause": "Expiry",
        "confidence": "high",
        "recommendedNextStep": "Refresh it",
    });
    editor.data("submit_task_result", submission(findings)).await;
    editor.data("review_task_result", json!({ "workflowId": id, "taskId": "T1" })).await;
    let approach = json!({ "workflowId": id, "selectedApproach": long });
    assert_refused(&editor, "expand_workflow_after_discovery", approach, "at most 4000 bytes").await;
}

#[tokio::test]
async fn input_for_a_team_past_its_limit_is_refused() {
    let program = Program::new();
    let editor = editor(&program).await;
    let long = text(3 * MIB);
    let agents: Vec<String> = (0..200_000).map(|number| format!("agent{number}")).collect();
    let id = new_team(&editor, "crew").await;
    let team = |more: Value| merged(json!({ "name": "another", "lead_agent_id": "ada" }), more);
    let member = |more: Value| merged(json!({ "team_id": id, "agent_id": "bob" }), more);
    let post = |more: Value| merged(json!({ "team_id": id, "sender": "ada", "body": "Hello" }), more);
    let inbox = |more: Value| merged(json!({ "team_id": id, "agent_id": "ada" }), more);
    for (tool, arguments, words) in [
        ("team_create", team(json!({ "member_agent_ids": agents })), "at most 200 members"),
        ("team_create", team(json!({ "name": long })), "at most 200 characters"),
        ("team_create", team(json!({ "description": long })), "at most 4000 characters"),
        ("member_add", member(json!({ "agent_id": "a".repeat(3 * MIB) })), "1 to 64 letters"),
        ("member_add", member(json!({ "role_label": long })), "at most 200 characters"),
        ("member_add", member(json!({ "skills": vec!["rust"; 200_000] })), "at most 100 `skills`"),
        ("member_add", member(json!({ "skills": [long] })), "at most 4000 characters"),
        ("room_post_message", post(json!({ "body": long })), "at most 65536 bytes"),
        ("room_post_message", post(json!({ "subject": long })), "at most 200 characters"),
        ("room_post_message", post(json!({ "mentions": agents })), "at most 1000 mentions"),
        ("room_post_message", post(json!({ "ttl_ms": TOO_HIGH })), "from 1 to 604800000"),
        ("room_read_messages", json!({ "team_id": id, "limit": TOO_HIGH }), "from 1 to 500"),
        ("inbox_peek", inbox(json!({ "wait_ms": TOO_HIGH })), "from 0 to 30000"),
        ("inbox_ack", inbox(json!({ "message_ids": vec!["msg"; 200_000] })), "1 to 500 ids"),
    ] {
        assert_refused(&editor, tool, arguments, words).await;
    }
}

#[tokio::test]
async fn too_many_teams_are_refused_in_one_ack_and_in_all() {
    let program = Program::new();
    let editor = editor(&program).await;
    let mut teams = Vec::new();
    for number in 0..500 {
        teams.push(new_team(&editor, &format!("crew {number}")).await);
    }
    let another = json!({ "name": "crew", "lead_agent_id": "ada" });
    assert_refused(&editor, "team_create", another, "500 active teams").await;

    let mut messages = Vec::new();
    for team in teams.iter().take(33) {
        let post = json!({ "team_id": team, "sender": "user", "body": "Hello" });
        let posted = editor.data("room_post_message", post).await;
        messages.push(posted["message"]["id"].clone());
    }
    let ack = json!({ "agent_id": "ada", "message_ids": messages });
    assert_refused(&editor, "inbox_ack", ack, "at most 32 teams").await;
}

async fn assert_deck_refused(content: &str, style: &Value, words: &str) {
    let program = Program::new();
    fs::write(program.folder().join("deck.yaml"), content).unwrap();
    fs::write(program.folder().join("style.yaml"), style.to_string()).unwrap();
    let printed =
        failure(&program, &["render", "deck.yaml", "--style", "style.yaml", "-o", "deck.pptx"]).await;
    assert_has(printed, &[words]);
}

fn placed(fields: Value) -> Value {
    merged(json!({ "left": 1, "top": 1, "width": 4, "height": 2 }), fields)
}

#[tokio::test]
async fn a_deck_past_a_limit_is_refused() {
    let ampersands = placed(json!({ "text": "&".repeat(MIB) }));
    let repeated = format!("slides:\n- &s {{elements: [{ampersands}]}}\n{}", "- *s\n".repeat(21));
    for (content, words) in [
        (text(12 * MIB), "limit of 8388608 bytes"),
        (alias_bomb(), "25165824 bytes once its aliases"),
        (format!("slides:\n{}x", "- ".repeat(MIB)), "limit of 64 levels"),
        (format!("slides:\n{}", "- title: One\n".repeat(100_000)), "limit of 2000 items"),
        (repeated, "deck over the limit of 100663296 bytes"),
    ] {
        assert_deck_refused(&content, &json!({}), words).await;
    }
}

#[tokio::test]
async fn a_style_past_a_limit_is_refused() {
    for (style, words) in [
        (json!({ "dimensions": { "width_inches": 57 } }), "from 1 to 56"),
        (json!({ "metadata": { "title": text(MIB) } }), "limit of 255 characters"),
    ] {
        assert_deck_refused("slides: [{title: One}]", &style, words).await;
    }
}

#[tokio::test]
async fn an_element_of_a_slide_past_a_limit_is_refused() {
    let groups = (0..26).fold(placed(json!({})), |inner, _| json!({ "type": "group", "elements": [inner] }));
    let chart = |series: usize, points: usize| {
        let one = json!({ "values": vec![1; points] });
        json!({ "type": "chart", "categories": vec!["a"; points], "series": vec![one; series] })
    };
    let stops = vec![json!({ "position": 0, "color": "#000" }); 20_000];
    for (element, words) in [
        (groups, "limit of 20"),
        (json!({ "type": "table", "rows": vec![["a"]; 50_000] }), "limit of 1000 items"),
        (json!({ "type": "table", "rows": [vec!["a"; 50_000]] }), "limit of 75 items"),
        (chart(20_000, 1), "limit of 255 items"),
        (chart(200, 1_000), "limit of 50000 points"),
        (json!({ "type": "shape", "fill": { "type": "gradient", "stops": stops } }), "limit of 100 items"),
        (json!({ "type": "arrow_flow", "items": vec!["a"; 50_000] }), "limit of 100 items"),
        (json!({ "text": "a", "level": 9 }), "from 0 to 8"),
        (json!({ "left": 1e300 }), "from -1000 to 1000"),
        (json!({ "text": "a", "font_size": 1e300 }), "from 1 to 4000"),
        (json!({ "text": "a", "font": text(MIB) }), "limit of 100 bytes"),
        (json!({ "text": "a\n".repeat(MIB) }), "slide over the limit of 8388608 bytes"),
    ] {
        let content = json!({ "slides": [{ "elements": [placed(element)] }] });
        assert_deck_refused(&content.to_string(), &json!({}), words).await;
    }
}
