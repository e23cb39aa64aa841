//! The loop that makes a run's calls while it holds the lease.
//!
//! It keeps nothing that the store does not confirm. Each commit settles the results at hand,
//! renews the lease and reserves what is due; only then is a call made.

use std::{collections::HashMap, sync::Arc, time::Duration};

use squad_ports::{Event, ModelError, Timestamp};
use tokio::task::{self, JoinError, JoinSet};
use tracing::Instrument;

use super::{
    drivers::{Claim, Drivers},
    warming::Warming,
    watch::Watch,
};
use crate::{
    Error, retry,
    run::{
        Attempt, Draft, Run, RunHeader,
        commands::{advance, settle::Returned},
    },
};

/// How long calls in flight may go on after a stop is asked for.
pub(crate) const GRACE: Duration = Duration::from_secs(20);
/// How often a step that waits for money looks whether it has come free.
const RECHECK: Duration = Duration::from_millis(500);
/// With the run's other records, so many answers fit any store's batch.
const RESULTS_PER_COMMIT: usize = 16;

pub(super) struct Driver {
    claim: Claim,
    run: Run,
    /// Held from the start, so that a waiter who comes later misses nothing.
    watch: Arc<Watch>,
    /// Dropping this abandons the calls.
    calls: JoinSet<Returned>,
    in_flight: HashMap<task::Id, Attempt>,
    warming: Arc<Warming>,
    unrecorded: Vec<(Attempt, Returned)>,
    leave_by: Option<Timestamp>,
}

impl Driver {
    pub(super) fn new(claim: Claim, run: Run) -> Self {
        let watch = claim.drivers.watches.open(&claim.tenant, run.id());
        watch.publish(&run);
        Self {
            claim,
            run,
            watch,
            calls: JoinSet::new(),
            in_flight: HashMap::new(),
            warming: Arc::default(),
            unrecorded: Vec::new(),
            leave_by: None,
        }
    }

    /// Tries for the lease, and goes on in the background if it gets it.
    pub(super) async fn adopt(mut self) -> Result<RunHeader, Error> {
        let advanced = self.advance().await;
        let header = self.run.header.clone();
        match advanced {
            Ok(()) => self.spawn(),
            // The commit may have landed, with money reserved for calls that only this driver can make.
            Err(error) if error.is_outage() => self.claim.drivers.shutdown.clone().spawn(async move {
                if self.advance_through_outage().await {
                    self.spawn();
                }
            }),
            Err(error) => return Err(error),
        }
        Ok(header)
    }

    pub(super) fn spawn(self) {
        if self.has_lease() {
            let span = tracing::info_span!("run", run_id = %self.run.id());
            self.claim.drivers.shutdown.clone().spawn(self.drive().instrument(span));
        }
    }

    fn drivers(&self) -> &Drivers {
        &self.claim.drivers
    }

    fn has_lease(&self) -> bool {
        self.run.header.is_leased_to(self.claim.holder)
    }

    fn notify(&self, event: &Event<'_>) {
        self.drivers().calls.observers.notify(&self.claim.tenant, self.run.id(), event);
    }

    async fn drive(mut self) {
        let header = &self.run.header;
        self.notify(&Event::Driving { tool: &header.tool, traceparent: header.traceparent.as_deref() });
        while self.has_lease() {
            self.make_reserved_calls();
            self.wait_for_cause().await;
            if !self.advance_through_outage().await {
                break;
            }
        }
        self.notify(&Event::Left { outcome: &self.run.outcome().to_string() });
        let drivers = self.claim.drivers.clone();
        drop(self);
        drivers.live.left.notify_one();
    }

    fn make_reserved_calls(&mut self) {
        for attempt in self.run.header.attempts() {
            if !self.in_flight.values().any(|made| made == attempt) {
                let call = self.drivers().calls.clone().make(
                    self.claim.tenant.clone(),
                    self.run.clone(),
                    attempt.clone(),
                    self.warming.clone(),
                );
                self.in_flight.insert(self.calls.spawn(call.in_current_span()).id(), attempt.clone());
            }
        }
    }

    /// Returns when a call ends, the lease or a retry is due, the run is taken away, or the process stops.
    async fn wait_for_cause(&mut self) {
        let drivers = self.claim.drivers.clone();
        let mut news = self.watch.subscribe();
        let holder = self.claim.holder;
        let revision = self.run.header.revision;
        let is_taken = |run: &Option<Run>| {
            run.as_ref().is_some_and(|run| run.header.revision > revision && !run.header.is_leased_to(holder))
        };
        let pause = self.pause();
        tokio::select! {
            Some(ended) = self.calls.join_next_with_id() => self.collect(ended),
            () = drivers.clock.sleep(pause) => {}
            () = async { drop(news.wait_for(is_taken).await) } => {}
            () = drivers.shutdown.begun.cancelled(), if self.leave_by.is_none() => {}
        }
    }

    fn pause(&self) -> Duration {
        let now = self.drivers().clock.now();
        let Some(activity) = self.run.header.activity() else { return Duration::ZERO };
        let retries = activity
            .setbacks
            .values()
            .map(|setback| setback.not_before)
            .filter(|due| *due > self.run.header.updated_at);
        let next = retries.chain(self.leave_by).chain(activity.starved_since.map(|_| now + RECHECK)).min();
        let renewal = self.drivers().policy.lease / 3;
        next.map_or(renewal, |due| {
            Duration::try_from(due.duration_since(now)).unwrap_or(RECHECK).min(renewal)
        })
    }

    fn collect(&mut self, ended: Result<(task::Id, Returned), JoinError>) {
        let (id, returned) = ended.unwrap_or_else(|error| {
            let result = Err(ModelError::Lost("the model backend panicked".into()).into());
            (error.id(), Returned::plain(result))
        });
        if let Some(attempt) = self.in_flight.remove(&id) {
            let role = &self.run.step(attempt.step).casting.role;
            tracing::debug!(%role, answered = returned.result.is_ok(), "model call ended");
            self.unrecorded.push((attempt, returned));
        }
    }

    /// Returns whether the driver can go on.
    async fn advance_through_outage(&mut self) -> bool {
        let mut pauses = retry::LONG_STORE_OUTAGE.pauses();
        while let Err(error) = self.advance().await {
            let Some(pause) = pauses.next().filter(|_| error.is_outage()) else {
                tracing::error!(%error, "the driver gives up; another can adopt the run when its lease lapses");
                return false;
            };
            tracing::warn!(%error, "the run waits for the store");
            self.drivers().clock.sleep(pause).await;
        }
        true
    }

    async fn advance(&mut self) -> Result<(), Error> {
        while let Some(ended) = self.calls.try_join_next_with_id() {
            self.collect(ended);
        }
        let drivers = self.claim.drivers.clone();
        if drivers.shutdown.begun.is_cancelled() {
            self.leave_by.get_or_insert(drivers.clock.now() + GRACE);
        }
        let terms = drivers.calls.models.terms(&self.run.header)?;
        loop {
            let count = self.unrecorded.len().min(RESULTS_PER_COMMIT);
            let driver = advance::Driver {
                holder: self.claim.holder,
                results: &self.unrecorded[..count],
                leave_by: self.leave_by,
            };
            let command = |draft: &mut Draft| Ok(advance::advance(draft, &driver, &terms));
            self.run = drivers.transactions.apply_idempotent(&self.claim.tenant, &self.run, command).await?;
            self.unrecorded.drain(..count);
            if self.unrecorded.is_empty() {
                return Ok(());
            }
        }
    }
}
