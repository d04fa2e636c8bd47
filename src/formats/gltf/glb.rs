//! The binary container.

use super::span;
use crate::formats::LoadError;

const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// The JSON of a file and its binary chunk. A file that is no container is all JSON.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), LoadError> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let mut chunks = body(bytes).map_err(|error| error.at("GLB header"))?;
    let (kind, json) = take_chunk(&mut chunks).map_err(|error| error.at("GLB chunk 0"))?;
    if kind != b"JSON" {
        return Err(LoadError::malformed("the first chunk is not JSON").at("GLB chunk 0"));
    }
    if chunks.len() < CHUNK_HEADER {
        return Ok((json, None));
    }
    let (kind, binary) = take_chunk(&mut chunks).map_err(|error| error.at("GLB chunk 1"))?;
    Ok((json, (kind == b"BIN\0").then_some(binary)))
}

fn body(bytes: &[u8]) -> Result<&[u8], LoadError> {
    let header = &bytes[span(0, HEADER, bytes.len())?];
    let (version, length) = (word(&header[4..]), word(&header[8..]));
    if version != 2 {
        return Err(LoadError::unsupported(format!("it is version {version}, and only 2 is read")));
    }
    bytes.get(HEADER..length).ok_or_else(|| {
        LoadError::malformed(format!(
            "it declares {length} bytes, but the file has {}",
            bytes.len()
        ))
    })
}

/// The type and content of the first chunk.
fn take_chunk<'a>(chunks: &mut &'a [u8]) -> Result<(&'a [u8], &'a [u8]), LoadError> {
    let header = &chunks[span(0, CHUNK_HEADER, chunks.len())?];
    let content = &chunks[span(CHUNK_HEADER, word(header), chunks.len())?];
    *chunks = &chunks[CHUNK_HEADER + content.len()..];
    Ok((&header[4..], content))
}

fn word(bytes: &[u8]) -> usize {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize
}
