//! The calls that start and follow runs.

use serde::Deserialize;
use squad_core::{
    Brief, Casts, CouncilAccess, Error, Mode, Options, Order, Remark, Role,
    review::ReviewOrder,
    run::{RunName, Submission},
    text::first_chars,
    views::charter::CharterOptions,
};
use squad_ports::{RunId, Tier};

use super::review::SubjectInputs;
use crate::{Handler, Tool};

const MAX_OWNER_CHARS: usize = 200;

#[derive(Debug, Deserialize)]
pub struct RunRequest {
    request: Option<String>,
    context: Option<String>,
    squad: Option<String>,
    #[serde(default)]
    squads: Vec<String>,
    #[serde(default)]
    init: bool,
    #[serde(default)]
    promote: bool,
    project: Option<String>,
    since: Option<String>,
    profile: Option<String>,
    tier: Option<Tier>,
    owner: Option<String>,
    mode: Option<Mode>,
    #[serde(default)]
    council: bool,
    #[serde(default)]
    roles: Vec<String>,
    discovery: Option<String>,
    #[serde(default)]
    pub enforce: bool,
    #[serde(default)]
    pub handles: bool,
    #[serde(flatten)]
    subject: SubjectInputs,
}

impl RunRequest {
    pub fn charter_options(&self) -> CharterOptions {
        CharterOptions { discovery: self.discovery.clone(), notes: String::new() }
    }

    /// The review that it asks for, if it names a subject.
    pub fn take_review(&mut self, tool: &Tool) -> Result<Option<ReviewOrder>, Error> {
        let Some((selection, folder)) = self.subject.take(self.context.is_some())? else { return Ok(None) };
        let Options { squad, project, tier, owner, roles, .. } = self.options()?;
        Ok(Some(ReviewOrder {
            tool: tool.id.clone(),
            selection,
            folder,
            request: self.request.take(),
            context: self.context.take(),
            seats: Vec::new(),
            since: self.since.as_deref().map(str::parse).transpose()?,
            options: Options { squad, project, tier, owner, roles, ..Options::default() },
            traceparent: None,
        }))
    }

    pub fn into_order(self, tool: &Tool, council: CouncilAccess, casts: &Casts) -> Result<Order, Error> {
        if self.since.is_some() {
            return Err(Error::Invalid(
                "`since` checks earlier findings against a subject; give one as well".into(),
            ));
        }
        let job = tool.job(council).ok_or_else(|| Error::Invalid(format!("{} starts no work", tool.id)))?;
        let request = self.request.as_deref().ok_or_else(|| {
            let why = "`request` is required and must not be blank, unless a subject is given";
            Error::Invalid(format!("Invalid arguments for {}: {why}", tool.id))
        })?;
        let brief = Brief::new(request, self.context.as_deref())?;
        let options =
            if tool.handler == Handler::Federate { self.federated(casts)? } else { self.options()? };
        Ok(Order { tool: tool.id.clone(), job, brief, options, traceparent: None })
    }

    /// Its teams' personas are in no client's cast, so a client that does the work fetches each step.
    fn federated(&self, casts: &Casts) -> Result<Options, Error> {
        if self.init || self.promote {
            let why = "`init` and `promote` make no team here: an operator configures the teams, and this tool runs them; leave them out";
            return Err(Error::Invalid(why.into()));
        }
        let named = self.squad.iter().chain(&self.squads).map(|name| name.trim().to_lowercase());
        let teams = casts.federated_teams(&Vec::from_iter(named.filter(|name| !name.is_empty())))?;
        Ok(Options { squad: None, teams, handles: true, ..self.options()? })
    }

    fn options(&self) -> Result<Options, Error> {
        Ok(Options {
            squad: self.squad.clone(),
            teams: Vec::new(),
            project: self.project.as_deref().map(str::parse).transpose()?,
            profile: self.profile.clone(),
            tier: self.tier,
            owner: self.owner.as_deref().map(|owner| first_chars(owner, MAX_OWNER_CHARS)),
            mode: self.mode,
            council: self.council,
            roles: self
                .roles
                .iter()
                .filter(|name| !name.trim().is_empty())
                .map(|name| Role::new(name))
                .collect(),
            handles: self.handles,
        })
    }
}

#[derive(Debug, Deserialize)]
pub struct RunRef(String);

impl RunRef {
    /// A malformed id is no run, like any other that is not the caller's.
    pub fn id(&self) -> Result<RunId, Error> {
        self.0.parse().map_err(|_| Error::NotFound)
    }

    /// For a tool that also takes the start of an id, as a record prints one.
    pub fn name(&self) -> Result<RunName, Error> {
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
pub struct FetchStep {
    #[serde(rename = "runId")]
    pub run: RunRef,
    pub step: String,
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
