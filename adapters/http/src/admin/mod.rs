//! The API of operators and readers. Every route is scoped to the tenant of the token, and none is ever a tool.

mod allowances;
mod command;

use axum::{
    Json, Router,
    extract::{Path, Query, State, rejection::QueryRejection},
    http::{HeaderMap, header},
    response::{AppendHeaders, IntoResponse},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use squad_core::{
    Error,
    budget::Month,
    decision::Status,
    engine::{Oversight, PageRequest, RunFilter},
    memory::Project,
    run::Run,
    views::{
        export::Format,
        report::{ConditionReport, SpendReport},
    },
};
use squad_ports::Ruling;

use self::command::{CloseCommand, Command};
use crate::{
    Problem, Shared,
    auth::{Operator, Reader},
    guard::text,
};

pub(crate) fn routes(pipeline: bool) -> Router<Shared> {
    let routes = Router::new()
        .route("/admin/cancel", post(cancel))
        .route("/admin/retry", post(retry))
        .route("/admin/runs", get(runs))
        .route("/admin/runs/{id}", get(run))
        .route("/admin/runs/{id}/export", get(export))
        .route("/admin/conditions", get(conditions).post(close_condition))
        .route("/admin/spend", get(spend))
        .route("/admin/audit", get(audit))
        .merge(allowances::routes());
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

fn outcome(run: &Run) -> Json<Value> {
    Json(json!({ "runId": run.header.id, "outcome": run.header.outcome() }))
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Selection {
    #[serde(alias = "status")]
    outcome: Option<String>,
    verdict: Option<String>,
    month: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
    #[serde(default)]
    html: bool,
}

type Selected = Result<Query<Selection>, QueryRejection>;

fn selection<T>(query: Result<Query<T>, QueryRejection>) -> Result<T, Error> {
    query.map(|Query(selection)| selection).map_err(|rejection| Error::Invalid(rejection.body_text()))
}

impl Selection {
    fn month(&self) -> Result<Option<Month>, Error> {
        self.month.as_deref().map(str::parse).transpose()
    }

    fn page(&self) -> Result<PageRequest<'_>, Error> {
        let limit = self.limit.unwrap_or(Oversight::DEFAULT_PAGE);
        Ok(PageRequest { month: self.month()?, cursor: self.cursor.as_deref(), limit })
    }

    /// A filter that is passed over would pass the whole off as the part.
    fn without_run_filters(self) -> Result<Self, Error> {
        match (&self.outcome, &self.verdict) {
            (None, None) => Ok(self),
            _ => Err(Error::Invalid(
                "`outcome` and `verdict` filter /admin/runs only; here there is `month`".into(),
            )),
        }
    }
}

async fn runs(
    State(app): State<Shared>,
    Reader(reader): Reader,
    query: Selected,
) -> Result<Json<Value>, Problem> {
    let selection = selection(query)?;
    let filter = RunFilter {
        outcome: selection.outcome.as_deref().map(str::parse).transpose()?,
        verdict: selection.verdict.as_deref().map(str::parse).transpose()?,
    };
    let page = app.squad.oversight().list(&reader, filter, selection.page()?).await?;
    Ok(Json(page.to_json("runs")))
}

async fn run(
    State(app): State<Shared>,
    Reader(reader): Reader,
    Path(id): Path<String>,
    query: Selected,
) -> Result<impl IntoResponse, Problem> {
    let detail = app.squad.oversight().inspect(&reader, id.parse().map_err(|_| Error::NotFound)?).await?;
    let wants_html = selection(query)?.html;
    let version = AppendHeaders(detail.hold.map(|hold| (header::ETAG, format!("\"{hold}\""))));
    let text_bytes = detail.request.len()
        + detail.context.as_ref().map_or(0, String::len)
        + detail.artifact.len()
        + detail.subject_text.as_ref().map_or(0, String::len);
    let write = move || {
        let mut body = json!(detail);
        if wants_html {
            body["artifactHtml"] = rendered(&detail.artifact)?.into();
        }
        Ok((version, Json(body)).into_response())
    };
    app.squad.cores().run(reader.tenant(), text_bytes, write).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    format: Option<String>,
}

/// It is always a download, so that no record is ever a page of this origin.
async fn export(
    State(app): State<Shared>,
    Reader(reader): Reader,
    Path(id): Path<String>,
    query: Result<Query<ExportQuery>, QueryRejection>,
) -> Result<impl IntoResponse, Problem> {
    let format: Format = selection(query)?.format.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let export =
        app.squad.oversight().export(&reader, id.parse().map_err(|_| Error::NotFound)?, format).await?;
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", export.file_name)),
    ];
    Ok((headers, AppendHeaders(export.caution.map(|_| ("x-squad-signature", "differs"))), export.bytes))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConditionsQuery {
    status: Option<String>,
    project: Option<String>,
    month: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
}

async fn conditions(
    State(app): State<Shared>,
    Reader(reader): Reader,
    query: Result<Query<ConditionsQuery>, QueryRejection>,
) -> Result<Json<Value>, Problem> {
    let ConditionsQuery { status, project, month, cursor, limit } = selection(query)?;
    let status: Option<Status> = status.as_deref().map(str::parse).transpose()?;
    let project: Option<Project> = project.as_deref().map(str::parse).transpose()?;
    let selection = Selection { month, cursor, limit, ..Selection::default() };
    let mut page = app.squad.oversight().conditions(&reader, selection.page()?).await?;
    page.items.retain(|item| item.matches(status, project.as_ref()));
    Ok(Json(page.to_json("conditions")))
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

#[cfg(feature = "console")]
fn rendered(markdown: &str) -> Result<String, Error> {
    Ok(crate::console::to_html(markdown))
}

#[cfg(not(feature = "console"))]
fn rendered(_: &str) -> Result<String, Error> {
    Err(Error::Invalid("`html` needs the Cargo feature `console`, which this build lacks".into()))
}

async fn spend(
    State(app): State<Shared>,
    Operator(operator): Operator,
    query: Selected,
) -> Result<Json<SpendReport>, Problem> {
    let month = selection(query)?.without_run_filters()?.month()?;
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
