//! Telling a model's answer from the reasoning that some models write before it.
//!
//! Chat templates often put the opening tag in the prompt, so a closing tag counts without one.

use serde::de::IgnoredAny;

/// Opening and closing tags. Each begins with one of [`TAG_STARTS`].
const TAGS: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
];
const TAG_STARTS: [char; 3] = ['<', '[', '◁'];

/// What follows the reasoning in `reply`.
pub(crate) fn after_reasoning(reply: &str) -> &str {
    after_last(reply, &closing_tags(reply), Setting::InSentence)
}

/// What the answer is if each doubtful tag is a quotation, and if none is. A vote must hold under both:
/// a tag may end the reasoning, or may have been planted in the text that the seat quotes.
pub(crate) fn possible_answers(reply: &str) -> [&str; 2] {
    let tags = closing_tags(reply);
    [after_last(reply, &tags, Setting::Alone), after_last(reply, &tags, Setting::Quoted)]
}

/// Whether a reply that has only begun may turn out to open with reasoning.
pub(crate) fn may_open_reasoning(start: &str) -> bool {
    let start = start.trim_start().as_bytes();
    TAGS.iter()
        .filter_map(|(open, _)| open.as_bytes().get(..start.len()))
        .any(|tag| tag.eq_ignore_ascii_case(start))
}

/// Where a closing tag stands, from the surest to the most doubtful.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Setting {
    /// At the start or end of a line, or closing the tag that opened the reply.
    Alone,
    InSentence,
    /// In a code fence or a block quote.
    Quoted,
}

struct ClosingTag {
    end: usize,
    setting: Setting,
}

fn after_last<'a>(reply: &'a str, tags: &[ClosingTag], most_doubtful: Setting) -> &'a str {
    let start = tags.iter().rfind(|tag| tag.setting <= most_doubtful).map_or(0, |tag| tag.end);
    if opens_reasoning(&reply[start..]) { "" } else { &reply[start..] }
}

fn opens_reasoning(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    TAGS.iter().any(|(open, _)| starts_with_tag(text, open))
}

fn starts_with_tag(text: &str, tag: &str) -> bool {
    text.as_bytes().get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
}

/// In order. A tag between backticks, or inside an answer that is all JSON, is only mentioned and is left out.
fn closing_tags(reply: &str) -> Vec<ClosingTag> {
    /// Parsing after every tag would cost the square of a reply that repeats one.
    const MOST_JSON_CHECKS: usize = 4;

    let places = reply
        .match_indices(TAG_STARTS)
        .filter_map(|(start, _)| {
            let (_, close) = TAGS.iter().find(|(_, close)| starts_with_tag(&reply[start..], close))?;
            Some((start, start + close.len()))
        })
        .filter(|(start, end)| !(reply[..*start].ends_with('`') && reply[*end..].starts_with('`')));
    let mut tags: Vec<ClosingTag> = Vec::new();
    let mut lines = Lines::of(reply);
    for (start, end) in places {
        let rest = &reply[tags.last().map_or(0, |tag| tag.end)..];
        if tags.len() < MOST_JSON_CHECKS && is_json(rest) {
            break;
        }
        let closes_opening = tags.is_empty() && opens_reasoning(reply);
        tags.push(ClosingTag {
            end,
            setting: if closes_opening { Setting::Alone } else { lines.setting(start, end) },
        });
    }
    tags
}

fn is_json(text: &str) -> bool {
    let text = text.trim().trim_start_matches("```json").trim_matches('`').trim();
    text.starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Reads a reply once, from its start, as it is asked about later and later places.
struct Lines<'a> {
    reply: &'a str,
    line: std::ops::Range<usize>,
    is_fenced: bool,
    last_fence: Option<usize>,
}

impl<'a> Lines<'a> {
    fn of(reply: &'a str) -> Self {
        Self { reply, line: 0..0, is_fenced: false, last_fence: reply.rfind("```") }
    }

    fn setting(&mut self, start: usize, end: usize) -> Setting {
        while self.line.end <= start {
            let line = self.reply[self.line.end..].split_inclusive('\n').next().unwrap_or_default();
            self.is_fenced ^= line.trim_start().starts_with("```");
            self.line = self.line.end..self.line.end + line.len();
        }
        let before = self.reply[self.line.start..start].trim_start();
        let after = self.reply[end..self.line.end].trim_end();
        if before.starts_with('>') || (self.is_fenced && self.last_fence > Some(end)) {
            Setting::Quoted
        } else if before.is_empty() || after.is_empty() {
            Setting::Alone
        } else {
            Setting::InSentence
        }
    }
}

#[cfg(test)]
mod tests {
    use super::after_reasoning;

    #[test]
    fn all_before_a_closing_tag_is_reasoning() {
        for (reply, answer) in [
            ("<think>hm</think>Yes", "Yes"),
            ("hm\n</think>\nYes", "\nYes"),
            ("hm</THINK>Yes", "Yes"),
            ("<think>a</think>b\n</think>Yes", "Yes"),
            ("[THINK]hm[/THINK]Yes", "Yes"),
            ("```\nan open fence\n</thinking>Yes", "Yes"),
            ("\u{feff}<think>it never ends", ""),
            ("<think>a</think> <think>nor does this", ""),
        ] {
            assert_eq!(after_reasoning(reply), answer, "{reply:?}");
        }
    }

    #[test]
    fn a_tag_that_is_only_mentioned_takes_nothing_away() {
        for reply in [
            "Strip `</think>` first.",
            "Like so:\n```\n</think>\n```\nDone.",
            "It wrote:\n> </think>\nOdd.",
            r#"{"summary": "Strip </think> first"}"#,
        ] {
            assert_eq!(after_reasoning(reply), reply);
        }
    }
}
