//! The record as Markdown. Nothing that a user or a model wrote becomes a link, a picture, a mention or markup.

use super::Block;
use crate::text::printable;

pub fn draw(blocks: &[Block]) -> String {
    let mut page = String::new();
    for (index, block) in blocks.iter().enumerate() {
        let goes_on_with_list =
            index > 0 && matches!((&blocks[index - 1], block), (Block::Item { .. }, Block::Item { .. }));
        page += if goes_on_with_list { "\n" } else { "\n\n" };
        page += &match block {
            Block::Title(title) => format!("# {}", text(title)),
            Block::Heading { text: title, .. } => format!("## {}", text(title)),
            Block::Outcome { label, text: said, .. } | Block::Paragraph { label, text: said } => {
                format!("**{}** {}", text(label), text(said))
            }
            Block::Item { label, text: said } => format!("- **{}** {}", text(label), text(said)),
            Block::Byline { place: Some(place), facts } => format!("{} · {}", code(place), text(facts)),
            Block::Byline { place: None, facts } => text(facts),
            Block::Excerpt { lines, .. } => {
                let lines = lines.join("\n");
                let fence = "`".repeat((longest_ticks(&lines) + 1).max(3));
                format!("{fence}\n{lines}\n{fence}")
            }
        };
    }
    printable(page.trim_start())
}

/// On one line. Spans of code stay, since that is how a model sets off a name.
pub(in crate::views) fn text(plain: &str) -> String {
    let line = crate::text::one_line(plain);
    let mut drawn = String::new();
    let mut rest = line.as_str();
    while let Some((before, inside, after)) = first_span(rest) {
        push_words(&mut drawn, before);
        push_code(&mut drawn, inside.trim());
        rest = after;
    }
    push_words(&mut drawn, rest);
    drawn
}

/// What comes before the first span of code, what is in it, and what follows.
pub(super) fn first_span(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find('`')?;
    let inner = text[start..].trim_start_matches('`');
    let (inside, after) = inner.split_once(&text[start..text.len() - inner.len()])?;
    (!inside.trim().is_empty()).then_some((&text[..start], inside, after))
}

fn push_words(drawn: &mut String, words: &str) {
    for (index, word) in words.split(' ').enumerate() {
        drawn.extend((index > 0).then_some(' '));
        // No backslash keeps GitHub from linking an address, or from notifying a person or an issue.
        let names_issue =
            word.split('#').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()));
        let lower = word.to_lowercase();
        if names_issue || ["@", "://", "www.", "gh-"].iter().any(|sign| lower.contains(sign)) {
            push_code(drawn, word);
        } else {
            push_escaped(drawn, word);
        }
    }
}

fn push_escaped(drawn: &mut String, word: &str) {
    for (at, character) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + character.len_utf8()..]);
        let is_mark = match character {
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '&' | '<' => !after.is_empty(),
            '#' => before.is_empty(),
            '$' => !after.starts_with(|c: char| c.is_ascii_digit()),
            other => "\\`*[]~".contains(other),
        };
        drawn.extend(is_mark.then_some('\\'));
        drawn.push(character);
    }
}

/// Backticks that touch would be read as one run.
fn push_code(drawn: &mut String, text: &str) {
    drawn.extend(drawn.ends_with('`').then_some(' '));
    *drawn += &code(text);
}

fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}
