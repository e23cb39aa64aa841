//! Caller YAML as data: a bounded tree, and typed reading of it that says where a fault is.

mod field;
mod tree;

pub(crate) use field::{Field, Warnings};
pub use tree::MAX_YAML_BYTES;
pub(crate) use tree::parse;
