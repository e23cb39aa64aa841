//! A squad of AI specialists, inside your program.
//!
//! A request is routed, researched, planned, judged by a council where the stakes call for one, reviewed and
//! turned into a backlog, on the same path as in the server and under the same cost caps. The program that
//! starts a run is its approver.
//!
//! ```
//! # use squad_mcp::ports::*;
//! # struct Canned;
//! # #[async_trait]
//! # impl ModelBackend for Canned {
//! #     fn id(&self) -> &'static str { "canned" }
//! #     fn model(&self, _: Tier) -> ModelName { ModelName { name: "canned".into(), location: String::new() } }
//! #     async fn complete(&self, _: ModelCall, _: Fragments) -> Result<Completion, ModelError> {
//! #         Ok(Completion { text: "Start with HTTP caching.".into(), finish: Finish::Complete, tokens: None })
//! #     }
//! # }
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), squad_mcp::Error> {
//! # let model = std::sync::Arc::new(Canned);
//! let squad = squad_mcp::SquadAgent::builtin().model_backend(model).build()?;
//! let session = squad.create_session();
//! let response = squad.run("Research caching options", &session).await?;
//! assert_eq!(response.text, "## Squad Researcher\n\nStart with HTTP caching.");
//! # Ok(())
//! # }
//! ```
//!
//! The model is the first of these:
//!
//! 1. [`Builder::model_backend`].
//! 2. [`Builder::model`].
//! 3. The Copilot CLI, if [`Builder::copilot_cli`] or a connection string gives its path.
//! 4. What [`Builder::named_model`], the models file or the `SQUAD_MCP_` variables choose.
//! 5. The Copilot CLI, if none of those is given.

#![warn(missing_docs)]

mod agent;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod wiring;

pub use agent::{
    Agent, Builder, Error, Response, Review, ReviewFinding, ReviewSubject, Session, SessionOptions, Severity,
    SquadAgent, SquadRegistry, TraceEvent, TraceKind, Update, Updates,
};
pub use squad_config::{InvalidConnectionString, SquadOptions};
pub use squad_core::council::Verdict;
/// The traits behind which any part of the squad can be replaced.
pub use squad_ports as ports;
pub use squad_ports::{SecretString as Secret, TokenProvider};
