//! The bodies of the operator's commands.

use axum::{
    body::Body,
    extract::{FromRequest, Request},
};
use serde_json::{Map, Value};
use squad_core::{Error, Remark, decision::Resolution};
use squad_ports::RunId;

use crate::{Problem, body};

/// `{runId, comment?}`.
pub(crate) struct Command {
    pub run: RunId,
    pub comment: Remark,
}

/// `{runId, id, status, comment}`.
pub(super) struct CloseCommand {
    pub command: Command,
    pub id: String,
    pub resolution: Resolution,
}

async fn fields(request: Request<Body>) -> Result<Map<String, Value>, Problem> {
    let (parts, body) = request.into_parts();
    Ok(serde_json::from_slice(&body::read(&parts, body).await?).unwrap_or_default())
}

impl Command {
    /// `keys` says which the body takes.
    fn of(fields: &Map<String, Value>, keys: &str) -> Result<Self, Problem> {
        let run = fields.get("runId").and_then(Value::as_str).filter(|id| !id.trim().is_empty());
        let run = run.ok_or_else(|| {
            Problem::bad_request("invalid_run_id", "the body must be a JSON object with `runId` as text")
        })?;
        // A key such as `"approved": false` must never be ignored on the way to an approval.
        if fields.keys().any(|key| key != "runId" && key != "comment") {
            return Err(Problem::bad_request(
                "unknown_field",
                format!("the body takes {keys}, and nothing else"),
            ));
        }
        let comment = match fields.get("comment") {
            None | Some(Value::Null) => Remark::default(),
            Some(Value::String(comment)) => Remark::new(Some(comment))?,
            Some(_) => return Err(Error::Invalid("`comment` must be text".into()).into()),
        };
        Ok(Self { run: run.parse().map_err(|_| Error::NotFound)?, comment })
    }
}

impl<S: Sync> FromRequest<S> for Command {
    type Rejection = Problem;

    async fn from_request(request: Request<Body>, _: &S) -> Result<Self, Problem> {
        Self::of(&fields(request).await?, "`runId` and `comment`")
    }
}

impl<S: Sync> FromRequest<S> for CloseCommand {
    type Rejection = Problem;

    async fn from_request(request: Request<Body>, _: &S) -> Result<Self, Problem> {
        let mut fields = fields(request).await?;
        let [id, status] = ["id", "status"].map(|key| {
            fields.remove(key).and_then(|value| Some(value.as_str()?.to_owned())).unwrap_or_default()
        });
        let command = Command::of(&fields, "`runId`, `id`, `status` and `comment`")?;
        Ok(Self { command, id, resolution: status.parse()? })
    }
}
