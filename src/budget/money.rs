use std::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Sub},
};

use squad_ports::{
    Tokens,
    provider::{CacheTokens, Prompt, uncounted_tokens},
};

const MILLION: u64 = 1_000_000;

/// An amount in millionths of a US dollar. Whole numbers keep sums exact on every replica.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usd(pub(crate) u64);

impl Usd {
    pub const ZERO: Self = Self(0);

    pub fn dollars(amount: f64) -> Self {
        Self((amount * MILLION as f64).round() as u64)
    }

    /// An amount that a person gave, if it is one.
    pub fn checked(amount: f64) -> Option<Self> {
        (0.0..=1e12).contains(&amount).then(|| Self::dollars(amount))
    }

    pub fn as_dollars(self) -> f64 {
        self.0 as f64 / MILLION as f64
    }
}

impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero: what is left of a cap is never negative.
impl Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 >= MILLION || self.0.is_multiple_of(10_000) { 2 } else { 4 };
        f.pad(&format!("${:.decimals$}", self.as_dollars()))
    }
}

/// What a million tokens cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prices {
    pub input: Usd,
    /// Of input that is read from the provider's cache, and of input that is written to it. `None` is the price of any input.
    pub cached_input: Option<Usd>,
    pub cache_write: Option<Usd>,
    pub output: Usd,
}

impl Default for Prices {
    fn default() -> Self {
        Self::plain(Usd::dollars(5.0), Usd::dollars(20.0))
    }
}

impl Prices {
    pub fn plain(input: Usd, output: Usd) -> Self {
        Self { input, cached_input: None, cache_write: None, output }
    }

    /// `cache` is part of the input of `tokens`.
    pub fn of(self, tokens: Tokens, cache: CacheTokens) -> Usage {
        let read = cache.read.min(tokens.input);
        let written = cache.written.min(tokens.input - read);
        let parts = [
            (self.input, tokens.input - read - written),
            (self.cached_input.unwrap_or(self.input), read),
            (self.cache_write.unwrap_or(self.input), written),
            (self.output, tokens.output),
        ];
        let costs = parts.into_iter().map(|(price, count)| u128::from(price.0) * u128::from(count));
        let micros = costs.fold(0, u128::saturating_add).div_ceil(MILLION.into());
        Usage { tokens, cost: Usd(micros.try_into().unwrap_or(u64::MAX)) }
    }

    pub fn has_cache_discount(self) -> bool {
        self.cached_input.is_some_and(|price| price < self.input)
    }

    /// No token is shorter than a byte, so the prompt's bytes bound its tokens. Each is taken at the dearest price.
    pub fn worst_case(self, prompt: &Prompt) -> Usage {
        const BETWEEN_TEXTS: usize = 2;
        let schema = prompt.schema.as_ref().map_or(0, |schema| schema.json.to_string().len());
        let bytes = prompt.texts().map(str::len).iter().sum::<usize>() + BETWEEN_TEXTS + schema;
        let dearest = [self.cached_input, self.cache_write].into_iter().flatten().fold(self.input, Usd::max);
        let tokens = Tokens { input: bytes as u64, output: prompt.max_output_tokens.into() };
        Self::plain(dearest, self.output).of(tokens, CacheTokens::default())
    }

    /// What an answer is charged: the reported tokens, with an estimate for any count that is missing.
    pub fn charge(
        self,
        reported: Option<Tokens>,
        cache: CacheTokens,
        worst_case: Tokens,
        answer: &str,
    ) -> Usage {
        let reported = reported.unwrap_or_default();
        let or_estimate = |count: u64, estimate: u64| if count > 0 { count } else { estimate };
        let answer_tokens = uncounted_tokens(answer.len() as u64);
        let tokens = Tokens {
            input: or_estimate(reported.input, uncounted_tokens(worst_case.input)),
            output: or_estimate(reported.output, answer_tokens.min(worst_case.output)),
        };
        self.of(tokens, cache)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub tokens: Tokens,
    pub cost: Usd,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.tokens.input = self.tokens.input.saturating_add(other.tokens.input);
        self.tokens.output = self.tokens.output.saturating_add(other.tokens.output);
        self.cost += other.cost;
    }
}
