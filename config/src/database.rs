//! The address of a PostgreSQL database, as providers hand it out.

use std::{net::IpAddr, path::PathBuf};

use percent_encoding::percent_decode_str;
use squad_ports::{ExposeSecret, SecretString};
use url::Url;

use crate::reader::Reader;

const URL: &str = "DATABASE_URL";
const FORM: &str = "must be like postgres://user:password@host:5432/database, with any @ : / ? # or % in the password \
    percent-encoded";

#[derive(Debug, Clone)]
pub struct Database {
    /// It has an `sslmode` of `disable`, `prefer` or `require`, and no `sslrootcert`.
    pub url: SecretString,
    /// For messages: it holds no secret.
    pub name: String,
    /// What `sslrootcert` named.
    pub authorities: Option<PathBuf>,
    pub pool_size: usize,
}

impl PartialEq for Database {
    fn eq(&self, other: &Self) -> bool {
        self.url.expose_secret() == other.url.expose_secret()
    }
}

impl Eq for Database {}

impl Database {
    /// `None` if none is set, or the address was refused.
    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        let pool_size = reader.whole("DATABASE_POOL_SIZE", 1..=1_000).unwrap_or(10) as usize;
        let typed = reader.text(URL)?;
        Self::parse(&typed, pool_size).map_err(|why| reader.refuse(URL, why)).ok()
    }

    fn parse(typed: &str, pool_size: usize) -> Result<Self, &'static str> {
        // A socket's folder is given as `host`, and the address then has no host of its own.
        let has_no_host = typed.contains("@/");
        let mut url = Url::parse(&typed.replacen("@/", "@localhost/", 1)).map_err(|_| FORM)?;
        // An unencoded character in the password would put the rest of it where messages show it.
        let is_cut = url.fragment().is_some() || url.path().contains('@');
        if !matches!(url.scheme(), "postgres" | "postgresql") || is_cut {
            return Err(FORM);
        }
        let query = url.query().unwrap_or_default().to_owned();
        let mut options = Vec::from_iter(query.split('&').filter(|option| !option.is_empty()));
        if options.iter().any(|option| option.split_once('=').is_none_or(|(name, _)| name.contains('@'))) {
            return Err(FORM);
        }
        let value_of =
            |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let own_host =
            percent_decode_str(url.host_str().unwrap_or_default()).decode_utf8_lossy().into_owned();
        let host = value_of("host").unwrap_or(own_host);
        let mode = match value_of("sslmode").as_deref() {
            None if is_on_this_machine(&host) && value_of("sslrootcert").is_none() => "sslmode=disable",
            None | Some("require" | "verify-ca" | "verify-full") => "sslmode=require",
            Some("prefer" | "allow") => "sslmode=prefer",
            Some("disable") => "sslmode=disable",
            Some(_) => return Err("has an sslmode that is none of: verify-full, require, prefer, disable"),
        };
        let authorities = value_of("sslrootcert").filter(|file| file != "system").map(PathBuf::from);
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let name = format!("the database {host}{port}{}", url.path());

        options.retain(|option| !option.starts_with("sslmode=") && !option.starts_with("sslrootcert="));
        options.push(mode);
        url.set_query(Some(&options.join("&")));
        let url = if has_no_host { url.as_str().replacen("@localhost/", "@/", 1) } else { url.into() };
        Ok(Self { url: url.into(), name, authorities, pool_size })
    }
}

fn is_on_this_machine(host: &str) -> bool {
    host.starts_with('/')
        || host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
