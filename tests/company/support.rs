//! A company in memory, whose people are in groups.

use std::sync::Arc;

use serde_json::{Value, json};
use squad_core::{Caller, OPERATE, READ, storage::Writing};
use squad_ports::{AuthError, Identity, IdentityProvider, async_trait};

use crate::{
    harness::{
        NO_TRIAGE, PAYMENTS,
        issuer::ALL_SCOPES,
        model::ScriptedModel,
        product::{Api, Product, ToolResult},
    },
    service::caps::DOLLAR_A_CALL,
};

/// A token is a subject, and then that person's groups.
pub const DANA: &str = "dana,developers";
pub const DEV: &str = "devon,developers,contractors";
pub const OLGA: &str = "olga,board,developers";
pub const OMAR: &str = "omar,board";
pub const RITA: &str = "rita,staff";
/// An operator of another tenant.
pub const STRANGER: &str = "stranger,board,developers";

struct People;

#[async_trait]
impl IdentityProvider for People {
    async fn verify(&self, token: &str) -> Result<Identity, AuthError> {
        Ok(self.verify_with_groups(token).await?.0)
    }

    async fn verify_with_groups(&self, token: &str) -> Result<(Identity, Vec<String>), AuthError> {
        let mut groups = Vec::from_iter(token.split(',').map(str::to_owned));
        let subject = groups.remove(0);
        let roles =
            [("board", OPERATE), ("staff", READ)].into_iter().filter(|(group, _)| token.contains(group));
        let identity = Identity {
            tenant: if token == STRANGER { "away" } else { "home" }.parse().unwrap(),
            name: Some(format!("{subject}@example.com")),
            subject,
            scopes: ALL_SCOPES.split_whitespace().map(str::to_owned).collect(),
            roles: roles.map(|(_, role)| role.into()).collect(),
        };
        Ok((identity, groups))
    }

    async fn check(&self) -> Result<(), AuthError> {
        Ok(())
    }
}

/// Each call costs a dollar, and a run of `PAYMENTS` makes eight.
pub fn company(model: &ScriptedModel, more: &[(&str, &str)]) -> Product {
    let settings = [DOLLAR_A_CALL, NO_TRIAGE, more].concat();
    Product::new(model, &settings)
        .replica(&settings, |ports| ports.identity = Some(Arc::new(People)))
        .working()
}

pub async fn ask(product: &impl Api, token: &str) -> ToolResult {
    product.call(token, "squad_run", json!({ "request": PAYMENTS })).await
}

pub async fn plan(product: &impl Api, token: &str) -> ToolResult {
    product.call(token, "squad_plan", json!({ "request": "Plan it" })).await
}

pub async fn erase(product: &Product, subject: &str) {
    let operator = Caller::local("home".parse().unwrap(), "root");
    let report = product.squad.erasure().erase(&operator, subject, Writing::Real).await.unwrap();
    assert!(!report.found_nothing());
}

/// `base`, with `changes` laid over it.
pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    base
}
