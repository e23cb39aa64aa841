//! Any number of git's objects, from one process.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, ChildStdout, Stdio},
};

use squad_ports::workspace::Unavailable;

use super::{Git, cannot_run};
use crate::content::{cannot_read, read_bounded};

pub(super) struct Blobs {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Blobs {
    pub(super) fn of(git: &Git) -> Result<Self, Unavailable> {
        let mut command = git.command(&["cat-file", "--batch"]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = piped.spawn().map_err(cannot_run)?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, replies) = pipes.ok_or_else(|| cannot_run(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    /// The bytes of the object `id`, as far as any file is read. `path` is for an error.
    pub(super) fn get(&mut self, id: &str, path: &str) -> Result<Vec<u8>, Unavailable> {
        self.exchange(id).map_err(|why| cannot_read(path, why))
    }

    fn exchange(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("git lacks the object {id}; try `git fetch`")))?;
        let mut object = self.replies.by_ref().take(size);
        let bytes = read_bounded(&mut object)?;
        io::copy(&mut object, &mut io::sink())?;
        self.replies.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}
