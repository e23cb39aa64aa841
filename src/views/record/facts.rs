//! What every record says of who judged, who approved, and what became of a condition.

use squad_ports::RunId;

use super::{Block, item, paragraph};
use crate::{
    decision::{Closer, Closure, Resolution},
    run::{Performer, Run, State},
    text::{comma_list, first_few},
    views::report::models,
};

/// The JSON has every path.
const MOST_PATHS: usize = 10;

pub(in crate::views) fn first_paths(paths: &[String]) -> String {
    first_few(paths, MOST_PATHS)
}

/// Enough of it for any command that takes a run.
pub fn short_id(run: &RunId) -> String {
    format!("{:.8}", run.to_string())
}

/// The items from the cast to the run's id.
pub(in crate::views) fn of(run: &Run) -> Vec<Block> {
    let header = &run.header;
    let usage = header.usage;
    let cost = format!("{} ({} tokens in, {} out)", usage.cost, usage.tokens.input, usage.tokens.output);
    let is_hosted = header.performer == Performer::Client;
    let hosted = if run.pinned().is_some() { "checked its quotes" } else { "counted the votes" };
    let approver = header.gate.as_ref().and_then(|gate| gate.decision.as_ref());
    let digest = header.plan.board_digest().map(|digest| format!(" ({digest})"));
    let standards =
        header.plan.board.as_ref().map(|board| &board.standards[..]).filter(|paths| !paths.is_empty());
    let facts = [
        ("Cast:", header.plan.cast.clone()),
        ("Board:", Some(format!("{}{}", header.plan.board_label(), digest.unwrap_or_default()))),
        ("Standards:", standards.map(first_paths)),
        ("Model:", models(run).or(is_hosted.then(|| format!("the client's own; this server {hosted}")))),
        ("Project:", header.options.project.as_ref().map(ToString::to_string)),
        (
            "Earlier decisions shown:",
            run.brief
                .recalled()
                .filter(|it| !it.runs.is_empty())
                .map(|it| comma_list(it.runs.iter().map(short_id))),
        ),
        (
            "Requested:",
            Some(format!(
                "{} UTC, by {}",
                header.created_at.strftime("%Y-%m-%d %H:%M"),
                header.requester.shown()
            )),
        ),
        (
            if header.state == State::Rejected { "Rejected by:" } else { "Approved by:" },
            approver.map(|by| by.by_name.clone().unwrap_or(by.by.clone())),
        ),
        ("Cost:", (!is_hosted).then_some(cost)),
        ("Signature:", run.signature.summary()),
        ("Run:", Some(header.id.to_string())),
    ];
    facts.into_iter().filter_map(|(label, text)| Some(item(label, text?))).collect()
}

/// Such as `Waived by Ada on 2027-01-05:`, and why.
pub fn closure_line(closure: &Closure) -> (String, String) {
    let verb = match closure.resolution {
        Resolution::Fixed => "Closed",
        Resolution::Waived => "Waived",
    };
    let day = closure.at.strftime("%Y-%m-%d");
    match &closure.by {
        Closer::Operator { person, reason } => {
            (format!("{verb} by {} on {day}:", person.shown()), reason.clone())
        }
        Closer::Review(run) => {
            (format!("Closed on {day}:"), format!("The review {} found it fixed.", short_id(run)))
        }
    }
}

pub(in crate::views) fn closure_paragraph(closure: &Closure) -> Option<Block> {
    let (label, text) = closure_line(closure);
    paragraph(label, &text)
}
