use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use squad_ports::signing::Signer;
use squad_signing::{PrivateKey, Verifier};

use super::Wiring;

const MAX_KEY_BYTES: usize = 16_384;

impl Wiring {
    pub(crate) fn signer(&self) -> Result<Option<Arc<dyn Signer>>> {
        let Some(path) = &self.settings.signing_key_file else { return Ok(None) };
        let read = || anyhow::Ok(PrivateKey::from_pem(&squad_cast::read_text(path, MAX_KEY_BYTES)?)?);
        Ok(Some(Arc::new(
            read().with_context(|| format!("SQUAD_MCP_SIGNING_KEY_FILE names {}", path.display()))?,
        )))
    }
}

pub(crate) fn public_key(path: &Path) -> Result<Verifier> {
    Ok(Verifier::from_pem(&squad_cast::read_text(path, MAX_KEY_BYTES)?)?)
}
