//! The texts in which a quote or a look-up can be found: the subject's files, and tracked files of its base commit.
//!
//! A file that a change leaves alone is the same in the base, and one that it touches is the base's with the hunks
//! applied. So the working folder is never read again after the subject is pinned.

use std::collections::{BTreeMap, HashMap};

use squad_ports::workspace::{Form, SubjectFile};

use super::{
    Kind, Part, Subject,
    lines::{self, Line},
    quote::{Found, Search, Text},
    shown_path,
};

/// What was read from the base commit for one answer.
#[derive(Debug, Default)]
pub(super) struct Fetched {
    pub files: BTreeMap<String, String>,
    /// For each text that was searched for, the paths that hold it.
    pub holders: BTreeMap<String, Vec<String>>,
    /// For each path that was asked for and is not there, the files of its folder.
    pub neighbours: BTreeMap<String, Vec<String>>,
    /// Why the repository could not be read, if it could not.
    pub failure: Option<String>,
}

pub(super) struct Sources<'a> {
    pub subject: &'a Subject,
    pub fetched: &'a Fetched,
    texts: HashMap<String, Vec<(Option<usize>, Text<'a>)>>,
}

impl Subject {
    /// A diff of several commits can hold a path more than once.
    fn files_at(&self, path: &str) -> impl Iterator<Item = (usize, &SubjectFile)> {
        self.files.iter().enumerate().filter(move |(_, file)| file.path == path)
    }

    /// The file of the subject that a model means, though it gives a prefix from a diff, the old name, a bare name or
    /// an absolute path.
    fn loosely(&self, path: &str) -> Option<&SubjectFile> {
        let bare = path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path);
        let is_named = |file: &&SubjectFile| {
            file.path == bare
                || shown_path(&file.path).trim_matches('"') == bare
                || file.renamed_from.as_deref() == Some(bare)
        };
        let slashed = bare.replace('\\', "/");
        let is_absolute = slashed.starts_with('/') || slashed.get(1..3) == Some(":/");
        let under_root = self.files.iter().filter(|file| is_absolute && ends_in(&slashed, &file.path));
        let mut by_ending =
            self.files.iter().filter(|file| ends_in(&file.path, slashed.trim_start_matches('/')));
        let only_one = by_ending.next().filter(|_| by_ending.next().is_none());
        self.files.iter().find(is_named).or(under_root.max_by_key(|file| file.path.len())).or(only_one)
    }

    /// The paths in the base that `given` may mean.
    pub(super) fn base_paths(&self, given: &str) -> Vec<String> {
        let path = tidied(given);
        let exact = self.files_at(given).chain(self.files_at(&path)).next().map(|(_, file)| file);
        let in_base = exact.or_else(|| self.loosely(&path)).and_then(base_path).map(str::to_owned);
        in_base.into_iter().chain((exact.is_none() && !path.is_empty()).then_some(path)).collect()
    }
}

/// Whether the last names of `path` are `ending`.
fn ends_in(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

fn base_path(file: &SubjectFile) -> Option<&str> {
    (file.form == Form::Changed).then(|| file.renamed_from.as_deref().unwrap_or(&file.path))
}

/// Without the quotation marks, `./` and line number that models add.
fn tidied(given: &str) -> String {
    let path = given.trim().trim_matches(['`', '"', '\'']);
    let is_lines = |after: &str| after.bytes().all(|byte| byte.is_ascii_digit() || b"-:".contains(&byte));
    let path =
        path.match_indices(':').find(|(at, _)| is_lines(&path[*at..])).map_or(path, |(at, _)| &path[..at]);
    path.trim_start_matches("./").into()
}

impl<'a> Sources<'a> {
    pub(super) fn new(subject: &'a Subject, fetched: &'a Fetched) -> Self {
        Self { subject, fetched, texts: HashMap::new() }
    }

    /// The path of the file that `given` means or, if there is none, `given` itself.
    pub(super) fn resolve(&self, given: &str) -> String {
        let path = tidied(given);
        let files = &self.subject.files;
        let file = match files.iter().find(|file| file.path == given) {
            None if files.iter().any(|file| file.path == path) || self.tracked(&path).is_some() => None,
            None if self.subject.kind == Kind::Document && files.len() == 1 => files.first(),
            None => self.subject.loosely(&path),
            exact => exact,
        };
        file.map_or(path, |file| file.path.clone())
    }

    /// Of a file that the change leaves alone.
    fn tracked(&self, path: &str) -> Option<(&'a String, &'a String)> {
        let is_moved = self.subject.files.iter().any(|file| file.renamed_from.as_deref() == Some(path));
        let is_skipped = self.subject.skipped.iter().any(|skipped| skipped.path == path);
        self.fetched.files.get_key_value(path).filter(|_| !is_moved && !is_skipped)
    }

    /// Each text at `path`, with its place in the subject if it has one.
    pub(super) fn lines(&self, path: &str) -> Vec<(Option<usize>, Vec<Line<'a>>)> {
        let fetched = self.fetched;
        let base = |file| base_path(file).and_then(|path| fetched.files.get(path)).map(String::as_str);
        let files = self.subject.files.iter().enumerate().filter(|(_, file)| file.path == path);
        let own: Vec<_> =
            files.map(|(index, file)| (Some(index), lines::of_file(file, base(file)))).collect();
        match self.tracked(path) {
            Some((_, text)) if own.is_empty() => vec![(None, lines::of_text(text))],
            _ => own,
        }
    }

    /// Looks in the file that `given` means or, with no path given, in those of `part`.
    pub(super) fn find(
        &mut self,
        given: &str,
        quote: &str,
        part: &Part,
        as_it_stands: bool,
    ) -> Option<(String, Found)> {
        let paths = match self.resolve(given) {
            path if path.is_empty() => {
                part.pieces.iter().map(|piece| self.subject.files[piece.file].path.clone()).collect()
            }
            path => vec![path],
        };
        let mut best: Option<(String, Found)> = None;
        for path in paths {
            for (file, text) in self.texts(&path) {
                let pieces = part.pieces.iter().filter(|piece| Some(piece.file) == *file);
                let search =
                    Search { as_it_stands, shown: pieces.map(|piece| piece.start..piece.end).collect() };
                match text.find(quote, &search) {
                    Some(found) if found.is_changed => return Some((path, found)),
                    found => best = best.or(found.map(|found| (path.clone(), found))),
                }
            }
        }
        best
    }

    /// Looks in all that the subject brings: the lines that a change adds, or every document.
    pub(super) fn find_in_new_lines(&mut self, quote: &str) -> Option<(String, Found)> {
        let subject = self.subject;
        let search = Search { as_it_stands: true, ..Search::default() };
        subject.named_files().find_map(|file| {
            let found = self.texts(&file.path).iter().find_map(|(_, text)| text.find(quote, &search))?;
            (found.is_changed || subject.kind == Kind::Document).then(|| (file.path.clone(), found))
        })
    }

    fn texts(&mut self, path: &str) -> &[(Option<usize>, Text<'a>)] {
        if !self.texts.contains_key(path) {
            let subject = self.subject;
            let texts = self.lines(path).into_iter().filter_map(|(index, lines)| {
                let (path, form) = match index {
                    Some(index) => (&subject.files[index].path, subject.files[index].form),
                    None => (self.tracked(path)?.0, Form::Text),
                };
                Some((index, Text::new(path, form, lines)))
            });
            self.texts.insert(path.into(), texts.collect());
        }
        &self.texts[path]
    }
}
