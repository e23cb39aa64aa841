//! What a build says when it is asked for an adapter that it was made without.

#![allow(dead_code, unused_imports, reason = "which of these are needed depends on the features")]

use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use squad_ports::{ApprovalChannel, BlobRenderSink, RunStateStore, TokenProvider, provider::ModelProvider};

use super::Wiring;

pub(crate) fn lacks(feature: &str, wanted_by: &str) -> Error {
    anyhow!(
        "{wanted_by} needs the Cargo feature `{feature}`, which this build of squad-mcp lacks; build it with `--features {feature}`"
    )
}

#[cfg(not(feature = "azure"))]
impl Wiring {
    pub(super) fn table_store<U>(&self, _: &U, _: &str) -> Result<Arc<dyn RunStateStore>> {
        Err(lacks("azure", "the table backend"))
    }

    pub(super) fn blob_sink<U>(&self, _: &U, _: &str) -> Result<Arc<dyn BlobRenderSink>> {
        Err(lacks("azure", "Blob storage for decks"))
    }

    pub(super) fn azure_token(&self, _: &str) -> Result<Arc<dyn TokenProvider>> {
        Err(lacks("azure", "an Azure model with no SQUAD_MCP_MODEL_API_KEY"))
    }
}

#[cfg(not(feature = "postgres"))]
impl Wiring {
    pub(super) fn postgres_store(&self, _: &squad_config::Database) -> Result<Arc<dyn RunStateStore>> {
        Err(lacks("postgres", "the postgres backend"))
    }
}

#[cfg(not(feature = "openai"))]
impl Wiring {
    pub(super) fn api(&self, model: &squad_config::Model) -> Result<Arc<dyn ModelProvider>> {
        Err(lacks("openai", &model.spec.remedies.endpoint))
    }
}

#[cfg(not(feature = "http"))]
impl Wiring {
    pub(super) fn with_webhook(&self, channel: Arc<dyn ApprovalChannel>) -> Result<Arc<dyn ApprovalChannel>> {
        self.settings
            .approval_webhook
            .as_ref()
            .map_or(Ok(channel), |_| Err(lacks("http", "SQUAD_MCP_APPROVAL_WEBHOOK_URL")))
    }
}

#[cfg(not(feature = "copilot"))]
impl Wiring {
    pub(super) fn program(&self, _: &squad_config::Model) -> Result<Arc<dyn ModelProvider>> {
        Err(lacks("copilot", "a vendor's CLI as a model"))
    }
}

#[cfg(not(feature = "datasources"))]
impl Wiring {
    pub(super) fn network_datasource(&self) -> Result<Arc<dyn squad_ports::Datasource>> {
        Err(lacks("datasources", "a persona with datasources"))
    }
}

#[cfg(not(feature = "otlp"))]
impl Wiring {
    /// `OTEL_` variables are often set for a whole host, so they stop nothing.
    pub(super) fn traces(&self) -> Result<Option<Arc<dyn squad_ports::Observer>>> {
        self.settings.traces.iter().for_each(|_| tracing::warn!("{}", lacks("otlp", "exporting traces")));
        Ok(None)
    }
}
