//! The API of operators and readers. Every route is scoped to the tenant of the token, and none is ever a tool.

mod allowances;
pub(crate) mod command;

use axum::{
    Json, Router,
    extract::State,
    http::HeaderMap,
    routing::{get, post},
};
use serde_json::{Value, json};
use squad_core::{
    Error,
    run::Run,
    views::report::{ConditionReport, SpendReport},
};
use squad_ports::Ruling;

use self::command::{CloseCommand, Command};
use crate::{
    Problem, Shared,
    auth::{Operator, Reader},
    guard::text,
    reading,
    selection::{Selected, selection},
};

pub(crate) fn routes(pipeline: bool) -> Router<Shared> {
    let routes = Router::new()
        .route("/admin/cancel", post(cancel))
        .route("/admin/retry", post(retry))
        .route("/admin/conditions", post(close_condition))
        .route("/admin/spend", get(spend))
        .route("/admin/audit", get(audit))
        .merge(allowances::routes())
        .merge(reading::routes::<Reader>("/admin"));
    if !pipeline {
        return routes;
    }
    routes
        .route(
            "/admin/approve",
            post(|app, operator, headers, command| decide(Ruling::Approve, app, operator, headers, command)),
        )
        .route(
            "/admin/reject",
            post(|app, operator, headers, command| decide(Ruling::Reject, app, operator, headers, command)),
        )
}

async fn decide(
    ruling: Ruling,
    State(app): State<Shared>,
    Operator(operator): Operator,
    headers: HeaderMap,
    command: Command,
) -> Result<Json<Value>, Problem> {
    let hold = text(&headers, "if-match")
        .map(|tag| tag.trim_start_matches("W/").trim_matches('"').parse())
        .transpose();
    let hold =
        hold.map_err(|_| Error::Invalid("If-Match must be the ETag of GET /admin/runs/{id}".into()))?;
    let (run, decision) =
        app.squad.runs().decide(&operator, command.run, ruling, command.comment, hold).await?;
    let mut answer = json!({
        "approved": ruling == Ruling::Approve,
        "runId": command.run,
        "approver": decision.by,
        "at": decision.at.as_millisecond(),
        "outcome": run.header.outcome(),
    });
    if let Some(comment) = decision.comment {
        answer["comment"] = comment.into();
    }
    if ruling == Ruling::Reject {
        answer["rejected"] = true.into();
    }
    Ok(Json(answer))
}

async fn cancel(
    State(app): State<Shared>,
    Operator(operator): Operator,
    command: Command,
) -> Result<Json<Value>, Problem> {
    Ok(outcome(&app.squad.runs().cancel(&operator, command.run, command.comment).await?))
}

async fn retry(
    State(app): State<Shared>,
    Operator(operator): Operator,
    command: Command,
) -> Result<Json<Value>, Problem> {
    Ok(outcome(&app.squad.runs().retry(&operator, command.run, command.comment).await?))
}

pub(crate) fn outcome(run: &Run) -> Json<Value> {
    Json(json!({ "runId": run.header.id, "outcome": run.header.outcome() }))
}

async fn close_condition(
    State(app): State<Shared>,
    Operator(operator): Operator,
    close: CloseCommand,
) -> Result<Json<ConditionReport>, Problem> {
    let CloseCommand { command, id, resolution } = close;
    Ok(Json(
        app.squad
            .runs()
            .close_condition(&operator, command.run, &id, resolution, command.comment)
            .await
            .map(|(run, tracked)| ConditionReport::new(&run.header, &run.signature, tracked))?,
    ))
}

async fn spend(
    State(app): State<Shared>,
    Operator(operator): Operator,
    query: Selected,
) -> Result<Json<SpendReport>, Problem> {
    let month = selection(query)?.month_alone()?;
    Ok(Json(app.squad.oversight().spend(&operator, month).await?))
}

async fn audit(
    State(app): State<Shared>,
    Operator(operator): Operator,
    query: Selected,
) -> Result<Json<Value>, Problem> {
    let selection = selection(query)?.without_run_filters()?;
    let page = app.squad.oversight().audit(&operator, selection.page()?).await?;
    Ok(Json(page.to_json("events")))
}
