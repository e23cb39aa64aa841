//! What is wrong with a board. One try reports as much as it can.

use crate::CastError;

const MOST_SHOWN: usize = 20;

pub(super) struct Problems {
    board: String,
    /// Each after its line.
    found: Vec<(u64, String)>,
}

impl Problems {
    pub(super) fn of(board: &str) -> Self {
        Self { board: board.into(), found: Vec::new() }
    }

    pub(super) fn add(&mut self, line: u64, why: impl Into<String>) {
        self.found.push((line, why.into()));
    }

    /// The value, or `None` with its error noted.
    pub(super) fn take<T>(&mut self, line: u64, result: Result<T, String>) -> Option<T> {
        result.map_err(|why| self.add(line, why)).ok()
    }

    pub(super) fn into_result(mut self) -> Result<(), CastError> {
        if self.found.is_empty() {
            return Ok(());
        }
        self.found.sort_by_key(|(line, _)| *line);
        let shown = self.found.iter().take(MOST_SHOWN);
        let mut lines: String = shown.map(|(line, why)| format!("\n  line {line}: {why}")).collect();
        if self.found.len() > MOST_SHOWN {
            lines += &format!("\n  and {} more", self.found.len() - MOST_SHOWN);
        }
        Err(CastError::Board(format!("the board {} is not valid:{lines}", self.board)))
    }
}
