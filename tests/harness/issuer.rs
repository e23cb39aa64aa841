//! A stand-in for Entra: real RSA keys, a key set on loopback, and tokens with any claims.

use std::sync::{Arc, LazyLock, Mutex};

use aws_lc_rs::{
    rand::SystemRandom,
    rsa::{KeyPair, KeySize, PublicKeyComponents},
    signature::{KeyPair as _, RSA_PKCS1_SHA256},
};
use axum::{Json, http::StatusCode, response::IntoResponse};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde_json::{Value, json};
use squad_ports::Timestamp;

use super::loopback::Loopback;

pub const TENANT: &str = "11111111-1111-1111-1111-111111111111";
pub const OTHER_TENANT: &str = "22222222-2222-2222-2222-222222222222";
pub const CLIENT_ID: &str = "cccccccc-cccc-cccc-cccc-cccccccccccc";
pub const ALL_SCOPES: &str = "Squad.Research Squad.Plan Squad.Review Squad.Architect Squad.Run Squad.Render Squad.Backlog \
    Squad.Business Squad.Workflow Squad.Team Squad.Query Squad.Federate Squad.Memory Squad.MemoryWrite";

static KEYS: LazyLock<[KeyPair; 2]> =
    LazyLock::new(|| [(); 2].map(|()| KeyPair::generate(KeySize::Rsa2048).unwrap()));

pub struct Issuer {
    pub server: Loopback,
    /// Which keys the set holds; with none, it answers 500.
    pub published: Arc<Mutex<Vec<usize>>>,
}

impl Issuer {
    pub async fn start() -> Self {
        let published = Arc::new(Mutex::new(vec![0]));
        let keys = published.clone();
        let server = Loopback::start(move |_, _| {
            let keys: Vec<Value> = keys.lock().unwrap().iter().map(|key| jwk(*key)).collect();
            if keys.is_empty() {
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            } else {
                Json(json!({ "keys": keys })).into_response()
            }
        });
        Self { server: server.await, published }
    }
}

/// As Entra publishes them: with no `alg`.
fn jwk(key: usize) -> Value {
    let public = PublicKeyComponents::<Vec<u8>>::from(KEYS[key].public_key());
    json!({ "kty": "RSA", "kid": format!("key-{key}"), "n": BASE64.encode(public.n), "e": BASE64.encode(public.e) })
}

pub fn v2_issuer(tenant: &str) -> String {
    format!("https://login.microsoftonline.com/{tenant}/v2.0")
}

/// A v2 user token's claims, with `changes` laid over them. A null removes a claim.
pub fn claims(changes: Value) -> Value {
    let exp = Timestamp::now().as_second() + 3_600;
    let mut claims = json!({ "iss": v2_issuer(TENANT), "aud": CLIENT_ID, "tid": TENANT, "oid": "requester", "exp": exp, "scp": ALL_SCOPES });
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    claims
}

pub fn sign(key: usize, header: &Value, claims: &Value) -> String {
    let signed = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
    let mut signature = vec![0; KEYS[key].public_modulus_len()];
    KEYS[key].sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).unwrap();
    format!("{signed}.{}", BASE64.encode(signature))
}

pub fn token(changes: Value) -> String {
    sign(0, &json!({ "alg": "RS256", "kid": "key-0" }), &claims(changes))
}
