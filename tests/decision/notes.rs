//! Notes, automatic memory and history, as agents made for hve-squad-mcp use them.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::support::*;
use crate::{
    features::support::{assert_lacks, write_files},
    harness::{
        assert_has,
        json::{assert_includes, pluck},
        process::Program,
        product::*,
    },
};

const ON: (&str, &str) = ("ENABLE_MEMORY", "true");
const ALL_ON: [(&str, &str); 3] = [ON, ("MEMORY_AUTO_ENABLED", "true"), ("ENABLE_ARTIFACTS", "true")];

fn note(path: &str, content: &str) -> Value {
    json!({ "project": "shop", "path": path, "content": content })
}

async fn read(product: &Product, token: &str, path: &str) -> ToolResult {
    product.call(token, "squad_memory_read", json!({ "project": "shop", "path": path })).await
}

#[tokio::test(start_paused = true)]
async fn a_tenant_shares_its_notes_and_a_stale_etag_writes_nothing() {
    let product = Product::new(&council(), &[ON]);
    let write = async |content: &str, etag: &Value| {
        let arguments = json!({ "project": "shop", "path": "state", "content": content, "expectedEtag": etag, "target": "wiki" });
        product.call(REQUESTER, "squad_memory_write", arguments).await
    };
    assert_includes(
        &write("Early", &json!("1")).await.data,
        json!({ "conflict": true, "currentEtag": null }),
    );
    let first = write("One\r\n", &Value::Null).await;
    assert_eq!(serde_json::from_str::<Value>(&first.text).unwrap(), first.data);
    let stored = json!({ "project": "shop", "path": "state", "content": "One\r\n", "etag": first.data["etag"], "updatedAt": 1_773_133_200_000_u64 });
    assert_eq!(read(&product, COLLEAGUE, "state").await.data, stored);

    let second = write("", &first.data["etag"]).await.data;
    let stale = write("Three", &first.data["etag"]).await;
    assert_includes(
        &stale.data,
        json!({ "error": { "code": "memory_conflict" }, "conflict": true, "currentEtag": second["etag"] }),
    );
    assert!(stale.is_error && read(&product, REQUESTER, "state").await.data["content"] == "");
    assert_eq!(read(&product, OUTSIDER, "state").await.outcome(), "memory_not_found");
    let unscoped = json!({ "name": "squad_memory_read", "arguments": {} });
    assert_eq!(product.rpc(PLANNER, "tools/call", unscoped).await.status, 403);
    assert!(
        !Product::new(&council(), &[]).tool_names(REQUESTER).await.iter().any(|name| name.contains("memory"))
    );
}

#[tokio::test]
async fn writers_on_two_replicas_lose_no_update() {
    let product = Product::new(&council(), &[ON]);
    let other = product.replica(&[ON], |_| {});
    product.call(REQUESTER, "squad_memory_write", note("count", "")).await;
    let append = async |replica: &Product| loop {
        let current = read(replica, REQUESTER, "count").await.data;
        let mut next = note("count", &format!("{}x", current["content"].as_str().unwrap()));
        next["expectedEtag"] = current["etag"].clone();
        if !replica.call(REQUESTER, "squad_memory_write", next).await.is_error {
            break;
        }
    };
    futures::future::join_all([&product, &other].repeat(5).into_iter().map(append)).await;
    assert_eq!(read(&product, REQUESTER, "count").await.data["content"], "x".repeat(10));
}

#[tokio::test]
async fn sync_goes_on_past_a_bad_item_and_limits_are_named() {
    let product = Product::new(&council(), &[ON]);
    let items = json!([
        { "path": "history/lead", "content": "Planned" },
        { "path": "history/lead", "content": "Stale", "expectedEtag": "old" },
        { "path": "../secrets", "content": "x" },
        { "path": "history/lead", "content": "Unguarded", "expected_etag": "old" },
        7,
        { "path": "repo-memory/build", "content": "Use make", "expectedEtag": "" },
    ]);
    for items in [items.clone(), items.to_string().into()] {
        let results = product
            .call(REQUESTER, "squad_memory_sync", json!({ "project": "shop", "items": items }))
            .await
            .data["results"]
            .take();
        assert_eq!(pluck(&results, "ok"), json!([true, false, false, false, false, true]));
        assert_eq!(pluck(&results, "conflict"), json!([null, true, null, null, null, null]));
    }
    assert_eq!(read(&product, REQUESTER, "history/lead").await.data["content"], "Planned");
    for (tool, arguments, cause) in [
        ("squad_memory_sync", json!({ "project": "shop", "items": vec![json!({}); 101] }), "at most 100"),
        ("squad_memory_write", note("big", &"x".repeat(500_001)), "at most 500000"),
        ("squad_memory_write", note("a//b", "x"), "`path`"),
        ("squad_memory_write", json!({ "project": "My Shop", "path": "a", "content": "x" }), "`project`"),
        ("squad_memory_write", json!({ "project": "shop", "path": "a" }), "`content`"),
    ] {
        let refusal = product.call(REQUESTER, tool, arguments).await;
        assert!(refusal.is_error && refusal.text.contains(cause), "{}", refusal.text);
    }
}

#[tokio::test]
async fn notes_are_resources_for_those_with_the_scope() {
    let product = Product::new(&council(), &[ON]);
    product.call(REQUESTER, "squad_memory_write", note("history/lead", "Planned")).await;
    let uri = "squad-memory://shop/history/lead";
    let list = async |token| {
        product.rpc(token, "resources/list", json!({})).await.json["result"]["resources"].take()
    };
    let get = async |token, uri: &str| product.rpc(token, "resources/read", json!({ "uri": uri })).await.json;
    assert_eq!(
        list(COLLEAGUE).await,
        json!([{ "uri": uri, "name": "shop/history/lead", "mimeType": "text/markdown" }])
    );
    assert_eq!(get(COLLEAGUE, uri).await["result"]["contents"][0]["text"], "Planned");
    assert_eq!((list(OUTSIDER).await, list(PLANNER).await), (json!([]), json!([])));
    assert!(get(PLANNER, uri).await["error"].is_object());
    let foreign = get(OUTSIDER, uri).await;
    assert_eq!(foreign["error"]["code"], -32602);
    for uri in ["squad-memory://shop/none", "squad-memory://shop/../x", "squad://persona/lead"] {
        assert_eq!(get(REQUESTER, uri).await, foreign);
    }
    let templates = product.rpc(REQUESTER, "resources/templates/list", json!({})).await;
    assert_has(
        templates.text(),
        &["squad-memory://{project}/history/{agent}", "squad-memory://{project}/repo-memory/{name}"],
    );
}

#[tokio::test]
async fn on_stdio_a_folder_turns_notes_on_a_subscriber_is_told_and_a_charter_shows_their_ends() {
    let server = Program::new().with(&[("MEMORY_DIR", "memory")]);
    let uri = "squad-memory://shop/decisions";
    let decisions = Vec::from_iter((1..=6).map(|number| format!("Decision {number}"))).join("\n\n");
    let items = json!([{ "path": "decisions", "content": decisions }, { "path": "history/lead", "content": "Before\nLatest" }]);
    let mut child = server.command(&[]).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut heard = String::new();
    let requests = [
        ("initialize", json!({})),
        ("resources/subscribe", json!({ "uri": uri })),
        (
            "tools/call",
            json!({ "name": "squad_memory_sync", "arguments": { "project": "shop", "items": items } }),
        ),
        ("resources/unsubscribe", json!({ "uri": uri })),
        (
            "tools/call",
            json!({ "name": "squad_memory_sync", "arguments": { "project": "shop", "items": items } }),
        ),
    ];
    for ((method, params), id) in requests.into_iter().zip(1..) {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        input.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        while !heard.contains(&format!(r#""id":{id},"result""#)) {
            heard += &output.next_line().await.unwrap().unwrap();
            assert_lacks(&heard, &[r#""error""#]);
        }
    }
    assert_has(&heard, &[r#""subscribe":true"#]);
    assert_eq!(heard.matches("notifications/resources/updated").count(), 1, "{heard}");

    let charter = server.editor(&[]).await.data("squad_plan", json!({ "request": "Go on" })).await;
    let state = charter["stateContext"].as_str().unwrap();
    assert_has(state, &["shop/decisions: Decision 2", "Decision 6", "shop/history/lead: Latest"]);
    assert_lacks(state, &["Decision 1", "Before"]);
}

#[tokio::test(start_paused = true)]
async fn automatic_memory_takes_any_squad_for_the_project_and_keeps_no_second_copy() {
    let (model, team) = (council(), tempfile::tempdir().unwrap());
    let teams = format!("firm={}", write_files(team.path(), &[("squad.yml", "council: [security]\n")]));
    let product = Product::new(
        &model,
        &[&ALL_ON[..], &[("TEAMS", &teams), ("MEMORY_DEFAULT_PROJECT", "home")]].concat(),
    );
    let run = product
        .run(json!({ "request": PASSPORTS, "context": "stop", "council": true, "squad": "shop" }))
        .await
        .run_id();
    assert_eq!(
        product.rpc(REQUESTER, "resources/list", json!({})).await.json["result"]["resources"],
        json!([])
    );
    for (path, part) in [
        ("state", run.as_str()),
        ("decisions", PUBLIC),
        (&format!("history/squad_run-{run}"), "## Council Verdict"),
    ] {
        assert_has(read(&product, REQUESTER, path).await.data["content"].as_str().unwrap(), &[part]);
        assert_eq!(read(&product, COLLEAGUE, path).await.outcome(), "memory_not_found");
    }

    product
        .call(
            COLLEAGUE,
            "squad_memory_write",
            note("state", &format!("{}We use Postgres.", "x".repeat(20_000))),
        )
        .await;
    let plan = json!({ "request": "Plan the next step", "squad": "shop" });
    product.call(REQUESTER, "squad_plan", plan.clone()).await;
    assert_has(model.last_call("lead").user, &[PUBLIC, "We use Postgres."]);
    assert!(model.last_call("lead").user.len() < 8_500);
    product.call(PLANNER, "squad_plan", plan.clone()).await;
    assert_lacks(&model.last_call("lead").user, &[PUBLIC, "Postgres"]);

    for (squad, project, cast) in [(Value::Null, "home", "built-in"), (json!("firm"), "firm", "firm")] {
        let result =
            product.call(REQUESTER, "squad_plan", json!({ "request": "Plan", "squad": squad })).await;
        assert_includes(&result.data, json!({ "project": project, "cast": cast }));
    }
    assert_eq!(
        Product::new(&model, &[ON]).call(REQUESTER, "squad_plan", plan).await.outcome(),
        "invalid_argument"
    );
}

#[tokio::test(start_paused = true)]
async fn history_is_a_tree_over_ones_own_runs() {
    let product = Product::new(&council(), &ALL_ON);
    let run = product.run(asking(PASSPORTS, "conditions", "shop")).await.run_id();
    let history = async |token, mut arguments: Value| {
        arguments["project"] = "shop".into();
        product.call(token, "squad_history", arguments).await
    };
    let research = format!(".copilot-tracking/research/2026-03-10/2026-03-10-{run}.md");
    let index = history(REQUESTER, json!({})).await.data;
    assert_includes(&index, json!({ "project": "shop", "profile": "default", "turn": 1 }));
    assert_has(index.to_string(), &[&research, "squad-researcher"]);

    let listed = history(REQUESTER, json!({ "op": "list" })).await.data;
    assert_eq!(listed["entries"].as_array().unwrap().len(), index["total"].as_u64().unwrap() as usize);
    for entry in listed["entries"].as_array().unwrap() {
        let file = history(REQUESTER, json!({ "op": "read", "path": entry["path"] })).await.data;
        assert_eq!(
            json!(file["content"].as_str().unwrap().encode_utf16().count()),
            entry["size"],
            "{}",
            entry["path"]
        );
        assert_eq!(
            history(OPERATOR, json!({ "op": "read", "path": entry["path"] })).await.outcome(),
            "history_not_found"
        );
    }
    let under = async |prefix| {
        pluck(&history(REQUESTER, json!({ "op": "list", "prefix": prefix })).await.data["entries"], "path")
    };
    assert_eq!(
        (under(".copilot-tracking/research/").await, under(".copilot-tracking/res").await),
        (json!([research]), json!([]))
    );
    let decisions =
        history(REQUESTER, json!({ "op": "read", "path": ".copilot-tracking/squad/decisions.md" })).await;
    assert_has(decisions.text, &["Go-With-Conditions", ENCRYPT]);
    assert_eq!(history(COLLEAGUE, json!({})).await.data["total"], 0);
}
