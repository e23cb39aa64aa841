use std::time::Duration;

/// The one policy for trying again: pauses that double up to a bound, with jitter, for a bounded number of tries.
///
/// Use it only around work that is safe to repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    tries: u32,
}

impl Backoff {
    /// `tries` counts the first one too.
    pub const fn new(first: Duration, longest: Duration, tries: u32) -> Self {
        Self { first, longest, tries }
    }

    /// The pause after so many `failures`, or `None` once the tries are used up.
    /// `jitter`, from 0 to 1, lengthens it by up to a half.
    pub fn pause_after(self, failures: u32, jitter: f64) -> Option<Duration> {
        let doubled = self.first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)));
        (failures < self.tries).then(|| doubled.min(self.longest).mul_f64(1.0 + jitter.clamp(0.0, 1.0) / 2.0))
    }

    /// The pause after each failure in turn, with random jitter.
    pub fn pauses(self) -> impl Iterator<Item = Duration> {
        (1..).map_while(move |failures| self.pause_after(failures, fastrand::f64()))
    }
}
