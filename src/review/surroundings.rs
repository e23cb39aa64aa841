//! A quote among the lines around it, so that a reader can judge it.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    Place, Subject,
    lines::{self, Line, Mark},
};
use crate::text::printable;

const LINES_AROUND: usize = 3;
const MOST_QUOTED_LINES: usize = 40;
/// On either side of the quote. A document's line is often a whole paragraph.
const CHARS_AROUND: usize = 300;

/// `before`, `quoted` and `after` make up its text.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct ShownLine {
    /// A removed line has the base's. There is none where a reader cannot count lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<u32>,
    /// `added` or `removed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<&'static str>,
    pub before: String,
    pub quoted: String,
    pub after: String,
}

/// It numbers each file's lines once, however many quotes are in it.
pub struct Surroundings<'a> {
    subject: &'a Subject,
    numbered: HashMap<usize, Vec<Line<'a>>>,
}

impl<'a> Surroundings<'a> {
    pub fn in_subject(subject: &'a Subject) -> Self {
        Self { subject, numbered: HashMap::new() }
    }

    /// A quote from a file that a seat looked up has only its own lines, since the subject does not hold the others.
    pub fn of(&mut self, path: &str, place: &Place) -> Vec<ShownLine> {
        let mut files = self.subject.files.iter().enumerate().filter(|(_, file)| file.path == path);
        let in_subject = files.find_map(|(index, file)| {
            around(self.numbered.entry(index).or_insert_with(|| lines::of_file(file, None)), place)
        });
        in_subject.unwrap_or_else(|| alone(place))
    }
}

fn around(lines: &[Line<'_>], place: &Place) -> Option<Vec<ShownLine>> {
    let position_in_quote = |line: &Line<'_>| {
        let number = match (place.removed_before, line.mark) {
            (Some(_), Mark::Added) | (None, Mark::Removed) => return None,
            (Some(_), _) => line.old,
            (None, _) => line.new,
        };
        (place.line..=place.end_line).contains(&number).then(|| (number - place.line) as usize)
    };
    let pieces = Vec::from_iter(place.quote.split('\n'));
    let first =
        lines.iter().position(|line| position_in_quote(line) == Some(0) && line.text.contains(pieces[0]))?;
    let last = lines.iter().rposition(|line| position_in_quote(line).is_some())?;
    let leading = lines[..=first].iter().rev().take(LINES_AROUND.min(first));
    let trailing = lines[last + 1..].iter().take(LINES_AROUND);
    let start = first - leading.take_while(|line| !line.follows_gap).count();
    let end = last + trailing.take_while(|line| !line.follows_gap).count();
    let show = |line: &Line<'_>| {
        let quoted = position_in_quote(line).and_then(|position| pieces.get(position));
        shown(line, quoted.unwrap_or(&""), place)
    };
    Some(at_most(lines[start..=end].iter().map(show)))
}

fn alone(place: &Place) -> Vec<ShownLine> {
    let mark = if place.removed_before.is_some() { Mark::Removed } else { Mark::Unchanged };
    let lines = place.excerpt.split('\n').zip(place.quote.split('\n')).zip(place.line..);
    at_most(lines.map(|((text, quoted), number)| {
        shown(
            &Line { mark, old: number, new: number, text, shown_at: None, follows_gap: false },
            quoted,
            place,
        )
    }))
}

fn at_most(mut lines: impl Iterator<Item = ShownLine>) -> Vec<ShownLine> {
    let mut shown = Vec::from_iter(lines.by_ref().take(MOST_QUOTED_LINES + 2 * LINES_AROUND));
    shown.extend(lines.next().map(|_| ShownLine {
        number: None,
        change: None,
        before: String::new(),
        quoted: String::new(),
        after: "…".into(),
    }));
    shown
}

fn shown(line: &Line<'_>, quoted: &str, place: &Place) -> ShownLine {
    let (before, quoted, after) =
        line.text.split_once(quoted).map_or(("", "", line.text), |(before, after)| (before, quoted, after));
    let before = match before.char_indices().nth_back(CHARS_AROUND) {
        Some((cut, last_dropped)) => format!("…{}", &before[cut + last_dropped.len_utf8()..]),
        None => before.into(),
    };
    let after = match after.char_indices().nth(CHARS_AROUND) {
        Some((cut, _)) => format!("{}…", &after[..cut]),
        None => after.into(),
    };
    let (number, change) = match line.mark {
        Mark::Unchanged => (line.new, None),
        Mark::Added => (line.new, Some("added")),
        Mark::Removed => (line.old, Some("removed")),
    };
    ShownLine {
        number: place.section.is_none().then_some(number),
        change,
        before: printable(&before),
        quoted: printable(quoted),
        after: printable(&after),
    }
}
