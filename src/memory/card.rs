//! What the index keeps of a run that has ended. It only leads to the run, which is read for all that is shown.

use std::collections::HashMap;

use squad_ports::{RunId, Timestamp};

use super::Terms;
use crate::{decision::Topic, run::Run};

const MOST_OF_BRIEF: usize = 48;
const MOST_TERMS: usize = 80;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Card {
    pub run: RunId,
    /// A run that changes again gets another card, and this one is then out of date.
    pub revision: u64,
    pub created_at: Timestamp,
    pub filed_at: Timestamp,
    /// Present if the run came to a verdict.
    pub topic: Option<Topic>,
    /// The run that it followed up, if it came to a verdict.
    pub follows: Option<RunId>,
    pub has_open_conditions: bool,
    pub terms: Terms,
}

/// A card, and its place in the order of filing.
#[derive(Debug, Clone)]
pub(crate) struct Filed {
    pub position: u64,
    pub card: Card,
}

impl Card {
    pub(crate) fn of(run: &Run) -> Self {
        let header = &run.header;
        let conditions = run.conditions();
        let mut terms =
            Terms::of_brief(&run.brief, run.pinned().map(|pinned| &pinned.subject), MOST_OF_BRIEF);
        header.verdict.iter().for_each(|verdict| terms.add(&verdict.to_string(), MOST_TERMS));
        conditions.iter().for_each(|tracked| terms.add(&tracked.condition.title, MOST_TERMS));
        Self {
            run: header.id,
            revision: header.revision,
            created_at: header.created_at,
            filed_at: header.updated_at,
            topic: header.verdict.map(|_| header.topic.unwrap_or_else(|| Topic::of(&run.brief))),
            follows: header.verdict.and(header.plan.since.as_ref()).and_then(|since| since.run),
            has_open_conditions: conditions.iter().any(|tracked| tracked.is_open()),
            terms,
        }
    }
}

/// Which decisions have been replaced by later ones.
pub(super) struct Succession<'a> {
    latest_on_topic: HashMap<Topic, &'a Card>,
    followed_by: HashMap<RunId, RunId>,
}

impl<'a> Succession<'a> {
    /// `cards` come newest first.
    pub(super) fn among(cards: &'a [Filed]) -> Self {
        let mut succession =
            Self { latest_on_topic: HashMap::with_capacity(cards.len()), followed_by: HashMap::new() };
        for Filed { card, .. } in cards {
            let Some(topic) = card.topic else { continue };
            let latest = succession.latest_on_topic.entry(topic).or_insert(card);
            if card.created_at > latest.created_at {
                *latest = card;
            }
            if let Some(earlier) = card.follows {
                succession.followed_by.entry(earlier).or_insert(card.run);
            }
        }
        succession
    }

    pub(super) fn successor(&self, card: &Card) -> Option<RunId> {
        let latest =
            self.latest_on_topic.get(&card.topic?).map(|latest| latest.run).filter(|run| *run != card.run);
        latest.or(self.followed_by.get(&card.run).copied())
    }
}
