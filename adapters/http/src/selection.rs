//! The query of a list.

use std::str::FromStr;

use axum::extract::{Query, rejection::QueryRejection};
use serde::Deserialize;
use squad_core::{
    Error,
    budget::Month,
    decision::Status,
    engine::{Oversight, PageRequest, Period, RunFilter},
    memory::Project,
};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Selection {
    #[serde(alias = "status")]
    outcome: Option<String>,
    situation: Option<String>,
    verdict: Option<String>,
    project: Option<String>,
    requester: Option<String>,
    text: Option<String>,
    month: Option<String>,
    from: Option<String>,
    to: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
    #[serde(default)]
    pub html: bool,
    #[serde(default)]
    pub record: bool,
}

pub(crate) type Selected<T = Selection> = Result<Query<T>, QueryRejection>;

pub(crate) fn selection<T>(query: Selected<T>) -> Result<T, Error> {
    query.map(|Query(selection)| selection).map_err(|rejection| Error::Invalid(rejection.body_text()))
}

pub(crate) fn parsed<T: FromStr<Err = Error>>(text: Option<&String>) -> Result<Option<T>, Error> {
    text.map(|text| text.parse()).transpose()
}

impl Selection {
    pub(crate) fn page(&self) -> Result<PageRequest<'_>, Error> {
        let month = parsed(self.month.as_ref())?;
        Ok(PageRequest {
            period: Period::new(month.as_ref(), self.from.as_deref(), self.to.as_deref())?,
            cursor: self.cursor.as_deref(),
            limit: self.limit.unwrap_or(Oversight::DEFAULT_PAGE),
        })
    }

    pub(crate) fn run_filter(&self) -> Result<RunFilter, Error> {
        Ok(RunFilter {
            outcome: parsed(self.outcome.as_ref())?,
            situation: parsed(self.situation.as_ref())?,
            verdict: parsed(self.verdict.as_ref())?,
            project: parsed(self.project.as_ref())?,
            requester: parsed(self.requester.as_ref())?,
            text: parsed(self.text.as_ref())?,
        })
    }

    /// A filter that is passed over would pass the whole off as the part.
    pub(crate) fn without_run_filters(self) -> Result<Self, Error> {
        let Self { outcome, situation, verdict, project, requester, text, .. } = &self;
        if [outcome, situation, verdict, project, requester, text].iter().all(|filter| filter.is_none()) {
            return Ok(self);
        }
        let why = "`outcome`, `situation`, `verdict`, `project`, `requester` and `text` filter /admin/runs only; here there is `month`";
        Err(Error::Invalid(why.into()))
    }

    pub(crate) fn month_alone(self) -> Result<Option<Month>, Error> {
        if self.from.is_some() || self.to.is_some() {
            return Err(Error::Invalid("spend is kept by `month`, so it takes no `from` or `to`".into()));
        }
        parsed(self.without_run_filters()?.month.as_ref())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConditionSelection {
    status: Option<String>,
    project: Option<String>,
    month: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
}

impl ConditionSelection {
    /// Which conditions, and of which runs.
    pub(crate) fn split(self) -> Result<(Option<Status>, Option<Project>, Selection), Error> {
        let Self { status, project, month, cursor, limit } = self;
        let runs = Selection { month, cursor, limit, ..Selection::default() };
        Ok((parsed(status.as_ref())?, parsed(project.as_ref())?, runs))
    }
}
