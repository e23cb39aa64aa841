//! Splits a subject to fit a model's window: by file, then by hunk or heading, then by line. Every byte is in one part.

use squad_ports::workspace::{Form, SubjectFile};

use super::{Subject, shown_path};
use crate::budget::tokens::{prefix_within, room_for};

const CONTINUED: &str = "continued";

/// What a seat reads in one step.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Part {
    pub pieces: Vec<Piece>,
}

/// A run of bytes in one file's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    /// Its place in [`Subject::files`].
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Piece {
    /// As a model is shown it.
    pub fn text(&self, subject: &Subject) -> String {
        let file = &subject.files[self.file];
        let text = &file.text[self.start..self.end];
        format!("{}\n{}\n", heading(file, self.start > 0), text.strip_suffix('\n').unwrap_or(text))
    }
}

impl Part {
    pub fn text(&self, subject: &Subject) -> String {
        self.pieces.iter().map(|piece| piece.text(subject)).collect()
    }

    pub fn text_bytes(&self) -> usize {
        self.pieces.iter().map(|piece| piece.end - piece.start).sum()
    }
}

fn heading(file: &SubjectFile, is_continued: bool) -> String {
    let form = match file.form {
        Form::Added => Some("new file".into()),
        Form::Deleted => Some("deleted".into()),
        _ => None,
    };
    let renamed = file.renamed_from.as_deref().map(|from| format!("renamed from {}", shown_path(from)));
    let facts = [form, renamed, file.remark.clone(), is_continued.then(|| CONTINUED.into())];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let path = shown_path(&file.path);
    if facts.is_empty() { format!("=== {path}") } else { format!("=== {path} ({})", facts.join("; ")) }
}

/// The parts of `files`, each with the room that it takes, which is `tokens` at most. It stops after `most` of them.
pub(super) fn split(subject: &Subject, files: &[usize], tokens: usize, most: usize) -> Vec<(Part, usize)> {
    let mut parts: Vec<(Part, usize)> = Vec::new();
    for &index in files {
        let file = &subject.files[index];
        let frame = room_for(&heading(file, true)) + 3;
        let mut start = 0;
        loop {
            let end = start + piece_length(file, &file.text[start..], tokens.saturating_sub(frame));
            let piece = Piece { file: index, start, end };
            let room = frame + room_for(&file.text[start..end]);
            match parts.last_mut().filter(|(_, taken)| taken + room <= tokens) {
                Some((part, taken)) => {
                    part.pieces.push(piece);
                    *taken += room;
                }
                None => parts.push((Part { pieces: vec![piece] }, room)),
            }
            if parts.len() > most {
                return parts;
            }
            start = end;
            if start == file.text.len() {
                break;
            }
        }
    }
    parts
}

/// How much of `rest` the next piece takes. A better place to cut is worth a piece down to a third of the room.
fn piece_length(file: &SubjectFile, rest: &str, tokens: usize) -> usize {
    let fits = prefix_within(rest, tokens);
    if fits.len() == rest.len() {
        return rest.len();
    }
    let breaks: &[&str] = if file.form.is_diff() { &["\n@@", "\n+\n", "\n"] } else { &["\n#", "\n\n", "\n"] };
    let cut = breaks.iter().chain(&[" "]).find_map(|mark| fits.rfind(mark).filter(|at| *at > fits.len() / 3));
    cut.map_or(fits.len(), |at| at + 1).max(rest.ceil_char_boundary(1))
}
