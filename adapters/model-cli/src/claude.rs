//! Claude Code. It passes on the events of Anthropic's Messages API, and ends with a result.

use serde_json::Value;
use squad_ports::{
    Finish, Fragments, ModelError, Tokens,
    provider::{CacheTokens, Output, Prompt, ProviderError, Reply},
};

use crate::{
    Options, of_status,
    process::{Launch, first_line},
};

/// As of version 2.1.358. It is given no schema, since it would answer that through a tool, in a second call.
const FLAGS: &[&str] = &[
    "--print",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--tools=",
    "--strict-mcp-config",
    "--safe-mode",
    "--disable-slash-commands",
    "--no-session-persistence",
    // It is checked after a call, so this allows exactly one. An answer that is cut off would get three more.
    "--max-budget-usd=0.0000001",
];
const ENVIRONMENT: [(&str, &str); 6] = [
    // Otherwise `@/some/path` in a subject would have that file read and sent.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("DISABLE_COMPACT", "1"),
];

pub(crate) async fn ask(
    options: &Options,
    prompt: &Prompt,
    fragments: &Fragments,
) -> Result<Reply, ProviderError> {
    let mut launch = Launch::new(options).await?;
    let rules = launch.file("rules.md", &prompt.rules)?;
    let command = launch.command.args(FLAGS).arg("--system-prompt-file").arg(rules);
    command.args(options.model.iter().map(|model| format!("--model={model}")));
    let effort = options
        .reasoning_effort
        .as_deref()
        .map(|effort| if matches!(effort, "none" | "minimal") { "low" } else { effort });
    command.args(effort.map(|effort| format!("--effort={effort}")));
    command.envs(ENVIRONMENT).env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", prompt.max_output_tokens.to_string());
    command.envs(options.endpoint.iter().map(|endpoint| ("ANTHROPIC_BASE_URL", endpoint)));
    let mut running = launch.start(prompt.user_message()).await?;

    let mut output = Output::new(prompt, fragments);
    let mut result = None;
    while let Some(line) = running.event().await? {
        match line["type"].as_str() {
            Some("stream_event") if output.finish.is_none() => read(&line["event"], &mut output),
            Some("result") => result = Some(line),
            _ => {}
        }
        if output.finish.is_none() && output.is_past_limit() {
            return Ok(output.cut_off());
        }
    }
    let (status, complaint) = running.end().await?;
    let has_begun = output.response_id.is_some();
    match result {
        Some(result) if output.finish.is_some() => {
            count(&result["modelUsage"], &mut output);
            Ok(output.into_reply())
        }
        Some(result) if !has_begun => Err(refusal(&result, options)),
        None if !has_begun => Err(ModelError::Refused(format!(
            "claude ended with {status}; run `claude update`, and check that it works by itself. It said: {complaint}"
        ))
        .into()),
        _ => Err(ModelError::Lost(format!("claude's answer broke off, and it ended with {status}")).into()),
    }
}

fn read(event: &Value, output: &mut Output<'_>) {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    if event["type"] == "message_start" {
        output.model = text(&event["message"]["model"]);
        output.response_id = text(&event["message"]["id"]);
        output.begin();
    }
    let delta = &event["delta"];
    output.write(delta["text"].as_str().unwrap_or_default());
    output.reason(delta["thinking"].as_str().unwrap_or_default());
    output.finish = delta["stop_reason"].as_str().map(|reason| match reason {
        "end_turn" | "stop_sequence" => Finish::Complete,
        "refusal" => Finish::Filtered,
        _ => Finish::Cut,
    });
}

/// `modelUsage` has the counts even where the call was the last that its budget allowed.
fn count(usage: &Value, output: &mut Output<'_>) {
    let models = || usage.as_object().into_iter().flat_map(|models| models.values());
    let sum = |key: &str| models().filter_map(|model| model[key].as_u64()).fold(0, u64::saturating_add);
    output.cache = CacheTokens::new(sum("cacheReadInputTokens"), sum("cacheCreationInputTokens"));
    let input = sum("inputTokens").saturating_add(output.cache.read).saturating_add(output.cache.written);
    output.tokens = Some(Tokens { input, output: sum("outputTokens") });
}

fn refusal(result: &Value, options: &Options) -> ProviderError {
    let said = result["result"].as_str().unwrap_or_default();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| said.to_lowercase().contains(sign));
    match result["api_error_status"].as_u64().and_then(|status| status.try_into().ok()) {
        Some(status) => of_status(status, said, options),
        None if mentions(&["/login", "api key"]) => of_status(401, said, options),
        // The request may have arrived.
        None if mentions(&["econnreset", "timed out", "closed", "terminated", "stream"]) => {
            ModelError::Lost(format!("claude gave no answer. It said: {}", first_line(said))).into()
        }
        None if mentions(&["connect"]) => of_status(503, said, options),
        None => of_status(400, said, options),
    }
}
