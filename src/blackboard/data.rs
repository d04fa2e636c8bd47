//! The types that variables can have.

use std::any::TypeId;
use std::fmt;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::Text;

/// What a variable can hold: [`Text`], `bool`, or any plain data.
///
/// Your own struct has it once it derives [`bytemuck::Pod`], and your own enum once it derives
/// [`NoUninit`] and [`CheckedBitPattern`].
pub trait Data: sealed::Bytes + Clone + Send + Sync + 'static {}

impl<T: sealed::Bytes + Clone + Send + Sync + 'static> Data for T {}

pub(super) mod sealed {
    pub trait Bytes: Sized {
        fn to_bytes(&self) -> &[u8];
        fn from_bytes(bytes: &[u8]) -> Option<Self>;
    }
}

impl<T: NoUninit + CheckedBitPattern> sealed::Bytes for T {
    fn to_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytemuck::checked::try_pod_read_unaligned(bytes).ok()
    }
}

impl sealed::Bytes for Text {
    fn to_bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::new(std::str::from_utf8(bytes).ok()?).ok()
    }
}

/// A value of any type, for code that cannot name it.
pub(crate) fn to_bytes<T: Data>(value: &T) -> Box<[u8]> {
    value.to_bytes().into()
}

pub(crate) fn from_bytes<T: Data>(bytes: &[u8]) -> Option<T> {
    T::from_bytes(bytes)
}

/// An `A` as a `B`, for code that knows only at run time that they are one type.
#[inline]
pub(crate) fn same_type<A: Data, B: Data>(value: &A) -> Option<B> {
    (value as &dyn std::any::Any).downcast_ref().cloned()
}

/// A variable's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its Rust type")]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    Vec2,
    Vec3,
    Vec4,
    Quat,
    Text,
    Handle,
    /// A type of yours, by its Rust name. Expressions cannot use it.
    Other(&'static str),
}

/// Evaluates `$builtin` with `$alias` naming the Rust type of a [`Type`], or else `$other`.
macro_rules! with_builtin {
    ($type:expr, $alias:ident => $builtin:expr, _ => $other:expr) => {
        $crate::blackboard::with_builtin!(
            @each $type, $alias, $builtin, $other, Bool bool, I8 i8, I16 i16, I32 i32, I64 i64,
            U8 u8, U16 u16, U32 u32, U64 u64, F32 f32, F64 f64, Vec2 $crate::math::Vec2,
            Vec3 $crate::math::Vec3, Vec4 $crate::math::Vec4, Quat $crate::math::Quat,
            Text $crate::blackboard::Text, Handle $crate::Handle
        )
    };
    (@each $type:expr, $alias:ident, $builtin:expr, $other:expr, $($variant:ident $rust:ty),+) => {
        match $type {
            $($crate::blackboard::Type::$variant => {
                type $alias = $rust;
                $builtin
            })+
            $crate::blackboard::Type::Other(_) => $other,
        }
    };
}
pub(crate) use with_builtin;

impl Type {
    const NAMES: [(Self, &str); 17] = [
        (Self::Bool, "bool"),
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I32, "i32"),
        (Self::I64, "i64"),
        (Self::U8, "u8"),
        (Self::U16, "u16"),
        (Self::U32, "u32"),
        (Self::U64, "u64"),
        (Self::F32, "f32"),
        (Self::F64, "f64"),
        (Self::Vec2, "vec2"),
        (Self::Vec3, "vec3"),
        (Self::Vec4, "vec4"),
        (Self::Quat, "quat"),
        (Self::Text, "string"),
        (Self::Handle, "handle"),
    ];

    /// The type of `T`.
    pub fn of<T: Data>() -> Self {
        let is_t =
            |ty: &Self| with_builtin!(*ty, B => TypeId::of::<B>() == TypeId::of::<T>(), _ => false);
        Self::builtins().find(is_t).unwrap_or(Self::Other(std::any::type_name::<T>()))
    }

    /// All but [`Type::Other`].
    pub fn builtins() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(ty, _)| ty)
    }

    /// `f32`, `vec3`, `string` and so on.
    pub fn name(self) -> &'static str {
        match self {
            Self::Other(name) => name,
            _ => Self::NAMES.iter().find(|(ty, _)| *ty == self).map_or("", |(_, name)| name),
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        use Type::*;
        matches!(self, I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64)
    }

    pub(crate) fn is_number(self) -> bool {
        self.is_integer() || matches!(self, Self::Bool | Self::F32 | Self::F64)
    }

    /// The components of a vector or rotation.
    pub(crate) fn components(self) -> Option<usize> {
        match self {
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            Self::Vec4 | Self::Quat => Some(4),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
