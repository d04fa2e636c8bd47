//! One variable in a snapshot.

use super::{Builtin, Data, Scope, Slot, Stamp, Text, Type, Value, with_builtin};
use crate::Handle;
use crate::math::{Quat, Vec2, Vec3, Vec4};
use crate::rows::Bits;
use crate::simd::{BLOCK, Table};
use crate::snapshot::{Section, SnapshotError, Writer};

const VALUE: &str = "value";
const UNSET: &str = "unset";
const WRITES: &str = "writes";
const TYPE: &str = "type";

/// The rows of a table that have a record: those of the living, of all teams, or the only one.
#[derive(Clone, Copy)]
pub(super) struct Owners<'a> {
    /// `None` stands for the first `count` rows.
    pub alive: Option<&'a [u64]>,
    pub count: usize,
}

impl Owners<'_> {
    #[inline]
    fn block(self, block: usize) -> u64 {
        match (self.alive, self.count.saturating_sub(block * BLOCK)) {
            (Some(alive), _) => alive.get(block).copied().unwrap_or(0),
            (None, BLOCK..) => !0,
            (None, rows) => (1 << rows) - 1,
        }
    }

    #[inline]
    pub fn rows(self) -> impl Iterator<Item = usize> {
        let blocks = self.alive.map_or(self.count.div_ceil(BLOCK), <[u64]>::len);
        (0..blocks).flat_map(move |at| Bits(self.block(at)).map(move |row| at * BLOCK + row))
    }

    /// The other rows, at least up to `end`, of a table that has that many.
    pub fn others(self, end: usize) -> impl Iterator<Item = usize> {
        (0..end.div_ceil(BLOCK))
            .flat_map(move |at| Bits(!self.block(at)).map(move |row| at * BLOCK + row))
    }

    /// Stores a record in each of their cells.
    #[inline]
    pub fn fill<T>(self, cells: &mut [T], mut records: impl Iterator<Item = T>) {
        self.rows().for_each(|row| {
            if let Some(record) = records.next() {
                cells[row] = record;
            }
        });
    }
}

/// A variable's values, and whether each row has one.
struct Cells<'a, T> {
    values: &'a [T],
    present: Option<&'a [bool]>,
}

impl<'a, T: Data> Cells<'a, T> {
    fn new(slot: &Slot, table: &'a Table) -> Self {
        let present = slot.present.map(|present| table.column(present));
        Self { values: table.column(slot.values), present }
    }

    #[inline]
    fn of(self, owners: Owners<'_>) -> impl Iterator<Item = Option<&'a T>> {
        let Self { values, present } = self;
        owners.rows().map(move |row| present.is_none_or(|set| set[row]).then(|| &values[row]))
    }
}

/// How the `value` field of some type is written and read.
pub(super) struct Codec {
    save: fn(&Slot, &Table, Owners<'_>, &mut Writer<'_>),
    check: fn(Section<'_>, usize) -> Result<(), SnapshotError>,
    restore: fn(&Slot, &mut Table, Owners<'_>, Section<'_>) -> Result<(), SnapshotError>,
}

impl Codec {
    pub fn of<T: Data>() -> &'static Self {
        with_builtin!(Type::of::<T>(), B => &B::CODEC, _ => const { &Self::of_bytes::<T>() })
    }

    const fn of_bytes<T: Data>() -> Self {
        Self {
            save: |slot, table, owners, out| {
                if size_of::<T>() > 0 {
                    let default = table.default_of::<T>(slot.values);
                    let values = Cells::<T>::new(slot, table).of(owners);
                    let bytes = values.map(|value| value.unwrap_or(default).to_bytes());
                    out.blobs(VALUE, size_of::<T>(), bytes);
                }
            },
            check: |from, count| {
                let (field, size) = (from.find_field(VALUE), size_of::<T>());
                let refuse =
                    |cause| from.other_assets(format!("variable `{}` {cause}", from.name()));
                let resized = || refuse(format!("did not have {size} bytes"));
                let Some(field) = field else {
                    return if size == 0 { Ok(()) } else { Err(resized()) };
                };
                let mut values = field.counting(count)?.blobs(size).map_err(|_| resized())?;
                if values.any(|bytes| T::from_bytes(bytes).is_none()) {
                    return Err(refuse("has a value that its type lacks".to_owned()));
                }
                Ok(())
            },
            restore: |slot, table, owners, from| {
                if let Some(field) = from.find_field(VALUE) {
                    let values = field.blobs(size_of::<T>())?.filter_map(T::from_bytes);
                    owners.fill(table.column_mut(slot.values), values);
                }
                Ok(())
            },
        }
    }
}

/// A built-in type.
trait Stored {
    const CODEC: Codec;

    /// What a section holds, unless that is text.
    fn values(_: Section<'_>, _count: usize) -> Result<Vec<Option<Value>>, SnapshotError> {
        Ok(Vec::new())
    }
}

macro_rules! stored {
    ($($($rust:ty),+ as [$element:ty; $width:literal]: $to:expr, $from:expr;)+) => {$($(
        impl Stored for $rust {
            const CODEC: Codec = Codec {
                save: |slot, table, owners, out| {
                    let (values, zero) = (Cells::<Self>::new(slot, table), Default::default());
                    let records = values.of(owners).map(|value| value.copied().map_or(zero, $to));
                    out.column::<$element, $width>(VALUE, records);
                },
                check: |from, count| from.column::<$element, $width>(VALUE, count).map(drop),
                restore: |slot, table, owners, from| {
                    let records = from.column::<$element, $width>(VALUE, owners.count)?;
                    owners.fill::<Self>(table.column_mut(slot.values), records.iter().map($from));
                    Ok(())
                },
            };

            fn values(from: Section<'_>, count: usize) -> Result<Vec<Option<Value>>, SnapshotError> {
                let records = from.column::<$element, $width>(VALUE, count)?;
                Ok(records.iter().map($from).map(|value: Self| value.to_value()).collect())
            }
        }
    )+)+};
}

stored! {
    bool as [u8; 1]: |flag| [flag.into()], |[byte]| byte != 0;
    i8, u8 as [u8; 1]: bytemuck::cast, bytemuck::cast;
    i16, u16 as [u16; 1]: bytemuck::cast, bytemuck::cast;
    i32, u32 as [u32; 1]: bytemuck::cast, bytemuck::cast;
    i64, u64 as [u64; 1]: bytemuck::cast, bytemuck::cast;
    f32 as [f32; 1]: bytemuck::cast, bytemuck::cast;
    f64 as [f64; 1]: bytemuck::cast, bytemuck::cast;
    Vec2 as [f32; 2]: bytemuck::cast, bytemuck::cast;
    Vec3 as [f32; 3]: bytemuck::cast, bytemuck::cast;
    Vec4, Quat as [f32; 4]: bytemuck::cast, bytemuck::cast;
    Handle as [u64; 1]: |handle| [handle.to_bits()], |[bits]| Handle::from_bits(bits);
}

impl Stored for Text {
    const CODEC: Codec = Codec {
        save: |slot, table, owners, out| {
            let values = Cells::<Self>::new(slot, table).of(owners);
            out.texts(VALUE, values.map(|text| text.map_or("", Text::as_str)));
        },
        check: |from, count| Text::check_field(from.field(VALUE)?, count),
        restore: |slot, table, owners, from| {
            Text::restore_field(from.field(VALUE)?, table.column_mut(slot.values), owners.rows())
        },
    };
}

/// The values of a section that has numbers or text, where they are numbers.
fn numbers(from: Section<'_>, ty: Type, count: usize) -> Result<Vec<Option<Value>>, SnapshotError> {
    let parse = |text: &str| match text.trim().to_ascii_lowercase() {
        word if word == "true" || word == "false" => Some(Value::Bool(word == "true")),
        word => word.parse().ok().map(Value::Real),
    };
    match ty {
        Type::Text => Ok(from.field(VALUE)?.counting(count)?.texts()?.map(parse).collect()),
        _ => with_builtin!(ty, B => B::values(from, count), _ => Ok(Vec::new())),
    }
}

impl Slot {
    /// Its scope and its type, as a snapshot names them.
    fn saved_type(&self) -> [&'static str; 2] {
        let scope = match self.scope {
            Scope::Agent => "agent",
            Scope::Team => "team",
            Scope::Global => "global",
        };
        [scope, if let Type::Other(_) = self.ty { "bytes" } else { self.ty.name() }]
    }

    pub(super) fn save(&self, table: &Table, owners: Owners<'_>, out: &mut Writer<'_>) {
        out.unhashed().texts(TYPE, self.saved_type());
        match self.scope {
            Scope::Agent => self.save_rows(table, owners, &mut out.owned()),
            _ => self.save_rows(table, owners, out),
        }
    }

    fn save_rows(&self, table: &Table, owners: Owners<'_>, out: &mut Writer<'_>) {
        if let Some(present) = self.present.map(|present| table.column::<bool>(present))
            && owners.rows().any(|row| !present[row])
        {
            out.column(UNSET, owners.rows().map(|row| [u8::from(!present[row])]));
        }
        (self.codec.save)(self, table, owners, out);
        if let Some(stamps) = self.stamps.map(|stamps| table.column::<Stamp>(stamps))
            && owners.rows().any(|row| stamps[row].0 != 0)
        {
            out.column(WRITES, owners.rows().map(|row| [stamps[row].0]));
        }
    }

    /// The type that a section has in place of its own, if that is a number or text.
    fn other_scalar(&self, from: Section<'_>) -> Result<Option<Type>, SnapshotError> {
        let saved = Vec::from_iter(from.field(TYPE)?.counting(2)?.texts()?);
        let is_other = |ty: &Type| *ty != self.ty && saved == [self.saved_type()[0], ty.name()];
        Ok(Type::builtins().filter(|ty| ty.is_number() || *ty == Type::Text).find(is_other))
    }

    /// `converts` allows a section of another scalar type.
    pub(super) fn check(
        &self,
        from: Section<'_>,
        count: usize,
        converts: bool,
    ) -> Result<(), SnapshotError> {
        let saved = from.field(TYPE)?.counting(2)?.texts()?;
        let other = if converts { self.other_scalar(from)? } else { None };
        if other.is_none() && !saved.clone().eq(self.saved_type()) {
            let (was, is) = (Vec::from_iter(saved).join(" "), self.saved_type().join(" "));
            let name = from.name();
            return Err(from.other_assets(format!("variable `{name}` was {was}, and is now {is}")));
        }
        from.find_field(UNSET).map(|field| field.counting(count)?.column::<u8, 1>()).transpose()?;
        from.find_field(WRITES).map(|f| f.counting(count)?.column::<u32, 1>()).transpose()?;
        match other {
            Some(ty) => numbers(from, ty, count).map(drop),
            None => (self.codec.check)(from, count),
        }
    }

    /// Stores the values that fit its type. The other rows get the default.
    fn restore_converted(&self, table: &mut Table, owners: Owners<'_>, values: &[Option<Value>]) {
        table.reset_column(self.values);
        for (row, value) in owners.rows().zip(values) {
            with_builtin!(self.ty, B => if let Some(value) = value.clone().and_then(|it| B::from_value(&it.rounded_for(self.ty))) {
                table.column_mut::<B>(self.values)[row] = value;
            }, _ => {});
        }
    }

    /// Takes on a section that has been checked. It gains the columns that this needs.
    pub(super) fn restore(
        &mut self,
        table: &mut Table,
        owners: Owners<'_>,
        from: Section<'_>,
    ) -> Result<(), SnapshotError> {
        let is_same = from.field(TYPE)?.texts()?.eq(self.saved_type());
        match if is_same { None } else { self.other_scalar(from)? } {
            Some(ty) => self.restore_converted(table, owners, &numbers(from, ty, owners.count)?),
            None => (self.codec.restore)(self, table, owners, from)?,
        }
        if let Some(unset) = from.find_field(UNSET) {
            let present = *self.present.get_or_insert_with(|| table.add(true));
            let unset = unset.column::<u8, 1>()?.iter().map(|[byte]| byte != 0);
            owners.fill(table.column_mut(present), unset.clone().map(|unset| !unset));
            let rows = owners.rows().zip(unset).filter_map(|(row, unset)| unset.then_some(row));
            rows.for_each(|row| table.stripe().reset(self.values, row));
        } else if let Some(present) = self.present {
            owners.fill(table.column_mut(present), std::iter::repeat(true));
        }
        if let Some(writes) = from.find_field(WRITES) {
            let stamps = *self.stamps.get_or_insert_with(|| table.add(Stamp::default()));
            owners.fill(table.column_mut(stamps), writes.column()?.iter().map(|[n]| Stamp(n)));
        } else if let Some(stamps) = self.stamps {
            table.column_mut(stamps).fill(Stamp::default());
        }
        Ok(())
    }

    /// Makes it as if nobody had ever written it.
    pub(super) fn restore_blank(&self, table: &mut Table) {
        let columns = [self.values].into_iter().chain(self.present).chain(self.stamps);
        columns.for_each(|column| table.reset_column(column));
    }
}
