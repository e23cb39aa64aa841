//! What the services share this process with: locks, processors and the way to stop.

mod cores;
mod fair_queue;
mod keyed;
mod locks;
mod shutdown;

pub use cores::Cores;
pub use fair_queue::{FairQueue, Permit};
pub use keyed::Keyed;
pub(crate) use locks::Locks;
pub(crate) use shutdown::Shutdown;
