//! What a seat can and cannot look up.

use serde_json::json;

use super::support::*;
use crate::{
    features::support::{assert_lacks, data_in},
    harness::{assert_has, json::assert_includes},
};

#[tokio::test]
async fn a_seat_reads_tracked_files_as_they_now_stand_and_may_quote_them() {
    let (program, repository) = on_branch();
    let long = format!("def far_above():\n{}", code("a", 80));
    let base =
        repository.commit(&[("app/long.py", &long), ("app/caller.py", "x = 1\nfar_above(strict=True)\n")]);
    repository.commit(&[("app/long.py", &format!("{long}    committed()\n"))]);
    repository.write("app/long.py", format!("{long}    not_committed()\n"));
    let model = board(|role, request| match (role, data_in(request).contains("lookups:")) {
        ("tester", false) => {
            Some(looks_up(json!([{ "path": "app/long.py" }, { "path": "", "search": "far_above(" }])))
        }
        ("tester", true) => Some(raises(&[finding("condition", "app/caller.py", "far_above(strict=True)")])),
        _ => None,
    })
    .await;
    let result = review(&program, &model, &["--base", &base]).await.json();
    let asked = prompts(&model, "tester");
    assert_lacks(&asked[0], &["total_a_3 "]);
    let served = asked[1].split_once("lookups:").unwrap().1;
    assert_has(
        served,
        &["total_a_3 ", "not_committed()", "--- app/caller.py, from line 1", "--- app/long.py, from line 1"],
    );
    assert_lacks(served, &[" committed()"]);
    assert_includes(&result["findings"], json!([{ "path": "app/caller.py", "line": 2, "check": "quoted" }]));
    assert_has(&prompts(&model, "challenger")[0], &["far_above(strict=True)"]);
}

#[tokio::test]
async fn a_wrong_path_is_answered_with_its_neighbours_and_no_attribute_hides_a_file_from_a_search() {
    let (program, repository) = on_branch();
    repository.write(".git/info/attributes", "*.py binary\n");
    let lookups = json!([{ "path": "app/path.py" }, { "search": "def inside" }]);
    let model = board(move |role, _| (role == "tester").then(|| looks_up(lookups.clone()))).await;
    review(&program, &model, &[]).await.ok();
    assert_has(
        &prompts(&model, "tester")[1],
        &["Files near it: app/files.py, app/paths.py", "is_relative_to"],
    );
}

#[cfg(unix)]
#[tokio::test]
async fn no_look_up_or_quote_reaches_an_ignored_file_a_links_target_or_a_file_outside() {
    let outside = tempfile::tempdir().unwrap();
    let secret = outside.path().join("secret.txt");
    std::fs::write(&secret, "KEY=outside-0123\n").unwrap();
    let (program, repository) = on_branch();
    repository.write(".env", "KEY=ignored-0123\n");
    std::os::unix::fs::symlink(&secret, repository.root.join("old-link")).unwrap();
    std::os::unix::fs::symlink(outside.path(), repository.root.join("folder")).unwrap();
    let base = repository.commit(&[]);
    std::os::unix::fs::symlink(".env", repository.root.join("new-link")).unwrap();
    repository.write(APP, SAFE);

    let up = format!("../{}/secret.txt", outside.path().file_name().unwrap().to_str().unwrap());
    let paths =
        [".env", "old-link", "new-link", "folder/secret.txt", &up, secret.to_str().unwrap(), ".git/config"];
    let mut lookups = Vec::from(paths.map(|path| json!({ "path": path, "search": "" })));
    lookups.push(json!({ "search": "KEY=" }));
    let guesses = [
        titled("A", finding("note", ".env", "KEY=ignored-0123")),
        titled("B", finding("note", &up, "KEY=outside-0123")),
    ];
    let model = board(move |role, _| match role {
        "security" => Some(looks_up(json!(lookups))),
        _ => Some(raises(&guesses)),
    })
    .await;
    let output = review(&program, &model, &["--base", &base]).await.ok();
    let asked = prompts(&model, "security");
    assert_eq!(asked.len(), 3, "two turns of look-ups at most");
    assert_eq!(asked[1].matches("(Not available: no tracked text file has this path.)").count(), 6);
    assert_has(&asked[2], &["this is your last answer"]);
    assert_lacks(&(asked.concat() + &output.stdout), &["-0123", "repositoryformatversion"]);
    assert_includes(&output.json()["findings"], json!([{ "check": "not-found" }, { "check": "not-found" }]));
}

#[tokio::test]
async fn findings_of_every_turn_count_and_a_piped_diff_has_only_itself_to_look_in() {
    let (program, repository) = on_branch();
    let model = board(|role, request| {
        let mut answer = raises(&[finding("blocker", APP, HOLE)]);
        answer["lookups"] = json!([{ "path": "app/paths.py" }, { "search": "log(" }]);
        (role == "security" && !data_in(request).contains("lookups:")).then_some(answer)
    })
    .await;
    let output =
        program.with_model(&model).run_with_input(&["review", "-"], &repository.git(&["diff", "main"])).await;
    assert_eq!(output.code, 3);
    assert_has(
        &prompts(&model, "security")[1],
        &["only the subject's own files", "--- app/files.py, from line 4"],
    );
}
