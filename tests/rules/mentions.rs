//! Which `@handles` in a message count.

use squad_core::rooms::mentions_in;

#[test]
fn code_hides_a_mention_and_stray_punctuation_does_not() {
    let cases: [(&str, &[&str]); 8] = [
        ("@ann and @bob.", &["ann", "bob"]),
        ("mail a@b.com", &[]),
        ("`@ann` @bob", &["bob"]),
        ("``a ` @ann`` @bob", &["bob"]),
        ("```\n@ann\n```\n@bob", &["bob"]),
        ("@bob\r\n  ~~~\r\n@ann", &["bob"]),
        ("wait ~~~ then @cy go", &["cy"]),
        ("don`t wait\n\n@cy run `x`", &["cy"]),
    ];
    for (body, mentions) in cases {
        assert_eq!(mentions_in(body), mentions, "{body:?}");
    }
}
