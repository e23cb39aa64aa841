//! Teams, their rooms and their inboxes.

use std::{collections::BTreeSet, fs, time::Duration};

use futures::future::join_all;
use serde_json::{Value, json};
use squad_ports::Timestamp;

use super::json_tools::{JsonTools, SignedIn, close, items, merged, serve_two_tenants};
use crate::harness::{
    assert_has,
    editor::Editor,
    issuer::{Issuer, OTHER_TENANT, TENANT, token},
    json::{assert_includes, pluck},
    loopback::eventually,
    process::Program,
    product::Api,
};

const TEAM_TOOLS: &[&str] = &["--toolsets", "team"];

/// A server with one team, led by `boss`.
struct Room {
    editor: Editor,
    program: Program,
    team: Value,
}

impl JsonTools for Room {
    async fn answer(&self, method: &str, params: Value) -> Value {
        self.editor.rpc(method, params).await
    }
}

impl Room {
    async fn new() -> Self {
        Self::with_members(json!(["ann", "bob", "cy"])).await
    }

    async fn with_members(members: Value) -> Self {
        let program = Program::new();
        let editor = program.editor(TEAM_TOOLS).await;
        let arguments = json!({ "name": "Core", "lead_agent_id": "boss", "member_agent_ids": members });
        let created = editor.ok("team_create", arguments).await;
        Self { editor, program, team: created["team"].clone() }
    }

    /// Another process on the same folder.
    async fn another(&self) -> Self {
        let editor = self.program.editor(TEAM_TOOLS).await;
        Self { editor, program: self.program.clone(), team: self.team.clone() }
    }

    fn team_id(&self) -> &str {
        self.team["id"].as_str().unwrap()
    }

    async fn say(&self, sender: &str, body: &str) -> Value {
        self.say_with(sender, body, json!({})).await
    }

    async fn say_with(&self, sender: &str, body: &str, more: Value) -> Value {
        let arguments = merged(json!({ "sender": sender, "body": body }), more);
        self.ok("room_post_message", arguments).await["message"].clone()
    }

    /// The bodies of the messages that `agent` may read.
    async fn seen_by(&self, agent: &str) -> Value {
        let page = self.ok("room_read_messages", json!({ "agent_id": agent })).await;
        pluck(&page["messages"], "body")
    }

    async fn inbox(&self, agent: &str) -> Value {
        self.inbox_with(agent, json!({})).await
    }

    /// The bodies of the messages in the inbox of `agent`.
    async fn inbox_with(&self, agent: &str, more: Value) -> Value {
        let peek = self.ok("inbox_peek", merged(json!({ "agent_id": agent }), more)).await;
        pluck(&pluck(&peek["items"], "message"), "body")
    }

    async fn inbox_count(&self, agent: &str) -> Value {
        self.ok("inbox_count", json!({ "agent_id": agent })).await
    }

    /// The first thousand messages.
    async fn history(&self) -> Vec<Value> {
        let mut messages = Vec::new();
        for after_seq in [0, 500] {
            let page = self.ok("room_read_messages", json!({ "after_seq": after_seq, "limit": 500 })).await;
            messages.extend_from_slice(items(&page["messages"]));
        }
        messages
    }
}

#[tokio::test]
async fn a_team_goes_through_all_eighteen_tools() {
    let room = Room::with_members(json!(["boss", "ann"])).await;
    let team = &room.team;
    let team_id = room.team_id();
    let mut used = BTreeSet::new();
    let mut call = async |tool: &str, arguments: Value| {
        used.insert(tool.to_owned());
        room.ok(tool, arguments).await
    };

    let suffix = team_id.strip_prefix("team_").unwrap();
    assert_eq!(suffix.len(), 7);
    assert!(suffix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'), "{team_id}");
    assert_includes(team, json!({ "status": "active", "lead_agent_id": "boss", "task_pool": [] }));
    assert_eq!(team["config"], json!({ "auto_claim": true, "message_ttl_ms": 86_400_000 }));
    assert_eq!(call("team_get", json!({ "team_id": team_id })).await, json!({ "team": team }));
    assert_eq!(call("team_list", json!({})).await, json!({ "teams": [team] }));
    let main_room = json!({ "id": "main", "team_id": team_id, "kind": "main", "status": "active" });
    assert_eq!(call("room_list", json!({})).await, json!({ "rooms": [main_room] }));
    let added = call("member_add", json!({ "team_id": team_id, "agent_id": "bob", "skills": ["sql"] })).await;
    assert_includes(&added["member"], json!({ "agent_id": "bob", "role": "member", "skills": ["sql"] }));

    let assignment = json!({ "sender": "boss", "subject": "Index", "body": "@bob add the index" });
    let posted = call("room_post_message", assignment).await;
    let message = &posted["message"];
    let id = message["id"].as_str().unwrap();
    assert_includes(message, json!({ "seq": 1, "thread_id": id, "kind": "dispatch", "is_assignment": true }));
    assert_includes(message, json!({ "effective_recipients": ["bob"], "delivery_status": "delivered" }));
    let page = call("room_read_messages", json!({})).await;
    assert_includes(&page, json!({ "has_more": false, "last_seq": 1 }));
    assert_eq!(page["messages"], json!([message]));
    let peek = call("inbox_peek", json!({ "agent_id": "bob" })).await;
    assert_includes(&peek["items"][0], json!({ "message_id": id, "recipient": "bob", "status": "unread" }));
    assert_eq!(peek["items"][0]["message"], *message);
    for tool in ["inbox_read", "inbox_ack"] {
        let marked = call(tool, json!({ "agent_id": "bob", "message_ids": [id] })).await;
        assert_eq!(marked["updated"], 1, "{tool}");
    }
    let count = call("inbox_count", json!({ "agent_id": "bob" })).await;
    assert_includes(&count, json!({ "total": 1, "unread": 0, "read": 0, "acked": 1 }));
    let replied = call("thread_reply", json!({ "agent_id": "bob", "thread_id": id, "body": "Done" })).await;
    let reply_id = &replied["message"]["id"];
    let read = call("thread_read", json!({ "agent_id": "ann", "thread_id": reply_id })).await;
    assert_includes(&read["thread"], json!({ "id": id, "subject": "Index", "message_ids": [id, reply_id] }));

    let promoted =
        call("member_update", json!({ "team_id": team_id, "agent_id": "ann", "role": "lead" })).await;
    assert_eq!(promoted["team"]["lead_agent_id"], "ann");
    let demoted = call("member_get", json!({ "team_id": team_id, "agent_id": "boss" })).await;
    assert_eq!(demoted["member"]["role"], "member");
    let removed = call("member_remove", json!({ "team_id": team_id, "agent_id": "boss" })).await;
    assert_includes(&removed, json!({ "agent_id": "boss", "removed": true }));
    let listed = call("member_list", json!({ "team_id": team_id })).await;
    assert_eq!(pluck(&listed["members"], "agent_id"), json!(["ann", "bob"]));

    for _ in 0..2 {
        let deleted = call("team_delete", json!({ "team_id": team_id })).await;
        assert_eq!(deleted, json!({ "team_id": team_id, "deleted": true, "status": "disbanded" }));
    }
    let active = call("team_list", json!({})).await;
    assert_eq!(active["teams"], json!([]));
    let all = call("team_list", json!({ "include_disbanded": true })).await;
    assert_eq!(pluck(&all["teams"], "id"), json!([team_id]));
    let kept = call("room_read_messages", json!({ "team_id": team_id })).await;
    assert_eq!(items(&kept["messages"]).len(), 2);
    let namesake = call("team_create", json!({ "name": "Core", "lead_agent_id": "ann" })).await;
    assert_eq!(namesake["team"]["name"], "Core");

    let offered: BTreeSet<String> = room.listed_tools().await.into_iter().collect();
    assert_eq!(used, offered);
    assert_eq!(used.len(), 18);
}

#[tokio::test]
async fn only_a_mention_of_a_member_makes_an_assignment() {
    let room = Room::new().await;
    room.ok("member_update", json!({ "team_id": room.team_id(), "agent_id": "bob", "name": "dba" })).await;
    for (body, mentions, is_assignment) in [
        ("Over to @BOB.", json!(["bob"]), true),
        ("(@dba) and @bob, then @lead", json!(["bob", "boss"]), true),
        ("@all", json!(["boss", "bob", "cy"]), true),
        ("@user and @ann", json!(["user"]), false),
        ("me@bob.com `@bob`\n```\n@cy\n```", json!([]), false),
    ] {
        let kind = if is_assignment { "dispatch" } else { "discussion" };
        let message = room.say("ann", body).await;
        assert_includes(
            &message,
            json!({ "mentions": mentions, "is_assignment": is_assignment, "kind": kind }),
        );
    }
    let listed = room.say_with("ann", "@cy", json!({ "mentions": ["@bob", "cy"] })).await;
    assert_eq!(listed["effective_recipients"], json!(["cy", "bob", "boss"]));

    room.ok("member_remove", json!({ "team_id": room.team_id(), "agent_id": "cy" })).await;
    let dropped = json!([
        { "recipient": "cy", "reason": "removed_member" },
        { "recipient": "zed", "reason": "unknown_recipient" },
    ]);
    let partial = room.say("boss", "@cy @zed @ann").await;
    assert_eq!(partial["dropped_for"], dropped);
    assert_eq!(partial["delivery_status"], "partial");
    let pending = room.say("boss", "@cy @zed").await;
    assert_eq!(pending["dropped_for"], dropped);
    assert_includes(&pending, json!({ "delivery_status": "pending", "is_assignment": false }));
}

#[tokio::test]
async fn visibility_decides_who_reads_and_mentions_who_receives() {
    let room = Room::new().await;
    room.say("ann", "open").await;
    let hidden =
        room.say_with("ann", "mentions", json!({ "mentions": ["bob"], "visibility": "mentions" })).await;
    room.say_with("ann", "lead", json!({ "visibility": "lead" })).await;
    room.say_with("ann", "listed", json!({ "visibility": ["cy"] })).await;
    room.say_with("ann", "both", json!({ "visibility": "bob, cy" })).await;

    let all = json!(["open", "mentions", "lead", "listed", "both"]);
    let unfiltered = room.ok("room_read_messages", json!({})).await;
    assert_eq!(pluck(&unfiltered["messages"], "body"), all);
    for viewer in ["user", "boss", "ann"] {
        assert_eq!(room.seen_by(viewer).await, all, "{viewer}");
    }
    assert_eq!(room.seen_by("bob").await, json!(["open", "mentions", "both"]));
    assert_eq!(room.seen_by("cy").await, json!(["open", "listed", "both"]));
    let inboxes = join_all(["boss", "ann", "bob", "cy"].map(|agent| room.inbox(agent))).await;
    assert_eq!(json!(inboxes), json!([all, [], ["mentions"], []]));

    let id = &hidden["id"];
    let replied =
        room.ok("thread_reply", json!({ "agent_id": "boss", "thread_id": id, "body": "reply" })).await;
    assert_includes(
        &replied["message"],
        json!({ "visibility": "mentions", "effective_recipients": ["ann"] }),
    );
    assert_eq!(room.seen_by("bob").await, json!(["open", "mentions", "both", "reply"]));
    room.refuses("thread_not_found", "thread_read", json!({ "agent_id": "cy", "thread_id": id })).await;
    let reply = json!({ "sender": "cy", "body": "x", "reply_to": id });
    room.refuses("message_not_found", "room_post_message", reply).await;
}

#[tokio::test]
async fn inbox_items_only_move_forward_and_leave_receipts() {
    let room = Room::new().await;
    let a = room.say_with("boss", "a", json!({ "mentions": ["ann", "bob"] })).await;
    let b = room.say_with("boss", "b", json!({ "mentions": ["ann"] })).await;
    room.say_with("boss", "c", json!({ "mentions": ["ann"] })).await;
    for (tool, agent, messages, updated) in [
        ("inbox_read", "ann", json!([a, b, a]), 2),
        ("inbox_ack", "ann", json!([a]), 1),
        ("inbox_read", "ann", json!([a, b]), 0),
        ("inbox_ack", "bob", json!([a]), 1),
    ] {
        let marked = room.ok(tool, json!({ "agent_id": agent, "message_ids": pluck(&messages, "id") })).await;
        assert_eq!(marked["updated"], updated, "{tool} by {agent}");
    }
    for (status, bodies) in [
        ("unread", json!(["c"])),
        ("read", json!(["b"])),
        ("acked", json!(["a"])),
        ("all", json!(["a", "b", "c"])),
    ] {
        assert_eq!(room.inbox_with("ann", json!({ "status": status })).await, bodies, "{status}");
    }
    assert_includes(
        &room.inbox_count("ann").await,
        json!({ "total": 3, "unread": 1, "read": 1, "acked": 1 }),
    );
    let in_thread = room.ok("inbox_count", json!({ "agent_id": "ann", "thread_id": b["id"] })).await;
    assert_includes(&in_thread, json!({ "total": 1, "read": 1 }));

    let page = room.ok("room_read_messages", json!({})).await;
    assert_eq!(receipts(&page, "read_by"), json!([["ann", "bob"], ["ann"], []]));
    assert_eq!(receipts(&page, "acked_by"), json!([["ann", "bob"], [], []]));
}

/// For each message of `page`, the sorted actors of its receipts under `key`.
fn receipts(page: &Value, key: &str) -> Value {
    let actors = |message: &Value| {
        let mut names: Vec<String> = serde_json::from_value(pluck(&message[key], "actor")).unwrap();
        names.sort();
        json!(names)
    };
    items(&page["messages"]).iter().map(actors).collect()
}

#[tokio::test]
async fn a_reply_reaches_the_author_of_a_thread_but_not_of_a_reply() {
    let room = Room::new().await;
    let root = room.say("ann", "Which port?").await;
    let thread_id = &root["id"];
    let answer = room.say_with("bob", "8080", json!({ "reply_to": thread_id, "subject": "Ports" })).await;
    assert_includes(
        &answer,
        json!({ "kind": "reply", "thread_id": thread_id, "effective_recipients": ["ann", "boss"] }),
    );
    let thanks = room.say_with("ann", "Thanks", json!({ "reply_to": answer["id"] })).await;
    assert_includes(
        &thanks,
        json!({ "thread_id": thread_id, "reply_to": answer["id"], "effective_recipients": ["boss"] }),
    );

    let second_only = json!({ "agent_id": "cy", "thread_id": thread_id, "after_seq": 1, "limit": 1 });
    let page = room.ok("thread_read", second_only).await;
    assert_includes(
        &page,
        json!({ "thread": { "subject": "Ports" }, "messages": [{ "body": "8080" }], "has_more": true }),
    );
}

#[tokio::test]
async fn an_expired_message_leaves_the_inbox_and_stays_in_history() {
    let room = Room::new().await;
    let brief = room.say_with("boss", "@ann brief", json!({ "ttl_ms": 1 })).await;
    room.say_with("boss", "@ann lasting", json!({ "ttl_ms": 604_800_000 })).await;
    let expiry: Timestamp = brief["expires_at"].as_str().unwrap().parse().unwrap();
    eventually(async || (Timestamp::now().as_millisecond() > expiry.as_millisecond()).then_some(())).await;

    assert_eq!(room.inbox_with("ann", json!({ "status": "all" })).await, json!(["@ann lasting"]));
    assert_eq!(room.seen_by("ann").await, json!(["@ann brief", "@ann lasting"]));
    assert_includes(&room.inbox_count("ann").await, json!({ "total": 1, "unread": 1 }));
}

#[tokio::test]
async fn an_idempotency_key_belongs_to_its_sender_across_processes() {
    let room = Room::new().await;
    let other = room.another().await;
    let key = json!({ "idempotency_key": "k" });
    let (first, second) =
        tokio::join!(room.say_with("ann", "once", key.clone()), other.say_with("ann", "once", key.clone()));
    assert_eq!(first, second);
    assert_eq!(room.say_with("bob", "once", key).await["seq"], 2);
}

#[tokio::test]
async fn each_error_has_its_code_and_changes_nothing() {
    let room = Room::new().await;
    let team_id = room.team_id();
    let mine = room.say_with("boss", "@ann", json!({ "idempotency_key": "k" })).await["id"].clone();
    let theirs = room.say("boss", "@bob").await["id"].clone();
    let create = async |name: &str, lead: &str| {
        let created = room.ok("team_create", json!({ "name": name, "lead_agent_id": lead })).await;
        created["team"]["id"].clone()
    };
    let side = create("Side", "cy").await;
    let gone = create("Gone", "boss").await;
    room.ok("team_delete", json!({ "team_id": gone })).await;
    let state = async || {
        let teams = room.ok("team_list", json!({ "include_disbanded": true })).await;
        let messages = room.ok("room_read_messages", json!({ "team_id": team_id })).await;
        let count = room.inbox_count("ann").await;
        [teams, messages, count]
    };
    let before = state().await;

    for (code, changes) in [
        ("invalid_argument", json!({ "body": " " })),
        ("invalid_argument", json!({ "body": "é".repeat(32_769) })),
        ("invalid_argument", json!({ "subject": "x".repeat(201) })),
        ("invalid_argument", json!({ "kind": "system" })),
        ("invalid_argument", json!({ "ttl_ms": 0 })),
        ("invalid_argument", json!({ "body": "@ann", "visibility": "lead" })),
        ("team_not_found", json!({ "sender": "zed" })),
        ("team_ambiguous", json!({ "sender": "cy" })),
        ("team_disbanded", json!({ "team_id": gone })),
        ("member_not_found", json!({ "team_id": team_id, "sender": "zed" })),
        ("room_not_found", json!({ "room_id": "other" })),
        ("message_not_found", json!({ "reply_to": "msg_none" })),
        ("message_not_found", json!({ "sender": "cy", "team_id": side, "reply_to": mine })),
        ("thread_not_found", json!({ "thread_id": "msg_none" })),
        ("thread_mismatch", json!({ "reply_to": mine, "thread_id": theirs })),
        ("no_valid_mention", json!({ "body": "@zed @user", "kind": "dispatch" })),
        ("idempotency_conflict", json!({ "idempotency_key": "k" })),
    ] {
        let arguments = merged(json!({ "sender": "boss", "body": "Hello" }), changes);
        room.refuses(code, "room_post_message", arguments).await;
    }
    let too_long = "x".repeat(65);
    for agent in ["user", "all", "a b", "dot.", too_long.as_str()] {
        room.refuses("invalid_argument", "member_add", json!({ "team_id": team_id, "agent_id": agent }))
            .await;
    }
    for (code, ids) in [
        ("invalid_argument", json!([])),
        ("invalid_argument", Value::Array(vec![mine.clone(); 501])),
        ("message_not_found", json!([mine, theirs])),
        ("message_not_found", json!([mine, "msg_none"])),
    ] {
        room.refuses(code, "inbox_ack", json!({ "agent_id": "ann", "message_ids": ids })).await;
    }
    for (code, tool, arguments) in [
        ("invalid_argument", "inbox_peek", json!({ "agent_id": "ann", "limit": 501 })),
        ("team_not_found", "team_get", json!({ "team_id": "team_0000000" })),
        ("team_exists", "team_create", json!({ "name": " Core ", "lead_agent_id": "zed" })),
        ("team_ambiguous", "room_read_messages", json!({})),
        ("team_disbanded", "member_add", json!({ "team_id": gone, "agent_id": "zed" })),
        ("member_not_found", "inbox_peek", json!({ "agent_id": "zed" })),
        ("member_not_found", "member_remove", json!({ "team_id": team_id, "agent_id": "zed" })),
        ("member_exists", "member_add", json!({ "team_id": team_id, "agent_id": "ANN" })),
        ("member_exists", "member_update", json!({ "team_id": team_id, "agent_id": "bob", "name": "ann" })),
        ("lead_required", "member_remove", json!({ "team_id": team_id, "agent_id": "boss" })),
        (
            "lead_required",
            "member_update",
            json!({ "team_id": team_id, "agent_id": "boss", "role": "member" }),
        ),
        ("thread_not_found", "thread_read", json!({ "agent_id": "ann", "thread_id": "msg_none" })),
    ] {
        room.refuses(code, tool, arguments).await;
    }
    assert_eq!(state().await, before);
}

#[tokio::test]
async fn a_mention_of_all_reaches_sixty_members_once_each() {
    let members: Vec<String> = (0..60).map(|n| format!("agent-{n}")).collect();
    let room = Room::with_members(json!(members)).await;
    assert_eq!(room.say("boss", "@all stop").await["effective_recipients"], json!(members));
    for member in &members {
        assert_eq!(room.inbox(member).await, json!(["@all stop"]), "{member}");
    }
}

#[tokio::test]
async fn a_long_history_is_paged_and_five_hundred_messages_are_acked_in_one_call() {
    let room = Room::new().await;
    for n in 0..510 {
        room.say("boss", &format!("@ann {n}")).await;
    }
    for (arguments, seqs, has_more, last_seq) in [
        (json!({}), 461..511, true, 510),
        (json!({ "after_seq": 0, "limit": 500 }), 1..501, true, 500),
        (json!({ "after_seq": 500, "limit": 10 }), 501..511, false, 510),
        (json!({ "after_seq": 510 }), 511..511, false, 510),
    ] {
        let page = room.ok("room_read_messages", arguments).await;
        let seqs: Vec<u32> = seqs.collect();
        assert_eq!(pluck(&page["messages"], "seq"), json!(seqs));
        assert_includes(&page, json!({ "has_more": has_more, "last_seq": last_seq }));
    }

    for (count, has_more) in [(500, true), (10, false)] {
        let peek = room.ok("inbox_peek", json!({ "agent_id": "ann", "limit": 500 })).await;
        assert_eq!(peek["has_more"], has_more);
        let ids = pluck(&peek["items"], "message_id");
        let acked = room.ok("inbox_ack", json!({ "agent_id": "ann", "message_ids": ids })).await;
        assert_eq!(acked["updated"], count);
        let page = room.ok("room_read_messages", json!({ "after_seq": 0, "limit": 500 })).await;
        assert_eq!(receipts(&page, "acked_by"), Value::Array(vec![json!(["ann"]); 500]));
    }
    assert_includes(&room.inbox_count("ann").await, json!({ "total": 510, "unread": 0, "acked": 510 }));
}

#[tokio::test]
async fn a_peek_waits_for_a_message_from_another_process() {
    let room = Room::new().await;
    assert_eq!(room.inbox_with("ann", json!({ "wait_ms": 1 })).await, json!([]));
    let waiting = room.inbox_with("ann", json!({ "wait_ms": 30_000 }));
    let posting = async {
        let other = room.another().await;
        other.say("boss", "@bob not yours").await;
        other.say("boss", "@ann yours").await;
    };
    let (received, ()) = tokio::join!(waiting, posting);
    assert_eq!(received, json!(["@ann yours"]));
}

/// The `n`th message of `sender`.
fn numbered(sender: &str, n: usize) -> String {
    format!("@ann {sender}/{n}")
}

async fn post_numbered(room: &Room, sender: &str, count: usize) -> Vec<Value> {
    let mut acknowledged = Vec::new();
    for n in 0..count {
        acknowledged.push(room.say(sender, &numbered(sender, n)).await);
    }
    acknowledged
}

#[tokio::test]
async fn four_processes_post_while_one_is_killed_and_no_acknowledged_message_is_lost() {
    let room = Room::with_members(json!(["w0", "w1", "w2", "w3", "ann"])).await;
    let mut victim = room.another().await;
    let survivors = join_all([room.another(), room.another(), room.another()]).await;
    let interrupted = async {
        let mut acknowledged = post_numbered(&victim, "w0", 100).await;
        // The pause lets the last post get under way. It may or may not finish.
        let body = numbered("w0", 100);
        let last = tokio::time::timeout(Duration::from_millis(1), victim.say("w0", &body)).await;
        victim.editor.child.kill().await.unwrap();
        acknowledged.extend(last.ok());
        acknowledged
    };
    let writers = survivors.iter().zip(["w1", "w2", "w3"]);
    let finished = join_all(writers.map(|(survivor, sender)| post_numbered(survivor, sender, 250)));
    let (from_victim, from_survivors) = tokio::join!(interrupted, finished);

    let reader = room.another().await;
    let stored = reader.history().await;
    assert!(matches!(stored.len(), 850 | 851), "only the post in flight is in doubt: {}", stored.len());
    for (index, message) in stored.iter().enumerate() {
        assert_eq!(message["seq"], index + 1);
    }
    for message in from_victim.iter().chain(from_survivors.iter().flatten()) {
        let seq = message["seq"].as_u64().unwrap() as usize;
        assert_eq!(stored[seq - 1], *message);
    }
    for (sender, count) in [("w0", stored.len() - 750), ("w1", 250), ("w2", 250), ("w3", 250)] {
        let sent = stored.iter().filter(|message| message["sender"] == sender);
        let bodies: Vec<&str> = sent.map(|message| message["body"].as_str().unwrap()).collect();
        let expected: Vec<String> = (0..count).map(|n| numbered(sender, n)).collect();
        assert_eq!(bodies, expected);
    }
    for survivor in &survivors {
        assert_eq!(survivor.history().await, stored);
    }
    assert_eq!(survivors[0].inbox_count("ann").await["unread"], stored.len());
}

#[tokio::test]
async fn over_http_a_team_belongs_to_its_tenant_and_needs_the_team_scope() {
    let issuer = Issuer::start().await;
    let server = serve_two_tenants(&issuer, "squad,team").await;
    let home = SignedIn::new(&server, TENANT);
    let away = SignedIn::new(&server, OTHER_TENANT);
    let core = json!({ "name": "Core", "lead_agent_id": "boss" });
    let created = home.ok("team_create", core.clone()).await;
    let team = &created["team"];
    let posted = home.ok("room_post_message", json!({ "sender": "user", "body": "@boss hello" })).await;
    let id = &posted["message"]["id"];

    assert_eq!(away.ok("team_list", json!({})).await["teams"], json!([]));
    assert_eq!(away.ok("room_read_messages", json!({})).await["messages"], json!([]));
    for (code, tool, arguments) in [
        ("team_not_found", "team_delete", json!({ "team_id": team["id"] })),
        ("member_not_found", "inbox_peek", json!({ "agent_id": "boss" })),
        ("thread_not_found", "thread_read", json!({ "agent_id": "user", "thread_id": id })),
        ("message_not_found", "inbox_ack", json!({ "agent_id": "boss", "message_ids": [id] })),
    ] {
        away.refuses(code, tool, arguments).await;
    }
    away.ok("team_create", core).await;
    assert_eq!(home.ok("team_list", json!({})).await["teams"], json!([team]));

    let planner = token(json!({ "scp": "Squad.Plan" }));
    assert_eq!(server.tool_names(&planner).await, ["squad_plan"]);
    let unscoped = server.rpc(&planner, "tools/call", json!({ "name": "team_list", "arguments": {} })).await;
    assert_eq!(unscoped.status, 403);
}

#[tokio::test]
async fn a_damaged_store_is_reported_and_left_as_it_is() {
    let Room { editor, program, .. } = Room::new().await;
    close(editor).await;
    let file = program.folder().join(".squad-mcp/squad.sqlite");
    let mut damaged = fs::read(&file).unwrap();
    damaged[..100].fill(b'?');
    fs::write(&file, &damaged).unwrap();

    let editor = program.editor(TEAM_TOOLS).await;
    assert_has(editor.refuses("storage_error", "team_list", json!({})).await, &["squad.sqlite is damaged"]);
    editor.refuses("storage_error", "team_create", json!({ "name": "New", "lead_agent_id": "boss" })).await;
    assert_eq!(fs::read(&file).unwrap(), damaged);
}

#[tokio::test]
async fn a_room_read_of_a_thread_gives_its_end_and_a_thread_read_its_start() {
    let room = Room::new().await;
    let root = room.say("boss", "one").await;
    let thread_id = &root["thread_id"];
    for body in ["two", "three"] {
        room.say_with("boss", body, json!({ "thread_id": thread_id })).await;
    }
    for (tool, bodies) in [("room_read_messages", ["two", "three"]), ("thread_read", ["one", "two"])] {
        let page = room.ok(tool, json!({ "agent_id": "boss", "thread_id": thread_id, "limit": 2 })).await;
        assert_eq!(pluck(&page["messages"], "body"), json!(bodies), "{tool}");
    }
}
