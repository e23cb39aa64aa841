//! Standing approvals and budgets.

use axum::{
    Json, Router,
    body::Body,
    extract::{FromRequest, RawQuery, Request, State},
    routing::{get, post},
};
use serde_json::{Map, Value, json};
use squad_core::{
    Error, Remark, Usd,
    budget::{Grant, Holder},
    text::comma_list,
    views::report::{BudgetReport, StandingReport},
};

use crate::{Problem, Shared, auth::Operator, body};

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/admin/standing", get(standing).post(grant))
        .route("/admin/standing/revoke", post(revoke))
        .route("/admin/budgets", get(budgets).post(set_budget))
        .route("/admin/budgets/revoke", post(revoke_budget))
}

/// A JSON object, whose every key must be one that its route takes.
struct Fields(Map<String, Value>);

impl<S: Sync> FromRequest<S> for Fields {
    type Rejection = Problem;

    async fn from_request(request: Request<Body>, _: &S) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        let fields = serde_json::from_slice(&body::read(&parts, body).await?);
        Ok(Self(fields.map_err(|_| Error::Invalid("the body must be a JSON object".into()))?))
    }
}

impl Fields {
    /// A limit that is misspelt must never be ignored.
    fn allow(&self, keys: &[&str]) -> Result<(), Problem> {
        if self.0.keys().all(|key| keys.contains(&key.as_str()) || key == "comment") {
            return Ok(());
        }
        let keys = comma_list(keys.iter().map(|key| format!("`{key}`")));
        Err(Problem::bad_request(
            "unknown_field",
            format!("the body takes {keys} and `comment`, and nothing else"),
        ))
    }

    fn text(&self, key: &str) -> Result<Option<&str>, Error> {
        let given = self.0.get(key).filter(|value| !value.is_null());
        given
            .map(|value| value.as_str().ok_or_else(|| Error::Invalid(format!("`{key}` must be text"))))
            .transpose()
    }

    fn needed(&self, key: &str) -> Result<&str, Error> {
        self.text(key)?.ok_or_else(|| Error::Invalid(format!("`{key}` is missing")))
    }

    fn dollars(&self, key: &str) -> Result<Usd, Error> {
        let amount =
            self.0.get(key).and_then(|value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()));
        let wrong = || Error::Invalid(format!("`{key}` must be an amount of US dollars, such as 12.5"));
        amount.and_then(Usd::checked).ok_or_else(wrong)
    }

    fn holder(&self) -> Result<Holder, Error> {
        Holder::new(self.text("group")?, self.text("subject")?)
    }

    fn comment(&self) -> Result<Remark, Error> {
        Remark::new(self.text("comment")?)
    }
}

/// A filter that is passed over would pass the whole off as the part.
fn require_no_filter(RawQuery(query): RawQuery) -> Result<(), Error> {
    query
        .filter(|query| !query.is_empty())
        .map_or(Ok(()), |_| Err(Error::Invalid("this list takes no filter".into())))
}

async fn standing(
    State(app): State<Shared>,
    Operator(operator): Operator,
    query: RawQuery,
) -> Result<Json<Value>, Problem> {
    require_no_filter(query)?;
    Ok(Json(json!({ "standing": app.squad.granting().standing(&operator).await? })))
}

async fn grant(
    State(app): State<Shared>,
    Operator(operator): Operator,
    fields: Fields,
) -> Result<Json<StandingReport>, Problem> {
    fields.allow(&["group", "subject", "maxRunUsd", "totalUsd", "expiresAt"])?;
    let grant = Grant {
        holder: fields.holder()?,
        max_run: fields.dollars("maxRunUsd")?,
        total: fields.dollars("totalUsd")?,
        expires_at: Grant::expiry(fields.needed("expiresAt")?)?,
    };
    Ok(Json(app.squad.granting().grant(&operator, grant, fields.comment()?).await?))
}

async fn revoke(
    State(app): State<Shared>,
    Operator(operator): Operator,
    fields: Fields,
) -> Result<Json<StandingReport>, Problem> {
    fields.allow(&["id"])?;
    Ok(Json(app.squad.granting().revoke(&operator, fields.needed("id")?, fields.comment()?).await?))
}

async fn budgets(
    State(app): State<Shared>,
    Operator(operator): Operator,
    query: RawQuery,
) -> Result<Json<Value>, Problem> {
    require_no_filter(query)?;
    Ok(Json(json!({ "budgets": app.squad.granting().budgets(&operator).await? })))
}

async fn set_budget(
    State(app): State<Shared>,
    Operator(operator): Operator,
    fields: Fields,
) -> Result<Json<BudgetReport>, Problem> {
    fields.allow(&["group", "subject", "monthUsd"])?;
    let (holder, month) = (fields.holder()?, fields.dollars("monthUsd")?);
    Ok(Json(app.squad.granting().set_budget(&operator, holder, month, fields.comment()?).await?))
}

async fn revoke_budget(
    State(app): State<Shared>,
    Operator(operator): Operator,
    fields: Fields,
) -> Result<Json<BudgetReport>, Problem> {
    fields.allow(&["group", "subject"])?;
    Ok(Json(app.squad.granting().revoke_budget(&operator, fields.holder()?, fields.comment()?).await?))
}
