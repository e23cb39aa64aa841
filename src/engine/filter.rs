//! Which runs a list holds.

use std::str::FromStr;

use squad_ports::Timestamp;
use unicode_normalization::UnicodeNormalization;

use crate::{
    Error,
    budget::Month,
    council::Verdict,
    memory::Project,
    run::{Outcome, RunHeader, Situation},
    text::{comma_list, day_or_time},
};

const MOST_SEARCH_CHARS: usize = 200;
/// Of each text, only the start is searched.
const SEARCHED_CHARS: usize = 4_000;

#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    pub outcome: Option<Outcome>,
    pub situation: Option<Situation>,
    pub verdict: Option<VerdictFilter>,
    pub project: Option<Project>,
    /// In their name or their subject.
    pub requester: Option<Words>,
    /// In the request, and the titles and paths of its blockers and conditions; or the start of its id.
    pub text: Option<Words>,
}

impl RunFilter {
    /// The index that holds every run that it admits.
    pub(super) fn indexed_outcome(&self) -> Option<Outcome> {
        let of_situation = self.situation.map(|situation| match situation {
            Situation::Queued | Situation::Retrying => Outcome::Running,
            Situation::NotReady => Outcome::Completed,
        });
        self.outcome.or(of_situation)
    }

    /// As far as a header tells, which leaves `situation` and `text`.
    pub(super) fn admits(&self, run: &RunHeader) -> bool {
        let requester = [run.requester.shown(), &run.requester.subject];
        self.indexed_outcome().is_none_or(|outcome| outcome == run.outcome())
            && self.verdict.is_none_or(|verdict| verdict.admits(run))
            && (self.project.is_none() || self.project == run.options.project)
            && self.requester.as_ref().is_none_or(|words| words.missing_from(requester).is_none())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum VerdictFilter {
    Is(Verdict),
    /// Completed, with no council having sat.
    None,
}

impl VerdictFilter {
    fn admits(self, run: &RunHeader) -> bool {
        match self {
            Self::Is(verdict) => run.verdict == Some(verdict),
            Self::None => run.verdict.is_none() && run.outcome() == Outcome::Completed,
        }
    }
}

impl FromStr for VerdictFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        let wrong =
            |_| Error::Invalid(format!("`verdict` must be one of: {}, none", comma_list(Verdict::ALL)));
        text.parse().map(Self::Is).map_err(wrong)
    }
}

/// All of them must be there, in any order, case and Unicode form, and whole or as part of a longer word.
#[derive(Debug, Clone)]
pub struct Words(Vec<String>);

impl Words {
    /// A shorter start of an id would be a word by chance.
    pub(super) fn without_start_of(&self, id: &str) -> Self {
        const LEAST_ID_CHARS: usize = 8;
        let is_start = |word: &&String| word.len() >= LEAST_ID_CHARS && id.starts_with(*word);
        Self(self.0.iter().filter(|word| !is_start(word)).cloned().collect())
    }

    /// Those that none of `texts` holds, if there are any.
    pub(super) fn missing_from<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut missing = self.0.clone();
        for text in texts.into_iter().map(folded) {
            missing.retain(|word| !text.contains(word));
        }
        (!missing.is_empty()).then_some(Self(missing))
    }
}

impl FromStr for Words {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.chars().nth(MOST_SEARCH_CHARS).is_some() {
            return Err(Error::Invalid(format!("a search holds at most {MOST_SEARCH_CHARS} characters")));
        }
        Ok(Self(folded(text).split_whitespace().map(str::to_owned).collect()))
    }
}

fn folded(text: &str) -> String {
    text.chars().take(SEARCHED_CHARS).nfkc().collect::<String>().to_lowercase()
}

/// The time in which a run was started, or an event happened. Either end may be open.
#[derive(Debug, Clone, Copy, Default)]
pub struct Period {
    /// The millisecond before its first.
    pub(super) after: Option<Timestamp>,
    pub(super) last: Option<Timestamp>,
}

impl Period {
    /// What is within all that are given. `from` and `to` are each a time with its zone, or a whole day in UTC.
    pub fn new(month: Option<&Month>, from: Option<&str>, to: Option<&str>) -> Result<Self, Error> {
        let from = from.map(|text| day_or_time("`from`", text, "00:00:00")).transpose()?;
        let to = to.map(|text| day_or_time("`to`", text, "23:59:59.999")).transpose()?;
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(Error::Invalid("the period ends before it begins; swap `from` and `to`".into()));
        }
        let before_from = from.and_then(|from| from.checked_sub(jiff::SignedDuration::from_millis(1)).ok());
        let (before_month, end_of_month) = month.map(Month::bounds).map(<(_, _)>::from).unzip();
        Ok(Self { after: before_from.max(before_month), last: to.into_iter().chain(end_of_month).min() })
    }
}
