//! The files that follow from the catalog.

use serde_json::{Value, json};
use squad_core::Cast;

use crate::{Catalog, Routing};

/// A file to write, relative to the output folder.
pub struct Generated {
    pub path: &'static str,
    pub text: String,
}

impl Generated {
    pub(crate) fn json(path: &'static str, value: &Value) -> Self {
        Self { path, text: format!("{value:#}\n") }
    }
}

impl Routing {
    /// The persona who leads the tool's work, or the bare role if the cast has none.
    pub fn agent(&self, cast: &Cast) -> String {
        cast.resolve(&self.role, None).map_or_else(|_| self.role.to_string(), |casting| casting.agent)
    }

    pub fn council_agents(&self, cast: &Cast) -> Vec<String> {
        self.council.iter().filter_map(|role| cast.resolve(role, None).ok()).map(|seat| seat.agent).collect()
    }
}

/// The tools with their schemas and routing, for programs that do not speak MCP.
pub fn descriptor(catalog: &Catalog, cast: &Cast) -> Generated {
    let tools = catalog.tools.iter().map(|tool| {
        let mut entry = json!({
            "name": tool.id,
            "title": tool.title,
            "description": tool.description,
            "scope": tool.scope,
            "inputSchema": tool.input_schema(true),
        });
        if let Some(routing) = &tool.routing {
            entry["routing"] = json!({
                "intent": routing.routing_intent,
                "role": routing.agent(cast),
                "tier": routing.tier,
                "parallelEligible": routing.parallel_eligible,
                "catchAll": routing.catch_all,
                "gates": routing.gates,
                "council": routing.council_agents(cast),
            });
        }
        entry
    });
    let descriptor = json!({
        "name": "squad-mcp",
        "schemaVersion": catalog.schema_version,
        "generatedBy": "squad-mcp generate",
        "source": "catalog/tools.catalog.yml",
        "tools": tools.collect::<Vec<_>>(),
    });
    Generated::json("mcp-tools.schema.json", &descriptor)
}
