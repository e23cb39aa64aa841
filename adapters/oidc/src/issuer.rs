//! The access tokens of one OpenID Connect issuer, which speaks for one tenant whatever they claim.

use std::sync::Arc;

use jsonwebtoken::{Algorithm, Header};
use reqwest::{Client, Url};
use serde_json::Value;
use squad_ports::{AuthError, Clock, Identity, TenantId, group_name, qualified_subject};

use crate::{
    Verified, claims,
    keys::{KeySet, KeySource},
};

const SCOPE_CLAIMS: &[&str] = &["scope", "scp", "permissions"];
const NAME_CLAIMS: &[&str] = &["preferred_username", "email", "name", "username"];

pub struct IssuerOptions {
    /// With no slash at its end.
    pub issuer: String,
    pub audiences: Vec<String>,
    pub tenant: TenantId,
    /// Whether Entra may speak for that tenant too.
    pub is_shared_with_entra: bool,
    /// With `None`, discovery gives it.
    pub jwks_uri: Option<Url>,
    pub subject_claim: String,
    pub groups_claim: String,
    /// With `None`, the usual ones are read.
    pub name_claim: Option<String>,
    pub scope_claim: Option<String>,
    /// Each role, with the groups whose members have it. No claim gives a role.
    pub roles: Vec<(String, Vec<String>)>,
}

pub(crate) struct Issuer {
    pub options: IssuerOptions,
    pub keys: KeySet,
}

impl Issuer {
    pub(crate) fn new(client: Client, clock: Arc<dyn Clock>, options: IssuerOptions) -> Self {
        let source =
            options.jwks_uri.clone().map_or(KeySource::Discovery(options.issuer.clone()), KeySource::Address);
        let setting = format!("{} in SQUAD_MCP_ISSUERS_FILE", options.issuer);
        Self { keys: KeySet::new(client, source, setting, clock), options }
    }

    pub(crate) fn is(&self, issuer: &str) -> bool {
        issuer.strip_suffix('/').unwrap_or(issuer) == self.options.issuer
    }

    pub(crate) async fn verify(&self, token: &str, header: &Header) -> Result<Verified, AuthError> {
        if ![Algorithm::RS256, Algorithm::PS256, Algorithm::ES256].contains(&header.alg) {
            return Err(AuthError::InvalidToken("it is not signed with RS256, PS256 or ES256"));
        }
        let (claims, _) = self.keys.decode(token, header, &self.options.audiences).await?;
        self.accept(&claims)
    }

    fn accept(&self, token: &Value) -> Result<Verified, AuthError> {
        let options = &self.options;
        let text = |name: &str| claims::find(token, name).and_then(claims::text);
        let texts = |name: &str| claims::find(token, name).map(claims::texts).unwrap_or_default();
        let subject = text(&options.subject_claim).ok_or(AuthError::NoSubject)?;
        let groups = texts(&options.groups_claim);
        let is_member = |wanted: &String| groups.iter().any(|group| group_name(group) == group_name(wanted));
        let roles = options.roles.iter().filter(|(_, groups)| groups.iter().any(is_member));
        let scopes = Vec::from_iter(chosen(&options.scope_claim, SCOPE_CLAIMS).into_iter().flat_map(texts));
        let identity = Identity {
            tenant: options.tenant.clone(),
            subject: qualified_subject(&options.issuer, &subject),
            name: chosen(&options.name_claim, NAME_CLAIMS).into_iter().find_map(text).or(Some(subject)),
            scopes: scopes
                .iter()
                .flat_map(|list| list.split_whitespace())
                .map(|it| self.short(it).into())
                .collect(),
            roles: roles.map(|(role, _)| role.clone()).collect(),
        };
        let time = |name| {
            let seconds = token.get(name).map(|claim| claim.as_f64());
            seconds
                .map(|seconds| seconds.ok_or(AuthError::InvalidToken("its exp or nbf is no number")))
                .transpose()
        };
        Ok(Verified { identity, groups, not_before: time("nbf")?, expiry: time("exp")?.unwrap_or_default() })
    }

    /// Some providers put the audience before a scope's name.
    fn short<'a>(&self, scope: &'a str) -> &'a str {
        let without =
            |audience: &String| scope.strip_prefix(audience.trim_end_matches('/'))?.strip_prefix('/');
        self.options.audiences.iter().find_map(without).unwrap_or(scope)
    }
}

fn chosen<'a>(named: &'a Option<String>, usual: &[&'a str]) -> Vec<&'a str> {
    named.as_deref().map_or(usual.into(), |name| vec![name])
}
