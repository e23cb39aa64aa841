//! Where a run stands, from its plan and journal alone.

use std::collections::BTreeSet;

use super::{Answer, Duty, Journal, Plan, Readiness, Reading, Step, StepId, When};
use crate::{
    Role,
    backlog::Backlog,
    council::{Objection, Seat, Tally, Verdict},
    review::{Decision, Raised, Severity, waiving},
};

pub struct Progress<'a> {
    plan: &'a Plan,
    journal: &'a Journal,
    /// By step.
    final_answers: Vec<Option<&'a Answer>>,
    /// For each wave that the run has come to, the steps that it called for.
    reached: Vec<Vec<StepId>>,
    next: Next,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Next {
    /// The steps of `wave` that have not finished.
    Steps {
        wave: usize,
        steps: Vec<StepId>,
    },
    End(Ending),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    NotReady,
    Stopped,
}

/// What a finished step, or a full sitting of the council, has given.
pub enum Output<'a> {
    Answer {
        step: &'a Step,
        answer: &'a Answer,
    },
    /// The council's last word.
    Verdict {
        wave: usize,
        tally: Tally,
    },
    /// A sitting whose conditions went back to the lead.
    SentBack {
        wave: usize,
        round: u8,
        tally: Tally,
    },
}

impl Output<'_> {
    pub fn wave(&self) -> usize {
        match self {
            Self::Answer { step, .. } => step.wave,
            Self::Verdict { wave, .. } | Self::SentBack { wave, .. } => *wave,
        }
    }
}

impl<'a> Progress<'a> {
    pub fn of(plan: &'a Plan, journal: &'a Journal) -> Self {
        let mut progress = Self {
            plan,
            journal,
            final_answers: final_answers(plan, journal),
            reached: Vec::new(),
            next: Next::End(Ending::Done),
        };
        progress.next = progress.follow_plan();
        progress
    }

    fn follow_plan(&mut self) -> Next {
        let mut verdict = None;
        let contested = self.contested_parts();
        for wave in self.plan.waves() {
            let is_called_for = |step: &Step| match step.when {
                When::Always => true,
                When::ConditionsSet => verdict == Some(Verdict::GoWithConditions),
                When::Contested => contested.contains(&step.part),
            };
            let steps: Vec<StepId> =
                wave.iter().filter(|(_, step)| is_called_for(step)).map(|(id, _)| *id).collect();
            if steps.is_empty() {
                continue;
            }
            self.reached.push(steps.clone());
            let unfinished: Vec<StepId> =
                steps.iter().copied().filter(|id| self.reading(*id).is_none()).collect();
            if !unfinished.is_empty() {
                return Next::Steps { wave: wave[0].1.wave, steps: unfinished };
            }
            if steps.iter().any(|id| self.reading(*id) == Some(&Reading::Readiness(Readiness::NotReady))) {
                return Next::End(Ending::NotReady);
            }
            verdict = self.sitting(&steps).map(|tally| tally.verdict()).or(verdict);
            if verdict == Some(Verdict::Stop) {
                return Next::End(Ending::Stopped);
            }
        }
        Next::End(Ending::Done)
    }

    fn contested_parts(&self) -> BTreeSet<Option<usize>> {
        let is_waived = |finding: &Raised| {
            let waiving = waiving(self.plan, self.journal, &finding.id, &finding.check, finding.severity);
            waiving.is_some_and(|waiving| waiving.is_in_force())
        };
        let contests = |answer: &&Answer| {
            let findings = answer.reading.as_findings().map_or(&[][..], |seat| &seat.findings);
            findings.iter().any(|finding| finding.severity > Severity::Note && !is_waived(finding))
        };
        self.journal.all_answers().filter(contests).map(|answer| self.plan.steps[answer.step].part).collect()
    }

    pub fn next(&self) -> &Next {
        &self.next
    }

    /// The answer that finished `step`.
    pub fn final_answer(&self, step: StepId) -> Option<&'a Answer> {
        self.final_answers[step]
    }

    /// Whether `step` has not run and never will.
    pub fn is_skipped(&self, step: StepId) -> bool {
        let is_passed = match &self.next {
            Next::Steps { wave, steps } => {
                self.plan.steps[step].wave <= *wave && steps.binary_search(&step).is_err()
            }
            Next::End(_) => true,
        };
        is_passed && self.final_answer(step).is_none()
    }

    /// The council's last word. There is none while a seat is missing or another sitting is due.
    pub fn tally(&self) -> Option<Tally> {
        match &self.next {
            Next::Steps { steps, .. } if self.plan.steps[steps[0]].when == When::ConditionsSet => None,
            _ => self.reached.iter().rev().find_map(|steps| self.sitting(steps)),
        }
    }

    /// A review has none until every seat has read every part, and what they found has been challenged.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.next {
            _ if !self.plan.is_review() => self.tally().map(|tally| tally.verdict()),
            Next::End(_) => Some(Decision::of(self.plan, self.journal).verdict()),
            Next::Steps { .. } => None,
        }
    }

    pub fn conditions(&self) -> Vec<Objection> {
        self.tally().map(|tally| tally.conditions()).unwrap_or_default()
    }

    /// The seats of the next sitting that have not voted, while there is no verdict.
    pub fn missing_seats(&self) -> Vec<&'a Role> {
        if self.tally().is_some() {
            return Vec::new();
        }
        let seats = self.plan.steps.iter().enumerate().filter(|(id, step)| {
            step.duty == Duty::Ballot && self.final_answer(*id).is_none() && !self.is_skipped(*id)
        });
        let seats: Vec<&Step> = seats.map(|(_, step)| step).collect();
        seats.iter().filter(|seat| seat.wave == seats[0].wave).map(|seat| &seat.casting.role).collect()
    }

    /// The ballots of a sitting that still lacks some.
    pub fn ballots_so_far(&self) -> Vec<Seat> {
        let open = self.reached.last().filter(|_| matches!(self.next, Next::Steps { .. }));
        open.into_iter().flatten().filter_map(|step| self.seat(*step)).collect()
    }

    /// The backlog, with every condition of the council in it even if the model's part was unusable.
    pub fn backlog(&self) -> Option<Backlog> {
        Some(self.written_backlog()?.with_conditions(&self.conditions()))
            .filter(|backlog| !backlog.epics.is_empty())
    }

    /// The model's part of it, which is empty if that was unusable.
    pub fn written_backlog(&self) -> Option<Backlog> {
        let step = self.plan.steps.iter().position(|step| step.duty == Duty::Backlog)?;
        let Reading::Backlog(written) = self.reading(step)? else { return None };
        Some(written.clone().unwrap_or_default())
    }

    /// In the order of the plan. A ballot is in none until its whole sitting has voted.
    pub fn outputs(&self) -> Vec<Output<'a>> {
        let last_word =
            self.tally().and(self.reached.iter().rposition(|steps| self.sitting(steps).is_some()));
        let mut outputs = Vec::new();
        for (place, steps) in self.reached.iter().enumerate() {
            let Step { wave, round, .. } = self.plan.steps[steps[0]];
            match self.sitting(steps) {
                Some(tally) if Some(place) == last_word => outputs.push(Output::Verdict { wave, tally }),
                Some(tally) => outputs.push(Output::SentBack { wave, round, tally }),
                None => outputs.extend(steps.iter().filter_map(|id| {
                    let step = &self.plan.steps[*id];
                    let answer = self
                        .final_answer(*id)
                        .filter(|_| !matches!(step.duty, Duty::Ballot | Duty::Triage))?;
                    Some(Output::Answer { step, answer })
                })),
            }
        }
        outputs
    }

    /// The ballots of `steps`, if they are a council in which every seat has voted.
    fn sitting(&self, steps: &[StepId]) -> Option<Tally> {
        Some(Tally { seats: steps.iter().map(|step| self.seat(*step)).collect::<Option<_>>()? })
    }

    fn seat(&self, step: StepId) -> Option<Seat> {
        let Answer { reading: Reading::Ballot(ballot), gaps, .. } = self.final_answer(step)? else {
            return None;
        };
        Some(Seat {
            casting: self.plan.steps[step].casting.clone(),
            ballot: ballot.clone(),
            gaps: gaps.clone(),
        })
    }

    fn reading(&self, step: StepId) -> Option<&'a Reading> {
        self.final_answer(step).map(|answer| &answer.reading)
    }
}

/// A step ends with its first answer that calls for no other, or with its last turn. No number of turns makes a
/// part read, so a seat of a review ends only with such an answer.
fn final_answers<'a>(plan: &Plan, journal: &'a Journal) -> Vec<Option<&'a Answer>> {
    let mut finals = vec![None; plan.steps.len()];
    let mut turns = vec![0_usize; plan.steps.len()];
    for answer in journal.all_answers() {
        turns[answer.step] += 1;
        let step = &plan.steps[answer.step];
        let is_out_of_turns = step.duty != Duty::Findings && turns[answer.step] >= step.turns.into();
        if answer.reading.is_final() || is_out_of_turns {
            finals[answer.step].get_or_insert(answer);
        }
    }
    finals
}
