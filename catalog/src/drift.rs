use squad_core::Cast;

use crate::{Catalog, Tool};

impl Tool {
    /// Why the code cannot take a call that the catalog allows, with the fewest inputs or with all.
    fn objection_of_code(&self) -> Option<serde_json::Error> {
        let call_with = |is_given: &dyn Fn(&String) -> bool| {
            let given = self.inputs.iter().filter(|(name, _)| is_given(name));
            self.read(given.map(|(name, input)| (name.clone(), input.example())).collect())
        };
        call_with(&|name| self.required.contains(name)).and_then(|_| call_with(&|_| true)).err()
    }
}

impl Catalog {
    /// The tools that no code handles as the catalog describes them.
    pub fn unhandled(&self) -> Vec<String> {
        let problem = |tool: &Tool| {
            Some(format!(
                "{}: no handler takes it as it is described: {}",
                tool.id,
                tool.objection_of_code()?
            ))
        };
        self.tools.iter().filter_map(problem).collect()
    }

    /// Every way in which the catalog and `cast` have come apart.
    pub fn drift(&self, cast: &Cast) -> Vec<String> {
        let mut problems = Vec::new();
        for (id, routing) in self.tools.iter().filter_map(|tool| Some((&tool.id, tool.routing.as_ref()?))) {
            let intent = &routing.routing_intent;
            let keywords: Vec<String> =
                intent.split(',').map(|keyword| keyword.trim().to_lowercase()).collect();
            let is_a_row =
                cast.routing.iter().any(|row| keywords.iter().all(|keyword| row.keywords.contains(keyword)));
            // A tool that is only ever called by name has its own id for an intent.
            if !(routing.catch_all || is_a_row || intent == id) {
                problems.push(format!("{id}: no routing row holds all of the intent \"{intent}\""));
            }
            let roles = [&routing.role].into_iter().chain(&routing.council);
            problems.extend(
                roles.filter_map(|role| cast.resolve(role, None).err()).map(|why| format!("{id}: {why}")),
            );
        }
        problems
    }
}
