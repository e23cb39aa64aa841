//! What several of the feature tests need.

use std::{fs, path::Path, time::Duration};

use axum::{body::Body, response::Response};
use serde_json::json;

use crate::harness::{
    issuer::{Issuer, OTHER_TENANT, token, v2_issuer},
    loopback::Received,
    process::Program,
};

/// Writes each text at its path under `root`, and gives `root` as an argument or a setting takes it.
pub fn write_files(root: &Path, files: &[(&str, &str)]) -> String {
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root.to_str().unwrap().to_owned()
}

pub fn open_to_any_tenant(issuer: &Issuer) -> Program {
    Program::new().with_sign_in(issuer).with(&[("ALLOWED_ISSUERS", &v2_issuer("{tenantid}"))])
}

pub fn requester() -> String {
    token(json!({}))
}

pub fn operator() -> String {
    token(json!({ "oid": "operator", "roles": ["Squad.Operate"] }))
}

/// Has the requester's subject, in another tenant.
pub fn outsider(scope: &str) -> String {
    token(json!({ "iss": v2_issuer(OTHER_TENANT), "tid": OTHER_TENANT, "scp": scope }))
}

pub fn instructions_in(request: &Received) -> String {
    request.instructions()
}

pub fn data_in(request: &Received) -> String {
    request.data()
}

/// `response`, with its body held back until `release` ends.
pub fn held_back(release: impl Future<Output = ()> + Send + 'static, response: Response) -> Response {
    response.map(|body| {
        Body::from_stream(futures::stream::once(async move {
            release.await;
            axum::body::to_bytes(body, usize::MAX).await
        }))
    })
}

/// The limit is only there to end a test that would hang.
pub async fn patiently<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(100), work).await.expect("it never ended")
}

fn has_in_order(text: &str, parts: &[&str]) -> bool {
    parts.iter().try_fold(text, |rest, part| rest.split_once(*part).map(|(_, after)| after)).is_some()
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    assert!(has_in_order(text, parts), "{parts:?} are not in this order in:\n{text}");
}

/// One line has all the parts, in order.
#[track_caller]
pub fn assert_line(text: &str, parts: &[&str]) {
    assert!(text.lines().any(|line| has_in_order(line, parts)), "no line has {parts:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(*part), "{part:?} is in:\n{text}");
    }
}
