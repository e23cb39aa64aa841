//! The inputs by which `squad_review` is given a subject.

use std::path::PathBuf;

use serde::Deserialize;
use squad_core::{
    Error,
    review::{Selection, Subject},
};
use squad_ports::workspace::Span;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SubjectInputs {
    subject: Option<String>,
    subject_name: Option<String>,
    base: Option<String>,
    #[serde(default)]
    paths: Vec<PathBuf>,
    folder: Option<PathBuf>,
}

impl SubjectInputs {
    /// What to review and from which folder, or `None` if nothing is named.
    ///
    /// A blank `subject` is a failed export, to be refused, unless the call `has_context` or names something else:
    /// some clients send every input.
    pub(super) fn take(&mut self, has_context: bool) -> Result<Option<(Selection, PathBuf)>, Error> {
        let names_files = self.base.is_some() || !self.paths.is_empty() || self.folder.is_some();
        let subject =
            self.subject.take().filter(|text| !text.trim().is_empty() || !(has_context || names_files));
        let selection = match (subject, self.base.take(), std::mem::take(&mut self.paths)) {
            (Some(text), None, paths) if paths.is_empty() => {
                Selection::Text { name: self.subject_name.take().unwrap_or(Subject::UNNAMED.into()), text }
            }
            (None, None, paths) if !paths.is_empty() => Selection::Paths(paths),
            (None, _, _) if !names_files => return Ok(None),
            (None, base, paths) if paths.is_empty() => Selection::Change(Span::Working { base }),
            _ => return Err(Error::Invalid("give only one of `subject`, `base` and `paths`".into())),
        };
        Ok(Some((selection, self.folder.take().unwrap_or(".".into()))))
    }
}
