//! The log, on stderr.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use squad_config::LogFormat;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// Whether a line of plain text on stderr would upset whoever collects the log.
pub(super) fn is_json() -> bool {
    IS_JSON.load(Relaxed)
}

pub(super) fn start(level: LevelFilter, format: LogFormat) {
    IS_JSON.store(format == LogFormat::Json && level != LevelFilter::OFF, Relaxed);
    let lines = fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    // Only our own crates log: the libraries under them would print whole payloads.
    tracing_subscriber::registry().with(lines.with_filter(Targets::new().with_target("squad", level))).init();
}
