//! Typed arrays in buffer views: strided, normalised, quantised or sparse.

use std::ops::Range;

use bytemuck::Pod;

use super::document::{Accessor, Document, Shape, Sparse};
use super::json::Natural;
use super::views::Views;
use super::{each, item, span};
use crate::formats::LoadError;
use crate::formats::budget::Budget;

/// Every accessor, checked to lie within its view.
pub(super) struct Accessors<'a> {
    accessors: &'a [Accessor],
    views: &'a Views<'a>,
    budget: &'a Budget,
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

/// Elements that are known to lie within a view.
struct Elements {
    view: usize,
    bytes: Range<usize>,
    stride: usize,
    size: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(
        document: &'a Document,
        views: &'a Views<'a>,
        budget: &'a Budget,
    ) -> Result<Self, LoadError> {
        let accessors = Self { accessors: &document.accessors, views, budget };
        each("accessors", &document.accessors, |_, accessor| accessors.dense(accessor).map(drop))?;
        Ok(accessors)
    }

    /// What the file says of an accessor.
    pub fn describe(&self, index: usize) -> Result<&'a Accessor, LoadError> {
        item("accessors", self.accessors, index)
    }

    /// The elements as `T`, which is the floats of one `shape`.
    pub fn floats<T: Pod>(&self, index: usize, shape: Shape) -> Result<Vec<T>, LoadError> {
        let accessor = self.describe(index)?;
        let convert = |component: Component, bytes: &[u8]| match accessor.normalized {
            true => component.normalized(bytes),
            false => component.number(bytes) as f32,
        };
        self.read(accessor, shape, convert).map_err(|e| e.at(format!("accessors[{index}]")))
    }

    /// The elements as `T`, which is the `u32`s of one `shape`.
    pub fn integers<T: Pod>(&self, index: usize, shape: Shape) -> Result<Vec<T>, LoadError> {
        self.read(self.describe(index)?, shape, Component::index)
            .map_err(|error| error.at(format!("accessors[{index}]")))
    }

    fn read<T: Pod, N: Pod>(
        &self,
        accessor: &Accessor,
        shape: Shape,
        convert: impl Fn(Component, &[u8]) -> N,
    ) -> Result<Vec<T>, LoadError> {
        if accessor.shape != shape {
            let [found, needed] = [accessor.shape, shape].map(|s| format!("{s:?}").to_uppercase());
            return Err(LoadError::malformed(format!("it is {found}, but {needed} is needed")));
        }
        let component = Component::new(accessor.component_type)?;
        let fill = |value: &mut T, element: &[u8]| {
            let numbers = bytemuck::cast_slice_mut(std::slice::from_mut(value));
            for (number, bytes) in numbers.iter_mut().zip(element.chunks(component.size())) {
                *number = convert(component, bytes);
            }
        };
        self.budget.spend::<T>(accessor.count.0)?;
        let mut values = vec![T::zeroed(); accessor.count.0];
        if let Some(dense) = self.dense(accessor)? {
            values.iter_mut().zip(self.iter(&dense)?).for_each(|(value, bytes)| fill(value, bytes));
        }
        if let Some(sparse) = &accessor.sparse {
            self.substitute(accessor, sparse, &mut values, fill).map_err(|e| e.at("sparse"))?;
        }
        Ok(values)
    }

    fn substitute<T>(
        &self,
        accessor: &Accessor,
        Sparse { count: Natural(count), indices, values: substitutes }: &Sparse,
        values: &mut [T],
        fill: impl Fn(&mut T, &[u8]),
    ) -> Result<(), LoadError> {
        let total = values.len();
        if *count > total {
            return Err(LoadError::malformed(format!("it replaces {count} of {total} elements")));
        }
        let packed = |Natural(view), offset, size| self.locate(view, offset, *count, size, size);
        let index_type = Component::new(indices.component_type)?;
        let indices = packed(indices.buffer_view, indices.byte_offset, index_type.size())?;
        let size = element_size(accessor)?;
        let substitutes = packed(substitutes.buffer_view, substitutes.byte_offset, size)?;
        for (index, substitute) in self.iter(&indices)?.zip(self.iter(&substitutes)?) {
            let index = index_type.index(index) as usize;
            let value = values.get_mut(index).ok_or_else(|| {
                LoadError::malformed(format!("it replaces element {index}, but there are {total}"))
            })?;
            fill(value, substitute);
        }
        Ok(())
    }

    /// The elements before sparse ones replace them. `None` means zeros.
    fn dense(&self, accessor: &Accessor) -> Result<Option<Elements>, LoadError> {
        let size = element_size(accessor)?;
        let Some(view) = accessor.buffer_view.0 else { return Ok(None) };
        // glTF 1 wrote 0 for tight packing, and so do some writers of glTF 2.
        let stride = self.views.describe(view)?.byte_stride.0.filter(|&stride| stride != 0);
        self.locate(view, accessor.byte_offset, accessor.count.0, size, stride.unwrap_or(size))
            .map(Some)
    }

    fn locate(
        &self,
        view: usize,
        Natural(offset): Natural,
        count: usize,
        size: usize,
        stride: usize,
    ) -> Result<Elements, LoadError> {
        let available = self.views.describe(view)?.byte_length.0;
        let bytes = if stride < size {
            Err(LoadError::malformed(format!("a stride of {stride} cannot hold {size} bytes")))
        } else {
            let last = count.checked_sub(1).map(|before| before.saturating_mul(stride));
            span(offset, last.map_or(0, |last| last.saturating_add(size)), available)
        };
        let bytes = bytes.map_err(|error| error.at(format!("bufferViews[{view}]")))?;
        Ok(Elements { view, bytes, stride, size })
    }

    fn iter(&self, elements: &Elements) -> Result<impl Iterator<Item = &[u8]>, LoadError> {
        let Elements { view, ref bytes, stride, size } = *elements;
        Ok(self.views.bytes(view)?[bytes.clone()].chunks(stride).map(move |chunk| &chunk[..size]))
    }
}

/// Leaves out the padding of small matrices, which are never read.
fn element_size(accessor: &Accessor) -> Result<usize, LoadError> {
    let components = match accessor.shape {
        Shape::Scalar => 1,
        Shape::Vec2 => 2,
        Shape::Vec3 => 3,
        Shape::Vec4 | Shape::Mat2 => 4,
        Shape::Mat3 => 9,
        Shape::Mat4 => 16,
    };
    Ok(components * Component::new(accessor.component_type)?.size())
}

impl Component {
    fn new(Natural(code): Natural) -> Result<Self, LoadError> {
        match code {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(LoadError::malformed(format!("{code} is not a componentType"))),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn number(self, b: &[u8]) -> f64 {
        match self {
            Self::I8 => i8::from_le_bytes([b[0]]).into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }

    /// An integer type's range, mapped to 0..=1 or -1..=1.
    fn normalized(self, bytes: &[u8]) -> f32 {
        let number = self.number(bytes) as f32;
        let most = match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => return number,
        };
        (number / most).max(-1.0)
    }

    /// Old writers store joints as floats. What is no index becomes one that nothing has.
    fn index(self, bytes: &[u8]) -> u32 {
        let number = self.number(bytes);
        if f64::from(number as u32) == number { number as u32 } else { u32::MAX }
    }
}
