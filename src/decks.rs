//! Rendering a deck for a caller. No model is called and nothing is spent.

use std::{sync::Arc, time::Duration};

use squad_ports::{BlobRenderSink, Clock, DeckRenderer, SecretString, Timestamp};

use crate::{
    Caller, Error,
    storage::Storage,
    sync::{FairQueue, Shutdown},
};

#[derive(Clone)]
pub struct DeckPorts {
    pub renderer: Arc<dyn DeckRenderer>,
    pub sink: Arc<dyn BlobRenderSink>,
    pub link_lifetime: Duration,
}

pub struct PublishedDeck {
    pub link: SecretString,
    pub expires_at: Timestamp,
    pub slides: usize,
    pub branded: bool,
    pub warnings: Vec<String>,
}

pub struct Decks {
    ports: DeckPorts,
    cores: FairQueue,
    storage: Arc<Storage>,
    clock: Arc<dyn Clock>,
    shutdown: Shutdown,
}

impl Decks {
    pub(crate) fn new(
        ports: DeckPorts,
        cores: usize,
        storage: Arc<Storage>,
        clock: Arc<dyn Clock>,
        shutdown: Shutdown,
    ) -> Self {
        Self { ports, cores: FairQueue::of_cores(cores), storage, clock, shutdown }
    }

    pub async fn render(
        &self,
        caller: &Caller,
        content: String,
        style: Option<String>,
    ) -> Result<PublishedDeck, Error> {
        let tenant = caller.tenant();
        let permit = self.cores.acquire(tenant, 1).await;
        let renderer = self.ports.renderer.clone();
        // A render cannot be stopped, so it keeps its place even if the caller hangs up.
        let render = async move {
            let _permit = permit;
            renderer.render(content, style).await
        };
        let deck = self
            .shutdown
            .detached(render)
            .await
            .map_err(|why| Error::Invalid(format!("Render input rejected: {why}")))?;

        // Links are signed to the second.
        let expires_at = self.clock.now() + self.ports.link_lifetime;
        let expires_at = Timestamp::from_second(expires_at.as_second()).unwrap_or(expires_at);
        self.storage.register(tenant).await?;
        let link =
            self.ports.sink.publish_for(tenant, &caller.person().subject, deck.bytes, expires_at).await?;
        Ok(PublishedDeck {
            link,
            expires_at,
            slides: deck.slides,
            branded: deck.branded,
            warnings: deck.warnings,
        })
    }

    /// The link is its own authority: whoever holds it may read that one deck until it expires.
    pub async fn fetch(&self, link: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.ports.sink.fetch(link).await?)
    }
}
