//! A review from a program.

use std::path::PathBuf;

use squad_core::{
    Options, Remark, Role,
    council::Verdict,
    decision::{Reference, Status},
    review::{self, ReviewOrder, Selection},
    run::{Run, RunName},
    views,
};
use squad_ports::{
    RunId,
    workspace::{Skipped, Span},
};
use tokio::sync::oneshot;

use super::{Error, Inner, SquadAgent, failure};

/// What to review, and how.
#[derive(Debug, Clone)]
#[must_use]
pub struct ReviewSubject(ReviewOrder);

impl ReviewSubject {
    /// A diff or a document. `name` is what findings in a document give as their path.
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::of(Selection::Text { name: name.into(), text: text.into() }, ".".into())
    }

    /// A change in the git repository that holds `folder`.
    pub fn change(folder: impl Into<PathBuf>, span: Span) -> Self {
        Self::of(Selection::Change(span), folder.into())
    }

    /// Files and folders, by their paths from `folder`.
    pub fn documents(
        folder: impl Into<PathBuf>,
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
    ) -> Self {
        Self::of(Selection::Paths(paths.into_iter().map(Into::into).collect()), folder.into())
    }

    /// What it is meant to do, or what to look at.
    pub fn request(self, text: impl Into<String>) -> Self {
        Self(ReviewOrder { request: Some(text.into()), ..self.0 })
    }

    /// Text that the seats should know of.
    pub fn context(self, text: impl Into<String>) -> Self {
        Self(ReviewOrder { context: Some(text.into()), ..self.0 })
    }

    /// Follows up what `earlier` left open. Each of those findings counts until a seat shows that it is fixed.
    pub fn since(self, earlier: &Review) -> Self {
        Self(ReviewOrder { since: Some(Reference::Run(RunName::Whole(earlier.run_id))), ..self.0 })
    }

    /// A role to sit beside the others. Each call adds another.
    pub fn role(mut self, role: &str) -> Self {
        self.0.options.roles.push(Role::new(role));
        self
    }

    /// A role to sit in place of the built-in ones; those that a board names always sit. Each call adds another.
    pub fn seat(mut self, role: &str) -> Self {
        self.0.seats.push(Role::new(role));
        self
    }

    fn of(selection: Selection, folder: PathBuf) -> Self {
        Self(ReviewOrder {
            tool: "squad_review".into(),
            selection,
            folder,
            request: None,
            context: None,
            seats: Vec::new(),
            since: None,
            options: Options::default(),
            traceparent: None,
        })
    }
}

/// A review that came to a verdict.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// By which the store knows it.
    pub run_id: RunId,
    /// That of the strictest finding that is neither waived nor fixed.
    pub verdict: Verdict,
    /// The strictest first.
    pub findings: Vec<ReviewFinding>,
    /// The paths that were read.
    pub read: Vec<String>,
    /// What no seat was shown, and why.
    pub skipped: Vec<Skipped>,
    /// Such as `squad.yml at 3f2a1bc`, or `built-in`.
    pub board: String,
    /// The decision record, in Markdown.
    pub text: String,
    /// Reckoned from the tokens and the configured prices.
    pub cost_usd: f64,
}

/// One finding of a [`Review`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReviewFinding {
    /// It stays the same from one review to the next, while the line that it quotes does.
    pub id: String,
    /// As it counts in the verdict.
    pub severity: Severity,
    /// One level higher than `severity` if its quote was not found, or it was refuted.
    pub raised_as: Severity,
    /// The defect, in a few words.
    pub title: String,
    /// What triggers it, and what goes wrong.
    pub why: String,
    /// What would mend it.
    pub fix: String,
    /// Empty for a finding on the subject as a whole.
    pub path: String,
    /// Counted from one, and present only if code found the quote there. Removed lines are counted in the base.
    pub lines: Option<std::ops::RangeInclusive<u32>>,
    /// The subject's own words at `lines`.
    pub quote: Option<String>,
    /// The roles that raised it.
    pub seats: Vec<String>,
    /// The rule that it breaks, in the words of the board's standard.
    pub standard: Option<String>,
    /// It is waived, so it does not count in the verdict.
    pub is_waived: bool,
    /// It is of the review that this one follows up, and was shown to be fixed.
    pub is_fixed: bool,
}

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// It holds nothing up.
    Note,
    /// It makes the verdict Go-With-Conditions.
    Condition,
    /// It makes the verdict Stop.
    Blocker,
}

impl SquadAgent {
    /// Judges `subject` with this agent's cast, under the board of its base unless one is named. A review with no
    /// verdict is an error. Dropping the future cancels it.
    ///
    /// Where the team's folder is the reviewed checkout, the cast is the base's too. A team's folder outside it gives
    /// the board if the base has none.
    pub async fn review(&self, subject: ReviewSubject) -> Result<Review, Error> {
        let (sender, result) = oneshot::channel();
        let agent = self.clone();
        tokio::spawn(async move {
            let mut sender = sender;
            let ended = agent.review_until(subject.0, sender.closed()).await;
            drop(sender.send(ended));
        });
        let run = result.await.map_err(|why| Error::new("internal_error", why))?.map_err(Error::of_core)?;
        let review = views::review::Review::of(&run).ok_or_else(|| failure(&run))?;
        let text = review.markdown();
        let Some(verdict) = run.header.verdict else {
            return Err(Error { partial_text: text, ..failure(&run) });
        };
        let report = review.report();
        Ok(Review {
            run_id: run.id(),
            verdict,
            findings: report.findings.into_iter().map(finding).collect(),
            read: report.coverage.read,
            skipped: report.coverage.skipped,
            board: run.header.plan.board_label().into(),
            text,
            cost_usd: run.header.usage.cost.as_dollars(),
        })
    }

    async fn review_until(
        &self,
        order: ReviewOrder,
        abandoned: impl Future,
    ) -> Result<Run, squad_core::Error> {
        let Inner { squad, caller, .. } = &*self.0;
        let started = squad.runs().admit(caller, squad.reviews().prepare(caller, order).await?).await?;
        let id = started.id();
        tokio::select! {
            ended = squad.runs().follow(caller, started, None, |_| {}) => ended,
            _ = abandoned => squad.runs().cancel(caller, id, Remark::default()).await,
        }
    }
}

fn finding(report: views::review::report::FindingReport) -> ReviewFinding {
    let severity = |severity| match severity {
        review::Severity::Note => Severity::Note,
        review::Severity::Condition => Severity::Condition,
        review::Severity::Blocker => Severity::Blocker,
    };
    let (lines, quote) = report.place.map(|place| (place.line..=place.end_line, place.quote)).unzip();
    ReviewFinding {
        id: report.id,
        severity: severity(report.severity),
        raised_as: severity(report.raised_as),
        title: report.title,
        why: report.why,
        fix: report.fix,
        path: report.path,
        lines,
        quote,
        seats: report.seats.iter().map(ToString::to_string).collect(),
        standard: report.standard.map(|rule| rule.standard),
        is_waived: report.status == Status::Waived,
        is_fixed: report.status == Status::Fixed,
    }
}
