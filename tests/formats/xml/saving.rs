//! What is saved reads back the same.

use phalanx::formats::Document;

fn read(bytes: &[u8]) -> Document {
    Document::from_bytes("a.xml", bytes).unwrap()
}

#[test]
fn text_that_its_encoding_would_not_give_back_is_written_as_utf8() {
    let declared = |rest: &str| format!(r#"<?xml version="1.0" encoding="UTF-8"?>{rest}"#);
    // Hong Kong's additions to Big5 can only be read.
    let big5 = read(b"<?xml version='1.0' encoding='Big5'?><a \x87\x40='1'><!--\x87\x40--></a>");
    assert_eq!(big5.to_bytes(), declared("<a 䏰='1'><!--䏰--></a>").as_bytes());

    let mut root = big5.outline();
    root.attributes.pop();
    assert_eq!(big5.edit(&root).unwrap(), declared("<a><!--䏰--></a>").as_bytes());
}
