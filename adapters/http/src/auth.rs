//! Bearer tokens, the challenges that tell a client how to get one, and the metadata that they point to.

use axum::{
    Json,
    extract::{FromRequestParts, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use serde_json::{Value, json};
use squad_core::{Caller, Error};
use squad_ports::AuthError;

use crate::{App, Problem, Shared, SignIn, guard::text};

pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// A caller whose token was verified, and whose tenant has room for the request.
pub(crate) struct SignedIn(pub Caller);

/// One who also holds the operator role.
pub(crate) struct Operator(pub Caller);

/// One who holds that or the reader role.
pub(crate) struct Reader(pub Caller);

/// One who holds the scope for following runs, without any role that they have: so they reach their own runs alone.
pub(crate) struct Requester(pub Caller);

impl From<Reader> for Caller {
    fn from(Reader(caller): Reader) -> Self {
        caller
    }
}

impl From<Requester> for Caller {
    fn from(Requester(caller): Requester) -> Self {
        caller
    }
}

impl FromRequestParts<Shared> for SignedIn {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Problem> {
        let signed_in = Self::verify(&parts.headers, app).await?;
        app.capacity.admit(signed_in.0.tenant(), parts)?;
        Ok(signed_in)
    }
}

impl SignedIn {
    async fn verify(headers: &HeaderMap, app: &App) -> Result<Self, Problem> {
        let unauthorized = |code, message: String, error| {
            Problem::new(StatusCode::UNAUTHORIZED, code, message)
                .with_header(header::WWW_AUTHENTICATE, &app.challenge(headers, error, &app.server.scopes()))
        };
        if let Some(token) = text(headers, "x-internal-token") {
            let identity = app.options.service_tokens.verify(token).await;
            return identity.map(|identity| Self(identity.into())).map_err(|_| {
                unauthorized(
                    "invalid_token",
                    "X-Internal-Token is wrong, or none is set up".into(),
                    Some("invalid_token"),
                )
            });
        }
        let bearer = text(headers, "authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let Some((_, token)) = bearer else {
            return Err(unauthorized("missing_token", "send `Authorization: Bearer <token>`".into(), None));
        };
        let error = match app.identity.verify_with_groups(token.trim()).await {
            Ok((identity, groups)) => return Ok(Self(Caller::from(identity).in_groups(&groups))),
            Err(error) => error,
        };
        tracing::info!(%error, "sign-in refused");
        let code = match error {
            AuthError::InvalidToken(_) => "invalid_token",
            AuthError::WrongAudience => "wrong_audience",
            AuthError::UntrustedIssuer => "untrusted_issuer",
            AuthError::NoTenant => "no_tenant",
            AuthError::NoSubject => "no_subject",
            AuthError::TenantNotAllowed => return Err(Problem::forbidden("tenant_not_allowed", error)),
            AuthError::KeysUnavailable(_) => {
                let message = "tokens cannot be checked just now, because the signing keys cannot be fetched";
                return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "keys_unavailable", message)
                    .with_header(header::RETRY_AFTER, "5"));
            }
        };
        Err(unauthorized(code, error.to_string(), Some("invalid_token")))
    }
}

impl FromRequestParts<Shared> for Operator {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Problem> {
        let SignedIn(caller) = SignedIn::from_request_parts(parts, app).await?;
        caller.require_operator().map_err(|error| app.missing_role(&parts.headers, error))?;
        Ok(Self(caller))
    }
}

impl FromRequestParts<Shared> for Reader {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Problem> {
        let SignedIn(caller) = SignedIn::from_request_parts(parts, app).await?;
        caller.require_reader().map_err(|error| app.missing_role(&parts.headers, error))?;
        Ok(Self(caller))
    }
}

impl FromRequestParts<Shared> for Requester {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Problem> {
        let SignedIn(caller) = SignedIn::from_request_parts(parts, app).await?;
        app.require_scope_of("squad_status", &caller, &parts.headers)?;
        Ok(Self(caller.without_roles()))
    }
}

impl App {
    /// For a route that does what `tool` does, and so exists only where that is on offer.
    pub(crate) fn require_scope_of(
        &self,
        tool: &str,
        caller: &Caller,
        headers: &HeaderMap,
    ) -> Result<(), Problem> {
        let scope = self.server.scope_of(tool).ok_or_else(Problem::not_found)?;
        if caller.has_scope(scope) { Ok(()) } else { Err(self.missing_scope(headers, scope)) }
    }

    /// No scope is named: asking for one cannot bring a role.
    fn missing_role(&self, headers: &HeaderMap, error: Error) -> Problem {
        let challenge = self.challenge(headers, Some("insufficient_scope"), &[]);
        Problem::from(error).with_header(header::WWW_AUTHENTICATE, &challenge)
    }

    pub(crate) fn missing_scope(&self, headers: &HeaderMap, scope: &str) -> Problem {
        Problem::forbidden("missing_scope", format!("this needs the scope {scope}")).with_header(
            header::WWW_AUTHENTICATE,
            &self.challenge(headers, Some("insufficient_scope"), &[scope]),
        )
    }

    fn challenge(&self, headers: &HeaderMap, error: Option<&str>, scopes: &[&str]) -> String {
        let mut parameters: Vec<String> =
            error.map(|error| format!("error=\"{error}\"")).into_iter().collect();
        match &self.options.sign_in {
            SignIn::Trial => parameters.push("realm=\"squad-mcp local trial\"".into()),
            SignIn::OAuth(oauth) => {
                parameters
                    .push(format!("resource_metadata=\"{}{METADATA_PATH}/mcp\"", self.base_url(headers)));
                parameters.extend(
                    (!scopes.is_empty()).then(|| format!("scope=\"{}\"", oauth.qualified(scopes).join(" "))),
                );
            }
        }
        format!("Bearer {}", parameters.join(", "))
    }
}

/// RFC 9728.
pub(crate) async fn metadata(State(app): State<Shared>, headers: HeaderMap) -> Result<Json<Value>, Problem> {
    let SignIn::OAuth(oauth) = &app.options.sign_in else {
        return Err(Problem::not_found());
    };
    Ok(Json(json!({
        "resource": format!("{}/mcp", app.base_url(&headers)),
        "resource_name": "squad-mcp",
        "authorization_servers": oauth.issuers(),
        "scopes_supported": oauth.qualified(&app.server.scopes()),
        "bearer_methods_supported": ["header"],
    })))
}
