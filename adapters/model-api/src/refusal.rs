//! A failed request, turned into an error that names the cause and the remedy.

use std::{error::Error, time::Duration};

use reqwest::{Response, header::HeaderMap};
use serde_json::Value;
use squad_ports::{
    ExposeSecret, ModelError, SecretString, Timestamp,
    provider::{ProviderError, Remedies},
};

use crate::Options;

const MOST_BODY_BYTES: usize = 64 * 1024;
const MOST_QUOTED_CHARS: usize = 300;

/// The status that each name of an error stands for, where it comes inside a reply that began well.
const STATUS_OF_NAME: &[(u16, &[&str])] = &[
    (400, &["context_length_exceeded", "invalid_request_error", "invalid_prompt", "content_filter"]),
    (401, &["authentication_error", "invalid_api_key"]),
    (402, &["billing_error"]),
    (
        429,
        &[
            "rate_limit_error",
            "rate_limit_exceeded",
            "too_many_requests",
            "insufficient_quota",
            "RESOURCE_EXHAUSTED",
        ],
    ),
    (503, &["server_is_overloaded", "UNAVAILABLE"]),
    (529, &["overloaded_error"]),
];

pub(crate) struct Refusal {
    /// `None` for an error inside a reply that does not say what kind it is.
    status: Option<u16>,
    retry_after: Option<Duration>,
    /// The whole body in lower case, to search: servers agree on words more than on fields.
    body: String,
    /// The error itself, out of its wrappings.
    error: Value,
}

impl Refusal {
    pub(crate) async fn read(mut response: Response, secret: Option<&SecretString>) -> Self {
        let mut bytes = Vec::new();
        while bytes.len() < MOST_BODY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            bytes.extend(chunk);
        }
        let body = redact(&String::from_utf8_lossy(&bytes), secret);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        Self {
            status: Some(response.status().as_u16()),
            retry_after: retry_after(response.headers()),
            body: body.to_lowercase(),
            error: error_in(&json).unwrap_or(&json).clone(),
        }
    }

    /// The error in a reply, or in an event of a stream, whose own status was 200.
    pub(crate) fn in_reply(piece: &Value, secret: Option<&SecretString>) -> Option<Self> {
        let body = redact(&error_in(piece)?.to_string(), secret);
        let error: Value = serde_json::from_str(&body).unwrap_or_default();
        let status = ["code", "status", "type"].into_iter().find_map(|key| status_of(&error[key]));
        Some(Self { status, retry_after: None, body: body.to_lowercase(), error })
    }

    pub(crate) fn has_status(&self) -> bool {
        self.status.is_some()
    }

    pub(crate) fn mentions(&self, any_of: &[&str]) -> bool {
        any_of.iter().any(|words| self.body.contains(words))
    }

    /// Whether a plainer request might be taken.
    pub(crate) fn is_about_parameters(&self) -> bool {
        matches!(self.status, Some(400 | 422 | 501))
            && !(self.is_filtered()
                || self.is_about_size()
                || self.is_about_output_limit()
                || self.is_about_credit())
    }

    pub(crate) fn is_about_version(&self) -> bool {
        self.mentions(&["api version", "api-version"])
    }

    fn is_about_size(&self) -> bool {
        let of_window = [
            "context_length",
            "context length",
            "context size",
            "context window",
            "context limit",
            "input token count",
        ];
        self.status == Some(413)
            || self.mentions(&of_window)
            || (self.mentions(&["too large", "too long"]) && !self.is_about_output_limit())
    }

    fn is_about_output_limit(&self) -> bool {
        self.status != Some(429)
            && self.mentions(&["max_tokens", "max_completion_tokens", "max_output_tokens"])
            && self.mentions(&["too large", "maximum allowed", "less than or equal", "valid range"])
    }

    fn is_about_credit(&self) -> bool {
        self.status == Some(402) || self.mentions(&["insufficient_quota", "credit balance"])
    }

    fn is_filtered(&self) -> bool {
        self.status == Some(400) && self.mentions(&["\"content_filter\"", "\"invalid_prompt\""])
    }

    fn wants_responses_api(&self) -> bool {
        self.mentions(&["v1/responses", "responses api", "chatcompletion operation does not work"])
    }

    /// The server's own sentence, to follow ours.
    pub(crate) fn quotation(&self) -> String {
        let said =
            [&self.error["message"], &self.error, &self.error["detail"]].into_iter().find_map(Value::as_str);
        let words = Vec::from_iter(said.unwrap_or_default().split_whitespace()).join(" ");
        match words.as_str() {
            "" => String::new(),
            _ => format!(". The server said: {}", String::from_iter(words.chars().take(MOST_QUOTED_CHARS))),
        }
    }

    pub(crate) fn into_error(self, options: &Options) -> ProviderError {
        let Remedies { api, endpoint, model, key, api_version, output_limit, window, concurrency, .. } =
            &options.remedies;
        let status = self.status.unwrap_or_default();
        let retry_after = self.retry_after;
        let say =
            |cause: &str, remedy: &str| format!("{cause} (HTTP {status}); {remedy}{}", self.quotation());
        let is_chat = options.endpoint.protocol == crate::Protocol::Chat;
        let message = match status {
            _ if self.is_filtered() => return self.filtered().into(),
            _ if self.is_about_credit() => {
                say("the model account's credit or quota is used up", "check its plan and billing")
            }
            429 if self.mentions(&["request too large", "request is too large"]) => {
                let remedy = format!(
                    "send less context, lower {window} or {output_limit}, or raise the account's limit"
                );
                return ProviderError::TooLarge(say(
                    "this one call passes the model's rate limit, so waiting cannot help",
                    &remedy,
                ));
            }
            429 => {
                let remedy = format!("lower {concurrency}, or raise the model's quota");
                return ProviderError::Throttled {
                    message: say("the model's rate limit was reached", &remedy),
                    retry_after,
                };
            }
            529 => {
                return ProviderError::Throttled {
                    message: say("the model is overloaded", "try again later"),
                    retry_after,
                };
            }
            408 | 500.. => {
                let message = say("the model server is failing or overloaded", "try again later");
                return ModelError::Busy { message, retry_after }.into();
            }
            // What a server says of a bad key often quotes part of it.
            401 => format!("the model server refused our credential (HTTP 401); check {key}"),
            403 => say(
                "the model server denied access",
                "check that the key may use this model; on Azure, give the identity the role Cognitive Services OpenAI \
                 User and check the network rules",
            ),
            400 | 404 if is_chat && self.wants_responses_api() => {
                say("this model does not answer chat completions", &format!("set {api} to `responses`"))
            }
            404 => say(
                &format!(
                    "the model server does not know the model or deployment `{}` at this address",
                    options.model
                ),
                &format!("check {model}, and that {endpoint} is the API's base, which mostly ends in /v1"),
            ),
            300..=399 => say(
                "the model server answered with a redirect, which is not followed",
                &format!("set {endpoint} to the final address"),
            ),
            _ if self.is_about_size() => {
                let remedy =
                    format!("send less context, set {window} to that length, or lower {output_limit}");
                return ProviderError::TooLarge(say(
                    "the prompt and the output limit do not fit the model's context length",
                    &remedy,
                ));
            }
            _ if self.is_about_output_limit() => {
                say("the model does not write answers this long", &format!("lower {output_limit}"))
            }
            _ if self.is_about_version() => say(
                "the model server refused the API version",
                &format!("check {api_version}; an endpoint that ends in /openai/v1 takes none"),
            ),
            _ if options.reasoning_effort.is_some()
                && self.mentions(&["reasoning", "thinking", "effort"]) =>
            {
                say(
                    "the model does not take this reasoning effort",
                    &format!("change or remove {}", options.remedies.reasoning_effort),
                )
            }
            _ => say("the model server refused the request", &format!("check {model} and {api}")),
        };
        ModelError::Refused(message).into()
    }

    fn filtered(&self) -> ModelError {
        let mut categories = Vec::new();
        filtered_categories(&self.error, &mut categories);
        let why = if categories.is_empty() { String::new() } else { format!(" ({})", categories.join(", ")) };
        ModelError::PromptFiltered(format!(
            "the prompt was stopped by the model's content filter{why}; reword the request or its context, or ask the \
             model's owner to change the filter"
        ))
    }
}

fn redact(text: &str, secret: Option<&SecretString>) -> String {
    secret.map_or(text.into(), |secret| text.replace(secret.expose_secret(), "[redacted]"))
}

/// Servers wrap it in a list, a response or a choice, or send it as an event of its own.
fn error_in(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    let wrapped = [&body["error"], &body["response"]["error"], &body["choices"][0]["error"]];
    let is_error = matches!(body["type"].as_str(), Some("error" | "response.failed"))
        || matches!(
            body["choices"][0]["finish_reason"].as_str(),
            Some("error" | "abort" | "insufficient_system_resource")
        );
    wrapped.into_iter().find(|error| !error.is_null()).or(is_error.then_some(body))
}

fn status_of(field: &Value) -> Option<u16> {
    let text = field.as_str().map_or_else(|| field.to_string(), str::to_owned);
    let by_name =
        || STATUS_OF_NAME.iter().find(|(_, names)| names.contains(&text.as_str())).map(|(status, _)| *status);
    text.parse().ok().filter(|status| (400..600).contains(status)).or_else(by_name)
}

/// Azure reports each category as `name: { filtered: true }`, at a depth that differs between its APIs.
fn filtered_categories<'a>(report: &'a Value, found: &mut Vec<&'a str>) {
    for item in report.as_array().into_iter().flatten() {
        filtered_categories(item, found);
    }
    for (name, inner) in report.as_object().into_iter().flatten() {
        found.extend((inner["filtered"] == true).then_some(name.as_str()));
        filtered_categories(inner, found);
    }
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

pub(crate) fn of_transport(error: reqwest::Error, remedies: &Remedies) -> ModelError {
    let was_never_sent = error.is_connect() || error.is_builder();
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    let cause = cause.map(ToString::to_string).unwrap_or_default();
    if was_never_sent {
        let message = format!(
            "could not connect to the model server ({cause}); check that it is up and that {} is right",
            remedies.endpoint
        );
        ModelError::Busy { message, retry_after: None }
    } else {
        ModelError::Lost(format!(
            "the connection to the model server broke before the answer was whole ({cause})"
        ))
    }
}
