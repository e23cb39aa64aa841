//! The lines of a subject's file, with their numbers.

use squad_ports::workspace::SubjectFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Unchanged,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Line<'a> {
    pub mark: Mark,
    /// Its number in the base and in the file as it now stands. On the side that lacks it, that of the next line.
    pub old: u32,
    pub new: u32,
    pub text: &'a str,
    /// Where it starts in the text that the seats are shown, if it is in that.
    pub shown_at: Option<usize>,
    /// Lines that are not known stand before it.
    pub follows_gap: bool,
}

/// `@@ -START,COUNT +START,COUNT @@`
pub(super) struct HunkHeader {
    old: (u32, u32),
    new: (u32, u32),
}

impl HunkHeader {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut words = line.strip_prefix("@@ ")?.split(' ');
        let mut extent = |mark| {
            let numbers = words.next()?.strip_prefix(mark)?;
            let (start, count) = numbers.split_once(',').unwrap_or((numbers, "1"));
            let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
            // An empty side goes by the line before it.
            Some((start.saturating_add((count == 0).into()).max(1), count))
        };
        Some(Self { old: extent('-')?, new: extent('+')? })
    }

    pub(super) fn counts(&self) -> (u32, u32) {
        (self.old.1, self.new.1)
    }
}

/// Of a file that the subject does not hold.
pub(super) fn of_text(text: &str) -> Vec<Line<'_>> {
    let mut reader = Numbering::default();
    text.split_terminator('\n').for_each(|line| reader.push(Mark::Unchanged, line, None));
    reader.lines
}

/// With the file's text in the `base`, the lines between a diff's hunks are known too.
pub(crate) fn of_file<'a>(file: &'a SubjectFile, base: Option<&'a str>) -> Vec<Line<'a>> {
    let mut reader = Numbering::default();
    let base: Vec<&str> = base.map(|base| base.split_terminator('\n').collect()).unwrap_or_default();
    let mut offset = 0;
    for line in file.text.split_terminator('\n') {
        let shown_at = Some(offset);
        offset += line.len() + 1;
        match line.as_bytes().first() {
            _ if !file.form.is_diff() => reader.push(Mark::Unchanged, line, shown_at),
            Some(b'+') => reader.push(Mark::Added, &line[1..], shown_at),
            Some(b'-') => reader.push(Mark::Removed, &line[1..], shown_at),
            Some(b' ') => reader.push(Mark::Unchanged, &line[1..], shown_at),
            _ => {
                let start =
                    HunkHeader::parse(line).map_or((reader.old, reader.new), |at| (at.old.0, at.new.0));
                reader.fill_from(&base, start.0);
                reader.is_at_gap = start != (reader.old, reader.new);
                (reader.old, reader.new) = start;
            }
        }
    }
    reader.fill_from(&base, u32::MAX);
    reader.lines
}

struct Numbering<'a> {
    lines: Vec<Line<'a>>,
    old: u32,
    new: u32,
    is_at_gap: bool,
}

impl Default for Numbering<'_> {
    fn default() -> Self {
        Self { lines: Vec::new(), old: 1, new: 1, is_at_gap: false }
    }
}

impl<'a> Numbering<'a> {
    fn push(&mut self, mark: Mark, text: &'a str, shown_at: Option<usize>) {
        let follows_gap = std::mem::take(&mut self.is_at_gap);
        self.lines.push(Line { mark, old: self.old, new: self.new, text, shown_at, follows_gap });
        self.old = self.old.saturating_add((mark != Mark::Added).into());
        self.new = self.new.saturating_add((mark != Mark::Removed).into());
    }

    fn fill_from(&mut self, base: &[&'a str], end: u32) {
        while let Some(line) = base.get(self.old as usize - 1).filter(|_| self.old < end) {
            self.push(Mark::Unchanged, line, None);
        }
    }
}
