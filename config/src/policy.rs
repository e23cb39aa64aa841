use std::time::Duration;

use squad_core::{
    Lifetimes, Policy, SettingNames,
    budget::{Caps, Prices},
};

use crate::reader::Reader;

const NAMES: SettingNames = SettingNames {
    model: "SQUAD_MCP_MODEL_ENDPOINT and SQUAD_MCP_MODEL_DEPLOYMENT",
    max_output_tokens: "SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS",
    context_tokens: "SQUAD_MCP_MODEL_CONTEXT_TOKENS",
    month_ceiling: "SQUAD_MCP_TENANT_COST_CEILING_USD",
    run_ceiling: "SQUAD_MCP_RUN_COST_CEILING_USD",
    pipeline: "SQUAD_MCP_REMOTE_PIPELINE_ENABLED",
};

/// The policy, and whether a price in it is a default.
pub(crate) fn read(reader: &mut Reader) -> (Policy, bool) {
    let default = Policy::default();
    let (input, output) = (reader.dollars("PRICE_INPUT_PER_MTOK"), reader.dollars("PRICE_OUTPUT_PER_MTOK"));
    let policy = Policy {
        prices: Prices {
            input: input.unwrap_or(default.prices.input),
            output: output.unwrap_or(default.prices.output),
        },
        max_output_tokens: reader
            .whole("MODEL_MAX_OUTPUT_TOKENS", 1..=1_000_000)
            .unwrap_or(default.max_output_tokens),
        context_tokens: reader
            .whole("MODEL_CONTEXT_TOKENS", 1_000..=100_000_000)
            .unwrap_or(default.context_tokens),
        caps: Caps {
            month: reader.dollars("TENANT_COST_CEILING_USD").unwrap_or(default.caps.month),
            run: reader.dollars("RUN_COST_CEILING_USD").unwrap_or(default.caps.run),
            concurrency: reader
                .whole("TENANT_CONCURRENCY", 0..=1_000_000)
                .unwrap_or(default.caps.concurrency),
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
    };
    (policy, input.is_none() || output.is_none())
}

fn days(reader: &mut Reader, name: &'static str) -> Option<Duration> {
    reader.whole(name, 1..=36_500).map(|days| Duration::from_hours(24) * days)
}
