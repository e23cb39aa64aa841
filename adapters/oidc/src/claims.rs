//! Claims in the shapes that providers give them.

use serde_json::Value;

/// The claim `name`, which may be a dotted path. A name may itself hold dots, as one that is an address does.
pub(crate) fn find<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        name.match_indices('.').find_map(|(dot, _)| find(claims.get(&name[..dot])?, &name[dot + 1..]))
    })
}

/// The items of a list, or a text as the only one.
pub(crate) fn texts(claim: &Value) -> Vec<String> {
    claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice).iter().filter_map(text).collect()
}

/// Some providers give an id as a number.
pub(crate) fn text(claim: &Value) -> Option<String> {
    match claim {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
