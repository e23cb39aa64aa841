//! The calls that read earlier runs, and those that read and write notes.

use serde::Deserialize;
use serde_json::Value;
use squad_core::{Error, memory::RunQuery};

use super::run::RunRef;

#[derive(Debug, Deserialize)]
pub struct FindRuns {
    query: Option<String>,
    project: Option<String>,
    cursor: Option<String>,
}

impl FindRuns {
    pub fn into_query(self) -> Result<RunQuery, Error> {
        Ok(RunQuery {
            words: self.query,
            project: self.project.as_deref().map(str::parse).transpose()?,
            cursor: self.cursor.as_deref().map(str::parse).transpose()?,
        })
    }
}

#[derive(Debug, Deserialize)]
pub struct Ask {
    #[serde(rename = "runId")]
    pub run: RunRef,
    pub question: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum NoteCall {
    #[serde(rename = "squad_memory_read")]
    Read { project: String, path: String },
    #[serde(rename = "squad_memory_write")]
    Write { project: String, path: String, content: String, expected_etag: Option<String> },
    /// Each item is read by itself, as a [`NoteItem`], so that a bad one stops no other.
    #[serde(rename = "squad_memory_sync")]
    Sync { project: String, items: Vec<Value> },
}

/// A misspelt `expectedEtag` must not turn a guarded write into one that always wins.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NoteItem {
    pub path: String,
    pub content: String,
    pub expected_etag: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct HistoryQuery {
    pub project: String,
    #[serde(default)]
    pub op: HistoryOp,
    pub prefix: Option<String>,
    pub path: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryOp {
    #[default]
    Index,
    List,
    Read,
}
