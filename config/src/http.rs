use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use squad_core::TenantIssuers;
use squad_ports::TenantId;
use url::Url;

use crate::{
    IssuerSettings, SettingsError,
    reader::{Reader, full_name, web_url},
};

/// What only `serve` needs. Its rules are checked by [`sign_in`](Self::sign_in), so that a worker can share the env file.
#[derive(Debug)]
pub struct HttpSettings {
    port: u16,
    bind: Option<(IpAddr, Option<u16>)>,
    /// Its path ends in a slash.
    pub public_url: Option<Url>,
    pub allowed_origins: Vec<String>,
    pub reply_deadline: Duration,
    pub console_client_id: Option<String>,
    /// Where `serve` and `worker` give their metrics with no token.
    pub metrics_address: Option<SocketAddr>,
    listed_issuers: Vec<IssuerSettings>,
    pipeline: Option<bool>,
    trial_allowed: bool,
    audience: Option<String>,
    jwks_uri: Option<Url>,
    issuers: Vec<String>,
    tenants: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum SignIn {
    /// Loopback only, with tokens made at the start.
    Trial,
    /// There is at least one of the two.
    OAuth { entra: Option<EntraSettings>, issuers: Vec<IssuerSettings> },
}

#[derive(Debug, Clone)]
pub struct EntraSettings {
    pub audience: String,
    pub jwks_uri: Url,
    pub issuers: Vec<String>,
    /// Empty means any tenant whose issuer is trusted.
    pub tenants: Vec<String>,
}

impl HttpSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let ports = ["PORT", "MCP_SERVER_PORT"]
            .map(|name| reader.value(name, "a port from 0 to 65535", |text| text.parse::<u16>().ok()));
        let bind = reader.value("BIND", "an IP address such as 0.0.0.0, with or without a port", |text| {
            let text = text.replace("localhost", "127.0.0.1");
            let with_port = text.parse::<SocketAddr>().map(|address| (address.ip(), Some(address.port())));
            with_port.or_else(|_| text.trim_matches(['[', ']']).parse().map(|ip| (ip, None))).ok()
        });
        let origins = reader.list("ALLOWED_ORIGINS");
        if origins.iter().any(|origin| origin.contains('*') || !origin.contains("://")) {
            reader.refuse(
                "ALLOWED_ORIGINS",
                "must list whole origins such as https://copilotstudio.microsoft.com, with no *",
            );
        }
        let as_browsers_send_it =
            |origin: String| web_url(&origin).map_or(origin, |url| url.origin().ascii_serialization());
        Self {
            port: ports[0].or(ports[1]).unwrap_or(3000),
            bind,
            public_url: reader.url("PUBLIC_URL").map(root_of),
            allowed_origins: origins.into_iter().map(as_browsers_send_it).collect(),
            reply_deadline: reader.millis("REPLY_DEADLINE_MS", 0).unwrap_or(Duration::from_secs(25)),
            console_client_id: reader.text("CONSOLE_CLIENT_ID"),
            metrics_address: reader.value(
                "METRICS_ADDRESS",
                "a port, or an IP address with one such as 0.0.0.0:9464",
                |text| {
                    let on_loopback =
                        text.parse().map(|port| SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
                    on_loopback.ok().or_else(|| text.replace("localhost", "127.0.0.1").parse().ok())
                },
            ),
            listed_issuers: IssuerSettings::read(reader),
            pipeline: reader.flag("REMOTE_PIPELINE_ENABLED"),
            trial_allowed: reader.flag("LOCAL_TRIAL").unwrap_or(true),
            audience: reader.text("AUDIENCE"),
            jwks_uri: reader.url("JWKS_URI"),
            issuers: reader.list("ALLOWED_ISSUERS"),
            tenants: reader.list("ALLOWED_TENANTS"),
        }
    }

    pub fn has_identity_settings(&self) -> bool {
        self.has_entra_settings() || !self.listed_issuers.is_empty()
    }

    fn has_entra_settings(&self) -> bool {
        self.audience.is_some()
            || self.jwks_uri.is_some()
            || !self.issuers.is_empty()
            || !self.tenants.is_empty()
    }

    /// How callers sign in. Half-given identity settings never fall back to the trial.
    pub fn sign_in(&self) -> Result<SignIn, SettingsError> {
        let has_issuers = !(self.issuers.is_empty() && self.tenants.is_empty());
        if let (Some(audience), Some(jwks_uri), true) =
            (self.audience.clone(), self.jwks_uri.clone(), has_issuers)
        {
            let entra = EntraSettings {
                audience,
                jwks_uri,
                issuers: self.issuers.clone(),
                tenants: self.tenants.clone(),
            };
            return Ok(SignIn::OAuth { entra: Some(entra), issuers: self.listed_issuers.clone() });
        }
        if !self.has_entra_settings() && !self.listed_issuers.is_empty() {
            return Ok(SignIn::OAuth { entra: None, issuers: self.listed_issuers.clone() });
        }
        let why = if self.has_entra_settings() {
            "since other identity settings are"
        } else if !self.trial_allowed {
            "since SQUAD_MCP_LOCAL_TRIAL is false"
        } else if !self.address().ip().is_loopback() {
            "since SQUAD_MCP_BIND is not a loopback address, and the local trial serves loopback only"
        } else if self.public_url.is_some() && !self.public_url_is_loopback() {
            "since SQUAD_MCP_PUBLIC_URL is, and the local trial serves loopback only"
        } else {
            return Ok(SignIn::Trial);
        };
        let needed = [
            ("AUDIENCE", self.audience.is_some()),
            ("JWKS_URI", self.jwks_uri.is_some()),
            ("ALLOWED_ISSUERS", has_issuers),
        ];
        let missing = needed.into_iter().filter(|(_, is_set)| !is_set);
        let problems = missing.map(|(name, _)| format!("{} must be set, {why}", full_name(name)));
        let other_way = "or, for a provider other than Entra, set SQUAD_MCP_ISSUERS_FILE in place of these";
        Err(SettingsError(problems.chain([other_way.into()]).collect()))
    }

    pub(crate) fn tenant_issuers(&self) -> TenantIssuers {
        let mut all = TenantIssuers::default();
        for issuer in &self.listed_issuers {
            let entra = || Vec::from_iter(self.entra_names(&issuer.tenant).then_some(None));
            all.0.entry(issuer.tenant.clone()).or_insert_with(entra).push(Some(issuer.name().into()));
        }
        all
    }

    /// Whether Entra's settings name `tenant`, as an allowed one or within an allowed issuer.
    pub fn entra_names(&self, tenant: &TenantId) -> bool {
        let segments = self.issuers.iter().flat_map(|issuer| issuer.split('/').skip(3));
        self.tenants
            .iter()
            .map(String::as_str)
            .chain(segments)
            .any(|name| name.eq_ignore_ascii_case(tenant.as_str()))
    }

    pub fn address(&self) -> SocketAddr {
        let default = if self.has_identity_settings() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let (ip, port) = self.bind.unwrap_or((default.into(), None));
        SocketAddr::new(ip, port.unwrap_or(self.port))
    }

    /// Off unless asked for, except in the trial.
    pub fn pipeline(&self) -> bool {
        self.pipeline.unwrap_or(!self.has_identity_settings())
    }

    fn public_url_is_loopback(&self) -> bool {
        matches!(self.public_url.as_ref().and_then(Url::host_str), Some("localhost" | "127.0.0.1" | "[::1]"))
    }
}

/// People paste the address that they gave their client, or the console's.
fn root_of(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/');
    let root = path.strip_suffix("/mcp").or(path.strip_suffix("/console")).unwrap_or(path);
    url.set_path(&format!("{root}/"));
    url.set_query(None);
    url.set_fragment(None);
    url
}
