//! Going over a tenant's runs by their headers.

use std::collections::VecDeque;

use squad_ports::{RunId, StoreError};

use super::RunRecords;
use crate::{
    run::{Outcome, RunHeader},
    storage::{keys, walk::Walk},
};

const BATCH: usize = 50;

pub(crate) struct Headers<'a> {
    runs: &'a RunRecords<'a>,
    listings: Walk<'a, RunId>,
    /// How many more may be read.
    allowance: usize,
    batch: VecDeque<RunHeader>,
}

impl<'a> RunRecords<'a> {
    /// At most `count` of those with `outcome`, from the one `after` a [`keys::listing_name`].
    pub(crate) fn newest_first(
        &'a self,
        outcome: Option<Outcome>,
        after: Option<&str>,
        count: usize,
    ) -> Headers<'a> {
        let index = keys::index(outcome);
        let listings = self.records.walk(&index).after(after.map(|name| index.key(name)));
        Headers { runs: self, listings, allowance: count, batch: VecDeque::new() }
    }
}

impl Headers<'_> {
    /// One that cannot be read is passed over, and named in the log.
    pub(crate) async fn next(&mut self) -> Result<Option<RunHeader>, StoreError> {
        while self.batch.is_empty() && self.allowance > 0 {
            let mut ids = Vec::new();
            while ids.len() < BATCH && self.allowance > 0 {
                let listing = self.listings.next_key().await?;
                self.allowance = if listing.is_some() { self.allowance - 1 } else { 0 };
                ids.extend(listing.as_ref().and_then(keys::indexed_run));
            }
            let headers = self.runs.headers(ids).await?.into_iter();
            self.batch
                .extend(headers.filter_map(|header| header.inspect_err(|bad| tracing::warn!("{bad}")).ok()));
        }
        Ok(self.batch.pop_front())
    }
}
