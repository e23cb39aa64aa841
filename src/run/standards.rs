//! The board's part in a run: which standards a step is given, and whether they fit.

use super::{Duty, FailureCode, Run, Step, window};
use crate::{
    Cast, Error, Policy,
    board::{self, Standard},
    budget::tokens::room_for,
    prompt,
};

impl Run {
    /// Only seats have any. They are those that the run pinned, or else those of `cast`'s board.
    pub fn standards<'a>(&'a self, step: &Step, cast: &'a Cast) -> Vec<&'a Standard> {
        let all = self.pinned_standards().unwrap_or(&cast.board.standards);
        if step.duty.is_seat() { board::for_seat(all, &step.casting.role) } else { Vec::new() }
    }

    /// Whether the board that its steps would get from `cast` is not the one under which it was planned.
    pub(crate) fn has_other_board(&self, cast: &Cast) -> bool {
        self.pinned_standards().is_none() && self.header.plan.board_digest() != cast.board.digest()
    }

    /// Refuses to go on with a run whose seats would not be given the board that it began under.
    pub(crate) fn require_its_board(&self, cast: &Cast) -> Result<(), Error> {
        let plan = &self.header.plan;
        if plan.board.is_none() || !self.has_other_board(cast) {
            return Ok(());
        }
        let why = format!(
            "the run began under the board {}, which has since changed or gone; restore it, or start again",
            plan.board_label()
        );
        Err(Error::refused(FailureCode::BoardChanged.name(), why))
    }

    /// Refuses a run in which a seat could not be given its standards whole, with what is known of its call so far.
    pub(crate) fn require_room_for_standards(&self, cast: &Cast, policy: &Policy) -> Result<(), Error> {
        let mut seats: Vec<&Step> = self.header.plan.possible_steps().collect();
        seats.retain(|step| !self.standards(step, cast).is_empty());
        seats.sort_by_key(|step| &step.casting.role);
        seats.dedup_by_key(|step| &step.casting.role);
        if seats.is_empty() {
            return Ok(());
        }
        let beside = match self.pinned() {
            Some(pinned) => pinned.tokens_beside_frame(),
            None => prompt::brief_parts(&self.brief).map(|(_, text)| room_for(text)).iter().sum(),
        };
        for seat in seats {
            let standards = self.standards(seat, cast);
            let persona = &*self.persona_of(seat, cast)?;
            let frame = match self.pinned() {
                Some(pinned) => prompt::review::frame_tokens(
                    persona,
                    &standards,
                    &self.brief,
                    self.header.plan.since.as_deref(),
                    pinned.subject.kind,
                ),
                None => {
                    room_for(&prompt::shared_rules())
                        + room_for(&prompt::instructions(persona, &standards, Duty::Ballot))
                }
            };
            let model = policy.model(seat);
            let tokens = frame + beside + window::output_limit(seat, model) as usize;
            board::require_room(&seat.casting.role, &standards, tokens, model)?;
        }
        Ok(())
    }

    fn pinned_standards(&self) -> Option<&[Standard]> {
        self.pinned()?.standards.as_deref()
    }
}
