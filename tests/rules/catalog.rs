//! The catalog and the code that handles its tools.

use squad_catalog::Catalog;
use squad_core::Toolset;

use crate::harness::{assert_has, checkout, process::Program};

#[test]
fn every_tool_has_a_handler_that_takes_its_inputs() {
    let catalog = Catalog::parse(Toolset::ALL.map(Catalog::source), &["default"]).unwrap();
    assert_eq!(catalog.unhandled(), [""; 0]);
}

#[test]
fn the_built_in_catalog_is_what_its_yaml_says() {
    let from_yaml = Catalog::parse(Toolset::ALL.map(Catalog::source), &["default"]).unwrap();
    let built_in = Catalog::builtin(&Toolset::ALL, &["default"]).unwrap();
    assert_eq!(format!("{built_in:#?}"), format!("{from_yaml:#?}"));
}

#[tokio::test]
async fn a_tool_with_no_handler_fails_generate() {
    let tool = "
  - id: team_archive
    title: Archive a team
    description: Put a team away.
    scope: Squad.Team
    handler: team
    effect: reads
";
    let program = Program::new();
    let source = std::fs::read_to_string(checkout().join("catalog/tools.catalog.yml")).unwrap();
    std::fs::write(program.folder().join("catalog.yml"), source + tool).unwrap();

    let generated = program.run(&["generate", "--catalog", "catalog.yml"]).await;
    assert_eq!(generated.code, 1);
    assert_has(generated.stderr, &["team_archive: no handler takes it"]);
}
