//! How sure a few cases allow one to be.

use serde::Serialize;

/// Of a 95% interval.
const Z: f64 = 1.959_964;

/// A share, with Wilson's 95% interval, which holds for small counts and at 0% and 100%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// `None` if there was nothing to count.
    pub rate: Option<f64>,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        let (hits, all) = (count as f64, of as f64);
        let variance = if of == 0 { 0.0 } else { hits * (all - hits) / all };
        let centre = (hits + Z * Z / 2.0) / (all + Z * Z);
        let margin = Z * (variance + Z * Z / 4.0).sqrt() / (all + Z * Z);
        let rate = (of > 0).then(|| rounded(hits / all));
        Self { count, of, rate, low: rounded(centre - margin), high: rounded(centre + margin) }
    }

    /// Of those that are true.
    pub fn among(facts: impl IntoIterator<Item = bool>) -> Self {
        let facts = Vec::from_iter(facts);
        Self::new(facts.iter().filter(|fact| **fact).count(), facts.len())
    }
}

/// The chance of a split at least this uneven between two that are equally good (the exact, two-sided test).
pub fn sign_test(wins: usize, losses: usize) -> f64 {
    let all = wins + losses;
    // In logarithms, since a half to the power of a few thousand is too small for a float.
    let mut log_chance = -(all as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for fewer in 0..=wins.min(losses) {
        tail += log_chance.exp();
        log_chance += ((all - fewer) as f64 / (fewer + 1) as f64).ln();
    }
    rounded(2.0 * tail)
}

fn rounded(share: f64) -> f64 {
    (share.clamp(0.0, 1.0) * 10_000.0).round() / 10_000.0
}

#[cfg(test)]
mod tests {
    use super::{Rate, sign_test};

    #[test]
    fn the_intervals_are_wilsons() {
        let cases =
            [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611), (15, 15, 0.7961, 1.0), (0, 0, 0.0, 1.0)];
        for (count, of, low, high) in cases {
            let rate = Rate::new(count, of);
            assert_eq!((rate.low, rate.high), (low, high), "{count} of {of}");
        }
    }

    #[test]
    fn the_sign_test_is_exact() {
        assert_eq!(
            [sign_test(0, 0), sign_test(3, 1), sign_test(0, 6), sign_test(2_000, 2_000)],
            [1.0, 0.625, 0.0313, 1.0]
        );
    }
}
