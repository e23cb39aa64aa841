//! The service over HTTP: MCP at `/mcp`, the admin API, a person's own runs, the probes and the sign-in metadata.

mod address;
mod admin;
mod auth;
mod body;
mod capacity;
mod connections;
#[cfg(feature = "console")]
mod console;
mod cors;
mod decks;
mod guard;
mod listener;
mod mcp;
mod metrics;
mod own;
mod probes;
mod problem;
mod query;
mod reading;
mod selection;
mod sign_in;
mod tool_lists;

use std::sync::Arc;

use axum::{
    Router,
    http::StatusCode,
    middleware,
    routing::{any, get, post},
};
use capacity::Capacity;
pub use listener::{listen, serve};
pub use mcp::visitor;
pub use metrics::{Metrics, metrics_router};
use problem::Problem;
pub use sign_in::{OAuth, SignIn, SignInProvider};
use squad_core::Squad;
use squad_ports::IdentityProvider;
use squad_protocol::Server;
use url::Url;

pub struct Options {
    pub sign_in: SignIn,
    pub public_url: Option<Url>,
    /// Besides the server's own. An empty list allows no other.
    pub allowed_origins: Vec<String>,
    pub pipeline: bool,
    /// Checks `X-Internal-Token`.
    pub service_tokens: Arc<dyn IdentityProvider>,
    /// The squad must have it among its observers.
    pub metrics: Arc<Metrics>,
    /// As given to [`serve`].
    pub max_connections: usize,
}

struct App {
    squad: Squad,
    server: Server,
    transport: mcp::Transport,
    tool_lists: tool_lists::ToolLists,
    identity: Arc<dyn IdentityProvider>,
    capacity: Capacity,
    options: Options,
}

type Shared = Arc<App>;

/// `server` must find its callers with [`visitor`].
pub fn router(squad: Squad, server: Server, identity: Arc<dyn IdentityProvider>, options: Options) -> Router {
    let admin = admin::routes(options.pipeline).merge(own::routes(options.pipeline));
    #[cfg(feature = "console")]
    let admin = admin.merge(console::routes());
    let capacity = Capacity::new(options.max_connections);
    let app = Arc::new(App {
        squad,
        capacity,
        transport: mcp::transport(server.clone()),
        tool_lists: Default::default(),
        server,
        identity,
        options,
    });
    let routes = Router::new()
        .route("/mcp", any(mcp::handle))
        .route(auth::METADATA_PATH, get(auth::metadata))
        .route(&format!("{}/mcp", auth::METADATA_PATH), get(auth::metadata))
        .route("/decks/{*link}", get(decks::download))
        .route("/query", post(query::query))
        .route("/metrics", get(metrics::scrape))
        .merge(admin)
        .merge(probes::routes())
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "see the Allow header")
        })
        .fallback(async || Problem::not_found())
        .layer(middleware::from_fn(body::refuse_oversized))
        .layer(cors::layer())
        .layer(middleware::map_response(cors::expose_headers))
        .layer(middleware::from_fn_with_state(app.clone(), guard::guard))
        .with_state(app.clone());
    Router::new().fallback_service(routes).layer(middleware::map_request_with_state(app, address::to_route))
}
