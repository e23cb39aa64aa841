//! The forms in which a run leaves the store.

use std::{fmt, str::FromStr};

use serde_json::Value;
use squad_ports::PPTX_CONTENT_TYPE;

use super::{
    record,
    report::{Page, RunDetail},
    review::sarif,
    tickets::{self, Tracker},
};
use crate::{
    Error,
    run::{AuditEvent, Run},
    text::one_of,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    Html,
    Json,
    Sarif,
    Csv,
    AzureCsv,
    Pptx,
    Attestation,
}

pub struct Export {
    pub bytes: Vec<u8>,
    pub file_name: String,
    /// Present if the run differs from its signature.
    pub caution: Option<String>,
}

impl Format {
    pub const ALL: [Self; 8] = [
        Self::Markdown,
        Self::Html,
        Self::Json,
        Self::Sarif,
        Self::Csv,
        Self::AzureCsv,
        Self::Pptx,
        Self::Attestation,
    ];

    /// Its name, the ending of its file, and its media type.
    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Markdown => ("markdown", "md", "text/markdown; charset=utf-8"),
            Self::Html => ("html", "html", "text/html; charset=utf-8"),
            Self::Json => ("json", "json", "application/json"),
            Self::Sarif => ("sarif", "sarif", "application/sarif+json"),
            Self::Csv => ("csv", "csv", "text/csv; charset=utf-8"),
            Self::AzureCsv => ("azure-csv", "azure.csv", "text/csv; charset=utf-8"),
            Self::Pptx => ("pptx", "pptx", PPTX_CONTENT_TYPE),
            Self::Attestation => ("attestation", "dsse.json", "application/vnd.dsse.envelope.v1+json"),
        }
    }

    pub fn media_type(self) -> &'static str {
        self.facts().2
    }

    /// The one whose files end as `name` does.
    pub fn of_file(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let fitting =
            Self::ALL.into_iter().filter(|format| name.ends_with(&format!(".{}", format.facts().1)));
        fitting.max_by_key(|format| format.facts().1.len())
    }

    /// For a deck, the bytes are its content, which is still to be rendered.
    pub(crate) fn write(self, run: &Run, audit: Page<AuditEvent>) -> Result<Export, Error> {
        let json = |value: Value| format!("{value:#}\n").into_bytes();
        let bytes = match self {
            Self::Markdown => (record::markdown::draw(&record::of(run)) + "\n").into(),
            Self::Html => (record::html::draw(&record::of(run)) + "\n").into(),
            Self::Json => json(serde_json::json!(RunDetail::new(run, audit))),
            Self::Sarif => json(sarif::of(run)),
            Self::Csv => tickets::csv(run, Tracker::Jira),
            Self::AzureCsv => tickets::csv(run, Tracker::AzureBoards),
            Self::Pptx => record::deck::content(run).into(),
            Self::Attestation => {
                json(serde_json::json!(run.journal.envelope().ok_or_else(|| unsigned(run))?))
            }
        };
        let file_name = format!("decision-{}.{}", record::facts::short_id(&run.id()), self.facts().1);
        Ok(Export { bytes, file_name, caution: run.signature.caution() })
    }
}

fn unsigned(run: &Run) -> Error {
    let why = match run.header.verdict {
        Some(_) if run.outcome() == crate::run::Outcome::Completed => {
            "the process that finished it had no signing key, or its record says that it was too large, and nothing is signed afterwards"
        }
        _ => "only a completed run with a verdict is",
    };
    Error::refused("not_signed", format!("the run is not signed: {why}"))
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.facts().0)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("format", Self::ALL, text)
    }
}
