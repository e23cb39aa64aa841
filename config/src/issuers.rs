//! The file of OpenID Connect issuers. It is checked strictly, and one try reports all that is wrong, each with its line.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de::value::SeqAccessDeserializer};
use serde_saphyr::Spanned;
use squad_core::yaml;
use squad_ports::TenantId;
use url::Url;

use crate::{
    reader::{Reader, web_url},
    text_file::read_text,
};

const SETTING: &str = "ISSUERS_FILE";
const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";
/// The console's own, on which the safety of its sign-in rests.
const FIXED_PARAMETERS: [&str; 6] =
    ["response_type", "client_id", "redirect_uri", "state", "code_challenge", "code_challenge_method"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IssuerSettings {
    /// As its provider writes it.
    pub address: String,
    pub audiences: Vec<String>,
    pub tenant: TenantId,
    pub jwks_uri: Option<Url>,
    pub subject_claim: String,
    pub groups_claim: String,
    pub name_claim: Option<String>,
    pub scope_claim: Option<String>,
    pub operators: Vec<String>,
    pub readers: Vec<String>,
    pub console_client_id: Option<String>,
    /// What the console adds to its request for a sign-in, such as `scope`.
    pub console_parameters: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    issuer: String,
    audience: Option<Names>,
    tenant: String,
    jwks_uri: Option<String>,
    subject_claim: Option<String>,
    groups_claim: Option<String>,
    name_claim: Option<String>,
    scope_claim: Option<String>,
    operators: Option<Names>,
    readers: Option<Names>,
    console_client_id: Option<String>,
    console_parameters: Option<BTreeMap<String, String>>,
}

/// A list, or one name alone.
struct Names(Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Names;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a name in quotation marks, or a list of names")
            }

            fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Names, E> {
                if name.contains(',') {
                    return Err(E::custom(
                        "a name has a comma; put brackets around a list, and also quotation marks around such a name",
                    ));
                }
                Ok(Names(vec![name.into()]))
            }

            fn visit_seq<A: serde::de::SeqAccess<'de>>(self, names: A) -> Result<Names, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(names)).map(Names)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

impl IssuerSettings {
    /// With no slash at its end, as it stands in its people's subjects.
    pub fn name(&self) -> &str {
        self.address.trim_end_matches('/')
    }

    pub(crate) fn read(reader: &mut Reader) -> Vec<Self> {
        let Some(path) = reader.path(SETTING) else { return Vec::new() };
        let parsed = read_text(&path)
            .map_err(|why| vec![format!("cannot be read: {why}")])
            .and_then(|text| parse(&text));
        let refuse = |why: String| reader.refuse(SETTING, &format!("({}) {why}", path.display()));
        parsed.map_err(|problems| problems.into_iter().for_each(refuse)).unwrap_or_default()
    }

    fn of(written: Written) -> Result<Self, String> {
        let text = |text: Option<String>| {
            text.map(|text| yaml::unquoted(&text).to_owned()).filter(|text| !text.is_empty())
        };
        let names = |names: Option<Names>| {
            Vec::from_iter(names.into_iter().flat_map(|it| it.0).map(Some).filter_map(text))
        };
        let address = yaml::unquoted(&written.issuer).trim_end_matches(DISCOVERY_PATH);
        if web_url(address).is_none() || address.contains(['#', '?', '@', ' ']) {
            return Err("`issuer` must be the `iss` of its tokens, such as https://id.example.com".into());
        }
        let audiences = names(written.audience);
        if audiences.is_empty() {
            return Err(
                "`audience` is missing; give the `aud` of the tokens that are meant for this service".into(),
            );
        }
        let jwks_uri = text(written.jwks_uri)
            .map(|uri| web_url(&uri).ok_or("`jwksUri` must start with https:// or http://"));
        let console_parameters = written.console_parameters.unwrap_or_default();
        if let Some(fixed) = FIXED_PARAMETERS.iter().find(|name| console_parameters.contains_key(**name)) {
            return Err(format!("`consoleParameters` cannot set `{fixed}`"));
        }
        Ok(Self {
            address: address.into(),
            audiences,
            tenant: yaml::unquoted(&written.tenant).parse().map_err(|why| format!("`tenant`: {why}"))?,
            jwks_uri: jwks_uri.transpose()?,
            subject_claim: text(written.subject_claim).unwrap_or("sub".into()),
            groups_claim: text(written.groups_claim).unwrap_or("groups".into()),
            name_claim: text(written.name_claim),
            scope_claim: text(written.scope_claim),
            operators: names(written.operators),
            readers: names(written.readers),
            console_client_id: text(written.console_client_id),
            console_parameters,
        })
    }
}

fn parse(text: &str) -> Result<Vec<IssuerSettings>, Vec<String>> {
    let at = |(line, why): (u64, String)| format!("line {line}: {why}");
    let written = serde_saphyr::from_str::<Option<Vec<Spanned<Written>>>>(text);
    let written = written.map_err(|error| vec![at(yaml::explain(&error, text))])?.unwrap_or_default();
    let (mut issuers, mut problems) = (Vec::<IssuerSettings>::new(), Vec::new());
    for entry in written {
        let line = entry.referenced.line();
        match IssuerSettings::of(entry.value) {
            Ok(issuer) if issuers.iter().any(|other| other.name() == issuer.name()) => problems.push(at((
                line,
                format!("{} comes twice, and an issuer speaks for one tenant", issuer.name()),
            ))),
            Ok(issuer) => issuers.push(issuer),
            Err(why) => problems.push(at((line, why))),
        }
    }
    if issuers.is_empty() && problems.is_empty() {
        problems.push("lists no issuer; add one, such as `- { issuer: https://id.example.com, audience: squad, tenant: acme }`".into());
    }
    if problems.is_empty() { Ok(issuers) } else { Err(problems) }
}
