//! Arguments are checked here, on the server: clients treat a schema as a hint.

use serde_json::{Map, Value};
use squad_core::{
    Error,
    text::{comma_list, first_chars},
};

use crate::Tool;

impl Tool {
    /// Checks `given` against the tool's inputs, and names every violation. Null and blank text count as absent.
    pub(crate) fn check(&self, mut given: Map<String, Value>) -> Result<Map<String, Value>, Error> {
        const MOST_NAMED: usize = 10;
        let names = || self.inputs.iter().map(|(name, _)| name);
        let is_absent =
            |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        let unknown = given.keys().filter(|name| names().all(|known| known != *name)).take(MOST_NAMED);
        let unknown = comma_list(unknown.map(|name| format!("`{}`", first_chars(name, 40))));
        let keeps_blank =
            |name: &String| self.inputs.iter().any(|(known, input)| known == name && input.keeps_blank);
        given.retain(|name, value| !is_absent(value) || (value.is_string() && keeps_blank(name)));

        let mut violations: Vec<String> = Vec::new();
        for (name, input) in &self.inputs {
            violations.extend(match given.get_mut(name) {
                Some(value) => input.objection(value).map(|wanted| format!("`{name}` must be {wanted}")),
                None => self
                    .required
                    .contains(name)
                    .then(|| format!("`{name}` is required and must not be blank")),
            });
        }
        if !unknown.is_empty() {
            violations.push(format!("it does not take {unknown}; its inputs are: {}", comma_list(names())));
        }
        if violations.is_empty() {
            Ok(given)
        } else {
            Err(Error::Invalid(format!("Invalid arguments for {}: {}", self.id, violations.join("; "))))
        }
    }
}
