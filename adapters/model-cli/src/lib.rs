//! A vendor's program as a model, on the account that it is signed in to. It gets text on standard input, and no tools.

mod claude;
mod codex;
mod copilot;
mod process;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use squad_ports::{
    Fragments, ModelError, ModelName, TokenProvider, async_trait,
    provider::{ModelProvider, Prompt, ProviderError, Remedies, Reply},
};
use tokio::sync::OnceCell;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cli {
    Claude,
    Codex,
    Copilot,
}

impl Cli {
    fn command(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
        }
    }

    fn product(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "the Codex CLI",
            Self::Copilot => "the Copilot CLI",
        }
    }

    fn token_variable(self) -> &'static str {
        match self {
            Self::Claude => "ANTHROPIC_API_KEY",
            Self::Codex => "CODEX_API_KEY",
            Self::Copilot => "COPILOT_GITHUB_TOKEN",
        }
    }
}

pub struct Options {
    pub cli: Cli,
    /// With `None`, the one on the `PATH`.
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    /// With `None`, each call has an empty one.
    pub folder: Option<PathBuf>,
    /// Laid over this process's own.
    pub environment: BTreeMap<String, String>,
    /// The variables that hold other models' keys, which it does not inherit.
    pub withheld: Vec<String>,
    /// With `None`, the program's own choice.
    pub model: Option<String>,
    /// In place of the vendor's service.
    pub endpoint: Option<String>,
    /// With `None`, the program uses the account that it is signed in to.
    pub token: Option<Arc<dyn TokenProvider>>,
    pub reasoning_effort: Option<String>,
    pub timeout: Duration,
    pub remedies: Remedies,
}

impl Options {
    fn program(&self) -> PathBuf {
        self.program.clone().unwrap_or(self.cli.command().into())
    }
}

pub struct ModelCli {
    options: Options,
    /// Codex's list of models, with their tools taken out.
    codex_catalog: OnceCell<String>,
}

impl ModelCli {
    /// Fails with the argument that would grant the program a permission.
    pub fn new(mut options: Options) -> Result<Self, String> {
        // The child starts in another folder, where a relative path could name someone else's program.
        if let Some(program) = options.program.as_mut().filter(|program| program.components().count() > 1) {
            *program = std::path::absolute(&program)
                .map_err(|why| format!("{} cannot be used: {why}", options.remedies.program))?;
        }
        copilot::refuse_grants(&options.arguments)?;
        Ok(Self { options, codex_catalog: OnceCell::new() })
    }

    async fn ask(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, ProviderError> {
        let options = &self.options;
        match options.cli {
            Cli::Claude => claude::ask(options, prompt, fragments).await,
            Cli::Codex => {
                let catalog =
                    self.codex_catalog.get_or_try_init(|| codex::catalog_without_tools(options)).await?;
                codex::ask(options, catalog, prompt, fragments).await
            }
            Cli::Copilot => copilot::ask(options, prompt, fragments).await,
        }
    }
}

#[async_trait]
impl ModelProvider for ModelCli {
    fn id(&self) -> &'static str {
        match self.options.cli {
            Cli::Claude => "claude-cli",
            Cli::Codex => "codex-cli",
            Cli::Copilot => "copilot-cli",
        }
    }

    fn model(&self) -> ModelName {
        let Options { cli, model, endpoint, .. } = &self.options;
        let served_by = endpoint.as_ref().map(|endpoint| format!(" {endpoint}")).unwrap_or_default();
        ModelName {
            name: model.clone().unwrap_or(cli.command().into()),
            location: format!("{}{served_by}", self.options.program().display()),
        }
    }

    async fn answer(&self, prompt: &Prompt, fragments: &Fragments) -> Result<Reply, ProviderError> {
        let Options { cli, timeout, remedies, .. } = &self.options;
        let slow = |_| {
            let millis = timeout.as_millis();
            ModelError::TimedOut(format!(
                "{} timed out after {millis} ms; raise {}",
                cli.command(),
                remedies.timeout
            ))
        };
        tokio::time::timeout(*timeout, self.ask(prompt, fragments)).await.map_err(slow)?
    }
}

/// What it means that the vendor's service refused a program's call with `status`. The program `said` why.
fn of_status(status: u16, said: &str, options: &Options) -> ProviderError {
    let Remedies { model, window, .. } = &options.remedies;
    let name = options.cli.command();
    let words = said.to_lowercase();
    let say =
        |remedy: &str| format!("{name} got no answer; {remedy}. It said: {}", process::first_line(said));
    match status {
        _ if ["too long", "context window", "context_length"].iter().any(|sign| words.contains(sign)) => {
            ProviderError::TooLarge(say(&format!("send less context, or set {window} to the model's window")))
        }
        _ if ["usage limit", "hit your", "credit balance", "quota"]
            .iter()
            .any(|sign| words.contains(sign)) =>
        {
            ModelError::Refused(say(
                "its account has used what its plan allows, so wait or use another model",
            ))
            .into()
        }
        429 | 529 => {
            ProviderError::Throttled { message: say("its rate limit was reached"), retry_after: None }
        }
        408 | 500.. => {
            ModelError::Busy { message: say("its service is failing, so try again later"), retry_after: None }
                .into()
        }
        // What a service says of a bad key often quotes part of it.
        401 => {
            let key = options.cli.token_variable();
            ModelError::Refused(format!(
                "{name} is not signed in; run `{name}` once and sign in, or check {key} if that is set"
            ))
            .into()
        }
        _ => ModelError::Refused(say(&format!("check {model}, and that `{name}` works by itself"))).into(),
    }
}
