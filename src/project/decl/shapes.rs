//! The shapes that values take.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::blackboard::{Text, Type, Value};
use crate::math::{Quat, Vec3};

/// A value, and the byte of its file at which it starts.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub offset: usize,
    pub value: T,
}

impl<T> At<T> {
    /// Another value at the same place.
    pub fn with<U>(&self, value: U) -> At<U> {
        At { offset: self.offset, value }
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Spanned::deserialize(from)
            .map(|it| Self { offset: it.span().start, value: it.into_inner() })
    }
}

/// A table whose keys are the user's, in the order of the file.
#[derive(Clone, Debug)]
pub struct Named<T>(pub Vec<(At<String>, T)>);

impl<T> Named<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, (At<String>, T)> {
        self.0.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|it| it.0.as_str())
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let entries = BTreeMap::<Spanned<String>, T>::deserialize(from)?.into_iter();
        let mut entries = Vec::from_iter(
            entries.map(|(key, it)| (At { offset: key.span().start, value: key.into_inner() }, it)),
        );
        entries.sort_by_key(|it| it.0.offset);
        Ok(Self(entries))
    }
}

/// A table, or a plain value that is short for one.
#[derive(Clone, Debug)]
pub enum Short<P, T> {
    Plain(P),
    Table(T),
}

impl<P: Clone, T: Clone> Short<P, T> {
    pub fn expand(&self, table: impl FnOnce(P) -> T) -> T {
        match self.clone() {
            Self::Plain(plain) => table(plain),
            Self::Table(table) => table,
        }
    }
}

/// An untagged enum would lose the places, and the errors, of the table's keys.
impl<'de, P: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Short<P, T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor<P, T>(PhantomData<(P, T)>);

        macro_rules! plain {
            ($($visit:ident $ty:ty),+) => {$(
                fn $visit<E: de::Error>(self, value: $ty) -> Result<Self::Value, E> {
                    P::deserialize(value.into_deserializer()).map(Short::Plain)
                }
            )+};
        }

        impl<'de, P: Deserialize<'de>, T: Deserialize<'de>> de::Visitor<'de> for Visitor<P, T> {
            type Value = Short<P, T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value or a table")
            }

            plain!(visit_bool bool, visit_i64 i64, visit_f64 f64, visit_str &str);

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                P::deserialize(SeqAccessDeserializer::new(items)).map(Short::Plain)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(entries)).map(Short::Table)
            }
        }
        from.deserialize_any(Visitor(PhantomData))
    }
}

/// A name, or a list of names.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a name in quotes, or a list of names")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Several(all) => all,
        }
    }
}

/// A number, or a list of numbers.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or a list of numbers")]
pub enum Numbers {
    One(f32),
    Several(Vec<f32>),
}

impl Deref for Numbers {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Several(all) => all,
        }
    }
}

/// X, Y and Z.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "[f32; 3]"))]
#[serde(try_from = "Vec<f32>")]
pub struct Vector(pub Vec3);

impl TryFrom<Vec<f32>> for Vector {
    type Error = &'static str;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        let numbers =
            <[f32; 3]>::try_from(numbers).ok().filter(|all| all.iter().all(|it| it.is_finite()));
        numbers.map(|it| Self(it.into())).ok_or("expected three finite numbers")
    }
}

/// Degrees about Y, from Z towards X; or degrees about X, then Y, then Z.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Numbers"))]
#[serde(try_from = "Numbers")]
pub struct Turn(pub Quat);

impl Default for Turn {
    fn default() -> Self {
        Self(Quat::IDENTITY)
    }
}

impl TryFrom<Numbers> for Turn {
    type Error = &'static str;

    fn try_from(degrees: Numbers) -> Result<Self, Self::Error> {
        let turn = match Vec::from_iter(degrees.iter().map(|it| it.to_radians()))[..] {
            [y] => Some(Quat::from_rotation_y(y)),
            [x, y, z] => {
                Some(Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x))
            }
            _ => None,
        };
        turn.filter(|it| it.is_finite())
            .map(Self)
            .ok_or("expected one finite number of degrees, or three")
    }
}

/// The value of a variable.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected true, false, a number, a string or a list of numbers")]
pub enum Literal {
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(String),
    Vector(Vec<f32>),
}

impl Literal {
    /// The type of a variable that declares none.
    pub fn ty(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Integer(_) | Self::Real(_) => Type::F32,
            Self::Text(_) => Type::of::<Text>(),
            Self::Vector(all) if all.len() == 2 => Type::Vec2,
            Self::Vector(all) if all.len() == 4 => Type::Vec4,
            Self::Vector(_) => Type::Vec3,
        }
    }

    pub fn value(&self, ty: Type) -> Result<Value, String> {
        Ok(match self {
            Self::Bool(it) if ty == Type::Bool => (*it).into(),
            Self::Integer(it) if ty.is_number() => (*it).into(),
            Self::Real(it) if ty.is_number() => (*it).into(),
            Self::Text(it) if ty == self.ty() => {
                Text::new(it).map_err(|cause| cause.to_string())?.into()
            }
            Self::Vector(all) if ty.components() == Some(all.len()) => Value::from_components(
                ty,
                std::array::from_fn(|at| all.get(at).copied().unwrap_or(0.0)),
            ),
            _ => return Err(format!("its value is no {ty}")),
        })
    }
}

#[cfg(feature = "schema")]
mod schema {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::{At, Named, Short};

    macro_rules! inline {
        ($name:ident<$($param:ident),+>, |$generator:ident| $schema:expr) => {
            impl<$($param: JsonSchema),+> JsonSchema for $name<$($param),+> {
                fn inline_schema() -> bool {
                    true
                }

                fn schema_name() -> Cow<'static, str> {
                    [stringify!($name), $(&$param::schema_id()),+].join(" ").into()
                }

                fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                    $schema
                }
            }
        };
    }

    inline!(At<T>, |all| all.subschema_for::<T>());
    inline!(
        Named<T>,
        |all| json_schema!({"type": "object", "additionalProperties": all.subschema_for::<T>()})
    );
    inline!(Short<P, T>, |all| json_schema!({"anyOf": [all.subschema_for::<P>(), all.subschema_for::<T>()]}));
}
