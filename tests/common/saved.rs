//! Text files as editors and other systems save them.

/// Ways to save a text. The first is clean.
pub fn forms() -> [fn(&str) -> Vec<u8>; 7] {
    [
        |text| text.into(),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace("  ", "\t").into(),
        |text| format!("\n\n{}", text.replace('\n', " \n\n")).into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| {
            let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        },
    ]
}

/// An empty folder with an awkward name.
pub fn folder() -> tempfile::TempDir {
    tempfile::TempDir::with_prefix("模型 #%20 é").unwrap()
}
