//! Text from a file or a pipe. Input that is empty, or that goes unread, must not pass for input that was judged.

use std::{
    io::{self, IsTerminal, Read},
    path::Path,
};

use squad_core::{Brief, Error};

use super::terminal::say;

pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Of a file, or of stdin.
pub(super) fn text(path: &Path, limit: usize) -> Result<String, String> {
    let text = if is_stdin(path) {
        squad_cast::read_text_from(stdin(), limit)
    } else {
        squad_cast::read_text(path, limit)
    };
    text.map_err(|why| why.to_string())
}

/// The text of `--context-file`.
pub(super) fn context(path: &Path) -> Result<String, Error> {
    let refused =
        |why: &dyn std::fmt::Display| Error::Invalid(format!("--context-file {}: {why}", path.display()));
    let text = text(path, Brief::MAX_BYTES).map_err(|why| refused(&why))?;
    if text.trim().is_empty() {
        return Err(refused(&"it is empty; check the command that made it, or leave the flag out"));
    }
    Ok(text)
}

pub(super) fn piped_text() -> Result<String, Error> {
    squad_cast::read_text_from(stdin(), Brief::MAX_BYTES)
        .map_err(|why| Error::Invalid(format!("stdin: {why}")))
}

/// Up to one byte past `limit`, for whoever refuses that.
pub(super) fn read_stdin(limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = stdin().take(limit as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes)
        .map_err(|why| Error::refused("subject_unreadable", format!("stdin cannot be read: {why}")))
}

fn stdin() -> impl Read {
    if io::stdin().is_terminal() {
        say("Reading from the terminal; end with Ctrl-D.");
    }
    io::stdin().lock()
}

/// `remedy` says how to have it read.
pub(super) fn warn_if_piped(remedy: &str) {
    if !io::stdin().is_terminal() && has_waiting_input() {
        say(&format!("Warning: the input on stdin is not read; {remedy}."));
    }
}

/// It reads nothing, since a script's loop may be fed from the same pipe.
#[cfg(unix)]
fn has_waiting_input() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    // The command before us in a pipeline starts when we do, and may not have written yet.
    const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 300_000_000 };
    let stdin = io::stdin();
    poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&PATIENCE)).is_ok()
        && rustix::io::ioctl_fionread(&stdin).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn has_waiting_input() -> bool {
    false
}
