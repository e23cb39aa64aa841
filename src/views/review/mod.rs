//! A review's decision, for people and for programs.

mod follow_up;
pub mod github;
pub mod grounds;
pub mod preview;
mod record;
pub mod report;
pub mod sarif;

use squad_ports::workspace::Form;

use crate::{
    board::Citation,
    decision::{Closure, Status, Tracked},
    review::{Challenge, Decision, Finding, Lowering, Pinned, Severity, Subject, Waiving, shown_path},
    run::{Run, State},
    text::{counted, one_line},
    views::{record::facts::closure_line, report::failure_message},
};

/// A run that is a review, with its findings as they stand.
pub struct Review<'a> {
    pub run: &'a Run,
    pub pinned: &'a Pinned,
    pub decision: Decision,
    tracked: Vec<Tracked>,
}

/// Where another tool can show a finding.
struct Anchor<'a> {
    path: &'a str,
    lines: Option<(u32, u32)>,
}

impl<'a> Review<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        Some(Self {
            run,
            pinned: run.pinned()?,
            decision: Decision::of(&run.header.plan, &run.journal),
            tracked: run.conditions(),
        })
    }

    fn subject(&self) -> &'a Subject {
        &self.pinned.subject
    }

    /// Who has closed `finding` since the verdict was given.
    fn later_closure(&self, finding: &Finding) -> Option<&Closure> {
        let tracked = self.tracked.iter().find(|tracked| tracked.condition.id == finding.id)?;
        tracked.closure.as_ref().filter(|_| finding.is_open())
    }

    /// As it is today.
    fn status(&self, finding: &Finding) -> Status {
        self.later_closure(finding).map_or(finding.status(), |closure| closure.resolution.into())
    }

    /// Why it is waived or closed, or is no longer waived: a label and a text each.
    fn closing_lines(&self, finding: &Finding) -> Vec<(String, String)> {
        waiver_line(finding).into_iter().chain(self.later_closure(finding).map(closure_line)).collect()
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
            (_, Some(verdict)) => return (super::record::verdict_label(self.run, verdict), self.tally()),
            (State::Failed(_), None) => failure_message(self.run).unwrap_or_default(),
            (State::Running(_) | State::Paused, None) => "The review is not finished".into(),
            (_, None) => format!("The review was {}", header.outcome()),
        };
        ("No verdict.".into(), format!("{}.", one_line(&why_none)))
    }

    fn tally(&self) -> String {
        let waived =
            self.decision.findings.iter().filter(|finding| finding.status() == Status::Waived).count();
        let counts = [Severity::Blocker, Severity::Condition, Severity::Note]
            .map(|severity| (self.decision.with_severity(severity).count(), severity.name()));
        let some = counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| counted(*count, name));
        let tally =
            some.chain((waived > 0).then(|| format!("{waived} waived"))).collect::<Vec<_>>().join(", ");
        let closed =
            self.decision.findings.iter().filter(|finding| self.later_closure(finding).is_some()).count();
        match (tally.is_empty(), closed) {
            (true, _) if self.decision.findings.is_empty() => "No findings.".into(),
            (true, _) => "No findings are open.".into(),
            (false, 0) => format!("{tally}."),
            (false, closed) => format!("{tally}; {closed} closed since."),
        }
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
        Some(place) => Some(place.shown_in(&finding.path)),
        None => (!path.is_empty()).then(|| path.into()),
    }
}

/// Why it counts for less than it was raised as, if it does.
fn why_lowered(finding: &Finding) -> Option<String> {
    match (finding.lowering().filter(|_| finding.severity() < finding.raised_as())?, &finding.ruling) {
        (
            Lowering::Refuted,
            Some(crate::review::Ruling { challenge: Challenge::Refuted { path, place }, why, .. }),
        ) => {
            let place = place.shown_in(path);
            Some(format!("The challenger refuted it from {place}. {}", one_line(why)).trim_end().into())
        }
        _ => Some("The words that it quotes were not found.".into()),
    }
}

/// The rule that it breaks, and where that is written.
fn cited_rule(finding: &Finding) -> Option<String> {
    let Citation { path, place } = finding.standard()?;
    Some(format!("“{}” ({})", one_line(&place.excerpt), place.shown_in(path)))
}

/// Such as `Waived until 2027-03-01:`, and why.
fn waiver_line(finding: &Finding) -> Option<(String, String)> {
    Some(match finding.waiving.as_ref()? {
        Waiving::Holds(waiver) => (format!("Waived until {}:", waiver.until), waiver.why.clone()),
        Waiving::Ended(waiver) => (format!("Its waiver ended on {}:", waiver.until), waiver.why.clone()),
        Waiving::Granted(closure) => closure_line(closure),
    })
}

/// All that is said of a finding but its title and place, as plain text.
fn explanation(review: &Review<'_>, finding: &Finding) -> String {
    let mut lines = Vec::new();
    for (said, number) in finding.statements.iter().zip(0..) {
        lines.extend((number > 0).then(|| format!("Also, from {}: {}", said.seat, said.title)));
        lines.extend((!said.why.is_empty()).then(|| said.why.clone()));
        lines.extend((!said.fix.is_empty()).then(|| format!("Fix: {}", said.fix)));
    }
    lines.extend(cited_rule(finding).map(|rule| format!("Standard: {rule}")));
    let labelled = follow_up::line(finding).into_iter().chain(review.closing_lines(finding));
    lines.extend(labelled.map(|(label, text)| format!("{label} {text}")));
    let removed = finding.check.place().filter(|place| place.removed_before.is_some());
    lines.extend(
        removed.map(|place| format!("It is about lines that the change removes:\n{}", place.excerpt)),
    );
    lines.extend(why_lowered(finding).map(|why| format!("Raised as a {}. {why}", finding.raised_as())));
    lines.join("\n")
}
