use std::time::Duration;

use squad_core::{Lifetimes, Policy, SettingNames, budget::Caps};

use crate::{ModelSettings, reader::Reader};

const NAMES: SettingNames = SettingNames {
    model: "SQUAD_MCP_MODEL, SQUAD_MCP_MODELS_FILE, or SQUAD_MCP_MODEL_ENDPOINT and SQUAD_MCP_MODEL_DEPLOYMENT",
    models_file: "SQUAD_MCP_MODELS_FILE",
    month_ceiling: "SQUAD_MCP_TENANT_COST_CEILING_USD",
    run_ceiling: "SQUAD_MCP_RUN_COST_CEILING_USD",
    pipeline: "SQUAD_MCP_REMOTE_PIPELINE_ENABLED",
};

pub(crate) fn read(reader: &mut Reader, models: &ModelSettings) -> Policy {
    let default = Policy::default();
    Policy {
        models: models.specs(),
        caps: Caps {
            month: reader.dollars("TENANT_COST_CEILING_USD").unwrap_or(default.caps.month),
            run: reader.dollars("RUN_COST_CEILING_USD").unwrap_or(default.caps.run),
            concurrency: reader
                .whole("TENANT_CONCURRENCY", 0..=1_000_000)
                .unwrap_or(default.caps.concurrency),
            held_by_one: reader
                .whole("HELD_RUNS_PER_PERSON", 1..=Caps::HELD_RUNS as u32)
                .map_or(default.caps.held_by_one, |count| count as usize),
        },
        lease: reader.millis("LEASE_MS", 100).unwrap_or(default.lease),
        second_approver: reader.flag("REQUIRE_SECOND_APPROVER").unwrap_or(default.second_approver),
        triage: reader.flag("TRIAGE").unwrap_or(default.triage),
        lifetimes: Lifetimes {
            runs: days(reader, "RUN_RETENTION_DAYS"),
            workflows: days(reader, "WORKFLOW_RETENTION_DAYS"),
            messages: days(reader, "MESSAGE_RETENTION_DAYS"),
        },
        setting_names: NAMES,
        ..default
    }
}

fn days(reader: &mut Reader, name: &'static str) -> Option<Duration> {
    reader.whole(name, 1..=36_500).map(|days| Duration::from_hours(24) * days)
}
