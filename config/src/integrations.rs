//! Named teams, the service token and traces.

use std::{collections::BTreeMap, path::PathBuf};

use squad_core::{OPERATE, Role};
use squad_ports::{SecretString, TenantId};

use crate::{SquadOptions, reader::Reader};

/// Each team's folder by its name. `default` is the one that a call gets when it names none.
pub(crate) fn teams(reader: &mut Reader) -> BTreeMap<String, PathBuf> {
    let root =
        |text: &str| text.parse::<SquadOptions>().ok().and_then(|options| options.team_root.or(options.cwd));
    let mut teams: BTreeMap<_, _> = SquadOptions::connection_strings(&reader.vars, &[])
        .into_iter()
        .filter_map(|(name, text)| Some((name, root(text)?)))
        .collect();
    for entry in reader.list("TEAMS") {
        match entry.split_once('=').and_then(|(name, place)| Some((name.trim(), root(place)?))) {
            Some((name, folder))
                if !name.is_empty() && name.is_ascii() && Role::new(name).as_str() == name =>
            {
                drop(teams.insert(name.into(), folder))
            }
            _ => reader.refuse(
                "TEAMS",
                "must be a list of name=folder, each name in lower-case letters, digits and hyphens",
            ),
        }
    }
    teams
}

/// A fixed credential for another service. It can never operate.
#[derive(Debug, Clone)]
pub struct ServiceToken {
    pub token: SecretString,
    pub tenant: TenantId,
    pub scopes: Vec<String>,
}

impl ServiceToken {
    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        let tenant = reader
            .value("INTERNAL_TOKEN_TENANT", "a tenant's id", |text| text.parse().ok())
            .unwrap_or_else(TenantId::local);
        let listed = reader.list("INTERNAL_TOKEN_SCOPES");
        let scopes: Vec<String> = listed
            .iter()
            .flat_map(|item| item.split_whitespace())
            .filter(|scope| *scope != OPERATE)
            .map(str::to_owned)
            .collect();
        Some(Self {
            token: reader.secret("INTERNAL_API_TOKEN")?,
            tenant,
            scopes: if listed.is_empty() { vec!["Squad.Query".into()] } else { scopes },
        })
    }
}

#[derive(Debug, Clone)]
pub struct TraceSettings {
    pub as_json: bool,
    pub with_content: bool,
    pub service_name: String,
}

impl TraceSettings {
    /// `None` unless an endpoint is set. The exporter reads that, and the other standard variables, itself.
    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        let endpoints = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"]
            .map(|name| reader.text(name));
        let protocols = ["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"]
            .map(|name| reader.text(name));
        let is_off = reader.flag("OTEL_SDK_DISABLED") == Some(true)
            || reader.text("OTEL_TRACES_EXPORTER").is_some_and(|name| name == "none");
        let with_content = reader.flag("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT").unwrap_or(false);
        let service_name = reader.text("OTEL_SERVICE_NAME").unwrap_or("squad-mcp".into());
        endpoints.iter().flatten().next().filter(|_| !is_off)?;
        // Such variables are often set for a whole host, so one that we cannot serve turns traces off and stops nothing.
        let as_json = match protocols.iter().flatten().next().map(String::as_str) {
            None | Some("http/protobuf") => false,
            Some("http/json") => true,
            Some(_) => {
                reader.warnings.push(
                    "traces are off: OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json".into(),
                );
                return None;
            }
        };
        Some(Self { as_json, with_content, service_name })
    }
}
