//! Values of variables, ports and events

use super::*;
use crate::blackboard::{Text, Type, Value};

/// A type, and what a column of it is an array of.
pub type PhxType = u32;
/// No value.
pub const PHX_TYPE_NONE: PhxType = 0;
/// Bytes that are exactly 0 or 1.
pub const PHX_TYPE_BOOL: PhxType = 1;
pub const PHX_TYPE_I8: PhxType = 2;
pub const PHX_TYPE_I16: PhxType = 3;
pub const PHX_TYPE_I32: PhxType = 4;
pub const PHX_TYPE_I64: PhxType = 5;
pub const PHX_TYPE_U8: PhxType = 6;
pub const PHX_TYPE_U16: PhxType = 7;
pub const PHX_TYPE_U32: PhxType = 8;
pub const PHX_TYPE_U64: PhxType = 9;
pub const PHX_TYPE_F32: PhxType = 10;
pub const PHX_TYPE_F64: PhxType = 11;
/// 2 floats.
pub const PHX_TYPE_VEC2: PhxType = 12;
/// `PhxVec3`.
pub const PHX_TYPE_VEC3: PhxType = 13;
/// 4 floats.
pub const PHX_TYPE_VEC4: PhxType = 14;
/// `PhxQuat`.
pub const PHX_TYPE_QUAT: PhxType = 15;
/// `PhxCharacter`.
pub const PHX_TYPE_CHARACTER: PhxType = 16;
/// At most 4,096 bytes. It has no columns, and no port of yours can have it.
pub const PHX_TYPE_TEXT: PhxType = 17;

/// One value, in the field that `tag` calls for. Numbers convert when they are written. The library
/// gives every integer as `PHX_TYPE_I64` and every real as `PHX_TYPE_F64`. This layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxValue {
    pub tag: PhxType,
    /// Of a vector or a rotation.
    pub vector: [f32; 4],
    pub character: PhxCharacter,
    /// Also 0 or 1 for a bool.
    pub integer: i64,
    pub real: f64,
    pub text: PhxText,
}

/// From `PHX_TYPE_BOOL` on.
const TYPES: [Type; 17] = {
    use Type::*;
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Vec2, Vec3, Vec4, Quat, Handle, Text]
};

pub(super) fn type_of(tag: PhxType) -> Result<Type> {
    let found = TYPES.get(tag.wrapping_sub(1) as usize).copied();
    found.ok_or_else(|| Error::argument(format_args!("{tag} is no PhxType of a value")))
}

pub(super) fn tag_of(ty: Type) -> PhxType {
    TYPES.iter().position(|&other| other == ty).map_or(PHX_TYPE_NONE, |index| index as u32 + 1)
}

/// Evaluates `$body` with `$alias` naming the element of a column of a `PhxType`.
macro_rules! with_element {
    ($tag:expr, $alias:ident => $body:expr) => {
        with_element!(
            @each $tag, $alias, $body, Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16,
            U32 u32, U64 u64, F32 f32, F64 f64, Vec2 $crate::math::Vec2, Vec3 $crate::math::Vec3,
            Vec4 $crate::math::Vec4, Quat $crate::math::Quat, Handle $crate::Handle
        )
    };
    (@each $tag:expr, $alias:ident, $body:expr, $($variant:ident $rust:ty),+) => {
        match type_of($tag)? {
            $($crate::blackboard::Type::$variant => {
                type $alias = $rust;
                $body
            })+
            _ => Err(Error::argument("text has no columns")),
        }
    };
}
pub(super) use with_element;

impl PhxValue {
    pub(super) unsafe fn get(&self) -> Result<Option<Value>> {
        if self.tag == PHX_TYPE_NONE {
            return Ok(None);
        }
        let [x, y, z, _] = self.vector;
        Ok(Some(match type_of(self.tag)? {
            Type::Bool => Value::Bool(self.integer != 0),
            Type::F32 | Type::F64 => Value::Real(self.real),
            Type::Vec2 => Value::Vec2(cast([x, y])),
            Type::Vec3 => Value::Vec3(cast([x, y, z])),
            Type::Vec4 => Value::Vec4(cast(self.vector)),
            Type::Quat => Value::Quat(cast(self.vector)),
            Type::Handle => Value::Handle(self.character.get()),
            Type::Text => {
                let text = str::from_utf8(array(self.text.bytes.cast(), self.text.length, "text")?);
                Value::Text(Text::new(text.map_err(|_| Error::argument("text is not UTF-8"))?)?)
            }
            _ => Value::Integer(self.integer),
        }))
    }

    /// Its text points into `value`.
    pub(super) fn lend(value: Option<&Value>) -> Self {
        let Some(value) = value else { return Self::default() };
        let mut lent = Self { tag: tag_of(value.ty()), ..Self::default() };
        match value {
            &Value::Bool(flag) => lent.integer = flag.into(),
            &Value::Integer(integer) => lent.integer = integer,
            &Value::Real(real) => lent.real = real,
            &Value::Handle(handle) => lent.character = cast(handle),
            Value::Text(text) => lent.text = text.as_str().into(),
            _ => lent.vector[..value.components().len()].copy_from_slice(value.components()),
        }
        lent
    }
}
