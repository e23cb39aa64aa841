//! The words that mean the same under every cast, read from `vocabulary.txt`.

use std::{collections::BTreeMap, sync::LazyLock};

static SECTIONS: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut sections: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut current = "";
    for line in
        include_str!("vocabulary.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix('[') {
            Some(name) => current = name.trim_end_matches(']'),
            None => sections.entry(current).or_default().extend(line.split(',').map(str::trim)),
        }
    }
    sections
});

/// The concerns of which any two convene the council.
pub(super) const DOMAINS: [&str; 5] = ["architecture", "security", "cost", "product", "responsible-ai"];

pub(super) fn section(name: &'static str) -> &'static [&'static str] {
    &SECTIONS[name]
}
