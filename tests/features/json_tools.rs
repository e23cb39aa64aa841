//! Calls to the tools whose text is their structured result as JSON, over stdio or HTTP.

use serde_json::{Value, json};
use tokio::process::Child;

use crate::harness::{
    editor::Editor,
    issuer::{Issuer, OTHER_TENANT, TENANT, token, v2_issuer},
    json::pluck,
    process::{Program, Running},
    product::{Api, ToolResult},
};

pub trait JsonTools {
    /// The whole JSON-RPC answer.
    async fn answer(&self, method: &str, params: Value) -> Value;

    async fn tool_result(&self, tool: &str, arguments: &Value) -> ToolResult {
        let answer = self.answer("tools/call", json!({ "name": tool, "arguments": arguments })).await;
        let result = ToolResult::of(answer.get("result").unwrap_or(&answer));
        assert_eq!(answer["result"]["content"].as_array().unwrap().len(), 1, "{tool}");
        assert_eq!(serde_json::from_str::<Value>(&result.text).unwrap(), result.data, "{tool}");
        result
    }

    /// The result of a call that must succeed.
    async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let result = self.tool_result(tool, &arguments).await;
        assert!(!result.is_error, "{tool}: {}", result.text);
        result.data
    }

    /// The message of a call that must fail with `code`.
    async fn refuses(&self, code: &str, tool: &str, arguments: Value) -> String {
        let result = self.tool_result(tool, &arguments).await;
        let error = &result.data["error"];
        let sent = arguments.to_string();
        assert!(result.is_error, "{tool} {sent:.200} was not refused");
        assert_eq!(error["code"], code, "{tool} {sent:.200} gave {error}");
        error["message"].as_str().unwrap().to_owned()
    }

    async fn listed_tools(&self) -> Vec<String> {
        let answer = self.answer("tools/list", json!({})).await;
        serde_json::from_value(pluck(&answer["result"]["tools"], "name")).unwrap()
    }
}

impl JsonTools for Editor {
    async fn answer(&self, method: &str, params: Value) -> Value {
        self.rpc(method, params).await
    }
}

pub struct SignedIn<'a> {
    server: &'a Running,
    token: String,
}

impl<'a> SignedIn<'a> {
    pub fn new(server: &'a Running, tenant: &str) -> Self {
        Self { server, token: token(json!({ "iss": v2_issuer(tenant), "tid": tenant })) }
    }
}

impl JsonTools for SignedIn<'_> {
    async fn answer(&self, method: &str, params: Value) -> Value {
        self.server.rpc(&self.token, method, params).await.json
    }
}

/// A server that `TENANT` and `OTHER_TENANT` can both sign in to.
pub async fn serve_two_tenants(issuer: &Issuer, toolsets: &str) -> Running {
    let issuers = [TENANT, OTHER_TENANT].map(v2_issuer).join(",");
    let settings = [("ALLOWED_ISSUERS", issuers.as_str()), ("TOOLSETS", toolsets)];
    Program::new().with_sign_in(issuer).with(&settings).serve().await
}

/// Ends the server's input and waits for it to exit, so that it closes its store.
pub async fn close(editor: Editor) {
    fn drop_input(editor: Editor) -> Child {
        editor.child
    }
    drop_input(editor).wait().await.unwrap();
}

/// The object `base`, with `changes` laid over it.
pub fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not an array: {list}"))
}
