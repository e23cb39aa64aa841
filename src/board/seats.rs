//! Who sits. Seats are only ever added.

use super::{Material, builtin, rule};
use crate::{Cast, Casting, Role, Uncast};

pub(crate) struct Seats<'a> {
    cast: &'a Cast,
    owner: Option<&'a str>,
    /// In the order in which they were added.
    pub taken: Vec<Casting>,
    /// Why those who are not the usual ones sit, and who could not.
    pub reasons: Vec<String>,
}

impl<'a> Seats<'a> {
    pub(crate) fn new(cast: &'a Cast, owner: Option<&'a str>) -> Self {
        Self { cast, owner, taken: Vec::new(), reasons: Vec::new() }
    }

    /// Returns whether the seat is new.
    pub(crate) fn add(&mut self, seat: Casting) -> bool {
        let is_new = self.taken.iter().all(|taken| taken.role != seat.role);
        self.taken.extend(is_new.then_some(seat));
        is_new
    }

    pub(crate) fn add_roles(&mut self, roles: &[Role]) -> Result<(), Uncast> {
        for role in roles {
            self.add(self.cast.resolve(role, self.owner)?);
        }
        Ok(())
    }

    pub(crate) fn add_because(&mut self, seat: Casting, why: &str) {
        let reason = format!("{} has a seat: {why}", seat.role);
        if self.add(seat) {
            self.reasons.push(reason);
        }
    }

    /// The board's council, or else the routing table's, or else the usual one.
    pub(crate) fn add_council(&mut self) -> Result<(), Uncast> {
        if !self.cast.board.council.is_empty() {
            return self.add_roles(&self.cast.board.council);
        }
        let targets = self.cast.council_targets();
        for target in &targets {
            self.add(self.cast.resolve_target(target, self.owner)?);
        }
        if targets.is_empty() { self.add_roles(&Role::COUNCIL) } else { Ok(()) }
    }

    /// Those for whom the board's own rules call. Returns why the first rule did, if one did.
    pub(crate) fn add_by_rules(&mut self, material: &Material<'_>) -> Result<Option<String>, Uncast> {
        let board = &self.cast.board;
        let own_paths = material.paths.iter().filter_map(|path| board.own_path(path));
        let paths = material.paths.iter().copied().chain(own_paths).collect();
        let called = rule::called(&board.rules, &Material { paths, texts: material.texts.clone() });
        for (rule, why) in &called {
            for role in &rule.seats {
                self.add_because(self.cast.resolve(role, self.owner)?, why);
            }
        }
        Ok(called.into_iter().next().map(|(_, why)| why))
    }

    /// Nobody asked for these, so a cast that lacks one still works.
    pub(crate) fn add_by_builtin_rules(&mut self, material: &Material<'_>) {
        for (rule, why) in rule::called(&builtin::RULES, material) {
            for role in &rule.seats {
                match self.cast.resolve(role, self.owner) {
                    Ok(seat) => self.add_because(seat, &why),
                    Err(_) => self.reasons.push(format!("the cast has nobody for {role}, although {why}")),
                }
            }
        }
    }
}
