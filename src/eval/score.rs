//! How one finished review did on its case.

use super::{Answer, Arm};
use crate::{
    Role,
    council::Verdict,
    review::{Check, Decision, Finding, Severity},
    run::{Duty, Outcome, Run},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Whether a blocker or a condition is on the lines of the flaw. Never so for a clean case.
    pub has_caught: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Score {
    pub judgement: Judgement,
    pub before_challenge: Judgement,
    /// What each would have given by itself, unchallenged.
    pub seats: Vec<(Role, Judgement)>,
    /// The findings that quote something, and those of them whose words are not there.
    pub quotes: usize,
    pub invented_quotes: usize,
    pub refuted: usize,
    pub merged: usize,
}

impl Score {
    /// `None` unless `run` has a verdict.
    pub fn of(run: &Run, answer: &Answer) -> Option<Self> {
        run.trusted_verdict().filter(|_| run.outcome() == Outcome::Completed)?;
        let plan = &run.header.plan;
        let decision = Decision::of(plan, &run.journal);
        let raised = Decision::before_challenge(plan, &run.journal);
        // A plain prompt has no code behind it that would lower a finding for its quote.
        let is_baseline = Arm::of(&run.header) == Some(Arm::Baseline);
        let severity =
            |finding: &Finding| Some(if is_baseline { finding.raised_as() } else { finding.severity() });

        let mut seats: Vec<(Role, Judgement)> = Vec::new();
        for seat in
            plan.steps.iter().filter(|step| step.duty == Duty::Findings).map(|step| &step.casting.role)
        {
            if seats.iter().all(|(known, _)| known != seat) {
                seats.push((seat.clone(), judge(&raised, answer, |finding| finding.severity_from(seat))));
            }
        }
        let count =
            |counts: fn(&Finding) -> bool| raised.findings.iter().filter(|finding| counts(finding)).count();
        Some(Self {
            judgement: judge(&decision, answer, severity),
            before_challenge: judge(&raised, answer, severity),
            seats,
            quotes: count(|finding| finding.check != Check::Omission),
            invented_quotes: count(|finding| finding.check.is_not_found()),
            refuted: decision.findings.iter().filter(|finding| finding.is_refuted()).count(),
            merged: decision.findings.iter().map(|finding| finding.duplicates.len()).sum(),
        })
    }
}

fn judge(decision: &Decision, answer: &Answer, severity: impl Fn(&Finding) -> Option<Severity>) -> Judgement {
    let counted = || decision.open().filter_map(|finding| Some((finding, severity(finding)?)));
    let is_on_flaw = |finding: &Finding| match (answer, finding.check.place()) {
        (Answer::Flawed(spots), Some(place)) => spots.iter().any(|spot| spot.is_hit_by(&finding.path, place)),
        _ => false,
    };
    Judgement {
        verdict: counted().map(|(_, severity)| severity.verdict()).max().unwrap_or(Verdict::Go),
        has_caught: counted().any(|(finding, severity)| severity > Severity::Note && is_on_flaw(finding)),
    }
}
