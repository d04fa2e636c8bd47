//! Includes, projects and watching.

use std::fs;
use std::path::Path;

use phalanx::formats::{TreeFiles, TreeWatcher};

use crate::xml::{file, ids, load};

fn write(folder: impl AsRef<Path>, name: &str, text: &str) {
    let path = folder.as_ref().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn each_file_loads_once_after_those_that_it_includes() {
    let texts = [
        ("a.xml", file("A", &["sub/b.xml", "./sub\\c.xml"])),
        ("sub/b.xml", file("B", &["../d.xml", "c.xml"])),
        ("sub/c.xml", file("C", &["./../sub/../d.xml"])),
        ("d.xml", file("D", &[])),
    ];
    let files = load(&texts.each_ref().map(|(name, text)| (*name, text.as_str()))).unwrap();
    assert_eq!(ids(&files), ["D", "C", "B", "A"]);
    assert_eq!(
        files.graph().dependents(Path::new("sub/c.xml")),
        ["sub/b.xml", "a.xml"].map(Path::new)
    );

    let folder = tempfile::tempdir().unwrap();
    texts.iter().for_each(|(name, text)| write(&folder, name, text));
    let files = TreeFiles::load(folder.path().join("a.xml")).unwrap();
    assert_eq!(ids(&files), ["D", "C", "B", "A"]);
    assert_eq!(Path::new(files.documents()[0].name()), folder.path().join("d.xml"));
}

#[test]
fn a_cycle_lists_its_members() {
    let [a, b, c] = [file("A", &["b"]), file("B", &["c"]), file("C", &["b"])];
    let error = load(&[("a", &a), ("b", &b), ("c", &c)]).unwrap_err();
    assert_eq!(error.to_string(), "c:2: error: the includes form a cycle: b -> c -> b");
}

#[cfg(unix)]
#[test]
fn a_link_is_the_same_file() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "a.xml", &file("A", &["b.xml", "here/here/b.xml"]));
    write(&folder, "b.xml", &file("B", &[]));
    std::os::unix::fs::symlink(".", folder.path().join("here")).unwrap();
    assert_eq!(ids(&TreeFiles::load(folder.path().join("a.xml")).unwrap()), ["B", "A"]);
}

#[test]
fn an_include_may_start_from_the_first_file_or_a_ros_package() {
    let folder = tempfile::tempdir().unwrap();
    let in_package = "<root><include ros_pkg='phalanx_parts' path='trees/d.xml'/></root>";
    write(&folder, "robot/a.xml", &file("A", &["sub/b.xml"]));
    write(&folder, "robot/sub/b.xml", &file("B", &["sub/c.xml"]));
    write(&folder, "robot/sub/c.xml", in_package);
    let error = TreeFiles::load(folder.path().join("robot/a.xml")).unwrap_err();
    assert!(error.to_string().contains("c.xml:1: error: cannot include `trees/d.xml`: its ROS"));
    write(&folder, "phalanx_parts/trees/d.xml", &file("D", &[]));
    assert_eq!(ids(&TreeFiles::load(folder.path().join("robot/a.xml")).unwrap()), ["D", "B", "A"]);

    let hosted = [("c.xml", in_package), ("package://phalanx_parts/trees/d.xml", &file("D", &[]))];
    assert_eq!(ids(&load(&hosted).unwrap()), ["D"]);
}

#[test]
fn a_project_merges_models_and_takes_its_files_main_tree() {
    let model =
        |ports| format!("<TreeNodesModel><Action ID='Go'>{ports}</Action></TreeNodesModel>");
    let project = model("<input_port name='to' default='new'/>");
    let project = format!("<root BTCPP_format='4'><include path='a.xml'/>{project}</root>");
    let own = model("<input_port name='to' default='old'/><inout_port name='n'/>");
    let own = format!(
        "<root main_tree_to_execute='A'><BehaviorTree ID='A'><Go/></BehaviorTree>{own}</root>"
    );
    let set = load(&[("p.btproj", &project), ("a.xml", &own)]).unwrap().into_trees();
    assert_eq!(set.main(), Some("A"));
    let [go] = set.models() else { panic!("{:?}", set.models()) };
    let ports: Vec<_> =
        go.ports.iter().map(|port| (&*port.name, port.default.as_deref())).collect();
    assert_eq!(ports, [("to", Some("new")), ("n", None)]);
    assert_eq!(
        load(&[("b.xml", &file("B", &["a.xml"])), ("a.xml", &own)]).unwrap().trees().main(),
        None
    );
}

#[test]
fn a_watcher_reports_each_change_once_and_recovers_from_errors() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "a.xml", &file("A", &["b.xml"]));
    write(&folder, "b.xml", &file("B", &[]));
    let mut watcher = TreeWatcher::new(folder.path().join("a.xml"));
    assert_eq!(ids(&watcher.load().unwrap()), ["B", "A"]);
    let mut after = |name, text: &str| {
        write(&folder, name, text);
        let loaded = watcher.poll();
        assert!(watcher.poll().is_none());
        loaded.map(|loaded| loaded.map(|files| ids(&files).concat()).ok())
    };
    assert_eq!(after("b.xml", &file("B", &[])), None);
    assert_eq!(after("b.xml", &file("X", &[])), Some(Some("XA".into())));
    assert_eq!(after("b.xml", "<root"), Some(None));
    assert_eq!(after("b.xml", &file("B", &["c.xml"])), Some(None));
    assert_eq!(after("c.xml", &file("C", &[])), Some(Some("CBA".into())));
    assert_eq!(after("a.xml", &file("A", &[])), Some(Some("A".into())));
    assert_eq!(after("c.xml", "no longer included"), None);
}

#[cfg(unix)]
#[test]
fn a_link_finds_its_includes_beside_its_target() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "real/main.xml", &file("Main", &["part.xml", "old.xml"]));
    write(&folder, "real/part.xml", &file("BesideTarget", &[]));
    write(&folder, "part.xml", &file("BesideLink", &[]));
    write(&folder, "old.xml", &file("OnlyBesideLink", &[]));
    std::os::unix::fs::symlink("real/main.xml", folder.path().join("link.xml")).unwrap();
    let files = TreeFiles::load(folder.path().join("link.xml")).unwrap();
    assert_eq!(ids(&files), ["BesideTarget", "OnlyBesideLink", "Main"]);
}
