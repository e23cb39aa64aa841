//! The Table store against Azurite, through a transport that is as strict and as awkward as Azure may be.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::Value;
use squad_approval::StoredApprovals;
use squad_azure::{
    Azure, TableStore,
    azure_core::{
        self,
        error::ErrorKind,
        http::{AsyncRawResponse, Body, HttpClient, Method, Request, StatusCode, headers::Headers},
    },
};
use squad_ports::{
    Collection, Op, Partition, RunStateStore, StoreError, TenantId, Timestamp, async_trait, contract,
};
use tokio::sync::oneshot;

use crate::harness::{
    azurite::{Azurite, StaticCredential, storage_token},
    json::pluck,
};

enum Mishap {
    LosesRequest,
    /// The transaction lands; then this runs; then the connection breaks.
    LosesReply(futures::future::BoxFuture<'static, ()>),
    FailsInside,
    /// The transaction is never sent, and this is told so.
    Dies(oneshot::Sender<()>),
    Passes,
}

struct StrictTransport {
    azurite: reqwest::Client,
    /// What befalls the next transactions.
    mishaps: Mutex<Vec<Mishap>>,
}

impl std::fmt::Debug for StrictTransport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("StrictTransport")
    }
}

fn assert_within_azures_limits(transaction: &str) {
    assert!(transaction.len() <= 4_000_000 && transaction.matches(" HTTP/1.1\r\n").count() <= 100);
    let lines: Vec<&str> = transaction.lines().collect();
    for pair in lines
        .windows(2)
        .filter(|pair| ["PUT ", "MERGE ", "DELETE "].iter().any(|verb| pair[0].starts_with(verb)))
    {
        assert!(pair[1].starts_with("If-Match: W/"), "a write without a version: {}", pair[0]);
    }
    let entities: Vec<Value> = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    for entity in &entities {
        assert!(entity.to_string().len() <= 1 << 20 && entity.as_object().unwrap().len() <= 252);
        assert!(
            entity["PartitionKey"] == entities[0]["PartitionKey"]
                && entity["RowKey"].as_str().unwrap().len() <= 512
        );
    }
}

#[async_trait]
impl HttpClient for StrictTransport {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let (broken, mut request) =
            (|| azure_core::Error::with_message(ErrorKind::Io, "the connection broke"), request.clone());
        let query = request.url().query().unwrap_or_default().to_owned();
        if request.url().path().ends_with("$batch") {
            let Body::Bytes(body) = request.body() else { panic!("a transaction has a body") };
            assert_within_azures_limits(std::str::from_utf8(body).unwrap());
            let mishap = self.mishaps.lock().unwrap().pop();
            match mishap {
                Some(Mishap::LosesRequest) => return Err(broken()),
                Some(Mishap::LosesReply(meanwhile)) => {
                    self.azurite.execute_request(&request).await?;
                    meanwhile.await;
                    return Err(broken());
                }
                Some(Mishap::FailsInside) => {
                    let body = "--r\r\n\r\nHTTP/1.1 400 Bad Request\r\n\r\n{\"odata.error\":{\"code\":\"InvalidInput\"}}\r\n--r--";
                    return Ok(AsyncRawResponse::from_bytes(StatusCode::Accepted, Headers::new(), body));
                }
                Some(Mishap::Dies(dead)) => {
                    dead.send(()).unwrap();
                    return std::future::pending().await;
                }
                Some(Mishap::Passes) | None => {}
            }
        } else if query.contains("$filter") && !query.contains("NextPartitionKey") {
            // Every query starts with an empty page, and goes on seven rows at a time.
            let mut headers = Headers::new();
            headers.insert("x-ms-continuation-nextpartitionkey", "empty");
            return Ok(AsyncRawResponse::from_bytes(StatusCode::Ok, headers, r#"{"value":[]}"#));
        } else if let Some((filter, rest)) = query.split_once("&$top=") {
            let continuation =
                rest.trim_start_matches(char::is_numeric).replace("&NextPartitionKey=empty", "");
            request.url_mut().set_query(Some(&format!("{filter}&$top=7{continuation}")));
        } else {
            assert!(request.method() == Method::Get || request.url().path().ends_with("/Tables"));
        }
        self.azurite.execute_request(&request).await
    }
}

fn store(azurite: &Azurite, mishaps: Vec<Mishap>) -> Arc<dyn RunStateStore> {
    let http = Arc::new(StrictTransport { azurite: azurite.client(), mishaps: Mutex::new(mishaps) });
    Arc::new(TableStore::new(
        &Azure { http, credential: StaticCredential::shared() },
        &azurite.table_endpoint(),
        "squadruns",
    ))
}

/// One that goes to the table itself, past the store.
fn request(azurite: &Azurite, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
    azurite
        .client()
        .request(method, format!("{}/squadruns{path}", azurite.table_endpoint()))
        .bearer_auth(storage_token())
        .header("accept", "application/json;odata=nometadata")
        .header("x-ms-version", "2020-12-06")
}

async fn rows(azurite: &Azurite) -> Value {
    let reply = request(azurite, reqwest::Method::GET, "()").send().await.unwrap();
    reply.json::<Value>().await.unwrap()["value"].take()
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn the_table_store_keeps_the_contract() {
    let azurite = Azurite::start().await;
    contract::run_state_store(&*store(&azurite, vec![])).await;
    contract::approval_channel(&StoredApprovals(store(&azurite, vec![]))).await;
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn a_commit_is_reported_truly_whatever_befalls_it_and_leaves_no_stray_row() {
    let azurite = Azurite::start().await;
    let (partition, key) = (Partition::Tenant(TenantId::local()), Collection::Runs.key("a"));
    let write = async |mishaps, op| store(&azurite, mishaps).write(&partition, key.clone(), op).await;
    let current = async || store(&azurite, vec![]).get(&partition, &key).await.unwrap().unwrap();
    let lost_reply = || Mishap::LosesReply(Box::pin(async {}));

    let version = write(vec![lost_reply(), lost_reply()], Op::Create(vec![1; 100_000])).await.unwrap();
    let theirs = serde_json::json!({ "PartitionKey": "local", "RowKey": "a", "status": "held" });
    assert!(
        request(&azurite, reqwest::Method::POST, "")
            .json(&theirs)
            .send()
            .await
            .unwrap()
            .status()
            .is_success()
    );
    let version = write(vec![Mishap::LosesRequest], Op::Replace(version, vec![2])).await.unwrap();

    let (rival, place) = (store(&azurite, vec![]), (partition.clone(), key.clone()));
    let overtaken = Mishap::LosesReply(Box::pin(async move {
        let ours = rival.get(&place.0, &place.1).await.unwrap().unwrap();
        rival
            .write(&place.0, place.1, Op::Replace(ours.version, [ours.value, vec![4]].concat()))
            .await
            .unwrap();
    }));
    write(vec![overtaken], Op::Replace(version, vec![3])).await.unwrap();
    assert_eq!(current().await.value, [3, 4]);

    assert_eq!(write(vec![], Op::Create(vec![5; 100_000])).await, Err(StoreError::Conflict));
    assert_eq!(write(vec![lost_reply()], Op::Create(vec![5])).await, Err(StoreError::Conflict));
    let failed = write(vec![Mishap::FailsInside], Op::Clear).await.unwrap_err();
    assert!(failed.to_string().contains("400 InvalidInput"), "{failed}");
    write(vec![lost_reply()], Op::Delete(current().await.version)).await.unwrap();

    assert_eq!(pluck(&rows(&azurite).await, "status"), serde_json::json!(["held"]));
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn chunks_that_a_crash_left_are_collected_once_they_are_old_and_no_others() {
    let azurite = Azurite::start().await;
    let (partition, sound) = (Partition::Tenant(TenantId::local()), store(&azurite, vec![]));
    let large = || Op::Create(vec![1; 100_000]);
    sound.write(&partition, Collection::Briefs.key("kept"), large()).await.unwrap();
    let count = async || rows(&azurite).await.as_array().unwrap().len();
    let before = count().await;

    let (dead, death) = oneshot::channel();
    let crashing = store(&azurite, vec![Mishap::Dies(dead), Mishap::Passes]);
    tokio::select! {
        written = crashing.write(&partition, Collection::Briefs.key("lost"), large()) => panic!("{written:?}"),
        _ = death => {}
    }
    sound.reclaim(&partition, Timestamp::now() - Duration::from_hours(1)).await.unwrap();
    assert_eq!(count().await, before + 1, "a young chunk may belong to a commit under way");

    sound.reclaim(&partition, Timestamp::now() + Duration::from_hours(1)).await.unwrap();
    assert_eq!(count().await, before);
    let kept = sound.get(&partition, &Collection::Briefs.key("kept")).await.unwrap().unwrap();
    assert_eq!(kept.value.len(), 100_000);
}
