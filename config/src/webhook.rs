//! Where holds are announced, and what signs the notices.

use base64::{Engine, prelude::BASE64_STANDARD};
use squad_ports::ExposeSecret;
use url::Url;

use crate::reader::Reader;

const SECRET: &str = "APPROVAL_WEBHOOK_SECRET";
const LEAST_KEY_BYTES: usize = 16;

#[derive(Clone)]
pub struct WebhookSettings {
    pub url: Url,
    pub signing_key: Option<Vec<u8>>,
}

/// Both of its parts are secrets.
impl std::fmt::Debug for WebhookSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WebhookSettings").finish_non_exhaustive()
    }
}

impl WebhookSettings {
    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        let url = reader.url("APPROVAL_WEBHOOK_URL");
        let signing_key = reader.secret(SECRET).and_then(|secret| {
            let secret = secret.expose_secret();
            let key =
                secret.strip_prefix("whsec_").map_or(Ok(secret.into()), |key| BASE64_STANDARD.decode(key));
            let key = key.ok().filter(|key| key.len() >= LEAST_KEY_BYTES);
            if key.is_none() {
                let how = "`echo whsec_$(openssl rand -base64 32)` makes one";
                reader.refuse(
                    SECRET,
                    &format!(
                        "must have at least {LEAST_KEY_BYTES} bytes, as text or as whsec_ and base64; {how}"
                    ),
                );
            }
            key
        });
        Some(Self { url: url?, signing_key })
    }
}
