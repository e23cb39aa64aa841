//! The signing keys: cached, refreshed hourly and on an unknown key id, and kept when a fetch fails.

use std::{
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation, errors::ErrorKind};
use reqwest::{Client, Url};
use serde::{Deserialize, de::DeserializeOwned};
use squad_ports::{AuthError, Clock, Timestamp};
use tokio::sync::Mutex;

const REFRESH_AFTER: Duration = Duration::from_secs(3_600);
/// Anyone can send a token with an unknown key id, so this bounds what they can make us fetch.
const REFETCH_SPACING: Duration = Duration::from_secs(10);
/// The spacing while there are no keys at all, and nobody can sign in.
const FIRST_FETCH_SPACING: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) enum KeySource {
    Address(Url),
    /// By the document of this issuer.
    Discovery(String),
}

struct SigningKey {
    id: Option<String>,
    key: DecodingKey,
    algorithms: Vec<Algorithm>,
    /// The only issuer for which the key may sign, if the key set says.
    issuer: Option<String>,
}

pub(crate) struct Keys {
    signing: Vec<SigningKey>,
    token_endpoint: Option<Url>,
}

pub(crate) struct KeySet {
    client: Client,
    source: KeySource,
    /// What a remedy tells the operator to check.
    setting: String,
    clock: Arc<dyn Clock>,
    cached: RwLock<Result<(Arc<Keys>, Timestamp), String>>,
    /// When the next fetch may be made. Holding the lock is what lets one caller fetch for all.
    next_fetch: Mutex<Timestamp>,
}

#[derive(Deserialize)]
struct Discovered {
    issuer: String,
    jwks_uri: String,
    token_endpoint: Option<String>,
}

#[derive(Deserialize)]
struct Document {
    keys: Vec<Jwk>,
}

/// Entra's keys have no `alg`, and a set may hold kinds of key that we do not use.
#[derive(Deserialize)]
struct Jwk {
    kid: Option<String>,
    #[serde(rename = "use")]
    purpose: Option<String>,
    n: Option<String>,
    e: Option<String>,
    crv: Option<String>,
    x: Option<String>,
    y: Option<String>,
    issuer: Option<String>,
}

impl Jwk {
    fn into_signing_key(self) -> Option<SigningKey> {
        let (key, algorithms) = match self.crv.as_deref() {
            _ if self.purpose.as_deref() == Some("enc") => return None,
            None => (
                DecodingKey::from_rsa_components(&self.n?, &self.e?),
                vec![Algorithm::RS256, Algorithm::PS256],
            ),
            Some("P-256") => (DecodingKey::from_ec_components(&self.x?, &self.y?), vec![Algorithm::ES256]),
            Some(_) => return None,
        };
        Some(SigningKey { id: self.kid, key: key.ok()?, algorithms, issuer: self.issuer })
    }
}

impl KeySet {
    pub(crate) fn new(client: Client, source: KeySource, setting: String, clock: Arc<dyn Clock>) -> Self {
        Self {
            client,
            source,
            setting,
            clock,
            cached: RwLock::new(Err(String::new())),
            next_fetch: Mutex::new(Timestamp::MIN),
        }
    }

    /// The claims of a token that one of the keys has signed for one of `audiences`, and that key's issuer. It does
    /// not look at the token's times, which are checked at every use.
    pub(crate) async fn decode<T: DeserializeOwned>(
        &self,
        token: &str,
        header: &Header,
        audiences: &[String],
    ) -> Result<(T, Option<String>), AuthError> {
        let mut validation = Validation::new(header.alg);
        validation.set_audience(audiences);
        // Without this, a token that has no audience at all would pass.
        validation.set_required_spec_claims(&["exp", "aud", "iss"]);
        validation.validate_exp = false;

        let keys = self.current(header.kid.as_deref()).await?;
        let may_be_it = |key: &&SigningKey| {
            key.algorithms.contains(&header.alg) && (header.kid.is_none() || key.id == header.kid)
        };
        let mut refusal = AuthError::InvalidToken("its signing key is not in the key set");
        for key in keys.signing.iter().filter(may_be_it) {
            match jsonwebtoken::decode::<T>(token, &key.key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok((token.claims, key.issuer.clone())),
                Err(ErrorKind::InvalidSignature) => {
                    refusal = AuthError::InvalidToken("its signature is wrong")
                }
                Err(ErrorKind::InvalidAudience) => return Err(AuthError::WrongAudience),
                Err(ErrorKind::MissingRequiredClaim(claim)) if claim == "aud" => {
                    return Err(AuthError::WrongAudience);
                }
                Err(_) => {
                    refusal = AuthError::InvalidToken("it lacks exp or iss, or a claim has the wrong type")
                }
            }
        }
        Err(refusal)
    }

    pub(crate) fn token_endpoint(&self) -> Option<Url> {
        self.cached.read().unwrap_or_else(PoisonError::into_inner).as_ref().ok()?.0.token_endpoint.clone()
    }

    /// The keys, fetched again first if they are old or lack `wanted`.
    pub(crate) async fn current(&self, wanted: Option<&str>) -> Result<Arc<Keys>, AuthError> {
        let cached = || self.cached.read().unwrap_or_else(PoisonError::into_inner).clone();
        let will_do = |(keys, fetched_at): &(Arc<Keys>, Timestamp)| {
            wanted.is_none_or(|id| keys.signing.iter().any(|key| key.id.as_deref() == Some(id)))
                && self.clock.now() < *fetched_at + REFRESH_AFTER
        };
        if !cached().as_ref().is_ok_and(will_do) {
            let mut next_fetch = self.next_fetch.lock().await;
            let before = cached();
            if !before.as_ref().is_ok_and(will_do) && self.clock.now() >= *next_fetch {
                let fetched = self
                    .fetch()
                    .await
                    .map_err(|why| format!("{why}; check {}", self.setting))
                    .inspect_err(|why| tracing::warn!(why, "the signing keys could not be fetched"));
                *next_fetch = self.clock.now()
                    + match (&before, &fetched) {
                        (Ok(_), _) => REFETCH_SPACING,
                        (Err(_), Err(_)) => FIRST_FETCH_SPACING,
                        (Err(_), Ok(_)) => Duration::ZERO,
                    };
                if fetched.is_ok() || before.is_err() {
                    *self.cached.write().unwrap_or_else(PoisonError::into_inner) =
                        fetched.map(|keys| (keys, self.clock.now()));
                }
            }
        }
        cached().map(|(keys, _)| keys).map_err(AuthError::KeysUnavailable)
    }

    async fn fetch(&self) -> Result<Arc<Keys>, String> {
        let (address, token_endpoint) = match &self.source {
            KeySource::Address(address) => (address.to_string(), None),
            KeySource::Discovery(issuer) => {
                let found = self.discover(issuer).await?;
                (found.jwks_uri, found.token_endpoint.and_then(|endpoint| endpoint.parse().ok()))
            }
        };
        let document: Document = self.get(&address).await?;
        let signing = Vec::from_iter(document.keys.into_iter().filter_map(Jwk::into_signing_key));
        if signing.is_empty() {
            return Err("the key set holds no RSA or P-256 key".into());
        }
        Ok(Arc::new(Keys { signing, token_endpoint }))
    }

    async fn discover(&self, issuer: &str) -> Result<Discovered, String> {
        let found = self.get::<Discovered>(&format!("{issuer}/.well-known/openid-configuration")).await;
        let found = found.map_err(|why| format!("discovery failed: {why}"))?;
        if found.issuer.trim_end_matches('/') != issuer {
            return Err(format!(
                "discovery names another issuer, {:.200}",
                found.issuer.escape_debug().to_string()
            ));
        }
        if issuer.starts_with("https://") && !found.jwks_uri.starts_with("https://") {
            return Err("discovery gives a jwks_uri without https".into());
        }
        Ok(found)
    }

    async fn get<T: DeserializeOwned>(&self, address: &str) -> Result<T, String> {
        let request = self.client.get(address).timeout(FETCH_TIMEOUT);
        let body = async { request.send().await?.error_for_status()?.json().await };
        body.await.map_err(|error| {
            let error = error.without_url();
            let causes = std::iter::successors(std::error::Error::source(&error), |cause| cause.source());
            causes.last().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
        })
    }
}
