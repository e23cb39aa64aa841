//! Who may depend on whom.

use std::{fs, process::Command};

use serde_json::Value;
use walkdir::WalkDir;

use crate::harness::checkout;

fn cargo(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .arg("--offline")
        .current_dir(checkout())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn dependencies_point_inwards() {
    let metadata: Value =
        serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version", "1"])).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        let allowed: &[&str] = match name {
            "squad-mcp" => continue,
            "squad-ports" => &[],
            "squad-cast" | "squad-catalog" | "squad-config" => &["squad-core", "squad-ports"],
            "squad-protocol" | "squad-http" => {
                &["squad-core", "squad-ports", "squad-catalog", "squad-protocol"]
            }
            _ => &["squad-ports"],
        };
        for dependency in package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|dependency| dependency["kind"].is_null())
        {
            let needed = dependency["name"].as_str().unwrap();
            assert!(!needed.starts_with("squad-") || allowed.contains(&needed), "{name} depends on {needed}");
            if name == "squad-core" {
                assert!(
                    !["rmcp", "axum", "reqwest", "rusqlite", "azure_core"].contains(&needed),
                    "the core depends on {needed}"
                );
                let features = dependency["features"].as_array().unwrap();
                assert!(
                    ["fs", "net", "time", "process"].iter().all(|io| !features.contains(&(*io).into())),
                    "the core has I/O from {needed}"
                );
            }
        }
    }
}

#[test]
fn the_cores_rules_know_no_service_store_view_or_setting() {
    const RULES: [&str; 11] = [
        "backlog", "board", "budget", "council", "decision", "eval", "memory", "prompt", "review", "routing",
        "run",
    ];
    let core = checkout().join("src");
    for file in WalkDir::new(&core).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let path = file.path().strip_prefix(&core).unwrap();
        let is_rule = RULES.iter().any(|folder| path.starts_with(folder))
            && !path.iter().any(|name| name == "service.rs" || name == "service");
        let mut unwanted = vec!["SQUAD_MCP_", "std::env", "std::fs", "Timestamp::now"];
        if is_rule {
            unwanted.extend(["engine::", "storage::", "views::", "async fn"]);
        }
        if !path.starts_with("storage") {
            unwanted.push("Collection::");
        }
        let source = fs::read_to_string(file.path()).unwrap();
        for word in unwanted {
            assert!(!source.contains(word), "{} has {word}", path.display());
        }
    }
}

#[test]
fn the_cloud_free_build_has_no_http_tls_or_azure() {
    let tree =
        cargo(&["tree", "-p", "squad-mcp", "--no-default-features", "--edges", "normal", "--prefix", "none"]);
    for unwanted in ["hyper", "axum", "reqwest", "rustls", "aws-lc", "azure", "http "] {
        assert!(!tree.lines().any(|line| line.starts_with(unwanted)), "it holds {unwanted}");
    }
    assert!(tree.contains("rmcp"));
}
