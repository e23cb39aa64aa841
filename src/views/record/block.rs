//! What a record is made of. Markdown, HTML and a terminal each draw these in their own way.

use crate::{council::Verdict, decision::Status, review::Severity, text::one_line};

/// Every text in one is plain, whoever wrote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    Title(String),
    Outcome {
        verdict: Option<Verdict>,
        label: String,
        text: String,
    },
    Heading {
        severity: Option<Severity>,
        text: String,
    },
    /// Where a finding is, and what else identifies it.
    Byline {
        place: Option<String>,
        facts: String,
    },
    /// `first_line` is `None` where lines cannot be counted.
    Excerpt {
        first_line: Option<u32>,
        lines: Vec<String>,
    },
    Paragraph {
        label: String,
        text: String,
    },
    Item {
        label: String,
        text: String,
    },
}

pub(in crate::views) fn paragraph(label: impl Into<String>, text: &str) -> Option<Block> {
    (!text.trim().is_empty()).then(|| Block::Paragraph { label: label.into(), text: one_line(text) })
}

pub(in crate::views) fn item(label: &str, text: impl AsRef<str>) -> Block {
    Block::Item { label: label.into(), text: one_line(text.as_ref()) }
}

pub(in crate::views) fn heading(text: &str) -> Block {
    Block::Heading { severity: None, text: text.into() }
}

/// Only one that is open has its severity's colour.
pub(in crate::views) fn finding_heading(severity: Severity, status: Status, title: &str) -> Block {
    let label = match (status, severity) {
        (Status::Fixed, _) => return heading(&format!("Fixed {severity}: {title}")),
        (Status::Waived, _) => return heading(&format!("Waived {severity}: {title}")),
        (Status::Open, Severity::Blocker) => "Blocker",
        (Status::Open, Severity::Condition) => "Condition",
        (Status::Open, Severity::Note) => "Note",
    };
    Block::Heading { severity: Some(severity), text: format!("{label}: {title}") }
}
