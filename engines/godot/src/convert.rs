//! Between phalanx's types and Godot's. Axes and units are the same in both.

use godot::prelude::*;
use phalanx::Handle;
use phalanx::blackboard::{Text, Type, Value};
use phalanx::math::{Affine, Vec3};

use crate::Result;

pub fn vector(it: Vec3) -> Vector3 {
    Vector3::new(it.x, it.y, it.z)
}

pub fn vec3(it: Vector3) -> Vec3 {
    it.to_array().into()
}

pub fn transform(matrix: &Affine) -> Transform3D {
    let [x, y, z, origin] = matrix.columns().map(vector);
    Transform3D::from_cols(x, y, z, origin)
}

pub fn affine(Transform3D { basis, origin }: Transform3D) -> Affine {
    let [x, y, z] = basis.to_cols().map(vec3);
    Affine::from_columns(x, y, z, vec3(origin))
}

pub fn id(character: Handle) -> i64 {
    character.to_bits() as i64
}

pub fn handle(id: i64) -> Handle {
    Handle::from_bits(id as u64)
}

pub fn ids(characters: impl IntoIterator<Item = Handle>) -> PackedInt64Array {
    Vec::from_iter(characters.into_iter().map(id)).into()
}

/// One character, or an array of them.
pub fn handles(given: &Variant) -> Result<Vec<Handle>> {
    let all = list(given, Type::Handle)?.unwrap_or_default();
    let all = if is_list(given) { all } else { vec![value(given, Type::Handle)?] };
    all.into_iter()
        .map(|it| {
            if let Value::Handle(it) = it {
                Ok(it)
            } else {
                Err(format!("`{it}` is no character, which is an int").into())
            }
        })
        .collect()
}

fn is_list(given: &Variant) -> bool {
    given.get_type().ord() >= VariantType::ARRAY.ord()
}

pub fn variant(value: &Value) -> Variant {
    match *value {
        Value::Bool(it) => it.to_variant(),
        Value::Integer(it) => it.to_variant(),
        Value::Real(it) => it.to_variant(),
        Value::Vec2(it) => Vector2::new(it.x, it.y).to_variant(),
        Value::Vec3(it) => vector(it).to_variant(),
        Value::Vec4(it) => Vector4::new(it.x, it.y, it.z, it.w).to_variant(),
        Value::Quat(it) => Quaternion::new(it.x, it.y, it.z, it.w).to_variant(),
        Value::Handle(it) => id(it).to_variant(),
        _ => value.to_string().to_variant(),
    }
}

fn integer(it: i64, ty: Type) -> Value {
    match ty {
        Type::Handle => handle(it).into(),
        Type::Bool => (it != 0).into(),
        _ => it.into(),
    }
}

/// For a variable of some type, which has the last word on whether it fits.
pub fn value(given: &Variant, ty: Type) -> Result<Value> {
    Ok(match given.get_type() {
        VariantType::BOOL => given.to::<bool>().into(),
        VariantType::INT => integer(given.to(), ty),
        VariantType::FLOAT => given.to::<f64>().into(),
        VariantType::VECTOR2 => Value::Vec2(given.to::<Vector2>().to_array().into()),
        VariantType::VECTOR3 => vec3(given.to()).into(),
        VariantType::VECTOR4 => Value::Vec4(given.to::<Vector4>().to_array().into()),
        VariantType::QUATERNION => {
            let Quaternion { x, y, z, w } = given.to();
            Value::Quat([x, y, z, w].into())
        }
        VariantType::STRING | VariantType::STRING_NAME => Text::new(&given.to_string())?.into(),
        _ => return Err(format!("`{given}` is no {ty}").into()),
    })
}

/// The values of any array, or `None` for what is no array.
pub fn list(given: &Variant, ty: Type) -> Result<Option<Vec<Value>>> {
    fn each<T: godot::meta::PackedElement + Copy>(
        all: PackedArray<T>,
        value: impl Fn(T) -> Value,
    ) -> Vec<Value> {
        all.as_slice().iter().copied().map(value).collect()
    }
    Ok(Some(match given.get_type() {
        VariantType::PACKED_BYTE_ARRAY => each(given.to(), |it: u8| integer(it.into(), ty)),
        VariantType::PACKED_INT64_ARRAY => each(given.to(), |it| integer(it, ty)),
        VariantType::PACKED_FLOAT32_ARRAY => each(given.to(), |it: f32| it.into()),
        VariantType::PACKED_VECTOR3_ARRAY => each(given.to(), |it| vec3(it).into()),
        _ if is_list(given) => {
            let count: i64 = given.call("size", &[]).to();
            (0..count)
                .map(|at| value(&given.call("get", &[at.to_variant()]), ty))
                .collect::<Result<_>>()?
        }
        _ => return Ok(None),
    }))
}

/// The packed array that suits a type. A value that is unset is zero.
pub fn packed(values: impl Iterator<Item = Option<Value>>, ty: Type) -> Variant {
    let whole = |it| match it {
        Some(Value::Bool(it)) => it.into(),
        Some(Value::Integer(it)) => it,
        Some(Value::Handle(it)) => id(it),
        _ => 0,
    };
    let real = |it| if let Some(Value::Real(it)) = it { it } else { 0.0 };
    let place = |it| if let Some(Value::Vec3(it)) = it { vector(it) } else { Vector3::ZERO };
    match ty {
        Type::Bool => PackedByteArray::from_iter(values.map(|it| whole(it) as u8)).to_variant(),
        Type::F32 => PackedFloat32Array::from_iter(values.map(|it| real(it) as f32)).to_variant(),
        Type::F64 => PackedFloat64Array::from_iter(values.map(real)).to_variant(),
        Type::Vec3 => PackedVector3Array::from_iter(values.map(place)).to_variant(),
        Type::Handle
        | Type::I8
        | Type::I16
        | Type::I32
        | Type::I64
        | Type::U8
        | Type::U16
        | Type::U32
        | Type::U64 => PackedInt64Array::from_iter(values.map(whole)).to_variant(),
        _ => VarArray::from_iter(values.map(|it| it.as_ref().map(variant).unwrap_or_default()))
            .to_variant(),
    }
}
