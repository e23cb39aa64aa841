//! Pins a subject and plans its review; and checks each answer against the repository.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use squad_ports::{
    Clock, Finish, RunId, TenantId, async_trait,
    workspace::{Commit, Span, Unavailable, Workspace},
};

use super::{Since, Subject, plan::Planning, seating::Seating, sources::Fetched, turn::Turn};
use crate::{
    Brief, Caller, Cast, Casts, Error, Options, Policy, Role,
    decision::{Decisions, Reference},
    memory::{Inquiry, Memory},
    run::{
        Reading, Run, StepId,
        commands::admit::{NewRun, new_run},
    },
    sync::Cores,
    text::{comma_list, first_chars},
};

const NAME_CHARS: usize = 200;

#[derive(Debug, Clone)]
pub struct ReviewOrder {
    /// The tool's name, for results and the audit.
    pub tool: String,
    pub selection: Selection,
    /// Where a local caller works.
    pub folder: PathBuf,
    /// What the subject is meant to do, or what to look at.
    pub request: Option<String>,
    pub context: Option<String>,
    /// In place of the built-in ones.
    pub seats: Vec<Role>,
    /// The earlier run whose open findings it follows up.
    pub since: Option<Reference>,
    pub options: Options,
    pub traceparent: Option<String>,
}

/// What to review.
#[derive(Debug, Clone)]
pub enum Selection {
    /// A diff or a document. It is the only one that a remote caller can give.
    Text {
        name: String,
        text: String,
    },
    /// The same, or a DOCX or PDF.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
    Change(Span),
    Paths(Vec<PathBuf>),
}

/// Finds the cast and board of a local review. A change must not choose its own judges, so they are its base's
/// unless others were named.
#[async_trait]
pub trait Judges: Send + Sync {
    /// `folder` is where the caller works.
    async fn of(&self, subject: &Subject, base: Option<&Commit>, folder: &Path) -> Result<Cast, Error>;
}

/// An order whose subject, judges and history have been read.
struct Settled {
    tool: String,
    subject: Subject,
    tracked_paths: Vec<String>,
    brief: Brief,
    seats: Vec<Role>,
    options: Options,
    cast: Arc<Cast>,
    since: Option<Arc<Since>>,
    traceparent: Option<String>,
}

pub struct Reviews {
    pub(crate) workspace: Option<Arc<dyn Workspace>>,
    pub(crate) judges: Option<Arc<dyn Judges>>,
    pub(crate) decisions: Decisions,
    pub(crate) memory: Arc<Memory>,
    pub(crate) casts: Arc<Casts>,
    pub(crate) policy: Arc<Policy>,
    pub(crate) cores: Arc<Cores>,
    pub(crate) clock: Arc<dyn Clock>,
    /// Without one, a client's model does the steps, whatever models the board names.
    pub(crate) has_model: bool,
}

impl Reviews {
    /// A run with its subject pinned and its steps planned. Nothing is stored until it is admitted.
    pub async fn prepare(&self, caller: &Caller, order: ReviewOrder) -> Result<Run, Error> {
        let ReviewOrder { tool, selection, folder, request, context, seats, since, mut options, traceparent } =
            order;
        self.memory.settle_project(&mut options)?;
        let names_files = matches!(selection, Selection::Paths(_));
        let subject = self.pin(caller, selection, &folder).await?;
        let request = request.filter(|request| !request.trim().is_empty());
        let mut brief =
            Brief::new(&request.unwrap_or_else(|| subject.default_request()), context.as_deref())?;
        let cast = self.judges(caller, &subject, &folder, &options).await?;
        let tracked_paths = match &self.workspace {
            Some(workspace) if names_files => {
                workspace.tracked_paths(&folder, &Vec::from_iter(subject.paths().map(PathBuf::from))).await
            }
            _ => Vec::new(),
        };

        let since = match since {
            Some(reference) => Some(self.since(caller, reference, &subject).await?),
            None => None,
        };
        let followed = since.as_ref().and_then(|since| since.run);
        let inquiry = Inquiry::of_review(&brief, &subject);
        brief.recalled = self.memory.recall(caller, &options, &inquiry, followed).await?;
        self.plan(
            caller,
            Settled { tool, subject, tracked_paths, brief, seats, options, cast, since, traceparent },
        )
        .await
    }

    /// The same for a subject and judges that are at hand. It is shown nothing of earlier runs.
    pub(crate) async fn prepare_given(
        &self,
        caller: &Caller,
        tool: &str,
        subject: Subject,
        brief: Brief,
        cast: Arc<Cast>,
    ) -> Result<Run, Error> {
        let settled = Settled {
            tool: tool.into(),
            subject,
            tracked_paths: Vec::new(),
            brief,
            seats: Vec::new(),
            options: Options::default(),
            cast,
            since: None,
            traceparent: None,
        };
        self.plan(caller, settled).await
    }

    async fn plan(&self, caller: &Caller, settled: Settled) -> Result<Run, Error> {
        let Settled { tool, subject, tracked_paths, mut brief, seats, options, cast, since, traceparent } =
            settled;
        if self.has_model {
            self.policy.models.require_those_of(&cast.board, self.policy.setting_names.models_file)?;
        }
        let policy = self.policy.clone();
        let is_local = caller.is_local();
        let text_bytes = subject.text_bytes() + brief.context().map_or(0, str::len);
        let plan = move || {
            let (subject, tracked_paths, cast) = (&subject, &tracked_paths, &*cast);
            let seating =
                Seating { subject, tracked_paths, brief: &brief, chosen: &seats, options: &options, cast };
            let (plan, mut pinned) = Planning { seating, since: since.as_ref(), policy: &policy }.plan()?;
            if is_local {
                pinned.pin_judges(&plan, cast)?;
            }
            brief.pinned = Some(Arc::new(pinned));
            Ok::<_, Error>(NewRun { tool, brief, options, traceparent, plan })
        };
        let new = self.cores.run(caller.tenant(), text_bytes, plan).await?;
        Ok(new_run(RunId::random(), new, caller, self.clock.now()))
    }

    async fn since(
        &self,
        caller: &Caller,
        reference: Reference,
        subject: &Subject,
    ) -> Result<Arc<Since>, Error> {
        let mut since = self.decisions.since(caller, reference, subject).await?;
        let mut fetched = Fetched::default();
        if let (Some(base), Some(workspace)) = (subject.base(), &self.workspace) {
            fetched.files = workspace.read(base, &since.base_paths(subject)).await?;
        }
        let subject = subject.clone();
        let place = move || {
            since.place_in(&subject, &fetched);
            Arc::new(since)
        };
        Ok(self.cores.run(caller.tenant(), usize::MAX, place).await)
    }

    /// Whether a local caller can name a change or paths.
    pub fn reads_files(&self) -> bool {
        self.workspace.is_some()
    }

    async fn pin(&self, caller: &Caller, selection: Selection, folder: &Path) -> Result<Subject, Error> {
        let (name, contents) = match (selection, self.workspace.as_ref().filter(|_| caller.is_local())) {
            (Selection::Text { name, text }, _) => {
                let read = move || Subject::of_text(&first_chars(&name, NAME_CHARS), &text);
                return self.cores.run(caller.tenant(), usize::MAX, read).await;
            }
            (_, None) => {
                let why = "this server reads none of its own files for a caller; send the diff or the document as `subject`";
                return Err(Error::Invalid(why.into()));
            }
            (Selection::Bytes { name, bytes }, Some(workspace)) => {
                (name.clone(), workspace.document(&name, bytes).await?)
            }
            (Selection::Change(span), Some(workspace)) => {
                (String::new(), workspace.change(folder, &span).await?)
            }
            (Selection::Paths(paths), Some(workspace)) => {
                let name = first_chars(&comma_list(paths.iter().map(|path| path.display())), NAME_CHARS);
                (name, workspace.documents(folder, &paths).await?)
            }
        };
        self.cores.run(caller.tenant(), usize::MAX, move || Subject::new(&name, contents)).await
    }

    async fn judges(
        &self,
        caller: &Caller,
        subject: &Subject,
        folder: &Path,
        options: &Options,
    ) -> Result<Arc<Cast>, Error> {
        let is_named = options.squad.as_deref().is_some_and(|name| name != "default");
        let (Some(judges), Some(workspace), true) =
            (&self.judges, &self.workspace, caller.is_local() && !is_named)
        else {
            return self.casts.chosen_by(options).cloned();
        };
        let base = match &subject.revisions {
            Some(revisions) => revisions.target.clone(),
            None => workspace.default_branch(folder).await,
        };
        judges.of(subject, base.as_ref(), folder).await.map(Arc::new)
    }
}

/// It does the slow part of taking an answer, so that no commit waits for git or for a search.
#[derive(Clone)]
pub(crate) struct AnswerChecker {
    pub workspace: Option<Arc<dyn Workspace>>,
    pub casts: Arc<Casts>,
    pub cores: Arc<Cores>,
}

impl AnswerChecker {
    /// `None` if `run` is no review.
    pub(crate) async fn check(
        &self,
        tenant: &TenantId,
        run: &Run,
        step: StepId,
        text: &str,
        finish: Finish,
    ) -> Option<Reading> {
        let pinned = run.brief.pinned.clone()?;
        let duty = run.step(step).duty;
        let reply = text.to_owned();
        let turn = self.cores.run(tenant, text.len(), move || Turn::read(duty, &reply, finish)).await;
        let mut fetched = Fetched::default();
        if let Err(why) =
            self.fetch(&pinned.subject, run.header.plan.since.as_deref(), &turn, &mut fetched).await
        {
            tracing::warn!(%why, "a review could not read its base commit");
            fetched.failure = Some("the repository cannot be read".into());
        }
        let run = run.clone();
        let cast = self.casts.chosen_by(&run.header.options).unwrap_or(&self.casts.default).clone();
        let standards =
            run.standards(run.step(step), &cast).iter().map(|standard| standard.text.len()).sum::<usize>();
        let text_bytes =
            pinned.subject.text_bytes() + standards + fetched.files.values().map(String::len).sum::<usize>();
        Some(
            self.cores
                .run(tenant, text_bytes, move || turn.check(&run, &pinned, step, &cast, &fetched))
                .await,
        )
    }

    async fn fetch(
        &self,
        subject: &Subject,
        since: Option<&Since>,
        turn: &Turn,
        fetched: &mut Fetched,
    ) -> Result<(), Unavailable> {
        let Some(base) = subject.base() else { return Ok(()) };
        let workspace =
            self.workspace.as_ref().ok_or(Unavailable::new("this process reads no repository"))?;
        for text in turn.searches() {
            fetched.holders.insert(text.into(), workspace.search(base, text).await?);
        }
        let paths = turn.base_paths(subject, since, fetched);
        if !paths.is_empty() {
            fetched.files = workspace.read(base, &paths).await?;
        }
        for path in turn.missed_paths(subject, fetched) {
            let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
            // A folder that cannot be listed, such as one outside the repository, has nothing to show.
            fetched.neighbours.insert(path.into(), workspace.list(base, folder).await.unwrap_or_default());
        }
        Ok(())
    }
}
