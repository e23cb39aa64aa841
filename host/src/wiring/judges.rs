//! The cast and board of a local review: those of the branch that its change is compared with, unless others are named.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};
use squad_cast::board::{self, BoardFile, Entry, Folder};
use squad_config::Settings;
use squad_core::{
    Cast, Error,
    review::{Judges, Subject},
    text::first_few,
};
use squad_ports::{async_trait, workspace::Commit};
use squad_workspace::CommitFiles;

use super::{
    boards::place_in, find_board, find_project_board, load_cast, load_team_cast, with_any_board,
    with_placed_board,
};

/// Where a project keeps its cast.
const CAST_ROOT: &str = ".github";

/// Which cast the board of a review is laid over.
#[derive(Clone)]
pub(crate) enum ReviewCast {
    OfBase,
    InFolder(PathBuf),
    Given(Arc<Cast>),
}

#[derive(Clone)]
pub(crate) struct LocalJudges {
    pub cast: ReviewCast,
    pub board: Option<PathBuf>,
    /// A team's folder. Its board sits where the subject's repository has none, unless it is in that repository.
    pub team_folder: Option<PathBuf>,
    /// Added to every persona.
    pub instructions: Option<String>,
}

#[async_trait]
impl Judges for LocalJudges {
    async fn of(&self, subject: &Subject, base: Option<&Commit>, folder: &Path) -> Result<Cast, Error> {
        let (judges, subject, base, folder) =
            (self.clone(), subject.clone(), base.cloned(), folder.to_owned());
        let found = tokio::task::spawn_blocking(move || judges.find(&subject, base.as_ref(), &folder)).await;
        found.map_err(Into::into).flatten().map_err(|why| Error::refused("board_invalid", format!("{why:#}")))
    }
}

impl LocalJudges {
    pub(super) fn named_by(settings: &Settings) -> Self {
        let cast = settings.cast_dir.clone().map_or(ReviewCast::OfBase, ReviewCast::InFolder);
        Self {
            cast,
            board: settings.board_file.clone(),
            team_folder: settings.team_folder().cloned(),
            instructions: None,
        }
    }

    fn find(&self, subject: &Subject, base: Option<&Commit>, folder: &Path) -> Result<Cast> {
        let mut findings = Vec::new();
        let base = base.map(Base::new);
        let root = base.as_ref().and_then(|base| Path::new(&base.commit.repository).canonicalize().ok());
        let team_place = self.team_folder.as_deref().and_then(|team| place_in(root.as_deref()?, team));
        let is_team_at_top = team_place.as_deref().is_some_and(|place| ["", CAST_ROOT].contains(&place));
        let cast = match (&self.cast, &base) {
            (ReviewCast::Given(cast), Some(base)) if is_team_at_top && !cast.is_freeform => base.cast()?,
            (ReviewCast::Given(cast), _) => Cast::clone(cast),
            (ReviewCast::InFolder(folder), _) if self.team_folder.is_some() => load_team_cast(folder)?.cast,
            (ReviewCast::InFolder(folder), _) => load_cast(Some(folder))?.cast,
            (ReviewCast::OfBase, Some(base)) => base.cast()?,
            (ReviewCast::OfBase, None) => squad_cast::load(None)?.cast,
        };
        let mut cast = match (&self.board, &base) {
            (Some(file), _) => with_placed_board(cast, file, folder, &mut findings)?,
            (None, Some(base)) if let Some(file) = base.board()? => file.lay_over(cast, &mut findings).map_err(|why| {
                anyhow!("{why}\nA change is judged by its base's board. To judge the one that mends it, pass --board squad.yml")
            })?,
            (None, _) => {
                let team = self.team_folder.as_deref().filter(|_| team_place.is_none());
                let mut file = team.map(find_board).transpose()?.flatten();
                if file.is_none() && base.is_none() && subject.revisions.is_none() {
                    file = find_project_board(folder)?;
                }
                with_any_board(cast, file.as_deref(), None, &mut findings)?
            }
        };
        if self.board.is_none() && subject.revisions.is_none() {
            require_judges_from_before(subject, &cast, base.as_ref())?;
        }
        findings.iter().for_each(|finding| tracing::warn!("board: {finding}"));
        self.instructions.iter().for_each(|text| cast.instruct(text));
        Ok(cast)
    }
}

/// A diff that came as text names no base, so the files that its judges came from may hold it already.
fn require_judges_from_before(subject: &Subject, cast: &Cast, base: Option<&Base<'_>>) -> Result<()> {
    let edits = subject.edits_to(&cast.board);
    let suspect = match base {
        Some(base) => subject.edits_made_in(&cast.board, |path| base.read(path).ok()),
        None if cast.board.origin.is_some() => edits.iter().map(String::as_str).collect(),
        None => subject.edits_made_in(&cast.board, |_| None),
    };
    ensure!(
        suspect.is_empty(),
        "this change edits its own judges ({}), and no commit from before it is at hand to take them from; review it \
         with --base, or name a board with --board",
        first_few(suspect, 3)
    );
    Ok(())
}

struct Base<'a> {
    commit: &'a Commit,
    files: CommitFiles,
}

impl<'a> Base<'a> {
    fn new(commit: &'a Commit) -> Self {
        Self { commit, files: CommitFiles::of(commit) }
    }

    fn name_of(&self, path: &str) -> String {
        format!("{path} at {}", self.commit.id.get(..7).unwrap_or(&self.commit.id))
    }

    fn board(&self) -> Result<Option<BoardFile<'_>>> {
        Ok(board::find(self)?.map(|file| BoardFile {
            folder: self,
            file: file.into(),
            name: self.name_of(file),
        }))
    }

    fn cast(&self) -> Result<Cast> {
        let origin = self.name_of(CAST_ROOT);
        let found = squad_cast::in_folder(self, CAST_ROOT);
        match found
            .with_context(|| format!("the cast in {origin} cannot be used; name another with --cast"))?
        {
            Some(cast) => Ok(Cast { origin: Some(origin), ..cast }),
            None => Ok(squad_cast::load(None)?.cast),
        }
    }
}

impl Folder for Base<'_> {
    fn entries(&self, path: &str) -> io::Result<Vec<Entry>> {
        Ok(self.files.entries(path)?.into_iter().map(|(name, is_folder)| Entry { name, is_folder }).collect())
    }

    fn place(&self) -> &str {
        " in that commit"
    }

    fn has(&self, path: &str) -> io::Result<bool> {
        self.files.has(path)
    }

    fn read(&self, path: &str) -> io::Result<String> {
        squad_cast::read_text_from(&self.files.bytes(path)?[..], squad_cast::MAX_FILE_BYTES)
    }
}
