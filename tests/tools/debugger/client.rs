//! Calls to an inspector's server, as its page makes them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

/// Makes a call from another thread, and meanwhile lets the host `sync`. Returns its status and answer.
pub fn call(url: &str, name: &str, body: &Value, mut sync: impl FnMut()) -> (u16, Value) {
    std::thread::scope(|scope| {
        let page = scope.spawn(|| post(url, name, &body.to_string()));
        while !page.is_finished() {
            sync();
            std::thread::sleep(Duration::from_micros(500));
        }
        page.join().unwrap()
    })
}

fn post(url: &str, name: &str, body: &str) -> (u16, Value) {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let request = format!(
        "POST /{path}api/{name} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
}
