use squad_config::{
    Backend, Settings, SignIn,
    reference::{self, Setting},
};
use squad_core::Usd;

use crate::harness::{assert_has, process::Program, settings};

#[test]
fn every_value_that_is_not_understood_is_named_at_once() {
    let bad = [
        ("PORT", "eighty"),
        ("TENANT_COST_CEILING_USD", "1,000"),
        ("RUN_COST_CEILING_USD", "-1"),
        ("PRICE_INPUT_PER_MTOK", "NaN"),
        ("REMOTE_PIPELINE_ENABLED", "yes please"),
        ("RUN_STATE_BACKEND", "tabel"),
        ("ALLOWED_ORIGINS", "*"),
        ("RUN_ENCRYPTION_KEY_B64", "c2VjcmV0"),
        ("APPROVAL_WEBHOOK_URL", "hooks/c2VjcmV0"),
    ];
    let error = settings(&bad).unwrap_err().to_string();
    assert_has(&error, &bad.map(|(name, _)| name));
    assert!(!error.contains("c2VjcmV0"), "a secret is never quoted");
}

#[test]
fn an_env_file_made_for_the_reference_server_works() {
    let settings = settings(&[
        ("AUDIENCE", "api://client"),
        ("JWKS_URI", "https://login.microsoftonline.com/t/discovery/v2.0/keys"),
        ("ALLOWED_ISSUERS", " https://login.microsoftonline.com/t/v2.0 ,"),
        ("ALLOWED_TENANTS", ""),
        ("MODEL_ENDPOINT", "https://x.openai.azure.com/"),
        ("ALLOWED_MODEL_ENDPOINTS", "https://x.openai.azure.com/"),
        ("MODEL_DEPLOYMENT", "prod\r"),
        ("REMOTE_PIPELINE_ENABLED", "True"),
        ("RUN_STATE_BACKEND", "Table"),
        ("STORAGE_ACCOUNT", "acct"),
        ("RUN_ENCRYPTION_KEY_B64", ""),
        ("SESSION_IDLE_MS", "300000"),
        ("RENDER_PYTHON_PATH", "/usr/bin/python3"),
        ("ENABLE_ARTIFACTS", "False"),
        ("ENABLE_MEMORY", "True"),
        ("MEMORY_BACKEND", "graph"),
        ("MEMORY_TARGETS", r#"[{"name": "wiki", "backend": "graph"}]"#),
        ("ADVISORY_AUTOPILOT_ENABLED", "True"),
    ])
    .unwrap();
    assert!(
        matches!(settings.http.sign_in(), Ok(SignIn::OAuth { entra: Some(_), .. }))
            && settings.http.pipeline()
    );
    assert_eq!(settings.http.address().to_string(), "0.0.0.0:3000");
    assert_eq!(
        settings.store.backend,
        Backend::Table {
            endpoint: "https://acct.table.core.windows.net".parse().unwrap(),
            table: "squadruns".into()
        }
    );
    assert_eq!((settings.policy.caps.month, settings.policy.caps.concurrency), (Usd::dollars(500.0), 4));
    assert_eq!(settings.models.default.unwrap().connection.model.unwrap(), "prod");
    assert!(settings.azure_credential.is_none(), "nothing probes a metadata address unasked");
    assert_eq!(settings.warnings.len(), 3);
    assert!(settings.memory.notes);
    assert_has(
        settings.warnings.join("\n"),
        &[
            "SharePoint and OneDrive are not supported",
            "named targets are not supported",
            "no setting skips the Human Gate",
        ],
    );
}

#[test]
fn the_trial_needs_nothing_and_is_never_a_fallback() {
    let trial = settings(&[]).unwrap().http;
    assert!(
        matches!(trial.sign_in(), Ok(SignIn::Trial))
            && trial.pipeline()
            && trial.address().ip().is_loopback()
    );
    for half in
        [("AUDIENCE", "api://x"), ("ALLOWED_TENANTS", "t"), ("BIND", "0.0.0.0"), ("LOCAL_TRIAL", "false")]
    {
        assert_has(
            settings(&[half]).unwrap().http.sign_in().unwrap_err().to_string(),
            &["SQUAD_MCP_JWKS_URI must be set"],
        );
    }
}

#[test]
fn a_model_outside_the_allowed_endpoints_is_refused() {
    let error = settings(&[
        ("MODEL_ENDPOINT", "https://a.test"),
        ("MODEL_DEPLOYMENT", "m"),
        ("ALLOWED_MODEL_ENDPOINTS", "https://b.test"),
    ]);
    assert_has(error.unwrap_err().to_string(), &["ALLOWED_MODEL_ENDPOINTS"]);
}

#[test]
fn secrets_never_print() {
    let key = "QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE";
    let given = [
        ("MODEL_ENDPOINT", "https://a.test"),
        ("MODEL_DEPLOYMENT", "m"),
        ("MODEL_API_KEY", "sk-secret"),
        ("RUN_ENCRYPTION_KEY_B64", key),
    ];
    let printed = format!("{:?}", settings(&given).unwrap());
    assert!(!printed.contains("sk-secret") && !printed.contains("65, 65"));
}

#[test]
fn the_reference_has_every_setting_and_its_true_default() {
    let unset = settings(&[]).unwrap();
    let listed = Vec::from_iter(reference::groups().unwrap().into_iter().flat_map(|group| group.settings));
    let missing = Vec::from_iter(unset.names.iter().filter(|name| listed.iter().all(|it| it.name != **name)));
    assert!(missing.is_empty(), "config/settings.yml lacks {missing:?}");
    for Setting { name, default, .. } in listed {
        assert!(unset.names.contains(&name) || !name.starts_with("SQUAD_MCP_"), "nothing reads {name}");
        let Some(default) = default else { continue };
        let set = Settings::from_vars([(name.clone(), default)]).unwrap();
        assert!(format!("{set:?}") == format!("{unset:?}"), "the default of {name} is another");
    }
}

#[tokio::test]
async fn the_settings_command_explains_them_and_shows_no_value() {
    let program = Program::new().with(&[("TENANT_CONCURRENCY", "hunter2")]);
    let shown = program.run(&["settings", "concurrency"]).await.ok().stdout;
    assert_has(&shown, &["SQUAD_MCP_TENANT_CONCURRENCY [default: 4]", "SQUAD_MCP_MODEL_CONCURRENCY"]);
    assert!(!shown.contains("hunter2") && !shown.contains("PORT"));
    assert_eq!(program.run(&["settings", "nonesuch"]).await.code, 1);
}

#[test]
fn a_misspelt_switch_is_reported_even_when_it_is_off() {
    let settings = settings(&[("REMOTE_PIPLINE_ENABLED", "false")]).unwrap();
    assert_has(settings.warnings.join("\n"), &["REMOTE_PIPLINE_ENABLED", "spelling"]);
}
