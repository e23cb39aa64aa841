//! A finding as one seat raised it, once code has looked for its quote.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{board::Citation, council::Verdict};

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Condition,
    Blocker,
}

impl Severity {
    pub(super) fn lowered(self) -> Self {
        match self {
            Self::Blocker => Self::Condition,
            Self::Condition | Self::Note => Self::Note,
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Blocker => Verdict::Stop,
            Self::Condition => Verdict::GoWithConditions,
            Self::Note => Verdict::Go,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocker => "blocker",
            Self::Condition => "condition",
            Self::Note => "note",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Raised {
    pub id: String,
    pub severity: Severity,
    pub title: String,
    pub why: String,
    pub fix: String,
    /// Empty for a finding on the subject as a whole.
    pub path: String,
    pub check: Check,
    /// The rule that it breaks, if the seat quoted one that is there.
    pub standard: Option<Citation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Check {
    Quoted(Place),
    /// It is about something that is not there, so it quotes nothing.
    Omission,
    /// What the seat gave as its quote. It is shown to that seat, and to no reader.
    NotFound(String),
}

impl Check {
    pub fn place(&self) -> Option<&Place> {
        if let Self::Quoted(place) = self { Some(place) } else { None }
    }

    /// Whether a waiver under its id can have been meant for it.
    pub(crate) fn may_be_waived(&self) -> bool {
        self.place().is_none_or(|place| !place.takes_id)
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::NotFound(_))
    }
}

/// Where code found a quote. Every text here is the file's own, not the model's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Counted from one. Those of removed lines are the base's.
    pub line: u32,
    pub end_line: u32,
    pub quote: String,
    /// The quote with the rest of its lines, where those are short.
    pub excerpt: String,
    /// For removed lines, the line that now follows where they stood.
    pub removed_before: Option<u32>,
    /// The page or section, in a file such as a PDF whose lines a reader cannot count.
    pub section: Option<String>,
    /// The change adds this line before one that is the same, so its id is the one that the older line had.
    pub takes_id: bool,
}

impl Place {
    /// Such as `src/app.py:12-14`.
    pub fn shown_in(&self, path: &str) -> String {
        let path = super::shown_path(path);
        match &self.section {
            Some(section) => format!("{path}, {section}"),
            None if self.line == self.end_line => format!("{path}:{}", self.line),
            None => format!("{path}:{}-{}", self.line, self.end_line),
        }
    }
}

/// It outlives a shift of lines and a longer quote. `repeat` counts the lines before it that are the same.
pub(super) fn id_of_line(path: &str, line: &str, repeat: usize, is_removed: bool) -> String {
    id(serde_json::json!([path, if is_removed { "removed" } else { "line" }, line, repeat]))
}

pub(super) fn id_of_title(path: &str, title: &str) -> String {
    id(serde_json::json!([path, "title", plain_words(title)]))
}

pub(crate) fn id_of_objection(text: &str) -> String {
    id(serde_json::json!(["council", crate::text::one_line(&text.to_lowercase())]))
}

/// `text` as a finding's id, in whichever case it was typed.
pub fn finding_id(text: &str) -> Option<String> {
    let typed = text.trim().to_ascii_lowercase();
    let digits = typed.strip_prefix("f-")?;
    (digits.len() == 12 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| format!("F-{digits}"))
}

/// What stays the same when a model says a thing again.
pub(super) fn plain_words(text: &str) -> String {
    text.to_lowercase().matches(char::is_alphanumeric).collect()
}

/// Waivers and other tools keep these, so what is hashed never changes.
fn id(facts: serde_json::Value) -> String {
    format!("F-{}", hex::encode(&Sha256::digest(facts.to_string())[..6]))
}
