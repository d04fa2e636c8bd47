//! A small FBX file, as text and as binary.

#![allow(dead_code, reason = "each test crate uses a part")]

/// Centimetres with Y up. In the second from 1 to 2 the take `wave` turns the elbow, which is at
/// (0, 100, 0), by 90 degrees about Z, and takes the shape `bulge` through its in-between.
///
/// The sleeve is a square of two materials. Its last point has no weight.
pub const ARM: &str = include_str!("../../../fuzz/seeds/fbx/arm.fbx");

pub struct Fbx(pub String);

pub fn arm() -> Fbx {
    Fbx(ARM.to_owned())
}

impl Fbx {
    pub fn with(self, from: &str, to: &str) -> Self {
        assert!(self.0.contains(from), "{from}");
        Self(self.0.replace(from, to))
    }

    /// The same as version 7400 stores it. The text has a record on each line, and arrays on one.
    pub fn binary(&self) -> Vec<u8> {
        const END: [u8; 13] = [0; 13];
        let mut bytes = b"Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0".to_vec();
        let mut open = Vec::new();
        let close = |bytes: &mut Vec<u8>, start: usize| {
            let end = bytes.len() as u32;
            bytes[start..start + 4].copy_from_slice(&end.to_le_bytes());
        };
        for line in
            self.0.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(';'))
        {
            let Some((name, rest)) = line.split_once(':') else {
                bytes.extend(END);
                close(&mut bytes, open.pop().unwrap());
                continue;
            };
            let (start, values) = (bytes.len(), properties(name, rest.trim_end_matches('{')));
            let header = [0, values.len() as u32, values.concat().len() as u32];
            bytes.extend(header.map(u32::to_le_bytes).concat());
            bytes.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
            if rest.ends_with('{') { open.push(start) } else { close(&mut bytes, start) }
        }
        [bytes, END.into()].concat()
    }
}

fn properties(name: &str, text: &str) -> Vec<Vec<u8>> {
    let word = |count: usize| (count as u32).to_le_bytes();
    if let Some((_, items)) = text.split_once("a:") {
        let items =
            items.trim_end_matches('}').split(',').map(|it| it.trim().parse::<f64>().unwrap());
        let (code, data): (u8, Vec<u8>) = match name {
            "KeyTime" => (b'l', items.clone().flat_map(|it| (it as i64).to_le_bytes()).collect()),
            _ => (b'd', items.clone().flat_map(f64::to_le_bytes).collect()),
        };
        return vec![
            [&[code][..], &word(items.count()), &word(0), &word(data.len()), &data].concat(),
        ];
    }
    let value = |item: &str| match (item.strip_prefix('"'), item.parse::<i64>()) {
        (Some(text), _) => {
            let text = text.trim_end_matches('"');
            let text = text
                .split_once("::")
                .map_or(text.into(), |(class, own)| format!("{own}\0\x01{class}"));
            [&b"S"[..], &word(text.len()), text.as_bytes()].concat()
        }
        (None, Ok(integer)) => [&b"L"[..], &integer.to_le_bytes()].concat(),
        (None, Err(_)) => [&b"D"[..], &item.parse::<f64>().unwrap().to_le_bytes()].concat(),
    };
    text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(value).collect()
}
