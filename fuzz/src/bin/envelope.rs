//! A signed decision, and the statement inside one. Every signature passes, so that what lies behind it is reached.

#![no_main]

use base64::{Engine, prelude::BASE64_STANDARD};
use squad_core::attestation::verify;
use squad_ports::signing::PublicKey;

struct AnyKey;

impl PublicKey for AnyKey {
    fn id(&self) -> &str {
        "any"
    }

    fn verifies(&self, _: &[u8], _: &[u8]) -> bool {
        true
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let payload = BASE64_STANDARD.encode(text);
    let envelope = format!(
        r#"{{"payloadType":"application/vnd.in-toto+json","payload":"{payload}","signatures":[{{"keyid":"any","sig":""}}]}}"#
    );
    for file in [text, &envelope] {
        if let Ok((verdict, attested)) = verify(file, &AnyKey, None) {
            assert_eq!(attested.verdict, Some(verdict));
            attested.uncounted_findings();
            attested.decided_at();
        }
    }
});
