//! An editor on files of a test's own, and a client that asks it as the page does.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::time::Duration;

use phalanx::inspector::{Editor, InspectorOptions};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(&self) -> Value {
        let mut reader = serde_json::Deserializer::from_slice(&self.body);
        reader.disable_recursion_limit();
        Value::deserialize(&mut reader).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, words: &str) {
        let error = self.json()["error"].to_string();
        assert!(self.status == status && error.contains(words), "{} {error}", self.status);
    }
}

pub struct Client {
    pub host: String,
    pub token: String,
}

impl Client {
    pub fn of(url: &str) -> Self {
        let (host, token) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { host: host.to_owned(), token: token.trim_end_matches('/').to_owned() }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    /// `HOST` and `TOKEN` in the head stand for the true ones.
    pub fn send(&self, head: &str, body: &str) -> Reply {
        let head = head.replace("HOST", &self.host).replace("TOKEN", &self.token);
        let mut stream = self.connect();
        stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{body}").as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body =
            bytes.split_off(bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET /TOKEN/{path} HTTP/1.1\r\nHost: HOST"), "")
    }

    pub fn post(&self, call: &str, body: impl ToString) -> Reply {
        let body = body.to_string();
        let headers =
            format!("Host: HOST\r\nOrigin: http://HOST\r\nContent-Length: {}", body.len());
        self.send(&format!("POST /TOKEN/api/{call} HTTP/1.1\r\n{headers}"), &body)
    }

    #[track_caller]
    pub fn call(&self, call: &str, body: &Value) -> Value {
        let reply = self.post(call, body);
        assert_eq!(reply.status, 200, "{}", reply.json());
        reply.json()
    }

    /// The files as they are opened.
    pub fn draft(&self) -> Value {
        json!({ "kind": 0, "files": self.call("open", &json!({ "kind": 0 }))["files"] })
    }
}

pub struct Project {
    pub client: Client,
    pub editor: Editor,
    folder: TempDir,
}

impl Project {
    /// Writes the files, and opens the first.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let editor = Editor::open(
            folder.path().join(files[0].0),
            &InspectorOptions::default().with_browser(false),
        )
        .unwrap();
        Self { client: Client::of(editor.url()), editor, folder }
    }

    pub fn of(xml: &str) -> Self {
        Self::new(&[("a.xml", xml)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.folder.path()).unwrap().count()
    }
}

/// The element at a place, depth first, in a file of a draft.
pub fn element(draft: &mut Value, file: usize, place: usize) -> &mut Value {
    let mut pending = vec![&mut draft["files"][file]["root"]];
    for _ in 0..place {
        let children = pending.pop().unwrap()["children"].as_array_mut().unwrap();
        pending.extend(children.iter_mut().rev());
    }
    pending.pop().unwrap()
}

pub fn set(element: &mut Value, name: &str, value: &str) {
    let attributes = element["attributes"].as_array_mut().unwrap();
    match attributes.iter_mut().find(|attribute| attribute[0] == name) {
        Some(attribute) => attribute[1] = value.into(),
        None => attributes.push(json!([name, value])),
    }
}
