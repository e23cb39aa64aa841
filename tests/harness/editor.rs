//! The real binary on stdio, as an editor starts it.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout},
    sync::oneshot,
};

use super::{process::Program, product::ToolResult};

/// Who waits for which request's answer; `None` once the server's output has ended.
type Waiting = Arc<Mutex<Option<HashMap<u64, oneshot::Sender<Value>>>>>;

/// Its calls may overlap.
pub struct Editor {
    pub child: Child,
    input: tokio::sync::Mutex<ChildStdin>,
    waiting: Waiting,
    next_id: AtomicU64,
}

impl Program {
    /// Starts the server with `arguments` and initializes it.
    pub async fn editor(&self, arguments: &[&str]) -> Editor {
        let mut child = self.command(arguments).stderr(std::process::Stdio::null()).spawn().unwrap();
        let input = child.stdin.take().unwrap().into();
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        tokio::spawn(pass_on_answers(child.stdout.take().unwrap(), waiting.clone()));
        let editor = Editor { child, input, waiting, next_id: AtomicU64::new(1) };
        let client = json!({ "name": "tests", "version": "1" });
        let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        editor.rpc("initialize", params).await;
        editor
    }
}

async fn pass_on_answers(output: ChildStdout, waiting: Waiting) {
    let mut lines = BufReader::new(output).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        let waiter = message["id"].as_u64().and_then(|id| waiting.lock().unwrap().as_mut()?.remove(&id));
        if let Some(waiter) = waiter {
            waiter.send(message).ok();
        }
    }
    waiting.lock().unwrap().take();
}

impl Editor {
    /// The whole JSON-RPC answer, with its `result` or `error`.
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, answer) = oneshot::channel();
        self.waiting.lock().unwrap().as_mut().expect("the server has ended").insert(id, sender);
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.input.lock().await.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        answer.await.expect("the server ended without an answer")
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> ToolResult {
        let answer = self.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await;
        ToolResult::of(answer.get("result").unwrap_or(&answer))
    }

    /// The structured result of a call that must succeed.
    pub async fn data(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call(tool, arguments).await;
        assert!(!result.is_error, "{tool}: {}", result.text);
        result.data
    }

    /// The code of a call that must be refused.
    pub async fn refusal(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert!(result.is_error, "{tool} was not refused: {}", result.text);
        result.data["error"]["code"].as_str().unwrap().into()
    }
}
