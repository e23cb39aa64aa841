//! A real PostgreSQL of the test's own on loopback, which takes only TLS and a password.

use std::{
    fs,
    net::TcpListener,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::PathBuf,
    process::{Command, Output},
};

use squad_postgres::{Options, PostgresStore};
use tempfile::TempDir;

use super::{certificate::write_certificate, process::Program};

/// As it stands in an address; it needs encoding there.
pub const PASSWORD: &str = "s3cret%40%2F%23";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
    let debian = versions.map(|version| version.unwrap().path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let initdb =
        debian.chain(std::env::split_paths(&path)).find_map(|bin| bin.join("initdb").canonicalize().ok());
    initdb.expect("PostgreSQL is not installed: there is no initdb on the PATH").with_file_name(name)
}

impl Postgres {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        write_certificate(folder.path()).await;
        fs::write(folder.path().join("password"), "s3cret@/#").unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let postgres = Self { folder, port };
        if postgres.folder.path().metadata().unwrap().uid() == 0 {
            for name in ["", "key.pem", "cert.pem", "password"] {
                std::os::unix::fs::chown(postgres.path(name), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        postgres.run(
            "initdb",
            &[
                "-D",
                "data",
                "-U",
                "squad",
                "--pwfile=password",
                "-A",
                "scram-sha-256",
                "-E",
                "UTF8",
                "--no-sync",
            ],
        );
        let here = postgres.folder.path().display();
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = '{here}'\n\
             ssl = on\nssl_cert_file = '{here}/cert.pem'\nssl_key_file = '{here}/key.pem'\n"
        );
        fs::write(postgres.path("data/postgresql.auto.conf"), settings).unwrap();
        let access = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n";
        fs::write(postgres.path("data/pg_hba.conf"), access).unwrap();
        postgres.launch();
        postgres
    }

    pub fn launch(&self) {
        self.run("pg_ctl", &["start", "--wait", "-D", "data", "-l", "log"]);
    }

    /// As in a crash: it saves nothing more, and recovers from its log at the next start.
    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "--wait", "-D", "data", "-m", "immediate"]);
    }

    pub fn sql(&self, statement: &str) -> String {
        let (host, port) = (self.folder.path().to_str().unwrap(), self.port.to_string());
        let printed = self.run(
            "psql",
            &["-XAt", "-h", host, "-p", &port, "-U", "squad", "-d", "postgres", "-c", statement],
        );
        String::from_utf8(printed.stdout).unwrap().trim().into()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// With no `sslmode`.
    pub fn url(&self) -> String {
        format!("postgres://squad:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn store(&self) -> PostgresStore {
        let url = format!("{}?sslmode=require", self.url()).into();
        let authorities = fs::read(self.path("cert.pem")).unwrap();
        PostgresStore::new(Options { url, name: "the database".into(), pool_size: 6, authorities }).unwrap()
    }

    /// The program, set to keep its state here.
    pub fn program(&self) -> Program {
        Program::new().with(&[
            ("RUN_STATE_BACKEND", "postgres"),
            ("DATABASE_URL", &format!("{}?sslmode=verify-full", self.url())),
            ("CA_FILE", self.path("cert.pem").to_str().unwrap()),
        ])
    }

    fn command(&self, name: &str, arguments: &[&str]) -> Command {
        let owner = self.folder.path().metadata().unwrap();
        let mut command = Command::new(program(name));
        command.args(arguments).current_dir(&self.folder).env_clear().uid(owner.uid()).gid(owner.gid());
        command
    }

    fn run(&self, name: &str, arguments: &[&str]) -> Output {
        let output = self.command(name, arguments).output().unwrap();
        let log = fs::read_to_string(self.path("log")).unwrap_or_default();
        assert!(output.status.success(), "{name}: {}\n{log}", String::from_utf8_lossy(&output.stderr));
        output
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        drop(self.command("pg_ctl", &["stop", "--wait", "-D", "data", "-m", "immediate"]).output());
    }
}
