//! Who sits on a review, and why.

use super::{Kind, Subject, lockfile::is_lockfile};
use crate::{
    Brief, Cast, Error, Options, Role,
    board::{Material, Seats},
    routing::named,
    text::comma_list,
};

const REVIEWERS: [Role; 2] = [Role::TESTER, Role::SECURITY];
const MOST_CHOSEN: usize = 12;

pub(super) struct Seating<'a> {
    pub subject: &'a Subject,
    /// Where the subject's documents are in their repository.
    pub tracked_paths: &'a [String],
    pub brief: &'a Brief,
    /// They sit in place of the built-in seats. Those that a board names always sit.
    pub chosen: &'a [Role],
    pub options: &'a Options,
    pub cast: &'a Cast,
}

impl<'a> Seating<'a> {
    pub(super) fn seats(&self) -> Result<Seats<'a>, Error> {
        let mut seats = self.usual_seats()?;
        let mut texts = self.brief.texts().to_vec();
        texts.extend(self.subject.files.iter().map(|file| (file.path.as_str(), &*file.text)));
        texts.extend(self.subject.paths().map(|path| (path, path)));
        let paths = self.subject.paths().chain(self.tracked_paths.iter().map(String::as_str)).collect();
        let material = Material { paths, texts };
        seats.add_by_rules(&material)?;
        seats.add_by_builtin_rules(&material);

        if self.subject.files.iter().any(|file| is_lockfile(&file.path)) {
            let reason = match self.cast.resolve(&Role::SUPPLY_CHAIN, self.options.owner.as_deref()) {
                Ok(seat) => {
                    seats.add(seat);
                    "supply-chain has a seat, and reads the lockfiles alone"
                }
                Err(_) => "every seat reads the lockfiles: the cast has nobody for supply-chain",
            };
            seats.reasons.push(reason.into());
        }
        for seat in
            named::roles(self.options, self.cast)?.into_iter().chain(named::owner(self.options, self.cast))
        {
            seats.add_because(seat, "they are asked for by name");
        }
        Ok(seats)
    }

    fn usual_seats(&self) -> Result<Seats<'a>, Error> {
        if self.chosen.len() > MOST_CHOSEN {
            return Err(Error::Invalid(format!("at most {MOST_CHOSEN} seats can be named; name fewer")));
        }
        let (owner, board) = (self.options.owner.as_deref(), &self.cast.board);
        let mut seats = Seats::new(self.cast, owner);
        let (boards_own, what) = match self.subject.kind {
            Kind::Change => (&board.reviewers, "a change"),
            Kind::Document => (&board.council, "a document"),
        };
        let seated = match self.subject.kind {
            _ if !boards_own.is_empty() => seats.add_roles(boards_own),
            _ if !self.chosen.is_empty() => Ok(()),
            Kind::Change => seats.add_roles(&REVIEWERS),
            Kind::Document => seats.add_council(),
        };
        seated.map_err(|why| {
            let roles = comma_list(self.cast.playable_roles());
            Error::Invalid(format!(
                "the cast ({}) cannot seat a review: {why}; or name seats among: {roles}",
                self.cast.label()
            ))
        })?;
        if !seats.taken.is_empty() {
            let whose = if boards_own.is_empty() { "the" } else { "the board's" };
            let roles = comma_list(seats.taken.iter().map(|seat| &seat.role));
            seats.reasons.push(format!("{roles} read it: they are {whose} seats for {what}"));
        }
        for role in self.chosen {
            seats.add_because(named::find(role, self.cast, owner)?, "they are asked for by name");
        }
        Ok(seats)
    }
}
