//! The index of runs that have ended: cards in pages, sealed like any other record.
//!
//! Each person has a shelf of pages for all their runs, and one for each of their projects. A card is added in the
//! commit that ends its run, so the index is never behind, and nobody's search reads another's cards.

use squad_ports::{StoreError, TenantId, Timestamp, Write};

use super::{RecordRange, Records, Staging, Storage, keys, runs::DECISION_FORMAT, skip_unreadable};
use crate::{
    Person,
    memory::{Card, Filed, Project},
    run::{Run, RunHeader},
};

const PAGE_CARDS: u64 = 32;
/// How many one call reads at most, which keeps it fast however long the history.
const WINDOW_PAGES: u64 = 400;
const PAGES_PER_TRIP: usize = 50;

pub(crate) struct Window {
    pub cards: Vec<Filed>,
    /// Whether there may be older ones.
    pub has_more: bool,
}

pub(crate) struct Index<'a>(Records<'a>);

impl Storage {
    pub(crate) fn index(&self, tenant: &TenantId) -> Index<'_> {
        Index(self.of(tenant))
    }
}

/// The one for all of its requester's runs, and then its project's.
pub(super) fn shelves_of(run: &RunHeader) -> impl Iterator<Item = RecordRange<Vec<Card>>> {
    let projects = [None].into_iter().chain(run.options.project.as_ref().map(Some));
    projects.map(|project| keys::shelf(&run.requester, project))
}

impl Index<'_> {
    /// The writes that add the card of `run`.
    pub(crate) async fn filing(&self, staging: &mut Staging, run: &Run) -> Result<Vec<Write>, StoreError> {
        let card = Card::of(run);
        let mut writes = Vec::new();
        for (place, shelf) in shelves_of(&run.header).enumerate() {
            let newest = staging.first_key(&self.0, &shelf).await?;
            let begun = keys::index_begun().in_format(DECISION_FORMAT);
            if newest.is_none() && place == 0 && matches!(staging.get(&self.0, &begun).await?, Ok(None)) {
                writes.push(begun.create(&card.filed_at));
            }
            let (number, version, mut cards) = match newest {
                None => (0, None, Vec::new()),
                Some(key) => match staging.get(&self.0, &key).await? {
                    Ok(Some(page)) if (page.value.len() as u64) < PAGE_CARDS => {
                        (keys::page_number(&key.raw), page.version, page.value)
                    }
                    // One that cannot be read is left as it is, and must not keep a run from ending.
                    _ => (keys::page_number(&key.raw) + 1, None, Vec::new()),
                },
            };
            cards.push(card.clone());
            writes.push(keys::page(&shelf, number).in_format(DECISION_FORMAT).put(version, &cards));
        }
        Ok(writes)
    }

    /// The newest, newest first.
    pub(crate) async fn cards(
        &self,
        person: &Person,
        project: Option<&Project>,
    ) -> Result<Vec<Filed>, StoreError> {
        Ok(self.window(person, project, None).await?.cards)
    }

    /// The same or, with `around`, those on either side of that position.
    pub(crate) async fn window(
        &self,
        person: &Person,
        project: Option<&Project>,
        around: Option<u64>,
    ) -> Result<Window, StoreError> {
        let shelf = keys::shelf(person, project);
        let after = around.map(|position| keys::page(&shelf, position / PAGE_CARDS + WINDOW_PAGES / 2));
        let mut pages = self.0.walk(&shelf).after(after).in_pages_of(PAGES_PER_TRIP);
        let mut cards = Vec::new();
        for _ in 0..WINDOW_PAGES {
            let Some(page) = pages.next_readable().await? else {
                return Ok(Window { cards, has_more: false });
            };
            let first = keys::page_number(&page.key.raw) * PAGE_CARDS;
            let newest_first = page.value.into_iter().enumerate().rev();
            cards.extend(newest_first.map(|(place, card)| Filed { position: first + place as u64, card }));
        }
        Ok(Window { cards, has_more: true })
    }

    /// When the tenant's first card was filed. Runs that ended before then have none.
    pub(crate) async fn begun(&self) -> Result<Option<Timestamp>, StoreError> {
        let found = self.0.get_each([keys::index_begun()]).await?.pop().flatten();
        Ok(found.and_then(skip_unreadable).map(|found| found.value))
    }

    /// Removes the cards that were filed by `cutoff`, as their runs are removed.
    pub(crate) async fn remove_filed_by(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        let mut pages = self.0.walk(&keys::shelves());
        while let Some(page) = pages.next_readable().await? {
            let kept = Vec::from_iter(page.value.iter().filter(|card| card.filed_at > cutoff).cloned());
            let write = match kept.len() {
                0 => page.delete(),
                count if count < page.value.len() => {
                    page.key.in_format(DECISION_FORMAT).put(Some(page.version), &kept)
                }
                _ => continue,
            };
            self.0.try_write(write).await?;
        }
        Ok(())
    }
}
