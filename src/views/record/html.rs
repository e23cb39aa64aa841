//! The record as one HTML file, with no script, link or picture. Whatever a user or a model wrote stays text.

use super::{Block, markdown::first_span};
use crate::{
    council::Verdict,
    text::{html_escaped, printable},
};

const STYLE: &str = include_str!("record.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn draw(blocks: &[Block]) -> String {
    let title = blocks
        .iter()
        .find_map(|block| if let Block::Title(title) = block { Some(title.as_str()) } else { None });
    let sections = blocks.chunk_by(|_, next| !matches!(next, Block::Heading { .. }));
    printable(&format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{}</main>\n</body>\n</html>",
        html_escaped(title.unwrap_or_default()),
        sections.map(section).collect::<String>()
    ))
}

fn section(blocks: &[Block]) -> String {
    let is_item = |block: &Block| matches!(block, Block::Item { .. });
    let runs = blocks.chunk_by(|a, b| is_item(a) == is_item(b)).map(|run| {
        let drawn: String = run.iter().map(|block| element(block) + "\n").collect();
        if is_item(&run[0]) { format!("<dl>\n{drawn}</dl>\n") } else { drawn }
    });
    let (tag, class) = match blocks {
        [Block::Heading { severity: Some(severity), .. }, ..] => ("section", format!("finding {severity}")),
        [Block::Heading { .. }, Block::Byline { .. }, ..] => ("section", "finding closed".into()),
        [Block::Heading { .. }, ..] => ("section", "facts".into()),
        _ => ("header", "opening".into()),
    };
    format!("<{tag} class=\"{class}\">\n{}</{tag}>\n", runs.collect::<String>())
}

fn element(block: &Block) -> String {
    match block {
        Block::Title(title) => {
            format!("<p class=\"kind\">Decision record</p>\n<h1 dir=\"auto\">{}</h1>", inline(title))
        }
        Block::Outcome { verdict, label, text } => {
            let class = match verdict {
                Some(Verdict::Go) => "go",
                Some(Verdict::GoWithConditions) => "conditions",
                Some(Verdict::Stop) => "stop",
                None => "none",
            };
            format!(
                "<p class=\"outcome {class}\"><strong>{}</strong> {}</p>",
                inline(label.trim_end_matches('.')),
                inline(text)
            )
        }
        Block::Heading { text, .. } => match text.split_once(": ") {
            Some((label, title)) => format!("<h2>{}: {}</h2>", html_escaped(label), isolated(title)),
            None => format!("<h2>{}</h2>", inline(text)),
        },
        Block::Byline { place, facts } => {
            let place = place.as_ref().map(|place| format!("<code>{}</code> · ", html_escaped(place)));
            format!("<p class=\"byline\">{}{}</p>", place.unwrap_or_default(), html_escaped(facts))
        }
        Block::Excerpt { first_line, lines } => {
            let rows = lines.iter().zip(0..).map(|(line, offset)| {
                let number =
                    first_line.map(|first| first.saturating_add(offset).to_string()).unwrap_or_default();
                format!("<span data-line=\"{number}\">{}\n</span>", html_escaped(line))
            });
            let class = if first_line.is_some() { " class=\"numbered\"" } else { "" };
            format!("<pre{class}>{}</pre>", rows.collect::<String>())
        }
        Block::Paragraph { label, text } => {
            let class = if label == "Caution:" { " class=\"caution\"" } else { "" };
            format!("<p{class}><strong>{}</strong> {}</p>", html_escaped(label), isolated(text))
        }
        Block::Item { label, text } => {
            format!(
                "<div><dt>{}</dt><dd>{}</dd></div>",
                html_escaped(label.trim_end_matches(':')),
                isolated(text)
            )
        }
    }
}

/// After an English label, a text that runs from right to left would have its clauses in the wrong order.
fn isolated(text: &str) -> String {
    if text.is_ascii() { inline(text) } else { format!("<bdi>{}</bdi>", inline(text)) }
}

/// Spans of code stay, since that is how a model sets off a name.
fn inline(text: &str) -> String {
    let mut drawn = String::new();
    let mut rest = text;
    while let Some((before, inside, after)) = first_span(rest) {
        drawn += &format!("{}<code>{}</code>", html_escaped(before), html_escaped(inside.trim()));
        rest = after;
    }
    drawn + &html_escaped(rest)
}
