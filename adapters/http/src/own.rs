//! `/me`: who the caller is, their own runs, and asking for a review. It needs scopes, and no role.

use axum::{
    Json, Router,
    extract::{Request, State},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use squad_core::{
    Error, Options,
    review::{ReviewOrder, Selection, Subject},
    views::{report::RunSummary, review::Review},
};

use crate::{
    Problem, Shared,
    admin::{command::Command, outcome},
    auth::{Requester, SignedIn},
    body,
    guard::text,
    reading,
    selection::parsed,
};

const REVIEW_TOOL: &str = "squad_review";

pub(crate) fn routes(pipeline: bool) -> Router<Shared> {
    let routes = Router::new().route("/me", get(me));
    if !pipeline {
        return routes;
    }
    routes
        .route("/me/cancel", post(cancel))
        .route("/me/reviews", post(review))
        .merge(reading::routes::<Requester>("/me"))
}

async fn me(State(app): State<Shared>, SignedIn(caller): SignedIn) -> Json<Value> {
    let offer = |tool| {
        app.server.scope_of(tool).map(|scope| json!({ "scope": scope, "granted": caller.has_scope(scope) }))
    };
    let policy = app.squad.policy();
    Json(json!({
        "subject": caller.person().subject,
        "name": caller.person().name,
        "tenant": caller.tenant().as_str(),
        "isOperator": caller.is_operator(),
        "isReader": caller.is_reader(),
        "runs": offer("squad_status"),
        "reviews": offer(REVIEW_TOOL).filter(|_| app.options.pipeline),
        "rooms": offer("room_post_message"),
        "hasModel": app.squad.runs().has_model(),
        "needsSecondApprover": policy.second_approver,
        "runCeilingUsd": policy.caps.run.as_dollars(),
    }))
}

async fn cancel(
    State(app): State<Shared>,
    Requester(requester): Requester,
    command: Command,
) -> Result<Json<Value>, Problem> {
    Ok(outcome(&app.squad.runs().cancel(&requester, command.run, command.comment).await?))
}

/// A misspelt `dryRun` must never start a run.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReviewRequest {
    subject: String,
    subject_name: Option<String>,
    request: Option<String>,
    project: Option<String>,
    since: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

impl ReviewRequest {
    fn into_order(self, traceparent: Option<&str>) -> Result<ReviewOrder, Error> {
        let name = self.subject_name.filter(|name| !name.trim().is_empty());
        Ok(ReviewOrder {
            tool: REVIEW_TOOL.into(),
            selection: Selection::Text { name: name.unwrap_or(Subject::UNNAMED.into()), text: self.subject },
            folder: Default::default(),
            request: self.request,
            context: None,
            seats: Vec::new(),
            since: parsed(self.since.as_ref())?,
            options: Options { project: parsed(self.project.as_ref())?, ..Options::default() },
            traceparent: traceparent.map(str::to_owned),
        })
    }
}

async fn review(
    State(app): State<Shared>,
    SignedIn(caller): SignedIn,
    request: Request,
) -> Result<Json<Value>, Problem> {
    app.require_scope_of(REVIEW_TOOL, &caller, request.headers())?;
    let runs = app.squad.runs();
    runs.require_model()?;
    let (parts, body) = request.into_parts();
    let asked: ReviewRequest = serde_json::from_slice(&body::read(&parts, body).await?)
        .map_err(|why| Error::Invalid(format!("the body is no request for a review: {why}")))?;
    let is_dry_run = asked.dry_run;
    let order = asked.into_order(text(&parts.headers, "traceparent"))?;
    let run = app.squad.reviews().prepare(&caller, order).await?;
    if !is_dry_run {
        return Ok(Json(json!(RunSummary::from(&runs.admit(&caller, run).await?.header))));
    }
    let squad = app.squad.clone();
    let text_bytes = run.text_bytes();
    let preview = move || {
        let forecast = squad.runs().forecast(&run)?;
        Ok(Json(json!(Review::of(&run).map(|review| review.preview(&forecast, squad.policy().caps.run)))))
    };
    app.squad.cores().run(caller.tenant(), text_bytes, preview).await
}
