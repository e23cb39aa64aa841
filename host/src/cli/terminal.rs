//! Printing. Text from callers and models must not be able to drive the terminal that shows it.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use squad_core::text::printable;

/// A line for a person, on stderr.
pub(super) fn say(text: &str) {
    drop(writeln!(io::stderr(), "{}", printable(text)));
}

/// The command's result, on stdout.
pub(super) fn show(text: &str) -> Result<()> {
    write_out(&printable(text))
}

pub(super) fn show_json(value: &impl Serialize) -> Result<()> {
    write_out(&serde_json::to_string_pretty(value)?)
}

/// Rows with their columns lined up.
pub(super) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// For text whose every part is known to be safe.
pub(super) fn write_out(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // The reader, such as `head`, has all that it wanted.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
