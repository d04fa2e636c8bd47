//! `phalanx edit`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::client::{Client, element};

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
fn the_browser_gets_a_private_file_in_place_of_the_token() {
    use std::os::unix::fs::PermissionsExt;
    let folder = TempDir::new().unwrap();
    let mut command = edit(&folder, &["new.xml"]);
    let (_running, url) =
        Running::start(command.env("BROWSER", "true").env("TMPDIR", folder.path()));
    let mut paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let launcher = paths.find(|path| path.extension().unwrap() == "html").unwrap();
    let client = Client::of(&url);
    assert!(!launcher.to_str().unwrap().contains(&client.token));
    assert_eq!(fs::metadata(&launcher).unwrap().permissions().mode() & 0o077, 0);
    assert!(fs::read_to_string(&launcher).unwrap().contains(&url));
    client.get("");
    assert!(!launcher.exists());
}
