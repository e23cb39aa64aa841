//! The open findings of an earlier run, and where their quotes are in the new subject.

use std::collections::BTreeSet;

use squad_ports::{RunId, workspace::Form};

use super::{
    Part, Place, Subject,
    sources::{Fetched, Sources},
};
use crate::{
    Error,
    decision::{Closure, Condition},
};

/// What a review follows up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Since {
    pub run: Option<RunId>,
    /// Whether that run is in this store, and not only named by a file.
    pub is_stored: bool,
    /// The strictest first.
    pub findings: Vec<Earlier>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Earlier {
    pub condition: Condition,
    pub whereabouts: Whereabouts,
    /// The id under which its words would be raised now, if they have moved.
    pub new_id: Option<String>,
    /// The subject is still the one in which it was raised, so nothing can have mended it.
    pub is_unchanged: bool,
    /// An operator's. It holds for as long as the finding is carried on.
    pub waiver: Option<Closure>,
}

/// What has become of the words that a finding quoted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Whereabouts {
    Stands(Place),
    /// Code has read their file, or knows that there is none, and they have not moved to another.
    Gone,
    /// It quoted nothing, or code cannot tell.
    Unknown,
}

impl Earlier {
    pub(crate) fn new(condition: Condition, waiver: Option<Closure>) -> Self {
        Self { condition, whereabouts: Whereabouts::Unknown, new_id: None, is_unchanged: false, waiver }
    }

    /// Whether the seats of `parts[part]` are asked about it: those who read its file, or all if none does.
    pub(crate) fn is_asked_in(&self, subject: &Subject, parts: &[Part], part: usize) -> bool {
        let holds = |part: &Part| {
            part.pieces.iter().any(|piece| subject.files[piece.file].path == self.condition.path)
        };
        self.waiver.is_none() && (holds(&parts[part]) || !parts.iter().any(holds))
    }
}

impl Since {
    pub const MAX_FINDINGS: usize = 200;
    const MAX_TEXT_BYTES: usize = 1_000_000;

    pub(crate) fn require_within_limits(&self) -> Result<(), Error> {
        let texts = self
            .findings
            .iter()
            .map(|earlier| &earlier.condition)
            .flat_map(|it| [&it.title, &it.why, &it.fix, &it.quote]);
        if self.findings.len() <= Self::MAX_FINDINGS
            && texts.map(String::len).sum::<usize>() <= Self::MAX_TEXT_BYTES
        {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "a review follows up at most {} findings, in {} bytes of text; close or waive some, or start afresh without `since`",
            Self::MAX_FINDINGS,
            Self::MAX_TEXT_BYTES
        )))
    }

    pub(crate) fn finding(&self, id: &str) -> Option<&Earlier> {
        let moved = || self.findings.iter().find(|earlier| earlier.new_id.as_deref() == Some(id));
        self.findings.iter().find(|earlier| earlier.condition.id == id).or_else(moved)
    }

    /// The files of the base in which [`place_in`](Self::place_in) must look.
    pub(super) fn base_paths(&self, subject: &Subject) -> Vec<String> {
        let quoting =
            self.findings.iter().map(|earlier| &earlier.condition).filter(|it| !it.quote.is_empty());
        let paths: BTreeSet<String> = quoting.flat_map(|it| subject.base_paths(&it.path)).collect();
        paths.into_iter().collect()
    }

    /// Looks for each quote again, so that no finding is shown at a line that it has left.
    pub(super) fn place_in(&mut self, subject: &Subject, fetched: &Fetched) {
        let mut sources = Sources::new(subject, fetched);
        let state = Some(subject.state());
        for Earlier { condition, whereabouts, new_id, is_unchanged, .. } in &mut self.findings {
            *is_unchanged = condition.raised_on == state;
            if condition.quote.is_empty() || condition.path.is_empty() {
                continue;
            }
            let as_it_stands = !condition.quotes_removed_lines;
            let found = sources.find(&condition.path, &condition.quote, &Part::default(), as_it_stands);
            match found
                .or_else(|| as_it_stands.then(|| sources.find_in_new_lines(&condition.quote)).flatten())
            {
                Some((path, found)) if found.place.removed_before.is_none() == as_it_stands => {
                    condition.path = path;
                    *new_id = Some(found.id).filter(|id| *id != condition.id);
                    *whereabouts = Whereabouts::Stands(found.place);
                }
                None if as_it_stands && is_gone(condition, &mut sources) => *whereabouts = Whereabouts::Gone,
                _ => {}
            }
        }
    }
}

/// For words that are not found as the subject stands. A file that it skips, leaves out or shows in part may still hold them.
fn is_gone(Condition { path, quote, .. }: &Condition, sources: &mut Sources<'_>) -> bool {
    let subject = sources.subject;
    let file =
        subject.files.iter().find(|file| file.path == *path || file.renamed_from.as_ref() == Some(path));
    match file {
        _ if subject.skipped.iter().any(|skipped| skipped.path == *path) => false,
        _ if subject.base().is_some() => true,
        Some(file) if file.form == Form::Changed => {
            sources.find(&file.path, quote, &Part::default(), false).is_some()
        }
        file => file.is_some(),
    }
}
