//! The page's server: HTTP on loopback, with a thread for each connection.

mod assets;
mod browser;
mod http;
mod json;
mod site;

use std::fmt::{self, Display};
use std::io;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::workspace::Workspace;
use super::{InspectorError, InspectorOptions};
use crate::StateHasher;
use site::Site;

pub(super) use json::{from_json, to_json};

/// Beyond this, a new connection takes the place of an old one.
const MAX_CONNECTIONS: usize = 64;

/// Enough for the deepest elements, trees and scripts, also without optimisation.
const STACK_BYTES: usize = 16 << 20;

/// Answers a call, given its name and its body.
pub(super) type Calls = Box<dyn Fn(&str, &[u8]) -> Result<Vec<u8>, Refusal> + Send + Sync>;

/// Why a request is not followed.
#[derive(Debug)]
pub(super) struct Refusal {
    status: u16,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(400, message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(404, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(409, message)
    }
}

/// Dropping it closes the port and every connection, and waits for calls that have begun.
pub(super) struct Server {
    url: String,
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
    watcher: Option<JoinHandle<()>>,
}

impl Server {
    /// Each workspace is a kind, with its name. A world runs if there are `other` calls.
    pub fn start(
        options: &InspectorOptions,
        workspaces: Vec<(String, Workspace)>,
        other: Option<Calls>,
    ) -> Result<Self, InspectorError> {
        let start = || {
            let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
            let listener = match options.port {
                0 => bind(usual_port(&workspaces[0].1)).or_else(|_| bind(0))?,
                port => bind(port)?,
            };
            let (address, is_live) = (listener.local_addr()?, other.is_some());
            let site = Arc::new(Site::new(address.port(), workspaces, other)?);
            let stopped = Arc::new(AtomicBool::new(false));
            let mut server =
                Self { url: site.url(), address, stopped, listener: None, watcher: None };
            if is_live {
                let (site, flag) = (site.clone(), server.stopped.clone());
                let thread = thread::Builder::new().name("phalanx watcher".to_owned());
                server.watcher =
                    Some(thread.stack_size(STACK_BYTES).spawn(move || watch(&site, &flag))?);
            }
            if options.browser {
                site.open_in_browser();
            }
            let flag = server.stopped.clone();
            let thread = thread::Builder::new().name("phalanx listener".to_owned());
            server.listener = Some(thread.spawn(move || listen(listener, site, &flag))?);
            Ok(server)
        };
        start().map_err(|cause| InspectorError::Serve { port: options.port, cause })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        if let Some(watcher) = self.watcher.take() {
            watcher.thread().unpark();
            let _ = watcher.join();
        }
        // Only a connection wakes the listener.
        if TcpStream::connect_timeout(&self.address, Duration::from_secs(2)).is_ok() {
            let _ = self.listener.take().map(JoinHandle::join);
        }
    }
}

/// Leaves out the token.
impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

/// A port that follows from the files, below those that systems hand out. A browser keeps unsaved
/// edits by port, so a later run finds them there.
fn usual_port(workspace: &Workspace) -> u16 {
    20_000 + (StateHasher::new().bytes(workspace.identity.as_bytes()).finish() % 10_000) as u16
}

fn watch(site: &Site, stopped: &AtomicBool) {
    while !stopped.load(Ordering::SeqCst) {
        site.follow_disk();
        thread::park_timeout(Duration::from_millis(250));
    }
}

fn listen(listener: TcpListener, site: Arc<Site>, stopped: &AtomicBool) {
    let mut connections = Vec::<Connection>::new();
    for stream in listener.incoming() {
        if stopped.load(Ordering::SeqCst) {
            break;
        }
        connections.retain(|connection| !connection.thread.is_finished());
        if connections.len() == MAX_CONNECTIONS {
            // So those without the token cannot shut out the page.
            let stranger = connections.iter().position(|old| !old.admitted.load(Ordering::SeqCst));
            connections.remove(stranger.unwrap_or(0)).close();
        }
        match stream.and_then(|stream| Connection::start(stream, site.clone())) {
            Ok(connection) => connections.push(connection),
            // The process is out of descriptors or threads, perhaps not for long.
            Err(_) => thread::sleep(Duration::from_millis(50)),
        }
    }
    drop(listener);
    connections.into_iter().for_each(Connection::close);
}

struct Connection {
    stream: std::sync::Weak<TcpStream>,
    /// Whether it has shown the token.
    admitted: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Connection {
    fn start(stream: TcpStream, site: Arc<Site>) -> io::Result<Self> {
        let (own, admitted) = (Arc::new(stream), Arc::new(AtomicBool::new(false)));
        let (stream, flag) = (Arc::downgrade(&own), admitted.clone());
        let thread = thread::Builder::new().name("phalanx page".to_owned()).stack_size(STACK_BYTES);
        let thread = thread.spawn(move || _ = serve(&own, &site, &flag))?;
        Ok(Self { stream, admitted, thread })
    }

    fn close(self) {
        let _ = self.stream.upgrade().map(|stream| stream.shutdown(Shutdown::Both));
        let _ = self.thread.join();
    }
}

/// Answers requests until the connection ends, or one is refused before its body is read.
fn serve(stream: &TcpStream, site: &Site, admitted: &AtomicBool) -> io::Result<()> {
    let mut wire = http::Wire::new(stream)?;
    loop {
        let request = wire.read_head()?.and_then(|head| Ok((site.admit(&head)?, head)));
        let (admission, head) = match request {
            Ok(request) => request,
            Err(refusal) => return wire.refuse_and_close(refusal),
        };
        admitted.store(true, Ordering::SeqCst);
        let body = wire.read_body(&head)?;
        let response = site.answer(&head.method, &admission, &body).unwrap_or_else(Into::into);
        wire.write(&response, head.method != "HEAD", head.closes)?;
        if head.closes {
            return Ok(());
        }
    }
}
