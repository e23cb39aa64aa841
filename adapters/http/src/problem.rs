//! Every error outside JSON-RPC: a stable code, and a sentence with the cause and the remedy.

use axum::{
    Json,
    http::{HeaderName, HeaderValue, StatusCode},
    response::{AppendHeaders, IntoResponse, Response},
};
use serde_json::json;
use squad_core::Error;

pub(crate) struct Problem {
    status: StatusCode,
    code: &'static str,
    message: String,
    header: Option<Box<(HeaderName, HeaderValue)>>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string(), header: None }
    }

    pub(crate) fn bad_request(code: &'static str, message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub(crate) fn forbidden(code: &'static str, message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    pub(crate) fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", "nothing is served here; MCP is at /mcp")
    }

    pub(crate) fn with_header(self, name: HeaderName, value: &str) -> Self {
        Self { header: value.parse().ok().map(|value| Box::new((name, value))), ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Invalid(_) => StatusCode::BAD_REQUEST,
            Error::NotOperator
            | Error::NotReader
            | Error::SecondGranterRequired
            | Error::SecondApproverRequired
            | Error::SecondCloserRequired => StatusCode::FORBIDDEN,
            Error::NotFound | Error::NoAllowance(_) => StatusCode::NOT_FOUND,
            Error::WrongState { .. } | Error::Refused { .. } => StatusCode::CONFLICT,
            Error::StaleHold => StatusCode::PRECONDITION_FAILED,
            Error::Denied(_) => StatusCode::TOO_MANY_REQUESTS,
            Error::NoModel { .. } => StatusCode::SERVICE_UNAVAILABLE,
            Error::Store(fault) => {
                tracing::error!(%fault, "a request failed on the store");
                let message = "the store failed, and a change may or may not have been made; the log has the cause under this X-Request-Id";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", message);
            }
        };
        Self::new(status, error.code(), error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = Json(json!({ "error": self.code, "message": self.message }));
        (self.status, AppendHeaders(self.header.map(|header| *header)), body).into_response()
    }
}
