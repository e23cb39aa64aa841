//! What a review would read, who would read it, and what that would cost.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::json;
use squad_core::{
    Role,
    review::{Part, shown_path},
    run::{Duty, Forecast},
    text::{comma_list, counted},
    views::review::Review,
};

use super::output::Format;
use crate::{
    cli::{models, terminal},
    wiring::Wiring,
};

pub(super) fn show(review: &Review<'_>, forecast: &Forecast, format: Format, wiring: &Wiring) -> Result<()> {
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
    let warnings = [forecast.warnings.clone(), models::obstacles(review.run, wiring)].concat();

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
            "expectedInputTokens": forecast.expected_tokens.input,
            "worstCaseUsd": forecast.worst_case.as_dollars(),
            "ceilingUsd": ceiling.as_dollars(),
            "warnings": warnings,
            "models": BTreeMap::from_iter(header.plan.steps.iter().map(|step| (&step.casting.role, step.model.name()))),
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
        "Cost: about {} if each seat answers once and is challenged; worst case {}; the run's ceiling is {ceiling}",
        forecast.expected, forecast.worst_case
    ));
    let models = models::of_run(review.run, wiring);
    for model in &models {
        let steps =
            header.plan.steps.iter().filter(|step| wiring.settings.policy.model(step).name == model.name);
        let roles = comma_list(BTreeSet::from_iter(steps.map(|step| &step.casting.role)));
        let whose = if models.len() > 1 { format!(" of {} ({roles})", model.name) } else { String::new() };
        let assumed = if model.prices_assumed { " (assumed)" } else { "" };
        lines.push(format!(
            "Prices{whose}: {} in and {} out per million tokens{assumed}",
            model.prices.input, model.prices.output
        ));
    }
    lines.extend(warnings);
    terminal::show(&lines.join("\n"))
}
