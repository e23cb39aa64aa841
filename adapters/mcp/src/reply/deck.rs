use serde_json::json;
use squad_core::decks::PublishedDeck;
use squad_ports::{ExposeSecret, PPTX_CONTENT_TYPE};

use super::Reply;

/// `base_url` is where the caller reaches this service, for a link that the service serves itself.
pub fn deck(deck: &PublishedDeck, base_url: &str) -> Reply {
    let link = deck.link.expose_secret();
    let link = format!("{}{link}", if link.starts_with('/') { base_url } else { "" });
    let expires = format!("{:.3}", deck.expires_at);
    let mut structured = json!({ "downloadUrl": link, "expiresAt": expires, "contentType": PPTX_CONTENT_TYPE, "slideCount": deck.slides });
    let template =
        if deck.branded { "the operator's brand template" } else { "plain; no brand template is set" };
    let warnings: String = deck
        .warnings
        .iter()
        .map(|warning| format!("\n- warning: {}", squad_core::text::one_line(warning)))
        .collect();
    let text = format!(
        "## Rendered PowerPoint deck\n\n- slides: {}\n- expires: {expires}\n- template: {template}{warnings}\n\n[Download the deck]({link})\n\n```json\n{structured:#}\n```",
        deck.slides
    );
    if !deck.warnings.is_empty() {
        structured["warnings"] = json!(deck.warnings);
    }
    Reply { text, structured, is_error: false }
}
