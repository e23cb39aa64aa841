//! A failed request, turned into an error that names the cause and the remedy.

use std::{error::Error, time::Duration};

use reqwest::{Response, StatusCode, header::HeaderMap};
use serde_json::Value;
use squad_ports::{ExposeSecret, ModelError, SecretString, Timestamp};

const MOST_BODY_BYTES: usize = 64 * 1024;
const MOST_QUOTED_CHARS: usize = 300;

pub(crate) struct Refusal {
    status: StatusCode,
    retry_after: Option<Duration>,
    /// The whole body in lower case, to search: servers agree on words more than on fields.
    body: String,
    /// The server's own sentence, if it gave one.
    message: Option<String>,
}

impl Refusal {
    pub(crate) async fn read(mut response: Response, secret: Option<&SecretString>) -> Self {
        let mut bytes = Vec::new();
        while bytes.len() < MOST_BODY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            bytes.extend(chunk);
        }
        let body = String::from_utf8_lossy(&bytes);
        let body =
            secret.map_or(body.to_string(), |secret| body.replace(secret.expose_secret(), "[redacted]"));
        let message = serde_json::from_str(&body).ok().as_ref().and_then(server_message);
        Self {
            status: response.status(),
            retry_after: retry_after(response.headers()),
            body: body.to_lowercase(),
            message,
        }
    }

    pub(crate) fn mentions(&self, words: &str) -> bool {
        self.body.contains(words)
    }

    pub(crate) fn is_about_parameters(&self) -> bool {
        matches!(self.status.as_u16(), 400 | 422 | 501) && !self.is_filtered()
    }

    pub(crate) fn is_about_size(&self) -> bool {
        let signs =
            ["context_length", "context length", "context size", "context window", "too large", "too long"];
        self.status == StatusCode::PAYLOAD_TOO_LARGE || signs.iter().any(|words| self.mentions(words))
    }

    fn is_filtered(&self) -> bool {
        self.status == StatusCode::BAD_REQUEST && self.mentions("\"content_filter\"")
    }

    pub(crate) fn into_error(self, deployment: &str) -> ModelError {
        let status = self.status.as_u16();
        let said =
            self.message.as_ref().map(|message| format!(". The server said: {message}")).unwrap_or_default();
        let busy = |cause: &str| ModelError::Busy {
            message: format!("{cause} (HTTP {status}){said}"),
            retry_after: self.retry_after,
        };
        let (cause, remedy) = match status {
            _ if self.is_filtered() => {
                return ModelError::PromptFiltered("the prompt was stopped by the model's content filter; reword the request or its context".into());
            }
            429 if self.mentions("insufficient_quota") => ("the model account's quota is used up".into(), "check its plan and billing"),
            429 => return busy("the model's rate limit was reached; lower SQUAD_MCP_TENANT_CONCURRENCY or raise the deployment's quota"),
            408 | 500.. => return busy("the model server is failing or overloaded; try again later"),
            // What a server says of a bad key often quotes part of it.
            401 => return ModelError::Refused("the model server refused our credential (HTTP 401); check SQUAD_MCP_MODEL_API_KEY, or SQUAD_MCP_MODEL_TOKEN_SCOPE for a token".into()),
            403 => (
                "the model server denied access".into(),
                "on Azure, give the identity the role Cognitive Services OpenAI User and check the network rules",
            ),
            404 => (
                format!("the model server does not know the deployment `{deployment}` at this address"),
                "check SQUAD_MCP_MODEL_DEPLOYMENT, and that SQUAD_MCP_MODEL_ENDPOINT ends in /v1 unless it is Azure's deployment form",
            ),
            300..=399 => ("the model server answered with a redirect, which is not followed".into(), "set SQUAD_MCP_MODEL_ENDPOINT to the final address"),
            _ if self.is_about_size() => (
                "the prompt and the output limit do not fit the model's context length".into(),
                "send less context or lower SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS",
            ),
            _ if self.mentions("api version") || self.mentions("api-version") => {
                ("the model server refused the API version".into(), "check SQUAD_MCP_MODEL_API_VERSION; a /v1 endpoint takes none")
            }
            _ => ("the model server refused the request".into(), "check that the deployment is a chat model"),
        };
        ModelError::Refused(format!("{cause} (HTTP {status}); {remedy}{said}"))
    }
}

pub(crate) fn server_message(body: &Value) -> Option<String> {
    let text = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]]
        .into_iter()
        .find_map(Value::as_str)?;
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MOST_QUOTED_CHARS).collect())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        date.duration_since(Timestamp::now()).try_into().ok()
    };
    seconds("retry-after-ms", 1_000.0).or_else(|| seconds("retry-after", 1.0)).or_else(until_date)
}

pub(crate) fn of_transport(error: reqwest::Error) -> ModelError {
    let (was_never_sent, error) = (error.is_connect() || error.is_builder(), error.without_url());
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source())
        .last()
        .map(ToString::to_string);
    let cause = cause.unwrap_or_default();
    if was_never_sent {
        let message = format!(
            "could not connect to the model server ({cause}); check that it is up and that SQUAD_MCP_MODEL_ENDPOINT is right"
        );
        ModelError::Busy { message, retry_after: None }
    } else {
        ModelError::Lost(format!(
            "the connection to the model server broke before the answer was whole ({cause})"
        ))
    }
}
