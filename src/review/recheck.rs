//! Whether an earlier finding is fixed. It is only if a seat says so with evidence, and no seat says otherwise.

use std::collections::BTreeMap;

use super::{
    Earlier, Part, Place, Since, Whereabouts,
    quote::{Found, squeeze},
    reply::FixClaim,
    sources::Sources,
};
use crate::{
    Role,
    run::{Duty, Journal, Plan},
};

/// A bracket or a short word is found in any file.
const LEAST_EVIDENCE_LETTERS: usize = 4;

/// What one seat said of an earlier finding, once code has looked for its evidence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recheck {
    pub id: String,
    pub result: Rechecked,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rechecked {
    NotFixed,
    /// Said to be fixed, with nothing to show for it.
    Unproven,
    /// With a quote that is in the text as it now stands.
    Mended {
        path: String,
        place: Place,
    },
    /// With no quote, since the words at fault are gone.
    Gone,
}

/// A finding that came from an earlier run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Carried {
    pub earlier: Earlier,
    pub follow_up: FollowUp,
}

/// What the seats together made of it. All but the last leave it open.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FollowUp {
    Silence,
    RaisedAgain,
    NotFixed(Role),
    Unproven(Role),
    /// `evidence` is a path and a place, unless the words at fault are gone.
    Fixed {
        seat: Role,
        evidence: Option<(String, Place)>,
    },
}

pub(super) fn check(
    claims: &[FixClaim],
    since: &Since,
    part: &Part,
    sources: &mut Sources<'_>,
) -> Vec<Recheck> {
    let mut recheck = |claim: &FixClaim| {
        let earlier = since.finding(&claim.id)?;
        let path = if claim.path.is_empty() { &earlier.condition.path } else { &claim.path };
        let result = match claim.quote.as_str() {
            _ if claims.iter().any(|other| other.id == claim.id && !other.is_fixed) => Rechecked::NotFixed,
            _ if earlier.is_unchanged => Rechecked::Unproven,
            "" if earlier.whereabouts == Whereabouts::Gone => Rechecked::Gone,
            quote => match sources.find(path, quote, part, true) {
                Some((path, found)) if is_evidence(earlier, &path, &found) => {
                    Rechecked::Mended { path, place: found.place }
                }
                _ => Rechecked::Unproven,
            },
        };
        Some(Recheck { id: earlier.condition.id.clone(), result })
    };
    claims.iter().filter_map(&mut recheck).collect()
}

/// The fault itself, standing as it stood, shows no fix.
fn is_evidence(earlier: &Earlier, path: &str, found: &Found) -> bool {
    let Earlier { condition, whereabouts, .. } = earlier;
    let is_the_fault = match whereabouts {
        Whereabouts::Stands(fault) if fault.removed_before.is_none() && path == condition.path => {
            let is_within = fault.line <= found.place.line && found.place.end_line <= fault.end_line;
            is_within
                && (found.id == condition.id || squeeze(&fault.quote).contains(&squeeze(&found.place.quote)))
        }
        _ => false,
    };
    let old_lines = Vec::from_iter(condition.quote.lines().map(squeeze));
    let is_old = !condition.quotes_removed_lines
        && found.place.excerpt.lines().all(|line| old_lines.contains(&squeeze(line)));
    !is_the_fault
        && !is_old
        && found.place.quote.matches(char::is_alphanumeric).count() >= LEAST_EVIDENCE_LETTERS
}

/// What the seats said of the earlier finding `id`, which none has raised again. Each seat's last word counts.
pub(super) fn follow_up(id: &str, plan: &Plan, journal: &Journal) -> FollowUp {
    let mut last_words = BTreeMap::new();
    let mut finished = 0;
    for answer in journal.all_answers() {
        let Some(seat) = answer.reading.as_findings() else { continue };
        finished += usize::from(seat.is_last);
        last_words
            .extend(seat.earlier.iter().filter(|said| said.id == id).map(|said| (answer.step, &said.result)));
    }
    // A seat that has yet to answer may raise it again.
    let has_every_seat = finished >= plan.steps.iter().filter(|step| step.duty == Duty::Findings).count();
    let mut follow_up = FollowUp::Silence;
    for (step, result) in last_words {
        let seat = plan.steps[step].casting.role.clone();
        follow_up = match (result, &follow_up) {
            (Rechecked::NotFixed, _) => return FollowUp::NotFixed(seat),
            (Rechecked::Unproven, FollowUp::Silence) => FollowUp::Unproven(seat),
            (_, FollowUp::Fixed { evidence: Some(_), .. }) => continue,
            (Rechecked::Mended { path, place }, _) if has_every_seat => {
                FollowUp::Fixed { seat, evidence: Some((path.clone(), place.clone())) }
            }
            (Rechecked::Gone, _) if has_every_seat => FollowUp::Fixed { seat, evidence: None },
            _ => continue,
        };
    }
    follow_up
}
