//! `diagnose_error` and its playbooks.

use std::{collections::BTreeSet, fs};

use serde_json::json;

use super::json_tools::JsonTools;
use crate::harness::{assert_has, checkout, json::assert_includes, process::Program};

const PLAYBOOKS: &str = "src/workflow/data/playbooks.yml";

#[tokio::test]
async fn every_playbook_has_a_sample_and_each_sample_gets_the_category_in_its_name() {
    let program = Program::new();
    let editor = program.editor(&["--toolsets", "workflow"]).await;
    let mut sampled = BTreeSet::new();
    for entry in fs::read_dir(checkout().join("tests/cases/errors")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".txt") {
            continue;
        }
        let category = name.split_once('.').unwrap().0;
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        for ending in ["\n", "\r\n"] {
            let diagnosis =
                editor.ok("diagnose_error", json!({ "errorText": text.replace('\n', ending) })).await;
            assert_eq!(diagnosis["category"], category, "{name} with {ending:?}");
        }
        sampled.insert(category.to_owned());
    }
    let playbooks = fs::read_to_string(checkout().join(PLAYBOOKS)).unwrap();
    let categories: BTreeSet<String> =
        playbooks.lines().filter_map(|line| line.strip_prefix("- category: ")).map(str::to_owned).collect();
    assert_eq!(sampled, categories);
}

#[tokio::test]
async fn a_diagnosis_gives_its_signals_and_confidence_and_never_the_input() {
    let program = Program::new();
    let editor = program.editor(&["--toolsets", "workflow"]).await;
    for (text, category, confidence, signals) in [
        ("ERR_MODULE_NOT_FOUND hunter2", "node_module_resolution", "high", json!(["ERR_MODULE_NOT_FOUND"])),
        (
            "Cannot find module hunter2",
            "typescript_module_resolution",
            "medium",
            json!(["Cannot find module"]),
        ),
        ("hunter2", "unknown", "low", json!([])),
    ] {
        let diagnosis = editor.ok("diagnose_error", json!({ "errorText": text })).await;
        assert_includes(
            &diagnosis,
            json!({ "category": category, "confidence": confidence, "matchedSignals": signals }),
        );
        assert_eq!(diagnosis.get("juniorExplanation"), None);
        assert!(!diagnosis.to_string().contains("hunter2"), "{diagnosis}");
    }
    let arguments = json!({ "errorText": "StripeSignatureVerificationError", "collaborationMode": "junior" });
    let explained = editor.ok("diagnose_error", arguments).await;
    assert_has(explained["juniorExplanation"].as_str().unwrap(), &["signs the exact bytes"]);
}
