//! The signing keys: cached, refreshed hourly and on an unknown key id, and kept when a fetch fails.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use jsonwebtoken::DecodingKey;
use reqwest::{Client, Url};
use serde::Deserialize;
use squad_ports::{AuthError, Clock, Timestamp};
use tokio::sync::Mutex;

const REFRESH_AFTER: Duration = Duration::from_secs(3_600);
/// Anyone can send a token with an unknown key id, so this bounds what they can make us fetch.
const REFETCH_SPACING: Duration = Duration::from_secs(10);
/// The spacing while there are no keys at all, and nobody can sign in.
const FIRST_FETCH_SPACING: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct SigningKey {
    pub key: DecodingKey,
    /// The only issuer for which the key may sign, if the key set says.
    pub issuer: Option<String>,
}

type Keys = Arc<HashMap<String, SigningKey>>;

pub(crate) struct KeySet {
    client: Client,
    uri: Url,
    clock: Arc<dyn Clock>,
    cached: RwLock<Result<(Keys, Timestamp), String>>,
    /// When the next fetch may be made. Holding the lock is what lets one caller fetch for all.
    next_fetch: Mutex<Timestamp>,
}

#[derive(Deserialize)]
struct Document {
    keys: Vec<Jwk>,
}

/// Entra's keys have no `alg`, and a set may hold kinds of key that we do not use.
#[derive(Deserialize)]
struct Jwk {
    kid: Option<String>,
    n: Option<String>,
    e: Option<String>,
    issuer: Option<String>,
}

impl KeySet {
    pub(crate) fn new(client: Client, uri: Url, clock: Arc<dyn Clock>) -> Self {
        Self {
            client,
            uri,
            clock,
            cached: RwLock::new(Err(String::new())),
            next_fetch: Mutex::new(Timestamp::MIN),
        }
    }

    /// The keys, fetched again first if they are old or lack `wanted`.
    pub(crate) async fn current(&self, wanted: Option<&str>) -> Result<Keys, AuthError> {
        let cached = || self.cached.read().unwrap_or_else(PoisonError::into_inner).clone();
        let will_do = |(keys, fetched_at): &(Keys, Timestamp)| {
            wanted.is_none_or(|id| keys.contains_key(id)) && self.clock.now() < *fetched_at + REFRESH_AFTER
        };
        if !cached().as_ref().is_ok_and(will_do) {
            let mut next_fetch = self.next_fetch.lock().await;
            let before = cached();
            if !before.as_ref().is_ok_and(will_do) && self.clock.now() >= *next_fetch {
                let fetched = self
                    .fetch()
                    .await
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

    async fn fetch(&self) -> Result<Keys, String> {
        let document = async {
            self.client
                .get(self.uri.clone())
                .timeout(FETCH_TIMEOUT)
                .send()
                .await?
                .error_for_status()?
                .json()
                .await
        };
        let document: Document =
            document.await.map_err(|error| format!("{}; check SQUAD_MCP_JWKS_URI", error.without_url()))?;
        let usable = document.keys.into_iter().filter_map(|Jwk { kid, n, e, issuer }| {
            Some((kid?, SigningKey { key: DecodingKey::from_rsa_components(&n?, &e?).ok()?, issuer }))
        });
        Some(Arc::new(usable.collect::<HashMap<_, _>>()))
            .filter(|keys| !keys.is_empty())
            .ok_or("the key set holds no RSA key; check SQUAD_MCP_JWKS_URI".into())
    }
}
