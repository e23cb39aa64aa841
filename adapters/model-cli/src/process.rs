//! Starting a program for one call, reading it, and ending it.

use std::{
    io,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
};

use serde_json::Value;
use squad_ports::{ExposeSecret, ModelError, shortage};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take},
    process::{Child, ChildStdout, Command},
    task::JoinHandle,
};

use crate::Options;

/// Far above any output limit, with a stream's framing around each token.
const MOST_OUTPUT_BYTES: u64 = 256 << 20;
const MOST_ERROR_BYTES: u64 = 64 << 10;

/// A command that has not started, with a folder of its own.
pub(crate) struct Launch<'a> {
    pub command: Command,
    options: &'a Options,
    scratch: TempDir,
}

impl<'a> Launch<'a> {
    pub(crate) async fn new(options: &'a Options) -> Result<Self, ModelError> {
        let scratch = tempfile::Builder::new().prefix("squad-mcp-").tempdir().map_err(no_scratch)?;
        let empty = scratch.path().join("empty");
        std::fs::create_dir(&empty).map_err(no_scratch)?;
        let mut command = Command::new(options.program());
        command.current_dir(options.folder.as_ref().unwrap_or(&empty)).envs(&options.environment);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("SQUAD_MCP_") || name == "INTERNAL_API_TOKEN" {
                command.env_remove(name);
            }
        }
        for name in &options.withheld {
            command.env_remove(name);
        }
        if let Some(provider) = &options.token {
            let none = |why| {
                ModelError::Refused(format!("no token for {} could be had: {why}", options.cli.product()))
            };
            command.env(options.cli.token_variable(), provider.token().await.map_err(none)?.expose_secret());
        }
        Ok(Self { command, options, scratch })
    }

    /// It is removed when the call ends.
    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn file(&self, name: &str, text: &str) -> Result<PathBuf, ModelError> {
        let path = self.scratch().join(name);
        std::fs::write(&path, text).map_err(no_scratch)?;
        Ok(path)
    }

    pub(crate) async fn start(mut self, input: String) -> Result<Running, ModelError> {
        #[cfg(unix)]
        self.command.process_group(0);
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = self.spawn().await?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(lost(io::ErrorKind::BrokenPipe.into()));
        };
        // A program that fails at once closes its input; its exit status is what explains that.
        tokio::spawn(async move { stdin.write_all(input.as_bytes()).await });
        let complaint = tokio::spawn(async move {
            let mut bytes = Vec::new();
            (&mut stderr).take(MOST_ERROR_BYTES).read_to_end(&mut bytes).await.ok();
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Ok(Running {
            output: BufReader::new(stdout.take(MOST_OUTPUT_BYTES)),
            child,
            complaint,
            _scratch: self.scratch,
        })
    }

    async fn spawn(&mut self) -> Result<Child, ModelError> {
        let Options { cli, remedies, .. } = self.options;
        let absent = |why| {
            let program = self.options.program();
            ModelError::Refused(format!(
                "{} cannot be started ({why}); install {}, or set {}",
                program.display(),
                cli.product(),
                remedies.program
            ))
        };
        let mut pauses = shortage::PATIENCE.pauses();
        loop {
            match self.command.spawn() {
                Err(error) if shortage::is_cause_of(&error) => {
                    tokio::time::sleep(pauses.next().ok_or_else(shortage::error)?).await
                }
                child => return child.map_err(absent),
            }
        }
    }
}

/// Ends the program, and what it started, when it is dropped: an npm package is often a wrapper around another process.
pub(crate) struct Running {
    pub output: BufReader<Take<ChildStdout>>,
    child: Child,
    complaint: JoinHandle<String>,
    _scratch: TempDir,
}

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }
}

impl Running {
    /// The next line that is JSON.
    pub(crate) async fn event(&mut self) -> Result<Option<Value>, ModelError> {
        let mut line = Vec::new();
        while self.output.read_until(b'\n', &mut line).await.map_err(lost)? > 0 {
            if let Ok(event) = serde_json::from_slice(&line) {
                return Ok(Some(event));
            }
            line.clear();
        }
        Ok(None)
    }

    /// Its status, and the line of its standard error that best explains that.
    pub(crate) async fn end(&mut self) -> Result<(ExitStatus, String), ModelError> {
        let status = self.child.wait().await.map_err(lost)?;
        let complaint = (&mut self.complaint).await.unwrap_or_default();
        let error = complaint.lines().find(|line| line.to_lowercase().starts_with("error"));
        Ok((status, first_line(error.unwrap_or(&complaint))))
    }
}

pub(crate) fn first_line(text: &str) -> String {
    text.trim().lines().next().unwrap_or_default().chars().take(300).collect()
}

pub(crate) fn lost(why: io::Error) -> ModelError {
    ModelError::Lost(format!("talking to the model's program failed: {why}"))
}

fn no_scratch(why: io::Error) -> ModelError {
    ModelError::Refused(format!(
        "no temporary folder could be made for the model's program ({why}); check TMPDIR"
    ))
}
