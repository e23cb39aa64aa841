//! Long artifacts, a page at a time.

use std::{fmt, str::FromStr};

use squad_core::{
    Error,
    run::{Progress, Run},
    views::artifact::{Section, artifact, sections_of},
};

/// The tightest client known cuts the middle out of a result beyond these.
const RESULT_BYTES: usize = 10_000;
const RESULT_LINES: usize = 250;
/// A page holds this much even when the rest of the result has taken the room.
const LEAST_BYTES: usize = 3_000;
const LEAST_LINES: usize = 60;

#[derive(Debug, Clone, Copy)]
pub enum Paging {
    /// For a reader who has no way to ask for more.
    Whole,
    Paged(Option<Cursor>),
}

/// A place in the artifact as it stood at one length of the journal, so that pages fit together while a run goes on.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    journal_len: usize,
    offset: usize,
}

impl Cursor {
    pub(super) fn in_prompt(turns: usize, offset: usize) -> Self {
        Self { journal_len: turns, offset }
    }

    /// How much of `text` lies before it.
    pub(super) fn percent_of(self, text: &str) -> usize {
        self.offset * 100 / text.len()
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p{}-{}", self.journal_len, self.offset)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.trim().strip_prefix('p').and_then(|rest| rest.split_once('-'));
        let cursor = numbers.and_then(|(len, offset)| {
            Some(Self { journal_len: len.parse().ok()?, offset: offset.parse().ok()? })
        });
        cursor.ok_or_else(bad_cursor)
    }
}

fn bad_cursor() -> Error {
    Error::Invalid(
        "`cursor` must be the `nextCursor` of this run's previous page; leave it out to start from the top"
            .into(),
    )
}

/// The part of the artifact that fits beside `frame`, the rest of the result, and where the next part begins.
pub(super) fn page(run: &Run, paging: Paging, frame: &str) -> Result<(String, Option<Cursor>), Error> {
    let Paging::Paged(cursor) = paging else { return Ok((artifact(run), None)) };
    let Cursor { journal_len, offset } =
        cursor.unwrap_or(Cursor { journal_len: run.header.journal_len, offset: 0 });
    let most_bytes = RESULT_BYTES.saturating_sub(frame.len()).max(LEAST_BYTES);
    let most_lines = RESULT_LINES.saturating_sub(frame.lines().count()).max(LEAST_LINES);

    let text = if run.pinned().is_some() {
        artifact(run)
    } else {
        let mut sections = sections_of(run, &Progress::of(&run.header.plan, &run.journal.first(journal_len)));
        let in_order = Section::join(&sections);
        if cursor.is_none() && end_of_page(&in_order, most_bytes, most_lines) == in_order.len() {
            return Ok((in_order, None));
        }
        sections.sort_by_key(|section| !section.is_verdict());
        Section::join(&sections)
    };
    let rest = text
        .get(offset..)
        .filter(|rest| cursor.is_none() || (!rest.is_empty() && journal_len <= run.header.journal_len))
        .ok_or_else(bad_cursor)?;
    let end = end_of_page(rest, most_bytes, most_lines);
    Ok((rest[..end].into(), (end < rest.len()).then_some(Cursor { journal_len, offset: offset + end })))
}

/// A step's prompt changes with each of its `turns`, and a cursor into an earlier one is refused.
pub(super) fn page_of_prompt(
    prompt: &str,
    turns: usize,
    Cursor { journal_len, offset }: Cursor,
) -> Result<(&str, Option<Cursor>), Error> {
    /// For the line that says how to go on.
    const FRAME_BYTES: usize = 300;
    let rest = prompt
        .get(offset..)
        .filter(|rest| !rest.is_empty() && journal_len == turns)
        .ok_or_else(bad_cursor)?;
    let end = end_of_page(rest, RESULT_BYTES - FRAME_BYTES, RESULT_LINES - 2);
    Ok((&rest[..end], (end < rest.len()).then_some(Cursor { journal_len, offset: offset + end })))
}

/// After a whole line where one is near the limit, and otherwise after a whole character.
fn end_of_page(text: &str, most_bytes: usize, most_lines: usize) -> usize {
    let by_bytes = text.floor_char_boundary(most_bytes);
    let line_ends = || text[..by_bytes].match_indices('\n').map(|(at, _)| at + 1);
    match line_ends().nth(most_lines - 1) {
        Some(by_lines) => by_lines,
        None if by_bytes == text.len() => by_bytes,
        None => line_ends().next_back().filter(|end| *end > by_bytes / 2).unwrap_or(by_bytes),
    }
}
