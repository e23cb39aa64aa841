//! The `copilot` program as a model. It gets text on standard input, and no tools.

use std::{collections::BTreeMap, io, path::PathBuf, process::Stdio, sync::Arc, time::Duration};

use squad_ports::{
    Completion, ExposeSecret, Finish, Fragments, ModelBackend, ModelCall, ModelError, ModelName, Tier,
    TokenProvider, async_trait, shortage,
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

/// From the help of version 1.0.102. The one tool that is made available does not exist.
const FLAGS: &[&str] = &[
    "--silent",
    "--no-color",
    "--stream=on",
    "--no-ask-user",
    "--no-auto-update",
    "--no-custom-instructions",
    "--disable-builtin-mcps",
    "--available-tools=none",
    "--deny-tool=shell",
    "--deny-tool=write",
];
const GRANTS: &[&str] =
    &["--allow", "--yolo", "--available-tools", "--add-dir", "--assisted-approval", "--autopilot"];
/// The program has no output limit, so its text is cut at what that many tokens could hold.
const MOST_BYTES_A_TOKEN: usize = 8;

pub struct Options {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: Option<PathBuf>,
    /// Laid over this process's own.
    pub environment: BTreeMap<String, String>,
    pub model: Option<String>,
    /// With none, the program uses the account that it is signed in to.
    pub token: Option<Arc<dyn TokenProvider>>,
    pub timeout: Duration,
}

pub struct CopilotCli(Options);

impl CopilotCli {
    /// Fails with the argument that would grant the program a permission.
    pub fn new(mut options: Options) -> Result<Self, String> {
        // The child starts in another folder, where a relative path could name someone else's program.
        if options.program.components().count() > 1 {
            options.program = std::path::absolute(&options.program)
                .map_err(|why| format!("the Copilot CLI's path cannot be used: {why}"))?;
        }
        match options.arguments.iter().find(|argument| GRANTS.iter().any(|grant| argument.starts_with(grant)))
        {
            Some(grant) => Err(format!(
                "the Copilot CLI argument {grant} grants a permission, and the squad is advisory; leave it out"
            )),
            None => Ok(Self(options)),
        }
    }

    async fn spawn(&self) -> Result<Running, ModelError> {
        let Options { program, arguments, folder, environment, model, token, .. } = &self.0;
        let mut command = Command::new(program);
        command.args(FLAGS).args(model.iter().map(|model| format!("--model={model}"))).args(arguments);
        command
            .current_dir(folder.clone().unwrap_or_else(std::env::temp_dir))
            .envs(environment)
            .env_remove("COPILOT_ALLOW_ALL");
        for (name, _) in std::env::vars_os().filter(|(name, _)| {
            name.to_string_lossy().starts_with("SQUAD_MCP_") || name == "INTERNAL_API_TOKEN"
        }) {
            command.env_remove(name);
        }
        if let Some(provider) = token {
            let token = provider
                .token()
                .await
                .map_err(|why| ModelError::Refused(format!("no token for Copilot could be had: {why}")))?;
            command.env("COPILOT_GITHUB_TOKEN", token.expose_secret());
        }
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let absent = |why| {
            ModelError::Refused(format!(
                "{} cannot be started ({why}); install the Copilot CLI, or set SQUAD_MCP_COPILOT_PATH",
                program.display()
            ))
        };
        let mut pauses = shortage::PATIENCE.pauses();
        loop {
            match command.spawn() {
                Err(error) if shortage::is_cause_of(&error) => {
                    tokio::time::sleep(pauses.next().ok_or_else(shortage::error)?).await
                }
                child => return child.map(Running).map_err(absent),
            }
        }
    }
}

#[async_trait]
impl ModelBackend for CopilotCli {
    fn id(&self) -> &'static str {
        "copilot-cli"
    }

    fn model(&self, _: Tier) -> ModelName {
        ModelName {
            name: self.0.model.clone().unwrap_or("copilot".into()),
            location: self.0.program.display().to_string(),
        }
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Result<Completion, ModelError> {
        let mut running = self.spawn().await?;
        let slow = |_| {
            ModelError::TimedOut(format!(
                "copilot timed out after {} ms; raise SQUAD_MCP_MODEL_TIMEOUT_MS",
                self.0.timeout.as_millis()
            ))
        };
        let talked =
            tokio::time::timeout(self.0.timeout, running.converse(&call, &fragments)).await.map_err(slow)?;
        talked.unwrap_or_else(|why| Err(ModelError::Lost(format!("talking to copilot failed: {why}"))))
    }
}

/// Ends the program, and what it started, when it is dropped: the npm package is a wrapper around another process.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.0.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }
}

impl Running {
    async fn converse(
        &mut self,
        call: &ModelCall,
        fragments: &Fragments,
    ) -> io::Result<Result<Completion, ModelError>> {
        let (Some(mut input), Some(output), Some(errors)) =
            (self.0.stdin.take(), self.0.stdout.take(), self.0.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (prompt, limit) = (
            format!("{}\n\n{}", call.system, call.user),
            call.max_output_tokens as usize * MOST_BYTES_A_TOKEN,
        );
        let complaint =
            tokio::spawn(
                async move { read(errors, 64 * 1024, &Fragments::default()).await.unwrap_or_default() },
            );
        // A program that fails at once closes its input; its exit status is what explains that.
        let (_, text) = tokio::join!(
            async move { input.write_all(prompt.as_bytes()).await },
            read(output, limit, fragments)
        );
        let text = text?;
        if text.len() >= limit {
            return Ok(Ok(Completion { text, finish: Finish::Cut, tokens: None }));
        }
        let status = self.0.wait().await?;
        if status.success() {
            return Ok(Ok(Completion { text, finish: Finish::Complete, tokens: None }));
        }
        let complaint: String =
            complaint.await?.trim().lines().next().unwrap_or_default().chars().take(300).collect();
        let message = format!(
            "copilot ended with {status}; check that `copilot login` has been run. It said: {complaint}"
        );
        Ok(Err(if text.trim().is_empty() { ModelError::Refused(message) } else { ModelError::Lost(message) }))
    }
}

async fn read(mut stream: impl AsyncRead + Unpin, limit: usize, fragments: &Fragments) -> io::Result<String> {
    let (mut decoder, mut text, mut buffer) = (encoding_rs::UTF_8.new_decoder(), String::new(), [0; 4_096]);
    loop {
        let (count, known) = (stream.read(&mut buffer).await?, text.len());
        text.reserve(buffer.len() * 3 + 16);
        let _ = decoder.decode_to_string(&buffer[..count], &mut text, count == 0);
        fragments.send(&text[known..]);
        if count == 0 || text.len() >= limit {
            return Ok(text);
        }
    }
}
