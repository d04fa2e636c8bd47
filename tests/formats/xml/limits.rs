//! Sizes at and past the limits.

use phalanx::behavior::{MAX_DEPTH, MAX_NODES, TreeSet};
use phalanx::formats::{Document, TreeFiles};

use crate::xml::{file, load};

fn tree(nodes: &str) -> Result<usize, String> {
    let xml = format!("<root><BehaviorTree ID='T'>{nodes}</BehaviorTree></root>");
    let set: TreeSet = xml.parse().map_err(|error| format!("{error}"))?;
    Ok(set.trees().next().unwrap().1.as_ref().descendants().len())
}

#[test]
fn depth_is_limited() {
    let nested =
        |depth| tree(&format!("{}<A/>{}", "<I>".repeat(depth - 1), "</I>".repeat(depth - 1)));
    assert_eq!(nested(MAX_DEPTH), Ok(MAX_DEPTH));
    assert!(nested(MAX_DEPTH + 1).unwrap_err().contains("deeper than the limit of 128 nodes"));
    assert!(nested(100_000).unwrap_err().contains("nested deeper than the limit of 256"));
}

#[test]
fn nodes_are_limited() {
    let wide = |nodes| tree(&format!("<S>{}</S>", "<A/>".repeat(nodes - 1)));
    assert_eq!(wide(MAX_NODES), Ok(MAX_NODES));
    assert!(wide(MAX_NODES + 1).unwrap_err().contains("has 65537 nodes, and the limit is 65536"));
}

#[test]
fn attributes_are_limited() {
    let node =
        |count| format!("<A {}/>", String::from_iter((0..count).map(|i| format!("a{i}='' "))));
    assert_eq!(tree(&node(Document::MAX_ATTRIBUTES)), Ok(1));
    let error = tree(&node(Document::MAX_ATTRIBUTES + 1)).unwrap_err();
    assert!(error.contains("more attributes than the limit of 1024"), "{error}");
}

#[test]
fn includes_are_counted_over_all_files() {
    let with = |includes: usize| {
        let (a, b) = (file("A", &["b"; 4096]), file("B", &vec!["c"; includes - 4096]));
        load(&[("a", &a), ("b", &b), ("c", &file("C", &[]))]).map(|files| files.documents().len())
    };
    assert_eq!(with(8192), Ok(3));
    assert!(with(8193).unwrap_err().to_string().contains("more includes than the limit of 8192"));
}

#[test]
fn a_large_file_or_a_folder_is_refused_unread() {
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(1 << 32).unwrap();
    assert!(TreeFiles::load(&large).unwrap_err().to_string().contains("limit of 8 MiB"));
    let error = Document::load(large.path().parent().unwrap()).unwrap_err();
    assert!(error.to_string().contains("not a regular file"));
}

#[test]
fn endless_includes_are_refused() {
    let endless = |padding: usize| {
        let (text, mut asked) = (file("T", &["deeper/a"]), 0);
        let error = TreeFiles::from_bytes("a", &text, |_| {
            asked += 1;
            Ok([text.as_bytes(), &vec![0; padding]].concat())
        });
        (error.unwrap_err().to_string(), asked)
    };
    let (error, asked) = endless(0);
    assert!(error.contains("more files are included than the limit of 1024") && asked == 1023);
    let (error, asked) = endless(TreeFiles::MAX_BYTES);
    assert!(error.contains("together the files pass the limit of 32 MiB") && asked == 1);
}

#[test]
fn indenting_cannot_outgrow_the_limit() {
    let xml = format!("{}{}{}", "<a>".repeat(250), "<b/>".repeat(20_000), "</a>".repeat(250));
    let error = Document::from_bytes("a.xml", xml).unwrap().indented().unwrap_err();
    assert!(error.to_string().contains("once indented, the file is larger"));
}
