//! What every request passes before its route: the HTTPS rule, Host and Origin. It also logs the request.

use std::{net::IpAddr, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use squad_core::text::first_chars;
use tracing::Instrument;
use uuid::Uuid;

use crate::{
    App, Problem, Shared, SignIn,
    address::{first_hop, forwarded_host, origin_of, own_host},
    body::Unread,
    capacity::Usage,
    probes,
};

pub(crate) async fn guard(State(app): State<Shared>, mut request: Request, next: Next) -> Response {
    let request_id = Uuid::new_v4().to_string();
    let started = Instant::now();
    let span = tracing::info_span!("request", request_id = %request_id);
    // The route's pattern, never the path or query: those can hold caller text or a signed link.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let method = request.method().clone();
    let usage = Usage::default();
    request.extensions_mut().insert(usage.clone());
    let body = Unread::watch(&mut request);
    let is_probe = probes::PATHS.contains(&request.uri().path());

    let mut response = admit(&app, request, next, is_probe).instrument(span.clone()).await.into_response();
    let headers = response.headers_mut();
    headers.extend(
        HeaderValue::try_from(request_id).map(|id| (header::HeaderName::from_static("x-request-id"), id)),
    );
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.append(header::VARY, HeaderValue::from_static("Origin"));
    if body.remains() {
        // The connection may be dropped with the body, and a client that is not told would use it again.
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    if !is_probe {
        let route = route.as_ref().map_or("none", MatchedPath::as_str);
        app.options.metrics.count_request(route, response.status(), started.elapsed());
        let status = response.status().as_u16();
        tracing::info!(parent: &span, %method, route, status, duration_ms = started.elapsed().as_millis() as u64, "answered");
    }
    response
}

async fn admit(app: &App, request: Request, next: Next, is_probe: bool) -> Result<Response, Problem> {
    let headers = request.headers();
    if !is_probe {
        check_forwarding(app, headers)?;
        check_host(app, headers)?;
    }
    check_origin(app, headers)?;
    if request.method() != Method::OPTIONS {
        return Ok(next.run(request).await);
    }
    request.extensions().get::<MatchedPath>().ok_or_else(Problem::not_found)?;
    Ok((StatusCode::NO_CONTENT, next.run(request).await).into_response())
}

pub(crate) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn check_forwarding(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
    let is_forwarded = || {
        headers.keys().any(|name| {
            matches!(name.as_str(), "forwarded" | "x-real-ip" | "via")
                || name.as_str().starts_with("x-forwarded-")
        })
    };
    // A proxy on this machine needs no TLS, if that is the address that the operator gave.
    let is_plain_loopback = app
        .options
        .public_url
        .as_ref()
        .is_some_and(|url| url.scheme() == "http" && url.host_str().is_some_and(is_loopback));
    if !is_plain_loopback
        && first_hop(headers, "x-forwarded-proto").is_some_and(|scheme| !scheme.eq_ignore_ascii_case("https"))
    {
        Err(Problem::forbidden("https_required", "use https://"))
    } else if matches!(app.options.sign_in, SignIn::Trial) && is_forwarded() {
        Err(Problem::forbidden(
            "forwarded_request_refused",
            "the local trial serves this machine only; set up sign-in to serve through a proxy",
        ))
    } else {
        Ok(())
    }
}

/// Against DNS rebinding. A deployment that does not know its own address relies on its tokens instead.
fn check_host(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
    let public = app.options.public_url.as_ref().and_then(|url| url.host_str());
    let is_public = |host: &Authority| public.is_some_and(|name| name.eq_ignore_ascii_case(host.host()));
    let is_unchecked = public.is_none() && !matches!(app.options.sign_in, SignIn::Trial);
    // A gateway addresses its backend by the backend's own name, and passes the caller's on beside it.
    if is_unchecked
        || own_host(headers).is_some_and(|host| is_loopback(host.host()) || is_public(&host))
        || (own_host(headers).is_some_and(|host| is_internal(host.host()))
            && forwarded_host(headers).as_ref().is_some_and(is_public))
    {
        return Ok(());
    }
    tracing::warn!(host = ?logged(headers, "host"), "refused a host other than that of SQUAD_MCP_PUBLIC_URL");
    Err(Problem::forbidden(
        "host_not_allowed",
        "this server answers on loopback and on the host of SQUAD_MCP_PUBLIC_URL; a proxy must pass that on in Host",
    ))
}

/// No page on the internet can have such a name, so none can be rebound to it.
fn is_internal(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    is_address
        || !host.contains('.')
        || [".internal", ".local", ".svc"].iter().any(|zone| host.ends_with(zone))
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

fn logged(headers: &HeaderMap, name: &str) -> String {
    first_chars(text(headers, name).unwrap_or_default(), 200)
}

/// A request with no Origin is no browser's. One with two is refused, since a proxy may have read the other.
fn check_origin(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
    let is_allowed = |origin: &HeaderValue| {
        app.options.allowed_origins.iter().any(|allowed| origin == allowed)
            || *origin == app.origin(headers)
            || *origin == origin_of(headers, own_host(headers))
    };
    match headers.get_all(header::ORIGIN).iter().collect::<Vec<_>>()[..] {
        [] => Ok(()),
        [origin] if is_allowed(origin) => Ok(()),
        _ => {
            tracing::warn!(origin = ?logged(headers, "origin"), "refused an origin that is not in SQUAD_MCP_ALLOWED_ORIGINS");
            Err(Problem::forbidden("origin_not_allowed", "this origin is not in SQUAD_MCP_ALLOWED_ORIGINS"))
        }
    }
}
