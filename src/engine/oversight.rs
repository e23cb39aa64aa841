//! What readers and operators read: runs and, for operators alone, spend and the audit.

use std::{collections::HashSet, sync::Arc};

use squad_ports::{BadRecord, Clock, DeckRenderer, Key, MAX_KEY_BYTES, RunId, StoreError};

use super::{holds::Holds, watch::Watches};
use crate::{
    Caller, Error, Policy,
    budget::Month,
    council::Verdict,
    decision::Tracked,
    run::{AuditEvent, Outcome, Run, RunHeader, RunName},
    storage::{Entry, RecordRange, Storage, Stored, keys, runs::Outline},
    sync::Cores,
    views::export::{Export, Format},
    views::report::{AuditReport, ConditionReport, Page, RunDetail, RunSummary, SpendReport},
};

pub struct Oversight {
    pub(super) cores: Arc<Cores>,
    pub(super) renderer: Arc<dyn DeckRenderer>,
    pub(super) storage: Arc<Storage>,
    pub(super) watches: Arc<Watches>,
    pub(super) holds: Arc<Holds>,
    pub(super) policy: Arc<Policy>,
    pub(super) clock: Arc<dyn Clock>,
}

/// Which runs to list.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunFilter {
    pub outcome: Option<Outcome>,
    pub verdict: Option<Verdict>,
}

/// Which part of a list, newest first.
#[derive(Debug, Clone)]
pub struct PageRequest<'a> {
    pub month: Option<Month>,
    pub cursor: Option<&'a str>,
    pub limit: usize,
}

impl RunFilter {
    fn admits(self, run: &RunHeader) -> bool {
        self.outcome.is_none_or(|outcome| outcome == run.outcome())
            && self.verdict.is_none_or(|verdict| Some(verdict) == run.verdict)
    }
}

impl Oversight {
    pub const DEFAULT_PAGE: usize = 50;
    pub const LARGEST_PAGE: usize = 200;

    /// Looks at `limit` runs, newest first. Under a filter by verdict, a page can be short and still not the last.
    pub async fn list(
        &self,
        reader: &Caller,
        filter: RunFilter,
        request: PageRequest<'_>,
    ) -> Result<Page<RunSummary>, Error> {
        let tenant = reader.tenant();
        let (listings, next_cursor) = self.page(reader, &keys::index(filter.outcome), request).await?;
        let ids: Vec<RunId> =
            listings.iter().filter_map(|listing| keys::indexed_run(key_of(listing))).collect();
        let mut summaries: Vec<Result<RunSummary, BadRecord>> = Vec::new();
        for header in self.storage.runs(tenant).headers(ids).await? {
            let header = match header {
                Ok(header) if header.hold_has_expired(self.clock.now()) => {
                    match self.holds.resolve(tenant, header.clone()).await {
                        Err(error) if error.is_outage() => return Err(error),
                        resolved => Ok(resolved.unwrap_or(header)),
                    }
                }
                header => header,
            };
            match header {
                Ok(header) if filter.admits(&header) => {
                    summaries.push(Ok(RunSummary::new(
                        &header,
                        &self.storage.runs(tenant).signature_of(&header).await?,
                    )));
                }
                Ok(_) => {}
                Err(bad) => summaries.push(Err(bad)),
            }
        }
        Ok(Page { next_cursor, ..Page::of(summaries) })
    }

    pub async fn inspect(&self, reader: &Caller, id: RunId) -> Result<RunDetail, Error> {
        let (run, audit) = self.with_audit(reader, id).await?;
        Ok(self.cores.run(reader.tenant(), run.text_bytes(), move || RunDetail::new(&run, audit)).await)
    }

    pub async fn export(&self, reader: &Caller, id: RunId, format: Format) -> Result<Export, Error> {
        let (run, audit) = self.with_audit(reader, id).await?;
        let export =
            self.cores.run(reader.tenant(), run.text_bytes(), move || format.write(&run, audit)).await?;
        if format != Format::Pptx {
            return Ok(export);
        }
        let deck = self.renderer.render(String::from_utf8_lossy(&export.bytes).into(), None).await;
        Ok(Export { bytes: deck.map_err(|why| Error::refused("deck_failed", why.0))?.bytes, ..export })
    }

    async fn with_audit(&self, reader: &Caller, id: RunId) -> Result<(Run, Page<AuditEvent>), Error> {
        reader.require_reader()?;
        let tenant = reader.tenant();
        let header = self.holds.resolve(tenant, self.storage.header_for(reader, id).await?).await?;
        let mut run = self.watches.load(tenant, header).await?;
        let audit = Page::of(self.storage.runs(tenant).audit(id).await?);
        run.signature = std::mem::take(&mut run.signature).with_audit(&run.header, &audit.items);
        Ok((run, audit))
    }

    /// The one run that `name` stands for.
    pub async fn find(&self, caller: &Caller, name: &RunName) -> Result<RunId, Error> {
        self.storage.find_run(caller, name).await
    }

    /// The conditions of `limit` runs, newest first. One that a later review carries on, or raises again on the same
    /// topic, is listed under that review alone.
    pub async fn conditions(
        &self,
        reader: &Caller,
        request: PageRequest<'_>,
    ) -> Result<Page<ConditionReport>, Error> {
        let runs = self.storage.runs(reader.tenant());
        let (listings, next_cursor) = self.page(reader, &keys::index(None), request).await?;
        let ids: Vec<RunId> =
            listings.iter().filter_map(|listing| keys::indexed_run(key_of(listing))).collect();
        let (headers, mut unreadable) = (runs.headers(ids).await?, Vec::new());
        let mut listed = HashSet::new();
        let mut reports = Vec::new();
        for header in headers {
            let Ok(header) = header.map_err(|bad| unreadable.push(bad)) else { continue };
            let id = header.id;
            if header.verdict.is_none() || !runs.follow_ups(id).await?.is_empty() {
                continue;
            }
            let Outline { header, journal, signature } = match runs.outline(header).await {
                Err(StoreError::Unreadable(why)) => {
                    unreadable.push(runs.unreadable(id, &why));
                    continue;
                }
                outline => outline?,
            };
            let mut conditions = Tracked::all(&header, &journal, &[]);
            conditions.retain(|it| {
                header.topic.is_none_or(|topic| listed.insert((topic, it.condition.id.clone())))
            });
            reports
                .extend(conditions.into_iter().map(|it| Ok(ConditionReport::new(&header, &signature, it))));
        }
        Ok(Page { next_cursor, ..Page::of(reports.into_iter().chain(unreadable.into_iter().map(Err))) })
    }

    /// The tenant's spend in `month`, or in this one.
    pub async fn spend(&self, operator: &Caller, month: Option<Month>) -> Result<SpendReport, Error> {
        operator.require_operator()?;
        let month = month.unwrap_or_else(|| Month::of(self.clock.now()));
        let (ledger, _) = self.storage.of(operator.tenant()).get_or_default(&keys::ledger(&month)).await?;
        Ok(SpendReport::new(month, ledger, self.policy.caps.month))
    }

    pub async fn audit(
        &self,
        operator: &Caller,
        request: PageRequest<'_>,
    ) -> Result<Page<AuditReport>, Error> {
        operator.require_operator()?;
        let (events, next_cursor) = self.page(operator, &keys::audit(), request).await?;
        let reports = events.into_iter().map(|event| event.map(|found| AuditReport::from(found.value)));
        Ok(Page { next_cursor, ..Page::of(reports) })
    }

    /// The records, and the cursor of the next page if there is one.
    async fn page<T: Stored>(
        &self,
        reader: &Caller,
        range: &RecordRange<T>,
        PageRequest { month, cursor, limit }: PageRequest<'_>,
    ) -> Result<(Vec<Entry<T>>, Option<String>), Error> {
        reader.require_reader()?;
        if !(1..=Self::LARGEST_PAGE).contains(&limit) {
            return Err(Error::Invalid(format!("`limit` must be from 1 to {}", Self::LARGEST_PAGE)));
        }
        let is_ours = |cursor: &str| {
            cursor.len() < MAX_KEY_BYTES / 2
                && cursor.split('/').next().is_some_and(|time| time.parse::<u64>().is_ok())
        };
        if !cursor.is_none_or(is_ours) {
            return Err(Error::Invalid("`cursor` must be the `nextCursor` of an earlier page".into()));
        }
        let bounds = month.map(|month| month.bounds().map(keys::newest_first));
        let after = cursor.max(bounds.as_ref().map(|[_, last]| last.as_str()));
        let mut walk = self.storage.of(reader.tenant()).walk(range).after(after.map(|name| range.key(name)));
        if let Some([before_first, _]) = &bounds {
            walk = walk.before(range.key(before_first));
        }
        let mut entries = walk.at_most(limit + 1).entries().await?;
        let has_more = entries.len() > limit;
        entries.truncate(limit);
        let next_cursor =
            entries.last().filter(|_| has_more).map(|last| range.rest_of(key_of(last)).to_owned());
        Ok((entries, next_cursor))
    }
}

fn key_of<T>(entry: &Entry<T>) -> &Key {
    entry.as_ref().map_or_else(|bad| &bad.key, |found| &found.key.raw)
}
