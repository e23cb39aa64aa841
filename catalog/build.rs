//! Turns the built-in catalogs into JSON. An editor waits for them at every start, and YAML is slow to read.

use std::{env, error::Error, fs, path::Path};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?;
    for name in ["tools", "workflow", "team", "conversation"] {
        let source = format!("{name}.catalog.yml");
        println!("cargo::rerun-if-changed={source}");
        let catalog: Value = serde_saphyr::from_str(&fs::read_to_string(&source)?)
            .map_err(|why| format!("{source} is not valid: {why}"))?;
        fs::write(Path::new(&out).join(format!("{name}.json")), catalog.to_string())?;
    }
    Ok(())
}
