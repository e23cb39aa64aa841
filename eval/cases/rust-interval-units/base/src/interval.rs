//! Reads the `poll_interval` setting.

use std::time::Duration;

const MAX_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, PartialEq)]
pub enum IntervalError {
    NotANumber,
    OutOfRange,
}

/// Parses a number of seconds, from one second to one day.
pub fn parse_interval(text: &str) -> Result<Duration, IntervalError> {
    let seconds: u64 = text.trim().parse().map_err(|_| IntervalError::NotANumber)?;
    if !(1..=MAX_SECONDS).contains(&seconds) {
        return Err(IntervalError::OutOfRange);
    }
    Ok(Duration::from_secs(seconds))
}
