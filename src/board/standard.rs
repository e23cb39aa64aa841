//! Standards are the owner's instructions. A seat gets them whole, or there is no verdict.

use std::sync::Arc;

use squad_ports::workspace::{Form, SubjectFile};

use crate::{
    Error, ModelSpec, Role,
    budget::tokens::room_for,
    review::{Place, find_quote},
    run::FailureCode,
    text::first_few,
};

/// One file of rules.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standard {
    /// From the board's folder.
    pub path: String,
    pub text: Arc<str>,
    /// With none, it is for every seat.
    pub seats: Vec<Role>,
}

/// A rule that a seat quoted, where code found it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Citation {
    pub path: String,
    pub place: Place,
}

impl Standard {
    pub fn is_for(&self, seat: &Role) -> bool {
        self.seats.is_empty() || self.seats.contains(seat)
    }
}

pub(crate) fn for_seat<'a>(standards: &'a [Standard], seat: &Role) -> Vec<&'a Standard> {
    standards.iter().filter(|standard| standard.is_for(seat)).collect()
}

impl Citation {
    pub(crate) fn find(quote: &str, standards: &[&Standard]) -> Option<Self> {
        // Models write "N/A" or "None" where they have no rule, and such a word is in many texts.
        let is_placeholder = quote.split_whitespace().count() < 2 && quote.len() < 12;
        if is_placeholder && !quote.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        standards.iter().find_map(|Standard { path, text, .. }| {
            let (_, place) = find_quote(&SubjectFile::new(path, Form::Text, text.clone()), quote)?;
            Some(Self { path: path.clone(), place })
        })
    }
}

/// Refuses if `seat` has standards, and its call of so many `tokens` passes the window.
pub(crate) fn require_room(
    seat: &Role,
    standards: &[&Standard],
    tokens: usize,
    model: &ModelSpec,
) -> Result<(), Error> {
    const MOST_NAMED: usize = 3;
    if standards.is_empty() || tokens <= model.window() as usize {
        return Ok(());
    }
    let size: usize = standards.iter().map(|standard| room_for(&standard.text)).sum();
    let paths = first_few(standards.iter().map(|standard| &standard.path), MOST_NAMED);
    Err(Error::refused(
        FailureCode::StandardsTooLarge.name(),
        format!(
            "the standards of {seat} ({paths}) take about {size} tokens and its whole call {tokens}, in a window of {}. \
             Standards are never cut: share them out among seats, send less text, or raise {} if the model allows",
            model.window(),
            model.remedies.window
        ),
    ))
}
