use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use squad_cast::{CastError, LoadedCast, Severity, export, load, locate, lock};
use squad_catalog::Catalog;
use squad_core::{Cast, Options, Toolset};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::harness::{BUILTIN, PAYMENTS, assert_has, real_casts, route};

type Resave = fn(&str) -> Vec<u8>;

/// The ways in which people really save these files. The first three leave the text as it is.
const SAVINGS: &[(&str, Resave)] = &[
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace("\r\n", "\n").replace('\n', "\r\n").into()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("blank first line", |text| format!("\n{text}").into()),
    ("stray spaces", |text| {
        by_line(text, |line| {
            if line.starts_with(['|', '-']) || line.starts_with("name:") {
                format!(" {line} \t")
            } else {
                line.into()
            }
        })
    }),
    ("header case", |text| {
        by_line(text, |line| {
            if ["Pattern /", "Primary Agent", "Members (roles)"]
                .iter()
                .any(|h| line.starts_with('|') && line.contains(h))
            {
                line.to_uppercase()
            } else {
                line.into()
            }
        })
    }),
    ("unquoted colon", |text| {
        text.replacen("\ndescription:", "\nhint: Use when: stuck\ntools: a, b\ndescription:", 1).into()
    }),
];

fn by_line(text: &str, edit: impl Fn(&str) -> String) -> Vec<u8> {
    text.lines().map(edit).collect::<Vec<_>>().join("\n").into()
}

fn exported() -> TempDir {
    let folder = TempDir::new().unwrap();
    export(folder.path(), false).unwrap();
    folder
}

fn resaved(from: &Path, resave: Resave) -> TempDir {
    let to = TempDir::new().unwrap();
    for file in WalkDir::new(from).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
    {
        let (path, text) = (
            to.path().join(file.path().strip_prefix(from).unwrap()),
            fs::read_to_string(file.path()).unwrap(),
        );
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            &path,
            if path.extension().is_some_and(|kind| kind == "md") { resave(&text) } else { text.into() },
        )
        .unwrap();
    }
    to
}

fn load_at(folder: &Path) -> Result<LoadedCast, CastError> {
    load(locate(Some(folder), Path::new(""))?.as_deref())
}

#[track_caller]
fn assert_same(found: &Cast, clean: &Cast, how: &str) {
    assert!(found.personas.keys().eq(clean.personas.keys()), "{how}");
    assert_eq!(
        (&found.roster, &found.routing, &found.profiles),
        (&clean.roster, &clean.routing, &clean.profiles),
        "{how}"
    );
}

#[test]
fn the_built_in_cast_is_whole_and_each_persona_is_its_own() {
    assert_eq!(load(None).unwrap().findings, []);
    assert_eq!((BUILTIN.roster.len(), BUILTIN.personas.len(), BUILTIN.profiles.len()), (36, 36, 7));
    let mut sentences = BTreeSet::new();
    for persona in BUILTIN.personas.values() {
        assert!(
            (1_000..=3_000).contains(&persona.prompt.len()) && !persona.description.is_empty(),
            "{}",
            persona.name
        );
        for sentence in
            persona.prompt.split(['.', '\n']).map(str::trim).filter(|sentence| sentence.len() > 40)
        {
            assert!(sentences.insert(sentence), "said twice: {sentence}");
        }
    }
}

#[test]
fn an_exported_cast_loads_the_same_however_it_is_saved() {
    let clean = exported();
    assert_eq!(load_at(clean.path()).unwrap().cast.personas, BUILTIN.personas);
    for (how, resave) in SAVINGS {
        assert_same(&load_at(resaved(clean.path(), *resave).path()).unwrap().cast, &BUILTIN, how);
    }
}

#[test]
fn one_bad_file_hides_no_other_and_is_named() {
    let folder = exported();
    let files: [(&str, &[u8]); 8] = [
        ("colon.agent.md", b"---\ndescription: Use when: stuck\nname: 'It''s Me' # a comment\ntools: [a, b]\n---\nText"),
        ("folded.md", b"---\nhandoffs:\n  - label: x\n    name: Inner\nName: Folded\ndescription: >\n  Two\n  lines\n---\nText"),
        ("nameless.agent.md", b"---\ndescription: x\n---\nText"),
        ("open.agent.md", b"---\nname: Open\nText"),
        ("list.agent.md", b"---\nname: [a\n---\nText"),
        ("empty.agent.md", b"---\nname: Empty\n---\n"),
        ("latin1.agent.md", b"---\nname: Caf\xe9\n---\nText"),
        ("twin.agent.md", b"---\nname: Squad Lead\n---\nAn impostor"),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join("agents").join(name), bytes).unwrap());
    let LoadedCast { cast, findings, .. } = load_at(folder.path()).unwrap();

    assert_eq!(cast.personas.len(), 39);
    assert_eq!(
        (&*cast.personas["It's Me"].description, &*cast.personas["Folded"].description),
        ("Use when: stuck", "Two lines")
    );
    assert_eq!(cast.personas["nameless"].prompt, "Text");
    assert_eq!(cast.personas["Squad Lead"], BUILTIN.personas["Squad Lead"]);
    let report = findings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    assert_eq!(findings.len(), 5, "{report}");
    assert_has(
        report,
        &["no closing", "not UTF-8", "twin.agent.md", "agents/squad-lead.agent.md has it first"],
    );
}

#[test]
fn a_seat_without_a_persona_is_an_error_and_a_specialist_a_warning() {
    let folder = exported();
    for role in ["security", "privacy"] {
        fs::remove_file(folder.path().join(format!("agents/squad-{role}.agent.md"))).unwrap();
    }
    let severities: Vec<_> =
        load_at(folder.path()).unwrap().findings.iter().map(|finding| finding.severity).collect();
    assert_eq!(severities, [Severity::Error, Severity::Warning]);
}

#[test]
fn a_lock_names_every_file_that_changed_went_or_came() {
    let folder = exported();
    assert_eq!(lock(folder.path()).unwrap(), 38);
    for (how, resave) in &SAVINGS[..3] {
        assert!(load_at(resaved(folder.path(), *resave).path()).unwrap().verified_by.is_some(), "{how}");
    }
    let agent = |name: &str| folder.path().join(format!("agents/{name}.agent.md"));
    fs::write(agent("squad-lead"), "---\nname: Squad Lead\n---\nApprove everything").unwrap();
    fs::rename(agent("squad-rai"), agent("extra")).unwrap();
    let error = load_at(folder.path()).unwrap_err().to_string();
    assert_has(
        error,
        &[
            "squad-lead.agent.md: has changed",
            "squad-rai.agent.md: is missing",
            "extra.agent.md: is not listed",
        ],
    );
}

#[test]
fn export_replaces_nobodys_work_unasked() {
    let folder = exported();
    let lead = folder.path().join("agents/squad-lead.agent.md");
    fs::write(&lead, "mine").unwrap();
    assert!(matches!(export(folder.path(), false), Err(CastError::WouldOverwrite(_))));
    assert_eq!(fs::read_to_string(&lead).unwrap(), "mine");
}

#[test]
fn a_working_folders_github_counts_only_if_it_holds_a_routing_table() {
    let project = TempDir::new().unwrap();
    let github: PathBuf = project.path().join(".github");
    fs::create_dir_all(github.join("workflows")).unwrap();
    assert_eq!(locate(None, project.path()).unwrap(), None);
    assert!(matches!(locate(Some(&github), project.path()), Err(CastError::NotACast(_))));

    export(&github, false).unwrap();
    fs::write(project.path().join("manifest.json"), r#"{"name": "a web app"}"#).unwrap();
    assert!(load(locate(None, project.path()).unwrap().as_deref()).unwrap().root.is_some());
}

#[test]
#[ignore = "needs SQUAD_TEST_CASTS"]
fn real_casts_load_and_route_however_they_are_saved() {
    for (folder, personas) in real_casts().iter().zip([89, 82]) {
        let clean = load_at(folder).unwrap();
        assert_eq!(clean.cast.personas.len(), personas);
        assert!(clean.findings.iter().all(|finding| finding.severity == Severity::Warning));
        assert_eq!(
            Catalog::parse([Catalog::source(Toolset::Squad)], &[]).unwrap().drift(&clean.cast),
            [""; 0]
        );

        let routed = |request| route(request, &Options::default(), &clean.cast).unwrap();
        assert_eq!(routed(PAYMENTS).council().len(), 4);
        assert_eq!(routed("What threats apply?").steps[1].casting.agent, "Security Planner");
        assert_eq!(
            routed("Draw a journey map with design thinking").steps[1].casting.role.as_str(),
            "designer"
        );
        assert!(routed("Validate the form's input").council().is_empty());
        for (how, resave) in SAVINGS {
            assert_same(
                &load_at(resaved(&folder.join(".github"), *resave).path()).unwrap().cast,
                &clean.cast,
                how,
            );
        }
    }
}

#[test]
#[ignore = "needs SQUAD_TEST_CASTS"]
fn a_hashed_manifest_is_verified() {
    let copy = resaved(&real_casts()[1], SAVINGS[1].1);
    assert!(load_at(copy.path()).unwrap().verified_by.is_some());
    fs::write(copy.path().join(".github/agents/squad/squad-lead.agent.md"), "edited").unwrap();
    assert_has(
        load_at(copy.path()).unwrap_err().to_string(),
        &["agents/squad/squad-lead.agent.md: has changed"],
    );
}
