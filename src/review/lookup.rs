//! A seat asks for a file or a literal search, and code serves it within a budget.

use std::collections::BTreeSet;

use super::{
    Subject,
    lines::{Line, Mark},
    shown_path,
    sources::Sources,
};
use crate::{
    budget::tokens::{abridge, room_for},
    text::comma_list,
};

/// How many files of the base are opened for one search.
const MOST_SEARCHED_FILES: usize = 20;
const MOST_MATCHES: usize = 40;
/// The lines shown on each side of a match: in one file, and across all.
const AROUND_IN_FILE: usize = 15;
const AROUND: usize = 2;
/// So few matches across all files are shown as those in one file are.
const FEW_MATCHES: usize = 3;
const MOST_NEIGHBOURS: usize = 40;
const LONGEST_LINE_BYTES: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Lookup {
    pub path: String,
    /// One line.
    pub search: String,
}

/// A look-up and its result, as the seat is shown them. It is journaled, so a later turn needs no repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Served(pub String);

impl Lookup {
    /// What must be read from the base, given the paths there that hold its text.
    pub(super) fn base_paths(&self, subject: &Subject, holders: &[String]) -> Vec<String> {
        let holders = holders.iter().filter(|path| self.covers(path)).take(MOST_SEARCHED_FILES).cloned();
        subject.base_paths(&self.path).into_iter().chain(holders).collect()
    }

    /// A search's `path` may be a folder.
    fn covers(&self, path: &str) -> bool {
        let folder = self.path.trim_start_matches("./").trim_end_matches('/');
        matches!(folder, "" | ".") || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    fn label(&self) -> String {
        match (shown_path(&self.path), &self.search) {
            (path, search) if search.is_empty() => format!("=== {path}, as it now stands"),
            (path, search) if path.is_empty() => format!("=== search for {search:?}"),
            (path, search) => format!("=== search for {search:?} in {path}"),
        }
    }
}

/// Together they take `tokens` at most. What a short result leaves goes to the longer ones.
pub(super) fn serve(lookups: &[Lookup], sources: &Sources<'_>, mut tokens: usize) -> Vec<Served> {
    let mut results: Vec<String> =
        lookups.iter().map(|lookup| format!("{}\n{}", lookup.label(), result(lookup, sources))).collect();
    let mut shortest_first: Vec<&mut String> = results.iter_mut().collect();
    shortest_first.sort_by_key(|result| result.len());
    for (result, left) in shortest_first.into_iter().zip((1..=lookups.len()).rev()) {
        *result = abridge(result, (tokens / left).saturating_sub(1));
        tokens = tokens.saturating_sub(room_for(result) + 1);
    }
    results.into_iter().map(Served).collect()
}

fn result(lookup: &Lookup, sources: &Sources<'_>) -> String {
    let path = sources.resolve(&lookup.path);
    let lines = if lookup.path.is_empty() { None } else { current_lines(sources, &path) };
    let text = match lines {
        Some(lines) if lookup.search.is_empty() => joined(&lines, usize::MAX),
        Some(lines) => excerpts(&path, &lines, &lookup.search, AROUND_IN_FILE).join("\n"),
        None if lookup.search.is_empty() => {
            return unavailable(&path, sources) + &neighbours(&lookup.path, sources);
        }
        None => search(lookup, sources),
    };
    match (text.is_empty(), sources.subject.base(), &sources.fetched.failure) {
        (true, ..) if lookup.search.is_empty() => "(The file is empty, or the change deletes it.)".into(),
        (_, _, Some(why)) => format!("(Only the subject could be read: {why}.)\n{text}"),
        (true, None, _) => "(Not found in the subject, which is all that can be searched.)".into(),
        (true, Some(_), _) => "(Not found.)".into(),
        (false, ..) => text,
    }
}

fn unavailable(path: &str, sources: &Sources<'_>) -> String {
    let skipped = sources.subject.skipped.iter().find(|skipped| skipped.path == path);
    match (skipped, &sources.fetched.failure, sources.subject.base()) {
        (Some(skipped), ..) => format!("(Not available: it is skipped; {}.)", skipped.why),
        (_, Some(why), _) => format!("(Not available: {why}.)"),
        (.., Some(_)) => "(Not available: no tracked text file has this path.)".into(),
        (.., None) => "(Not available: only the subject's own files can be looked up.)".into(),
    }
}

/// A seat that guessed a path, or named a folder, learns what is there.
fn neighbours(path: &str, sources: &Sources<'_>) -> String {
    let Some(paths) = sources.fetched.neighbours.get(path).filter(|paths| !paths.is_empty()) else {
        return String::new();
    };
    let mut nearest: Vec<&String> = paths.iter().collect();
    nearest.sort_by_key(|near| (!near.starts_with(path), near.matches('/').count()));
    let shown = nearest.iter().take(MOST_NEIGHBOURS).map(|near| shown_path(near));
    format!("\nFiles near it: {}", comma_list(shown))
}

fn search(lookup: &Lookup, sources: &Sources<'_>) -> String {
    let subject = sources.subject;
    let holders = sources.fetched.holders.get(&lookup.search).map_or(&[][..], Vec::as_slice);
    let holders: Vec<&String> = holders.iter().filter(|path| lookup.covers(path)).collect();
    let in_subject = subject.files.iter().filter(|file| {
        let is_held = || file.renamed_from.as_ref().is_some_and(|path| holders.contains(&path));
        lookup.covers(&file.path) && (file.text.contains(&lookup.search) || is_held())
    });
    let opened = holders.iter().take(MOST_SEARCHED_FILES).copied();
    let paths: BTreeSet<&String> =
        in_subject.map(|file| &file.path).take(MOST_MATCHES).chain(opened).collect();

    let with_lines = |around| -> Vec<String> {
        let found = paths.iter().flat_map(|path| {
            excerpts(path, &current_lines(sources, path).unwrap_or_default(), &lookup.search, around)
        });
        found.take(MOST_MATCHES + 1).collect()
    };
    let mut found = with_lines(AROUND);
    if found.len() <= FEW_MATCHES {
        found = with_lines(AROUND_IN_FILE);
    }
    if found.len() > MOST_MATCHES || holders.len() > MOST_SEARCHED_FILES {
        found.truncate(MOST_MATCHES);
        found.insert(0, "(There are more matches than these. Give a `path` or a longer `search`.)".into());
    }
    found.join("\n")
}

fn current_lines<'a>(sources: &Sources<'a>, path: &str) -> Option<Vec<Line<'a>>> {
    let (_, mut lines) = sources.lines(path).pop()?;
    lines.retain(|line| line.mark != Mark::Removed);
    Some(lines)
}

/// Matches that are near each other share one.
fn excerpts(path: &str, lines: &[Line<'_>], wanted: &str, around: usize) -> Vec<String> {
    let matches = lines.iter().enumerate().filter(|(_, line)| line.text.contains(wanted));
    let matches: Vec<usize> = matches.map(|(index, _)| index).take(MOST_MATCHES + 1).collect();
    let excerpt = |near: &[usize]| {
        let shown =
            &lines[near[0].saturating_sub(around)..lines.len().min(near[near.len() - 1] + around + 1)];
        format!("--- {}, from line {}\n{}", shown_path(path), shown[0].new, joined(shown, LONGEST_LINE_BYTES))
    };
    matches.chunk_by(|a, b| b - a <= 2 * around + 1).map(excerpt).collect()
}

fn joined(lines: &[Line<'_>], longest_bytes: usize) -> String {
    let mut texts = Vec::new();
    let mut expected = lines.first().map(|line| line.new);
    for line in lines {
        texts.extend((Some(line.new) != expected).then_some("[… lines that are not in the diff]"));
        texts.push(&line.text[..line.text.floor_char_boundary(longest_bytes)]);
        expected = line.new.checked_add(1);
    }
    texts.join("\n")
}
