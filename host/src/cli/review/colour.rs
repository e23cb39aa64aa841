//! The decision record on a terminal.

use squad_core::{council::Verdict, review::Severity, text::printable, views::record::Block};

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "1;31";
const GREEN: &str = "1;32";
const YELLOW: &str = "1;33";
const BLUE: &str = "1;34";
const CYAN: &str = "36";

pub(super) fn draw(blocks: &[Block]) -> String {
    let lines = blocks.iter().map(|block| match block {
        Block::Title(title) => format!("\n{}", styled(BOLD, title)),
        Block::Outcome { verdict, label, text } => {
            let colour = match verdict {
                Some(Verdict::Go) => GREEN,
                Some(Verdict::GoWithConditions) => YELLOW,
                Some(Verdict::Stop) | None => RED,
            };
            format!("{} {}", styled(colour, label), printable(text))
        }
        Block::Heading { severity, text } => {
            let colour = match severity {
                Some(Severity::Blocker) => RED,
                Some(Severity::Condition) => YELLOW,
                Some(Severity::Note) => BLUE,
                None => BOLD,
            };
            format!("\n{}", styled(colour, text))
        }
        Block::Byline { place: Some(place), facts } => {
            format!("  {}  {}", styled(CYAN, place), styled(DIM, facts))
        }
        Block::Byline { place: None, facts } => format!("  {}", styled(DIM, facts)),
        Block::Excerpt { first_line, lines } => excerpt(*first_line, lines),
        Block::Paragraph { label, text } => format!("  {} {}", styled(BOLD, label), printable(text)),
        Block::Item { label, text } => format!("  {} {}", styled(DIM, label), printable(text)),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn excerpt(first_line: Option<u32>, lines: &[String]) -> String {
    let numbered = lines.iter().zip(0..).map(|(line, offset)| {
        let number = first_line.map(|first| first.saturating_add(offset).to_string()).unwrap_or_default();
        format!("{} {}", styled(DIM, &format!("{number:>7} │")), printable(line))
    });
    numbered.collect::<Vec<_>>().join("\n")
}

fn styled(style: &str, text: &str) -> String {
    format!("\u{1b}[{style}m{}\u{1b}[0m", printable(text))
}
