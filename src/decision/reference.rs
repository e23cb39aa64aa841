//! How a review is told which earlier one to follow up.

use std::str::FromStr;

use serde::Deserialize;
use squad_ports::RunId;

use super::Condition;
use crate::{
    Error, Role,
    review::{Severity, Subject, finding_id, limits},
    run::RunName,
    text::{first_chars, one_line},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reference {
    /// The caller's latest review that came to a verdict.
    Last,
    Run(RunName),
    /// The JSON of a run. Anyone may have edited it, so it can add open findings and never close one.
    Result {
        run: Option<RunId>,
        conditions: Vec<Condition>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResultJson {
    run_id: Option<RunId>,
    subject: Option<SubjectJson>,
    findings: Vec<FindingJson>,
}

#[derive(Deserialize)]
struct SubjectJson {
    digest: String,
    base: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FindingJson {
    id: String,
    severity: Severity,
    title: String,
    why: Option<String>,
    fix: Option<String>,
    path: Option<String>,
    quote: Option<String>,
    earlier_quote: Option<String>,
    raised_on: Option<String>,
    #[serde(default)]
    removed: bool,
    #[serde(default)]
    seats: Vec<String>,
    status: Option<String>,
}

impl Reference {
    /// The most that the JSON of a run may hold.
    pub const MAX_BYTES: usize = 16 << 20;

    pub fn of_json(text: &str) -> Result<Self, Error> {
        let ResultJson { run_id, subject, findings } =
            serde_json::from_str(text).map_err(|why| not_a_result(&why))?;
        // A waiver in the file is no waiver. One that is real is applied again, from the board or the store.
        let is_open = |finding: &FindingJson| {
            finding.severity > Severity::Note && finding.status.as_deref() != Some("fixed")
        };
        let state = subject.map(|subject| Subject::state_of(&subject.digest, subject.base.as_deref()));
        let conditions = findings
            .into_iter()
            .filter(is_open)
            .map(|finding| condition(finding, state.as_ref()))
            .collect::<Result<_, _>>()?;
        Ok(Self::Result { run: run_id, conditions })
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim() {
            last if last.eq_ignore_ascii_case("last") => Ok(Self::Last),
            json if json.starts_with('{') => Self::of_json(json),
            name => name.parse().map(Self::Run).map_err(|_| {
                Error::Invalid("`since` must be `last`, the id of a run, or the JSON of its result".into())
            }),
        }
    }
}

fn not_a_result(why: &dyn std::fmt::Display) -> Error {
    Error::Invalid(format!(
        "this is not the JSON of a review ({}); save one with `review --format json`",
        first_chars(&why.to_string(), 200)
    ))
}

/// `state` is that of the subject of the run whose JSON this is.
fn condition(finding: FindingJson, state: Option<&String>) -> Result<Condition, Error> {
    let text = |text: Option<String>, limit| first_chars(&text.unwrap_or_default(), limit);
    let seats = finding.seats.iter().take(crate::board::Board::MAX_SEATS);
    Ok(Condition {
        id: finding_id(&finding.id)
            .ok_or_else(|| not_a_result(&"a finding's id is not F- and 12 hex digits"))?,
        severity: finding.severity,
        title: one_line(&first_chars(&finding.title, limits::TEXT_CHARS)),
        why: text(finding.why, limits::TEXT_CHARS),
        fix: text(finding.fix, limits::TEXT_CHARS),
        path: text(finding.path, limits::PATH_CHARS),
        // A quote that is cut might not be found, and would then pass for one that is gone.
        quote: finding.quote.or(finding.earlier_quote).unwrap_or_default(),
        quotes_removed_lines: finding.removed,
        raised_on: finding.raised_on.as_ref().or(state).map(|state| first_chars(state, limits::TITLE_CHARS)),
        seats: seats.map(|seat| Role::new(&first_chars(seat, limits::TITLE_CHARS))).collect(),
    })
}
