//! Verifies access tokens from OpenID Connect issuers and from Entra.

mod claims;
mod entra;
mod issuer;
mod keys;

use std::{sync::Arc, time::Duration};

use entra::Entra;
pub use entra::EntraOptions;
use issuer::Issuer;
pub use issuer::IssuerOptions;
use moka::future::Cache;
use reqwest::{Client, Url};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use squad_ports::{AuthError, Clock, Identity, IdentityProvider, async_trait, qualified_subject};

const LEEWAY_SECONDS: i64 = 60;
const CACHED_TOKENS: u64 = 2_000;
/// So that a withdrawn key stops vouching for tokens soon after it leaves the key set.
const CACHE_LIFETIME: Duration = Duration::from_secs(300);

pub struct TokenVerifier {
    entra: Option<Entra>,
    issuers: Vec<Issuer>,
    clock: Arc<dyn Clock>,
    verified: Cache<[u8; 32], Arc<Verified>>,
}

struct Verified {
    identity: Identity,
    groups: Vec<String>,
    not_before: Option<f64>,
    expiry: f64,
}

#[async_trait]
impl IdentityProvider for TokenVerifier {
    async fn verify(&self, token: &str) -> Result<Identity, AuthError> {
        Ok(self.verify_with_groups(token).await?.0)
    }

    async fn verify_with_groups(&self, token: &str) -> Result<(Identity, Vec<String>), AuthError> {
        let digest: [u8; 32] = Sha256::digest(token).into();
        let verified = match self.verified.get(&digest).await {
            Some(verified) => verified,
            None => {
                let verified = Arc::new(self.verify_afresh(token).await?);
                self.verified.insert(digest, verified.clone()).await;
                verified
            }
        };
        let now = self.clock.now().as_second();
        if verified.expiry < (now - LEEWAY_SECONDS) as f64 {
            return Err(AuthError::InvalidToken("it has expired"));
        }
        if verified.not_before.is_some_and(|start| start > (now + LEEWAY_SECONDS) as f64) {
            return Err(AuthError::InvalidToken("it is not valid yet"));
        }
        Ok((verified.identity.clone(), verified.groups.clone()))
    }

    async fn check(&self) -> Result<(), AuthError> {
        let sets =
            self.entra.iter().map(|entra| &entra.keys).chain(self.issuers.iter().map(|issuer| &issuer.keys));
        futures::future::join_all(sets.map(|keys| keys.current(None)))
            .await
            .into_iter()
            .try_for_each(|keys| keys.map(drop))
    }
}

impl TokenVerifier {
    pub fn new(
        client: Client,
        clock: Arc<dyn Clock>,
        entra: Option<EntraOptions>,
        issuers: Vec<IssuerOptions>,
    ) -> Self {
        Self {
            entra: entra.map(|options| Entra::new(client.clone(), clock.clone(), options)),
            issuers: issuers
                .into_iter()
                .map(|options| Issuer::new(client.clone(), clock.clone(), options))
                .collect(),
            verified: Cache::builder().max_capacity(CACHED_TOKENS).time_to_live(CACHE_LIFETIME).build(),
            clock,
        }
    }

    /// Where the issuers give out tokens, as far as discovery has told so far.
    pub fn token_endpoints(&self) -> Vec<Url> {
        self.issuers.iter().filter_map(|issuer| issuer.keys.token_endpoint()).collect()
    }

    async fn verify_afresh(&self, token: &str) -> Result<Verified, AuthError> {
        #[derive(Deserialize)]
        struct Origin {
            iss: String,
        }

        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| AuthError::InvalidToken("it is not a signed JWT"))?;
        // It only chooses whose keys the token must be signed with.
        let named =
            jsonwebtoken::dangerous::insecure_decode::<Origin>(token).ok().map(|token| token.claims.iss);
        let issuer = self.issuers.iter().find(|issuer| named.as_ref().is_some_and(|named| issuer.is(named)));
        match (issuer, &self.entra) {
            (Some(issuer), _) => issuer.verify(token, &header).await,
            (None, Some(entra)) => {
                let verified = entra.verify(token, &header).await?;
                self.require_no_trespass(&verified.identity).map(|()| verified)
            }
            (None, None) => Err(AuthError::UntrustedIssuer),
        }
    }

    /// Entra's tokens choose their own tenant and subject, which must not be a listed issuer's.
    fn require_no_trespass(&self, identity: &Identity) -> Result<(), AuthError> {
        let trespasses = self.issuers.iter().map(|issuer| &issuer.options).any(|listed| {
            identity.subject.starts_with(&qualified_subject(&listed.issuer, ""))
                || (identity.tenant == listed.tenant && !listed.is_shared_with_entra)
        });
        if trespasses { Err(AuthError::UntrustedIssuer) } else { Ok(()) }
    }
}
