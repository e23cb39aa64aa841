//! The limit on open files, which every connection in or out counts against.

/// Enough for any one process of this service.
const WANTED: u64 = 16_384;

/// Raises the soft limit as far as is useful and allowed.
#[cfg(unix)]
pub fn raise_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(WANTED, |hard| hard.min(WANTED));
    if current.is_some_and(|soft| soft < wanted)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum })
    {
        tracing::warn!(%error, "the limit on open files could not be raised to {wanted}");
    }
}

#[cfg(not(unix))]
pub fn raise_limit() {}

/// A quarter of the limit is kept for the store and for calls to the model.
pub fn max_inbound_connections() -> usize {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    let limit: Option<u64> = None;
    limit.map_or(WANTED, |soft| soft.min(WANTED)) as usize * 3 / 4
}
