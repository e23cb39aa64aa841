//! The web console: static files over the admin API and `/me`. It sets no cookie, so no other site can act through it.
//!
//! `assets/` is plain CSS and ES modules with JSDoc types, and has no build step. After `cargo build` and
//! `npm ci --prefix tests/interop`, `node --test tests/interop/console*.test.mjs` checks each page in a browser. It
//! needs Node 22, nginx, and `chromium` on the `PATH` or a browser's path in `SQUAD_TEST_CHROMIUM`.

mod markdown;

use std::{collections::BTreeSet, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
pub(crate) use markdown::to_html;
use serde_json::{Value, json};
use url::Url;

use crate::{App, Problem, Shared, SignIn};

const HTML: &str = "text/html; charset=utf-8";
const DISCOVERY_TIME_LIMIT: Duration = Duration::from_secs(1);
static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/console/assets");

pub(crate) fn routes() -> Router<Shared> {
    Router::new()
        .route("/console", get(async |State(app): State<Shared>| index(&app, "console/").await))
        .route("/console/", get(async |State(app): State<Shared>| index(&app, "./").await))
        .route("/console/config.json", get(config))
        .route(
            "/console/{*path}",
            get(async |State(app): State<Shared>, Path(path): Path<String>| asset(&app, &path)),
        )
}

/// How to sign in. None of it is secret.
async fn config(State(app): State<Shared>) -> Json<Value> {
    Json(match &app.options.sign_in {
        SignIn::Trial => json!({ "signIn": "trial" }),
        SignIn::OAuth(oauth) => json!({
            "signIn": "oauth",
            "providers": oauth.providers,
            "issuers": oauth.issuers(),
            "clientId": oauth.providers.first().map(|first| &first.client_id),
            "scope": oauth.providers.first().and_then(|first| first.parameters.get("scope")),
        }),
    })
}

/// Its links are relative, so that it works under any path. `folder` leads from its own address to its files.
async fn index(app: &App, folder: &str) -> Response {
    // The page's policy must name every token endpoint, and some providers have theirs on another origin.
    if matches!(&app.options.sign_in, SignIn::OAuth(oauth) if oauth.token_endpoints.is_some()) {
        drop(tokio::time::timeout(DISCOVERY_TIME_LIMIT, app.identity.check()).await);
    }
    let page = include_str!("assets/index.html").replace("\"./", &format!("\"{folder}"));
    (headers(app, HTML), page).into_response()
}

fn asset(app: &App, path: &str) -> Result<Response, Problem> {
    let file = ASSETS.get_file(path).ok_or_else(Problem::not_found)?;
    let content_type = match path.rsplit('.').next() {
        Some("html") => HTML,
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok((headers(app, content_type), file.contents()).into_response())
}

fn headers(app: &App, content_type: &str) -> [(header::HeaderName, String); 4] {
    [
        (header::CONTENT_TYPE, content_type.to_owned()),
        (header::CONTENT_SECURITY_POLICY, security_policy(app)),
        (header::REFERRER_POLICY, "no-referrer".into()),
        (header::X_FRAME_OPTIONS, "DENY".into()),
    ]
}

fn security_policy(app: &App) -> String {
    let mut origins = BTreeSet::new();
    if let SignIn::OAuth(oauth) = &app.options.sign_in {
        let issuers = oauth.issuers().into_iter().filter_map(|issuer| Url::parse(issuer).ok());
        let addresses = issuers.chain(oauth.token_endpoints.iter().flat_map(|discovered| discovered()));
        let is_plain = |origin: &String| !origin.contains([';', ',', '\'', '*']);
        origins.extend(
            addresses.map(|address| format!(" {}", address.origin().ascii_serialization())).filter(is_plain),
        );
    }
    let origins = String::from_iter(origins);
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'{origins}; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}
