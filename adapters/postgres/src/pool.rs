//! The pool of connections, and their TLS.

use std::{sync::Arc, time::Duration};

use deadpool_postgres::{Manager, Pool, Runtime};
use rustls::{
    ClientConfig,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier;
use squad_ports::ExposeSecret;
use tokio_postgres::{Config, NoTls, config::SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Options;

const CONNECT_TIME_LIMIT: Duration = Duration::from_secs(10);
const WAIT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// Load balancers drop a connection that is quiet for a few minutes, and tell neither end.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// It makes no connection until one is needed.
pub(crate) fn new(options: &Options) -> Result<Pool, String> {
    let mut config: Config =
        options.url.expose_secret().parse().map_err(|error: tokio_postgres::Error| {
            std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string)
        })?;
    config.keepalives_idle(KEEPALIVE);
    if config.get_application_name().is_none() {
        config.application_name("squad-mcp");
    }
    let manager = match config.get_ssl_mode() {
        SslMode::Disable => Manager::new(config, NoTls),
        _ => Manager::new(config, tls(&options.authorities)?),
    };
    let pool = Pool::builder(manager)
        .max_size(options.pool_size)
        .runtime(Runtime::Tokio1)
        .create_timeout(Some(CONNECT_TIME_LIMIT))
        .wait_timeout(Some(WAIT_TIME_LIMIT));
    pool.build().map_err(|error| error.to_string())
}

/// The server's certificate and name are always checked.
fn tls(authorities: &[u8]) -> Result<MakeRustlsConnect, String> {
    let failed = |error: rustls::Error| format!("TLS cannot be set up: {error}");
    let authorities: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(authorities).collect();
    let authorities = authorities.map_err(|error| format!("a certificate cannot be read: {error}"))?;
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new_with_extra_roots(authorities, provider.clone()).map_err(failed)?;
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.map_err(failed)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}
