//! One turn of a seat: its quotes are checked, its look-ups served, and it is decided whether it answers again.

use super::{
    Check, Flaw, Part, Raised, Recheck, Served, Since,
    finding::{id_of_title, plain_words},
    lookup, recheck,
    reply::{Claim, SeatReply},
    sources::Sources,
};
use crate::board::{Citation, Standard};

/// How often a seat may answer again for its look-ups.
pub const LOOKUP_TURNS: usize = 2;
/// The first, those after look-ups, one after a quote that was not found, and one after a reply that could not be read.
pub(super) const TURNS: u8 = LOOKUP_TURNS as u8 + 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeatAnswer {
    pub summary: String,
    pub findings: Vec<Raised>,
    pub flaw: Option<Flaw>,
    pub served: Vec<Served>,
    /// What it said of the findings that the review follows up.
    pub earlier: Vec<Recheck>,
    /// Whether the seat is done with its part.
    pub is_last: bool,
}

impl SeatAnswer {
    /// `earlier` are the step's turns before this one, and `lookup_tokens` the room for this turn's look-ups.
    pub(super) fn check(
        reply: SeatReply,
        earlier: &[&Self],
        part: &Part,
        sources: &mut Sources<'_>,
        standards: &[&Standard],
        since: Option<&Since>,
        lookup_tokens: usize,
    ) -> Self {
        let SeatReply { summary, claims, lookups, earlier: mut fix_claims, flaw } = reply;
        // Like a finding, an objection counts even in a reply that is no answer.
        fix_claims.retain(|claim| flaw.is_none() || !claim.is_fixed);
        let rechecks =
            since.map(|since| recheck::check(&fix_claims, since, part, sources)).unwrap_or_default();
        let findings: Vec<Raised> =
            claims.into_iter().map(|claim| raise(claim, part, sources, standards)).collect();
        let may_look_up = flaw.is_none() && Self::lookup_turns_left(earlier) > 0;
        let served = if may_look_up { lookup::serve(&lookups, sources, lookup_tokens) } else { Vec::new() };

        // A turn that was followed by another with nothing wrong and nothing served was followed for its quotes.
        let was_for_quotes = |answer: &&Self| answer.flaw.is_none() && answer.served.is_empty();
        let was_asked_for = |finding: &Raised| {
            let before = earlier.iter().flat_map(|answer| &answer.findings);
            before.filter(|before| before.check.is_not_found()).any(|before| finding.repeats(before))
        };
        let needs_quote =
            findings.iter().any(|finding| finding.check.is_not_found() && !was_asked_for(finding));
        let is_last =
            flaw.is_none() && served.is_empty() && (!needs_quote || earlier.iter().any(was_for_quotes));
        Self { summary, findings, flaw, served, earlier: rechecks, is_last }
    }

    /// For a reader who is served nothing, and is not asked again for a quote.
    pub(super) fn only(reply: SeatReply, part: &Part, sources: &mut Sources<'_>) -> Self {
        let SeatReply { summary, claims, flaw, .. } = reply;
        let findings = claims.into_iter().map(|claim| raise(claim, part, sources, &[])).collect();
        Self { summary, findings, flaw, served: Vec::new(), earlier: Vec::new(), is_last: flaw.is_none() }
    }

    pub fn lookup_turns_left(turns: &[&Self]) -> usize {
        LOOKUP_TURNS.saturating_sub(turns.iter().filter(|answer| !answer.served.is_empty()).count())
    }

    /// Why this ends the seat's tries with no answer: it is the second that cannot be read.
    pub(crate) fn fatal_flaw(&self, earlier: &[&Self]) -> Option<Flaw> {
        self.flaw.filter(|_| earlier.iter().any(|answer| answer.flaw.is_some()))
    }

    /// The findings of all `turns`. One whose quote was not found gives way to its next telling, and passes on its severity.
    pub fn standing(turns: &[&Self]) -> Vec<Raised> {
        let mut standing: Vec<Raised> = Vec::new();
        for turn in turns {
            let mut told = turn.findings.clone();
            standing.retain(|before| {
                let mut retold =
                    told.iter_mut().filter(|finding| before.check.is_not_found() && finding.repeats(before));
                retold
                    .next()
                    .map(|finding| {
                        finding.severity = finding.severity.max(before.severity);
                        finding.standard = finding.standard.take().or(before.standard.clone());
                    })
                    .is_none()
            });
            // Nor does a slip in repeating a quote undo its having been found.
            told.retain(|finding| {
                let is_told =
                    |before: &Raised| finding.repeats(before) && before.severity >= finding.severity;
                !finding.check.is_not_found() || !standing.iter().any(is_told)
            });
            standing.extend(told);
        }
        standing
    }
}

impl Raised {
    fn repeats(&self, other: &Self) -> bool {
        let is_same = |a: &str, b: &str| !a.is_empty() && (a == b || plain_words(a) == plain_words(b));
        is_same(&self.title, &other.title) || is_same(&self.why, &other.why)
    }
}

fn raise(claim: Claim, part: &Part, sources: &mut Sources<'_>, standards: &[&Standard]) -> Raised {
    let Claim { severity, title, why, fix, path, quote, standard } = claim;
    let found = if quote.is_empty() { None } else { sources.find(&path, &quote, part, false) };
    let (id, path, check) = match found {
        Some((path, found)) => (found.id, path, Check::Quoted(found.place)),
        None => {
            let path = sources.resolve(&path);
            let check = if quote.is_empty() { Check::Omission } else { Check::NotFound(quote) };
            (id_of_title(&path, &title), path, check)
        }
    };
    Raised { id, severity, title, why, fix, path, check, standard: Citation::find(&standard, standards) }
}
