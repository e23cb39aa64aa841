//! What lets a reader check a finding: its quote in place, and the challenger's own words.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Review, follow_up, place};
use crate::review::{Challenge, Finding, ShownLine, Surroundings};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingGrounds {
    /// Such as `src/app.py:12-14`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    pub lines: Vec<ShownLine>,
    /// Absent if no challenger answered on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge: Option<ChallengeReport>,
    /// What a refutation or a fix rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Passage>,
    /// What has become of it since it was first raised: a label and a text each.
    pub history: Vec<(String, String)>,
}

#[derive(Debug, Serialize)]
pub struct ChallengeReport {
    /// `upheld`, `refuted`, `unproven`, `duplicate` or `silent`. Only a refutation lowers it.
    pub ruling: &'static str,
    pub why: String,
}

#[derive(Debug, Serialize)]
pub struct Passage {
    pub place: String,
    pub lines: Vec<ShownLine>,
}

impl Review<'_> {
    pub fn grounds(&self) -> BTreeMap<String, FindingGrounds> {
        let mut surroundings = Surroundings::in_subject(self.subject());
        let grounds = |finding: &Finding| {
            let quote = finding.check.place();
            let grounds = FindingGrounds {
                place: place(finding),
                lines: quote.map(|quote| surroundings.of(&finding.path, quote)).unwrap_or_default(),
                challenge: finding.ruling.as_ref().map(|ruling| ChallengeReport {
                    ruling: name(&ruling.challenge),
                    why: ruling.why.clone(),
                }),
                evidence: finding.evidence().map(|(path, place)| Passage {
                    place: place.shown_in(path),
                    lines: surroundings.of(path, place),
                }),
                history: follow_up::line(finding).into_iter().chain(self.closing_lines(finding)).collect(),
            };
            (finding.id.clone(), grounds)
        };
        self.decision.findings.iter().map(grounds).collect()
    }
}

fn name(challenge: &Challenge) -> &'static str {
    match challenge {
        Challenge::Upheld => "upheld",
        Challenge::Refuted { .. } => "refuted",
        Challenge::Unproven => "unproven",
        Challenge::Duplicate { .. } => "duplicate",
        Challenge::Silent => "silent",
    }
}
