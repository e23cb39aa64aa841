//! Two texts as the hunks of a unified diff.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

/// Lines on each side of a change: enough for most functions, where git's three show a seat too little to judge by.
const CONTEXT: u32 = 20;
const HEADING_CHARS: usize = 100;

pub fn hunks(old: &str, new: &str) -> String {
    let old: Vec<&str> = old.split_terminator('\n').collect();
    let new: Vec<&str> = new.split_terminator('\n').collect();
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let edits: Vec<Hunk> = diff.hunks().collect();

    let mut text = String::new();
    let mut heading = Heading::default();
    for near in edits.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT) {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let lead = CONTEXT.min(first.before.start);
        let trail = CONTEXT.min(old.len() as u32 - last.before.end);
        let before = first.before.start - lead..last.before.end + trail;
        let after = first.after.start - lead..last.after.end + trail;
        let header =
            format!("@@ -{} +{} @@ {}", extent(&before), extent(&after), heading.above(&old, before.start));
        text += header.trim_end();
        text.push('\n');
        let mut shown = before.start;
        for edit in near {
            push_lines(&mut text, ' ', &old, shown..edit.before.start);
            push_lines(&mut text, '-', &old, edit.before.clone());
            push_lines(&mut text, '+', &new, edit.after.clone());
            shown = edit.before.end;
        }
        push_lines(&mut text, ' ', &old, shown..before.end);
    }
    text
}

fn push_lines(text: &mut String, mark: char, lines: &[&str], range: Range<u32>) {
    for line in &lines[range.start as usize..range.end as usize] {
        text.push(mark);
        text.push_str(line);
        text.push('\n');
    }
}

/// An empty range goes by the line before it.
fn extent(lines: &Range<u32>) -> String {
    format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len())
}

/// The nearest line above a hunk that is not indented, which in most languages names what the hunk is in.
#[derive(Default)]
struct Heading {
    searched: usize,
    latest: String,
}

impl Heading {
    /// `start` only grows.
    fn above(&mut self, lines: &[&str], start: u32) -> &str {
        let opens_item = |line: &&&str| line.starts_with(|first: char| first.is_alphabetic() || first == '_');
        if let Some(line) = lines[self.searched..start as usize].iter().rfind(opens_item) {
            self.latest = line.chars().take(HEADING_CHARS).collect();
        }
        self.searched = start as usize;
        &self.latest
    }
}
