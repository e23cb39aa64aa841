//! Reads a unified diff as git, `diff -u` and people write it. None of its text is dropped.

use std::{ffi::OsStr, iter::Peekable, path::Path, str::Lines};

use squad_ports::workspace::{Form, Skipped, SubjectFile, check_file_count};

use super::{lines::HunkHeader, shown_path};
use crate::Error;

/// Where the text goes that is in no file, such as a commit's message.
const OTHER_TEXT: &str = "(text beside the diff)";
const GIT_HEADER: &str = "diff --git ";
const NO_FILE: &str = "/dev/null";

#[derive(Default)]
pub(super) struct Patch {
    pub files: Vec<SubjectFile>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

/// `None` if `text` is a document, which may well show a diff as an example.
pub(super) fn parse(name: &str, text: &str) -> Result<Option<Patch>, Error> {
    let plain = text.contains("\u{1b}[1m").then(|| without_colours(text));
    let mut reader =
        Reader { lines: plain.as_deref().unwrap_or(text).lines().peekable(), patch: Patch::default() };
    let may_open_with_prose = may_open_with_prose(name, plain.as_deref().unwrap_or(text));
    let mut other_text = String::new();
    while let Some(line) = reader.lines.peek().copied() {
        let is_first = reader.patch.files.is_empty() && reader.patch.skipped.is_empty();
        if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            return Err(Error::refused(
                "subject_unreadable",
                "this is the combined diff of a merge, which leaves changes out; make one against a single parent, as \
                 `git diff HEAD^1 HEAD` does",
            ));
        } else if line.starts_with(GIT_HEADER) || reader.is_at_paths() {
            reader.file()?;
            check_file_count(reader.patch.files.len() + reader.patch.skipped.len())?;
        } else if is_first
            && (line.starts_with("```")
                || line.starts_with("~~~")
                || (!may_open_with_prose && !line.is_empty()))
        {
            return Ok(None);
        } else {
            other_text.extend([line, "\n"]);
            reader.lines.next();
        }
    }
    let mut patch = reader.patch;
    if patch.files.is_empty() && patch.skipped.is_empty() {
        return Ok(None);
    }
    if !other_text.trim().is_empty() {
        patch.files.insert(0, SubjectFile::new(OTHER_TEXT, Form::Text, other_text));
    }
    Ok(Some(patch))
}

/// Source code and manuals hold diffs as examples. Only these have other text before a real one.
fn may_open_with_prose(name: &str, text: &str) -> bool {
    let extension = Path::new(name).extension().map(OsStr::to_ascii_lowercase);
    extension.is_none_or(|extension| extension == "diff" || extension == "patch")
        || ["commit ", "From ", "diff ", "Index: "].iter().any(|start| text.starts_with(start))
}

fn breaks_off(path: &str) -> Error {
    let why = format!(
        "the diff breaks off in {}, so some of the change is missing; give the whole output of git",
        shown_path(path)
    );
    Error::refused("subject_unreadable", why)
}

struct Reader<'a> {
    lines: Peekable<Lines<'a>>,
    patch: Patch,
}

#[derive(Default)]
struct Header {
    old_path: String,
    new_path: String,
    form: Option<Form>,
    is_renamed: bool,
    /// It has an `index` line, so git wrote it and its counts are right.
    is_exact: bool,
    remarks: Vec<String>,
    why_skipped: Option<&'static str>,
}

impl Reader<'_> {
    fn is_at_paths(&self) -> bool {
        let mut ahead = self.lines.clone();
        ["--- ", "+++ ", "@@"].iter().all(|start| ahead.next().is_some_and(|line| line.starts_with(start)))
    }

    fn is_at_end(&self) -> bool {
        self.lines.clone().all(|line| line.trim().is_empty())
    }

    fn file(&mut self) -> Result<(), Error> {
        let mut header = Header::default();
        if let Some(line) = self.lines.next_if(|line| line.starts_with(GIT_HEADER)) {
            header.set_paths(paths_of_git_header(&line[GIT_HEADER.len()..]));
            while self.lines.next_if(|line| header.take(line)).is_some() {}
        }
        if self.is_at_paths() {
            let mut path = || {
                let line = &self.lines.next().unwrap_or_default()["--- ".len()..];
                unquoted(line.split('\t').next().unwrap_or(line))
            };
            let paths = (path(), path());
            header.set_paths(paths);
        }
        let hunks = self.hunks(&header)?;
        if let Some(why) = header.why_skipped.filter(|_| !hunks.lines().any(is_text_of_a_file)) {
            // The data of a binary patch runs up to the next file.
            while hunks.is_empty() && self.lines.next_if(|line| is_binary_data(line)).is_some() {}
            self.patch.skipped.push(Skipped::new(header.new_path, why));
            return Ok(());
        }
        let says_nothing = header.form.is_none() && !header.is_renamed && header.remarks.is_empty();
        let lacks_its_hunks = self.lines.peek().is_some_and(|line| line.starts_with("--- "));
        if hunks.is_empty() && (lacks_its_hunks || (says_nothing && self.is_at_end())) {
            return Err(breaks_off(&header.new_path));
        }
        let mut file = SubjectFile::new(header.new_path, header.form.unwrap_or(Form::Changed), hunks);
        file.renamed_from = header.is_renamed.then_some(header.old_path);
        file.remark = (!header.remarks.is_empty()).then(|| header.remarks.join("; "));
        self.patch.files.push(file);
        Ok(())
    }

    /// A hunk's counts are only a guide: a diff that a person or a model typed seldom has them right.
    fn hunks(&mut self, header: &Header) -> Result<String, Error> {
        let path = shown_path(&header.new_path);
        let mut text = String::new();
        while let Some(line) = self.lines.next_if(|line| line.starts_with("@@")) {
            text.extend([line, "\n"]);
            let counts = HunkHeader::parse(line).map(|header| header.counts());
            if counts.is_none() {
                self.warn(format!(
                    "A hunk of {path} has no line numbers, so those of its findings may be wrong."
                ));
            }
            let (mut old, mut new) = counts.unwrap_or_default();
            while let Some(line) = self.hunk_line(old > 0, new > 0, header.is_exact) {
                match line.as_bytes().first() {
                    Some(b'\\') => continue,
                    Some(b'-') => old = old.saturating_sub(1),
                    Some(b'+') => new = new.saturating_sub(1),
                    _ => (old, new) = (old.saturating_sub(1), new.saturating_sub(1)),
                }
                text.extend([if line.starts_with(['+', '-', ' ']) { "" } else { " " }, &line, "\n"]);
            }
            // Trimming a diff takes its last unchanged lines if they are blank, from both sides alike.
            if old == new && old <= 3 {
                continue;
            } else if header.is_exact && self.is_at_end() {
                return Err(breaks_off(&header.new_path));
            }
            self.warn(format!(
                "A hunk of {path} is shorter than its header says, so the diff may have been cut short."
            ));
        }
        Ok(text)
    }

    fn warn(&mut self, warning: String) {
        const MOST_WARNINGS: usize = 5;
        let warnings = &mut self.patch.warnings;
        warnings.extend((warnings.len() < MOST_WARNINGS && !warnings.contains(&warning)).then_some(warning));
    }

    /// Editors and chat windows strip the space that marks a line as unchanged.
    fn hunk_line(&mut self, expects_old: bool, expects_new: bool, is_exact: bool) -> Option<String> {
        let line = *self.lines.peek()?;
        let goes_on = || {
            let next = self.lines.clone().find(|line| !line.is_empty());
            next.is_some_and(|line| line.starts_with(['+', '-']) && !line.starts_with("--- "))
        };
        let belongs = match line.as_bytes().first() {
            Some(b'-') if line == "-- " => expects_old,
            Some(b'-') => (is_exact && expects_old) || !self.is_at_paths(),
            Some(b'+' | b' ' | b'\\') => true,
            Some(_)
                if ["@@", "diff ", "Index: ", "=====", "```"].iter().any(|start| line.starts_with(start)) =>
            {
                false
            }
            Some(_) => expects_old && expects_new,
            None => {
                (expects_old && expects_new)
                    || (self.lines.clone().take(3).any(|line| !line.is_empty()) && goes_on())
            }
        };
        belongs.then(|| self.lines.next()).flatten().map(str::to_owned)
    }
}

impl Header {
    /// Returns whether `line` is one of git's extended headers.
    fn take(&mut self, line: &str) -> bool {
        let after = |start| line.strip_prefix(start);
        if let Some(path) = after("rename from ") {
            self.old_path = unquoted(path);
            self.is_renamed = true;
        } else if let Some(path) = after("rename to ").or(after("copy to ")) {
            self.new_path = unquoted(path);
        } else if line.starts_with("new file mode ") {
            self.form = Some(Form::Added);
        } else if line.starts_with("deleted file mode ") {
            self.form = Some(Form::Deleted);
        } else if ["old mode ", "new mode ", "copy from "].iter().any(|start| line.starts_with(start)) {
            self.remarks.push(line.into());
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            self.why_skipped = Some("binary");
        } else if line.starts_with("index ") {
            self.is_exact = true;
        } else if !["similarity ", "dissimilarity "].iter().any(|start| line.starts_with(start)) {
            return false;
        }
        let mode =
            line.rsplit(' ').next().filter(|_| !line.starts_with("rename ") && !line.starts_with("copy "));
        if mode == Some("160000") {
            self.why_skipped = Some("a submodule; its files are in another repository");
        } else if mode == Some("120000") {
            self.remarks.push("a symbolic link, shown as the name of its target".into());
        }
        true
    }

    fn set_paths(&mut self, (old, new): (String, String)) {
        // `a/` and `b/`, or the letters of `diff.mnemonicPrefix`.
        let letter = |path: &str| match path.as_bytes() {
            [letter, b'/', ..] if b"abciow12".contains(letter) => Some(*letter),
            _ => None,
        };
        let is_prefixed = match (old.as_str(), new.as_str()) {
            (NO_FILE, path) | (path, NO_FILE) => letter(path).is_some() && path != self.new_path,
            _ => letter(&old).zip(letter(&new)).is_some_and(|(old, new)| old != new),
        };
        let bare = |path: &str| path[if is_prefixed { 2 } else { 0 }..].to_owned();
        match (old.as_str(), new.as_str()) {
            (NO_FILE, _) => (self.new_path, self.form) = (bare(&new), Some(Form::Added)),
            (_, NO_FILE) => (self.new_path, self.form) = (bare(&old), Some(Form::Deleted)),
            _ => (self.old_path, self.new_path) = (bare(&old), bare(&new)),
        }
    }
}

/// Git does not quote a space, so the paths are taken to be of one length. Those of a rename come again below.
fn paths_of_git_header(both: &str) -> (String, String) {
    let halves =
        both.split_at_checked(both.len() / 2).and_then(|(old, new)| Some((old, new.strip_prefix(' ')?)));
    let (old, new) = halves.or(both.split_once(' ')).unwrap_or((both, both));
    (unquoted(old), unquoted(new))
}

fn is_text_of_a_file(line: &str) -> bool {
    !line.starts_with("@@") && !line.contains("Subproject commit ")
}

fn is_binary_data(line: &str) -> bool {
    line.starts_with("literal ") || line.starts_with("delta ") || !line.contains(' ')
}

/// Git quotes an odd path as C would, with its bytes in octal.
fn unquoted(path: &str) -> String {
    let Some(inner) = path.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return path.into();
    };
    let mut bytes = Vec::new();
    let mut rest = inner.as_bytes();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', other, ..] => (other, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into()
}

/// Only a diff whose headers are in bold is taken to be coloured; in any other, an escape is part of a file.
fn without_colours(text: &str) -> String {
    if !text.lines().any(|line| line.starts_with("\u{1b}[1mdiff ") || line.starts_with("\u{1b}[1m--- ")) {
        return text.into();
    }
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after_numbers.strip_prefix('m').unwrap_or(piece)
    });
    [first].into_iter().chain(rest).collect()
}
