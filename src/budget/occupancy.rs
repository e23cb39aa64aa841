use std::collections::BTreeMap;

use squad_ports::{RunId, Timestamp};

/// The places that a tenant's runs take up, each until a stated time, so that a dead process frees its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Occupancy {
    pub(crate) driven: BTreeMap<RunId, Timestamp>,
    pub(crate) held: BTreeMap<RunId, Timestamp>,
}

impl Occupancy {
    pub fn driven_besides(&self, run: RunId, now: Timestamp) -> usize {
        count_besides(&self.driven, run, now)
    }

    pub fn held_besides(&self, run: RunId, now: Timestamp) -> usize {
        count_besides(&self.held, run, now)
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
