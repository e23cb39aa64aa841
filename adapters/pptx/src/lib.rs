//! PowerPoint decks from YAML, written directly as Office Open XML.

mod chart;
mod deck;
mod draw;
mod input;
mod notes;
mod outline;
mod package;
mod properties;
mod slide;
mod template;
mod xml;

use std::sync::Arc;

use squad_ports::{Deck, DeckRenderer, RejectedDeck, async_trait};
use template::Template;

pub use input::MAX_YAML_BYTES;

type Result<T> = std::result::Result<T, RejectedDeck>;

pub struct PptxRenderer {
    brand: Option<Arc<Template>>,
}

impl PptxRenderer {
    /// `brand` is the operator's `.pptx` or `.potx`. Its masters, layouts and theme are kept, and its slides are not.
    pub fn new(brand: Option<&[u8]>) -> std::result::Result<Self, String> {
        Ok(Self { brand: brand.map(Template::from_file).transpose()?.map(Arc::new) })
    }
}

#[async_trait]
impl DeckRenderer for PptxRenderer {
    async fn render(&self, content_yaml: String, style_yaml: Option<String>) -> Result<Deck> {
        let brand = self.brand.clone();
        let rendering = tokio::task::spawn_blocking(move || {
            deck::render(&content_yaml, style_yaml.as_deref().unwrap_or_default(), brand.as_deref())
        });
        rendering.await.unwrap_or_else(|_| Err(RejectedDeck("the renderer failed on this deck".into())))
    }
}
