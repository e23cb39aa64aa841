//! The Helm chart, as far as it can be checked with no cluster.

use std::{collections::BTreeMap, fs};

use serde_json::Value;
use squad_config::{Backend, LogFormat, Settings, SignIn};
use squad_core::Usd;
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{assert_has, checkout};

async fn helm(arguments: &str) -> Result<String, String> {
    let mut helm = Command::new("helm");
    let home = TempDir::new().unwrap();
    helm.args(arguments.split(' ')).current_dir(checkout().join("host/helm/squad-mcp"));
    helm.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path());
    let output = helm.output().await.expect("helm is not installed");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stdout) + &text(output.stderr))
    }
}

#[tokio::test]
#[ignore = "needs helm"]
async fn it_passes_lint_and_says_what_is_missing() {
    helm("lint --strict .").await.unwrap();
    helm("lint --strict . -f example-values.yaml").await.unwrap();
    assert_has(
        helm("template . -f example-values.yaml --set existingSecret=").await.unwrap_err(),
        &["existingSecret"],
    );
}

#[tokio::test]
#[ignore = "needs helm"]
async fn the_settings_that_it_renders_pass_the_real_parser() {
    let rendered = helm("template squad-mcp . -f example-values.yaml").await.unwrap();
    let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
    let data = |name: &str| -> BTreeMap<String, String> {
        let found =
            objects.iter().find(|object| object["kind"] == "ConfigMap" && object["metadata"]["name"] == name);
        serde_json::from_value(found.unwrap()["data"].clone()).unwrap()
    };
    let mounted = TempDir::new().unwrap();
    for (name, text) in data("squad-mcp-files") {
        fs::write(mounted.path().join(name), text).unwrap();
    }
    let mut variables = data("squad-mcp-settings");
    variables
        .values_mut()
        .for_each(|value| *value = value.replace("/etc/squad-mcp", mounted.path().to_str().unwrap()));
    variables.insert("SQUAD_MCP_DATABASE_URL".into(), "postgres://squad:secret@db.test/squad".into());

    let settings = Settings::from_vars(variables).unwrap();
    assert_eq!(settings.warnings, [""; 0]);
    assert!(matches!(settings.store.backend, Backend::Postgres(_)));
    assert!(
        matches!(settings.http.sign_in(), Ok(SignIn::OAuth { entra: None, issuers }) if issuers[0].operators == ["board"])
    );
    assert!(settings.http.pipeline() && settings.worker.enabled && settings.policy.second_approver);
    assert_eq!((settings.log_format, settings.policy.caps.month), (LogFormat::Json, Usd::dollars(200.0)));
    assert_eq!(settings.http.public_url.as_ref().unwrap().as_str(), "https://squad.example.com/");

    let ports = [settings.http.address().port(), settings.http.metrics_address.unwrap().port()];
    for port in ports {
        assert_has(&rendered, &[&format!("containerPort: {port}")]);
    }
}
