//! Who reads which part, and how a model's window is shared out.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Part, Pinned, Since, Subject, lockfile::is_lockfile, parts::split, seat, seating::Seating, shown_path,
};
use crate::{
    Cast, Casting, Error, ModelSpec, Policy, Role,
    board::{self, Seats},
    budget::tokens::room_for,
    prompt::review::frame_tokens,
    run::{Duty, Plan, Run, Step, When},
    text::first_few,
};

/// Of one seat reading one part. With all their turns, so many fit a journal's keys.
const MAX_READINGS: usize = 1_000;
/// With less for the subject, a seat would judge a few lines at a time.
const LEAST_TOKENS: usize = 500;
const MOST_FOLLOW_UP_TOKENS: usize = 24_000;
const MOST_OVERVIEW_TOKENS: usize = 1_500;

/// In tokens, what a call has beside its instructions and its part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Room {
    /// For the list of the subject's other files.
    pub overview: usize,
    /// For look-ups and earlier findings.
    pub follow_up: usize,
}

impl Room {
    /// For the look-ups of one turn. The last third is for findings.
    pub(crate) fn lookups(self) -> usize {
        self.follow_up / 3
    }
}

pub(super) struct Planning<'a> {
    pub seating: Seating<'a>,
    pub since: Option<&'a Arc<Since>>,
    pub policy: &'a Policy,
}

/// The plan of a subject that is pinned and split already, under another board.
pub(crate) fn replan(run: &Run, pinned: &Pinned, cast: &Cast, policy: &Policy) -> Result<Plan, Error> {
    let (brief, options) = (&run.brief, &run.header.options);
    let seating = Seating { subject: &pinned.subject, tracked_paths: &[], brief, chosen: &[], options, cast };
    let planning = Planning { seating, since: run.header.plan.since.as_ref(), policy };
    planning.steps(planning.seating.seats()?, &pinned.parts, &pinned.board_changes)
}

impl Pinned {
    /// The room that a seat's call needs beside its instructions and its answer, for the largest part.
    pub(crate) fn tokens_beside_frame(&self) -> usize {
        let largest =
            self.parts.iter().map(|part| room_for(&part.text(&self.subject))).max().unwrap_or_default();
        largest + self.room.overview + self.room.follow_up
    }
}

impl Planning<'_> {
    pub(super) fn plan(&self) -> Result<(Plan, Pinned), Error> {
        let Seating { subject, cast, .. } = self.seating;
        let seats = self.seating.seats()?;
        let (free, _) = self.tightest_window(&seats.taken)?;
        let overview = (free / 12).min(MOST_OVERVIEW_TOKENS);
        let for_part = free - overview - (free / 4).min(MOST_FOLLOW_UP_TOKENS);
        let (lockfiles, others): (Vec<_>, Vec<_>) =
            (0..subject.files.len()).partition(|file| is_read_alone(subject, *file, &seats.taken));
        let parts = [others, lockfiles].map(|files| split(subject, &files, for_part, MAX_READINGS)).concat();
        let largest = parts.iter().map(|(_, tokens)| *tokens).max().unwrap_or_default();
        let follow_up = (free - overview).saturating_sub(largest).min(MOST_FOLLOW_UP_TOKENS);
        let parts: Vec<Part> = parts.into_iter().map(|(part, _)| part).collect();

        let board_changes = subject.edits_to(&cast.board);
        let plan = self.steps(seats, &parts, &board_changes)?;
        let room = Room { overview, follow_up };
        let subject = subject.clone();
        Ok((plan, Pinned { subject, parts, room, personas: BTreeMap::new(), standards: None, board_changes }))
    }

    fn steps(&self, seats: Seats<'_>, parts: &[Part], board_changes: &[String]) -> Result<Plan, Error> {
        let Seating { subject, cast, options, .. } = self.seating;
        let Seats { taken: seats, reasons, .. } = seats;
        let mut plan =
            Plan { reasons, notes: subject.warnings.clone(), since: self.since.cloned(), ..Plan::default() };
        plan.notes.extend(caution_on(board_changes, cast));

        let step = |duty, casting: &Casting, part| Step {
            part: Some(part),
            ..Step::new(duty, casting.clone(), cast.board.model(&casting.role, options.model()))
        };
        plan.push_wave(parts.iter().enumerate().flat_map(|(number, part)| {
            let is_for_one = part.pieces.iter().all(|piece| is_read_alone(subject, piece.file, &seats));
            let readers = seats.iter().filter(move |seat| !is_for_one || seat.role == Role::SUPPLY_CHAIN);
            readers.map(move |seat| Step { turns: seat::TURNS, ..step(Duty::Findings, seat, number) })
        }));
        if plan.steps.len() > MAX_READINGS {
            let (_, model) = self.tightest_window(&seats)?;
            return Err(too_large(format!(
                "the subject needs more than {MAX_READINGS} readings, a part by a seat each, in a window of {} tokens; \
                 review less at a time, or raise {} if the model allows",
                model.window(),
                model.remedies.window
            )));
        }
        match self.challenger() {
            Some(challenger) => plan.push_wave(
                (0..parts.len())
                    .map(|part| Step { when: When::Contested, ..step(Duty::Challenge, &challenger, part) }),
            ),
            None if cast.board.skips_challenge => {
                plan.reasons.push("no finding is challenged: the board says so".into())
            }
            None => plan
                .notes
                .push("The cast has no challenger, so every finding stands as it was raised.".into()),
        }
        if parts.len() > 1 {
            plan.reasons.push(format!("the subject is read in {} parts, each by itself", parts.len()));
        }
        plan.name_judges(cast);
        Ok(plan)
    }

    fn challenger(&self) -> Option<Casting> {
        let Seating { cast, options, .. } = self.seating;
        cast.resolve(&Role::CHALLENGER, options.owner.as_deref()).ok().filter(|_| !cast.board.skips_challenge)
    }

    /// The tokens that are left for a part in the window with the least room, and the model whose that is.
    fn tightest_window(&self, seats: &[Casting]) -> Result<(usize, &ModelSpec), Error> {
        let Seating { subject, cast, brief, options, .. } = self.seating;
        let challenger = self.challenger();
        let readers = seats.iter().map(|seat| (seat, board::for_seat(&cast.board.standards, &seat.role)));
        let mut tightest = (usize::MAX, &self.policy.models.default);
        for (reader, standards) in readers.chain(challenger.iter().map(|challenger| (challenger, Vec::new())))
        {
            let model = self.policy.models.spec(&cast.board.model(&reader.role, options.model()));
            let window = model.window();
            let answer = model.review_output_tokens() as usize;
            let frame = frame_tokens(
                cast.persona(reader)?,
                &standards,
                brief,
                self.since.map(Arc::as_ref),
                subject.kind,
            );
            board::require_room(&reader.role, &standards, frame + answer + LEAST_TOKENS, model)?;
            let free = (window as usize).saturating_sub(frame + answer);
            if free < LEAST_TOKENS {
                return Err(too_large(format!(
                    "a window of {window} tokens leaves no room for the subject: a seat's instructions, the request, the \
                     context and any earlier findings take about {frame}, and its answer {answer}; shorten the context, or raise {} if the model allows",
                    model.remedies.window
                )));
            }
            if free < tightest.0 {
                tightest = (free, model);
            }
        }
        Ok(tightest)
    }
}

fn is_read_alone(subject: &Subject, file: usize, seats: &[Casting]) -> bool {
    is_lockfile(&subject.files[file].path) && seats.iter().any(|seat| seat.role == Role::SUPPLY_CHAIN)
}

fn caution_on(board_changes: &[String], cast: &Cast) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let paths = first_few(board_changes.iter().map(|path| shown_path(path)), MOST_NAMED);
    (!board_changes.is_empty()).then(|| {
        format!(
            "This change edits the board, an agent or a standard: {paths}. A person should read those edits. The board \
             of this review is {}.",
            cast.board.origin.as_ref().map_or("the built-in one", |origin| &origin.name)
        )
    })
}

fn too_large(why: String) -> Error {
    Error::refused("subject_too_large", why)
}
