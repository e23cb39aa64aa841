use std::sync::Arc;

use anyhow::Result;
use squad_approval::Webhook;
use squad_config::{ServiceToken, SignIn, WebhookSettings};
use squad_core::{OPERATE, Squad};
use squad_memory::FixedTokens;
use squad_ports::{ApprovalChannel, ExposeSecret, Identity, IdentityProvider, TenantId};
use squad_protocol::Server;
use uuid::Uuid;

use super::{Purpose, Wiring};

/// The whole HTTP service, not yet listening.
pub struct Service {
    pub router: axum::Router,
    pub squad: Squad,
    pub trial: Option<TrialTokens>,
}

pub struct TrialTokens {
    pub caller: String,
    pub operator: String,
}

impl Wiring {
    pub fn service(&self) -> Result<Service> {
        let http = &self.settings.http;
        let squad = self.squad(Purpose::Serve)?;
        let options = squad_protocol::Options {
            pipeline: http.pipeline(),
            business_tools: self.settings.business_tools,
            notes: self.settings.memory.notes,
            history: self.settings.memory.history,
            has_one_client: false,
            reply_deadline: http.reply_deadline,
            store_hint: None,
        };
        let server = Server::new(squad.clone(), self.catalog()?, options, squad_http::visitor);
        let (identity, sign_in, trial) = match http.sign_in()? {
            SignIn::Trial => {
                let tokens = TrialTokens::new();
                (tokens.provider(&server.scopes()), squad_http::SignIn::Trial, Some(tokens))
            }
            SignIn::OAuth { entra, issuers } => {
                let (identity, oauth) = self.oauth(entra, &issuers)?;
                (identity, squad_http::SignIn::OAuth(oauth), None)
            }
        };
        let options = squad_http::Options {
            sign_in,
            service_tokens: self.service_tokens(),
            metrics: self.metrics.clone(),
            max_connections: super::open_files::max_inbound_connections(),
            public_url: http.public_url.clone(),
            allowed_origins: http.allowed_origins.clone(),
            pipeline: http.pipeline(),
        };
        Ok(Service { router: squad_http::router(squad.clone(), server, identity, options), squad, trial })
    }

    /// The service token has scopes and no role, so it can never operate.
    fn service_tokens(&self) -> Arc<dyn IdentityProvider> {
        let Some(ServiceToken { token, tenant, scopes }) = self.settings.service_token.clone() else {
            return Arc::new(FixedTokens::default());
        };
        let identity =
            Identity { tenant, subject: "internal-service".into(), name: None, scopes, roles: Vec::new() };
        Arc::new(FixedTokens::default().with(token.expose_secret(), identity))
    }

    pub(super) fn with_webhook(&self, inner: Arc<dyn ApprovalChannel>) -> Result<Arc<dyn ApprovalChannel>> {
        let Some(WebhookSettings { url, signing_key }) = self.settings.approval_webhook.clone() else {
            return Ok(inner);
        };
        Ok(Arc::new(Webhook {
            inner,
            client: self.http_client()?,
            url,
            signing_key,
            clock: self.clock(),
            public_url: self.settings.http.public_url.clone(),
        }))
    }
}

impl TrialTokens {
    fn new() -> Self {
        let token = |kind| format!("squad-{kind}-{}", Uuid::new_v4().simple());
        Self { caller: token("caller"), operator: token("operator") }
    }

    /// The caller's token goes into an AI client, so it cannot approve.
    fn provider(&self, scopes: &[&str]) -> Arc<dyn IdentityProvider> {
        let identity = |subject: &str, roles| Identity {
            tenant: TenantId::local(),
            subject: subject.into(),
            name: None,
            scopes: scopes.iter().map(ToString::to_string).collect(),
            roles,
        };
        let tokens = FixedTokens::default().with(&self.caller, identity("trial-caller", Vec::new()));
        Arc::new(tokens.with(&self.operator, identity("trial-operator", vec![OPERATE.into()])))
    }
}
