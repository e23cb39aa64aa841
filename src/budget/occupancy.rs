use std::collections::BTreeMap;

use squad_ports::{RunId, Timestamp};

/// The places that a tenant's runs take up, each until a stated time, so that a dead process frees its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Occupancy {
    pub(crate) driven: BTreeMap<RunId, Timestamp>,
    pub(crate) held: BTreeMap<RunId, Timestamp>,
    /// The subject who asked for each run that is held or under a standing approval. Old holds do not say.
    pub(crate) requesters: BTreeMap<RunId, String>,
}

impl Occupancy {
    pub fn driven_besides(&self, run: RunId, now: Timestamp) -> usize {
        count_besides(&self.driven, run, now)
    }

    pub fn held_besides(&self, run: RunId, now: Timestamp) -> usize {
        count_besides(&self.held, run, now)
    }

    pub fn taken_by(&self, subject: &str, now: Timestamp) -> usize {
        let has_lapsed = |run| self.held.get(run).is_some_and(|until| *until <= now);
        self.requesters.iter().filter(|(run, requester)| *requester == subject && !has_lapsed(run)).count()
    }

    /// Notes whose `run` is, for as long as it is held or `is_released`.
    pub fn attribute(&mut self, run: RunId, subject: &str, is_released: impl Fn(&RunId) -> bool) {
        self.requesters.insert(run, subject.into());
        self.requesters.retain(|run, _| self.held.contains_key(run) || is_released(run));
    }

    /// Notes until when `run` is driven or held, and forgets what has lapsed.
    pub fn track(&mut self, run: RunId, driven: Option<Timestamp>, held: Option<Timestamp>, now: Timestamp) {
        for (places, until) in [(&mut self.driven, driven), (&mut self.held, held)] {
            places.retain(|other, until| *other != run && *until > now);
            places.extend(until.map(|until| (run, until)));
        }
    }
}

fn count_besides(places: &BTreeMap<RunId, Timestamp>, run: RunId, now: Timestamp) -> usize {
    places.iter().filter(|(other, until)| **other != run && **until > now).count()
}
