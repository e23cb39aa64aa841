//! Casts: the built-in one, and those on disk. Both have one format and go through one parser.

pub mod board;
mod check;
mod export;
mod files;
mod foreign;
mod lock;
mod overlay;
mod persona;
mod roster;
mod table;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use board::{Folder, Named};
pub use export::export;
use files::{CastFile, ROSTER};
pub use files::{MAX_FILE_BYTES, ROUTING, read_text, read_text_from};
pub use foreign::datasources::attach_datasources;
use foreign::{agents, squad_folder};
pub use lock::{LOCK_FILE, lock};
use squad_core::{Cast, Member, Role};

/// A cast, and what was noticed while loading it.
#[derive(Debug)]
pub struct LoadedCast {
    pub cast: Cast,
    /// `None` for the built-in cast.
    pub root: Option<PathBuf>,
    /// The lock or manifest that the files matched, if there is one.
    pub verified_by: Option<PathBuf>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    /// Relative to the cast's root.
    pub path: String,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// Something is left out, as its owner meant.
    Note,
    /// Something is left out, and runs still work.
    Warning,
    /// Some runs will be refused.
    Error,
}

impl Finding {
    fn note(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::warning(path, message) }
    }

    fn warning(path: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, path: path.into(), message: message.into() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CastError {
    #[error("{} is not a cast: it has no {ROUTING}, .squad/team.md, agents/NAME/agent.yaml or Markdown agent files. `squad-mcp cast export DIR` writes one to start from", .0.display())]
    NotACast(PathBuf),
    #[error("{}: {why}", path.display())]
    File { path: PathBuf, why: String },
    #[error("the cast does not match {}:\n  {}\nRestore these files, or accept them with `squad-mcp cast lock`", by.display(), mismatches.join("\n  "))]
    Mismatch { by: PathBuf, mismatches: Vec<String> },
    #[error("nothing was written, because these files exist with other content:\n  {}\nChoose another folder, or pass --force", .0.join("\n  "))]
    WouldOverwrite(Vec<String>),
    #[error("{0}")]
    Board(String),
}

impl CastError {
    fn file(path: impl Into<PathBuf>, why: impl ToString) -> Self {
        Self::File { path: path.into(), why: why.to_string() }
    }
}

/// The root of the cast to use: `chosen`, or else a `.github` in `working_folder` that holds a routing table.
pub fn locate(chosen: Option<&Path>, working_folder: &Path) -> Result<Option<PathBuf>, CastError> {
    // Teams of other tools can name addresses to contact, so they are used only when chosen.
    let Some(chosen) = chosen else {
        return Ok(Some(working_folder.join(".github")).filter(|root| has_tables(root)));
    };
    match locate_whole(chosen)? {
        None if overlay::discover(chosen).is_empty() => Err(CastError::NotACast(chosen.into())),
        None => Ok(Some(chosen.into())),
        root => Ok(root),
    }
}

/// The root of a cast or of another tool's team at `chosen`. Agent files alone are neither.
pub fn locate_whole(chosen: &Path) -> Result<Option<PathBuf>, CastError> {
    match [chosen.to_owned(), chosen.join(".github")].into_iter().find(|root| has_tables(root)) {
        None => foreign::locate(chosen),
        root => Ok(root),
    }
}

fn has_tables(root: &Path) -> bool {
    root.join(ROUTING).is_file()
}

/// The cast at `root`, or the built-in one.
pub fn load(root: Option<&Path>) -> Result<LoadedCast, CastError> {
    if let Some(root) = root.filter(|root| !has_tables(root)) {
        let mut findings = Vec::new();
        let cast = match squad_folder::team_file(root) {
            Some(team_file) => squad_folder::load(root, &team_file, &mut findings)?,
            None if agents::definitions(root).is_empty() => return load_agent_files(root),
            None => agents::load(root, &variable, &mut findings)?,
        };
        let cast = Cast { origin: Some(origin(root)), ..cast };
        return Ok(LoadedCast { cast, root: Some(root.into()), verified_by: None, findings });
    }
    let (files, mut findings, verified_by) = match root {
        None => (files::builtin(), Vec::new(), None),
        Some(root) => {
            let (files, findings) = files::on_disk(root)?;
            let verified_by = lock::verify(root, &files)?;
            (files, findings, verified_by)
        }
    };
    let cast = assemble(files, &mut findings)
        .map_err(|(path, why)| CastError::file(root.unwrap_or(Path::new("")).join(path), why))?;
    findings.extend(check::unplayable(&cast));
    let cast = Cast { origin: root.map(origin), ..cast };
    Ok(LoadedCast { cast, root: root.map(Path::to_owned), verified_by, findings })
}

/// The built-in cast, with the agent files in `root` laid over it.
fn load_agent_files(root: &Path) -> Result<LoadedCast, CastError> {
    let LoadedCast { mut cast, mut findings, .. } = load(None)?;
    cast.personas.values_mut().for_each(|persona| persona.path.clear());
    overlay::load(root, &mut cast, &mut findings);
    cast.origin = Some(format!("built-in with {}", origin(&root.canonicalize().unwrap_or(root.into()))));
    Ok(LoadedCast { cast, root: Some(root.into()), verified_by: None, findings })
}

/// The cast under `root` in `folder`, if there is one. A persona that cannot be read is left out.
pub fn in_folder(folder: &dyn Folder, root: &str) -> Result<Option<Cast>, CastError> {
    let from_top = |path: &str| format!("{root}/{path}");
    if !folder.has(&from_top(ROUTING)).map_err(|why| CastError::file(ROUTING, why))? {
        return Ok(None);
    }
    let mut files = Vec::new();
    for table in [ROUTING, ROSTER] {
        let text = folder.read(&from_top(table)).map_err(|why| CastError::file(table, why))?;
        files.push(CastFile { path: table.into(), text: text.into() });
    }
    let agents =
        Named { path: from_top("agents"), is_folder: true }.files(folder).map_err(CastError::Board)?;
    for path in agents.iter().filter(|path| persona::is_agent_file(path, || folder.read(path).ok())) {
        files.extend(
            folder.read(path).map(|text| CastFile { path: path[root.len() + 1..].into(), text: text.into() }),
        );
    }
    assemble(files, &mut Vec::new()).map(Some).map_err(|(path, why)| CastError::file(path, why))
}

/// The end of its path: results name it to callers, who have no business with the rest.
pub fn origin(root: &Path) -> String {
    let names: Vec<_> =
        root.iter().map(|name| name.to_string_lossy()).filter(|name| name != "/" && name != ".").collect();
    names[names.len().saturating_sub(2)..].join("/")
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn assemble(files: Vec<CastFile>, findings: &mut Vec<Finding>) -> Result<Cast, (&'static str, &'static str)> {
    let text = |path| files.iter().find(|file| file.path == path).map_or("", |file| &*file.text);
    let roster_tables = table::tables(text(ROSTER));
    let mut cast = Cast {
        routing: roster::routing(&table::tables(text(ROUTING)))
            .ok_or((ROUTING, "it has no table with the columns `Pattern / Keyword` and `Role(s)`"))?,
        roster: roster::members(&roster_tables)
            .ok_or((ROSTER, "it has no table with the columns `Role` and `Primary Agent`"))?,
        profiles: roster::profiles(&roster_tables),
        ..Cast::default()
    };
    // Each file is freed once it is parsed, so the cast is never in memory twice.
    for file in files.into_iter().filter(|file| {
        file.is_persona() && persona::is_agent_file(&file.path, || Some(file.text.to_string()))
    }) {
        match persona::parse(&file) {
            Err(why) => findings.push(Finding::warning(&file.path, format!("skipped: {why}"))),
            Ok(persona) => match cast.personas.get(&persona.name) {
                Some(first) => findings.push(Finding::warning(
                    &file.path,
                    format!(
                        "skipped: the name \"{}\" is a duplicate, and {} has it first",
                        persona.name, first.path
                    ),
                )),
                None => drop(cast.personas.insert(persona.name.clone(), persona)),
            },
        }
    }
    // Casts written for an editor leave the coordinator off the roster, since it is the one who reads it.
    const COORDINATOR: &str = "Squad Coordinator";
    if cast.personas.contains_key(COORDINATOR)
        && cast.roster.iter().all(|member| member.role != Role::COORDINATOR)
    {
        cast.roster.push(Member {
            role: Role::COORDINATOR,
            member_name: None,
            agent: COORDINATOR.into(),
            alternates: Vec::new(),
        });
    }
    Ok(cast)
}
