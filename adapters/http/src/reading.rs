//! Runs, their exports and their conditions, as far as the caller may see them.

use axum::{
    Json, Router,
    extract::{FromRequestParts, Path, State},
    http::header,
    response::{AppendHeaders, IntoResponse},
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use squad_core::{Caller, Error, views::export::Format};

use crate::{
    Problem, Shared,
    selection::{ConditionSelection, Selected, parsed, selection},
};

/// `Who` checks the token, and decides how far its holder sees.
pub(crate) fn routes<Who>(root: &str) -> Router<Shared>
where
    Who: FromRequestParts<Shared> + Into<Caller> + Send + 'static,
{
    Router::new()
        .route(&format!("{root}/runs"), get(|app, who: Who, query| runs(app, who.into(), query)))
        .route(
            &format!("{root}/runs/{{id}}"),
            get(|app, who: Who, id, query| run(app, who.into(), id, query)),
        )
        .route(
            &format!("{root}/runs/{{id}}/export"),
            get(|app, who: Who, id, query| export(app, who.into(), id, query)),
        )
        .route(&format!("{root}/conditions"), get(|app, who: Who, query| conditions(app, who.into(), query)))
}

async fn runs(State(app): State<Shared>, reader: Caller, query: Selected) -> Result<Json<Value>, Problem> {
    let selection = selection(query)?;
    let page = app.squad.oversight().list(&reader, &selection.run_filter()?, selection.page()?).await?;
    Ok(Json(page.to_json("runs")))
}

async fn run(
    State(app): State<Shared>,
    reader: Caller,
    Path(id): Path<String>,
    query: Selected,
) -> Result<impl IntoResponse, Problem> {
    let id = id.parse().map_err(|_| Error::NotFound)?;
    let wanted = selection(query)?;
    let (detail, record) = if wanted.record {
        let (detail, record) = app.squad.oversight().inspect_with_record(&reader, id).await?;
        (detail, Some(record))
    } else {
        (app.squad.oversight().inspect(&reader, id).await?, None)
    };
    let version = AppendHeaders(detail.hold.map(|hold| (header::ETAG, format!("\"{hold}\""))));
    let text_bytes = detail.request.len()
        + detail.context.as_ref().map_or(0, String::len)
        + detail.artifact.len()
        + detail.subject_text.as_ref().map_or(0, String::len);
    let write = move || {
        let mut body = json!(detail);
        if wanted.html {
            body["artifactHtml"] = rendered(&detail.artifact)?.into();
        }
        if let Some(record) = record {
            body["record"] = json!(record);
        }
        Ok((version, Json(body)).into_response())
    };
    app.squad.cores().run(reader.tenant(), text_bytes, write).await
}

#[cfg(feature = "console")]
fn rendered(markdown: &str) -> Result<String, Error> {
    Ok(crate::console::to_html(markdown))
}

#[cfg(not(feature = "console"))]
fn rendered(_: &str) -> Result<String, Error> {
    Err(Error::Invalid("`html` needs the Cargo feature `console`, which this build lacks".into()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    format: Option<String>,
}

/// It is always a download, so that no record is ever a page of this origin.
async fn export(
    State(app): State<Shared>,
    reader: Caller,
    Path(id): Path<String>,
    query: Selected<ExportQuery>,
) -> Result<impl IntoResponse, Problem> {
    let format: Format = parsed(selection(query)?.format.as_ref())?.unwrap_or_default();
    let export =
        app.squad.oversight().export(&reader, id.parse().map_err(|_| Error::NotFound)?, format).await?;
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", export.file_name)),
    ];
    Ok((headers, AppendHeaders(export.caution.map(|_| ("x-squad-signature", "differs"))), export.bytes))
}

async fn conditions(
    State(app): State<Shared>,
    reader: Caller,
    query: Selected<ConditionSelection>,
) -> Result<Json<Value>, Problem> {
    let (status, project, runs) = selection(query)?.split()?;
    let mut page = app.squad.oversight().conditions(&reader, runs.page()?).await?;
    page.items.retain(|item| item.matches(status, project.as_ref()));
    Ok(Json(page.to_json("conditions")))
}
