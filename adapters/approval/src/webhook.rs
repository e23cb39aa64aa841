use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Client, RequestBuilder, Url, header::CONTENT_TYPE};
use serde_json::{Value, json};
use sha2::Sha256;
use squad_ports::{
    ApprovalChannel, Clock, Decision, HoldId, HoldNotice, HoldOutlook, StoreError, Undelivered, async_trait,
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Wraps another channel and posts a notice of each hold.
pub struct Webhook {
    pub inner: Arc<dyn ApprovalChannel>,
    pub client: Client,
    /// Often a secret in itself, so it is never logged.
    pub url: Url,
    pub signing_key: Option<Vec<u8>>,
    pub clock: Arc<dyn Clock>,
    /// Where approvers reach this service, for the link in the notice. Its path ends in a slash.
    pub public_url: Option<Url>,
}

impl Webhook {
    /// With the headers of Standard Webhooks. The id is the same in every repeat of a notice.
    fn request(&self, hold: &HoldId, body: String) -> RequestBuilder {
        let id = format!("hold_{}_{}", hold.run, hold.number);
        let sent_at = self.clock.now().as_second();
        let mut request = self
            .client
            .post(self.url.clone())
            .timeout(TIMEOUT)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &id)
            .header("webhook-timestamp", sent_at);
        if let Some(key) = &self.signing_key {
            let signer = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
            let signature = signer.chain_update(format!("{id}.{sent_at}.{body}")).finalize().into_bytes();
            request =
                request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        }
        request.body(body)
    }

    fn body(&self, notice: &HoldNotice, outlook: &HoldOutlook) -> Value {
        let HoldNotice { hold, tool, steps, worst_case_usd, expires_at } = notice;
        let expected = outlook.expected_usd.map(|usd| format!("about ${usd:.2} and ")).unwrap_or_default();
        let warning = outlook.warning.as_ref().map(|warning| format!(" {warning}")).unwrap_or_default();
        let mut body = json!({
            // Chat webhooks show `text` and ignore the rest.
            "text": format!("Run {} ({tool}, {steps} steps, {expected}at most ${worst_case_usd:.2}) is waiting for approval.{warning}", hold.run),
            "event": "run.held",
            "runId": hold.run,
            "tenant": hold.tenant,
            "tool": tool,
            "steps": steps,
            "worstCaseUsd": worst_case_usd,
            "expiresAt": expires_at,
        });
        if let Some(usd) = outlook.expected_usd {
            body["expectedUsd"] = usd.into();
        }
        if let Some(link) =
            self.public_url.as_ref().and_then(|base| base.join(&format!("console#/runs/{}", hold.run)).ok())
        {
            body["text"] = format!("{} {link}", body["text"].as_str().unwrap_or_default()).into();
            body["url"] = link.as_str().into();
        }
        body
    }
}

#[async_trait]
impl ApprovalChannel for Webhook {
    async fn announce(&self, notice: &HoldNotice) {
        if let Err(error) = self.deliver(notice).await {
            tracing::warn!(run_id = %notice.hold.run, %error, "a hold could not be announced");
        }
    }

    async fn deliver(&self, notice: &HoldNotice) -> Result<(), Undelivered> {
        self.deliver_with(notice, &HoldOutlook::default()).await
    }

    async fn deliver_with(&self, notice: &HoldNotice, outlook: &HoldOutlook) -> Result<(), Undelivered> {
        self.inner.deliver_with(notice, outlook).await?;
        let sent = self.request(&notice.hold, self.body(notice, outlook).to_string()).send().await;
        let why = match sent {
            Ok(response) if response.status().is_success() => return Ok(()),
            Ok(response) => format!("it answered {}", response.status()),
            Err(error) => error.without_url().to_string(),
        };
        Err(Undelivered::new(format!("the approval webhook failed: {why}")))
    }

    async fn decide(&self, hold: &HoldId, decision: Decision) -> Result<Decision, StoreError> {
        self.inner.decide(hold, decision).await
    }

    async fn decision(&self, hold: &HoldId) -> Result<Option<Decision>, StoreError> {
        self.inner.decision(hold).await
    }
}
