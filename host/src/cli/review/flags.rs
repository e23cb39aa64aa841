//! The flags that say what is reviewed, and by whom.

use std::path::{Path, PathBuf};

use squad_core::{
    Error, Options, Role,
    decision::Reference,
    memory::Project,
    review::{ReviewOrder, Selection, Subject},
};
use squad_ports::workspace::{MAX_SUBJECT_BYTES, Span};

use crate::cli::input;

#[derive(clap::Args)]
pub(in crate::cli) struct SubjectFlags {
    /// Documents or folders, or - for a diff or a document on stdin [default: this branch, with uncommitted work]
    #[arg(conflicts_with_all = ["base", "head", "staged"])]
    paths: Vec<PathBuf>,
    /// Compare with this, and not with the default branch
    ///
    /// That is the first of origin/HEAD, main, master and trunk. With HEAD, only uncommitted work is reviewed.
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review up to this commit, with no uncommitted work
    #[arg(long, value_name = "REF")]
    head: Option<String>,
    /// Review what is staged
    #[arg(long, conflicts_with_all = ["base", "head"])]
    staged: bool,
    /// What it is meant to do, or what to look at. The findings are in its language
    #[arg(long, value_name = "TEXT")]
    request: Option<String>,
    /// A text file that the seats should know of, or - for stdin
    #[arg(long, value_name = "FILE")]
    context_file: Option<PathBuf>,
    /// A role to sit in place of the built-in ones; repeat it for more
    ///
    /// Those that a board or a rule names always sit.
    #[arg(long = "seat", value_name = "ROLE", value_delimiter = ',')]
    seats: Vec<String>,
    /// A role to sit beside the others; repeat it for more
    #[arg(long = "role", value_name = "ROLE", value_delimiter = ',')]
    roles: Vec<String>,
    /// Follow up the open findings of an earlier review: its run's id, its JSON file, or `last`
    #[arg(long, value_name = "RUN|FILE|last")]
    since: Option<String>,
    /// Show the seats this project's earlier decisions, and remember this one among them
    #[arg(long, value_name = "NAME")]
    project: Option<Project>,
}

impl SubjectFlags {
    pub(in crate::cli) fn order(self) -> Result<ReviewOrder, Error> {
        let pipes = self.paths.iter().chain(&self.context_file).filter(|path| input::is_stdin(path)).count();
        let is_piped = self.paths.iter().any(|path| input::is_stdin(path));
        if pipes > 1 || (is_piped && self.paths.len() > 1) {
            return Err(Error::Invalid(
                "`-` reads stdin as the whole subject or as the context; give it once, alone".into(),
            ));
        }
        if pipes == 0 {
            input::warn_if_piped("`squad-mcp review -` reviews it");
        }
        let selection = match self.head {
            _ if is_piped => {
                Selection::Bytes { name: Subject::PIPED.into(), bytes: input::read_stdin(MAX_SUBJECT_BYTES)? }
            }
            _ if !self.paths.is_empty() => Selection::Paths(self.paths),
            _ if self.staged => Selection::Change(Span::Staged),
            Some(head) => Selection::Change(Span::Committed { base: self.base, head }),
            None => Selection::Change(Span::Working { base: self.base }),
        };
        Ok(ReviewOrder {
            tool: "squad_review".into(),
            selection,
            folder: ".".into(),
            request: self.request,
            context: self.context_file.as_deref().map(input::context).transpose()?,
            seats: self.seats.iter().map(|name| Role::new(name)).collect(),
            since: self.since.as_deref().map(reference).transpose()?,
            options: Options {
                project: self.project,
                roles: self.roles.iter().map(|name| Role::new(name)).collect(),
                ..Options::default()
            },
            traceparent: None,
        })
    }
}

/// A change under review can hold a file of any name, so `last` and a run's id are never taken for one.
fn reference(given: &str) -> Result<Reference, Error> {
    if let Ok(reference @ (Reference::Last | Reference::Run(_))) = given.parse() {
        return Ok(reference);
    }
    let refused = |why: &dyn std::fmt::Display| Error::Invalid(format!("--since {given}: {why}"));
    let text = squad_cast::read_text(Path::new(given), Reference::MAX_BYTES).map_err(|why| refused(&why))?;
    if text.trim().is_empty() {
        return Err(refused(
            &"it is empty; the shell empties a file that the same command writes to, so use two names",
        ));
    }
    Reference::of_json(&text).map_err(|why| refused(&why))
}
