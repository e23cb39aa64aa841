//! Which of a person's runs answer a query.

use std::{fmt, str::FromStr};

use super::{Filed, Project, Terms, terms::Matcher};
use crate::{Error, run::RunHeader};

#[derive(Debug, Clone, Default)]
pub struct RunQuery {
    /// With none, every run matches.
    pub words: Option<String>,
    pub project: Option<Project>,
    pub cursor: Option<SearchCursor>,
}

/// Where the next page begins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SearchCursor {
    /// Before this position in the index.
    Indexed(u64),
    /// After this place in the list of runs, among those that are older than the index.
    Early(String),
}

/// A run matches if it has as many of the query's words as the best does, and two at least if there are more than two.
pub(super) struct Search {
    matcher: Matcher,
    needed: u32,
}

impl Search {
    pub(super) fn new(words: Option<&str>, cards: &[Filed]) -> Result<Self, Error> {
        let matcher = Matcher::new(Terms::of_text(words.unwrap_or_default()));
        if words.is_some() && matcher.len() == 0 {
            return Err(Error::Invalid(
                "`query` has no word to search by; name a thing, or leave it out".into(),
            ));
        }
        let best = cards.iter().map(|filed| matcher.matches(&filed.card.terms).count_ones()).max();
        Ok(Self { needed: best.unwrap_or_default().max(matcher.len().div_ceil(2).min(2)), matcher })
    }

    pub(super) fn finds(&self, terms: &Terms) -> bool {
        self.matcher.matches(terms).count_ones() >= self.needed
    }

    /// For a run that has no card.
    pub(super) fn finds_title(&self, run: &RunHeader) -> bool {
        self.finds(&Terms::of_text(&run.title))
    }
}

impl fmt::Display for SearchCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Indexed(position) => write!(f, "i{position}"),
            Self::Early(place) => write!(f, "e{place}"),
        }
    }
}

impl FromStr for SearchCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_place = |place: &str| {
            (1..100).contains(&place.len())
                && place.bytes().all(|byte| byte.is_ascii_hexdigit() || b"/-".contains(&byte))
        };
        let cursor = match text.trim().split_at_checked(1) {
            Some(("i", position)) => {
                position.parse::<u32>().ok().map(|position| Self::Indexed(position.into()))
            }
            Some(("e", place)) if is_place(place) => Some(Self::Early(place.into())),
            _ => None,
        };
        cursor.ok_or_else(|| Error::Invalid("`cursor` must be the `nextCursor` of an earlier page".into()))
    }
}
