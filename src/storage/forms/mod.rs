//! The JSON of every record, as released stores hold it.
//!
//! A form may gain a field that is optional, which older processes pass over. Any other change needs a new
//! [`FORMAT`](squad_ports::record::FORMAT), so that they call the record newer and leave it alone. A record is written
//! in the oldest format that holds it: only those of a review need the second.

mod board;
mod budget;
mod conversation;
mod header;
mod journal;
mod outbox;
mod review;
mod rooms;
mod workflow;
