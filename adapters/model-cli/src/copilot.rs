//! GitHub's Copilot CLI. It prints plain text, and no count of tokens.

use squad_ports::{
    Fragments, ModelError,
    provider::{Output, Prompt, ProviderError, Reply},
};
use tokio::io::AsyncReadExt;

use crate::{
    Options,
    process::{Launch, lost},
};

/// From the help of version 1.0.102. The one tool that is made available does not exist.
const FLAGS: &[&str] = &[
    "--silent",
    "--no-color",
    "--stream=on",
    "--no-ask-user",
    "--no-auto-update",
    "--no-custom-instructions",
    "--no-remote-export",
    "--log-level=none",
    "--disable-builtin-mcps",
    "--available-tools=none",
    "--deny-tool=shell",
    "--deny-tool=write",
];
const GRANTS: &[&str] =
    &["--allow", "--yolo", "--available-tools", "--add-dir", "--assisted-approval", "--autopilot"];
const HOME: &str = "COPILOT_HOME";

pub(crate) fn refuse_grants(arguments: &[String]) -> Result<(), String> {
    match arguments.iter().find(|argument| GRANTS.iter().any(|grant| argument.starts_with(grant))) {
        Some(grant) => Err(format!(
            "the Copilot CLI argument {grant} grants a permission, and the squad is advisory; leave it out"
        )),
        None => Ok(()),
    }
}

pub(crate) async fn ask(
    options: &Options,
    prompt: &Prompt,
    fragments: &Fragments,
) -> Result<Reply, ProviderError> {
    let mut launch = Launch::new(options).await?;
    let home = launch.scratch().join("home");
    let command = launch.command.args(FLAGS).env_remove("COPILOT_ALLOW_ALL");
    command.args(options.model.iter().map(|model| format!("--model={model}"))).args(&options.arguments);
    // Its home keeps every prompt and names MCP servers, but also holds the sign-in. With a token it needs none.
    let is_set = |name: &str| options.environment.contains_key(name) || std::env::var_os(name).is_some();
    if (options.token.is_some() || is_set(options.cli.token_variable())) && !is_set(HOME) {
        command.env(HOME, home);
    }
    let mut running = launch.start(format!("{}\n\n{}", prompt.rules, prompt.user_message())).await?;

    let mut output = Output::new(prompt, fragments);
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut buffer = [0; 4_096];
    loop {
        let count = running.output.read(&mut buffer).await.map_err(lost)?;
        let mut text = String::with_capacity(buffer.len() * 3 + 16);
        let _ = decoder.decode_to_string(&buffer[..count], &mut text, count == 0);
        output.write(&text);
        if output.is_past_limit() {
            return Ok(output.cut_off());
        }
        if count == 0 {
            break;
        }
    }
    let (status, complaint) = running.end().await?;
    if status.success() {
        return Ok(output.into_reply());
    }
    let message =
        format!("copilot ended with {status}; check that `copilot login` has been run. It said: {complaint}");
    Err(if output.text().trim().is_empty() {
        ModelError::Refused(message)
    } else {
        ModelError::Lost(message)
    }
    .into())
}
