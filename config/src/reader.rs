//! Typed reading of environment variables. It gathers every problem, so that one start reports them all.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    time::Duration,
};

use squad_core::{Usd, text::first_chars};
use squad_ports::SecretString;
use url::Url;

use crate::Key;

/// Up to a day.
pub(crate) const MILLIS: RangeInclusive<u32> = 1..=86_400_000;
pub(crate) const PREFIX: &str = "SQUAD_MCP_";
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
        let mut vars: BTreeMap<_, _> =
            vars.into_iter().map(|(name, value)| (name, value.trim().to_owned())).collect();
        vars.retain(|_, value| !value.is_empty());
        Self { vars, warnings: Vec::new(), asked: BTreeSet::new(), problems: Vec::new() }
    }

    /// The variables with our prefix that nothing has asked for.
    pub(crate) fn unread(&self) -> impl Iterator<Item = (&String, &String)> {
        self.vars.iter().filter(|(name, _)| name.starts_with(PREFIX) && !self.asked.contains(*name))
    }

    pub(crate) fn refuse(&mut self, name: &str, why: &str) {
        self.problems.push(format!("{} {why}", full_name(name)));
    }

    pub(crate) fn text(&mut self, name: &str) -> Option<String> {
        self.asked.insert(full_name(name));
        self.vars.get(&full_name(name)).cloned()
    }

    pub(crate) fn secret(&mut self, name: &str) -> Option<SecretString> {
        self.text(name).map(Into::into)
    }

    pub(crate) fn list(&mut self, name: &str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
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
        self.choice(name, &[("true", true), ("false", false)])
    }

    pub(crate) fn whole(&mut self, name: &str, range: RangeInclusive<u32>) -> Option<u32> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.value(name, &wanted, |text| text.parse().ok().filter(|number| range.contains(number)))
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
        self.vars
            .get(variable)
            .map_or_else(|| Key::Missing(variable.into()), |key| Key::Given(key.as_str().into()))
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

pub(crate) fn dollars(text: &str) -> Option<Usd> {
    text.parse::<f64>().ok().filter(|amount| (0.0..=1e12).contains(amount)).map(Usd::dollars)
}

pub(crate) fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
}
