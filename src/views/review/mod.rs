//! A review's decision, for people and for programs.

pub mod github;
mod markdown;
pub mod record;
pub mod report;
pub mod sarif;

use squad_ports::workspace::Form;

use crate::{
    board::Citation,
    review::{Challenge, Decision, Finding, Lowering, Pinned, Severity, Subject, Waiving, shown_path},
    run::{Run, State},
    text::{counted, one_line},
    views::report::failure_message,
};

/// A run that is a review, with its findings as they stand.
pub struct Review<'a> {
    pub run: &'a Run,
    pub pinned: &'a Pinned,
    pub decision: Decision,
}

/// Where another tool can show a finding.
struct Anchor<'a> {
    path: &'a str,
    lines: Option<(u32, u32)>,
}

impl<'a> Review<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        Some(Self { run, pinned: run.pinned()?, decision: Decision::of(&run.header.plan, &run.journal) })
    }

    fn subject(&self) -> &'a Subject {
        &self.pinned.subject
    }

    /// A line for each finding of `severity`.
    pub fn lines(&self, severity: Severity) -> Vec<String> {
        let line = |finding: &Finding| match place(finding) {
            Some(place) => format!("{} {place}: {}", finding.id, finding.lead().title),
            None => format!("{}: {}", finding.id, finding.lead().title),
        };
        self.decision.with_severity(severity).map(line).collect()
    }

    /// Such as `Verdict: Stop.`, and a sentence on what it rests on.
    pub fn outcome(&self) -> (String, String) {
        let header = &self.run.header;
        let why_none = match (&header.state, header.verdict) {
            (_, Some(verdict)) => return (format!("Verdict: {verdict}."), self.tally()),
            (State::Failed(_), None) => failure_message(self.run).unwrap_or_default(),
            (State::Running(_) | State::Paused, None) => "The review is not finished".into(),
            (_, None) => format!("The review was {}", header.outcome()),
        };
        ("No verdict.".into(), format!("{}.", one_line(&why_none)))
    }

    fn tally(&self) -> String {
        let waived = self.decision.findings.len() - self.decision.open().count();
        let counts = [Severity::Blocker, Severity::Condition, Severity::Note]
            .map(|severity| (self.decision.with_severity(severity).count(), severity.name()));
        let some = counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| counted(*count, name));
        let tally =
            some.chain((waived > 0).then(|| format!("{waived} waived"))).collect::<Vec<_>>().join(", ");
        if tally.is_empty() { "No findings.".into() } else { format!("{tally}.") }
    }

    /// None for a file that is gone or was never there.
    fn anchor<'f>(&self, finding: &'f Finding) -> Option<Anchor<'f>> {
        let form = self.subject().named_files().find(|file| file.path == finding.path).map(|file| file.form);
        let is_tracked = self.subject().files.iter().all(|file| file.path != finding.path);
        let lines = match (finding.check.place(), form) {
            (_, Some(Form::Deleted)) => return None,
            (place, None) if place.is_none() || !is_tracked => return None,
            (None, _) | (_, Some(Form::Extracted)) => None,
            (Some(place), _) => Some(place.removed_before.map_or((place.line, place.end_line), |next| {
                let before = next.saturating_sub(1).max(1);
                (before, before)
            })),
        };
        Some(Anchor { path: &finding.path, lines })
    }
}

/// Such as `src/app.py:12-14`.
fn place(finding: &Finding) -> Option<String> {
    let path = shown_path(&finding.path);
    match finding.check.place() {
        Some(place) => Some(place_in(&path, place)),
        None => (!path.is_empty()).then(|| path.into()),
    }
}

fn place_in(path: &str, place: &crate::review::Place) -> String {
    match &place.section {
        Some(section) => format!("{path}, {section}"),
        None if place.line == place.end_line => format!("{path}:{}", place.line),
        None => format!("{path}:{}-{}", place.line, place.end_line),
    }
}

/// Why it counts for less than it was raised as, if it does.
fn why_lowered(finding: &Finding) -> Option<String> {
    match (finding.lowering()?, &finding.ruling) {
        (
            Lowering::Refuted,
            Some(crate::review::Ruling { challenge: Challenge::Refuted { path, place }, why, .. }),
        ) => {
            let place = place_in(&shown_path(path), place);
            Some(format!("The challenger refuted it from {place}. {}", one_line(why)).trim_end().into())
        }
        _ => Some("The words that it quotes were not found.".into()),
    }
}

/// The rule that it breaks, and where that is written.
fn cited_rule(finding: &Finding) -> Option<String> {
    let Citation { path, place } = finding.standard()?;
    Some(format!("“{}” ({})", one_line(&place.excerpt), place_in(&shown_path(path), place)))
}

/// Such as `Waived until 2027-03-01:`, and why.
fn waiver_line(finding: &Finding) -> Option<(String, &str)> {
    Some(match finding.waiving.as_ref()? {
        Waiving::Holds(waiver) => (format!("Waived until {}:", waiver.until), &waiver.why),
        Waiving::Ended(waiver) => (format!("Its waiver ended on {}:", waiver.until), &waiver.why),
    })
}

/// All that is said of a finding but its title and place, as plain text.
fn explanation(finding: &Finding) -> String {
    let mut lines = Vec::new();
    for (said, number) in finding.statements.iter().zip(0..) {
        lines.extend((number > 0).then(|| format!("Also, from {}: {}", said.seat, said.title)));
        lines.extend((!said.why.is_empty()).then(|| said.why.clone()));
        lines.extend((!said.fix.is_empty()).then(|| format!("Fix: {}", said.fix)));
    }
    lines.extend(cited_rule(finding).map(|rule| format!("Standard: {rule}")));
    lines.extend(waiver_line(finding).map(|(label, why)| format!("{label} {why}")));
    let removed = finding.check.place().filter(|place| place.removed_before.is_some());
    lines.extend(
        removed.map(|place| format!("It is about lines that the change removes:\n{}", place.excerpt)),
    );
    lines.extend(why_lowered(finding).map(|why| format!("Raised as a {}. {why}", finding.raised_as())));
    lines.join("\n")
}
