//! Entra's access tokens, v1 and v2. Its keys sign for every tenant, so the token says which.

mod issuer;

use std::sync::Arc;

use issuer::same_issuer;
use jsonwebtoken::{Algorithm, Header};
use reqwest::{Client, Url};
use serde::Deserialize;
use squad_ports::{AuthError, Clock, Identity};

use crate::{
    Verified,
    keys::{KeySet, KeySource},
};

pub struct EntraOptions {
    /// `api://<client id>` or the bare client id; each stands for the other.
    pub audience: String,
    pub jwks_uri: Url,
    /// Each may hold `{tenantid}`. If there is none, the issuers are Entra's for `tenants`.
    pub issuers: Vec<String>,
    /// Empty means any tenant whose issuer is trusted.
    pub tenants: Vec<String>,
}

impl EntraOptions {
    /// Where clients get tokens, for the protected-resource metadata.
    pub fn authorization_servers(&self) -> Vec<String> {
        let tenants =
            if self.tenants.is_empty() { vec!["organizations".into()] } else { self.tenants.clone() };
        let mut servers = Vec::new();
        for issuer in self.trusted_issuers() {
            for server in
                tenants.iter().map(|tenant| issuer::as_v2(&issuer.replace(issuer::TEMPLATE, tenant)))
            {
                servers.extend((!servers.contains(&server)).then_some(server));
            }
        }
        servers
    }

    /// What clients put before a scope's name when they ask for it.
    pub fn application_id_uri(&self) -> String {
        if self.audience.contains("://") {
            self.audience.trim_end_matches('/').into()
        } else {
            format!("api://{}", self.audience)
        }
    }

    fn trusted_issuers(&self) -> Vec<&str> {
        if self.issuers.is_empty() {
            vec![issuer::ENTRA_V2]
        } else {
            self.issuers.iter().map(String::as_str).collect()
        }
    }
}

pub(crate) struct Entra {
    options: EntraOptions,
    pub keys: KeySet,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    exp: f64,
    nbf: Option<f64>,
    tid: Option<String>,
    oid: Option<String>,
    sub: Option<String>,
    name: Option<String>,
    preferred_username: Option<String>,
    #[serde(default)]
    scp: String,
    #[serde(default)]
    roles: Vec<String>,
    #[serde(default)]
    groups: serde_json::Value,
}

impl Entra {
    pub(crate) fn new(client: Client, clock: Arc<dyn Clock>, options: EntraOptions) -> Self {
        let source = KeySource::Address(options.jwks_uri.clone());
        Self { keys: KeySet::new(client, source, "SQUAD_MCP_JWKS_URI".into(), clock), options }
    }

    pub(crate) async fn verify(&self, token: &str, header: &Header) -> Result<Verified, AuthError> {
        if header.alg != Algorithm::RS256 {
            return Err(AuthError::InvalidToken("it is not signed with RS256"));
        }
        header.kid.as_ref().ok_or(AuthError::InvalidToken("it names no signing key"))?;
        let options = &self.options;
        let client_id = options.audience.trim_start_matches("api://");
        let audiences = [options.audience.clone(), client_id.into(), options.application_id_uri()];
        let (claims, key_issuer) = self.keys.decode(token, header, &audiences).await?;
        self.accept(claims, key_issuer.as_deref())
    }

    fn accept(&self, claims: Claims, key_issuer: Option<&str>) -> Result<Verified, AuthError> {
        let present = |claim: Option<String>| claim.filter(|text| !text.trim().is_empty());
        let tid = present(claims.tid).ok_or(AuthError::NoTenant)?;
        let is_issuer = |trusted: &str| same_issuer(&trusted.replace(issuer::TEMPLATE, &tid), &claims.iss);
        let is_trusted =
            self.options.trusted_issuers().into_iter().any(is_issuer) && key_issuer.is_none_or(is_issuer);
        if !is_trusted || !issuer::agrees_with(&claims.iss, &tid) {
            return Err(AuthError::UntrustedIssuer);
        }
        let tenants = &self.options.tenants;
        if !tenants.is_empty() && !tenants.iter().any(|tenant| tenant.eq_ignore_ascii_case(&tid)) {
            return Err(AuthError::TenantNotAllowed);
        }
        let identity = Identity {
            tenant: tid.try_into().map_err(|_| AuthError::NoTenant)?,
            subject: present(claims.oid).or(present(claims.sub)).ok_or(AuthError::NoSubject)?,
            name: present(claims.preferred_username).or(present(claims.name)),
            scopes: claims.scp.split_whitespace().map(str::to_owned).collect(),
            roles: claims.roles,
        };
        Ok(Verified {
            identity,
            groups: crate::claims::texts(&claims.groups),
            not_before: claims.nbf,
            expiry: claims.exp,
        })
    }
}
