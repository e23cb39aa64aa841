//! The blockers and conditions of a verdict, whether a council gave it or a review.

use super::{Closer, Closure, Resolution, Status};
use crate::{
    Role,
    council::{Seat, Tally},
    review::{Decision, Finding, Place, Severity, id_of_objection, shown_path},
    run::{Journal, Progress, Run, RunHeader},
    text::one_line,
};

/// A blocker or a condition, in the words in which it was raised.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub id: String,
    pub severity: Severity,
    pub title: String,
    pub why: String,
    pub fix: String,
    /// Empty for one on the subject as a whole, as a council's are.
    pub path: String,
    /// The words at fault, as code once found them. Empty if it never did.
    pub quote: String,
    pub quotes_removed_lines: bool,
    pub seats: Vec<Role>,
    /// The state of the subject in which a seat last raised it, if that was an earlier run's.
    pub raised_on: Option<String>,
}

/// A condition of one run, and what has become of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tracked {
    pub condition: Condition,
    /// Where its quote is in that run's subject.
    pub place: Option<Place>,
    pub status: Status,
    /// `None` while it is open, and where the board waives it.
    pub closure: Option<Closure>,
}

impl Tracked {
    /// The strictest first. There are none until there is a verdict. `later` is what later reviews have closed.
    pub fn all(header: &RunHeader, journal: &Journal, later: &[Closure]) -> Vec<Self> {
        let mut all = match Progress::of(&header.plan, journal).tally() {
            _ if header.verdict.is_none() => return Vec::new(),
            Some(tally) => of_council(&tally),
            None => Self::raised_in_review(header, journal),
        };
        for tracked in all.iter_mut().filter(|tracked| tracked.status == Status::Open) {
            if let Some(closure) =
                header.closures.iter().chain(later).find(|closure| closure.id == tracked.condition.id)
            {
                tracked.status = closure.resolution.into();
                tracked.closure = Some(closure.clone());
            }
        }
        all
    }

    /// As the review itself left them, even if it never came to a verdict.
    pub(super) fn raised_in_review(header: &RunHeader, journal: &Journal) -> Vec<Self> {
        let at = journal.all_answers().last().map_or(header.created_at, |answer| answer.finished_at);
        let track = |finding: &Finding| {
            let fixed = finding.is_fixed().then(|| Closure {
                id: finding.id.clone(),
                resolution: Resolution::Fixed,
                by: Closer::Review(header.id),
                at,
            });
            Self {
                condition: finding.into(),
                place: finding.check.place().cloned(),
                status: finding.status(),
                closure: fixed.or(finding.operators_waiver().cloned()),
            }
        };
        let decision = Decision::of(&header.plan, journal);
        decision.findings.iter().filter(|finding| finding.severity() > Severity::Note).map(track).collect()
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open
    }

    pub fn place_shown(&self) -> Option<String> {
        let path = &self.condition.path;
        self.place
            .as_ref()
            .map(|place| place.shown_in(path))
            .or((!path.is_empty()).then(|| shown_path(path).into()))
    }

    /// Its id, place and title.
    pub fn line(&self) -> String {
        let place = self.place_shown().map(|place| format!(" {place}")).unwrap_or_default();
        format!("{}{place}: {}", self.condition.id, self.condition.title)
    }
}

impl Run {
    pub fn conditions(&self) -> Vec<Tracked> {
        Tracked::all(&self.header, &self.journal, &self.later_closures)
    }
}

impl From<&Finding> for Condition {
    fn from(finding: &Finding) -> Self {
        let lead = finding.lead();
        let former = finding.carried.as_ref().map(|carried| &carried.earlier.condition);
        let (quote, quotes_removed_lines) = match (finding.check.place(), former) {
            (Some(place), _) => (place.quote.clone(), place.removed_before.is_some()),
            (None, Some(former)) => (former.quote.clone(), former.quotes_removed_lines),
            (None, None) => Default::default(),
        };
        Self {
            id: finding.id.clone(),
            severity: finding.severity(),
            title: lead.title.clone(),
            why: lead.why.clone(),
            fix: lead.fix.clone(),
            path: finding.path.clone(),
            quote,
            quotes_removed_lines,
            seats: finding.seats().into_iter().cloned().collect(),
            raised_on: former
                .filter(|_| !finding.is_raised_again())
                .and_then(|former| former.raised_on.clone()),
        }
    }
}

fn of_council(tally: &Tally) -> Vec<Tracked> {
    let blockers = tally.blocking_issues().into_iter().map(|objection| (Severity::Blocker, objection));
    let conditions = tally.conditions().into_iter().map(|objection| (Severity::Condition, objection));
    let mut all: Vec<Tracked> = Vec::new();
    for (severity, objection) in blockers.chain(conditions) {
        let id = objection.id();
        if all.iter().all(|known| known.condition.id != id) {
            let has_raised_it = |seat: &&Seat| {
                [seat.blocking_issues(), seat.conditions()]
                    .concat()
                    .iter()
                    .any(|text| id_of_objection(text) == id)
            };
            let seats =
                tally.seats.iter().filter(has_raised_it).map(|seat| seat.casting.role.clone()).collect();
            let condition = Condition {
                id,
                severity,
                title: one_line(&objection.text),
                why: String::new(),
                fix: String::new(),
                path: String::new(),
                quote: String::new(),
                quotes_removed_lines: false,
                seats,
                raised_on: None,
            };
            all.push(Tracked { condition, place: None, status: Status::Open, closure: None });
        }
    }
    all
}
