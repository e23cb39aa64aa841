//! When the council sits, and with whom.

use super::{
    vocabulary::{DOMAINS, section},
    words::Words,
};
use crate::{
    Brief, Cast, Casting, Options, Role, Uncast,
    board::{Material, Seats},
    run::{Duty, Step},
    text::comma_list,
};

/// A council that is called for.
pub(super) struct Council {
    pub seats: Vec<Casting>,
    /// Why it sits, and then why each seat does that is not a usual one.
    pub reasons: Vec<String>,
}

impl Council {
    pub(super) fn ballots(&self, cast: &Cast, options: &Options) -> Vec<Step> {
        let ballot = |seat: &Casting| {
            Step::new(Duty::Ballot, seat.clone(), cast.board.model(&seat.role, options.model()))
        };
        self.seats.iter().map(ballot).collect()
    }
}

/// The signs in a request that bear on the council.
pub(super) struct Signs<'a> {
    words: Words,
    cast: &'a Cast,
    options: &'a Options,
    /// Those for whom the board's rules call.
    by_rules: Seats<'a>,
    /// Why the first of those rules does.
    ruled: Option<String>,
}

impl<'a> Signs<'a> {
    pub(super) fn read(
        words: &Words,
        brief: &Brief,
        cast: &'a Cast,
        options: &'a Options,
    ) -> Result<Self, Uncast> {
        let mut by_rules = Seats::new(cast, options.owner.as_deref());
        let ruled = if cast.board.rules.is_empty() {
            None
        } else {
            by_rules.add_by_rules(&Material::of_brief(brief))?
        };
        Ok(Self { words: words.without(section("ignored").iter().copied()), cast, options, by_rules, ruled })
    }

    /// Why the council counts as asked for, by the caller or by the board, if it does.
    pub(super) fn asked(&self) -> Option<String> {
        if self.options.council {
            return Some("the input `council` is true".into());
        }
        let (council_rows, other_rows): (Vec<_>, Vec<_>) =
            self.cast.routing.iter().partition(|row| row.is_council());
        // Some casts list a word such as "validate" both for the council and for one role.
        let the_councils_alone = council_rows
            .iter()
            .flat_map(|row| &row.keywords)
            .filter(|keyword| !other_rows.iter().any(|row| row.keywords.contains(keyword)));
        let asks = section("asks-for-council").iter().copied().chain(the_councils_alone.map(String::as_str));
        let asked = self.words.hits(asks).first().map(|ask| format!("the request asks for one (\"{ask}\")"));
        asked.or(self.ruled.clone())
    }

    /// Why the stakes call for the council unasked, if they do.
    pub(super) fn warranted(&self) -> Option<String> {
        if let (Some(shipping), Some(risk)) = (self.first("shipping"), self.first("risk")) {
            return Some(format!("the request joins shipping (\"{shipping}\") to risk (\"{risk}\")"));
        }
        let spanned: Vec<String> = DOMAINS
            .iter()
            .filter_map(|domain| Some(format!("{domain} (\"{}\")", self.first(domain)?)))
            .collect();
        (spanned.len() >= 2).then(|| format!("the request spans {}", comma_list(spanned)))
    }

    /// It has no seats if the team is another tool's, and its board names none.
    pub(super) fn council(&self, why: &str) -> Result<Council, Uncast> {
        let owner = self.options.owner.as_deref();
        let mut seats = Seats::new(self.cast, owner);
        if self.cast.is_freeform {
            seats.add_roles(&self.cast.board.council)?;
        } else {
            seats.add_council()?;
            self.add_optional(&mut seats)?;
        }
        for seat in &self.by_rules.taken {
            seats.add(seat.clone());
        }
        let reasons =
            [vec![format!("the council sits: {why}")], seats.reasons, self.by_rules.reasons.clone()];
        Ok(Council { seats: seats.taken, reasons: reasons.concat() })
    }

    fn add_optional(&self, seats: &mut Seats<'_>) -> Result<(), Uncast> {
        let owner = self.options.owner.as_deref();
        let rows = self.cast.routing.iter().filter(|row| row.is_council());
        let optional: Vec<&String> = rows.flat_map(|row| &row.optional).collect();
        if self.first("ai").or(self.first("responsible-ai")).is_some() {
            match self.cast.resolve(&Role::RAI, owner) {
                Ok(seat) => seats.add_because(seat, "AI is in scope"),
                Err(why) if optional.iter().any(|target| Role::new(target) == Role::RAI) => return Err(why),
                Err(_) => {}
            }
        }
        let is_optional = |seat: &Casting| {
            let is_meant = |target: &&String| self.cast.resolve_target(target, owner).as_ref() == Ok(seat);
            seat.role != Role::RAI && optional.iter().any(is_meant)
        };
        if optional.iter().any(|target| Role::new(target) != Role::RAI) {
            for (seat, hits) in super::matches(&self.words, self.cast, owner) {
                if is_optional(&seat) {
                    seats.add_because(seat, &format!("the request mentions \"{}\"", hits[0]));
                }
            }
        }
        Ok(())
    }

    fn first(&self, name: &'static str) -> Option<&'static str> {
        self.words.hits(section(name).iter().copied()).first().copied()
    }
}
