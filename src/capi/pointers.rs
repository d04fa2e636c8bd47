//! Reading and writing the caller's memory. Each pointer must be null or valid for its size.

use std::ffi::CStr;
use std::{ptr, slice};

use super::*;

/// No struct will grow beyond this, so a greater size is one that was never set.
const LARGEST_STRUCT: usize = 4096;

#[inline]
pub(super) fn check_pointer<T>(pointer: *const T, name: &str) -> Result {
    if pointer.is_null() || !pointer.is_aligned() {
        let fault = if pointer.is_null() { "null" } else { "misaligned" };
        return Err(Error::new(PHX_BAD_POINTER, format_args!("{name} is {fault}")));
    }
    Ok(())
}

fn check_array<T>(first: *const T, stride: usize, count: usize, name: &str) -> Result {
    if count.checked_mul(stride).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return Err(Error::argument(format_args!("{name} cannot have {count} elements")));
    }
    check_pointer(first, name)
}

fn check_size<T>(size: usize, name: &str) -> Result {
    if size == 0 || size > LARGEST_STRUCT || !size.is_multiple_of(align_of::<T>()) {
        return Err(Error::argument(format_args!("{name} cannot have a size of {size} bytes")));
    }
    Ok(())
}

pub(super) fn check_room(capacity: usize, needed: usize, name: &str) -> Result {
    if capacity < needed {
        let message = format_args!("{name} has room for {capacity}, but needs {needed}");
        return Err(Error::new(PHX_SHORT_BUFFER, message));
    }
    Ok(())
}

#[inline]
pub(super) unsafe fn read<T: Copy>(pointer: *const T, name: &str) -> Result<T> {
    check_pointer(pointer, name)?;
    Ok(pointer.read())
}

pub(super) unsafe fn string<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    check_pointer(text, name)?;
    let invalid = |_| Error::argument(format_args!("{name} is not UTF-8"));
    CStr::from_ptr(text).to_str().map_err(invalid)
}

/// An empty array may be null.
pub(super) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(first, size_of::<T>(), count, name)?;
    Ok(slice::from_raw_parts(first, count))
}

pub(super) unsafe fn array_mut<'a, T>(
    first: *mut T,
    count: usize,
    name: &str,
) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(first, size_of::<T>(), count, name)?;
    Ok(slice::from_raw_parts_mut(first, count))
}

/// Writes as much of a struct as the caller knows of, and zeroes what only the caller knows of.
unsafe fn write_sized<T>(value: T, out: *mut T, size: usize) {
    let (out, known) = (out.cast::<u8>(), size.min(size_of::<T>()));
    ptr::copy_nonoverlapping((&raw const value).cast(), out, known);
    out.add(known).write_bytes(0, size - known);
}

/// As `answer`, for a struct that may grow.
pub(super) unsafe fn answer_sized<T>(
    out: *mut T,
    size: usize,
    body: impl FnOnce() -> Result<T>,
) -> PhxStatus {
    call(|| {
        check_pointer(out, "the output")?;
        check_size::<T>(size, "the output")?;
        write_sized(body()?, out, size);
        Ok(())
    })
}

/// Fills a list, by the header's rule for lists.
pub(super) unsafe fn write_list<T>(
    items: impl ExactSizeIterator<Item = T>,
    (out, size, capacity): (*mut T, usize, usize),
    count: *mut usize,
) -> Result {
    check_pointer(count, "count")?;
    count.write(items.len());
    if out.is_null() && capacity == 0 {
        return Ok(());
    }
    check_size::<T>(size, "an element")?;
    check_array(out, size, capacity, "the list")?;
    check_room(capacity, items.len(), "the list")?;
    items.enumerate().for_each(|(index, item)| write_sized(item, out.byte_add(index * size), size));
    Ok(())
}

/// A definition struct.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `usize`, and any bits are a value of it. A field that
/// is added must lie wholly past the former size, and not in the former padding.
pub(super) unsafe trait Def: Copy + Default {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Makes a struct a `Def` whose defaults are zero, but for those given.
macro_rules! def {
    ($name:ident $(, $field:ident: $value:expr)*) => {
        const _: () = assert!(std::mem::offset_of!($name, size) == 0);
        // SAFETY: it starts with its size, and holds only numbers and nullable pointers.
        unsafe impl Def for $name {
            $crate::capi::def!(@defaults $($field: $value),*);
        }
    };
    (@defaults) => {};
    (@defaults $($field:ident: $value:expr),+) => {
        fn defaults() -> Self {
            Self { $($field: $value,)+ ..Self::default() }
        }
    };
}
pub(super) use def;

pub(super) unsafe fn write_defaults<T: Def>(def: *mut T, size: usize) -> PhxStatus {
    let status = answer_sized(def, size, || Ok(T::defaults()));
    if status == PHX_OK {
        def.cast::<usize>().write(size);
    }
    status
}

/// Fields that an older caller lacks get their defaults. Those of a newer one must be zero.
#[inline]
pub(super) unsafe fn read_def<T: Def>(def: *const T, name: &str) -> Result<T> {
    check_pointer(def, name)?;
    let size = def.cast::<usize>().read();
    check_size::<T>(size, name)?;
    let (bytes, known) = (def.cast::<u8>(), size.min(size_of::<T>()));
    if slice::from_raw_parts(bytes.add(known), size - known).iter().any(|&byte| byte != 0) {
        let message = format_args!("{name} sets a field that is newer than this library");
        return Err(Error::new(PHX_UNSUPPORTED, message));
    }
    let mut whole = T::defaults();
    ptr::copy_nonoverlapping(bytes, (&raw mut whole).cast(), known);
    Ok(whole)
}

/// The first one's size is the array's stride.
pub(super) unsafe fn read_defs<T: Def>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    check_pointer(first, name)?;
    let stride = first.cast::<usize>().read();
    check_size::<T>(stride, name)?;
    check_array(first, stride, count, name)?;
    let element = |index| match first.byte_add(index * stride) {
        def if def.cast::<usize>().read() == stride => read_def(def, name),
        _ => Err(Error::argument(format_args!("{name}[{index}] has another size than the first"))),
    };
    (0..count).map(element).collect()
}

/// The engine's pointer, which is only ever handed back to it.
#[derive(Clone, Copy)]
pub(super) struct User(pub(super) *mut c_void);

// SAFETY: nothing here reads through it, and the header says on which threads it is handed back.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}
