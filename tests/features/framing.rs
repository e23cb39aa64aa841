//! The two framings of stdio. `Editor` sends only well-formed lines, so these tests write the bytes themselves.

use std::{process::Stdio, time::Duration};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdout},
};

use crate::harness::{json::assert_includes, process::Program};

const LIMIT: usize = 4 << 20;
const FRAMINGS: [Framing; 2] = [Framing::Headers, Framing::Lines];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Framing {
    Headers,
    Lines,
}

impl Framing {
    fn wrap(self, body: &str) -> String {
        match self {
            Self::Headers => format!("Content-Length: {}\r\n\r\n{body}", body.len()),
            Self::Lines => format!("{body}\n"),
        }
    }
}

fn request(id: u32, method: &str) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "method": method }).to_string()
}

fn tool_call(id: u32, tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }).to_string()
}

struct Connection {
    child: Child,
    output: BufReader<ChildStdout>,
    framing: Framing,
    /// Keeps the server's folder.
    _program: Program,
}

impl Connection {
    fn open(framing: Framing) -> Self {
        let program = Program::new();
        let mut child = program.command(&["--toolsets", "team"]).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { child, output, framing, _program: program }
    }

    async fn write(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).await.unwrap();
    }

    async fn end_input_with(&mut self, text: &str) {
        self.write(text.as_bytes()).await;
        self.child.stdin = None;
    }

    /// The next message, which must be framed as the requests are.
    async fn read(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).await.unwrap();
        assert!(line.ends_with('\n'), "{:?}: the output ended at {line:?}", self.framing);
        if self.framing == Framing::Lines {
            return serde_json::from_str(&line).unwrap();
        }
        let length = line.strip_prefix("Content-Length: ").and_then(|rest| rest.strip_suffix("\r\n"));
        let length: usize = length.unwrap_or_else(|| panic!("not a header: {line:?}")).parse().unwrap();
        let mut rest = vec![0; length + 2];
        self.output.read_exact(&mut rest).await.unwrap();
        let body = rest.strip_prefix(b"\r\n").expect("a blank line follows the header");
        serde_json::from_slice(body).unwrap()
    }

    async fn ask(&mut self, body: &str) -> Value {
        let message = self.framing.wrap(body);
        self.write(message.as_bytes()).await;
        self.read().await
    }

    async fn answers_ping(&mut self) {
        let reply = self.ask(&request(99, "ping")).await;
        assert_eq!(reply, json!({ "jsonrpc": "2.0", "id": 99, "result": {} }), "{:?}", self.framing);
    }

    async fn exits_quietly(&mut self) {
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).await.unwrap();
        assert_eq!(rest, "", "{:?}", self.framing);
        let status = self.child.wait().await.unwrap();
        assert_eq!(status.code(), Some(0), "{:?}", self.framing);
    }
}

#[tokio::test]
async fn each_error_has_its_code_and_none_ends_the_connection() {
    for (framing, unknown_tool) in [(Framing::Headers, -32601), (Framing::Lines, -32602)] {
        let mut connection = Connection::open(framing);
        let greeting = connection.ask(r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}"#).await;
        assert_eq!(greeting["result"]["serverInfo"]["name"], "squad-mcp");
        for (body, id, code) in [
            (r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#.to_owned(), Some(1), -32600),
            (r#"{"jsonrpc":"2.0","id":2}"#.to_owned(), Some(2), -32600),
            (request(3, "no/such"), Some(3), -32601),
            (tool_call(4, "no_such", json!({})), Some(4), unknown_tool),
            (r#"{"jsonrpc":"#.to_owned(), None, -32700),
        ] {
            assert_includes(&connection.ask(&body).await, json!({ "id": id, "error": { "code": code } }));
        }
        for (arguments, code) in
            [(json!({}), "invalid_argument"), (json!({ "team_id": "team_0000000" }), "team_not_found")]
        {
            let reply = connection.ask(&tool_call(5, "team_get", arguments)).await;
            assert_eq!(reply["id"], 5);
            match framing {
                Framing::Headers => {
                    assert_includes(&reply["error"], json!({ "code": -32000, "data": { "code": code } }));
                    assert_eq!(reply.get("result"), None);
                }
                Framing::Lines => {
                    assert_eq!(reply["result"]["isError"], true);
                    assert_eq!(reply["result"]["structuredContent"]["error"]["code"], code);
                    assert_eq!(reply.get("error"), None);
                }
            }
        }
        connection.answers_ping().await;
    }
}

#[tokio::test]
async fn a_message_may_come_a_byte_at_a_time_even_inside_a_character() {
    let name = "Équipe 日本 🚀";
    let body = tool_call(1, "team_create", json!({ "name": name, "lead_agent_id": "boss" }));
    for framing in FRAMINGS {
        let mut connection = Connection::open(framing);
        for byte in framing.wrap(&body).into_bytes() {
            connection.write(&[byte]).await;
            // Without a pause the pipe would hand over many bytes at once.
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        let reply = connection.read().await;
        assert_eq!(reply["result"]["structuredContent"]["team"]["name"], name, "{framing:?}");
        connection.answers_ping().await;
    }
}

#[tokio::test]
async fn messages_that_come_together_are_all_answered_before_the_exit() {
    let bodies = [
        tool_call(1, "team_create", json!({ "name": "é", "lead_agent_id": "boss" })),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string(),
        request(2, "ping"),
    ];
    for framing in FRAMINGS {
        let mut connection = Connection::open(framing);
        let input: String = bodies.iter().map(|body| framing.wrap(body)).collect();
        connection.end_input_with(&input).await;
        let first = connection.read().await;
        let second = connection.read().await;
        let mut replies = [first, second];
        replies.sort_by_key(|reply| reply["id"].as_u64());
        assert_eq!(replies[0]["result"]["structuredContent"]["team"]["name"], "é", "{framing:?}");
        assert_eq!(replies[1]["result"], json!({}), "{framing:?}");
        connection.exits_quietly().await;
    }
}

#[tokio::test]
async fn a_message_over_four_mebibytes_is_refused_and_passed_over() {
    let ping = request(1, "ping");
    let padded = |size: usize| format!("{ping}{}", " ".repeat(size - ping.len()));
    // A line's ending counts toward its size.
    for (framing, largest) in [(Framing::Headers, LIMIT), (Framing::Lines, LIMIT - 1)] {
        let mut connection = Connection::open(framing);
        let accepted = connection.ask(&padded(largest)).await;
        assert_eq!(accepted["result"], json!({}), "{framing:?}");
        let refused = connection.ask(&padded(LIMIT + 1)).await;
        assert_includes(&refused, json!({ "id": null, "error": { "code": -32600 } }));
        connection.answers_ping().await;
    }
}

#[tokio::test]
async fn headers_come_in_any_case_and_order_and_one_without_a_length_is_refused() {
    let mut connection = Connection::open(Framing::Headers);
    let body = request(1, "ping");
    let length = body.len();
    let unusual =
        format!("\r\ncontent-type: application/json\r\nCONTENT-LENGTH:{length}\r\nX-Trace: 1\r\n\r\n{body}");
    connection.write(unusual.as_bytes()).await;
    assert_eq!(connection.read().await, json!({ "jsonrpc": "2.0", "id": 1, "result": {} }));

    let unmeasured = format!("Content-Length: many\r\n\r\n{body}");
    connection.write(unmeasured.as_bytes()).await;
    assert_eq!(connection.read().await["error"]["code"], -32700);
    connection.answers_ping().await;
}

#[tokio::test]
async fn the_end_of_input_inside_a_header_or_a_body_is_a_quiet_exit() {
    for rest in ["Content-Len", "Content-Length: 40\r\n", "Content-Length: 40\r\n\r\n{\"json"] {
        let mut connection = Connection::open(Framing::Headers);
        connection.answers_ping().await;
        connection.end_input_with(rest).await;
        connection.exits_quietly().await;
    }
}
