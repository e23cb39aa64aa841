//! Assertions on JSON.

use serde_json::Value;

/// Whether `actual` has all that `expected` has. Objects may have more keys; arrays must be as long.
pub fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| actual.get(key).is_some_and(|found| includes(found, value)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| includes(a, b))
        }
        (Value::Number(actual), Value::Number(expected)) => actual.as_f64() == expected.as_f64(),
        _ => actual == expected,
    }
}

#[track_caller]
pub fn assert_includes(actual: &Value, expected: Value) {
    assert!(includes(actual, &expected), "{actual:#}\ndoes not include\n{expected:#}");
}

/// An array of what each item of `list` has under `key`.
#[track_caller]
pub fn pluck(list: &Value, key: &str) -> Value {
    let items = list.as_array().unwrap_or_else(|| panic!("not an array: {list}"));
    items.iter().map(|item| item[key].clone()).collect()
}
