use std::{sync::Arc, time::Duration};

use serde_json::json;
use squad_core::Caller;
use squad_memory::VirtualClock;
use squad_oidc::{EntraOptions, TokenVerifier};
use squad_ports::{AuthError, IdentityProvider, Timestamp};

use crate::harness::issuer::{CLIENT_ID, Issuer, OTHER_TENANT, TENANT, claims, sign, token, v2_issuer};

fn entra(issuer: &Issuer, issuers: &[String], tenants: &[&str]) -> TokenVerifier {
    let options = EntraOptions {
        audience: format!("api://{CLIENT_ID}"),
        jwks_uri: issuer.server.url.parse().unwrap(),
        issuers: issuers.into(),
        tenants: tenants.iter().map(ToString::to_string).collect(),
    };
    let clock = Arc::new(VirtualClock::starting_at(Timestamp::now()));
    TokenVerifier::new(reqwest::Client::new(), clock, Some(options), Vec::new())
}

async fn skip(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

#[tokio::test]
async fn v1_and_v2_tokens_name_the_same_caller() {
    let issuer = Issuer::start().await;
    let entra = entra(&issuer, &[v2_issuer(TENANT)], &[]);
    let v1 = token(
        json!({ "iss": format!("https://sts.windows.net/{TENANT}/"), "aud": format!("api://{CLIENT_ID}") }),
    );
    let identity = entra.verify(&v1).await.unwrap();
    assert_eq!((identity.tenant.as_str(), identity.subject.as_str()), (TENANT, "requester"));
    assert_eq!(entra.verify(&token(json!({ "aud": ["other", CLIENT_ID] }))).await, Ok(identity));
}

#[tokio::test]
async fn each_failed_check_is_told_apart() {
    let issuer = Issuer::start().await;
    let entra = entra(&issuer, &[v2_issuer(TENANT), v2_issuer(OTHER_TENANT)], &[TENANT]);
    let now = Timestamp::now().as_second();
    for (changes, expected) in [
        (json!({ "aud": "other" }), AuthError::WrongAudience),
        (json!({ "aud": null }), AuthError::WrongAudience),
        (json!({ "exp": now - 120 }), AuthError::InvalidToken("it has expired")),
        (json!({ "nbf": now + 600 }), AuthError::InvalidToken("it is not valid yet")),
        (
            json!({ "exp": null }),
            AuthError::InvalidToken("it lacks exp or iss, or a claim has the wrong type"),
        ),
        (json!({ "iss": "https://elsewhere.test" }), AuthError::UntrustedIssuer),
        (json!({ "iss": v2_issuer(OTHER_TENANT) }), AuthError::UntrustedIssuer),
        (json!({ "iss": v2_issuer(OTHER_TENANT), "tid": OTHER_TENANT }), AuthError::TenantNotAllowed),
        (json!({ "tid": null }), AuthError::NoTenant),
        (json!({ "oid": null }), AuthError::NoSubject),
    ] {
        assert_eq!(entra.verify(&token(changes.clone())).await, Err(expected), "{changes}");
    }
    for (key, algorithm) in [(1, "RS256"), (0, "HS256"), (0, "none")] {
        let wrongly_signed = sign(key, &json!({ "alg": algorithm, "kid": "key-0" }), &claims(json!({})));
        assert!(
            matches!(entra.verify(&wrongly_signed).await, Err(AuthError::InvalidToken(_))),
            "{algorithm}"
        );
    }
}

#[tokio::test]
async fn scopes_come_from_both_claims_and_the_operator_role_from_roles_alone() {
    let issuer = Issuer::start().await;
    let entra = entra(&issuer, &[], &[TENANT]);
    let rights = async |changes| {
        let caller = Caller::from(entra.verify(&token(changes)).await.unwrap());
        (caller.has_scope("Squad.Run"), caller.is_operator())
    };
    assert_eq!(rights(json!({ "scp": null, "roles": ["Squad.Run", "Squad.Operate"] })).await, (true, true));
    assert_eq!(rights(json!({ "scp": "Squad.Plan Squad.Run Squad.Operate" })).await, (true, false));
    assert_eq!(rights(json!({ "scp": "Squad.Runner" })).await, (false, false));
    assert_eq!(rights(json!({ "scp": null })).await, (false, false));
}

#[tokio::test]
async fn keys_follow_a_rollover_with_few_fetches_and_outlast_an_outage() {
    let issuer = Issuer::start().await;
    let entra = entra(&issuer, &[v2_issuer(TENANT)], &[]);
    let signed = |key, id: &str, subject: &str| {
        sign(key, &json!({ "alg": "RS256", "kid": id }), &claims(json!({ "oid": subject })))
    };
    entra.verify(&signed(0, "key-0", "a")).await.unwrap();

    *issuer.published.lock().unwrap() = vec![1, 0];
    entra.verify(&signed(1, "key-1", "b")).await.unwrap();
    let unknown = signed(0, "unknown", "c");
    assert!(
        futures::future::join_all((0..20).map(|_| entra.verify(&unknown))).await.iter().all(Result::is_err)
    );
    assert_eq!(issuer.server.received().len(), 2);

    issuer.published.lock().unwrap().clear();
    skip(3_605).await;
    entra.verify(&signed(1, "key-1", "d")).await.unwrap();
    assert_eq!(issuer.server.received().len(), 3);

    skip(120).await;
    assert_eq!(entra.verify(&signed(0, "key-0", "a")).await, Err(AuthError::InvalidToken("it has expired")));
}

#[tokio::test]
async fn an_unreachable_key_set_is_our_fault_not_the_tokens() {
    let issuer = Issuer::start().await;
    issuer.published.lock().unwrap().clear();
    let error = entra(&issuer, &[], &[TENANT]).verify(&token(json!({}))).await.unwrap_err();
    assert!(matches!(error, AuthError::KeysUnavailable(_)));
}
