//! `/mcp`: what must be decided in HTTP before rmcp gets the message, and the leniency that real clients need.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use rmcp::{
    model::Extensions,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use sha2::{Digest, Sha256};
use squad_core::Caller;
use squad_protocol::{Server, Visitor};

use crate::{Problem, Shared, auth::SignedIn, body, guard::text, tool_lists::Kind};

pub(crate) const SESSION_HEADER: &str = "mcp-session-id";

pub(crate) type Transport = StreamableHttpService<Server, NeverSessionManager>;

pub(crate) fn transport(server: Server) -> Transport {
    // Host and Origin are checked for every route by the guard.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)
}

/// Finds who sent an MCP request that came over HTTP.
pub fn visitor(extensions: &Extensions) -> Option<Visitor> {
    extensions.get::<Parts>()?.extensions.get().cloned()
}

/// As much of a message as these checks need.
#[derive(Deserialize)]
struct Envelope<'a> {
    jsonrpc: String,
    method: String,
    #[serde(default)]
    id: Value,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub(crate) async fn handle(
    State(app): State<Shared>,
    SignedIn(caller): SignedIn,
    request: Request,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let session = session_id(&caller);
    let is_foreign_session = text(&parts.headers, SESSION_HEADER).is_some_and(|given| given != session);
    let no_session = |id| {
        rpc_error(StatusCode::NOT_FOUND, id, -32600, "that session is not yours; send `initialize` again")
    };
    match parts.method {
        Method::POST => {}
        Method::DELETE if is_foreign_session => return Ok(no_session(&Value::Null)),
        Method::DELETE => return Ok(StatusCode::NO_CONTENT.into_response()),
        _ => {
            let refusal = rpc_error(
                StatusCode::METHOD_NOT_ALLOWED,
                &Value::Null,
                -32601,
                "this server opens no stream; use POST",
            );
            return Ok(([(header::ALLOW, "POST, DELETE, OPTIONS")], refusal).into_response());
        }
    }

    let bytes = body::read(&parts, body).await?;
    let is_object = bytes.trim_ascii_start().starts_with(b"{");
    let Some(message) = serde_json::from_slice::<Envelope<'_>>(&bytes)
        .ok()
        .filter(|message| is_object && message.jsonrpc == "2.0")
    else {
        return Ok(rpc_error(
            StatusCode::BAD_REQUEST,
            &Value::Null,
            -32700,
            "the body must be one JSON-RPC 2.0 request or notification",
        ));
    };
    let is_initialize = message.method == "initialize";
    if is_foreign_session && !is_initialize {
        return Ok(no_session(&message.id));
    }
    let tool = message
        .params
        .filter(|_| message.method == "tools/call")
        .and_then(|params| serde_json::from_str::<Named>(params.get()).ok());
    if let Some(scope) =
        tool.and_then(|tool| app.server.scope_of(&tool.name)).filter(|scope| !caller.has_scope(scope))
    {
        return Err(app.missing_scope(&parts.headers, scope));
    }
    let list_kind = (message.method == "tools/list").then(|| {
        let scopes = app.server.scopes().into_iter().map(|scope| caller.has_scope(scope)).collect();
        Kind::of(scopes, &parts.headers, &message.id, message.params)
    });
    let list_kind = list_kind.flatten();
    if let Some(list) = list_kind.as_ref().and_then(|kind| app.tool_lists.answer(kind, &message.id)) {
        return Ok(list);
    }
    // The 2026-07-28 revision has no `initialize`, and rmcp must be left to say so.
    let version = text(&parts.headers, "mcp-protocol-version");
    let completed =
        (is_initialize && version < Some("2026-07-28")).then(|| complete_initialize(&message, version));

    // Clients that name only JSON, or nothing, get JSON; rmcp would refuse them.
    let takes_progress =
        text(&parts.headers, "accept").is_some_and(|accept| accept.contains("text/event-stream"));
    parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    parts.headers.remove(header::AUTHORIZATION);
    parts.extensions.insert(Visitor {
        caller,
        takes_progress,
        base_url: app.base_url(&parts.headers),
        traceparent: text(&parts.headers, "traceparent").map(str::to_owned),
        span: tracing::Span::current(),
    });

    let mut response = app
        .transport
        .handle(Request::from_parts(parts, Body::from(completed.unwrap_or(bytes))))
        .await
        .into_response();
    if is_initialize && let Ok(session) = session.parse() {
        response.headers_mut().insert(SESSION_HEADER, session);
    }
    Ok(match list_kind {
        Some(kind) => app.tool_lists.keep(kind, response).await,
        None => response,
    })
}

/// It follows from who the caller is, so every replica knows it and it grants nothing.
fn session_id(caller: &Caller) -> String {
    let identity = ["squad-mcp session", caller.tenant().as_str(), &caller.person().subject].join("\0");
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(identity))
}

fn complete_initialize(message: &Envelope<'_>, version: Option<&str>) -> Vec<u8> {
    let given = message.params.and_then(|params| serde_json::from_str(params.get()).ok()).unwrap_or_default();
    let params = squad_protocol::complete_initialize(given, version);
    json!({ "jsonrpc": "2.0", "id": message.id, "method": "initialize", "params": params }).to_string().into()
}

fn rpc_error(status: StatusCode, id: &Value, code: i32, message: &str) -> Response {
    (status, Json(json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })))
        .into_response()
}
