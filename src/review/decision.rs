//! From the journal to the verdict: findings are pooled, ruled on and lowered, and the strictest wins.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use super::{
    Carried, Challenge, Check, Earlier, FollowUp, Place, Raised, Room, Ruling, SeatAnswer, Severity,
    Whereabouts, recheck,
};
use crate::{
    Role,
    board::{Citation, Waiver},
    council::Verdict,
    decision::{Closure, Condition, Status},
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
    /// Present if an earlier run left it open.
    pub carried: Option<Carried>,
    /// The parts of the subject for which it was raised above a note.
    parts: BTreeSet<usize>,
}

/// What a waiver of a finding comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Waiving {
    Holds(Waiver),
    Ended(Waiver),
    /// By an operator, in the run that this one follows up.
    Granted(Closure),
}

impl Waiving {
    pub(crate) fn is_in_force(&self) -> bool {
        !matches!(self, Self::Ended(_))
    }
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
        self.lead().severity.max(self.floor())
    }

    /// What an earlier run left open is never lowered: it is fixed, waived, or counts as it did.
    fn floor(&self) -> Severity {
        self.carried.as_ref().map_or(Severity::Note, |carried| carried.earlier.condition.severity)
    }

    /// The first rule that a seat cited for it.
    pub fn standard(&self) -> Option<&Citation> {
        self.statements.iter().find_map(|statement| statement.standard.as_ref())
    }

    /// As the review left it. Only one that is open counts.
    pub fn status(&self) -> Status {
        match &self.waiving {
            _ if self.is_fixed() => Status::Fixed,
            Some(waiving) if waiving.is_in_force() => Status::Waived,
            _ => Status::Open,
        }
    }

    pub fn is_open(&self) -> bool {
        self.status() == Status::Open
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.carried, Some(Carried { follow_up: FollowUp::Fixed { .. }, .. }))
    }

    pub fn is_raised_again(&self) -> bool {
        matches!(self.carried, Some(Carried { follow_up: FollowUp::RaisedAgain, .. }))
    }

    pub fn operators_waiver(&self) -> Option<&Closure> {
        if let Some(Waiving::Granted(closure)) = &self.waiving { Some(closure) } else { None }
    }

    /// The path and the words on which its refutation or its fix rests.
    pub fn evidence(&self) -> Option<(&str, &Place)> {
        match (self.ruling.as_ref().map(|ruling| &ruling.challenge), &self.carried) {
            (Some(Challenge::Refuted { path, place }), _)
            | (_, Some(Carried { follow_up: FollowUp::Fixed { evidence: Some((path, place)), .. }, .. })) => {
                Some((path, place))
            }
            _ => None,
        }
    }

    pub fn lowering(&self) -> Option<Lowering> {
        if self.check.is_not_found() {
            Some(Lowering::QuoteNotFound)
        } else {
            self.is_refuted().then_some(Lowering::Refuted)
        }
    }

    pub(crate) fn is_refuted(&self) -> bool {
        matches!(self.ruling, Some(Ruling { challenge: Challenge::Refuted { .. }, .. }))
    }

    /// It drops once at most, so a blocker is never less than a condition.
    pub fn severity(&self) -> Severity {
        if self.lowering().is_some() {
            self.raised_as().lowered().max(self.floor())
        } else {
            self.raised_as()
        }
    }

    /// What it would count as if `seat` had sat alone, with no challenger. `None` if they did not raise it.
    pub(crate) fn severity_from(&self, seat: &Role) -> Option<Severity> {
        let raised_as = self.statements.iter().find(|statement| statement.seat == *seat)?.severity;
        Some(if self.check.is_not_found() { raised_as.lowered() } else { raised_as })
    }

    pub fn seats(&self) -> Vec<&Role> {
        let mut seats = Vec::new();
        let earlier = self.carried.iter().flat_map(|carried| &carried.earlier.condition.seats);
        for seat in self.statements.iter().map(|statement| &statement.seat).chain(earlier) {
            seats.extend((!seats.contains(&seat)).then_some(seat));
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
            carried: None,
            ruling: None,
            duplicates: Vec::new(),
            parts: (severity > Severity::Note).then_some(part).into_iter().collect(),
        }
    }

    /// An earlier finding that no seat has raised again.
    fn carry(earlier: &Earlier, plan: &Plan, journal: &Journal) -> Self {
        let Condition { id, severity, title, why, fix, path, quote, seats, .. } = earlier.condition.clone();
        let check = match &earlier.whereabouts {
            Whereabouts::Stands(place) => Check::Quoted(place.clone()),
            _ if quote.is_empty() => Check::Omission,
            _ => Check::NotFound(quote),
        };
        let seat = seats.first().cloned().unwrap_or_else(|| Role::new("earlier review"));
        Self {
            waiving: waiving(plan, journal, &id, &check, severity),
            carried: Some(Carried {
                earlier: earlier.clone(),
                follow_up: recheck::follow_up(&id, plan, journal),
            }),
            ..Self::new(Raised { id, severity, title, why, fix, path, check, standard: None }, &seat, 0)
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
        for mut raised in SeatAnswer::standing(&turns) {
            // One that is followed up keeps its id, wherever its words have moved.
            if let Some(earlier) = plan.since.as_ref().and_then(|since| since.finding(&raised.id)) {
                raised.id.clone_from(&earlier.condition.id);
            }
            let finding = Finding::new(raised, &step.casting.role, step.part.unwrap_or_default());
            match *places.entry(finding.id.clone()).or_insert(findings.len()) {
                place if place < findings.len() => findings[place].absorb(finding),
                _ => findings.push(finding),
            }
        }
    }
    for finding in &mut findings {
        let earlier = plan.since.as_ref().and_then(|since| since.finding(&finding.id)).cloned();
        finding.carried = earlier.map(|earlier| Carried { earlier, follow_up: FollowUp::RaisedAgain });
        finding.waiving = waiving(plan, journal, &finding.id, &finding.check, finding.raised_as());
    }
    findings
}

/// An operator's waiver covers no more than they were shown, so it ends if the finding is raised higher.
pub(crate) fn waiving(
    plan: &Plan,
    journal: &Journal,
    id: &str,
    check: &Check,
    severity: Severity,
) -> Option<Waiving> {
    let earlier = plan.since.as_ref().and_then(|since| since.finding(id));
    let granted =
        earlier.filter(|earlier| severity <= earlier.condition.severity).and_then(|it| it.waiver.clone());
    let of_board = plan.waiver(id).cloned().map(|waiver| {
        if journal.is_within(&waiver) { Waiving::Holds(waiver) } else { Waiving::Ended(waiver) }
    });
    granted.map(Waiving::Granted).or(of_board).filter(|_| check.may_be_waived())
}

/// The blockers and conditions that go before the challenger of `part`: the strictest first, as many as there is room for.
pub(crate) fn docket(plan: &Plan, journal: &Journal, part: usize, room: Room) -> Vec<Finding> {
    let mut docket = pool(plan, journal);
    docket.retain(|finding| finding.parts.contains(&part) && finding.is_open());
    docket.sort_by_key(|finding| Reverse(finding.raised_as()));
    docket.truncate((room.follow_up / LEAST_FINDING_TOKENS).max(1));
    docket
}

/// The findings as they stand. They are the last word only once every step of the plan has finished.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// The strictest first and then by place, with those that are waived or fixed last.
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
        let earlier = plan.since.iter().flat_map(|since| &since.findings);
        let not_raised_again = earlier.filter(|earlier| !places.contains_key(&earlier.condition.id));
        findings.extend(not_raised_again.map(|earlier| Finding::carry(earlier, plan, journal)));
        let line = |finding: &Finding| finding.check.place().map(|place| place.line);
        findings.sort_by_cached_key(|finding| {
            (
                finding.is_fixed(),
                !finding.is_open(),
                Reverse(finding.severity()),
                finding.path.clone(),
                line(finding),
            )
        });
        Self { findings }
    }

    /// What the seats raised, in the order of the plan.
    pub(crate) fn before_challenge(plan: &Plan, journal: &Journal) -> Self {
        Self { findings: pool(plan, journal) }
    }

    pub fn verdict(&self) -> Verdict {
        self.open().map(|finding| finding.severity().verdict()).max().unwrap_or(Verdict::Go)
    }

    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open())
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
        if [said_copy, said_original].iter().any(|finding| finding.is_refuted() || !finding.is_open()) {
            continue;
        }
        // Calling a real quote the copy of an invented one is no evidence against it.
        let standing = |finding: &Finding| (footing(finding), finding.carried.is_some());
        if standing(said_copy) > standing(said_original) {
            (copy, original) = (original, copy);
        }
        // One that is followed up keeps its id until it is closed.
        if findings[copy].as_ref().is_some_and(|finding| finding.carried.is_some()) {
            continue;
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
