//! The calls that start and follow runs.

use serde::Deserialize;
use squad_core::{
    Brief, CouncilAccess, Error, Mode, Options, Order, Remark, run::Submission, text::first_chars,
    views::charter::CharterOptions,
};
use squad_ports::{RunId, Tier};

use crate::Tool;

const MAX_OWNER_CHARS: usize = 200;

#[derive(Debug, Deserialize)]
pub struct RunRequest {
    request: String,
    context: Option<String>,
    squad: Option<String>,
    profile: Option<String>,
    tier: Option<Tier>,
    owner: Option<String>,
    mode: Option<Mode>,
    #[serde(default)]
    council: bool,
    discovery: Option<String>,
    #[serde(default)]
    pub enforce: bool,
}

impl RunRequest {
    pub fn charter_options(&self) -> CharterOptions {
        CharterOptions { discovery: self.discovery.clone() }
    }

    pub fn into_order(self, tool: &Tool, council: CouncilAccess) -> Result<Order, Error> {
        let job = tool.job(council).ok_or_else(|| Error::Invalid(format!("{} starts no work", tool.id)))?;
        let options = Options {
            squad: self.squad,
            profile: self.profile,
            tier: self.tier,
            owner: self.owner.map(|owner| first_chars(&owner, MAX_OWNER_CHARS)),
            mode: self.mode,
            council: self.council,
        };
        let brief = Brief::new(&self.request, self.context.as_deref())?;
        Ok(Order { tool: tool.id.clone(), job, brief, options, traceparent: None })
    }
}

#[derive(Debug, Deserialize)]
pub struct RunRef(String);

impl RunRef {
    /// A malformed id is no run, like any other that is not the caller's.
    pub fn id(&self) -> Result<RunId, Error> {
        self.0.parse().map_err(|_| Error::NotFound)
    }
}

#[derive(Debug, Deserialize)]
pub struct Status {
    #[serde(rename = "runId")]
    pub run: RunRef,
    pub cursor: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Continue {
    #[serde(rename = "runId")]
    pub run: RunRef,
    feedback: Option<String>,
    step: Option<String>,
    output: Option<String>,
}

impl Continue {
    pub fn into_submission(self) -> Result<Submission, Error> {
        Ok(Submission {
            feedback: Remark::new(self.feedback.as_deref())?,
            step: self.step,
            output: self.output,
        })
    }
}

#[derive(Debug, Deserialize)]
pub struct Cancel {
    #[serde(rename = "runId")]
    pub run: RunRef,
    pub comment: Option<String>,
}
