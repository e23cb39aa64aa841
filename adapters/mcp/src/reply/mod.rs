//! Tool results. Some clients show only the text and some only the structure, so each is enough alone.

mod deck;
mod delegated;
mod embedded;
mod enforced;
mod handles;
mod memory;
mod paging;
mod review;

pub use deck::deck;
pub use delegated::charter;
pub use embedded::{headline, run};
pub use handles::{receipt, step};
pub use memory::{found_runs, question};
pub use paging::{Cursor, Paging};
use serde_json::{Value, json};
use squad_core::Error;

/// How the text of a refusal begins. Agents made for hve-squad-mcp look for these two.
const DECLINED: &str = "The squad declined this request";
const INTERNAL_ERROR: &str = "The squad encountered an internal error";

#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    pub structured: Value,
    pub is_error: bool,
}

impl Reply {
    /// The payload as structure, and the same as JSON text.
    pub fn data(payload: Value) -> Self {
        Self { text: payload.to_string(), structured: payload, is_error: false }
    }

    pub(crate) fn naming_ignored(mut self, arguments: &[String]) -> Self {
        if !arguments.is_empty() {
            self.structured["ignoredArguments"] = json!(arguments);
            self.text += &format!("\n\nIgnored, since this tool has no such input: {}", json!(arguments));
        }
        self
    }
}

/// Says why nothing was done. What is wrong with the store is for the log, and for a caller who `owns_store`.
pub fn refusal(error: &Error, owns_store: bool, store_hint: Option<&str>) -> Reply {
    let code = error.code();
    let mut text = match error {
        Error::Invalid(message) | Error::Refused { message, .. } => format!("{message}."),
        Error::Store(fault) if owns_store => format!("{INTERNAL_ERROR}: {fault}."),
        Error::Store(fault) => {
            tracing::error!(%fault, "a tool call failed on the store");
            format!(
                "{INTERNAL_ERROR}: its store failed. Try again; if it goes on, the operator will find the cause in the log."
            )
        }
        Error::Denied(_) => format!("{DECLINED} ({code}). The model was not called: {error}."),
        _ => format!("{DECLINED} ({code}). Nothing was changed: {error}."),
    };
    let may_be_in_another_store =
        *error == Error::NotFound || matches!(code, "team_not_found" | "workflow_not_found");
    text.extend(store_hint.filter(|_| may_be_in_another_store).map(|hint| format!(" {hint}")));
    Reply { structured: json!({ "error": { "code": code, "message": text } }), text, is_error: true }
}

fn machine_readable(block: &Value) -> String {
    format!("## machine-readable\n\n```json\n{block:#}\n```")
}

fn list_or_none(names: &[String]) -> String {
    if names.is_empty() { "(none)".into() } else { names.join(", ") }
}
