use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use squad_core::decks::DeckPorts;
use squad_links::StoredDecks;
use squad_ports::{BlobRenderSink, Deck, DeckRenderer, RejectedDeck, RunStateStore, async_trait};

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

    pub fn renderer(&self, template: Option<&Path>) -> Result<Arc<dyn DeckRenderer>> {
        renderer(template)
    }

    pub(super) fn renderer_on_demand(&self) -> Arc<dyn DeckRenderer> {
        Arc::new(OnDemand { template: self.settings.render.brand_template.clone() })
    }
}

/// Most processes never export a deck, so they neither read the template nor fail for it.
struct OnDemand {
    template: Option<PathBuf>,
}

#[async_trait]
impl DeckRenderer for OnDemand {
    async fn render(&self, content_yaml: String, style_yaml: Option<String>) -> Result<Deck, RejectedDeck> {
        let renderer = renderer(self.template.as_deref()).map_err(|why| RejectedDeck(format!("{why:#}")))?;
        renderer.render(content_yaml, style_yaml).await
    }
}

#[cfg(feature = "pptx")]
fn renderer(template: Option<&Path>) -> Result<Arc<dyn DeckRenderer>> {
    use anyhow::Context;
    let what = || format!("the brand template {} cannot be used", template.unwrap_or("".as_ref()).display());
    let brand = template.map(std::fs::read).transpose().with_context(what)?;
    Ok(Arc::new(
        squad_pptx::PptxRenderer::new(brand.as_deref()).map_err(anyhow::Error::msg).with_context(what)?,
    ))
}

#[cfg(not(feature = "pptx"))]
fn renderer(_: Option<&Path>) -> Result<Arc<dyn DeckRenderer>> {
    Err(super::absent::lacks("pptx", "rendering a deck"))
}
