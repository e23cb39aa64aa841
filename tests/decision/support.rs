//! Councils with something to say, and seats that look at earlier findings.

use serde_json::{Value, json};

use crate::{
    harness::{
        loopback::Loopback,
        model::{ScriptedModel, ballot, says},
    },
    review::support::board,
};

pub const PASSPORTS: &str =
    "Should we ship the plan to store customers' passport scans in the analytics bucket?";
pub const ENCRYPT: &str = "Encrypt the scans at rest";
pub const PUBLIC: &str = "The bucket is open to every analyst";
pub const KEY: (&str, &str) = ("RUN_ENCRYPTION_KEY_B64", "QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=");

pub fn blocks(issue: &str, conditions: &[&str]) -> Value {
    json!({ "verdict": "Block", "risk": "High", "blockingIssues": [issue], "conditions": conditions, "followUps": [], "rationale": "Not like this." })
}

/// Security votes by a word in the context: `stop`, `conditions` or neither.
pub fn council() -> ScriptedModel {
    ScriptedModel::new(|asked| {
        let is_told = |word: &str| asked.call.user.contains(&format!("context:\n{word}"));
        match asked.step.as_str() {
            "security:ballot" if is_told("stop") => Some(says(&blocks(PUBLIC, &[ENCRYPT]).to_string())),
            "security:ballot" if is_told("conditions") => Some(says(&ballot("Conditional", &[ENCRYPT]))),
            _ => None,
        }
    })
}

/// The arguments of a run before the [`council`].
pub fn asking(request: &str, vote: &str, project: &str) -> Value {
    json!({ "request": request, "context": vote, "council": true, "project": project })
}

/// The security seat says `earlier` of the earlier findings, and raises `findings`.
pub async fn rechecking(earlier: Vec<Value>, findings: Vec<Value>) -> Loopback {
    board(move |role, _| (role == "security").then(|| json!({ "findings": findings, "earlier": earlier })))
        .await
}

pub fn fixed(id: &str, path: &str, quote: &str) -> Value {
    json!({ "id": id, "fixed": true, "path": path, "quote": quote })
}

pub fn titled_in<'a>(result: &'a Value, title: &str) -> &'a Value {
    let found = result["findings"].as_array().unwrap().iter().find(|finding| finding["title"] == title);
    found.unwrap_or_else(|| panic!("no finding {title:?} in {result:#}"))
}

pub fn id_of(result: &Value, title: &str) -> String {
    titled_in(result, title)["id"].as_str().unwrap().into()
}
