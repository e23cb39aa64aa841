//! A reply to a step of a review, from its text to the reading that is journaled.

use std::collections::BTreeSet;

use squad_ports::Finish;

use super::{
    Part, Piece, Pinned, Ruling, SeatAnswer, Since, Subject, challenge, docket,
    reply::{RulingClaim, SeatReply, read_rulings},
    sources::{Fetched, Sources},
};
use crate::{
    Cast,
    eval::Arm,
    run::{Duty, Reading, Run, StepId},
};

pub(super) enum Turn {
    Seat(SeatReply),
    Challenge(Option<Vec<RulingClaim>>),
}

/// `reply` read as a seat's first answer on all of `subject`, and as the challenger's with nothing before them.
pub fn check_reply(subject: &Subject, reply: &str) -> (SeatAnswer, Option<Vec<Ruling>>) {
    const LOOKUP_TOKENS: usize = 1_000;
    let pieces =
        subject.files.iter().enumerate().map(|(file, it)| Piece { file, start: 0, end: it.text.len() });
    let part = Part { pieces: pieces.collect() };
    let fetched = Fetched::default();
    let mut sources = Sources::new(subject, &fetched);
    let seat = SeatReply::read(reply, Finish::Complete);
    let answer = SeatAnswer::check(seat, &[], &part, &mut sources, &[], None, LOOKUP_TOKENS);
    let rulings = read_rulings(reply, Finish::Complete);
    (answer, rulings.map(|claims| challenge::check(&claims, &[], &part, &mut sources)))
}

impl Turn {
    pub(super) fn read(duty: Duty, text: &str, finish: Finish) -> Self {
        if duty == Duty::Challenge {
            Self::Challenge(read_rulings(text, finish))
        } else {
            Self::Seat(SeatReply::read(text, finish))
        }
    }

    /// The texts for which the base must be searched.
    pub(super) fn searches(&self) -> BTreeSet<&str> {
        let Self::Seat(reply) = self else { return BTreeSet::new() };
        reply.lookups.iter().map(|lookup| lookup.search.as_str()).filter(|text| !text.is_empty()).collect()
    }

    /// The files that were asked for whole, and are not there.
    pub(super) fn missed_paths(&self, subject: &Subject, fetched: &Fetched) -> Vec<&str> {
        let Self::Seat(reply) = self else { return Vec::new() };
        let sources = Sources::new(subject, fetched);
        let paths =
            reply.lookups.iter().filter(|lookup| lookup.search.is_empty()).map(|lookup| &*lookup.path);
        paths.filter(|path| sources.lines(&sources.resolve(path)).is_empty()).collect()
    }

    /// The files that must be read from the base, once it is searched.
    pub(super) fn base_paths(
        &self,
        subject: &Subject,
        since: Option<&Since>,
        fetched: &Fetched,
    ) -> Vec<String> {
        let mut paths = BTreeSet::new();
        match self {
            Self::Seat(reply) => {
                paths.extend(reply.claims.iter().flat_map(|claim| subject.base_paths(&claim.path)));
                for claim in &reply.earlier {
                    let Some(earlier) = since.and_then(|since| since.finding(&claim.id)) else { continue };
                    paths.extend(
                        [&claim.path, &earlier.condition.path]
                            .into_iter()
                            .flat_map(|path| subject.base_paths(path)),
                    );
                }
                for lookup in &reply.lookups {
                    let holders = fetched.holders.get(&lookup.search).map_or(&[][..], Vec::as_slice);
                    paths.extend(lookup.base_paths(subject, holders));
                }
            }
            Self::Challenge(claims) => {
                paths.extend(claims.iter().flatten().flat_map(|claim| subject.base_paths(&claim.path)));
            }
        }
        paths.into_iter().collect()
    }

    pub(super) fn check(
        self,
        run: &Run,
        pinned: &Pinned,
        step: StepId,
        cast: &Cast,
        fetched: &Fetched,
    ) -> Reading {
        let index = run.step(step).part.unwrap_or_default();
        let part = &pinned.parts[index];
        let mut sources = Sources::new(&pinned.subject, fetched);
        match self {
            Self::Seat(reply) if Arm::of(&run.header) == Some(Arm::Baseline) => {
                Reading::Findings(SeatAnswer::only(reply, part, &mut sources))
            }
            Self::Seat(reply) => {
                let earlier = run.journal.seat_answers(step);
                Reading::Findings(SeatAnswer::check(
                    reply,
                    &earlier,
                    part,
                    &mut sources,
                    &run.standards(run.step(step), cast),
                    run.header.plan.since.as_deref(),
                    pinned.room.lookups(),
                ))
            }
            Self::Challenge(claims) => {
                let docket = docket(&run.header.plan, &run.journal, index, pinned.room);
                Reading::Rulings(claims.map(|claims| challenge::check(&claims, &docket, part, &mut sources)))
            }
        }
    }
}
