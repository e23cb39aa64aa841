//! The keywords of which a word can be an ordinary form.
//!
//! A stemmer would go too far: it gives "production" and "product" one stem, and
//! "accessibility" and "access".

const IRREGULAR: &[(&str, &[&str])] = &[
    ("analysis", &["analyzes"]),
    ("break", &["broke", "broken"]),
    ("build", &["built"]),
    ("criterion", &["criteria"]),
    ("criteria", &["criterion"]),
    ("find", &["found"]),
    ("get", &["got"]),
    ("give", &["gave", "given"]),
    ("go", &["went", "gone"]),
    ("hypothesis", &["hypotheses"]),
    ("keep", &["kept"]),
    ("lose", &["lost"]),
    ("make", &["made"]),
    ("pay", &["paid"]),
    ("rebuild", &["rebuilt"]),
    ("rewrite", &["rewrote", "rewritten"]),
    ("run", &["ran"]),
    ("spend", &["spent"]),
    ("steal", &["stole", "stolen"]),
    ("take", &["took", "taken"]),
    ("write", &["wrote", "written"]),
];

/// One spelling for -ise and -ize, and for -yse and -yze.
pub(super) fn respell(mut word: String) -> String {
    for ending in ["se", "ses", "sed", "sing", "sation", "sations"] {
        if let Some(stem) = word.strip_suffix(ending)
            && stem.len() > 3
            && stem.ends_with(['i', 'y'])
        {
            word.replace_range(stem.len()..=stem.len(), "z");
            break;
        }
    }
    word
}

/// `word` itself, what it may be inflected from, and its plural.
pub(super) fn keywords_for(word: &str) -> Vec<String> {
    let mut keywords = vec![word.to_owned()];
    let stem = |ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 2);

    keywords.extend(stem("ies").or(stem("ied")).map(|stem| format!("{stem}y")));
    keywords.extend(stem("es").filter(|stem| stem.ends_with(['s', 'x', 'z', 'h', 'o'])).map(str::to_owned));
    keywords.extend(stem("s").filter(|stem| !stem.ends_with('s')).map(str::to_owned));
    if let Some(stem) = stem("ed").or(stem("ing")).filter(|stem| stem.is_ascii()) {
        keywords.push(format!("{stem}e"));
        if let [.., before, last] = stem.as_bytes()
            && before == last
        {
            keywords.push(stem[..stem.len() - 1].to_owned());
        }
        if !would_double_its_last_letter(stem) {
            keywords.push(stem.to_owned());
        }
    }
    if word.len() >= 3 && !word.ends_with('s') {
        keywords.push(format!("{word}s"));
        keywords.extend(stem("y").map(|stem| format!("{stem}ies")));
    }
    let irregular = IRREGULAR.iter().filter(|(_, forms)| forms.contains(&word));
    keywords.extend(irregular.map(|(base, _)| (*base).to_owned()));
    keywords
}

/// "plan" gives "planning", so "planing" is not a form of it.
fn would_double_its_last_letter(stem: &str) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(letter);
    match stem.as_bytes() {
        [onset @ .., vowel, last] => {
            !onset.iter().any(is_vowel) && is_vowel(vowel) && !is_vowel(last) && !b"wx".contains(last)
        }
        _ => false,
    }
}
