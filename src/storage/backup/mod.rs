//! Copying a whole store out and in. The form of the file is the caller's.

mod cut;
mod export;
mod import;

pub use export::Export;
pub use import::{Exported, Import, ImportError, ImportSummary};
use squad_ports::{BadRecord, Key, Partition};

use super::{form::unversioned, keys};

/// Turns a value as it lies in a store, which may be sealed, into clear.
pub type Unseal<'a> = &'a dyn Fn(&Partition, &Key, Vec<u8>) -> Result<Vec<u8>, BadRecord>;

/// The value in clear, or as it is if it cannot be opened; and what is wrong with it.
fn inspect(
    partition: &Partition,
    key: &Key,
    value: Vec<u8>,
    unseal: Unseal<'_>,
) -> (Vec<u8>, Option<BadRecord>) {
    match unseal(partition, key, value.clone()) {
        Ok(value) => {
            let record = unversioned(key.clone(), value);
            let flaw = keys::verify(&record).err();
            (record.value, flaw)
        }
        Err(bad) => (value, Some(bad)),
    }
}
