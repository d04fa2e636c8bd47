//! A value whose type is known only at run time.

use std::fmt;

use super::{Data, Text, Type};
use crate::Handle;
use crate::math::{Quat, Vec2, Vec3, Vec4};

/// The value of an expression, or of a variable of any built-in type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after what it holds")]
pub enum Value {
    Bool(bool),
    Integer(i64),
    Real(f64),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Quat(Quat),
    Text(Text),
    Handle(Handle),
}

impl Value {
    /// The type of a variable that holds it exactly.
    pub fn ty(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Integer(_) => Type::I64,
            Self::Real(_) => Type::F64,
            Self::Vec2(_) => Type::Vec2,
            Self::Vec3(_) => Type::Vec3,
            Self::Vec4(_) => Type::Vec4,
            Self::Quat(_) => Type::Quat,
            Self::Text(_) => Type::Text,
            Self::Handle(_) => Type::Handle,
        }
    }

    /// Any number as a real; `true` is 1.
    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Bool(flag) => Some(f64::from(flag)),
            Self::Integer(integer) => Some(integer as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }

    /// Any whole number that fits.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(integer) => Some(integer),
            _ => whole(self.as_real()?),
        }
    }

    /// The components of a vector or rotation; none for any other value.
    pub fn components(&self) -> &[f32] {
        match self {
            Self::Vec2(vector) => vector.as_slice(),
            Self::Vec3(vector) => vector.as_slice(),
            Self::Vec4(vector) => vector.as_slice(),
            Self::Quat(rotation) => bytemuck::cast_ref::<_, [f32; 4]>(rotation),
            _ => &[],
        }
    }

    /// The same, but a real is the nearest whole number if it is meant for an integer.
    pub(super) fn rounded_for(self, ty: Type) -> Self {
        match self {
            Self::Real(real) if ty.is_integer() => Self::Real(libm::round(real)),
            value => value,
        }
    }

    /// A vector or rotation of type `ty`, from as many of the components as it has.
    pub(crate) fn from_components(ty: Type, all @ [x, y, z, _]: [f32; 4]) -> Self {
        match ty {
            Type::Vec2 => Self::Vec2(Vec2::new(x, y)),
            Type::Vec3 => Self::Vec3(Vec3::new(x, y, z)),
            Type::Quat => Self::Quat(all.into()),
            _ => Self::Vec4(all.into()),
        }
    }
}

/// The real as an integer, if it is exactly one.
#[inline(always)]
fn whole(real: f64) -> Option<i64> {
    // 2^63 itself would saturate to a value that converts back to it.
    ((real as i64) as f64 == real && real < i64::MAX as f64).then_some(real as i64)
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) if *real == 0.0 || (1e-6..1e21).contains(&real.abs()) => real.fmt(f),
            Self::Real(real) => write!(f, "{real:e}"),
            Self::Text(text) => text.fmt(f),
            Self::Handle(handle) => write!(f, "{handle:?}"),
            _ => {
                let components: Vec<_> = self.components().iter().map(f32::to_string).collect();
                write!(f, "{}({})", self.ty(), components.join(", "))
            }
        }
    }
}

/// A type that converts to and from [`Value`].
pub(crate) trait Builtin: Data + Default {
    /// `None` only for a `u64` beyond `i64`.
    fn to_value(&self) -> Option<Value>;

    /// Reals round and integers do not. A `bool` is the truth of any number.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! builtin {
    ($($rust:ty: |$this:ident| $to:expr, |$value:ident| $from:expr;)+) => {$(
        impl Builtin for $rust {
            #[inline(always)]
            fn to_value(&self) -> Option<Value> {
                let $this = self;
                $to
            }

            #[inline(always)]
            fn from_value($value: &Value) -> Option<Self> {
                $from
            }
        }
    )+};
    (integers $($rust:ty),+) => {
        builtin! {$(
            $rust: |this| (*this).try_into().ok().map(Value::Integer),
                |value| value.as_integer()?.try_into().ok();
        )+}
    };
    (variants $($name:ident),+) => {
        builtin! {$(
            $name: |this| Some(Value::$name(this.clone())),
                |value| if let Value::$name(held) = value { Some(held.clone()) } else { None };
        )+}
    };
}

builtin!(integers i8, i16, i32, i64, u8, u16, u32, u64);
builtin!(variants Vec2, Vec3, Vec4, Quat, Text, Handle);
builtin! {
    bool: |this| Some(Value::Bool(*this)), |value| Some(value.as_real()? != 0.0);
    f32: |this| Some(Value::Real(f64::from(*this))), |value| Some(value.as_real()? as f32);
    f64: |this| Some(Value::Real(*this)), |value| value.as_real();
}

macro_rules! from {
    ($($rust:ty => $variant:ident),+) => {$(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

from!(
    bool => Bool, i32 => Integer, i64 => Integer, f32 => Real, f64 => Real, Vec2 => Vec2,
    Vec3 => Vec3, Vec4 => Vec4, Quat => Quat, Text => Text, Handle => Handle
);
