//! As much of HTTP/1.1 as a browser needs here, with a bound on every size and wait.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::Refusal;

/// Browsers send the cookies of every other port of this host.
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;
const MAX_BODY_BYTES: usize = 32 << 20;

/// For a head to arrive whole, or a body, or for the client to take more of a response.
const PATIENCE: Duration = Duration::from_secs(30);

const GUARDS: &str = "\
    Content-Security-Policy: default-src 'self'; img-src 'self' data:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: no-referrer\r\n\
    Cache-Control: no-store\r\n";

pub struct Head {
    pub method: String,
    pub target: String,
    pub host: Option<String>,
    pub origin: Option<String>,
    /// Whether the client wants no further request on this connection.
    pub closes: bool,
    body_bytes: usize,
    awaits_leave: bool,
}

impl Head {
    fn of(request: &httparse::Request<'_, '_>) -> Result<Self, Refusal> {
        let header = |name: &str| {
            let mut all =
                request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
            match (all.next(), all.next()) {
                (_, Some(_)) => Err(Refusal::bad_request(format_args!("{name} is given twice"))),
                (one, _) => {
                    Ok(one.map(|one| String::from_utf8_lossy(one.value).to_ascii_lowercase()))
                }
            }
        };
        if header("Transfer-Encoding")?.is_some() {
            return Err(Refusal::new(411, "a body needs a Content-Length"));
        }
        let length = header("Content-Length")?.unwrap_or_else(|| "0".to_owned());
        if length.is_empty() || !length.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Refusal::bad_request("Content-Length is not a number"));
        }
        let Some(body_bytes) = length.parse().ok().filter(|&bytes| bytes <= MAX_BODY_BYTES) else {
            let limit = MAX_BODY_BYTES >> 20;
            return Err(Refusal::new(
                413,
                format_args!("the request is larger than the limit of {limit} MiB"),
            ));
        };
        Ok(Self {
            method: request.method.unwrap_or_default().to_owned(),
            target: request.path.unwrap_or_default().to_owned(),
            host: header("Host")?,
            origin: header("Origin")?,
            closes: request.version == Some(0)
                || header("Connection")?.is_some_and(|value| value.contains("close")),
            body_bytes,
            awaits_leave: header("Expect")?.is_some(),
        })
    }
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Cow<'static, [u8]>,
    pub location: Option<String>,
}

impl Response {
    pub fn json(body: Vec<u8>) -> Self {
        Self { status: 200, content_type: "application/json", body: body.into(), location: None }
    }

    pub fn redirect(to: String) -> Self {
        Self { status: 303, location: Some(to), ..Self::json(b"{}".to_vec()) }
    }
}

impl From<Refusal> for Response {
    fn from(Refusal { status, message }: Refusal) -> Self {
        Self { status, ..Self::json(serde_json::json!({ "error": message }).to_string().into()) }
    }
}

/// One connection. An `io::Error` means that it is over.
pub struct Wire<'a> {
    stream: &'a TcpStream,
    /// Received, and not yet used.
    buffer: Vec<u8>,
}

impl<'a> Wire<'a> {
    pub fn new(stream: &'a TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self { stream, buffer: Vec::new() })
    }

    pub fn read_head(&mut self) -> io::Result<Result<Head, Refusal>> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&self.buffer[..self.buffer.len().min(MAX_HEAD_BYTES)]) {
                Ok(httparse::Status::Complete(length)) => {
                    let head = Head::of(&request);
                    self.buffer.drain(..length);
                    return Ok(head);
                }
                Ok(_) if self.buffer.len() < MAX_HEAD_BYTES => self.receive(deadline)?,
                Ok(_) | Err(httparse::Error::TooManyHeaders) => {
                    return Ok(Err(Refusal::new(431, "the headers are too large")));
                }
                Err(cause) => return Ok(Err(Refusal::bad_request(cause))),
            }
        }
    }

    pub fn read_body(&mut self, head: &Head) -> io::Result<Vec<u8>> {
        if head.awaits_leave {
            self.stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let deadline = Instant::now() + PATIENCE;
        while self.buffer.len() < head.body_bytes {
            self.receive(deadline)?;
        }
        let next = self.buffer.split_off(head.body_bytes);
        Ok(std::mem::replace(&mut self.buffer, next))
    }

    pub fn write(&mut self, response: &Response, with_body: bool, closes: bool) -> io::Result<()> {
        let Response { status, content_type, body, location } = response;
        let reason = if *status < 400 { "OK" } else { "Refused" };
        let location = location.as_ref().map_or(String::new(), |to| format!("Location: {to}\r\n"));
        let connection = if closes { "close" } else { "keep-alive" };
        let head = format!(
            "HTTP/1.1 {status} {reason}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\
             Connection: {connection}\r\n{location}{GUARDS}\r\n",
            body.len()
        );
        self.stream.write_all(&[head.as_bytes(), if with_body { body } else { &[] }].concat())
    }

    /// Closing with bytes unread would reset the connection, and the client might miss the
    /// refusal. So what still arrives is dropped for a moment.
    pub fn refuse_and_close(mut self, refusal: Refusal) -> io::Result<()> {
        self.write(&refusal.into(), true, true)?;
        self.stream.shutdown(Shutdown::Write)?;
        let deadline = Instant::now() + Duration::from_secs(2);
        while self.receive(deadline).is_ok() {
            self.buffer.clear();
        }
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> io::Result<()> {
        // A timeout of zero is an error, which is what a deadline that has passed should give.
        self.stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        let mut chunk = [0; 16 << 10];
        match self.stream.read(&mut chunk) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(length) => self.buffer.extend_from_slice(&chunk[..length]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
