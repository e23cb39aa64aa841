//! The flags that `run` and `route` share. They become a tool's arguments and pass the same check.

use anyhow::Result;
use serde_json::{Map, json};
use squad_catalog::{Call, Catalog, Tool};
use squad_core::{Casts, CouncilAccess, Error, Order, text::comma_list};

#[derive(clap::Args)]
pub(super) struct RequestFlags {
    /// The tool to use, such as squad_plan or plan
    #[arg(long, default_value = "squad_run")]
    tool: String,
    /// Which of the cast's profiles works
    #[arg(long)]
    profile: Option<String>,
    /// interactive, autonomous or autopilot
    #[arg(long)]
    mode: Option<String>,
    /// fast or default
    #[arg(long)]
    tier: Option<String>,
    /// A member or persona to do the work
    #[arg(long)]
    owner: Option<String>,
    /// A configured team, if not the default one
    #[arg(long)]
    squad: Option<String>,
    /// Show the run this project's earlier decisions, and remember it among them
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Convene the council, whatever the request says
    #[arg(long)]
    council: bool,
    /// A specialist to add; repeat it for more
    #[arg(long = "role", value_name = "ROLE", value_delimiter = ',')]
    roles: Vec<String>,
}

impl RequestFlags {
    pub(super) fn order<'c>(
        &self,
        catalog: &'c Catalog,
        casts: &Casts,
        request: &str,
        context: Option<&str>,
    ) -> Result<(&'c Tool, Order)> {
        let startable = || catalog.tools.iter().filter(|tool| tool.job(CouncilAccess::Open).is_some());
        let wanted = format!("squad_{}", self.tool.replace('-', "_").trim_start_matches("squad_"));
        let tool = startable().find(|tool| tool.id == wanted).ok_or_else(|| {
            Error::Invalid(format!("--tool must be one of: {}", comma_list(startable().map(|tool| &tool.id))))
        })?;
        let given = [
            ("request", json!(request)),
            ("context", json!(context)),
            ("profile", json!(self.profile)),
            ("mode", json!(self.mode)),
            ("tier", json!(self.tier)),
            ("squad", json!(self.squad)),
            ("project", json!(self.project)),
            ("owner", json!(self.owner)),
            ("council", json!(self.council.then_some(true))),
            ("roles", json!(Some(&self.roles).filter(|roles| !roles.is_empty()))),
        ];
        let given: Map<_, _> = given
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.into(), value))
            .collect();
        let (Call::Start(request), _) = tool.call(given)? else {
            anyhow::bail!("{} starts no work", tool.id)
        };
        Ok((tool, request.into_order(tool, CouncilAccess::Open, casts)?))
    }
}
