//! A model backend waits when this machine is out of file descriptors: that passes as other calls end,
//! and says nothing about the model.

use std::{error::Error, io, time::Duration};

use crate::{Backoff, ModelError};

/// About ten minutes.
pub const PATIENCE: Backoff = Backoff::new(Duration::from_millis(50), Duration::from_secs(1), 500);

/// Whether `error`, or one behind it, is a lack of file descriptors.
pub fn is_cause_of(error: &(dyn Error + 'static)) -> bool {
    // ENFILE and EMFILE, or WSAEMFILE. The standard library has no kind for them.
    const CODES: &[i32] = if cfg!(windows) { &[10_024] } else { &[23, 24] };
    std::iter::successors(Some(error), |error| (*error).source())
        .filter_map(|error| error.downcast_ref::<io::Error>()?.raw_os_error())
        .any(|code| CODES.contains(&code))
}

/// What a backend returns once its [`PATIENCE`] has run out.
pub fn error() -> ModelError {
    ModelError::Refused(
        "this process has had no file descriptor free for ten minutes; raise its limit on open files".into(),
    )
}
