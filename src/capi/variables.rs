//! Blackboards

use super::*;
use crate::blackboard::{Blackboard, BlackboardError, Variable};
use crate::world::KindId;

/// Finds a variable of yours or of the tree's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_find_variable(
    world: PhxWorld,
    kind: PhxKind,
    name: *const c_char,
    variable: *mut PhxVariable,
) -> PhxStatus {
    answer(variable, || {
        let found =
            world.read()?.world.kind(kind.get()?)?.blackboard().find(string(name, "name")?)?;
        Ok(PhxVariable { kind, id: found.name_hash })
    })
}

/// The type of a variable's values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_variable_type(
    world: PhxWorld,
    variable: PhxVariable,
    element: *mut PhxType,
) -> PhxStatus {
    answer(element, || variable.read(world, |board, variable| Ok(tag_of(board.ty(variable)))))
}

/// Lends a variable's column to read: `count` values, one for each row, or for each team, or just one.
/// `element` must be its type. Rows that are free or unset hold no meaningful value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_variable_column(
    world: PhxWorld,
    variable: PhxVariable,
    element: PhxType,
    values: *mut *const c_void,
    count: *mut usize,
) -> PhxStatus {
    answer(values, || {
        variable.read(world, |board, variable| {
            with_element!(element, T => {
                let column: *const [T] = board.column(board.key::<T>(board.name(variable))?);
                Ok(lend_column::<T, c_void>(column.cast_mut(), count)?.cast_const())
            })
        })
    })
}

/// The same, to write. Every row then counts as set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_variable_column_mut(
    world: PhxWorld,
    variable: PhxVariable,
    element: PhxType,
    values: *mut *mut c_void,
    count: *mut usize,
) -> PhxStatus {
    answer(values, || {
        check_pointer(count, "count")?;
        variable.with(world, |board, variable| {
            with_element!(element, T => lend_column(board.column_mut(board.key::<T>(board.name(variable))?), count))
        })
    })
}

/// A character's value, which is `PHX_TYPE_NONE` while it is unset. A text lasts until this thread's
/// next call of this function on the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_variable_get(
    world: PhxWorld,
    variable: PhxVariable,
    character: PhxCharacter,
    value: *mut PhxValue,
) -> PhxStatus {
    answer(value, || {
        let record = world.read()?;
        let board = record.world.kind(character.get())?.blackboard();
        Ok(match board.value(variable.find(board)?, character.get()) {
            Err(BlackboardError::Unset { .. }) => PhxValue::default(),
            Ok(text @ crate::blackboard::Value::Text(_)) => {
                record.lend(|lent| PhxValue::lend(Some(lent.value.insert(text))))
            }
            value => PhxValue::lend(Some(&value?)),
        })
    })
}

/// `PHX_TYPE_NONE` unsets it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_variable_set(
    world: PhxWorld,
    variable: PhxVariable,
    character: PhxCharacter,
    value: *const PhxValue,
) -> PhxStatus {
    call(|| {
        let of_its_kind = PhxVariable { kind: KindId::from(character.get()).into(), ..variable };
        of_its_kind.with(world, |board, variable| match read(value, "value")?.get()? {
            Some(value) => Ok(board.set_value(variable, character.get(), value)?),
            None => Ok(board.unset(variable, character.get())?),
        })
    })
}

impl PhxVariable {
    fn find(self, board: &Blackboard) -> Result<Variable> {
        board.find_hash(self.id).ok_or_else(|| stale("variable", self.id.into()))
    }

    fn read<T>(
        self,
        world: PhxWorld,
        work: impl FnOnce(&Blackboard, Variable) -> Result<T>,
    ) -> Result<T> {
        let record = world.read()?;
        let board = record.world.kind(self.kind.get()?)?.blackboard();
        work(board, self.find(board)?)
    }

    fn with<T>(
        self,
        world: PhxWorld,
        work: impl FnOnce(&mut Blackboard, Variable) -> Result<T>,
    ) -> Result<T> {
        let (mut record, kind) = (world.lock()?, self.kind.get()?);
        let board = record.world.kind_mut(kind)?.blackboard_mut();
        let variable = self.find(board)?;
        work(board, variable)
    }
}
