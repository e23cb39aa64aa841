//! The JSON of every record, as released stores hold it.
//!
//! A form may gain a field that is optional, which older processes pass over. Any other change needs a new
//! [`FORMAT`](squad_ports::record::FORMAT), so that they call the record newer and leave it alone. A record is written
//! in the oldest format that holds it.

mod board;
mod budget;
mod conversation;
mod decision;
mod header;
mod journal;
mod memory;
mod outbox;
mod plan;
mod review;
mod rooms;
mod statement;
mod workflow;
