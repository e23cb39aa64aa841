//! The answers to `tools/list`, kept as bytes. The tools of a process never change, and most requests ask for them.
//!
//! rmcp checks and answers the first request of each kind, so its rules on versions and headers are not repeated here.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use axum::{
    body::{Body, to_bytes},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

/// Callers choose their params, so what is kept for them is bounded.
const MOST_KINDS: usize = 64;
const MOST_KIND_BYTES: usize = 2_048;
const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// All but the id on which an answer depends.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    /// For each scope on offer, whether the caller has it.
    scopes: Vec<bool>,
    asked: Vec<u8>,
}

impl Kind {
    /// `None` for a request whose answer is not kept.
    pub(crate) fn of(
        scopes: Vec<bool>,
        headers: &HeaderMap,
        id: &Value,
        params: Option<&RawValue>,
    ) -> Option<Self> {
        let mut asked = Vec::from(params.map_or("", RawValue::get));
        let is_of_protocol = |name: &str| name.starts_with("mcp-") && name != crate::mcp::SESSION_HEADER;
        for (name, value) in headers.iter().filter(|(name, _)| is_of_protocol(name.as_str())) {
            asked.extend([b"\0", name.as_str().as_bytes(), b":", value.as_bytes()].concat());
        }
        ((id.is_string() || id.is_i64()) && asked.len() <= MOST_KIND_BYTES).then_some(Self { scopes, asked })
    }
}

#[derive(Default)]
pub(crate) struct ToolLists(RwLock<HashMap<Kind, Arc<str>>>);

#[derive(Deserialize)]
struct Answered<'a> {
    #[serde(borrow)]
    result: &'a RawValue,
}

impl ToolLists {
    pub(crate) fn answer(&self, kind: &Kind, id: &Value) -> Option<Response> {
        let result = self.0.read().unwrap_or_else(PoisonError::into_inner).get(kind)?.clone();
        let body = [r#"{"jsonrpc":"2.0","id":"#, &id.to_string(), r#","result":"#, &result, "}"].concat();
        Some(([(header::CONTENT_TYPE, JSON)], body).into_response())
    }

    /// Passes `response` on, and keeps it if it is a list.
    pub(crate) async fn keep(&self, kind: Kind, response: Response) -> Response {
        if response.status() != StatusCode::OK || response.headers().get(header::CONTENT_TYPE) != Some(&JSON)
        {
            return response;
        }
        let (parts, body) = response.into_parts();
        let Ok(bytes) = to_bytes(body, usize::MAX).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        if let Ok(Answered { result }) = serde_json::from_slice(&bytes) {
            let mut lists = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if lists.len() >= MOST_KINDS {
                lists.clear();
            }
            lists.insert(kind, result.get().into());
        }
        Response::from_parts(parts, Body::from(bytes))
    }
}
