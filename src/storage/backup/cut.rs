//! Makes a piecemeal export agree with itself: each run as its header has it, and each room as its log has it.
//!
//! What was spent is kept in full, even where the step that it paid for is cut, so no cap is loosened.

use std::collections::{BTreeMap, HashMap};

use squad_ports::{Collection, Key, Record, RunId, Write};

use crate::{
    Usd,
    budget::{Allowances, Claim, Ledger, Month, Occupancy, Spender},
    rooms::{FirstUse, Log, MessageId, Posted},
    storage::{
        Stored,
        form::{decode, encode, format_of_record},
        keys,
        runs::{HeaderRecord, follow_up_link},
    },
};

/// One tenant's.
#[derive(Default)]
pub(super) struct Cut {
    /// `None` for a header that cannot be read, whose run is kept as it is.
    runs: HashMap<RunId, Option<RunCut>>,
    /// For each run, how many of its brief and its journal's entries the export has.
    parts: HashMap<RunId, usize>,
    last_seqs: HashMap<String, u64>,
    /// The places in lists that the headers call for, and that the export lacks.
    unlisted: BTreeMap<Key, Write>,
}

struct RunCut {
    journal_len: usize,
    is_over: bool,
    /// Its places in lists, and its link from the run that it followed up.
    listings: Vec<Key>,
    attempts: Vec<(Month, Spender, Usd)>,
    claim: Option<(String, Claim)>,
}

impl Cut {
    /// Records come in the export's order, which has headers before lists.
    pub(super) fn survey(&mut self, record: &Record) {
        match (record.key.collection, run_of(&record.key)) {
            (Collection::Runs, Some(id)) => {
                let cut = decode::<HeaderRecord>(record).ok().map(|found| self.run_cut(&found));
                self.runs.insert(id, cut);
            }
            (Collection::Journal, Some(id)) => *self.parts.entry(id).or_default() += 1,
            (Collection::Briefs, Some(id)) if record.key == keys::brief(id).raw => {
                *self.parts.entry(id).or_default() += 1
            }
            (Collection::RunIndex, _) => drop(self.unlisted.remove(&record.key)),
            (Collection::Teams, _) if let Some(team) = keys::team_of_log(&record.key) => {
                self.last_seqs
                    .insert(team.into(), decode::<Log>(record).map_or(u64::MAX, |log| log.last_seq));
            }
            _ => {}
        }
    }

    fn run_cut(&mut self, HeaderRecord { header, .. }: &HeaderRecord) -> RunCut {
        let listings = Vec::from_iter(keys::index_entries(header));
        self.unlisted.extend(listings.iter().map(|key| (key.raw.clone(), key.create(&header.id))));
        let attempts = header.attempts().iter();
        RunCut {
            journal_len: header.journal_len,
            claim: header.claim().map(|(id, claim)| (id.into(), claim)),
            is_over: header.outcome().is_over(),
            listings: listings.into_iter().chain(follow_up_link(header)).map(|key| key.raw).collect(),
            attempts: attempts
                .map(|it| (Month::of(it.started_at), header.spender(), it.worst_case.cost))
                .collect(),
        }
    }

    pub(super) fn missing_listings(&self) -> impl Iterator<Item = &Write> {
        self.unlisted.values().filter(|write| run_of(&write.key).is_none_or(|id| !self.was_removed(id)))
    }

    /// Retention or an erasure took it after its header was copied: it lacks a part, and a place in a list.
    fn was_removed(&self, id: RunId) -> bool {
        self.runs.get(&id).and_then(Option::as_ref).is_some_and(|cut| {
            cut.is_over
                && self.parts.get(&id).is_none_or(|parts| *parts <= cut.journal_len)
                && cut.listings.iter().any(|key| self.unlisted.contains_key(key))
        })
    }

    /// The value to import, or `None` if the record came after its run's or room's moment. It must be readable.
    pub(super) fn trim(&self, record: Record) -> Option<Vec<u8>> {
        let key = &record.key;
        let of_run = |is_kept: &dyn Fn(&RunCut) -> bool| {
            run_of(key).is_none_or(|id| {
                !self.was_removed(id)
                    && self.runs.get(&id).is_some_and(|cut| cut.as_ref().is_none_or(is_kept))
            })
        };
        let is_kept = match (key.collection, key.name.split('/').next()?) {
            (Collection::Runs | Collection::Briefs, _) => of_run(&|_| true),
            (Collection::Journal, _) => of_run(&|cut| keys::journal_position(key) < cut.journal_len),
            (Collection::RunIndex, _) => of_run(&|cut| cut.listings.contains(key)),
            (Collection::Teams, "posted") => self.has_message(&decode::<FirstUse>(&record).ok()?.message),
            (Collection::Messages, "inbox" | "replies") => self.has_message(&decode::<String>(&record).ok()?),
            (Collection::Messages, _) => self.has_message(&decode::<Posted>(&record).ok()?.message.id),
            (Collection::Occupancy, "runs") => return changed(&record, |it| self.trim_occupancy(it)),
            (Collection::Spend, "allowances") => return changed(&record, |it| self.claim_afresh(it)),
            (Collection::Spend, month) => return changed(&record, |it| self.reserve_afresh(it, month)),
            _ => true,
        };
        is_kept.then_some(record.value)
    }

    fn has_message(&self, id: &str) -> bool {
        MessageId::parse(id).is_none_or(|id| self.last_seqs.get(&id.team).is_some_and(|last| id.seq <= *last))
    }

    fn trim_occupancy(&self, occupancy: &mut Occupancy) {
        let is_open =
            |id: &RunId| self.runs.get(id).is_some_and(|cut| cut.as_ref().is_none_or(|cut| !cut.is_over));
        occupancy.driven.retain(|id, _| is_open(id));
        occupancy.held.retain(|id, _| is_open(id));
        occupancy.requesters.retain(|id, _| is_open(id));
    }

    fn claim_afresh(&self, allowances: &mut Allowances) {
        allowances.standing.iter_mut().for_each(|standing| standing.under_way.clear());
        for (run, cut) in &self.runs {
            if let Some((id, claim)) = cut.as_ref().and_then(|cut| cut.claim.as_ref()) {
                allowances.track(*run, Some((id, *claim)));
            }
        }
    }

    fn reserve_afresh(&self, ledger: &mut Ledger, month: &str) {
        ledger.reserved = Usd::ZERO;
        ledger.reservations.clear();
        for (id, cut) in &self.runs {
            let attempts = cut.iter().flat_map(|cut| &cut.attempts);
            for (_, spender, amount) in attempts.filter(|(made_in, ..)| made_in.to_string() == month) {
                ledger.reserve(*id, spender.clone(), *amount);
            }
        }
    }
}

/// Of two in a name, the last is the one whose record it is.
fn run_of(key: &Key) -> Option<RunId> {
    key.name.rsplit('/').find_map(|part| part.parse().ok())
}

fn changed<T: Stored>(record: &Record, change: impl FnOnce(&mut T)) -> Option<Vec<u8>> {
    let mut value = decode(record).ok()?;
    change(&mut value);
    Some(encode(format_of_record(record), &value))
}
