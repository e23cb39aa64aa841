//! Which request parameters a server accepts, learned from its refusals.

use squad_ports::{AnswerSchema, provider::Prompt};

use crate::{Endpoint, Options, Protocol, refusal::Refusal};

/// Each field is a step back from the first try. None is ever undone, so negotiation ends.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Dialect {
    /// How many ways of naming the output limit have been refused.
    refused_limits: usize,
    pub no_schema: bool,
    pub no_stream_options: bool,
    pub no_stream: bool,
    pub no_cache_marks: bool,
    /// Anthropic's older models take a budget of tokens in place of an effort.
    pub no_adaptive_thinking: bool,
    /// Azure's newer models are served in its `/v1` form, which needs no version.
    pub no_api_version: bool,
}

/// In the order in which they are tried. Many servers pass over a name that they do not know, so those get both.
fn limit_names(endpoint: &Endpoint) -> &'static [&'static [&'static str]] {
    match endpoint.protocol {
        Protocol::Chat if endpoint.is_openais_own() => &[&["max_completion_tokens"], &["max_tokens"]],
        Protocol::Chat => {
            &[&["max_completion_tokens", "max_tokens"], &["max_tokens"], &["max_completion_tokens"]]
        }
        Protocol::Responses => &[&["max_output_tokens"]],
        Protocol::Messages => &[&["max_tokens"]],
    }
}

impl Dialect {
    pub(crate) fn limit_names(self, endpoint: &Endpoint) -> &'static [&'static str] {
        limit_names(endpoint)[self.refused_limits]
    }

    pub(crate) fn schema(self, prompt: &Prompt) -> Option<&AnswerSchema> {
        prompt.schema.as_ref().filter(|_| !self.no_schema)
    }

    pub(crate) fn marks_cache(self, prompt: &Prompt, options: &Options) -> bool {
        options.cache_marks && !self.no_cache_marks && !prompt.cache_points.is_empty()
    }

    /// The dialect to try next, if `refusal` was about something that can be left out.
    pub(crate) fn plainer(self, refusal: &Refusal, prompt: &Prompt, options: &Options) -> Option<Self> {
        let endpoint = &options.endpoint;
        if !refusal.is_about_parameters() {
            return None;
        }
        let has_other_limit = self.refused_limits + 1 < limit_names(endpoint).len();
        let thinks = endpoint.protocol == Protocol::Messages && options.reasoning_effort.is_some();
        let schema_words = [
            "response_format",
            "json_schema",
            "structured output",
            "grammar",
            "schema",
            "output_config",
            "output format",
            "text.format",
        ];
        if !self.no_api_version && endpoint.has_usual_version() && refusal.is_about_version() {
            Some(Self { no_api_version: true, ..self })
        } else if has_other_limit && refusal.mentions(self.limit_names(endpoint)) {
            Some(Self { refused_limits: self.refused_limits + 1, ..self })
        } else if thinks && !self.no_adaptive_thinking && refusal.mentions(&["adaptive", "effort"]) {
            Some(Self { no_adaptive_thinking: true, ..self })
        } else if self.schema(prompt).is_some() && refusal.mentions(&schema_words) {
            Some(Self { no_schema: true, ..self })
        } else if !self.no_stream_options && refusal.mentions(&["stream_options", "include_usage"]) {
            Some(Self { no_stream_options: true, ..self })
        } else if !self.no_stream && refusal.mentions(&["stream"]) {
            Some(Self { no_stream: true, ..self })
        } else {
            // Marks only save money, and servers have no common word for refusing them.
            self.marks_cache(prompt, options).then_some(Self { no_cache_marks: true, ..self })
        }
    }

    pub(crate) fn learn(&mut self, worked: Self) {
        self.refused_limits = self.refused_limits.max(worked.refused_limits);
        self.no_schema |= worked.no_schema;
        self.no_stream_options |= worked.no_stream_options;
        self.no_stream |= worked.no_stream;
        self.no_cache_marks |= worked.no_cache_marks;
        self.no_adaptive_thinking |= worked.no_adaptive_thinking;
        self.no_api_version |= worked.no_api_version;
    }
}
