//! Replacing a file.

use std::fs;

use phalanx::formats::{check_replaceable, replace_file};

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

#[test]
fn a_check_finds_a_missing_folder_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    assert!(check_replaceable(folder.path().join("gone/a")).is_err());
    check_replaceable(folder.path().join("a")).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn an_access_control_list_is_kept_and_none_is_gained() {
    const ACL: &str = "system.posix_acl_access";
    // The owner and user 1234 may read and write, and the group may not.
    let entries = [(1, 6, !0), (2, 6, 1234), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let words = entries.into_iter().flat_map(|(tag, rights, id)| [tag | rights << 16, id]);
    let list: Vec<u8> = [2_u32].into_iter().chain(words).flat_map(u32::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let [shared, plain] = ["shared", "plain"].map(|name| folder.path().join(name));
    fs::write(&shared, "old").and_then(|()| fs::write(&plain, "old")).unwrap();
    if let Err(error) = xattr::set(&shared, ACL, &list) {
        return assert_eq!(error.kind(), std::io::ErrorKind::Unsupported);
    }
    replace_file(&shared, "new").unwrap();
    assert_eq!(xattr::get(&shared, ACL).unwrap().as_ref(), Some(&list));

    xattr::set(folder.path(), "system.posix_acl_default", &list).unwrap();
    replace_file(&plain, "new").unwrap();
    assert_eq!(xattr::get(&plain, ACL).unwrap(), None);
}
