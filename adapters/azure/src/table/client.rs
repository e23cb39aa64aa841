//! The few REST calls of Table Storage that the store needs.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use azure_core::{
    Uuid,
    http::{
        ClientOptions, Context, Method, Pipeline, PipelineSendOptions, RawResponse, Request, RetryOptions,
        Url, headers::HeaderName, policies::auth::BearerTokenAuthorizationPolicy,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use squad_ports::{Backoff, StoreError};

use super::rows::Row;
use crate::{Azure, client_options, describe};

const SCOPE: &str = "https://storage.azure.com/.default";
/// The service's own limit is 30 s.
const TIME_LIMIT: Duration = Duration::from_secs(35);
const READS: Backoff = Backoff::new(Duration::from_millis(200), Duration::from_millis(400), 3);
const MOST_ROWS_A_PAGE: usize = 1_000;

/// One change in a transaction. No form of it writes without stating what it expects.
pub(super) enum Change {
    Insert(Value),
    Replace { row_key: String, etag: String, entity: Value },
    Delete { row_key: String, etag: String },
}

pub(super) enum Sent {
    Applied,
    /// Some row was not as expected, and nothing was changed.
    Refused,
    /// It may or may not have been applied.
    Unknown(StoreError),
}

#[derive(Clone, Copy)]
pub(super) enum Columns {
    All,
    NoData,
}

pub(super) struct TableClient {
    pipeline: Pipeline,
    endpoint: String,
    table: String,
    table_is_made: AtomicBool,
}

impl TableClient {
    pub(super) fn new(azure: &Azure, endpoint: &Url, table: &str) -> Self {
        // The pipeline's own retries would report a write's first, successful try as a conflict.
        let options = ClientOptions { retry: RetryOptions::none(), ..client_options(&azure.http) };
        let sign = Arc::new(BearerTokenAuthorizationPolicy::new(azure.credential.clone(), [SCOPE]));
        let pipeline = Pipeline::new(
            Some("squad-mcp"),
            Some(env!("CARGO_PKG_VERSION")),
            options,
            Vec::new(),
            vec![sign],
            None,
        );
        Self {
            pipeline,
            endpoint: endpoint.as_str().trim_end_matches('/').into(),
            table: table.into(),
            table_is_made: AtomicBool::new(false),
        }
    }

    pub(super) async fn row(&self, partition_key: &str, row_key: &str) -> Result<Option<Row>, StoreError> {
        self.read(&self.row_address(partition_key, row_key)).await?.as_ref().map(parse).transpose()
    }

    /// Up to `limit` rows whose keys lie from `start` to before `end`. A page can be empty and still not the last.
    pub(super) async fn rows(
        &self,
        partition_key: &str,
        (start, end): (&str, &str),
        columns: Columns,
        limit: usize,
    ) -> Result<Vec<Row>, StoreError> {
        #[derive(Deserialize)]
        struct Page {
            value: Vec<Row>,
        }
        let filter =
            format!("PartitionKey eq '{partition_key}' and RowKey ge '{start}' and RowKey lt '{end}'")
                .replace(' ', "%20");
        let select = match columns {
            Columns::All => "",
            Columns::NoData => "&$select=RowKey,Timestamp,Chunks",
        };
        let query = format!(
            "{}/{}()?$filter={filter}{select}&$top={}",
            self.endpoint,
            self.table,
            limit.clamp(1, MOST_ROWS_A_PAGE)
        );
        let (mut rows, mut next) = (Vec::new(), Some(query.clone()));
        while rows.len() < limit
            && let Some(address) = next
            && let Some(page) = self.read(&address).await?
        {
            rows.extend(parse::<Page>(&page)?.value);
            let token = |name: &str| {
                page.headers()
                    .get_optional_str(&HeaderName::from(format!("x-ms-continuation-{}", name.to_lowercase())))
            };
            let tokens: Vec<_> = ["NextPartitionKey", "NextRowKey"]
                .into_iter()
                .filter_map(|name| Some((name, token(name)?)))
                .collect();
            next = (!tokens.is_empty())
                .then(|| Url::parse_with_params(&query, tokens).ok())
                .flatten()
                .map(String::from);
        }
        rows.truncate(limit);
        Ok(rows)
    }

    /// Applies all of `changes` or none.
    pub(super) async fn transact(&self, partition_key: &str, changes: &[Change]) -> Result<Sent, StoreError> {
        self.make_table().await?;
        let id = Uuid::new_v4();
        let parts: String = changes
            .iter()
            .map(|change| format!("--changeset_{id}\r\n{}\r\n", self.part(partition_key, change)))
            .collect();
        let body = format!(
            "--batch_{id}\r\nContent-Type: multipart/mixed; boundary=changeset_{id}\r\n\r\n{parts}--changeset_{id}--\r\n--batch_{id}--\r\n"
        );
        let content = (format!("multipart/mixed; boundary=batch_{id}"), body);
        let response =
            match self.send(Method::Post, &format!("{}/$batch", self.endpoint), Some(content)).await {
                Ok(response) => response,
                Err(error) => return Ok(Sent::Unknown(error)),
            };
        // A transaction that failed is still answered with 202; its real status is inside.
        let text = String::from_utf8_lossy(response.body());
        let inner: Vec<u16> =
            text.lines().filter_map(|line| line.strip_prefix("HTTP/1.1 ")?.get(..3)?.parse().ok()).collect();
        match inner.iter().copied().chain([response.status().into()]).find(|status| *status >= 300) {
            None if inner.len() == changes.len() => Ok(Sent::Applied),
            None => Ok(Sent::Unknown(StoreError::Unavailable(
                "Table Storage answered a transaction only in part".into(),
            ))),
            Some(404 | 409 | 412) => {
                self.table_is_made.fetch_and(!text.contains("TableNotFound"), Ordering::Relaxed);
                Ok(Sent::Refused)
            }
            Some(status) if is_passing(status) => Ok(Sent::Unknown(refusal(status, &response))),
            Some(status) => Err(refusal(status, &response)),
        }
    }

    fn part(&self, partition_key: &str, change: &Change) -> String {
        let address = |row_key| self.row_address(partition_key, row_key);
        let (request, body) = match change {
            Change::Insert(entity) => (
                format!("POST {}/{} HTTP/1.1\r\nPrefer: return-no-content", self.endpoint, self.table),
                entity.to_string(),
            ),
            Change::Replace { row_key, etag, entity } => {
                (format!("PUT {} HTTP/1.1\r\nIf-Match: {etag}", address(row_key)), entity.to_string())
            }
            Change::Delete { row_key, etag } => {
                (format!("DELETE {} HTTP/1.1\r\nIf-Match: {etag}", address(row_key)), String::new())
            }
        };
        format!(
            "Content-Type: application/http\r\nContent-Transfer-Encoding: binary\r\n\r\n{request}\r\n\
             Content-Type: application/json\r\nAccept: application/json;odata=minimalmetadata\r\nDataServiceVersion: 3.0\r\n\r\n{body}"
        )
    }

    async fn make_table(&self) -> Result<(), StoreError> {
        if !self.table_is_made.load(Ordering::Relaxed) {
            let content = ("application/json".into(), json!({ "TableName": self.table }).to_string());
            let response =
                self.send(Method::Post, &format!("{}/Tables", self.endpoint), Some(content)).await?;
            match response.status().into() {
                // 403 is an identity whose role is on the table alone, which is then there already.
                200..=299 | 403 | 409 => self.table_is_made.store(true, Ordering::Relaxed),
                status => return Err(refusal(status, &response)),
            }
        }
        Ok(())
    }

    /// `None` if there is no such row, or no table yet.
    async fn read(&self, address: &str) -> Result<Option<RawResponse>, StoreError> {
        let mut pauses = READS.pauses();
        loop {
            let error = match self
                .send(Method::Get, address, None)
                .await
                .map(|response| (response.status().into(), response))
            {
                Ok((200, response)) => return Ok(Some(response)),
                Ok((404, _)) => return Ok(None),
                Ok((status, response)) if !is_passing(status) => return Err(refusal(status, &response)),
                Ok((status, response)) => refusal(status, &response),
                Err(error) => error,
            };
            tokio::time::sleep(pauses.next().ok_or(error)?).await;
        }
    }

    async fn send(
        &self,
        method: Method,
        address: &str,
        content: Option<(String, String)>,
    ) -> Result<RawResponse, StoreError> {
        let unavailable = |why: String| StoreError::Unavailable(format!("Table Storage: {why}"));
        let mut request =
            Request::new(Url::parse(address).map_err(|error| unavailable(error.to_string()))?, method);
        request.insert_header("x-ms-version", "2020-12-06");
        request.insert_header("dataserviceversion", "3.0");
        request.insert_header("accept", "application/json;odata=minimalmetadata");
        if let Some((content_type, body)) = content {
            request.insert_header("content-type", content_type);
            request.set_body(body);
        }
        let options = PipelineSendOptions { skip_checks: true, ..PipelineSendOptions::default() };
        let sent = tokio::time::timeout(
            TIME_LIMIT,
            self.pipeline.send(&Context::new(), &mut request, Some(options)),
        )
        .await;
        sent.map_err(|_| unavailable("no answer came in time".into()))?
            .map_err(|error| unavailable(describe(&error)))
    }

    fn row_address(&self, partition_key: &str, row_key: &str) -> String {
        format!("{}/{}(PartitionKey='{partition_key}',RowKey='{row_key}')", self.endpoint, self.table)
    }
}

fn is_passing(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..)
}

fn parse<T: for<'de> Deserialize<'de>>(response: &RawResponse) -> Result<T, StoreError> {
    serde_json::from_slice(response.body())
        .map_err(|_| StoreError::Unavailable("the table endpoint's reply is not Table Storage's".into()))
}

fn refusal(status: u16, response: &RawResponse) -> StoreError {
    let text = String::from_utf8_lossy(response.body());
    let in_body = text.split_once("\"code\":").and_then(|(_, rest)| rest.split('"').nth(1));
    let code = response
        .headers()
        .get_optional_str(&HeaderName::from_static("x-ms-error-code"))
        .or(in_body)
        .unwrap_or_default();
    let remedy = if matches!(status, 401 | 403) {
        "; give the identity the role Storage Table Data Contributor"
    } else {
        ""
    };
    StoreError::Unavailable(format!("Table Storage answered {status} {code}{remedy}"))
}
