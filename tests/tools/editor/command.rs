//! `phalanx edit`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::editor::client::{Client, element};

struct Running(Child);

impl Running {
    /// With the URL that it prints.
    fn start(command: &mut Command) -> (Self, String) {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        (Self(child), output.lines().next().unwrap().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn edit(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phalanx"));
    command.current_dir(folder).arg("edit").args(arguments);
    command
}

#[test]
fn a_new_file_gets_one_empty_tree_to_fill() {
    let folder = TempDir::new().unwrap();
    let (_running, url) = Running::start(&mut edit(&folder, &["new.xml", "--no-browser"]));
    let client = Client::of(&url);
    let mut draft = client.draft();
    element(&mut draft, 0, 1)["children"] =
        json!([{ "key": null, "tag": "AlwaysSuccess", "attributes": [], "children": [] }]);
    assert_eq!(client.call("save", &draft)["problems"], json!([]));
    let tree = "  <BehaviorTree ID=\"Main\">\n    <AlwaysSuccess/>\n  </BehaviorTree>\n</root>\n";
    assert!(fs::read_to_string(folder.path().join("new.xml")).unwrap().ends_with(tree));
}

#[test]
fn a_file_that_cannot_be_edited_is_an_error_and_stays() {
    let folder = TempDir::new().unwrap();
    let files = [
        ("cut.xml", "<root>\n<a>"),
        ("other.xml", "<html/>"),
        ("outer.xml", "<root><include path='cut.xml'/></root>"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for (name, cause) in [
        ("cut.xml", "cut.xml:2: error: `a` is never closed"),
        ("outer.xml", "cut.xml:2: error: `a` is never closed"),
        ("other.xml", "starts with `root`"),
        ("nowhere/new.xml", "cannot create it"),
        (".", "not a regular file"),
    ] {
        let output = edit(&folder, &[name, "--no-browser"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && output.stdout.is_empty() && said.contains(cause),
            "{said}"
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("cut.xml")).unwrap(), files[0].1);
}

#[test]
#[cfg(unix)]
fn the_browser_gets_a_link_that_works_once_in_place_of_the_token() {
    let folder = TempDir::new().unwrap();
    let browser = folder.path().join("browser");
    // Another process writes it: a script that this one had open could not be run while it forks.
    let script = r#"printf '#!/bin/sh\necho "$1" >a && mv a link' >browser && chmod +x browser"#;
    assert!(
        Command::new("sh").args(["-c", script]).current_dir(&folder).status().unwrap().success()
    );
    let (_running, url) = Running::start(edit(&folder, &["new.xml"]).env("BROWSER", browser));
    let pause = |_: &_| std::thread::sleep(std::time::Duration::from_millis(10));
    let mut tries = (0..3000).inspect(pause);
    let link = tries.find_map(|_| fs::read_to_string(folder.path().join("link")).ok()).unwrap();
    let client = Client::of(&url);
    assert!(!link.contains(&client.token));
    let (_, path) = link.trim().split_once(&client.host).unwrap();
    let follow = |path: &str| client.send(&format!("GET {path} HTTP/1.1\r\nHost: HOST"), "");
    follow("/once/0").assert_refused(403, "only once");
    assert!(follow(path).head.contains(&format!("Location: {url}\r\n")));
    follow(path).assert_refused(403, "only once");
}
