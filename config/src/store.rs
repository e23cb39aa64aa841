use std::{fmt, path::PathBuf};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use url::Url;

use crate::{
    Database,
    reader::{Reader, web_url},
};

#[derive(Clone)]
pub struct StoreSettings {
    pub backend: Backend,
    /// Seals what is written.
    pub key: Option<[u8; 32]>,
    /// Only open what they sealed.
    pub old_keys: Vec<[u8; 32]>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Backend {
    File { dir: PathBuf },
    Table { endpoint: Url, table: String },
    Postgres(Database),
}

impl fmt::Debug for StoreSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreSettings").field("backend", &self.backend).finish_non_exhaustive()
    }
}

impl StoreSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let key = reader
            .text("RUN_ENCRYPTION_KEY_B64")
            .and_then(|text| key(reader, "RUN_ENCRYPTION_KEY_B64", &text));
        let old_keys = reader.list("RUN_ENCRYPTION_OLD_KEYS_B64");
        let old_keys = old_keys
            .iter()
            .filter_map(|text| self::key(reader, "RUN_ENCRYPTION_OLD_KEYS_B64", text))
            .collect();
        Self { backend: backend(reader), key, old_keys }
    }
}

fn backend(reader: &mut Reader) -> Backend {
    let dir = reader.path("RUN_STATE_DIR").unwrap_or(".squad-mcp".into());
    let is_table_name = |name: &&str| {
        (3..=63).contains(&name.len())
            && name.starts_with(char::is_alphabetic)
            && name.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    let table = reader.value("RUN_TABLE_NAME", "3 to 63 letters and digits, with a letter first", |name| {
        Some(name).filter(is_table_name).map(str::to_owned)
    });
    let endpoint = storage_endpoint(reader, "table");
    let has_address = reader.raw("DATABASE_URL").is_some();
    let database = Database::read(reader);
    let chosen = reader.choice("RUN_STATE_BACKEND", &["file", "table", "postgres"].map(|name| (name, name)));
    match (chosen, endpoint, database) {
        (Some("table"), Some(endpoint), _) => {
            return Backend::Table { endpoint, table: table.unwrap_or("squadruns".into()) };
        }
        (Some("table"), None, _) => reader.refuse(
            "RUN_STATE_BACKEND",
            "is table, which needs SQUAD_MCP_STORAGE_ACCOUNT or SQUAD_MCP_STORAGE_TABLE_ENDPOINT",
        ),
        (Some("postgres"), _, Some(database)) => return Backend::Postgres(database),
        (Some("postgres"), ..) if !has_address => {
            reader.refuse("RUN_STATE_BACKEND", "is postgres, which needs SQUAD_MCP_DATABASE_URL")
        }
        (None, _, Some(_)) => reader
            .warnings
            .push("SQUAD_MCP_DATABASE_URL is ignored: set SQUAD_MCP_RUN_STATE_BACKEND=postgres".into()),
        _ => {}
    }
    Backend::File { dir }
}

/// The address of a storage account's `service`: as set, or else that of Azure's public cloud.
pub(crate) fn storage_endpoint(reader: &mut Reader, service: &str) -> Option<Url> {
    let name = format!("STORAGE_{}_ENDPOINT", service.to_uppercase());
    let (given, account) = (reader.url(&name), reader.text("STORAGE_ACCOUNT"));
    if given.as_ref().is_some_and(|url| url.scheme() != "https") {
        reader.refuse(&name, "must start with https://, because a token is sent to it");
    }
    given.or_else(|| {
        let account = account?;
        if !account.bytes().all(|b| b.is_ascii_alphanumeric()) {
            reader.refuse("STORAGE_ACCOUNT", "must be the account's name alone: letters and digits");
        }
        web_url(&format!("https://{account}.{service}.core.windows.net"))
    })
}

fn key(reader: &mut Reader, name: &str, text: &str) -> Option<[u8; 32]> {
    let any_padding = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let bytes = GeneralPurpose::new(&alphabet::STANDARD, any_padding)
        .decode(text.replace('-', "+").replace('_', "/"));
    let key = bytes.ok().and_then(|bytes| bytes.try_into().ok());
    if key.is_none() {
        reader.refuse(name, "must be 32 bytes in base64; `openssl rand -base64 32` makes such a key");
    }
    key
}
