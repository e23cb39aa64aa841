//! A review as JSON. These shapes are public.

use std::collections::BTreeSet;

use serde::Serialize;
use squad_ports::workspace::Skipped;

use super::{
    Review,
    follow_up::{self, SinceReport},
    why_lowered,
};
use crate::{
    Role,
    decision::{Condition, Status},
    review::{Check, Finding, Kind, Place, Severity, Statement, Waiving},
    run::Duty,
    views::report::ClosureReport,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewReport {
    pub subject: SubjectReport,
    pub seats: Vec<Role>,
    pub findings: Vec<FindingReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<SinceReport>,
    pub coverage: Coverage,
    /// The files by which the change would alter its own judges.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub board_changes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SubjectReport {
    pub kind: Kind,
    pub digest: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// For git: whether it holds work that is not in `head`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<bool>,
}

#[derive(Debug, Serialize)]
pub struct Coverage {
    /// By every seat that was to read them, from start to end.
    pub read: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// While there are any, there is no verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingReport {
    pub id: String,
    pub severity: Severity,
    pub raised_as: Severity,
    pub title: String,
    pub why: String,
    pub fix: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(flatten)]
    pub place: Option<PlaceReport>,
    pub seats: Vec<Role>,
    #[serde(flatten)]
    pub standard: Option<StandardReport>,
    /// `quoted`, `omission` or `not-found`.
    pub check: &'static str,
    /// `upheld` or `refuted`; absent if no challenger answered on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge: Option<&'static str>,
    /// Why `severity` is below `raisedAs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lowered: Option<String>,
    /// What a refutation or a fix rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The other words under which it was raised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<StatementReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<String>,
    pub status: Status,
    /// For a finding of an earlier run, why it is fixed or still open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<String>,
    /// What such a finding quoted then, if those words are not found now.
    #[serde(flatten)]
    pub earlier_quote: Option<EarlierQuote>,
    /// The state of the subject in which it was last raised, for the next review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised_on: Option<String>,
    /// The operator who closed or waived it, or the later review that found it fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closure: Option<ClosureReport>,
    /// Also one that has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<WaiverReport>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierQuote {
    pub earlier_quote: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

/// The rule that a finding breaks, in the standard's own words.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StandardReport {
    pub standard: String,
    pub standard_path: String,
    pub standard_line: u32,
}

#[derive(Debug, Serialize)]
pub struct WaiverReport {
    pub why: String,
    pub until: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlaceReport {
    pub line: u32,
    pub end_line: u32,
    pub quote: String,
    /// The lines are the base's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Evidence {
    pub path: String,
    #[serde(flatten)]
    pub place: PlaceReport,
}

#[derive(Debug, Serialize)]
pub struct StatementReport {
    pub seat: Role,
    pub title: String,
    pub why: String,
    pub fix: String,
}

impl Review<'_> {
    pub fn report(&self) -> ReviewReport {
        ReviewReport {
            subject: self.subject_report(),
            seats: self.seats(),
            findings: self.decision.findings.iter().map(|finding| self.finding_report(finding)).collect(),
            since: self.since_report(),
            coverage: self.coverage(),
            board_changes: self.pinned.board_changes.clone(),
        }
    }

    pub fn subject_report(&self) -> SubjectReport {
        let subject = self.subject();
        let revisions = subject.revisions.as_ref();
        SubjectReport {
            kind: subject.kind,
            digest: subject.digest.clone(),
            name: subject.name.clone(),
            base: subject.base().map(|base| base.id.clone()),
            head: revisions.and_then(|revisions| revisions.head.clone()),
            uncommitted: revisions.map(|revisions| revisions.uncommitted),
        }
    }

    pub fn seats(&self) -> Vec<Role> {
        let mut seats = Vec::new();
        for step in self.run.header.plan.steps.iter().filter(|step| step.duty == Duty::Findings) {
            seats.extend((!seats.contains(&step.casting.role)).then(|| step.casting.role.clone()));
        }
        seats
    }

    pub(super) fn coverage(&self) -> Coverage {
        let progress = self.run.progress();
        let steps = self.run.header.plan.steps.iter().enumerate();
        let open =
            steps.filter(|(id, step)| step.duty == Duty::Findings && progress.final_answer(*id).is_none());
        let pieces = open.filter_map(|(_, step)| step.part).flat_map(|part| &self.pinned.parts[part].pieces);
        let unread: BTreeSet<&str> =
            pieces.map(|piece| self.subject().files[piece.file].path.as_str()).collect();
        let mut seen = BTreeSet::new();
        let paths =
            self.subject().named_files().map(|file| &file.path).filter(|path| seen.insert(*path)).cloned();
        let (unread, read) = paths.partition(|path: &String| unread.contains(path.as_str()));
        Coverage { read, unread, skipped: self.subject().skipped.clone() }
    }

    fn finding_report(&self, finding: &Finding) -> FindingReport {
        let Statement { title, why, fix, .. } = finding.lead().clone();
        let evidence =
            finding.evidence().map(|(path, place)| Evidence { path: path.into(), place: place.into() });
        let Condition { quote, quotes_removed_lines, raised_on, .. } = finding.into();
        let earlier_quote = (finding.check.place().is_none() && !quote.is_empty())
            .then_some(EarlierQuote { earlier_quote: quote, removed: quotes_removed_lines });
        let others = finding.statements[1..].iter().cloned();
        FindingReport {
            id: finding.id.clone(),
            severity: finding.severity(),
            raised_as: finding.raised_as(),
            title,
            why,
            fix,
            path: finding.path.clone(),
            place: finding.check.place().map(PlaceReport::from),
            seats: finding.seats().into_iter().cloned().collect(),
            check: match finding.check {
                Check::Quoted(_) => "quoted",
                Check::Omission => "omission",
                Check::NotFound(_) => "not-found",
            },
            challenge: finding.ruling.is_some().then_some(if evidence.is_some() {
                "refuted"
            } else {
                "upheld"
            }),
            lowered: why_lowered(finding),
            evidence,
            also: others
                .map(|Statement { seat, title, why, fix, .. }| StatementReport { seat, title, why, fix })
                .collect(),
            duplicates: finding.duplicates.clone(),
            status: self.status(finding),
            follow_up: follow_up::line(finding).map(|(_, text)| text),
            earlier_quote,
            raised_on,
            closure: self.later_closure(finding).or(finding.operators_waiver()).map(Into::into),
            waiver: match &finding.waiving {
                Some(Waiving::Holds(waiver) | Waiving::Ended(waiver)) => {
                    Some(WaiverReport { why: waiver.why.clone(), until: waiver.until.to_string() })
                }
                Some(Waiving::Granted(_)) | None => None,
            },
            standard: finding.standard().map(|rule| StandardReport {
                standard: rule.place.quote.clone(),
                standard_path: rule.path.clone(),
                standard_line: rule.place.line,
            }),
        }
    }
}

impl From<&Place> for PlaceReport {
    fn from(place: &Place) -> Self {
        Self {
            line: place.line,
            end_line: place.end_line,
            quote: place.quote.clone(),
            removed: place.removed_before.is_some(),
            section: place.section.clone(),
        }
    }
}
