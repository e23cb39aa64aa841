//! Carries out the commands of [`crate::run`] against the store, the model and the approvers.
//!
//! Its rule: reserve in one fenced commit, then call.

mod call;
mod cleaner;
mod driver;
mod drivers;
mod filter;
mod following;
mod granting;
mod group_commit;
mod hints;
mod holds;
mod models;
mod observers;
mod outbox;
mod oversight;
mod queues;
mod retention;
mod runs;
mod transaction;
mod warming;
mod watch;
mod worker;

use std::sync::Arc;

pub(crate) use driver::GRACE;
pub use filter::{Period, RunFilter, VerdictFilter, Words};
pub use granting::Granting;
pub use oversight::{Oversight, PageRequest};
pub use queues::{QueueDepths, Queues};
pub(crate) use retention::Retention;
pub use runs::Runs;
pub use worker::Worker;

use self::{
    call::Calls, cleaner::Cleaner, drivers::Drivers, following::Following, hints::Hints, holds::Holds,
    models::Models, observers::Observers, outbox::Outbox, transaction::Transactions, watch::Watches,
};
use crate::{Ports, memory::Memory, review::AnswerChecker, routing::Planner, sync::Shutdown};

/// The engine's services, which share its parts.
pub(crate) struct Engine {
    pub runs: Arc<Runs>,
    pub oversight: Oversight,
    pub granting: Granting,
    pub queues: Queues,
    pub worker: Worker,
    pub retention: Retention,
}

impl Engine {
    pub(crate) fn new(
        ports: &Ports,
        memory: &Arc<Memory>,
        planner: &Arc<Planner>,
        shutdown: &Shutdown,
    ) -> Self {
        let Memory { storage, casts, policy, cores } = &**memory;
        let clock = &ports.clock;
        let observers = Observers::new(&ports.observers);
        let models = Arc::new(Models::new(ports.models.clone(), casts.clone(), policy.clone()));
        let checker =
            AnswerChecker { workspace: ports.workspace.clone(), casts: casts.clone(), cores: cores.clone() };
        let watches = Arc::new(Watches::new(storage.clone()));
        let cleaner = Arc::new(Cleaner::new(storage.clone(), clock.clone(), shutdown.clone()));
        let hints =
            Arc::new(Hints { storage: storage.clone(), cleaner: cleaner.clone(), clock: clock.clone() });
        let outbox = Arc::new(Outbox {
            storage: storage.clone(),
            approvals: ports.approvals.clone(),
            observers: observers.clone(),
            cleaner: cleaner.clone(),
            clock: clock.clone(),
            shutdown: shutdown.clone(),
        });
        let transactions =
            Arc::new(Transactions::new(storage.clone(), outbox.clone(), watches.clone(), clock.clone()));
        let holds = Arc::new(Holds {
            approvals: ports.approvals.clone(),
            transactions: transactions.clone(),
            watches: watches.clone(),
            hints: hints.clone(),
            clock: clock.clone(),
        });
        let drivers = Arc::new(Drivers {
            calls: Calls {
                models: models.clone(),
                datasource: ports.datasource.clone(),
                checker: checker.clone(),
                observers,
                clock: clock.clone(),
                shutdown: shutdown.clone(),
            },
            transactions: transactions.clone(),
            watches: watches.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            shutdown: shutdown.clone(),
            live: Default::default(),
        });
        let following = Following {
            storage: storage.clone(),
            watches: watches.clone(),
            holds: holds.clone(),
            drivers: drivers.clone(),
            clock: clock.clone(),
            shutdown: shutdown.clone(),
        };
        Self {
            oversight: Oversight {
                cores: cores.clone(),
                renderer: ports.renderer.clone(),
                storage: storage.clone(),
                watches: watches.clone(),
                holds: holds.clone(),
                policy: policy.clone(),
                clock: clock.clone(),
            },
            granting: Granting { storage: storage.clone(), policy: policy.clone(), clock: clock.clone() },
            queues: Queues { storage: storage.clone(), clock: clock.clone() },
            retention: Retention {
                storage: storage.clone(),
                watches: watches.clone(),
                transactions: transactions.clone(),
                holds: holds.clone(),
            },
            worker: Worker {
                storage: storage.clone(),
                holds: holds.clone(),
                drivers: drivers.clone(),
                outbox,
                cleaner,
                clock: clock.clone(),
                shutdown: shutdown.clone(),
            },
            runs: Arc::new(Runs {
                storage: storage.clone(),
                casts: casts.clone(),
                planner: planner.clone(),
                memory: memory.clone(),
                models,
                checker,
                transactions,
                watches,
                hints,
                holds,
                drivers,
                following,
                policy: policy.clone(),
                clock: clock.clone(),
                shutdown: shutdown.clone(),
            }),
        }
    }
}
