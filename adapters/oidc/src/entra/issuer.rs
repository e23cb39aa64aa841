//! Issuers. An app's registration, not its callers, decides between v1 and v2, so each form stands for the other.

pub(super) const TEMPLATE: &str = "{tenantid}";
pub(super) const ENTRA_V2: &str = "https://login.microsoftonline.com/{tenantid}/v2.0";
const V1_PREFIX: &str = "https://sts.windows.net/";

pub(super) fn as_v2(issuer: &str) -> String {
    match issuer.strip_prefix(V1_PREFIX) {
        Some(tenant) => ENTRA_V2.replace(TEMPLATE, tenant.trim_end_matches('/')),
        None => issuer.into(),
    }
}

pub(super) fn same_issuer(a: &str, b: &str) -> bool {
    as_v2(a).trim_end_matches('/').eq_ignore_ascii_case(as_v2(b).trim_end_matches('/'))
}

/// Whether the tenant that `issuer` names, if it names one, is `tid`. Entra signs for all tenants with the same keys.
pub(super) fn agrees_with(issuer: &str, tid: &str) -> bool {
    let issuer = as_v2(issuer);
    let path: Vec<&str> = issuer.trim_end_matches('/').split('/').skip(3).collect();
    let is_guid =
        |segment: &&str| segment.len() == 36 && segment.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-');
    let named = match path[..] {
        [.., tenant, "v2.0"] => Some(tenant),
        _ => path.iter().copied().find(is_guid),
    };
    named.is_none_or(|tenant| tenant.eq_ignore_ascii_case(tid))
}
