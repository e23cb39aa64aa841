use std::sync::Arc;

use anyhow::Result;
use squad_core::decks::DeckPorts;
use squad_links::StoredDecks;
use squad_ports::{BlobRenderSink, RunStateStore};

use super::Wiring;

impl Wiring {
    pub(super) fn decks(&self, store: &Arc<dyn RunStateStore>) -> Result<DeckPorts> {
        let settings = &self.settings.render;
        let sink = match &settings.blob_endpoint {
            Some(endpoint) => self.blob_sink(endpoint, &settings.blob_container)?,
            None => self.stored_decks(store),
        };
        Ok(DeckPorts {
            renderer: self.renderer(settings.brand_template.as_deref())?,
            sink,
            link_lifetime: settings.link_lifetime,
        })
    }

    pub(super) fn stored_decks(&self, store: &Arc<dyn RunStateStore>) -> Arc<dyn BlobRenderSink> {
        Arc::new(StoredDecks { store: store.clone(), clock: self.clock() })
    }

    #[cfg(feature = "pptx")]
    pub fn renderer(&self, template: Option<&std::path::Path>) -> Result<Arc<dyn squad_ports::DeckRenderer>> {
        use anyhow::Context;

        let what =
            || format!("the brand template {} cannot be used", template.unwrap_or("".as_ref()).display());
        let brand = template.map(std::fs::read).transpose().with_context(what)?;
        Ok(Arc::new(
            squad_pptx::PptxRenderer::new(brand.as_deref()).map_err(anyhow::Error::msg).with_context(what)?,
        ))
    }
}
