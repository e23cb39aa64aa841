//! Reads `squad.yml`, with the agents and standards that it names, and lays it over a cast.

mod folder;
mod problems;
mod reading;
mod starter;
mod written;

pub(crate) use folder::Named;
pub use folder::{DiskFolder, Entry, Folder};
use problems::Problems;
use reading::Reading;
use squad_core::{Cast, board::FILE_NAMES};
pub use starter::starter;
use written::Written;

use crate::{CastError, Finding};

/// For editors.
pub const SCHEMA: &str = include_str!("../../squad.schema.json");

/// A board's file in `folder`.
pub struct BoardFile<'a> {
    pub folder: &'a dyn Folder,
    pub file: String,
    /// What results and errors call it.
    pub name: String,
}

/// The name of the board's file at the top of `folder`, if it has one.
pub fn find(folder: &dyn Folder) -> Result<Option<&'static str>, CastError> {
    let mut found = Vec::new();
    for name in FILE_NAMES {
        found.extend(folder.has(name).map_err(|why| CastError::file(name, why))?.then_some(name));
    }
    match found[..] {
        [first, second] => {
            Err(CastError::Board(format!("there is both a {first} and a {second}; keep one of them")))
        }
        _ => Ok(found.first().copied()),
    }
}

impl BoardFile<'_> {
    /// `cast` with this board and its agents. Agent files that are left out go into `findings`.
    pub fn lay_over(&self, cast: Cast, findings: &mut Vec<Finding>) -> Result<Cast, CastError> {
        let text = self.folder.read(&self.file);
        let text =
            text.map_err(|why| CastError::Board(format!("the board {} cannot be read: {why}", self.name)))?;
        let mut problems = Problems::of(&self.name);
        let written = Written::parse(&text, &mut problems).unwrap_or_default();
        let mut reading = Reading { file: self, cast, problems, findings };
        reading.read(&written);
        reading.problems.into_result().map(|()| reading.cast)
    }
}
