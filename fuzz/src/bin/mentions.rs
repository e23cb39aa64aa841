//! A room message.

#![no_main]

use squad_core::rooms::mentions_in;

libfuzzer_sys::fuzz_target!(|body: &str| {
    assert!(mentions_in(body).iter().all(|handle| body.contains(&format!("@{handle}"))));
});
