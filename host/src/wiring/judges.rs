//! The cast and board of a local review: those of the commit that its change started at, unless others are named.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use squad_cast::{
    Finding,
    board::{self, BoardFile, Entry, Folder},
};
use squad_config::Settings;
use squad_core::{
    Cast, Error,
    review::{Judges, Subject},
    text::first_few,
};
use squad_ports::{async_trait, workspace::Commit};
use squad_workspace::CommitFiles;

use super::{find_board, load_cast, with_board};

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
    /// A library's team folder. Its board sits where the subject's repository has none, unless it is in that repository.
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
        Self { cast, board: settings.board_file.clone(), team_folder: None, instructions: None }
    }

    fn find(&self, subject: &Subject, base: Option<&Commit>, folder: &Path) -> Result<Cast> {
        let mut findings = Vec::new();
        let base = base.map(Base::new);
        let cast = match (&self.cast, &base) {
            (ReviewCast::Given(cast), _) => Cast::clone(cast),
            (ReviewCast::InFolder(folder), _) => load_cast(Some(folder))?.cast,
            (ReviewCast::OfBase, Some(base)) => base.cast()?,
            (ReviewCast::OfBase, None) => squad_cast::load(None)?.cast,
        };
        let mut cast = match (&self.board, &base) {
            (Some(file), _) => with_board(cast, file, &mut findings)?,
            (None, Some(base)) if let Some(file) = base.board()? => file.lay_over(cast, &mut findings).context(
                "a change is judged by its base's board; to judge the change that mends it, name another with --board",
            )?,
            (None, _) => self.with_loose_board(cast, subject, base.as_ref(), folder, &mut findings)?,
        };
        findings.iter().for_each(|finding| tracing::warn!("board: {finding}"));
        self.instructions.iter().for_each(|text| cast.instruct(text));
        Ok(cast)
    }

    /// With no committed board to go by, one on disk may sit if the subject cannot have edited it.
    fn with_loose_board(
        &self,
        cast: Cast,
        subject: &Subject,
        base: Option<&Base<'_>>,
        folder: &Path,
        findings: &mut Vec<Finding>,
    ) -> Result<Cast> {
        let is_in_git = base.is_some() || subject.revisions.is_some();
        let root = squad_workspace::repository_root(folder).filter(|_| is_in_git);
        let is_apart = |team: &&Path| {
            root.as_ref().is_none_or(|root| team.canonicalize().is_ok_and(|team| !team.starts_with(root)))
        };
        for folder in
            self.team_folder.as_deref().filter(is_apart).into_iter().chain((!is_in_git).then_some(folder))
        {
            let Some(file) = find_board(folder)? else { continue };
            let cast = with_board(cast, &file, findings)?;
            let edits = subject.edits_to(&cast.board);
            ensure!(
                is_in_git || edits.is_empty(),
                "this change edits its own judges ({}), and no base commit is at hand to take them from; review it \
                 with --base, or name a board with --board",
                first_few(edits, 3)
            );
            return Ok(cast);
        }
        Ok(cast)
    }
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

    fn has(&self, path: &str) -> io::Result<bool> {
        self.files.has(path)
    }

    fn read(&self, path: &str) -> io::Result<String> {
        squad_cast::read_text_from(&self.files.bytes(path)?[..], squad_cast::MAX_FILE_BYTES)
    }
}
