//! Who reads which part, and how a model's window is shared out.

use std::collections::BTreeMap;

use super::{Kind, Part, Pinned, Subject, lockfile::is_lockfile, parts::split, seat};
use crate::{
    Brief, Cast, Casting, Error, Options, Policy, Role,
    prompt::review::frame_tokens,
    run::{Duty, Plan, Step, When},
    text::{comma_list, first_chars},
};

const REVIEWERS: [Role; 2] = [Role::TESTER, Role::SECURITY];
/// Of one seat reading one part. With all their turns, so many fit a journal's keys.
const MAX_READINGS: usize = 1_000;
const MAX_SEATS: usize = 12;
/// With less for the subject, a seat would judge a few lines at a time.
const LEAST_TOKENS: usize = 500;
const MOST_FOLLOW_UP_TOKENS: usize = 24_000;
const MOST_OVERVIEW_TOKENS: usize = 1_500;

/// In tokens, what a call has beside its instructions and its part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Room {
    /// `None` unless the output limit was lowered to leave room for the subject.
    pub answer: Option<u32>,
    /// For the list of the subject's other files.
    pub overview: usize,
    /// For look-ups and earlier findings.
    pub follow_up: usize,
}

impl Room {
    pub(crate) fn answer_limit(self) -> u32 {
        self.answer.unwrap_or(u32::MAX)
    }

    /// For the look-ups of one turn. The last third is for findings.
    pub(crate) fn lookups(self) -> usize {
        self.follow_up / 3
    }
}

pub(super) struct Planning<'a> {
    pub subject: Subject,
    pub brief: &'a Brief,
    /// The usual seats sit if this is empty.
    pub seats: &'a [Role],
    pub options: &'a Options,
    pub cast: &'a Cast,
    pub policy: &'a Policy,
}

impl Planning<'_> {
    pub(super) fn plan(self) -> Result<(Plan, Pinned), Error> {
        let mut plan =
            Plan { notes: self.subject.warnings.clone(), cast: Some(self.cast.label()), ..Plan::default() };
        let mut seats = self.seats(&mut plan)?;
        let (lockfiles, others) = self.lockfiles_apart(&mut seats, &mut plan);
        let challenger = self.casting(&Role::CHALLENGER).ok();
        if challenger.is_none() {
            plan.notes.push("The cast has no challenger, so every finding stands as it was raised.".into());
        }

        let (answer, free) = self.share_window(seats.iter().chain(&challenger))?;
        let overview = (free / 12).min(MOST_OVERVIEW_TOKENS);
        let for_part = free - overview - (free / 4).min(MOST_FOLLOW_UP_TOKENS);
        let mut parts = split(&self.subject, &others, for_part, MAX_READINGS);
        let read_by_all = parts.len();
        parts.extend(split(&self.subject, &lockfiles, for_part, MAX_READINGS));
        let largest = parts.iter().map(|(_, tokens)| *tokens).max().unwrap_or_default();
        let follow_up = (free - overview).saturating_sub(largest).min(MOST_FOLLOW_UP_TOKENS);
        let parts: Vec<Part> = parts.into_iter().map(|(part, _)| part).collect();

        let step = |duty, casting: &Casting, part| Step {
            part: Some(part),
            ..Step::new(duty, casting.clone(), self.options.model())
        };
        plan.push_wave((0..parts.len()).flat_map(|part| {
            let readers =
                seats.iter().filter(move |seat| part < read_by_all || seat.role == Role::SUPPLY_CHAIN);
            readers.map(move |seat| Step { turns: seat::TURNS, ..step(Duty::Findings, seat, part) })
        }));
        if plan.steps.len() > MAX_READINGS {
            return Err(too_large(format!(
                "the subject needs more than {MAX_READINGS} readings, a part by a seat each, in a window of {} tokens; \
                 review less at a time, or raise {} if the model allows",
                self.policy.context_tokens, self.policy.setting_names.context_tokens
            )));
        }
        plan.push_wave(challenger.iter().flat_map(|challenger| {
            (0..parts.len())
                .map(|part| Step { when: When::Contested, ..step(Duty::Challenge, challenger, part) })
        }));
        if parts.len() > 1 {
            plan.reasons.push(format!("the subject is read in {} parts, each by itself", parts.len()));
        }
        let answer = (answer < self.policy.max_output_tokens).then_some(answer);
        let room = Room { answer, overview, follow_up };
        Ok((plan, Pinned { subject: self.subject, parts, room, personas: BTreeMap::new() }))
    }

    fn seats(&self, plan: &mut Plan) -> Result<Vec<Casting>, Error> {
        let (roles, why): (&[Role], _) = match (self.seats, self.subject.kind) {
            ([], Kind::Change) => (&REVIEWERS, "they are the seats for a change"),
            ([], Kind::Document) => (&Role::COUNCIL, "they are the seats for a document"),
            (named, _) => (named, "they are the seats that were asked for"),
        };
        let mut seats: Vec<Casting> = Vec::new();
        for role in roles {
            let seat = self.casting(role).map_err(|_| self.no_such_seat(role))?;
            seats.extend((!seats.contains(&seat)).then_some(seat));
        }
        if seats.len() > MAX_SEATS {
            return Err(Error::Invalid(format!("a review has at most {MAX_SEATS} seats; name fewer")));
        }
        plan.reasons.push(format!("{} read it: {why}", comma_list(seats.iter().map(|seat| &seat.role))));
        Ok(seats)
    }

    fn casting(&self, role: &Role) -> Result<Casting, crate::Uncast> {
        self.cast.resolve(role, self.options.owner.as_deref())
    }

    fn no_such_seat(&self, role: &Role) -> Error {
        let mut roles: Vec<&Role> = self.cast.roster.iter().map(|member| &member.role).collect();
        roles.retain(|role| self.casting(role).is_ok());
        roles.sort();
        roles.dedup();
        Error::Invalid(format!(
            "the cast ({}) has nobody for the seat `{}`; name seats among: {}",
            self.cast.label(),
            first_chars(role.as_str(), 64),
            comma_list(roles)
        ))
    }

    /// The places of the files that the supply-chain seat reads alone, and of the rest.
    fn lockfiles_apart(&self, seats: &mut Vec<Casting>, plan: &mut Plan) -> (Vec<usize>, Vec<usize>) {
        let all = 0..self.subject.files.len();
        let (lockfiles, others): (Vec<_>, _) =
            all.clone().partition(|index| is_lockfile(&self.subject.files[*index].path));
        match self.casting(&Role::SUPPLY_CHAIN) {
            _ if lockfiles.is_empty() => {}
            Ok(seat) => {
                seats.extend((!seats.contains(&seat)).then_some(seat));
                plan.reasons.push("supply-chain has a seat, and reads the lockfiles alone".into());
            }
            Err(_) => {
                plan.reasons
                    .push("every seat reads the lockfiles: the cast has nobody for supply-chain".into());
                return (Vec::new(), all.collect());
            }
        }
        (lockfiles, others)
    }

    /// The tokens for an answer, and those left once the longest instructions are in too.
    fn share_window<'c>(&self, readers: impl Iterator<Item = &'c Casting>) -> Result<(u32, usize), Error> {
        let Policy { context_tokens: window, max_output_tokens, setting_names, .. } = *self.policy;
        // The usual output limit would leave little of a small window.
        let answer = if max_output_tokens < window / 2 { max_output_tokens } else { window / 4 };
        let mut frame = 0;
        for reader in readers {
            frame = frame.max(frame_tokens(self.cast.persona(reader)?, self.brief, self.subject.kind));
        }
        let free = (window - answer) as usize;
        free.checked_sub(frame).filter(|free| *free >= LEAST_TOKENS).map(|free| (answer, free)).ok_or_else(|| {
            too_large(format!(
                "a window of {window} tokens leaves no room for the subject: a seat's instructions, the request and the \
                 context take about {frame}, and its answer {answer}; shorten the context, or raise {} if the model allows",
                setting_names.context_tokens
            ))
        })
    }
}

fn too_large(why: String) -> Error {
    Error::refused("subject_too_large", why)
}
