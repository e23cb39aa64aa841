//! Finds a quote in a file. White space, diff marks and the style of quotation marks may differ; words may not.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use squad_ports::workspace::{Form, SubjectFile};
use unicode_normalization::char::compose;

use super::{
    finding::{Place, id_of_line},
    lines::{self, Line, Mark},
};
use crate::prompt::{STAND_IN, delimiters_in};

/// It stands for lines that are not known. No quote holds one, so none matches across it.
const GAP: char = '\n';
/// Bounds the bytes that one search compares, in a file that repeats itself.
const MOST_COMPARED: usize = 4_000_000;
/// A longer line is a paragraph or is minified, so only what was quoted of it is shown.
const SHORT_LINE_BYTES: usize = 200;

/// Where `quote` is in `file`, and the id of a finding that quotes it.
pub fn find_quote(file: &SubjectFile, quote: &str) -> Option<(String, Place)> {
    let found =
        Text::new(&file.path, file.form, lines::of_file(file, None)).find(quote, &Search::default())?;
    Some((found.id, found.place))
}

#[derive(Default)]
pub(super) struct Search {
    /// Leaves out the lines that the change removes.
    pub as_it_stands: bool,
    /// What the seat was shown of the file. Among equal matches, one in there is the one that it means.
    pub shown: Vec<Range<usize>>,
}

pub(super) struct Found {
    pub id: String,
    pub place: Place,
    pub is_changed: bool,
}

/// A file, ready for any number of searches.
pub(super) struct Text<'a> {
    path: &'a str,
    form: Form,
    lines: Vec<Line<'a>>,
    /// As it now stands; then, if lines were removed, as it stood, and with both as in a diff.
    views: Vec<View>,
}

/// Some of a file's lines, with no white space.
struct View {
    squeezed: String,
    /// For each byte, whether it goes on with a word.
    is_inside_word: Vec<bool>,
    /// Where each line that is not blank starts, and which line of the file it is.
    starts: Vec<(usize, usize)>,
}

impl<'a> Text<'a> {
    pub(super) fn new(path: &'a str, form: Form, lines: Vec<Line<'a>>) -> Self {
        let mut views = vec![View::of(&lines, Some(Mark::Removed))];
        if lines.iter().any(|line| line.mark == Mark::Removed) {
            views.extend([View::of(&lines, Some(Mark::Added)), View::of(&lines, None)]);
        }
        Self { path, form, lines, views }
    }

    pub(super) fn find(&self, quote: &str, search: &Search) -> Option<Found> {
        let views = if search.as_it_stands { &self.views[..1] } else { &self.views[..] };
        // How many changed lines come before each line, to rank a match of any length at once.
        let mut changed_before = vec![0];
        changed_before.extend(self.lines.iter().scan(0, |count, line| {
            *count += usize::from(line.mark != Mark::Unchanged);
            Some(*count)
        }));
        let is_marked_removed = quote.starts_with('-');
        let rank = |view: &View, span: &Range<usize>| {
            let (first, last) = (view.line_at(span.start), view.line_at(span.end - 1));
            let shown_at = self.lines[first].shown_at;
            let was_shown = shown_at.is_some_and(|at| search.shown.iter().any(|shown| shown.contains(&at)));
            let is_on_its_side = is_marked_removed == (self.lines[first].mark == Mark::Removed);
            (changed_before[last + 1] > changed_before[first], is_on_its_side, was_shown, shown_at.is_some())
        };
        self.restored(quote).iter().flat_map(|quote| readings(quote)).find_map(|wanted| {
            let matches = views.iter().flat_map(|view| view.matches(&wanted).map(move |span| (view, span)));
            let (view, span) = matches.min_by_key(|(view, span)| Reverse(rank(view, span)))?;
            Some(self.found(view, &span, rank(view, &span).0))
        })
    }

    /// `quote`, and what it was before the prompt hid our delimiters' name in it, so that writing that name shields no line.
    fn restored(&self, quote: &str) -> Vec<String> {
        const MOST_SPELLINGS: usize = 8;
        let lines = self.lines.iter().take_while(|_| quote.contains(STAND_IN));
        let hidden = lines.flat_map(|line| delimiters_in(line.text).map(|span| &line.text[span]));
        let spellings = hidden.collect::<BTreeSet<_>>().into_iter().take(MOST_SPELLINGS);
        [quote.into()].into_iter().chain(spellings.map(|hidden| quote.replace(STAND_IN, hidden))).collect()
    }

    fn found(&self, view: &View, span: &Range<usize>, is_changed: bool) -> Found {
        let mut quoted = view.portions(&self.lines, span);
        // A quote of both sides of an edit is placed on the new one.
        if quoted.iter().any(|(index, _)| self.lines[*index].mark == Mark::Added) {
            quoted.retain(|(index, _)| self.lines[*index].mark != Mark::Removed);
        }
        let is_removed = quoted.iter().any(|(index, _)| self.lines[*index].mark == Mark::Removed);
        let is_on_its_side =
            |line: &&Line<'_>| line.mark != if is_removed { Mark::Added } else { Mark::Removed };
        let number = |index: usize| if is_removed { self.lines[index].old } else { self.lines[index].new };
        let (first, from) = (quoted[0].0, quoted[0].1.start);
        let (last, to) = (quoted[quoted.len() - 1].0, quoted[quoted.len() - 1].1.end);

        let whole: Vec<&str> =
            self.lines[first..=last].iter().filter(is_on_its_side).map(|line| line.text).collect();
        let whole = whole.join("\n");
        let quote = &whole[from..whole.len() - (self.lines[last].text.len() - to)];
        let has_short_ends =
            [first, last].iter().all(|index| self.lines[*index].text.len() <= SHORT_LINE_BYTES);
        let line = squeeze(self.lines[first].text);
        let is_same = |other: &&Line<'_>| significant(other.text).map(|(_, c)| c).eq(line.chars());
        let repeat = self.lines[..first].iter().filter(is_on_its_side).filter(is_same).count();
        let older = self.lines.iter().filter(|line| line.mark == Mark::Unchanged).filter(is_same);
        let place = Place {
            line: number(first),
            end_line: number(last),
            quote: quote.into(),
            excerpt: if has_short_ends { &whole } else { quote }.into(),
            removed_before: is_removed.then_some(self.lines[first].new),
            section: self.section_of(first),
            takes_id: self.lines[first].mark == Mark::Added && repeat < older.count(),
        };
        Found { id: id_of_line(self.path, &line, repeat, is_removed), place, is_changed }
    }

    fn section_of(&self, index: usize) -> Option<String> {
        let above = self.lines[..=index].iter().rev().filter(|_| self.form == Form::Extracted);
        let mut headings =
            above.filter_map(|line| line.text.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
        headings.next().map(|heading| crate::text::first_chars(heading, 100))
    }
}

impl View {
    fn of(lines: &[Line<'_>], left_out: Option<Mark>) -> Self {
        let mut view = Self { squeezed: String::new(), is_inside_word: Vec::new(), starts: Vec::new() };
        for (index, line) in lines.iter().enumerate() {
            if line.follows_gap {
                view.push(GAP, false);
            }
            let start = view.squeezed.len();
            let mut word_end = None;
            for (at, character) in significant(line.text).filter(|_| Some(line.mark) != left_out) {
                view.push(character, is_word(character) && word_end == Some(at.start));
                word_end = is_word(character).then_some(at.end);
            }
            view.starts.extend((view.squeezed.len() > start).then_some((start, index)));
        }
        view.is_inside_word.push(false);
        view
    }

    fn push(&mut self, character: char, is_inside_word: bool) {
        self.squeezed.push(character);
        self.is_inside_word.resize(self.squeezed.len(), is_inside_word);
    }

    /// Those that cut no word, so that `safe` is not found in `unsafe`, nor `100` in `1000`.
    fn matches(&self, wanted: &str) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        let next = move || {
            let start = from + self.squeezed.get(from..)?.find(wanted)?;
            from = self.squeezed.ceil_char_boundary(start + 1);
            Some(start..start + wanted.len())
        };
        let all = std::iter::from_fn(next).take(MOST_COMPARED / (wanted.len() + 64) + 1);
        all.filter(|span| !self.is_inside_word[span.start] && !self.is_inside_word[span.end])
    }

    fn start_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|(start, _)| *start <= offset) - 1
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts[self.start_at(offset)].1
    }

    /// The lines that `span` touches, each with its own bytes that are in it.
    fn portions(&self, lines: &[Line<'_>], span: &Range<usize>) -> Vec<(usize, Range<usize>)> {
        let touched = &self.starts[self.start_at(span.start)..=self.start_at(span.end - 1)];
        let portion = |&(mut offset, index): &(usize, usize)| {
            let mut inside = significant(lines[index].text).filter_map(|(at, character)| {
                offset += character.len_utf8();
                span.contains(&(offset - 1)).then_some(at)
            });
            let first = inside.next().unwrap_or_default();
            (index, first.start..inside.last().unwrap_or(first).end)
        };
        touched.iter().map(portion).collect()
    }
}

/// What `quote` may mean, the most literal first.
fn readings(quote: &str) -> Vec<String> {
    let is_dress = |line: &&str| line.trim_start().starts_with("```") || line.starts_with("@@ ");
    let lines: Vec<&str> = quote.lines().filter(|line| !is_dress(line)).collect();
    let unmarked = |skip: usize, trim: fn(&str) -> &str| -> String {
        let bare = lines.iter().enumerate().map(|(index, line)| match trim(line).strip_prefix(['+', '-']) {
            Some(rest) if index >= skip => rest,
            _ => line,
        });
        bare.collect()
    };
    let inside_ticks = quote.trim().strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    let candidates = [
        quote.into(),
        lines.concat(),
        // A quote may start inside a line, after its mark.
        unmarked(1, |line| line),
        unmarked(0, |line| line),
        unmarked(0, str::trim_start),
        inside_ticks.unwrap_or_default().into(),
    ];
    let mut readings = Vec::new();
    for reading in candidates.iter().map(|candidate: &String| squeeze(candidate)) {
        if !reading.is_empty() && !readings.contains(&reading) {
            readings.push(reading);
        }
    }
    readings
}

pub(super) fn squeeze(text: &str) -> String {
    significant(text).map(|(_, character)| character).collect()
}

/// The characters that count, each with where it is. Word processors curl the marks that a model types straight,
/// and some programs save an accent apart from its letter.
fn significant(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut character) = characters.find(|(_, character)| !character.is_whitespace())?;
        while let Some(&(_, next)) = characters.peek()
            && !next.is_ascii()
            && let Some(composed) = compose(character, next)
        {
            character = composed;
            characters.next();
        }
        let end = characters.peek().map_or(text.len(), |(at, _)| *at);
        let plain = match character {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            '‐' | '‑' | '–' | '—' => '-',
            other => other,
        };
        Some((start..end, plain))
    })
}

/// Scripts from Thai on are mostly written without spaces, so any place in them may be the edge of a word.
fn is_word(character: char) -> bool {
    character == '_'
        || (character.is_alphanumeric() && !matches!(character, '\u{e00}'..='\u{1dff}' | '\u{2e80}'..))
}
