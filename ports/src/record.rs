//! The envelope of every stored value: JSON that states its format version.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{BadRecord, Flaw, Record, StoreError};

/// The newest format that this program writes and reads.
pub const FORMAT: u32 = 5;
/// The format of the first release, which every release reads.
pub const FIRST_FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: u32,
    data: T,
}

/// `data` as a value of the current format.
pub fn encode<T: Serialize>(data: &T) -> Vec<u8> {
    encode_as(FORMAT, data)
}

/// `data` as a value of an older format that can hold it, so that older processes on the store still read it.
pub fn encode_as<T: Serialize>(format: u32, data: &T) -> Vec<u8> {
    serde_json::to_vec(&Envelope { format, data }).expect("stored types serialize to JSON")
}

impl Record {
    /// The inverse of [`encode`]. A damaged or newer value is [`StoreError::Unreadable`].
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, StoreError> {
        self.try_decode().map_err(BadRecord::into_error)
    }

    /// [`decode`](Self::decode), for a caller that goes on without a record that it cannot read.
    pub fn try_decode<T: DeserializeOwned>(&self) -> Result<T, BadRecord> {
        let format = match serde_json::from_slice::<Envelope<T>>(&self.value) {
            Ok(envelope) if envelope.format <= FORMAT => return Ok(envelope.data),
            Ok(envelope) => envelope.format,
            // The parser's own message may quote the value, which is caller text.
            Err(_) => serde_json::from_slice::<Envelope<serde::de::IgnoredAny>>(&self.value)
                .map_or(FORMAT, |envelope| envelope.format),
        };
        if format <= FORMAT {
            return Err(BadRecord::damaged(&self.key));
        }
        let why =
            format!("has the newer format {format}, and this squad-mcp reads up to {FORMAT}; upgrade it");
        Err(BadRecord::new(&self.key, Flaw::Newer, &why))
    }
}
