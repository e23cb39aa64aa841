//! OpenAI's Codex CLI. It gives an answer whole, and takes no output limit.

use std::path::Path;

use serde_json::{Value, json};
use squad_ports::{
    Finish, Fragments, ModelError, Tokens,
    provider::{CacheTokens, Output, Prompt, ProviderError, Reply},
};
use tokio::io::AsyncReadExt;

use crate::{
    Options, of_status,
    process::{Launch, first_line},
};

/// As of version 0.177.3. The user's configuration is where its MCP servers are.
const FLAGS: &[&str] = &[
    "exec",
    "--json",
    "--ephemeral",
    "--skip-git-repo-check",
    "--ignore-user-config",
    "--ignore-rules",
    "--sandbox=read-only",
];
const SETTINGS: &[&str] = &[
    "approval_policy=never",
    "web_search=disabled",
    "history.persistence=none",
    "project_doc_max_bytes=0",
    "agents.enabled=false",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "include_apps_instructions=false",
    "include_collaboration_mode_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    // Its built-in provider cannot be kept from retrying. This one has the same address and sign-in.
    "model_provider=squad",
    "model_providers.squad.name=OpenAI",
    "model_providers.squad.requires_openai_auth=true",
    "model_providers.squad.request_max_retries=0",
    "model_providers.squad.stream_max_retries=0",
];
const FEATURES_OFF: &[&str] = &[
    "apps",
    "browser_use",
    "code_mode_host",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];

/// No setting removes the tools that Codex's catalog gives a model, but another catalog can be named.
pub(crate) async fn catalog_without_tools(options: &Options) -> Result<String, ModelError> {
    let mut launch = Launch::new(options).await?;
    launch.command.args(["debug", "models"]);
    let mut running = launch.start(String::new()).await?;
    let mut listed = Vec::new();
    running.output.read_to_end(&mut listed).await.ok();
    let (status, complaint) = running.end().await?;
    let mut catalog: Value = serde_json::from_slice(&listed).unwrap_or_default();
    let Some(models) = catalog.get_mut("models").and_then(Value::as_array_mut) else {
        return Err(ModelError::Refused(format!(
            "codex did not list its models, and ended with {status}; update it, and check that it works by itself. It said: {complaint}"
        )));
    };
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.retain(|key, _| {
            !matches!(key.as_str(), "tool_mode" | "apply_patch_tool_type" | "multi_agent_version")
        });
        model.insert("experimental_supported_tools".into(), json!([]));
        model.insert("supports_search_tool".into(), false.into());
    }
    Ok(catalog.to_string())
}

pub(crate) async fn ask(
    options: &Options,
    catalog: &str,
    prompt: &Prompt,
    fragments: &Fragments,
) -> Result<Reply, ProviderError> {
    let mut running = launch(options, catalog, prompt).await?.start(prompt.user_message()).await?;
    let mut output = Output::new(prompt, fragments);
    let mut message = String::new();
    let mut has_begun = false;
    let mut failure = None;
    while let Some(event) = running.event().await? {
        match event["type"].as_str().unwrap_or_default() {
            "thread.started" => output.response_id = event["thread_id"].as_str().map(str::to_owned),
            "turn.started" => has_begun = true,
            // Any message before the last only says what it is about to do.
            "item.completed" if event["item"]["type"] == "agent_message" => {
                message = event["item"]["text"].as_str().unwrap_or_default().into();
            }
            "turn.completed" => {
                let count = |key: &str| event["usage"][key].as_u64().unwrap_or(0);
                output.tokens = Some(Tokens { input: count("input_tokens"), output: count("output_tokens") });
                output.cache =
                    CacheTokens::new(count("cached_input_tokens"), count("cache_write_input_tokens"));
            }
            "turn.failed" => {
                failure = Some(event["error"]["message"].as_str().unwrap_or_default().to_owned())
            }
            _ => {}
        }
    }
    let (status, complaint) = running.end().await?;
    output.write(&message);
    // A turn that fails reports no usage, so one that was cut short is charged the whole limit.
    match failure {
        Some(said) if said.contains("max_output_tokens") => Ok(output.cut_off()),
        Some(said) if said.contains("reason: content_filter") => {
            let mut reply = output.cut_off();
            reply.completion.finish = Finish::Filtered;
            Ok(reply)
        }
        Some(said) => Err(refusal(&said, options)),
        None if output.tokens.is_some() => Ok(output.into_reply()),
        None if has_begun => Err(ModelError::Lost(format!("codex's answer broke off, and it ended with {status}")).into()),
        None => Err(ModelError::Refused(format!(
            "codex ended with {status}; update it, and check that `codex login` has been run. It said: {complaint}"
        ))
        .into()),
    }
}

async fn launch<'a>(options: &'a Options, catalog: &str, prompt: &Prompt) -> Result<Launch<'a>, ModelError> {
    // A string of JSON is also one of TOML.
    let path_of = |file: &Path| json!(file.to_string_lossy());
    let mut launch = Launch::new(options).await?;
    let mut settings = Vec::from_iter(SETTINGS.iter().map(ToString::to_string));
    settings.extend(FEATURES_OFF.iter().map(|feature| format!("features.{feature}=false")));
    settings.push(format!("model_instructions_file={}", path_of(&launch.file("rules.md", &prompt.rules)?)));
    settings.push(format!("model_catalog_json={}", path_of(&launch.file("models.json", catalog)?)));
    settings.extend(options.reasoning_effort.iter().map(|effort| format!("model_reasoning_effort={effort}")));
    settings
        .extend(options.endpoint.iter().map(|url| format!("model_providers.squad.base_url={}", json!(url))));

    launch.command.args(FLAGS).args(settings.iter().flat_map(|setting| ["--config", setting]));
    launch.command.args(options.model.iter().map(|model| format!("--model={model}")));
    if let Some(schema) = &prompt.schema {
        let file = launch.file("schema.json", &schema.json.to_string())?;
        launch.command.arg("--output-schema").arg(file);
    }
    launch.command.arg("-");
    Ok(launch)
}

/// Codex reports a status only inside a sentence, and some refusals by their body alone.
fn refusal(said: &str, options: &Options) -> ProviderError {
    let after = said.split_once("status").map_or("", |(_, rest)| rest.trim_start_matches([':', ' ', '"']));
    let is_refusal = ["usage limit", "context window", "invalid_request_error", "Quota"]
        .iter()
        .any(|sign| said.contains(sign));
    match after.get(..3).and_then(|digits| digits.parse().ok()) {
        Some(status) => of_status(status, said, options),
        None if is_refusal => of_status(400, said, options),
        None if said.contains("high demand") => of_status(500, said, options),
        None => ModelError::Lost(format!("codex gave no whole answer. It said: {}", first_line(said))).into(),
    }
}
