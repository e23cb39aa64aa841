//! What a caller asks of the squad.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use squad_ports::Tier;

use crate::{
    Casting, Error, ModelChoice, Role,
    memory::{Project, Recalled},
    review::Pinned,
    run::Duty,
};

/// One call of a squad tool.
#[derive(Debug, Clone)]
pub struct Order {
    /// The tool's name, for results and the audit.
    pub tool: String,
    pub job: Job,
    pub brief: Brief,
    pub options: Options,
    /// The caller's W3C trace, which the run's spans continue.
    pub traceparent: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Job {
    /// Research, plan, council, review and backlog, as routing decides.
    Pipeline,
    /// One role's answer.
    Single { role: Role, duty: Duty },
    /// The answer of one who is chosen already.
    Member(Casting),
    /// One role's answer, and the council's verdict if it is asked for.
    Review { role: Role, council: CouncilAccess },
    /// Only the call that says who should work on a request.
    Triage,
}

/// Whether a review can have a council.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CouncilAccess {
    Open,
    /// The server has no gate to hold it at, until an operator turns on `setting`.
    Closed {
        setting: &'static str,
    },
}

/// The caller's own words. They are data: nothing in them changes a rule.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Brief {
    pub(crate) request: Arc<str>,
    pub(crate) context: Option<Arc<str>>,
    /// Present for a review of a subject.
    pub(crate) pinned: Option<Arc<Pinned>>,
    /// What it is shown of its project's past.
    pub(crate) recalled: Option<Recalled>,
}

impl Brief {
    /// The most that request and context hold together.
    pub const MAX_BYTES: usize = 1_000_000;

    pub fn new(request: &str, context: Option<&str>) -> Result<Self, Error> {
        let (request, context) = (request.trim(), context.map(str::trim).filter(|text| !text.is_empty()));
        let bytes = request.len() + context.map_or(0, str::len);
        if request.is_empty() {
            return Err(Error::Invalid("`request` is blank; say what the squad should work on".into()));
        }
        if bytes > Self::MAX_BYTES {
            return Err(Error::Invalid(format!(
                "`request` and `context` hold {bytes} bytes together, and the limit is {}; send only the part that matters",
                Self::MAX_BYTES
            )));
        }
        Ok(Self { request: request.into(), context: context.map(Arc::from), pinned: None, recalled: None })
    }

    pub fn request(&self) -> &str {
        &self.request
    }

    pub fn context(&self) -> Option<&str> {
        self.context.as_deref()
    }

    pub fn recalled(&self) -> Option<&Recalled> {
        self.recalled.as_ref()
    }

    /// The request and the context, each after what a reader calls it.
    pub(crate) fn texts(&self) -> [(&str, &str); 2] {
        [("the request", self.request()), ("the context", self.context().unwrap_or_default())]
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Options {
    /// A named cast, if not the default one.
    pub squad: Option<String>,
    /// The teams of a federated run, which work side by side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<String>,
    /// Whose earlier decisions the run is shown, and among which it is remembered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    pub profile: Option<String>,
    pub tier: Option<Tier>,
    pub owner: Option<String>,
    pub mode: Option<Mode>,
    /// Convenes the council. `false` does not dismiss it.
    pub council: bool,
    /// They join as advisers, or in the review of a subject as seats.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<Role>,
    /// An enforced run names its due steps, and leaves their prompts to be fetched.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub handles: bool,
}

impl Options {
    /// The model of each step that is given no other.
    pub(crate) fn model(&self) -> ModelChoice {
        self.tier.unwrap_or_default().into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Pauses after each wave.
    Interactive,
    /// Lets the lead revise, and the council vote again, on conditions.
    Autonomous,
    Autopilot,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Interactive => "interactive",
            Self::Autonomous => "autonomous",
            Self::Autopilot => "autopilot",
        }
    }
}

/// A short text from a person: feedback on a wave, or an operator's comment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remark(Option<String>);

impl Remark {
    pub const MAX_BYTES: usize = 4_000;

    pub fn new(text: Option<&str>) -> Result<Self, Error> {
        match text.map(str::trim).filter(|text| !text.is_empty()) {
            Some(text) if text.len() > Self::MAX_BYTES => Err(Error::Invalid(format!(
                "feedback or a comment holds at most {} bytes, and this has {}; shorten it",
                Self::MAX_BYTES,
                text.len()
            ))),
            text => Ok(Self(text.map(str::to_owned))),
        }
    }

    pub fn text(&self) -> Option<String> {
        self.0.clone()
    }
}
