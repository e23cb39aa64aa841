//! Where a model is called. Azure's deployment form and the plain one do not mix: each refuses the other's parts.

use reqwest::Url;

use crate::Protocol;

const AZURE_DOMAINS: &[&str] = &[
    ".openai.azure.com",
    ".services.ai.azure.com",
    ".cognitiveservices.azure.com",
    ".api.cognitive.microsoft.com",
    ".azure-api.net",
    ".openai.azure.us",
    ".cognitiveservices.azure.us",
    ".openai.azure.cn",
    ".cognitiveservices.azure.cn",
];

const USUAL_API_VERSION: &str = "2024-10-21";

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub(crate) protocol: Protocol,
    /// Up to the name of the operation, or to where `/openai/deployments` would begin. It keeps the query that was given.
    base: Url,
    form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Form {
    Plain,
    /// Plain, with the key in Azure's header.
    AzureV1,
    AzureDeployment {
        api_version: Option<String>,
    },
}

impl Endpoint {
    /// Takes a bare host, a base, or the whole address of the operation.
    pub fn new(protocol: Protocol, given: &Url) -> Self {
        let path = given.path().trim_end_matches('/');
        let base = path.strip_suffix(&format!("/{}", protocol.operation().join("/")));
        let is_azure = is_azure_host(given);
        let path = match (protocol, base) {
            (Protocol::Chat | Protocol::Responses, None) if is_azure && matches!(path, "" | "/openai") => {
                "/openai/v1".into()
            }
            (_, Some(base)) => base.into(),
            (Protocol::Messages, None) if !path.ends_with("/v1") => format!("{path}/v1"),
            (_, None) if path.is_empty() => "/v1".into(),
            (_, None) => path.into(),
        };
        Self {
            protocol,
            base: with_path(given, &path),
            form: if is_azure { Form::AzureV1 } else { Form::Plain },
        }
    }

    /// Chat completions on Azure, or behind a gateway to it: a bare host, a `/v1` base, or an address from its portal.
    pub fn azure(given: &Url, api_version: Option<&str>) -> Self {
        let path = given.path().trim_end_matches('/');
        let path = path.strip_suffix("/chat/completions").unwrap_or(path);
        let (path, form) = if path.ends_with("/v1") {
            (path, Form::AzureV1)
        } else {
            let root = path
                .split_once("/openai/deployments")
                .map_or(path.trim_end_matches("/openai"), |(root, _)| root);
            (root, Form::AzureDeployment { api_version: api_version.map(str::to_owned) })
        };
        Self { protocol: Protocol::Chat, base: with_path(given, path), form }
    }

    /// Chat completions, in the form that the address shows. One that shows none is Azure's.
    pub fn chat_by_address(given: &Url, api_version: Option<&str>) -> Self {
        let path = given.path().trim_end_matches('/');
        let is_version = |segment: &str| {
            segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let is_other_vendors = !is_azure_host(given)
            && !path.contains("/openai/deployments")
            && (path.ends_with("/chat/completions")
                || (path.ends_with("/openai") && path.split('/').any(is_version)));
        if path.ends_with("/v1") || is_other_vendors {
            Self::new(Protocol::Chat, given)
        } else {
            Self::azure(given, api_version)
        }
    }

    /// Whether an Entra token may be sent here.
    pub fn is_azure_host(&self) -> bool {
        is_azure_host(&self.base)
    }

    pub(crate) fn speaks_azure(&self) -> bool {
        self.form != Form::Plain
    }

    /// Whether OpenAI's own service answers here, and not a server that imitates it.
    pub(crate) fn is_openais_own(&self) -> bool {
        self.speaks_azure() || self.base.host_str().is_some_and(|host| host.ends_with("api.openai.com"))
    }

    /// Whether it is called with a version of Azure's API that nobody chose.
    pub(crate) fn has_usual_version(&self) -> bool {
        self.form == Form::AzureDeployment { api_version: None } && !self.names_version()
    }

    pub(crate) fn location(&self) -> String {
        format!("{}{}", self.base.origin().ascii_serialization(), self.base.path())
    }

    pub fn url(&self, deployment: &str, without_version: bool) -> Url {
        let (prefix, version) = match &self.form {
            Form::Plain | Form::AzureV1 => (vec![], None),
            Form::AzureDeployment { .. } if without_version => (vec!["openai", "v1"], None),
            Form::AzureDeployment { api_version } => (
                vec!["openai", "deployments", deployment],
                Some(api_version.as_deref().unwrap_or(USUAL_API_VERSION)),
            ),
        };
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(prefix).extend(self.protocol.operation());
        }
        if let Some(version) = version.filter(|_| !self.names_version()) {
            url.query_pairs_mut().append_pair("api-version", version);
        }
        url
    }

    fn names_version(&self) -> bool {
        self.base.query_pairs().any(|(name, _)| name == "api-version")
    }
}

fn is_azure_host(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    url.scheme() == "https" && AZURE_DOMAINS.iter().any(|domain| host.ends_with(domain))
}

fn with_path(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url
}
