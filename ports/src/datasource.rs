use std::{collections::BTreeMap, fmt, time::Duration};

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::TenantId;

/// The most that is kept of one result.
pub const MAX_FINDING_BYTES: usize = 16 * 1024;

/// How the text of a [`Finding`] ends if its source gave more.
pub const FINDING_CUT_MARK: &str = "\n[… cut]";

/// Read-only context for a persona, from sources that the operator chose.
#[async_trait]
pub trait Datasource: Send + Sync {
    /// Reads all of `sources` at once, within a time limit. It cannot fail: a failure is a finding.
    async fn collect(&self, tenant: &TenantId, sources: &[Source], question: &str) -> Vec<Finding>;
}

/// One place to read from, as the operator described it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// Such as `mcp:inventory`.
    pub label: String,
    /// How it is reached.
    pub access: Access,
    /// How long a success is reused.
    pub cache_for: Duration,
}

/// The protocols that a source can speak.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// One GET, whose body is the finding.
    Http(Address),
    /// Calls of an MCP server's tools, with a finding each.
    Mcp {
        /// Where the server is.
        address: Address,
        /// The transport of 2024, with its own event stream.
        over_sse: bool,
        /// The only tools that are called, in this order. Never empty.
        tools: Vec<String>,
        /// Given to every tool.
        arguments: Map<String, Value>,
        /// The argument that carries the question.
        question_as: Option<String>,
    },
    /// Nothing is contacted, and this is said instead.
    Unusable(String),
}

/// Either part may hold a secret, so neither prints.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    /// With its variables filled in.
    pub url: String,
    /// Sent with every request.
    pub headers: BTreeMap<String, String>,
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[REDACTED]")
    }
}

/// What one source or tool gave.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// Such as `mcp:inventory:list_hosts`.
    pub label: String,
    /// What was read, or why nothing was.
    pub text: Result<String, String>,
}

impl Source {
    /// How many findings it can give.
    pub fn findings(&self) -> usize {
        if let Access::Mcp { tools, .. } = &self.access { tools.len() } else { 1 }
    }
}
