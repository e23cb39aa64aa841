//! `POST /query`: the conversation tool for callers that do not speak MCP.

use std::time::Duration;

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use squad_core::{
    Error,
    conversation::{Query, QueryAnswer},
};

use crate::{Problem, Shared, auth::SignedIn, body};

const TIME_LIMIT: Duration = Duration::from_secs(30);

pub(crate) async fn query(
    State(app): State<Shared>,
    SignedIn(caller): SignedIn,
    request: Request,
) -> Result<Json<QueryAnswer>, Problem> {
    app.require_scope_of("query_agent_squad", &caller, request.headers())?;
    let traceparent =
        request.headers().get("traceparent").and_then(|value| value.to_str().ok()).map(str::to_owned);
    let (parts, body) = request.into_parts();
    let query = serde_json::from_slice::<Query>(&body::read(&parts, body).await?);
    let mut query = query.map_err(|_| Error::Invalid("the body must be a JSON object with `question`, and optionally `user_id` and `session_id`, as text".into()))?;
    query.traceparent = traceparent;
    match tokio::time::timeout(TIME_LIMIT, app.squad.conversations().ask(&caller, query)).await {
        Ok(Err(error @ Error::Refused { .. })) => {
            Err(Problem::new(StatusCode::BAD_GATEWAY, error.code(), error))
        }
        Ok(answer) => Ok(Json(answer?)),
        Err(_) => Err(Problem::new(
            StatusCode::GATEWAY_TIMEOUT,
            "timeout",
            "no answer came within 30 s; send the same question again to go on waiting for it",
        )),
    }
}
