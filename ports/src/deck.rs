use async_trait::async_trait;
use jiff::Timestamp;
use secrecy::SecretString;

use crate::{StoreError, TenantId};

/// The media type under which a deck is served.
pub const PPTX_CONTENT_TYPE: &str =
    "application/vnd.openxmlformats-officedocument.presentationml.presentation";

/// Turns a description of slides into a PowerPoint file.
#[async_trait]
pub trait DeckRenderer: Send + Sync {
    /// The same input gives the same bytes. The input is data: it names no file to read and no address to fetch.
    async fn render(&self, content_yaml: String, style_yaml: Option<String>) -> Result<Deck, RejectedDeck>;
}

/// A finished PowerPoint file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deck {
    /// The whole `.pptx`.
    pub bytes: Vec<u8>,
    /// How many it has.
    pub slides: usize,
    /// Whether the operator's template was used.
    pub branded: bool,
    /// What was asked for and is not in the deck.
    pub warnings: Vec<String>,
}

/// Names the slide, the element and the field that are wrong, or the limit that was passed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RejectedDeck(pub String);

/// Where finished decks are put for download.
#[async_trait]
pub trait BlobRenderSink: Send + Sync {
    /// Keeps `deck` among the tenant's own, and returns a link that can read it until `expires_at` and do nothing else.
    ///
    /// A link that starts with `/` is on this service, which serves it through [`fetch`](Self::fetch).
    async fn publish(
        &self,
        tenant: &TenantId,
        deck: Vec<u8>,
        expires_at: Timestamp,
    ) -> Result<SecretString, StoreError>;

    /// The same, for the subject `owner`. This is the one that the squad calls; by default it is [`publish`](Self::publish).
    async fn publish_for(
        &self,
        tenant: &TenantId,
        _owner: &str,
        deck: Vec<u8>,
        expires_at: Timestamp,
    ) -> Result<SecretString, StoreError> {
        self.publish(tenant, deck, expires_at).await
    }

    /// How many decks it knows to be `owner`'s.
    async fn count_decks_of(&self, _tenant: &TenantId, _owner: &str) -> Result<usize, StoreError> {
        Ok(0)
    }

    /// Removes those.
    async fn remove_decks_of(&self, _tenant: &TenantId, _owner: &str) -> Result<(), StoreError> {
        Ok(())
    }

    /// The deck behind one of this sink's own links, unless the link was edited or has expired.
    async fn fetch(&self, _link: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(None)
    }

    /// Removes the tenant's decks whose links have expired, unless the storage does so itself.
    async fn remove_expired(&self, _tenant: &TenantId) -> Result<(), StoreError> {
        Ok(())
    }
}
