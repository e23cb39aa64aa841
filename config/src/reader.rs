//! Typed reading of environment variables. It gathers every problem, so that one start reports them all.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    time::Duration,
};

use squad_core::{
    Usd,
    text::{first_chars, whole_number},
};
use squad_ports::SecretString;
use url::Url;

use crate::{
    Key,
    value::{bare, items, placeholder, truth, unquoted},
};

/// Up to a day.
pub(crate) const MILLIS: RangeInclusive<u32> = 1..=86_400_000;
pub(crate) const PREFIX: &str = "SQUAD_MCP_";
pub(crate) const LIST_SEPARATORS: &[char] = &[',', ';', ' ', '\t', '\r', '\n'];
/// The variables that go by their own name.
const UNPREFIXED: &[&str] =
    &["PORT", "MCP_SERVER_PORT", "IDENTITY_ENDPOINT", "IDENTITY_HEADER", "INTERNAL_API_TOKEN"];

pub(crate) struct Reader {
    pub vars: BTreeMap<String, String>,
    pub warnings: Vec<String>,
    pub asked: BTreeSet<String>,
    pub problems: Vec<String>,
}

pub(crate) fn full_name(name: &str) -> String {
    if UNPREFIXED.contains(&name)
        || name.starts_with("OTEL_")
        || name.starts_with("AZURE_") && name != "AZURE_CREDENTIAL"
    {
        name.into()
    } else {
        format!("{PREFIX}{name}")
    }
}

impl Reader {
    /// Blank values count as unset: deployment templates pass what they lack as empty text.
    pub(crate) fn new(vars: impl IntoIterator<Item = (String, String)>) -> Self {
        // The first name of an env file may carry its byte order mark.
        let tidy = |(name, value): (String, String)| {
            (name.trim_start_matches('\u{feff}').trim().to_owned(), value.trim().to_owned())
        };
        let mut vars: BTreeMap<_, _> = vars.into_iter().map(tidy).collect();
        vars.retain(|name, value| !bare(value).is_empty() && !is_service_link(name, value));
        Self { vars, warnings: Vec::new(), asked: BTreeSet::new(), problems: Vec::new() }
    }

    /// The variables with our prefix that nothing has asked for.
    pub(crate) fn unread(&self) -> impl Iterator<Item = (&String, &String)> {
        self.vars.iter().filter(|(name, _)| name.starts_with(PREFIX) && !self.asked.contains(*name))
    }

    pub(crate) fn refuse(&mut self, name: &str, why: &str) {
        self.problems.push(format!("{} {why}", full_name(name)));
    }

    pub(crate) fn raw(&mut self, name: &str) -> Option<String> {
        self.asked.insert(full_name(name));
        self.vars.get(&full_name(name)).cloned()
    }

    pub(crate) fn text(&mut self, name: &str) -> Option<String> {
        let text = bare(&self.raw(name)?).to_owned();
        self.warn_of_placeholder(&full_name(name), &text);
        Some(text)
    }

    /// A placeholder is no secret, so it counts as unset.
    pub(crate) fn secret(&mut self, name: &str) -> Option<SecretString> {
        let raw = self.raw(name)?;
        let secret = unquoted(&raw).unwrap_or(&raw);
        (!self.warn_of_placeholder(&full_name(name), secret)).then(|| secret.into())
    }

    /// Of items that hold no space.
    pub(crate) fn list(&mut self, name: &str) -> Vec<String> {
        items(&self.text(name).unwrap_or_default(), LIST_SEPARATORS)
    }

    /// Returns whether `text` is one.
    fn warn_of_placeholder(&mut self, variable: &str, text: &str) -> bool {
        // `$ABC` could be a password.
        let is_placeholder =
            placeholder(text).is_some_and(|found| found.whole == text) && text.ends_with(['}', ')', '%']);
        let warning = format!("{variable} is a placeholder that the client or template did not fill in");
        if is_placeholder && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
        is_placeholder
    }

    /// The value as `parse` reads it. One that it cannot read is quoted, so this is not for secrets.
    pub(crate) fn value<T>(
        &mut self,
        name: &str,
        wanted: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(name)?;
        let value = parse(&text);
        if value.is_none() {
            self.refuse(name, &format!("is {:?}, but must be {wanted}", first_chars(&text, 80)));
        }
        value
    }

    pub(crate) fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let chosen = |text: &str| {
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, value)| *value)
        };
        self.value(name, &format!("one of: {}", names.join(", ")), chosen)
    }

    pub(crate) fn flag(&mut self, name: &str) -> Option<bool> {
        self.value(name, "one of: true, false", truth)
    }

    pub(crate) fn whole(&mut self, name: &str, range: RangeInclusive<u32>) -> Option<u32> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.value(name, &wanted, |text| {
            u32::try_from(whole_number(text)?).ok().filter(|number| range.contains(number))
        })
    }

    pub(crate) fn millis(&mut self, name: &str, least: u32) -> Option<Duration> {
        self.whole(name, least..=*MILLIS.end()).map(|millis| Duration::from_millis(millis.into()))
    }

    pub(crate) fn dollars(&mut self, name: &str) -> Option<Usd> {
        self.value(name, "an amount of US dollars such as 12.5, with no sign or separator", dollars)
    }

    /// From the variable with exactly this name.
    pub(crate) fn key(&mut self, variable: &str) -> Key {
        self.asked.extend(variable.starts_with(PREFIX).then(|| variable.to_owned()));
        let key = self.vars.get(variable).map(|raw| bare(raw).to_owned());
        let key = key.filter(|key| !self.warn_of_placeholder(variable, key));
        key.map_or_else(|| Key::Missing(variable.into()), |key| Key::Given(key.into()))
    }

    /// An address can hold a secret, so a bad one is not quoted.
    pub(crate) fn url(&mut self, name: &str) -> Option<Url> {
        let url = web_url(&self.text(name)?);
        if url.is_none() {
            self.refuse(name, "must be an address that starts with https:// or http://");
        }
        url
    }
}

/// Kubernetes sets these in every pod for each Service, such as one named `squad-mcp` or `mcp-server`.
fn is_service_link(name: &str, value: &str) -> bool {
    let is_of_a_port = name.contains("_PORT_") && (name.contains("_TCP") || name.contains("_UDP"));
    is_of_a_port
        || (name.ends_with("_PORT") && value.starts_with("tcp://"))
        || name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
}

pub(crate) fn dollars(text: &str) -> Option<Usd> {
    text.parse::<f64>().ok().and_then(Usd::checked)
}

pub(crate) fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
}
