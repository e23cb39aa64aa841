//! From the journal to the verdict: findings are pooled, ruled on and lowered, and the strictest wins.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use super::{Challenge, Check, Raised, Room, Ruling, SeatAnswer, Severity};
use crate::{
    Role,
    council::Verdict,
    run::{Journal, Plan, Reading, StepId},
};

/// A finding in fewer tokens cannot be ruled on. One that is left out stands.
const LEAST_FINDING_TOKENS: usize = 100;

/// What one seat said of a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    pub seat: Role,
    pub severity: Severity,
    pub title: String,
    pub why: String,
    pub fix: String,
}

/// All that was raised under one id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub id: String,
    pub path: String,
    pub check: Check,
    /// The strictest first. Never empty.
    pub statements: Vec<Statement>,
    /// `None` unless a challenger had it before them, and answered.
    pub ruling: Option<Ruling>,
    /// The ids of those that were merged into it.
    pub duplicates: Vec<String>,
    /// The parts of the subject for which it was raised above a note.
    parts: BTreeSet<usize>,
}

/// Why a finding counts one level less than it was raised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lowering {
    QuoteNotFound,
    Refuted,
}

impl Finding {
    pub fn lead(&self) -> &Statement {
        &self.statements[0]
    }

    pub fn raised_as(&self) -> Severity {
        self.lead().severity
    }

    pub fn lowering(&self) -> Option<Lowering> {
        if self.check.is_not_found() {
            Some(Lowering::QuoteNotFound)
        } else {
            self.is_refuted().then_some(Lowering::Refuted)
        }
    }

    fn is_refuted(&self) -> bool {
        matches!(self.ruling, Some(Ruling { challenge: Challenge::Refuted { .. }, .. }))
    }

    /// It drops once at most, so a blocker is never less than a condition.
    pub fn severity(&self) -> Severity {
        if self.lowering().is_some() { self.raised_as().lowered() } else { self.raised_as() }
    }

    pub fn seats(&self) -> Vec<&Role> {
        let mut seats = Vec::new();
        for statement in &self.statements {
            seats.extend((!seats.contains(&&statement.seat)).then_some(&statement.seat));
        }
        seats
    }

    fn new(Raised { id, severity, title, why, fix, path, check }: Raised, seat: &Role, part: usize) -> Self {
        Self {
            id,
            path,
            check,
            statements: vec![Statement { seat: seat.clone(), severity, title, why, fix }],
            ruling: None,
            duplicates: Vec::new(),
            parts: (severity > Severity::Note).then_some(part).into_iter().collect(),
        }
    }

    fn absorb(&mut self, other: Self) {
        if self.check.is_not_found() {
            self.check = other.check;
        }
        self.parts.extend(other.parts);
        for statement in other.statements {
            let is_repeat =
                |known: &&mut Statement| known.seat == statement.seat && known.title == statement.title;
            match self.statements.iter_mut().find(is_repeat) {
                Some(known) => {
                    *known = Statement { severity: known.severity.max(statement.severity), ..statement }
                }
                None => self.statements.push(statement),
            }
        }
        self.statements.sort_by_key(|statement| Reverse(statement.severity));
    }
}

/// What the seats have raised so far, merged by id, in the order of the plan.
fn pool(plan: &Plan, journal: &Journal) -> Vec<Finding> {
    let mut turns: BTreeMap<StepId, Vec<&SeatAnswer>> = BTreeMap::new();
    for answer in journal.all_answers() {
        if let Some(seat) = answer.reading.as_findings() {
            turns.entry(answer.step).or_default().push(seat);
        }
    }
    let mut findings: Vec<Finding> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for (step, turns) in turns {
        let step = &plan.steps[step];
        for raised in SeatAnswer::standing(&turns) {
            let finding = Finding::new(raised, &step.casting.role, step.part.unwrap_or_default());
            match *places.entry(finding.id.clone()).or_insert(findings.len()) {
                place if place < findings.len() => findings[place].absorb(finding),
                _ => findings.push(finding),
            }
        }
    }
    findings
}

/// The blockers and conditions that go before the challenger of `part`: the strictest first, as many as there is room for.
pub(crate) fn docket(plan: &Plan, journal: &Journal, part: usize, room: Room) -> Vec<Finding> {
    let mut docket = pool(plan, journal);
    docket.retain(|finding| finding.parts.contains(&part));
    docket.sort_by_key(|finding| Reverse(finding.raised_as()));
    docket.truncate((room.follow_up / LEAST_FINDING_TOKENS).max(1));
    docket
}

/// The findings as they stand. They are the last word only once every step of the plan has finished.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// The strictest first, and then by place.
    pub findings: Vec<Finding>,
}

impl Decision {
    pub fn of(plan: &Plan, journal: &Journal) -> Self {
        let mut findings = pool(plan, journal);
        let places: HashMap<String, usize> =
            findings.iter().enumerate().map(|(place, finding)| (finding.id.clone(), place)).collect();
        let rulings = journal.all_answers().filter_map(|answer| match &answer.reading {
            Reading::Rulings(rulings) => rulings.as_ref(),
            _ => None,
        });
        for ruling in rulings.flatten() {
            let Some(finding) = places.get(&ruling.id).map(|place| &mut findings[*place]) else { continue };
            // The challengers of two parts may both rule on it.
            let is_open =
                finding.ruling.as_ref().is_none_or(|earlier| earlier.challenge == Challenge::Silent);
            if is_open || ruling.challenge == Challenge::Upheld {
                finding.ruling = Some(ruling.clone());
            }
        }
        let mut findings = merge_duplicates(findings, &places);
        let line = |finding: &Finding| finding.check.place().map(|place| place.line);
        findings
            .sort_by_cached_key(|finding| (Reverse(finding.severity()), finding.path.clone(), line(finding)));
        Self { findings }
    }

    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.severity().verdict()).max().unwrap_or(Verdict::Go)
    }

    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity() == severity)
    }
}

fn merge_duplicates(findings: Vec<Finding>, places: &HashMap<String, usize>) -> Vec<Finding> {
    let originals = findings.iter().enumerate().filter_map(|(place, finding)| match &finding.ruling {
        Some(Ruling { challenge: Challenge::Duplicate { of }, .. }) => Some((place, *places.get(of)?)),
        _ => None,
    });
    let pairs: Vec<(usize, usize)> = originals.collect();
    let mut merged_into: Vec<usize> = (0..findings.len()).collect();
    let mut findings: Vec<Option<Finding>> = findings.into_iter().map(Some).collect();
    for pair in pairs {
        let [mut copy, mut original] = [pair.0, pair.1].map(|mut place| {
            while merged_into[place] != place {
                place = merged_into[place];
            }
            place
        });
        let (Some(said_copy), Some(said_original)) = (&findings[copy], &findings[original]) else { continue };
        // A refutation answers the claims that were under its id, and no others.
        if said_copy.is_refuted() || said_original.is_refuted() {
            continue;
        }
        // Calling a real quote the copy of an invented one is no evidence against it.
        if footing(said_copy) > footing(said_original) {
            (copy, original) = (original, copy);
        }
        if let Some(mut absorbed) = findings[copy].take_if(|_| copy != original)
            && let Some(survivor) = &mut findings[original]
        {
            merged_into[copy] = original;
            survivor.duplicates.push(absorbed.id.clone());
            survivor.duplicates.append(&mut absorbed.duplicates);
            survivor.absorb(absorbed);
        }
    }
    findings.into_iter().flatten().collect()
}

/// How much a finding has to show for itself.
fn footing(finding: &Finding) -> u8 {
    match finding.check {
        Check::NotFound(_) => 0,
        Check::Omission => 1,
        Check::Quoted(_) => 2,
    }
}
