//! Each tenant's share of the requests and of the bodies in flight, so that none can use up the process.

use std::sync::{Arc, OnceLock};

use axum::http::{StatusCode, header, request::Parts};
use squad_core::sync::{FairQueue, Permit};
use squad_ports::TenantId;

use crate::{Problem, body};

const MAX_REQUESTS_PER_TENANT: usize = 2_048;
const BODY_BYTES: usize = 64_000_000;
const BODY_BYTES_PER_TENANT: usize = 16_000_000;
/// A body up to this size waits for nothing, so that a tenant can follow and cancel runs behind its own large requests.
const SMALL_BODY_BYTES: usize = 16_000;

pub(crate) struct Capacity {
    requests: FairQueue,
    requests_per_tenant: usize,
    body_bytes: FairQueue,
}

/// What one request takes up, until the last who works on it lets go of this.
#[derive(Clone, Default)]
pub(crate) struct Usage(Arc<OnceLock<(Permit, Option<Permit>)>>);

impl Capacity {
    pub(crate) fn new(max_connections: usize) -> Self {
        let requests_per_tenant = (max_connections * 3 / 4).clamp(1, MAX_REQUESTS_PER_TENANT);
        Self {
            // The listener bounds their total.
            requests: FairQueue::new(tokio::sync::Semaphore::MAX_PERMITS, requests_per_tenant),
            requests_per_tenant,
            body_bytes: FairQueue::new(BODY_BYTES, BODY_BYTES_PER_TENANT),
        }
    }

    /// Returns once there is room to read the request's body.
    pub(crate) async fn admit(&self, tenant: &TenantId, parts: &Parts) -> Result<(), Problem> {
        let request = self.requests.try_acquire(tenant).ok_or_else(|| {
            let why = format!(
                "the tenant has {} requests open, which is its limit; try again shortly",
                self.requests_per_tenant
            );
            Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", why)
                .with_header(header::RETRY_AFTER, "1")
        })?;
        let is_chunked = parts.headers.contains_key(header::TRANSFER_ENCODING);
        let length = if is_chunked {
            body::MAX_BYTES
        } else {
            body::declared_length(&parts.headers).min(body::MAX_BYTES)
        };
        let body = if length > SMALL_BODY_BYTES {
            Some(self.body_bytes.acquire(tenant, length as u32).await)
        } else {
            None
        };
        if let Some(usage) = parts.extensions.get::<Usage>() {
            usage.0.get_or_init(|| (request, body));
        }
        Ok(())
    }
}
