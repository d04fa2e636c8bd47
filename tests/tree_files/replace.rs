//! Replacing a file.

use std::fs;

use phalanx::formats::replace_file;

#[test]
fn a_file_is_created_and_replaced_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    for text in ["the first", "next"] {
        replace_file(&path, text).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(replace_file(&folder, "x").is_err());
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept_and_a_reader_keeps_the_old_bytes() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, link, circle] = ["real", "link", "circle"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    replace_file(&link, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let reader = fs::File::open(&real).unwrap();
    replace_file(&link, "new").unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    assert_eq!(replace_file(&link, "newer").unwrap_err().to_string(), "it is read-only");
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    symlink("circle", &circle).unwrap();
    assert!(replace_file(&circle, "x").is_err());
}
