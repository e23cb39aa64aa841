//! A measurement for a person to read.

use squad_core::{
    Usd,
    eval::{Arm, Rate},
    text::{comma_list, counted},
    views::eval::{ArmReport, CaseReport, ChallengerReport, Difference, EvalReport},
};

use crate::cli::terminal::columns;

const SIGNIFICANT: f64 = 0.05;

pub(super) fn of(report: &EvalReport) -> String {
    let EvalReport { flawed, clean, board, .. } = report;
    let partial = if report.complete { "" } else { " It is not finished." };
    let cases = counted(flawed + clean, "case");
    let mut parts =
        vec![format!("The board ({}) on {cases}: {flawed} flawed and {clean} clean.{partial}", board.name)];
    parts.push(arms(report) + "\nIn brackets is the 95% confidence interval.");
    parts.extend(difference(&report.difference));
    parts.extend((!board.seats.is_empty()).then(|| seats(report)));
    parts.push(challenger(&board.challenger));
    parts.extend(shortfalls(&report.cases));
    parts.join("\n\n")
}

fn arms(report: &EvalReport) -> String {
    let row = |name: &str, cell: fn(&ArmReport) -> String| {
        [name.into(), cell(&report.board.figures), cell(&report.baseline)]
    };
    let mut rows = vec![
        [String::new(), Arm::Board.to_string(), Arm::Baseline.to_string()],
        row("Caught", |arm| with_interval(arm.caught)),
        row("False stops", |arm| with_interval(arm.false_stops)),
        row("False conditions", |arm| with_interval(arm.false_conditions)),
        row("Invented quotes", |arm| with_interval(arm.invented_quotes)),
        row("Cost", cost),
        row("Model", |arm| comma_list(&arm.models)),
    ];
    rows.extend((!report.complete).then(|| row("No verdict", |arm| arm.no_verdict.to_string())));
    columns(&rows)
}

fn cost(arm: &ArmReport) -> String {
    let unanswered = (arm.unanswered_usd > 0.0)
        .then(|| format!(", {} of it for no answer", Usd::dollars(arm.unanswered_usd)));
    format!("{}{}", Usd::dollars(arm.cost_usd), unanswered.unwrap_or_default())
}

fn with_interval(Rate { count, of, rate, low, high }: Rate) -> String {
    rate.map_or("none to count".into(), |rate| {
        format!("{count} of {of}, {:.0}% ({:.0}-{:.0}%)", rate * 100.0, low * 100.0, high * 100.0)
    })
}

fn difference(&Difference { only_board, only_baseline, p_value }: &Difference) -> Option<String> {
    let reading =
        if p_value < SIGNIFICANT { "That is unlikely to be chance" } else { "That could be chance" };
    (only_board + only_baseline > 0).then(|| {
        format!(
            "The board caught {} that the baseline missed, and the baseline {only_baseline} that the board missed. \
             {reading} (p = {p_value:.2}).",
            counted(only_board, "flaw")
        )
    })
}

fn seats(report: &EvalReport) -> String {
    let counts = |rate: Rate| format!("{} of {}", rate.count, rate.of);
    let mut rows = vec![["Seat", "Caught", "Only this seat", "False stops"].map(String::from)];
    rows.extend(report.board.seats.iter().map(|seat| {
        [seat.role.to_string(), counts(seat.caught), seat.caught_alone.to_string(), counts(seat.false_stops)]
    }));
    columns(&rows)
}

fn challenger(report: &ChallengerReport) -> String {
    if report.refuted + report.merged == 0 {
        return "No finding was refuted or merged by a challenger.".into();
    }
    format!(
        "The challenger refuted {} and merged {}. That removed {} and {} with false conditions, and lost {} that had been caught.",
        counted(report.refuted, "finding"),
        report.merged,
        counted(report.false_stops_removed, "false stop"),
        counted(report.false_conditions_removed, "verdict"),
        counted(report.catches_lost, "flaw"),
    )
}

/// Each review that there is something to learn from.
fn shortfalls(cases: &[CaseReport]) -> Option<String> {
    let results = cases.iter().flat_map(|case| Arm::BOTH.map(|arm| (case, arm, case.result(arm))));
    let rows = results.filter(|(.., result)| !result.is_right()).filter_map(|(case, arm, result)| {
        Some([case.name.clone(), arm.to_string(), result.summary().into(), result.run_id?.to_string()])
    });
    let rows = Vec::from_iter(rows);
    (!rows.is_empty())
        .then(|| format!("To read one of these, use `squad-mcp runs show RUN`:\n{}", columns(&rows)))
}
