//! Where callers reach this server, which a reverse proxy may have put on another host and under a path.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, Uri, uri::Authority},
};

use crate::{App, Shared, auth::METADATA_PATH, guard::text};

/// The first segment of every route.
const ROOTS: [&str; 11] = [
    "mcp",
    "admin",
    "me",
    "console",
    "decks",
    "query",
    "metrics",
    "health",
    "healthz",
    "ready",
    ".well-known",
];

impl App {
    /// The address of the server's root, with no slash at its end.
    pub(crate) fn base_url(&self, headers: &HeaderMap) -> String {
        self.origin(headers) + self.prefix(headers)
    }

    pub(crate) fn origin(&self, headers: &HeaderMap) -> String {
        let public = self.options.public_url.as_ref();
        public.map_or_else(
            || origin_of(headers, forwarded_host(headers).or(own_host(headers))),
            |url| url.origin().ascii_serialization(),
        )
    }

    /// Such as `/squad`, or empty.
    fn prefix<'a>(&'a self, headers: &'a HeaderMap) -> &'a str {
        // It goes into links and a quoted header.
        let is_plain_path = |path: &&str| {
            path.starts_with('/') && path.bytes().all(|b| b.is_ascii_alphanumeric() || b"/-._~".contains(&b))
        };
        let forwarded = first_hop(headers, "x-forwarded-prefix").filter(is_plain_path);
        let public = self.options.public_url.as_ref().map(url::Url::path);
        public.or(forwarded).unwrap_or_default().trim_end_matches('/')
    }
}

pub(crate) fn origin_of(headers: &HeaderMap, host: Option<Authority>) -> String {
    let scheme = if forwarded_scheme(headers).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https")) {
        "https"
    } else {
        "http"
    };
    format!("{scheme}://{}", host.as_ref().map_or("localhost", Authority::as_str))
}

pub(crate) fn own_host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, "host")?.parse().ok()
}

pub(crate) fn forwarded_host(headers: &HeaderMap) -> Option<Authority> {
    let host: Authority =
        first_hop(headers, "x-forwarded-host").or(forwarded(headers, "host"))?.parse().ok()?;
    let port = first_hop(headers, "x-forwarded-port").and_then(|port| port.parse::<u16>().ok());
    match port.filter(|port| host.port().is_none() && !matches!(port, 80 | 443)) {
        Some(port) => format!("{host}:{port}").parse().ok(),
        None => Some(host),
    }
}

fn forwarded_scheme(headers: &HeaderMap) -> Option<&str> {
    first_hop(headers, "x-forwarded-proto").or(forwarded(headers, "proto"))
}

/// Each proxy adds to the list, so the first item is what the caller used.
pub(crate) fn first_hop<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    text(headers, name)?.split(',').next().map(str::trim)
}

/// A parameter of RFC 7239's header.
fn forwarded<'a>(headers: &'a HeaderMap, parameter: &str) -> Option<&'a str> {
    let mut pairs =
        first_hop(headers, "forwarded")?.split(';').filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case(parameter)).map(|(_, value)| value.trim_matches('"'))
}

/// Gives the request the path of the route that it means. It runs before routing.
pub(crate) async fn to_route(State(app): State<Shared>, mut request: Request) -> Request {
    let path = route_path(request.uri().path(), app.prefix(request.headers()));
    if path != request.uri().path() {
        let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        if let Ok(uri) = Uri::try_from(path + &query) {
            *request.uri_mut() = uri;
        }
    }
    request
}

/// A proxy may keep its prefix, strip it, or leave a doubled slash in its place; a client may add a slash at the end.
fn route_path(path: &str, prefix: &str) -> String {
    let is_route = |rest: &&str| {
        rest.starts_with('/') && rest.split('/').nth(1).is_some_and(|root| ROOTS.contains(&root))
    };
    let path = format!("/{}", path.trim_start_matches('/'));
    let path = path.strip_prefix(prefix).filter(is_route).unwrap_or(&path);
    // The console's own links are relative, so it must know how it was addressed.
    let path = if path.starts_with("/console") || path == "/" { path } else { path.trim_end_matches('/') };
    // RFC 9728 puts the resource's whole path after the well-known one.
    if path == format!("{METADATA_PATH}{prefix}/mcp") { METADATA_PATH.into() } else { path.into() }
}
