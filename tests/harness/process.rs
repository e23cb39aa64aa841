//! The real binary, in a folder of its own and with no setting that a test did not give it.

use std::{
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    sync::{Arc, Mutex},
};

use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader},
    process::{Child, Command},
};

use super::{
    issuer::{CLIENT_ID, Issuer, TENANT, v2_issuer},
    loopback::{Loopback, eventually},
    product::{Api, Reply},
    variables,
};

/// The one that Cargo built, unless `SQUAD_TEST_BINARY` names another, such as a build with fewer features.
pub fn binary() -> PathBuf {
    std::env::var_os("SQUAD_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_squad-mcp").into()).into()
}

#[derive(Clone)]
pub struct Program {
    folder: Arc<TempDir>,
    variables: Vec<(String, String)>,
    limits: Option<&'static str>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}\n{}", self.stdout, self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON: {}\n{}", self.stdout, self.stderr))
    }
}

impl Program {
    pub fn new() -> Self {
        Self { folder: Arc::new(TempDir::new().unwrap()), variables: Vec::new(), limits: None }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The same folder, with more settings.
    pub fn with(&self, settings: &[(&str, &str)]) -> Self {
        Self { variables: [self.variables.clone(), variables(settings)].concat(), ..self.clone() }
    }

    /// The same folder, with a shell running `limits` before it becomes the program.
    pub fn under(&self, limits: &'static str) -> Self {
        Self { limits: Some(limits), ..self.clone() }
    }

    /// The same folder, with a variable under its full name.
    pub fn with_variable(&self, name: &str, value: &str) -> Self {
        let mut program = self.clone();
        program.variables.push((name.into(), value.into()));
        program
    }

    pub fn with_model(&self, model: &Loopback) -> Self {
        self.with(&[("MODEL_ENDPOINT", &format!("{}/v1", model.url)), ("MODEL_DEPLOYMENT", "scripted")])
    }

    pub fn with_sign_in(&self, issuer: &Issuer) -> Self {
        self.with(&[
            ("AUDIENCE", CLIENT_ID),
            ("JWKS_URI", &issuer.server.url),
            ("ALLOWED_ISSUERS", &v2_issuer(TENANT)),
            ("REMOTE_PIPELINE_ENABLED", "True"),
        ])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.limits.map_or_else(binary, |_| "/bin/sh".into()));
        if let Some(limits) = self.limits {
            command.args(["-c", &format!("{limits}; exec \"$0\" \"$@\"")]).arg(binary());
        }
        command
            .args(arguments)
            .current_dir(self.folder())
            .env_clear()
            .envs(self.variables.clone())
            .kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "").await
    }

    pub async fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let (_, output) =
            tokio::join!(async move { stdin.write_all(input.as_bytes()).await }, child.wait_with_output());
        let (output, text) = (output.unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Output {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running {
        let (mut child, printed) = (self.command(arguments).spawn().unwrap(), Arc::default());
        gather(child.stdout.take().unwrap(), &printed);
        gather(child.stderr.take().unwrap(), &printed);
        Running {
            child,
            printed,
            _folder: self.folder.clone(),
            url: String::new(),
            client: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
        }
    }

    pub async fn serve(&self) -> Running {
        let mut running = self.with(&[("PORT", "0"), ("BIND", "127.0.0.1")]).spawn(&["serve"]);
        running.url = running.word_after("listening on ").await;
        running
    }
}

fn gather(stream: impl AsyncRead + Unpin + Send + 'static, printed: &Arc<Mutex<String>>) {
    let (mut lines, printed) = (BufReader::new(stream).lines(), printed.clone());
    tokio::spawn(async move {
        while let Ok(Some(line)) = lines.next_line().await {
            *printed.lock().unwrap() += &format!("{line}\n");
        }
    });
}

pub struct Running {
    pub child: Child,
    pub url: String,
    printed: Arc<Mutex<String>>,
    client: reqwest::Client,
    _folder: Arc<TempDir>,
}

impl Running {
    pub fn printed(&self) -> String {
        self.printed.lock().unwrap().clone()
    }

    /// Waits until the process prints `marker`.
    pub async fn word_after(&mut self, marker: &str) -> String {
        eventually(async || {
            let printed = self.printed();
            let word = printed
                .split_once(marker)
                .map(|(_, rest)| rest.split([' ', '\n', '"']).next().unwrap().to_owned());
            assert!(
                word.is_some() || self.child.try_wait().unwrap().is_none(),
                "the process ended:\n{printed}"
            );
            word
        })
        .await
    }

    pub async fn signal(&mut self, name: &str) -> ExitStatus {
        signal(&mut self.child, name).await
    }
}

/// Sends the signal and waits for the process to end.
pub async fn signal(child: &mut Child, name: &str) -> ExitStatus {
    let pid = child.id().unwrap().to_string();
    assert!(
        Command::new("sh")
            .args(["-c", "kill -s \"$0\" \"$1\"", name, &pid])
            .status()
            .await
            .unwrap()
            .success()
    );
    child.wait().await.unwrap()
}

impl Api for Running {
    async fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: String) -> Reply {
        let request = self.client.request(method.parse().unwrap(), format!("{}{path}", self.url)).body(body);
        let response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send()
            .await
            .unwrap();
        Reply::new(
            response.status().as_u16(),
            response.headers().clone(),
            response.bytes().await.unwrap().into(),
        )
    }
}
