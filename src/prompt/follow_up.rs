//! The earlier findings that a seat is asked about.

use crate::{
    budget::tokens::room_for,
    review::{Earlier, Since, Whereabouts, shown_path},
    text::{first_chars, one_line},
};

pub(super) const RULE: &str = "An earlier review left open what is under `earlier_findings`. Each still counts, so do not \
report it again. Add the key `earlier` to your answer: a list with an entry for each that you can judge from what you have read.
- id: its id
- path and quote: if it is fixed, the line or few lines that now mend it, copied exactly. Code searches for them, and the \
line at fault is no evidence. Leave the quote empty only if it is fixed by its code being gone.
- fixed: true only if the defect itself is gone, and not merely moved, renamed or said in a comment to be fixed; otherwise false
Leave out one that you cannot judge: it stays open.";

const TEXT_CHARS: usize = 400;

pub(super) fn block<'a>(findings: impl Iterator<Item = &'a Earlier>) -> String {
    findings.map(case).collect::<Vec<_>>().join("\n\n")
}

/// The most room that it takes in a call.
pub(super) fn tokens(since: &Since) -> usize {
    room_for(RULE) + room_for(&block(since.findings.iter()))
}

fn case(Earlier { condition, whereabouts, .. }: &Earlier) -> String {
    let path = shown_path(&condition.path);
    let place = match whereabouts {
        Whereabouts::Stands(_) if condition.quotes_removed_lines => format!(" on lines removed from {path}"),
        Whereabouts::Stands(place) => format!(" on {path}, whose quote is still at line {}", place.line),
        Whereabouts::Gone => format!(" on {path}, whose quote is gone"),
        Whereabouts::Unknown if path.is_empty() => String::new(),
        Whereabouts::Unknown => format!(" on {path}"),
    };
    let texts = [
        ("title", &condition.title),
        ("quote", &condition.quote),
        ("why", &condition.why),
        ("fix", &condition.fix),
    ];
    let lines = texts.iter().filter(|(_, text)| !text.is_empty());
    let lines = lines.map(|(label, text)| format!("\n{label}: {}", first_chars(&one_line(text), TEXT_CHARS)));
    format!("{}: a {}{place}{}", condition.id, condition.severity, lines.collect::<String>())
}
