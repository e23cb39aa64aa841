//! A reply in a review, as a seat's and as the challenger's. No finding may get a place that is not there.

#![no_main]

use std::sync::LazyLock;

use squad_core::review::{Subject, check_reply};

const DIFF: &str =
    "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n def f(é):\n-    check(é)\n+    run(é)\n     return é\n";
static SUBJECT: LazyLock<Subject> = LazyLock::new(|| Subject::of_text("change.diff", DIFF).unwrap());

libfuzzer_sys::fuzz_target!(|reply: &str| {
    let (answer, _) = check_reply(&SUBJECT, reply);
    assert!(answer.flaw.is_none() || !answer.is_last);
    for finding in &answer.findings {
        let Some(place) = finding.check.place() else { continue };
        assert!(finding.path == "a.py" && place.end_line <= 3);
        assert!(place.quote.lines().all(|line| DIFF.contains(line)));
    }
});
