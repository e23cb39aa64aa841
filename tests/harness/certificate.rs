use std::path::Path;

use tokio::process::Command;

/// Writes `cert.pem`, which is its own authority for 127.0.0.1, and `key.pem`.
pub async fn write_certificate(folder: &Path) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1 \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE -keyout key.pem -out cert.pem";
    let made = Command::new("openssl").args(request.split_whitespace()).current_dir(folder).output().await;
    assert!(made.unwrap().status.success());
}
