//! The real Azurite over TLS with bearer tokens, and a stand-in for the managed identity endpoint.

use std::{net::TcpListener, process::Stdio, sync::Arc};

use axum::{Json, response::IntoResponse};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use reqwest::{Certificate, Client, Url};
use serde_json::json;
use squad_azure::azure_core::{
    self,
    credentials::{AccessToken, TokenCredential, TokenRequestOptions},
    time::{Duration, OffsetDateTime},
};
use squad_ports::{Timestamp, async_trait};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{
    certificate::write_certificate,
    checkout,
    issuer::{CLIENT_ID, TENANT},
    loopback::{Loopback, eventually},
    process::{Program, signal},
};

pub struct Azurite {
    folder: TempDir,
    ports: [u16; 2],
    child: Option<Child>,
    pub identity: Loopback,
}

impl Azurite {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        write_certificate(folder.path()).await;
        let ports = [(); 2]
            .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|listener| listener.local_addr().unwrap().port());
        let identity = Loopback::start(|_, _| {
            let expires_on = (Timestamp::now().as_second() + 3_600).to_string();
            Json(json!({ "access_token": storage_token(), "expires_on": expires_on, "token_type": "Bearer", "resource": "https://storage.azure.com" })).into_response()
        });
        let mut azurite = Self { folder, ports, child: None, identity: identity.await };
        azurite.launch().await;
        azurite
    }

    pub async fn launch(&mut self) {
        let script = checkout().join("tests/interop/node_modules/azurite/dist/src/azurite.js");
        assert!(script.exists(), "Azurite is not installed; run `npm --prefix tests/interop ci`");
        let [blob, table] = self.ports;
        let flags = format!(
            "--disableTelemetry --silent --oauth basic --cert cert.pem --key key.pem --location . \
             --blobHost 127.0.0.1 --queueHost 127.0.0.1 --tableHost 127.0.0.1 --blobPort {blob} --queuePort 0 --tablePort {table}"
        );
        let mut node = Command::new("node");
        self.child = Some(
            node.arg(script)
                .args(flags.split_whitespace())
                .current_dir(&self.folder)
                .stdout(Stdio::null())
                .kill_on_drop(true)
                .spawn()
                .unwrap(),
        );
        eventually(async || self.client().get(self.table_endpoint()).send().await.ok()).await;
    }

    /// It saves its data as it goes down.
    pub async fn stop(&mut self) {
        signal(self.child.as_mut().unwrap(), "TERM").await;
    }

    pub fn client(&self) -> Client {
        let certificate =
            Certificate::from_pem(&std::fs::read(self.folder.path().join("cert.pem")).unwrap()).unwrap();
        Client::builder().no_proxy().tls_certs_only([certificate]).build().unwrap()
    }

    pub fn blob_endpoint(&self) -> Url {
        format!("https://127.0.0.1:{}/devstoreaccount1", self.ports[0]).parse().unwrap()
    }

    pub fn table_endpoint(&self) -> Url {
        format!("https://127.0.0.1:{}/devstoreaccount1", self.ports[1]).parse().unwrap()
    }

    /// The program, set to keep its state here under a user-assigned managed identity.
    pub fn program(&self) -> Program {
        Program::new().with(&[
            ("RUN_STATE_BACKEND", "table"),
            ("STORAGE_TABLE_ENDPOINT", self.table_endpoint().as_str()),
            ("STORAGE_BLOB_ENDPOINT", self.blob_endpoint().as_str()),
            ("CA_FILE", self.folder.path().join("cert.pem").to_str().unwrap()),
            ("IDENTITY_ENDPOINT", &self.identity.url),
            ("IDENTITY_HEADER", "from-the-platform"),
            ("AZURE_CLIENT_ID", CLIENT_ID),
        ])
    }
}

/// Azurite reads a token's claims and does not check its signature.
pub fn storage_token() -> String {
    let now = Timestamp::now().as_second();
    let iss = format!("https://sts.windows.net/{TENANT}/");
    let claims = json!({ "aud": "https://storage.azure.com", "iss": iss, "iat": now - 60, "nbf": now - 60, "exp": now + 3_600, "oid": CLIENT_ID, "tid": TENANT });
    format!("{}.{}.c2ln", BASE64.encode(r#"{"alg":"RS256","typ":"JWT"}"#), BASE64.encode(claims.to_string()))
}

#[derive(Debug)]
pub struct StaticCredential;

impl StaticCredential {
    pub fn shared() -> Arc<dyn TokenCredential> {
        Arc::new(Self)
    }
}

#[async_trait]
impl TokenCredential for StaticCredential {
    async fn get_token(
        &self,
        _: &[&str],
        _: Option<TokenRequestOptions<'_>>,
    ) -> azure_core::Result<AccessToken> {
        Ok(AccessToken::new(storage_token(), OffsetDateTime::now_utc() + Duration::hours(1)))
    }
}
