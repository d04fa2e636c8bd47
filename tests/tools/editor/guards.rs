//! What the server refuses.

use std::io::{Read, Write};
use std::path::Path;
use std::{fs, thread};

use phalanx::inspector::{Editor, InspectorOptions};
use serde_json::json;

use crate::editor::client::{Project, element, set};

const TREE: &str =
    r#"<root BTCPP_format="4"><BehaviorTree ID="A"><AlwaysSuccess/></BehaviorTree></root>"#;

#[test]
fn only_the_token_from_our_host_and_origin_is_admitted() {
    let (project, other) = (Project::of(TREE), Project::of(TREE));
    let client = &project.client;
    assert!(client.host.starts_with("127.0.0.1:"));
    assert!(client.token.len() == 32 && client.token != other.client.token);
    let status = |target: &str, headers: &str| {
        client.send(&format!("POST {target} HTTP/1.1\r\nContent-Length: 2{headers}"), "{}").status
    };
    let local = client.host.replace("127.0.0.1", "localhost");
    for headers in ["\r\nHost: HOST", &format!("\r\nHost: {local}\r\nOrigin: http://{local}")] {
        assert_eq!(status("/TOKEN/api/open", headers), 200);
    }
    for token in ["", "TOKEN0", &client.token[..31], &other.client.token, "x/../TOKEN"] {
        assert_eq!(status(&format!("/{token}/api/open"), "\r\nHost: HOST"), 403, "{token}");
    }
    for headers in [
        "",
        "\r\nHost: example.test",
        "\r\nHost: 127.0.0.1",
        "\r\nHost: HOST.example.test",
        "\r\nHost: HOST\r\nOrigin: null",
        "\r\nHost: HOST\r\nOrigin: https://HOST",
        "\r\nHost: HOST\r\nOrigin: http://example.test",
        &format!("\r\nHost: HOST\r\nOrigin: http://{}", other.client.host),
    ] {
        assert_eq!(status("/TOKEN/api/open", headers), 403, "{headers}");
    }
    assert_eq!(status("/TOKEN/api/open", "\r\nHost: HOST\r\nHost: example.test"), 400);
    assert!(!format!("{:?}", project.editor).contains(&client.token));
}

#[test]
fn every_file_of_the_page_is_served_with_guards_and_no_other() {
    let project = Project::of(TREE);
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/inspector/web");
    let mut pending = vec![web.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let name = path.strip_prefix(&web).unwrap().to_str().unwrap().replace('\\', "/");
        let reply = project.client.get(&name);
        assert!(reply.body == fs::read(&path).unwrap(), "list {name} in server/assets.rs");
        for guard in ["default-src 'self'", "nosniff", "no-referrer", "no-store"] {
            assert!(reply.head.contains(guard), "{guard}");
        }
        assert!(!reply.head.contains("octet-stream"), "{name} has no type");
    }
    for path in ["a.xml", "../mod.rs", "%2e%2e/mod.rs", project.path("a.xml").to_str().unwrap()] {
        assert_eq!(project.client.get(path).status, 404, "{path}");
    }
    assert_eq!(project.client.get("api/save").status, 405);
    assert_eq!(project.client.post("command", "{}").status, 404);
}

#[test]
fn large_and_malformed_requests_are_refused() {
    let Project { client, .. } = &Project::of(TREE);
    let status = |headers: &str| {
        client.send(&format!("POST /TOKEN/api/open HTTP/1.1\r\nHost: HOST\r\n{headers}"), "").status
    };
    assert_eq!(status("Content-Length: 33554433"), 413);
    assert_eq!(status("Content-Length: 99999999999999999999999"), 413);
    assert_eq!(status("Content-Length: +0"), 400);
    assert_eq!(status("Transfer-Encoding: chunked"), 411);
    assert_eq!(status(&format!("Cookie: {}", "a".repeat(70_000))), 431);
    assert_eq!(status(&["A: b"; 200].join("\r\n")), 431);
    assert_eq!(client.send("\0 nonsense", "").status, 400);
    for body in ["", "{", "[]", r#"{"files":[]}"#, r#"{"files":3}"#, "{} {}"] {
        assert_eq!(client.post("save", body).status, 400, "{body}");
    }
    assert_eq!(client.post("open", r#"{"kind":1}"#).status, 404);
}

#[test]
fn the_deepest_file_works_and_anything_deeper_is_refused() {
    let test = || {
        let project = Project::of(&format!(
            "<root>{}<a b='1'/>{}</root>",
            "<a>".repeat(254),
            "</a>".repeat(254)
        ));
        let (client, mut draft) = (&project.client, project.client.draft());
        set(element(&mut draft, 0, 255), "b", &"[".repeat(1000));
        draft["files"] = client.call("save", &draft)["files"].take();
        assert!(project.read("a.xml").contains("<a b='[[["));
        element(&mut draft, 0, 255)["children"] =
            json!([{ "key": null, "tag": "a", "attributes": [], "children": [] }]);
        client.post("save", &draft).assert_refused(400, "deeper than the limit of 256");
        let endless = r#"{"key":null,"tag":"a","attributes":[],"children":["#.repeat(100_000);
        let endless = format!(r#"{{"files":[{{"id":0,"version":"","root":{endless}"#);
        client.post("check", endless).assert_refused(400, "deeper than the limit of 256");
        let error = &client.call("expression", &json!({ "code": "(".repeat(100_000) }))["error"];
        assert!(error["message"].as_str().unwrap().contains("256"), "{error}");
    };
    // The test's own JSON is what needs the room.
    thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_new_include_is_neither_read_nor_written() {
    let main = r#"<root BTCPP_format="4"><include path="b.xml"/></root>"#;
    let secret = TREE.replace("AlwaysSuccess", "Secret");
    let project = Project::new(&[("a.xml", main), ("b.xml", TREE), ("secret.xml", &secret)]);
    let mut draft = project.client.draft();
    set(element(&mut draft, 0, 1), "path", "secret.xml");
    draft["files"][1]["name"] = "secret.xml".into();
    set(element(&mut draft, 1, 2), "name", "changed");
    let saved = project.client.call("save", &draft);
    assert!(saved["problems"][0]["message"].as_str().unwrap().starts_with("cannot include"));
    assert!(!format!("{saved}{}", project.client.call("open", &json!({}))).contains("Secret"));
    let mut third = draft["files"][1].clone();
    third["id"] = 2.into();
    draft["files"].as_array_mut().unwrap().push(third);
    project.client.post("save", &draft).assert_refused(400, "each opened file once");
    assert_eq!(project.read("secret.xml"), secret);
    assert!(project.read("b.xml").contains("changed"));
}

#[test]
fn idle_strangers_do_not_shut_out_the_page() {
    let Project { client, .. } = &Project::of(TREE);
    let request =
        format!("HEAD /{}/protocol.js HTTP/1.1\r\nHost: {}\r\n\r\n", client.token, client.host);
    let mut page = client.connect();
    let mut ask = || {
        page.write_all(request.as_bytes()).unwrap();
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            let mut byte = [0];
            page.read_exact(&mut byte).unwrap();
            head.extend(byte);
        }
        assert!(head.starts_with(b"HTTP/1.1 200"));
    };
    ask();
    let mut idle: Vec<_> = (0..80).map(|_| client.connect()).collect();
    assert_eq!(client.get("protocol.js").status, 200);
    assert_eq!(idle[0].read(&mut [0]).unwrap(), 0, "the oldest has made room");
    ask();
}

#[test]
fn dropping_the_editor_closes_its_connections_and_frees_its_port() {
    let project = Project::of(TREE);
    let (path, mut waiting) = (project.path("a.xml"), project.client.connect());
    let options = InspectorOptions::default()
        .with_browser(false)
        .with_port(waiting.peer_addr().unwrap().port());
    assert_eq!(project.client.get("protocol.js").status, 200);
    assert!(Editor::open(&path, &options).unwrap_err().to_string().starts_with("cannot serve"));
    drop(project.editor);
    assert_eq!(waiting.read(&mut [0]).unwrap(), 0);
    Editor::open(&path, &options).unwrap();
}
