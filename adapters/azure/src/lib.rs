//! Azure, through its maintained SDK. That has no Tables crate, so the Table calls are our own, on its pipeline.
//! The older `azure_data_tables` and `azure_storage_blobs` are frozen and carry advisories.

mod blob;
mod credential;
mod table;

use std::sync::Arc;

pub use azure_core;
use azure_core::{
    credentials::TokenCredential,
    http::{ClientOptions, HttpClient, Transport},
};
pub use blob::BlobSink;
pub use credential::CredentialKind;
pub use table::TableStore;

/// One way of reaching Azure and signing in to it, shared by every client.
#[derive(Clone)]
pub struct Azure {
    pub http: Arc<dyn HttpClient>,
    pub credential: Arc<dyn TokenCredential>,
}

fn client_options(http: &Arc<dyn HttpClient>) -> ClientOptions {
    ClientOptions { transport: Some(Transport::new(http.clone())), ..ClientOptions::default() }
}

/// An error with its innermost cause, which is usually the one that helps.
fn describe(error: &azure_core::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| (*error).source());
    let innermost = causes.skip(1).last().map(|cause| format!(" ({cause})")).unwrap_or_default();
    format!("{error}{innermost}").lines().next().unwrap_or_default().into()
}
