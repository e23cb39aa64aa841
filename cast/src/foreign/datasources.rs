//! Datasources as an operator writes them. Addresses come from these files and from nowhere else.

use std::{collections::BTreeMap, path::Path, time::Duration};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use squad_core::Cast;
use squad_ports::{Access, Address, Source};

use crate::{
    CastError,
    files::{MAX_FILE_BYTES, read_text},
};

const USUAL_CACHE_SECONDS: u64 = 300;

/// Looks up an environment variable.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Deserialize)]
pub(crate) struct Cache {
    ttl: Option<u64>,
}

#[derive(Deserialize)]
pub(crate) struct SourceEntry {
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    url: Option<String>,
    tools: Option<Vec<String>>,
    tool_arguments: Option<Map<String, Value>>,
    inject_query_as: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    transport: Option<String>,
    cache: Option<Cache>,
}

impl SourceEntry {
    pub(crate) fn into_source(self, cache: Option<&Cache>, variables: Variables<'_>) -> Source {
        let kind = self.kind.trim().to_lowercase();
        let seconds =
            self.cache.as_ref().or(cache).and_then(|cache| cache.ttl).unwrap_or(USUAL_CACHE_SECONDS);
        let label = format!("{kind}:{}", self.name.as_ref().unwrap_or(&kind));
        Source {
            label,
            cache_for: Duration::from_secs(seconds.min(86_400)),
            access: self.access(&kind, variables).unwrap_or_else(Access::Unusable),
        }
    }

    fn access(self, kind: &str, variables: Variables<'_>) -> Result<Access, String> {
        let tools = self.tools.unwrap_or_default();
        match kind {
            "mcp" if tools.is_empty() => return Err("no tools allowlisted (skipped)".into()),
            "mcp" | "http" => {}
            _ => return Err("error: this type of datasource is unsupported; mcp and http are".into()),
        }
        let headers = self
            .headers
            .into_iter()
            .flatten()
            .map(|(name, value)| Ok((name, interpolate(&value, variables)?)));
        let address = Address {
            url: interpolate(self.url.as_deref().ok_or("error: it has no url")?, variables)?,
            headers: headers.collect::<Result<_, String>>()?,
        };
        let over_sse = match self.transport.map(|name| name.to_lowercase().replace('_', "-")).as_deref() {
            Some("sse") => true,
            Some("streamable-http") => false,
            Some(_) => return Err("error: its transport must be sse or streamable-http".into()),
            None => {
                address.url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse"))
            }
        };
        let (arguments, question_as) = (self.tool_arguments.unwrap_or_default(), self.inject_query_as);
        Ok(if kind == "http" {
            Access::Http(address)
        } else {
            Access::Mcp { address, over_sse, tools, arguments, question_as }
        })
    }
}

/// Replaces each `${NAME}`.
fn interpolate(text: &str, variables: Variables<'_>) -> Result<String, String> {
    let mut pieces = text.trim().split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.try_fold(first, |done, piece| {
        match piece
            .split_once('}')
            .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        {
            Some((name, rest)) => Ok(done
                + &variables(name).ok_or_else(|| format!("error: the variable {name} is not set"))?
                + rest),
            None => Ok(done + "${" + piece),
        }
    })
}

pub(crate) fn parse_yaml<T: DeserializeOwned>(file: &Path) -> Result<T, String> {
    let text = read_text(file, MAX_FILE_BYTES).map_err(|why| why.to_string())?;
    let hint = squad_core::yaml::hint(&text);
    // Only the first line: the rest quotes the file, which may hold a secret.
    serde_saphyr::from_str(&text)
        .map_err(|why| format!("{}{hint}", why.to_string().lines().next().unwrap_or_default()))
}

/// Gives personas of any cast the datasources that `file` lists under their role or name.
pub fn attach_datasources(cast: &mut Cast, file: &Path, variables: Variables<'_>) -> Result<(), CastError> {
    for (who, entries) in
        parse_yaml::<BTreeMap<String, Vec<SourceEntry>>>(file).map_err(|why| CastError::file(file, why))?
    {
        let agent = cast.resolve_target(&who, None).map_err(|why| CastError::file(file, why))?.agent;
        if let Some(persona) = cast.personas.get_mut(&agent) {
            persona.sources.extend(entries.into_iter().map(|entry| entry.into_source(None, variables)));
        }
    }
    Ok(())
}
