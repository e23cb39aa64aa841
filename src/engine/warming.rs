//! One call of a wave goes first, so that the others find their shared text in the provider's cache.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use squad_ports::{Clock, provider::Prompt};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    ModelSpec,
    budget::tokens::estimate,
    run::{CacheKey, LEAST_CACHED_TOKENS, Step},
};

/// A server that does not stream shows nothing until it has finished.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Of one run, by wave. A token is cancelled once the first call's prompt has been read.
#[derive(Default)]
pub(super) struct Warming(Mutex<HashMap<(usize, CacheKey), CancellationToken>>);

impl Warming {
    /// The first call gets a guard, to drop when its model has read the prompt. The others wait for that.
    pub(super) async fn take_turn(
        &self,
        step: &Step,
        prompt: &Prompt,
        model: &ModelSpec,
        clock: &dyn Clock,
    ) -> Option<DropGuard> {
        let shared = prompt.data.get(..*prompt.cache_points.last()?)?;
        if !model.prices.has_cache_discount() || estimate(shared) < LEAST_CACHED_TOKENS {
            return None;
        }
        let is_read = match self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((step.wave, step.cache_key()))
        {
            Entry::Vacant(first) => return Some(first.insert(CancellationToken::new()).clone().drop_guard()),
            Entry::Occupied(first) => first.get().clone(),
        };
        is_read.run_until_cancelled(clock.sleep(LONGEST_WAIT)).await;
        None
    }
}
