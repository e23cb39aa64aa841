//! Who checks tokens, and where clients and the console get them.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use squad_config::{EntraSettings, IssuerSettings};
use squad_core::{OPERATE, READ};
use squad_http::{OAuth, SignInProvider};
use squad_oidc::{EntraOptions, IssuerOptions, TokenVerifier};
use squad_ports::IdentityProvider;

use super::Wiring;

impl Wiring {
    pub fn oauth(
        &self,
        entra: Option<EntraSettings>,
        issuers: &[IssuerSettings],
    ) -> Result<(Arc<dyn IdentityProvider>, OAuth)> {
        let entra = entra.map(|EntraSettings { audience, jwks_uri, issuers, tenants }| EntraOptions {
            audience,
            jwks_uri,
            issuers,
            tenants,
        });
        let of_entra = entra.iter().flat_map(|entra| self.entra_providers(entra));
        let oauth = OAuth {
            providers: of_entra.chain(issuers.iter().map(|issuer| self.sign_in_provider(issuer))).collect(),
            // A client takes the first provider, which is Entra if that is set.
            scope_prefix: entra.as_ref().map(|entra| entra.application_id_uri() + "/").unwrap_or_default(),
            token_endpoints: None,
        };
        if let Some(identity) = &self.replacements.identity {
            return Ok((identity.clone(), oauth));
        }
        let options = issuers.iter().map(|issuer| self.issuer_options(issuer)).collect();
        let verifier = Arc::new(TokenVerifier::new(self.http_client()?, self.clock(), entra, options));
        let discovering = verifier.clone();
        let token_endpoints =
            (!issuers.is_empty()).then(|| Box::new(move || discovering.token_endpoints()) as _);
        Ok((verifier, OAuth { token_endpoints, ..oauth }))
    }

    fn entra_providers(&self, entra: &EntraOptions) -> Vec<SignInProvider> {
        let own_id = entra.audience.trim_start_matches("api://");
        // Any scope of the API gets a token for it; what lets the holder operate is their role.
        // Entra may leave `oid`, `tid` and `name` out of a token that was asked for without the other two.
        let scope = format!("{}/Squad.Run openid profile", entra.application_id_uri());
        let provider = |issuer| SignInProvider {
            issuer,
            client_id: self.settings.http.console_client_id.clone().unwrap_or(own_id.into()),
            parameters: BTreeMap::from([("scope".into(), scope.clone())]),
            scope_prefix: entra.application_id_uri() + "/",
            switch_prompt: "select_account",
        };
        entra.authorization_servers().into_iter().map(provider).collect()
    }

    fn sign_in_provider(&self, issuer: &IssuerSettings) -> SignInProvider {
        let client_id = issuer.console_client_id.as_ref().or(self.settings.http.console_client_id.as_ref());
        let mut parameters = issuer.console_parameters.clone();
        parameters.entry("scope".into()).or_insert("openid profile".into());
        SignInProvider {
            issuer: issuer.address.clone(),
            client_id: client_id.or(issuer.audiences.first()).cloned().unwrap_or_default(),
            parameters,
            scope_prefix: String::new(),
            // Not every provider knows `select_account`.
            switch_prompt: "login",
        }
    }

    fn issuer_options(&self, issuer: &IssuerSettings) -> IssuerOptions {
        IssuerOptions {
            issuer: issuer.name().into(),
            audiences: issuer.audiences.clone(),
            tenant: issuer.tenant.clone(),
            is_shared_with_entra: self.settings.http.entra_names(&issuer.tenant),
            jwks_uri: issuer.jwks_uri.clone(),
            subject_claim: issuer.subject_claim.clone(),
            groups_claim: issuer.groups_claim.clone(),
            name_claim: issuer.name_claim.clone(),
            scope_claim: issuer.scope_claim.clone(),
            roles: vec![(OPERATE.into(), issuer.operators.clone()), (READ.into(), issuer.readers.clone())],
        }
    }
}
