//! From the journal to the verdict: findings are pooled, ruled on and lowered, and the strictest wins.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use super::{Challenge, Check, Raised, Room, Ruling, SeatAnswer, Severity};
use crate::{
    Role,
    board::{Citation, Waiver},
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
    pub standard: Option<Citation>,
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
    pub waiving: Option<Waiving>,
    /// The parts of the subject for which it was raised above a note.
    parts: BTreeSet<usize>,
}

/// What the board's waiver of a finding comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Waiving {
    Holds(Waiver),
    Ended(Waiver),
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

    /// The first rule that a seat cited for it.
    pub fn standard(&self) -> Option<&Citation> {
        self.statements.iter().find_map(|statement| statement.standard.as_ref())
    }

    /// A finding that has one does not count.
    pub fn waiver(&self) -> Option<&Waiver> {
        if let Some(Waiving::Holds(waiver)) = &self.waiving { Some(waiver) } else { None }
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

    fn new(
        Raised { id, severity, title, why, fix, path, check, standard }: Raised,
        seat: &Role,
        part: usize,
    ) -> Self {
        Self {
            id,
            path,
            check,
            statements: vec![Statement { seat: seat.clone(), severity, title, why, fix, standard }],
            waiving: None,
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
                    *known = Statement {
                        severity: known.severity.max(statement.severity),
                        standard: statement.standard.or(known.standard.take()),
                        ..statement
                    }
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
    for finding in findings.iter_mut().filter(|finding| finding.check.may_be_waived()) {
        finding.waiving = plan.waiver(&finding.id).cloned().map(|waiver| {
            if journal.is_within(&waiver) { Waiving::Holds(waiver) } else { Waiving::Ended(waiver) }
        });
    }
    findings
}

/// The blockers and conditions that go before the challenger of `part`: the strictest first, as many as there is room for.
pub(crate) fn docket(plan: &Plan, journal: &Journal, part: usize, room: Room) -> Vec<Finding> {
    let mut docket = pool(plan, journal);
    docket.retain(|finding| finding.parts.contains(&part) && finding.waiver().is_none());
    docket.sort_by_key(|finding| Reverse(finding.raised_as()));
    docket.truncate((room.follow_up / LEAST_FINDING_TOKENS).max(1));
    docket
}

/// The findings as they stand. They are the last word only once every step of the plan has finished.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// The strictest first and then by place, with those that are waived last.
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
        findings.sort_by_cached_key(|finding| {
            (finding.waiver().is_some(), Reverse(finding.severity()), finding.path.clone(), line(finding))
        });
        Self { findings }
    }

    pub fn verdict(&self) -> Verdict {
        self.open().map(|finding| finding.severity().verdict()).max().unwrap_or(Verdict::Go)
    }

    /// Those that are not waived.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.waiver().is_none())
    }

    /// Of those that are open.
    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.open().filter(move |finding| finding.severity() == severity)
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
        // A refutation or a waiver answers the claims that were under its id, and no others.
        if [said_copy, said_original].iter().any(|finding| finding.is_refuted() || finding.waiver().is_some())
        {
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
