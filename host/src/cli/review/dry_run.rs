//! What a review would read, who would read it, and what that would cost.

use anyhow::Result;
use serde_json::json;
use squad_core::{
    Role,
    review::{Forecast, Part, shown_path},
    run::Duty,
    text::{comma_list, counted},
    views::review::Review,
};

use super::output::Format;
use crate::{cli::terminal, wiring::Wiring};

pub(super) fn show(review: &Review<'_>, forecast: Forecast, format: Format, wiring: &Wiring) -> Result<()> {
    let header = &review.run.header;
    let subject = &review.pinned.subject;
    let mut seats: Vec<Vec<&Role>> = vec![Vec::new(); review.pinned.parts.len()];
    for step in header.plan.steps.iter().filter(|step| step.duty == Duty::Findings) {
        seats[step.part.unwrap_or_default()].push(&step.casting.role);
    }
    let paths =
        |part: &Part| Vec::from_iter(part.pieces.iter().map(|piece| subject.files[piece.file].path.as_str()));
    let parts = review.pinned.parts.iter().zip(seats);
    let ceiling = wiring.settings.policy.caps.run;

    if format == Format::Json {
        let parts = parts
            .map(|(part, seats)| json!({ "files": paths(part), "bytes": part.text_bytes(), "seats": seats }));
        return terminal::show_json(&json!({
            "subject": review.subject_report(),
            "cast": header.plan.cast,
            "board": header.plan.board_label(),
            "seats": review.seats(),
            "reasons": header.plan.reasons,
            "parts": parts.collect::<Vec<_>>(),
            "skipped": subject.skipped,
            "expectedUsd": forecast.expected.as_dollars(),
            "worstCaseUsd": forecast.worst_case.as_dollars(),
            "ceilingUsd": ceiling.as_dollars(),
        }));
    }
    let mut lines = vec![format!("A review of {} would read:", subject.title())];
    for ((part, seats), number) in parts.zip(1..) {
        lines.push(format!(
            "\nPart {number}, {}, by {}",
            counted(part.text_bytes(), "byte"),
            comma_list(seats)
        ));
        lines.extend(paths(part).into_iter().map(|path| format!("  {}", shown_path(path))));
    }
    lines.extend((!subject.skipped.is_empty()).then(|| "\nSkipped".into()));
    lines.extend(subject.skipped.iter().map(|file| format!("  {} ({})", shown_path(&file.path), file.why)));
    lines.extend(header.plan.notes.iter().map(|note| format!("\n{note}")));
    lines.push(format!("\nSeats: {}", comma_list(review.seats())));
    lines.extend(header.plan.reasons.iter().map(|reason| format!("- {reason}")));
    lines.extend(header.plan.cast.iter().map(|cast| format!("Cast: {cast}")));
    lines.push(format!("Board: {}", header.plan.board_label()));
    lines.push(format!(
        "Cost: about {} if each seat answers once; worst case {}; the run's ceiling is {ceiling}",
        forecast.expected, forecast.worst_case
    ));
    let prices = wiring.settings.policy.prices;
    lines.push(format!("Prices: {} in and {} out per million tokens", prices.input, prices.output));
    terminal::show(&lines.join("\n"))
}
