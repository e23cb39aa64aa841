//! The library's face: a squad as one agent.

mod builder;
mod registry;
mod review;
mod streaming;
mod trace;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use builder::{Builder, SessionOptions};
pub use registry::SquadRegistry;
pub use review::{Review, ReviewFinding, ReviewSubject, Severity};
use squad_core::{
    Brief, Caller, Options, Order, Squad,
    conversation::History,
    council::Verdict,
    run::{Outcome, Run},
    views::report,
};
use squad_ports::{Timestamp, async_trait};
use streaming::Relay;
pub use streaming::{Update, Updates};
use tokio::sync::mpsc;
pub use trace::{TraceEvent, TraceKind};

/// Something that answers requests. It is for code that should work with a stand-in too.
#[async_trait]
pub trait Agent: Send + Sync {
    /// For people to read.
    fn name(&self) -> &str;
    /// A conversation with nothing in it yet.
    fn create_session(&self) -> Session;
    /// Answers `text` in the light of `session`, and adds the exchange to it.
    async fn run(&self, text: &str, session: &Session) -> Result<Response, Error>;
    /// [`run`](Self::run), with the text given as it is written.
    fn run_streaming(&self, text: &str, session: &Session) -> Updates;
}

/// A squad. It is cheap to clone, and its runs need a Tokio runtime.
#[derive(Clone)]
pub struct SquadAgent(Arc<Inner>);

struct Inner {
    name: String,
    squad: Squad,
    caller: Caller,
    options: Options,
    relay: Arc<Relay>,
}

/// What has been said so far. Each run sees its latest exchanges; clones share them.
///
/// A run that fails adds nothing. A bare follow-up, such as "go on", goes to the last run's first specialist alone,
/// unless [`SessionOptions::council`] is set. Any other text is routed afresh, at the cost of a whole run.
#[derive(Debug, Clone, Default)]
pub struct Session(Arc<Mutex<History>>);

/// What a completed run gave.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// Markdown, with a section for each specialist.
    pub text: String,
    /// `None` if no council sat. That is not a Go.
    pub verdict: Option<Verdict>,
    /// Reckoned from the tokens and the configured prices.
    pub cost_usd: f64,
}

/// Why there is no agent, or no response.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// Stable, such as `configuration`, `invalid_argument`, `cost_ceiling` or `model_timeout`.
    pub code: String,
    /// The cause and the remedy.
    pub message: String,
    /// The steps that a failed run had finished.
    pub partial_text: String,
}

impl Error {
    fn new(code: &str, message: impl std::fmt::Display) -> Self {
        Self { code: code.into(), message: format!("{message:#}"), partial_text: String::new() }
    }

    fn configuration(message: impl std::fmt::Display) -> Self {
        Self::new("configuration", message)
    }

    fn of_core(error: squad_core::Error) -> Self {
        Self::new(error.code(), error)
    }
}

impl Session {
    fn history(&self) -> MutexGuard<'_, History> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SquadAgent {
    /// The team in the folder `root`: a cast, a `.squad/` team, `agents/<name>/agent.yaml` files or Markdown agent
    /// files, and any `squad.yml`.
    pub fn builder(root: impl Into<std::path::PathBuf>) -> Builder {
        Builder::default().team_root(root)
    }

    /// The built-in cast.
    pub fn builtin() -> Builder {
        Builder::default()
    }

    /// As given to [`Builder::name`].
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A conversation with nothing in it yet. It lives in memory only.
    pub fn create_session(&self) -> Session {
        Session::default()
    }

    /// Dropping the future cancels the run.
    pub async fn run(&self, text: &str, session: &Session) -> Result<Response, Error> {
        self.run_streaming(text, session).finish().await
    }

    /// The response's text as the model writes it. Dropping the stream cancels the run.
    pub fn run_streaming(&self, text: &str, session: &Session) -> Updates {
        let (sender, updates) = mpsc::unbounded_channel();
        let agent = self.clone();
        let text = text.to_owned();
        let session = session.clone();
        let work = tokio::spawn(async move {
            let response = agent.respond(&text, &session, &sender).await;
            agent.0.relay.trace(|| TraceEvent::of(TraceKind::SessionIdle, None));
            response
        });
        Updates::new(updates, work)
    }

    async fn respond(
        &self,
        text: &str,
        session: &Session,
        sender: &mpsc::UnboundedSender<Update>,
    ) -> Result<Response, Error> {
        let Inner { squad, caller, options, relay, .. } = &*self.0;
        let history = session.history().clone();
        let earlier = history.transcript(None);
        let brief = Brief::new(text, Some(&earlier)).map_err(Error::of_core)?;
        let order = Order {
            tool: "squad_run".into(),
            job: history.job_for(text, options, &squad.casts().default),
            brief,
            options: options.clone(),
            traceparent: None,
        };
        let started = squad.runs().start(caller, order).await.map_err(Error::of_core)?;
        let run = relay.stream(squad, caller, started, sender).await.map_err(Error::of_core)?;

        let answer = streaming::full_text(&run);
        if run.header.outcome() != Outcome::Completed {
            return Err(Error { partial_text: answer, ..failure(&run) });
        }
        session.history().add(run.header.plan.steps[0].casting.clone(), text, &answer, Timestamp::now());
        Ok(Response {
            text: answer,
            verdict: run.header.verdict,
            cost_usd: run.header.usage.cost.as_dollars(),
        })
    }
}

fn failure(run: &Run) -> Error {
    let code =
        report::RunSummary::from(&run.header).reason.unwrap_or_else(|| run.header.outcome().to_string());
    Error::new(
        &code,
        report::failure_message(run).unwrap_or_else(|| format!("the run was {}", run.header.outcome())),
    )
}

#[async_trait]
impl Agent for SquadAgent {
    fn name(&self) -> &str {
        self.name()
    }

    fn create_session(&self) -> Session {
        self.create_session()
    }

    async fn run(&self, text: &str, session: &Session) -> Result<Response, Error> {
        self.run(text, session).await
    }

    fn run_streaming(&self, text: &str, session: &Session) -> Updates {
        self.run_streaming(text, session)
    }
}

impl std::fmt::Debug for SquadAgent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SquadAgent").field("name", &self.0.name).finish_non_exhaustive()
    }
}
