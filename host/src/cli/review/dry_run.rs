//! What a review would read, who would read it, and what that would cost.

use std::collections::BTreeSet;

use anyhow::Result;
use squad_core::{
    review::shown_path,
    run::Forecast,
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
    let ceiling = wiring.settings.policy.caps.run;
    let mut preview = review.preview(forecast, ceiling);
    preview.warnings.extend(models::obstacles(review.run, wiring));
    if format == Format::Json {
        return terminal::show_json(&preview);
    }
    let mut lines = vec![format!("A review of {} would read:", subject.title())];
    for (part, number) in preview.parts.iter().zip(1..) {
        lines.push(format!(
            "\nPart {number}, {}, by {}",
            counted(part.bytes, "byte"),
            comma_list(&part.seats)
        ));
        lines.extend(part.files.iter().map(|path| format!("  {}", shown_path(path))));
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
    lines.extend(preview.warnings);
    terminal::show(&lines.join("\n"))
}
