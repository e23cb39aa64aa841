//! `settings`: the reference of the environment variables. It shows no value that is set.

use anyhow::{Result, ensure};
use squad_config::reference::{self, Setting};

use super::terminal::show;

pub(super) fn execute(word: Option<&str>) -> Result<()> {
    let word = word.unwrap_or_default().trim();
    let matches = |name: &str| name.to_lowercase().contains(&word.to_lowercase());
    let mut parts = Vec::new();
    for group in reference::groups()? {
        let settings =
            group.settings.iter().filter(|setting| matches(&group.title) || matches(&setting.name));
        let settings = Vec::from_iter(settings.map(described));
        parts.extend((!settings.is_empty()).then(|| format!("{}\n\n{}", group.title, settings.join("\n"))));
    }
    ensure!(!parts.is_empty(), "no setting has {word:?} in its name; leave the word out to see them all");
    show(&parts.join("\n\n"))
}

fn described(Setting { name, default, meaning }: &Setting) -> String {
    let default = default.as_ref().map(|default| format!(" [default: {default}]")).unwrap_or_default();
    format!("  {name}{default}\n      {meaning}")
}
