//! Each tenant's share of the requests and of the bodies in flight, so that none can use up the process.

use std::sync::{Arc, OnceLock};

use axum::http::{StatusCode, header, request::Parts};
use squad_core::sync::{FairQueue, Permit};
use squad_ports::TenantId;

use crate::Problem;

const MAX_REQUESTS_PER_TENANT: usize = 2_048;
const BODY_BYTES: usize = 64_000_000;
const BODY_BYTES_PER_TENANT: usize = 16_000_000;
/// A body up to this size waits for nothing, so that a tenant can follow and cancel runs behind its own large requests.
pub(crate) const SMALL_BODY_BYTES: usize = 16_000;

pub(crate) struct Capacity {
    requests: FairQueue,
    requests_per_tenant: usize,
    body_bytes: Arc<FairQueue>,
}

/// What one request takes up, until the last who works on it lets go of this.
#[derive(Clone, Default)]
pub(crate) struct Usage(Arc<OnceLock<Admitted>>);

struct Admitted {
    tenant: TenantId,
    body_bytes: Arc<FairQueue>,
    _request: Permit,
    body: OnceLock<Permit>,
}

impl Capacity {
    pub(crate) fn new(max_connections: usize) -> Self {
        let requests_per_tenant = (max_connections * 3 / 4).clamp(1, MAX_REQUESTS_PER_TENANT);
        Self {
            // The listener bounds their total.
            requests: FairQueue::new(tokio::sync::Semaphore::MAX_PERMITS, requests_per_tenant),
            requests_per_tenant,
            body_bytes: Arc::new(FairQueue::new(BODY_BYTES, BODY_BYTES_PER_TENANT)),
        }
    }

    pub(crate) fn admit(&self, tenant: &TenantId, parts: &Parts) -> Result<(), Problem> {
        let request = self.requests.try_acquire(tenant).ok_or_else(|| {
            let why = format!(
                "the tenant has {} requests open, which is its limit; try again shortly",
                self.requests_per_tenant
            );
            Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", why)
                .with_header(header::RETRY_AFTER, "1")
        })?;
        Usage::of(parts).0.get_or_init(|| Admitted {
            tenant: tenant.clone(),
            body_bytes: self.body_bytes.clone(),
            _request: request,
            body: OnceLock::new(),
        });
        Ok(())
    }
}

impl Usage {
    pub(crate) fn of(parts: &Parts) -> Self {
        parts.extensions.get().cloned().unwrap_or_default()
    }

    /// Waits until the tenant has room for a body of `bytes`. A request that was never admitted gets none.
    pub(crate) async fn room_for(&self, bytes: usize) -> Option<Permit> {
        let Admitted { tenant, body_bytes, .. } = self.0.get()?;
        Some(body_bytes.acquire(tenant, bytes as u32).await)
    }

    /// Keeps as much of `room` as the body turned out to need.
    pub(crate) fn keep(&self, room: Permit, bytes: usize) {
        if let Some(admitted) = self.0.get() {
            admitted.body.get_or_init(|| room.shrunk_to(bytes));
        }
    }
}
