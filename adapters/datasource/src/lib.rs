//! Reads what an operator's sources give. The allow-list fails closed; everything else fails open, as a finding.

mod mcp;
mod sse;

use std::{
    error::Error,
    time::{Duration, Instant},
};

use futures::future::join_all;
use moka::future::Cache;
use reqwest::{Client, header::HeaderMap};
use sha2::{Digest, Sha256};
use squad_ports::{
    Access, Address, Datasource, FINDING_CUT_MARK, Finding, MAX_FINDING_BYTES, Source, TenantId, async_trait,
};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const HTTP_CHARS: usize = 2_000;
/// Of one message from a server, before its text is cut.
const MAX_MESSAGE_BYTES: usize = 4 << 20;

type Failure = Box<dyn Error + Send + Sync>;

pub struct Datasources {
    /// It must not follow redirects: the operator allowed one address.
    client: Client,
    successes: Cache<[u8; 32], (Instant, Vec<Finding>)>,
}

#[async_trait]
impl Datasource for Datasources {
    async fn collect(&self, tenant: &TenantId, sources: &[Source], question: &str) -> Vec<Finding> {
        join_all(sources.iter().map(|source| self.cached(tenant, source, question))).await.concat()
    }
}

impl Datasources {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            successes: Cache::builder().max_capacity(500).time_to_live(Duration::from_hours(24)).build(),
        }
    }

    async fn cached(&self, tenant: &TenantId, source: &Source, question: &str) -> Vec<Finding> {
        let address = match &source.access {
            Access::Unusable(why) => {
                return vec![Finding { label: source.label.clone(), text: Err(why.clone()) }];
            }
            Access::Http(address) | Access::Mcp { address, .. } => address,
        };
        let key = Sha256::digest(format!("{:?}", (tenant, source, &address.url, &address.headers, question)))
            .into();
        if let Some((_, findings)) =
            self.successes.get(&key).await.filter(|(read_at, _)| read_at.elapsed() < source.cache_for)
        {
            return findings;
        }
        let mut findings = Vec::new();
        let reading =
            tokio::time::timeout(TIME_LIMIT, self.read(source, address, question, &mut findings)).await;
        if let Err(failure) =
            reading.unwrap_or_else(|_| Err(format!("timed out after {} s", TIME_LIMIT.as_secs()).into()))
        {
            findings.push(Finding { label: source.label.clone(), text: Err(error_line(&*failure, address)) });
        }
        if findings.iter().all(|finding| finding.text.is_ok()) && !source.cache_for.is_zero() {
            self.successes.insert(key, (Instant::now(), findings.clone())).await;
        }
        findings
    }

    /// Adds to `findings` as it goes, so that what was read before a failure is kept.
    async fn read(
        &self,
        source: &Source,
        address: &Address,
        question: &str,
        findings: &mut Vec<Finding>,
    ) -> Result<(), Failure> {
        let headers = address
            .headers
            .iter()
            .map(|(name, value)| Ok((name.parse()?, value.parse()?)))
            .collect::<Result<HeaderMap, Failure>>()?;
        if let Access::Mcp { .. } = source.access {
            return mcp::read(&self.client, source, headers, question, findings).await;
        }
        let (mut response, mut body) =
            (self.client.get(&address.url).headers(headers).send().await?, Vec::new());
        if !response.status().is_success() {
            return Err(format!("HTTP {}", response.status()).into());
        }
        while body.len() <= HTTP_CHARS * 4
            && let Some(chunk) = response.chunk().await?
        {
            body.extend(chunk);
        }
        let text = String::from_utf8_lossy(&body);
        let end = text.char_indices().nth(HTTP_CHARS).map_or(text.len(), |(at, _)| at);
        findings.push(Finding { label: source.label.clone(), text: Ok(cut(&text, end)) });
        Ok(())
    }
}

fn cut(text: &str, limit: usize) -> String {
    let limit = limit.min(MAX_FINDING_BYTES);
    if text.len() <= limit {
        text.into()
    } else {
        format!("{}{FINDING_CUT_MARK}", &text[..text.floor_char_boundary(limit)])
    }
}

/// The root cause, with no address and no value of a header or a query in it.
fn error_line(failure: &(dyn Error + 'static), address: &Address) -> String {
    let cause = std::iter::successors(Some(failure), |error| (*error).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default();
    let secrets = address
        .headers
        .values()
        .map(String::as_str)
        .chain([address.url.as_str()])
        .flat_map(|text| text.split([' ', '/', '?', '&', '=', ':', '@']));
    let words = cause
        .split_whitespace()
        .map(|word| if word.contains("://") { "[address]" } else { word })
        .collect::<Vec<_>>()
        .join(" ");
    let cleaned =
        secrets.filter(|part| part.len() >= 6).fold(words, |text, secret| text.replace(secret, "[redacted]"));
    format!("error: {}", cut(&cleaned, 300))
}
