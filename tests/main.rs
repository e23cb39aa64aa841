//! Every integration test, in one binary. Those that need an outside program are ignored; `.ci/run` starts it and runs them.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod harness;

/// The pure rules.
mod rules {
    mod ballots;
    mod casts;
    mod catalog;
    mod layering;
    mod manual;
    mod mentions;
    mod prompts;
    mod routing;
    mod settings;
}

/// Each adapter against the outside thing, or a loopback stand-in for it.
mod adapters {
    mod entra;
    mod postgres;
    mod stores;
    mod table;
}

/// The whole product in memory, on a paused clock.
mod service {
    pub mod caps;
    mod faults;
    mod gate;
    mod http;
    mod library;
    mod outages;
    mod protocol;
    mod retention;
    mod runs;
    mod tenants;
}

/// The real binary.
mod program {
    mod azure;
    mod commands;
    mod fleet;
    pub mod replicas;
    mod storage;
    mod terminal;
}

/// Each feature as its users meet it, through the real binary.
mod features {
    mod conversations;
    mod datasources;
    mod decks;
    mod deliverables;
    mod diagnosis;
    mod enforced;
    mod examples;
    pub mod foreign_casts;
    mod framing;
    pub mod json_tools;
    mod limits;
    pub mod pptx;
    mod rooms;
    pub mod support;
    mod telemetry;
    mod workflows;
}

/// Arguments, settings, addresses and files, as they really arrive.
mod arrivals {
    mod addresses;
    mod arguments;
    mod operators;
    mod rooms;
    mod settings;
    mod slides;
    mod workflows;
}

/// Reviews of changes and documents, from the quote checker to the GitHub Action.
mod review {
    mod changes;
    mod diffs;
    mod documents;
    mod editor;
    mod formats;
    mod installing;
    mod lookups;
    mod pipelines;
    mod quotes;
    mod service;
    mod sizes;
    pub mod support;
    mod verdicts;
}

/// A board of one's own: its file, agents, standards and waivers, and routing by meaning.
mod board {
    mod agents;
    mod file;
    mod properties;
    mod reviews;
    mod runs;
    mod support;
    mod triage;
}

/// Measuring a board: making cases, scoring them, and paying once.
mod eval {
    mod making;
    mod resuming;
    mod scoring;
    mod support;
}

/// Decisions that last: conditions, memory, federation, exports and signatures.
mod decision {
    mod conditions;
    mod exports;
    mod federation;
    mod following;
    mod memory;
    mod notes;
    mod signing;
    mod support;
}

/// The operator's models: their file, each API and program, and what calls on them cost.
mod models {
    mod apis;
    mod chat;
    mod copilot;
    mod costs;
    mod faults;
    mod file;
    mod programs;
    mod seats;
    mod support;
}

/// A company's service: its issuers, standing approvals and budgets, backups, erasure, signals and chart.
mod company {
    pub mod backup;
    mod budgets;
    mod chart;
    mod commits;
    mod erasure;
    mod issuers;
    mod provider;
    mod signals;
    mod standing;
    pub mod support;
}

/// What the console asks of the server: a person's own runs, searches, and a record's grounds.
mod console {
    mod history;
    mod own;
    mod record;
    mod steps;
}

/// What the first release promised: its library, its tools and flags, and its stores.
mod released {
    mod program;
    mod stores;
    mod surface;
}
