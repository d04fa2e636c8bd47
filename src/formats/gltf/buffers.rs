//! Finding the bytes of buffers.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::document::{Buffer, Document};
use super::each;
use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::formats::model::External;
use crate::formats::{LoadError, file};

/// Every buffer, at its declared length. One that only stands in for compressed data is empty.
pub(super) fn load<'a>(
    document: &Document,
    binary_chunk: Option<&'a [u8]>,
    mut external: External<'_>,
    budget: &Budget,
) -> Result<Vec<Cow<'a, [u8]>>, LoadError> {
    let has_compression = document.buffer_views.iter().any(|view| view.compressed().is_some());
    each("buffers", &document.buffers, |index, buffer| {
        let length = buffer.byte_length.0;
        match (buffer.uri.as_deref().filter(|uri| !uri.is_empty()), binary_chunk) {
            _ if is_fallback(buffer) => Ok(Cow::default()),
            (Some(uri), _) => match DataUrl::process(uri) {
                Ok(data) => cut(decode(&data)?.into(), length),
                Err(_) => fetch(uri, length, &mut external, budget)
                    .and_then(|bytes| cut(bytes.into(), length))
                    .map_err(|error| error.at(quoted(uri))),
            },
            (None, Some(chunk)) if index == 0 => cut(chunk.into(), length),
            (None, _) if has_compression || length == 0 => Ok(Cow::default()),
            (None, _) => Err(LoadError::malformed("it has neither a `uri` nor a binary chunk")),
        }
    })
}

fn is_fallback(buffer: &Buffer) -> bool {
    let meshopt = buffer.extensions.as_ref().and_then(|extensions| extensions.meshopt.as_ref());
    meshopt.is_some_and(|meshopt| meshopt.fallback)
}

fn decode(data: &DataUrl) -> Result<Vec<u8>, LoadError> {
    let decoded = data.decode_to_vec().map(|(bytes, _fragment)| bytes);
    decoded.map_err(|error| LoadError::malformed(format!("its data URI is not base64: {error}")))
}

fn cut(bytes: Cow<'_, [u8]>, length: usize) -> Result<Cow<'_, [u8]>, LoadError> {
    if bytes.len() < length {
        let cause = format!("it declares {length} bytes, but has only {}", bytes.len());
        return Err(LoadError::malformed(cause));
    }
    Ok(match bytes {
        Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[..length]),
        Cow::Owned(mut bytes) => {
            bytes.truncate(length);
            Cow::Owned(bytes)
        }
    })
}

fn fetch(
    uri: &str,
    length: usize,
    external: &mut External<'_>,
    budget: &Budget,
) -> Result<Vec<u8>, LoadError> {
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(Cow::Borrowed(uri));
    match external {
        External::Host(supply) => {
            let bytes = supply(&decoded).map_err(LoadError::io)?;
            budget.admit(bytes.len())?;
            Ok(bytes)
        }
        External::Beside(model, allowed) => {
            let real = fs::canonicalize(model).map_err(LoadError::io)?;
            let own = real.parent().unwrap_or(&real);
            let allowed = allowed.map(fs::canonicalize).transpose();
            let allowed = allowed.map_err(|error| LoadError::io(error).at("the allowed folder"))?;
            let locate = |uri| locate(own, allowed.as_deref(), &relative_path(uri)?);
            // Some writers do not encode a `%` in a file's name.
            let path = locate(&decoded).or_else(|error| locate(uri).map_err(|_| error))?;
            file::read(&path, length, budget)
        }
    }
}

/// The real path of a file below the model's `own` folder or the `allowed` one, which are real too.
fn locate(own: &Path, allowed: Option<&Path>, relative: &str) -> Result<PathBuf, LoadError> {
    let confined = |path: PathBuf| {
        if [own].into_iter().chain(allowed).any(|folder| path.starts_with(folder)) {
            return Ok(path);
        }
        Err(LoadError::unsupported(
            "it lies outside the model's folder; name a wider one with \
             `LoadOptions::with_allowed_folder`, or `--allow-folder` on the command line",
        ))
    };
    // First by the text alone, so that an error does not tell which files there are outside.
    let mut path = own.to_owned();
    for part in Path::new(relative).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            _ => path.push(part),
        }
    }
    confined(fs::canonicalize(confined(path)?).map_err(LoadError::io)?)
}

/// Has the same rules on every platform, so a colon is a scheme or a drive.
fn relative_path(uri: &str) -> Result<String, LoadError> {
    let path = uri.replace('\\', "/");
    if path.split('/').next().is_some_and(|first| first.is_empty() || first.contains(':')) {
        return Err(LoadError::unsupported("only relative paths and data URIs are followed"));
    }
    Ok(path)
}
