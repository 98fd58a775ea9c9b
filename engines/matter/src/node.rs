//! The Node process, and the frames on its standard streams. The other end is `js/wire.js`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use bytemuck::{cast_slice, cast_slice_mut};
use enginebay_api::{Failure, Reason, Result};

use crate::program;
use crate::script::Script;

macro_rules! modules {
    ($($name:literal)*) => { concat!($($name, "\0", include_str!(concat!("../js/", $name)), "\0"),*) };
}

const BOOT: &str = include_str!("../js/boot.js");
const MODULES: &str = modules!(
    "bodies.js" "contacts.js" "joints.js" "limits.js" "main.js" "mouse.js" "shapes.js" "simulation.js" "sleep.js" "surfaces.js"
    "structs.js" "wire.js"
);

/// How long Node may take to tear its world down and exit, before it is killed.
const GRACE: Duration = Duration::from_secs(1);
/// How often it is looked at meanwhile.
const POLL: Duration = Duration::from_micros(500);
/// Bytes: room for millions of bodies. A longer reply is not one.
const LONGEST_REPLY: usize = 1 << 30;

#[derive(Clone, Copy)]
pub enum Request {
    Load,
    Apply,
    Step,
    Grab,
    Statistics,
}

#[derive(Clone, Copy)]
enum Reply {
    Done,
    Threw,
    ScriptThrew,
    NoMatter,
}

pub struct Node {
    child: Child,
    /// Its standard error. Unlike a pipe, a file never fills up.
    log: Option<File>,
    reply: Vec<u32>,
    reply_bytes: usize,
}

pub fn find() -> Result<PathBuf> {
    program::find(if cfg!(windows) { &["node.exe"] } else { &["node", "nodejs"] }).ok_or_else(|| {
        let message =
            "Matter.js needs Node.js, and there is no `node` on the PATH. Install Node.js 16 or later.";
        Failure::new(Reason::LoadFailed, message)
    })
}

pub fn bad_reply() -> Failure {
    let message =
        "Node's output is not a reply. Does a wrapper, or a module in NODE_OPTIONS, print something?";
    Failure::new(Reason::BadOutput, message)
}

impl Node {
    pub fn start() -> Result<Node> {
        let (node, log) = (find()?, tempfile::tempfile().ok());
        let child = Command::new(&node)
            .args(["-e", BOOT])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(
                log.as_ref().and_then(|log| log.try_clone().ok()).map_or_else(Stdio::inherit, Stdio::from),
            )
            .spawn()
            .map_err(|error| {
                Failure::new(Reason::LoadFailed, format!("{} does not start: {error}", node.display()))
            })?;
        Ok(Node { child, log, reply: Vec::new(), reply_bytes: 0 })
    }

    /// Sends the adapter, runs Matter's script and makes an engine. Returns the version that the script gives.
    pub fn load(&mut self, script: &Script, settings: &[(String, f64)]) -> Result<String> {
        let settings: Vec<_> = settings.iter().map(|(name, value)| format!("\"{name}\":{value}")).collect();
        let payload = [format!("{{{}}}\0", settings.join(",")).as_bytes(), script.bytes()].concat();
        let sent = self.send(&[MODULES.len() as u32], MODULES.as_bytes());
        let reply =
            sent.map_err(|_| self.exit_failure()).and_then(|()| self.exchange(Request::Load, &payload));
        let (path, text) = (script.path().display(), self.reply_text());
        let message = match reply {
            Ok(Reply::Done) => return Ok(text),
            Ok(Reply::ScriptThrew) => format!("{path} failed as it loaded: {text}"),
            Ok(Reply::NoMatter) => {
                format!("{path} loaded, but did not define Matter. Is it a build of Matter.js?")
            }
            Ok(Reply::Threw) => format!("{path} is not a Matter.js that the plugin can drive: {text}"),
            Err(failure) => failure.message,
        };
        Err(Failure::new(Reason::LoadFailed, message))
    }

    pub fn ask(&mut self, request: Request, payload: &[u8]) -> Result<&[u32]> {
        match self.exchange(request, payload)? {
            Reply::Done => Ok(&self.reply),
            _ => Err(Failure::new(Reason::Crashed, format!("JavaScript threw {}", self.reply_text()))),
        }
    }

    fn exchange(&mut self, request: Request, payload: &[u8]) -> Result<Reply> {
        let count =
            u32::try_from(payload.len()).or(Err("the batch is over 4 GiB, too much to send to Node"))?;
        let reply = self.send(&[request as u32, count], payload).and_then(|()| self.receive());
        reply.map_err(|_| self.exit_failure())?.ok_or_else(bad_reply)
    }

    fn send(&mut self, header: &[u32], payload: &[u8]) -> io::Result<()> {
        let pipe = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(&[cast_slice(header), payload].concat())
    }

    /// Nothing, if what comes is not a frame.
    fn receive(&mut self) -> io::Result<Option<Reply>> {
        let pipe = self.child.stdout.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut header = [0u32; 2];
        pipe.read_exact(cast_slice_mut(&mut header))?;
        let [kind, count] = header.map(|word| word as usize);
        let reply = [Reply::Done, Reply::Threw, Reply::ScriptThrew, Reply::NoMatter].get(kind).copied();
        if reply.is_none() || count > LONGEST_REPLY {
            return Ok(None);
        }
        self.reply.resize(count.div_ceil(4), 0);
        self.reply_bytes = count;
        pipe.read_exact(&mut cast_slice_mut(&mut self.reply)[..count])?;
        Ok(reply)
    }

    fn reply_text(&self) -> String {
        String::from_utf8_lossy(&cast_slice(&self.reply)[..self.reply_bytes]).into_owned()
    }

    fn exit_failure(&mut self) -> Failure {
        let status = self.end().map_or_else(|error| error.to_string(), |status| status.to_string());
        let error_summary = self.log.as_ref().map(program::error_summary).unwrap_or_default();
        Failure::new(Reason::Crashed, format!("Node ended without an answer ({status}){error_summary}"))
    }

    /// Closing its input is what tells Node to tear down and exit, so it does so too if this process dies.
    fn end(&mut self) -> io::Result<ExitStatus> {
        self.child.stdin = None;
        let deadline = Instant::now() + GRACE;
        while self.child.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // It fails only if the process is gone already.
        let _ = self.end();
    }
}
