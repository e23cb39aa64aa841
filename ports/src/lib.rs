//! What the squad needs from the outside world. Each trait states its duties, and
//! the `contract` feature holds the tests of them.

#![warn(missing_docs)]

mod approval;
mod backoff;
mod clock;
#[cfg(feature = "contract")]
pub mod contract;
mod datasource;
mod deck;
mod identity;
mod ids;
mod model;
mod observer;
pub mod provider;
pub mod record;
pub mod shortage;
pub mod signing;
mod store;
pub mod workspace;

pub use approval::*;
pub use async_trait::async_trait;
pub use backoff::*;
pub use clock::*;
pub use datasource::*;
pub use deck::*;
pub use identity::*;
pub use ids::*;
pub use jiff::Timestamp;
pub use model::*;
pub use observer::*;
pub use secrecy::{ExposeSecret, SecretString};
pub use store::*;
