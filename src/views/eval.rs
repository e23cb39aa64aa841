//! What a measurement found, over the cases that have a verdict.

use std::collections::BTreeSet;

use serde::Serialize;
use squad_ports::RunId;

use crate::{
    Role, Usd,
    council::Verdict,
    eval::{Answer, Arm, Case, Judgement, Rate, Score, sign_test},
    run::Run,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalReport {
    /// Whether both arms have a verdict on every case.
    pub complete: bool,
    pub flawed: usize,
    pub clean: usize,
    pub board: BoardReport,
    pub baseline: ArmReport,
    pub difference: Difference,
    pub cases: Vec<CaseReport>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ArmReport {
    /// As the providers name them.
    pub models: BTreeSet<String>,
    pub caught: Rate,
    pub false_stops: Rate,
    /// Clean cases that got Go-With-Conditions.
    pub false_conditions: Rate,
    pub invented_quotes: Rate,
    /// Also of reviews that have no verdict.
    pub cost_usd: f64,
    /// The part of that for calls which gave no answer, such as those of a process that was killed.
    pub unanswered_usd: f64,
    pub no_verdict: usize,
}

#[derive(Debug, Serialize)]
pub struct BoardReport {
    pub name: String,
    #[serde(flatten)]
    pub figures: ArmReport,
    pub seats: Vec<SeatReport>,
    pub challenger: ChallengerReport,
}

/// Of the cases on which it sat, before the challenge.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SeatReport {
    pub role: Role,
    pub caught: Rate,
    /// Flawed cases that no other seat caught.
    pub caught_alone: usize,
    pub false_stops: Rate,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChallengerReport {
    /// Findings.
    pub refuted: usize,
    pub merged: usize,
    /// Cases.
    pub false_stops_removed: usize,
    pub false_conditions_removed: usize,
    pub catches_lost: usize,
}

/// Flawed cases that only one arm caught.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub only_board: usize,
    pub only_baseline: usize,
    pub p_value: f64,
}

#[derive(Debug, Serialize)]
pub struct CaseReport {
    pub name: String,
    pub flawed: bool,
    pub board: CaseResult,
    pub baseline: CaseResult,
}

/// How one arm did on one case.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    pub run_id: Option<RunId>,
    pub verdict: Option<Verdict>,
    /// For a flawed case that has a verdict.
    pub caught: Option<bool>,
    /// Why there is no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip)]
    score: Option<Score>,
    #[serde(skip)]
    cost: Usd,
    #[serde(skip)]
    unanswered: Usd,
    #[serde(skip)]
    models: BTreeSet<String>,
}

impl CaseResult {
    pub fn of(run: &Run, case: &Case) -> Self {
        let score = Score::of(run, &case.answer);
        let judgement = score.as_ref().map(|score| score.judgement);
        let why_not = || match (run.header.failure(), run.signature.caution()) {
            (Some(failure), _) => format!("{}: {}", failure.code, failure.message),
            (None, Some(caution)) => caution.to_string(),
            (None, None) => "it has not finished".into(),
        };
        Self {
            run_id: Some(run.id()),
            verdict: judgement.map(|judgement| judgement.verdict),
            caught: judgement.filter(|_| case.answer != Answer::Clean).map(|judgement| judgement.has_caught),
            error: score.is_none().then(why_not),
            cost: run.header.usage.cost,
            unanswered: run.header.unanswered.values().copied().sum(),
            models: run
                .journal
                .all_answers()
                .filter_map(|answer| Some(answer.call.as_ref()?.model.clone()))
                .collect(),
            score,
        }
    }

    pub fn not_started(why: impl ToString) -> Self {
        Self { error: Some(why.to_string()), ..Self::default() }
    }

    pub fn is_right(&self) -> bool {
        self.caught.unwrap_or(self.verdict == Some(Verdict::Go))
    }

    /// Such as `caught` or `false stop`.
    pub fn summary(&self) -> &'static str {
        match (self.caught, self.verdict) {
            (_, None) => "no verdict",
            (Some(true), _) => "caught",
            (Some(false), _) => "missed",
            (None, Some(Verdict::Go)) => "passed",
            (None, Some(Verdict::GoWithConditions)) => "false conditions",
            (None, Some(Verdict::Stop)) => "false stop",
        }
    }
}

impl CaseReport {
    pub fn result(&self, arm: Arm) -> &CaseResult {
        match arm {
            Arm::Board => &self.board,
            Arm::Baseline => &self.baseline,
        }
    }
}

impl EvalReport {
    pub fn new(board_name: &str, cases: Vec<CaseReport>) -> Self {
        let count = |counts: fn(&CaseReport) -> bool| cases.iter().filter(|case| counts(case)).count();
        let only_board = count(|case| (case.board.caught, case.baseline.caught) == (Some(true), Some(false)));
        let only_baseline =
            count(|case| (case.board.caught, case.baseline.caught) == (Some(false), Some(true)));
        let [board, baseline] = Arm::BOTH.map(|arm| ArmReport::of(&cases, arm));
        let scores = Scores::of(&cases, Arm::Board);
        Self {
            complete: board.no_verdict + baseline.no_verdict == 0,
            flawed: count(|case| case.flawed),
            clean: count(|case| !case.flawed),
            board: BoardReport {
                name: board_name.into(),
                figures: board,
                seats: scores.seats(),
                challenger: scores.challenger(),
            },
            baseline,
            difference: Difference {
                only_board,
                only_baseline,
                p_value: sign_test(only_board, only_baseline),
            },
            cases,
        }
    }
}

impl ArmReport {
    fn of(cases: &[CaseReport], arm: Arm) -> Self {
        let results = || cases.iter().map(|case| case.result(arm));
        let scores = Scores::of(cases, arm);
        let clean_with =
            |verdict| Rate::among(scores.clean.iter().map(|score| score.judgement.verdict == verdict));
        Self {
            models: results().flat_map(|result| result.models.clone()).collect(),
            caught: Rate::among(scores.flawed.iter().map(|score| score.judgement.has_caught)),
            false_stops: clean_with(Verdict::Stop),
            false_conditions: clean_with(Verdict::GoWithConditions),
            invented_quotes: Rate::new(
                scores.sum(|score| score.invented_quotes),
                scores.sum(|score| score.quotes),
            ),
            cost_usd: results().map(|result| result.cost).sum::<Usd>().as_dollars(),
            unanswered_usd: results().map(|result| result.unanswered).sum::<Usd>().as_dollars(),
            no_verdict: results().filter(|result| result.score.is_none()).count(),
        }
    }
}

struct Scores<'a> {
    flawed: Vec<&'a Score>,
    clean: Vec<&'a Score>,
}

impl<'a> Scores<'a> {
    fn of(cases: &'a [CaseReport], arm: Arm) -> Self {
        let of_kind = |flawed: bool| {
            let cases = cases.iter().filter(|case| case.flawed == flawed);
            cases.filter_map(|case| case.result(arm).score.as_ref()).collect()
        };
        Self { flawed: of_kind(true), clean: of_kind(false) }
    }

    fn all(&self) -> impl Iterator<Item = &'a Score> {
        self.flawed.iter().chain(&self.clean).copied()
    }

    fn sum(&self, part: fn(&Score) -> usize) -> usize {
        self.all().map(part).sum()
    }

    fn seats(&self) -> Vec<SeatReport> {
        let roles = BTreeSet::from_iter(self.all().flat_map(|score| &score.seats).map(|(role, _)| role));
        let report = |role: &Role| {
            let own = |score: &&Score| score.seats.iter().find(|(seat, _)| seat == role).map(|(_, own)| *own);
            let is_alone = |score: &&&Score| {
                score.seats.iter().filter(|(_, own)| own.has_caught).map(|(seat, _)| seat).eq([role])
            };
            SeatReport {
                role: role.clone(),
                caught: Rate::among(self.flawed.iter().filter_map(own).map(|own| own.has_caught)),
                caught_alone: self.flawed.iter().filter(is_alone).count(),
                false_stops: Rate::among(
                    self.clean.iter().filter_map(own).map(|own| own.verdict == Verdict::Stop),
                ),
            }
        };
        roles.into_iter().map(report).collect()
    }

    fn challenger(&self) -> ChallengerReport {
        let undone = |scores: &[&Score], holds: fn(Judgement) -> bool| {
            scores.iter().filter(|score| holds(score.before_challenge) && !holds(score.judgement)).count()
        };
        ChallengerReport {
            refuted: self.sum(|score| score.refuted),
            merged: self.sum(|score| score.merged),
            false_stops_removed: undone(&self.clean, |judgement| judgement.verdict == Verdict::Stop),
            false_conditions_removed: undone(&self.clean, |judgement| {
                judgement.verdict == Verdict::GoWithConditions
            }),
            catches_lost: undone(&self.flawed, |judgement| judgement.has_caught),
        }
    }
}
