//! Tokens from a real provider, npm's `oidc-provider`, got as a browser gets them.

use std::{collections::BTreeMap, fs, process::Stdio};

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use reqwest::{Client, RequestBuilder, Url, redirect::Policy};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use super::support::ask;
use crate::harness::{checkout, json::assert_includes, loopback::Loopback, process::Program, product::Api};

/// Nothing fetches it.
const CLIENT: &str = "client_id=squad-console&redirect_uri=http://127.0.0.1:9/console";
const VERIFIER: &str = "a-verifier-of-at-least-forty-three-characters";

struct Provider {
    issuer: String,
    _process: Child,
}

impl Provider {
    async fn start(algorithm: &str) -> Self {
        let mut node = Command::new("node");
        node.arg(checkout().join("tests/interop/oidc-provider.mjs")).arg(algorithm);
        let mut process =
            node.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let line = line.expect("oidc-provider did not start; run `npm --prefix tests/interop ci`");
        Self { issuer: line.trim_start_matches("listening on ").into(), _process: process }
    }

    /// `olga` is in the group `board`, `rita` in `staff`, and anyone else in `developers`.
    async fn token(&self, login: &str) -> String {
        let client =
            Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]).build().unwrap();
        let post = |url: &str, form: String| {
            client.post(url).header("content-type", "application/x-www-form-urlencoded").body(form)
        };
        let mut cookies = BTreeMap::new();
        let mut redirect_of = async |request: RequestBuilder| -> Url {
            let sent =
                Vec::from_iter(cookies.iter().map(|(name, value)| format!("{name}={value}"))).join("; ");
            let response = request.header("cookie", sent).send().await.unwrap();
            for cookie in response.headers().get_all("set-cookie") {
                let (name, value) =
                    cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
                cookies.insert(name.to_owned(), value.to_owned());
            }
            response.url().join(response.headers()["location"].to_str().unwrap()).unwrap()
        };
        let challenge = BASE64.encode(digest(&SHA256, VERIFIER.as_bytes()));
        let asked = format!(
            "{CLIENT}&response_type=code&scope=openid+Squad.Run&code_challenge={challenge}&code_challenge_method=S256"
        );
        let form = redirect_of(client.get(format!("{}/auth?{asked}", self.issuer))).await;
        let resumed = redirect_of(post(form.as_str(), format!("login={login}"))).await;
        let answer = redirect_of(client.get(resumed)).await;
        let (_, code) = answer.query_pairs().find(|(name, _)| name == "code").unwrap();
        let grant = format!("{CLIENT}&grant_type=authorization_code&code={code}&code_verifier={VERIFIER}");
        let tokens: Value =
            post(&format!("{}/token", self.issuer), grant).send().await.unwrap().json().await.unwrap();
        tokens["access_token"].as_str().unwrap().into()
    }
}

#[tokio::test]
#[ignore = "needs oidc-provider"]
async fn its_tokens_take_a_run_from_request_to_approval_under_each_algorithm() {
    let (a, b, c) =
        tokio::join!(Provider::start("RS256"), Provider::start("PS256"), Provider::start("ES256"));
    let (providers, model) = ([a, b, c], Loopback::model(|_, _| None).await);
    let entry = |(number, provider): (usize, &Provider)| {
        let issuer = &provider.issuer;
        format!(
            "- {{ issuer: {issuer}, audience: squad, tenant: t{number}, groupsClaim: groups, operators: [board], readers: [staff] }}\n"
        )
    };
    let program = Program::new()
        .with_model(&model)
        .with(&[("ISSUERS_FILE", "issuers.yml"), ("REMOTE_PIPELINE_ENABLED", "true")]);
    fs::write(
        program.folder().join("issuers.yml"),
        String::from_iter(providers.iter().enumerate().map(entry)),
    )
    .unwrap();
    program.run(&["doctor"]).await.ok();
    let server = program.serve().await;

    for (place, provider) in providers.iter().enumerate() {
        let other = &providers[(place + 1) % providers.len()];
        let (dana, olga, rita) =
            (provider.token("dana").await, provider.token("olga").await, provider.token("rita").await);
        let held = ask(&server, &dana).await;
        let run = held.run_id();
        assert_eq!(held.outcome(), "held");

        assert_eq!(server.admin(&other.token("olga").await, "approve", &run).await.status, 404);
        assert_eq!(
            server.settled(&other.token("dana").await, &run).await.outcome(),
            "run_not_found_or_cross_tenant"
        );
        for token in [&dana, &rita] {
            assert_eq!(server.admin(token, "approve", &run).await.status, 403);
        }
        assert_eq!(server.admin(&olga, "approve", &run).await.status, 200);
        assert_eq!(server.settled(&dana, &run).await.data["verdict"], "Go");
        assert_includes(
            &server.get(&rita, &format!("/admin/runs/{run}")).await.json,
            json!({ "requester": { "subject": format!("{}#dana", provider.issuer) }, "decision": { "byName": "olga@example.com" } }),
        );

        let grant =
            json!({ "group": "developers", "maxRunUsd": 5, "totalUsd": 20, "expiresAt": "2999-01-01" });
        assert_eq!(server.post(&olga, "/admin/standing", grant).await.status, 200);
        assert_eq!(ask(&server, &dana).await.outcome(), "completed");
    }
}
