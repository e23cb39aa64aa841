//! The models file, as people write and save it.

use std::fs;

use squad_config::{Settings, SettingsError};
use squad_core::Usd;
use tempfile::TempDir;

use crate::{
    features::support::assert_lacks,
    harness::{assert_has, checkout, settings},
};

const FILE: &str = "default: Café\nmodels:\n  café: { api: openai, endpoint: http://localhost:11434/v1, model: qwen3:8b, contextTokens: 32768 }\n  \
    claude:\n    api: anthropic\n    endpoint: https://api.anthropic.com\n    model: NAME\n    price: { input: 3, output: 15 }\n";

fn read(text: impl AsRef<[u8]>, more: &[(&str, &str)]) -> Result<Settings, SettingsError> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("models.yml");
    fs::write(&path, text).unwrap();
    settings(&[&[("MODELS_FILE", path.to_str().unwrap())], more].concat())
}

#[test]
fn it_reads_the_same_however_it_is_saved() {
    let clean = format!("{:?}", read(FILE, &[]).unwrap().models);
    let utf16 = [0xff, 0xfe].into_iter().chain(FILE.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for saved in [
        FILE.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{FILE}").into_bytes(),
        utf16,
        FILE.replace("32768", "\"32768\"")
            .replace("NAME", "“NAME”")
            .replace("anthropic\n", "Anthropic  \n")
            .into_bytes(),
        format!("---\n# Ours.\n{}", FILE.replace("32768", "32_768").trim_end()).into_bytes(),
    ] {
        assert_eq!(format!("{:?}", read(saved, &[]).unwrap().models), clean);
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_its_remedy() {
    for (from, to, expected) in [
        ("contextTokens", "contextToken", &["line 3", "nearest is `contextTokens`"][..]),
        ("32768", "32k", &["line 3", "`contextTokens` must be a whole number"]),
        ("api: anthropic", "api: antropic", &["line 5", "nearest is `anthropic`"]),
        ("default: Café", "default: claud", &["line 1", "nearest is `claude`"]),
        ("input: 3", "input: $3", &["line 8", "with no sign"]),
        ("input: 3", "input: -3", &["line 8", "with no sign"]),
        ("input: 3", "input: 0.000003", &["line 8", "for a million tokens"]),
        ("input: 3", "input: 0,5", &["line 8", "decimal point"]),
        ("input: 3, ", "", &["line 8", "both `input` and `output`"]),
        ("    model: NAME\n", "", &["`model` is missing from the model `claude`"]),
        ("https://api", "api", &["line 6", "https://"]),
        ("  claude:", "  fast:", &["no model can be called `fast`"]),
        ("  claude:", "  CAFÉ:", &["two models are called `café`"]),
        ("model: NAME", "model: NAME\n    program: x", &["line 8", "`program` has no meaning"]),
        ("model: NAME", "model: NAME\n    reasoningEffort: hihg", &["line 8", "nearest is `high`"]),
        ("model: NAME", "model: NAME\n    keyEnv: sk-ant-secret", &["line 8", "never the key itself"]),
        ("model: NAME", "model: NAME\n    apiKey: sk-ant-secret", &["line 8", "keyEnv"]),
        (FILE, "", &["names no model"]),
    ] {
        let error = read(FILE.replace(from, to), &[]).unwrap_err().to_string();
        assert_has(&error, expected);
        assert_lacks(&error, &["sk-ant-secret"]);
    }
    assert_has(read(b"models: \xff", &[]).unwrap_err().to_string(), &["save it as UTF-8"]);
    assert_has(read("#".repeat(2 << 20), &[]).unwrap_err().to_string(), &["larger than the limit"]);
    let allowed = [("ALLOWED_MODEL_ENDPOINTS", "http://localhost:11434/v1")];
    assert_has(
        read(FILE, &allowed).unwrap_err().to_string(),
        &["`endpoint` of `claude` in models.yml is not one of"],
    );
}

#[test]
fn what_an_entry_leaves_out_comes_from_the_settings_or_its_api() {
    let models = read(FILE, &[("MODEL_CONCURRENCY", "2"), ("PRICE_CACHED_INPUT_PER_MTOK", "1")])
        .unwrap()
        .policy
        .models;
    let claude = &models.named["claude"];
    assert_eq!(
        (claude.prices.cached_input, claude.prices.cache_write),
        (Some(Usd::dollars(0.3)), Some(Usd::dollars(3.75)))
    );
    assert_eq!(
        (claude.max_output_tokens, claude.concurrency, claude.prices_assumed),
        (16_384, Some(2), false)
    );
    assert_eq!(
        (models.default.max_output_tokens, models.default.prices_assumed, &*models.fast.name),
        (8_192, true, "café")
    );
}

#[test]
fn a_reasoning_model_gets_room_unless_a_limit_is_set() {
    let limit = |more: &[(&str, &str)]| {
        let settings = settings(&[&[("MODEL_ENDPOINT", "http://localhost/v1")], more].concat()).unwrap();
        settings.policy.models.default.max_output_tokens
    };
    assert_eq!(limit(&[("MODEL_DEPLOYMENT", "prod")]), 4_096);
    assert_eq!(limit(&[("MODEL_DEPLOYMENT", "openai/GPT-5-mini")]), 16_384);
    assert_eq!(limit(&[("MODEL_DEPLOYMENT", "prod"), ("MODEL_REASONING_EFFORT", "high")]), 16_384);
    assert_eq!(limit(&[("MODEL_DEPLOYMENT", "o3"), ("MODEL_MAX_OUTPUT_TOKENS", "999")]), 999);
}

#[test]
fn the_default_is_the_chosen_one_then_the_files_then_that_of_the_settings() {
    let short = [("MODEL_ENDPOINT", "http://localhost/v1"), ("MODEL_DEPLOYMENT", "prod")];
    let undecided = FILE.replace("default: Café\n", "");
    let default = |text: &str, more: &[_]| {
        read(text, more).unwrap().models.default.and_then(|model| model.connection.model)
    };
    assert_eq!(default(FILE, &[("MODEL", "Claude")]).unwrap(), "NAME");
    assert_eq!(default(FILE, &short).unwrap(), "qwen3:8b");
    assert_has(read(FILE, &short).unwrap().warnings.concat(), &["is not used"]);
    assert_eq!(default(&undecided, &short).unwrap(), "prod");
    assert_eq!(default(&undecided, &[]), None);
}

#[test]
fn every_example_in_the_manual_is_valid() {
    let manual = fs::read_to_string(checkout().join("docs/models.md")).unwrap();
    let blocks = manual.split("```yaml\n").skip(1).map(|block| block.split("```").next().unwrap());
    let names = Vec::from_iter(
        blocks
            .filter(|block| block.contains("api:"))
            .flat_map(|block| read(block, &[]).unwrap().models.named.into_keys()),
    );
    for name in ["openai", "azure", "anthropic", "gemini", "openrouter", "ollama", "vllm"] {
        assert!(names.iter().any(|known| known == name), "{name}");
    }
}
