//! Buffer views, decompressed when first read.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::document::{Compressed, Document, View};
use super::json::Natural;
use super::{each, item, meshopt, span};
use crate::formats::LoadError;
use crate::formats::budget::Budget;

/// Every view, checked to lie within its buffer.
pub(super) struct Views<'a> {
    views: &'a [View],
    contents: Vec<Content<'a>>,
    budget: &'a Budget,
}

enum Content<'a> {
    Plain(&'a [u8]),
    Compressed(meshopt::Stream<'a>, OnceCell<Vec<u8>>),
}

impl View {
    pub fn compressed(&self) -> Option<&Compressed> {
        self.extensions.as_ref()?.meshopt.as_ref()
    }
}

impl<'a> Views<'a> {
    pub fn new(
        document: &'a Document,
        buffers: &'a [Cow<'a, [u8]>],
        budget: &'a Budget,
    ) -> Result<Self, LoadError> {
        let part = |Natural(index), Natural(offset), Natural(length)| {
            let buffer = item("buffers", buffers, index)?;
            let range = span(offset, length, buffer.len());
            Ok(&buffer[range.map_err(|error| error.at(format!("buffers[{index}]")))?])
        };
        let contents = each("bufferViews", &document.buffer_views, |_, view| {
            let plain = part(view.buffer, view.byte_offset, view.byte_length);
            match view.compressed() {
                Some(packed) if plain.is_err() => {
                    let bytes = part(packed.buffer, packed.byte_offset, packed.byte_length)?;
                    let stream = meshopt::Stream::new(packed, bytes, view.byte_length.0)?;
                    Ok(Content::Compressed(stream, OnceCell::new()))
                }
                _ => plain.map(Content::Plain),
            }
        })?;
        Ok(Self { views: &document.buffer_views, contents, budget })
    }

    /// What the file says of a view.
    pub fn describe(&self, index: usize) -> Result<&'a View, LoadError> {
        item("bufferViews", self.views, index)
    }

    /// The view's `byteLength` bytes.
    pub fn bytes(&self, index: usize) -> Result<&[u8], LoadError> {
        match item("bufferViews", &self.contents, index)? {
            Content::Plain(bytes) => Ok(bytes),
            Content::Compressed(stream, decoded) => {
                if let Some(bytes) = decoded.get() {
                    return Ok(bytes);
                }
                let bytes = stream.decode(self.budget);
                let bytes = bytes.map_err(|error| error.at(format!("bufferViews[{index}]")))?;
                Ok(decoded.get_or_init(|| bytes))
            }
        }
    }
}
