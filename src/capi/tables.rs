//! What the ids of worlds, models and trees stand for.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, TryLockError};

use super::*;
use crate::animation::Crowd;
use crate::behavior::{Either, Registry, TreeSet};
use crate::blackboard::Value;
use crate::world::{AnimationNode, World};
use crate::{Executor, Handle, Rows};

pub(super) type AnyNode = Either<EngineNode, AnimationNode>;

/// A world, and what the C API keeps beside it.
pub(super) struct Record {
    pub world: World<AnyNode>,
    pub executor: Executor,
    /// By their numbers. One that was removed has none.
    pub kinds: Vec<Option<KindRecord>>,
    pub files: Vec<super::projects::WatchedFile>,
    /// With its URL.
    #[cfg(feature = "inspector")]
    pub inspector: Option<(crate::inspector::Inspector<AnyNode>, std::ffi::CString)>,
    /// Whether the inspector has held back the latest step.
    pub paused: bool,
    pub snapshot: Vec<u8>,
    /// These own the texts that were lent to the caller.
    pub lent_value: Option<Value>,
    pub lent_errors: Vec<String>,
    pub lent_report: Vec<String>,
}

/// What reloading or inspecting a kind's tree needs.
pub(super) struct KindRecord {
    pub nodes: Registry<EngineNode>,
    pub tree: Option<Arc<LoadedTree>>,
}

impl KindRecord {
    /// The engine's nodes, and the animation nodes with the names that the kind has now.
    pub fn registry(&self, kind: &crate::world::Kind<AnyNode>) -> Registry<AnyNode> {
        self.nodes.clone().join(kind.animation_nodes())
    }
}

#[cfg_attr(not(feature = "inspector"), allow(dead_code))]
pub(super) struct LoadedTree {
    pub trees: TreeSet,
    pub origin: Origin,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "inspector"), allow(dead_code))]
pub(super) enum Origin {
    File(std::path::PathBuf),
    /// One document in memory.
    Text(String),
    Several,
}

/// Values under ids that have a generation. Each table's ids differ from the others'.
pub(super) struct Table<T> {
    name: &'static str,
    entries: Mutex<(Rows, Vec<Option<T>>)>,
}

/// A model is a crowd in which nothing is spawned.
pub(super) static MODELS: LazyLock<Table<Arc<Mutex<Crowd>>>> =
    LazyLock::new(|| Table::new("model", 1));
pub(super) static TREES: LazyLock<Table<Arc<LoadedTree>>> = LazyLock::new(|| Table::new("tree", 2));
/// It only hands out ids. The records are in `SLOTS`, so that calls on two worlds share no lock.
static WORLDS: LazyLock<Table<()>> = LazyLock::new(|| Table::new("world", 3));

impl<T: Clone> Table<T> {
    fn new(name: &'static str, family: u8) -> Self {
        let mut rows = Rows::new();
        rows.join_family(family).expect("the rows are new");
        Self { name, entries: Mutex::new((rows, Vec::new())) }
    }

    fn entries(&self) -> MutexGuard<'_, (Rows, Vec<Option<T>>)> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&self, value: T) -> u64 {
        let (rows, values) = &mut *self.entries();
        let handle = rows.spawn();
        values.resize(rows.row_count(), None);
        values[handle.row()] = Some(value);
        handle.to_bits()
    }

    pub fn get(&self, id: u64) -> Result<T> {
        let (rows, values) = &*self.entries();
        let value = rows.row(Handle::from_bits(id)).ok().and_then(|row| values[row].clone());
        value.ok_or_else(|| stale(self.name, id))
    }

    pub fn remove(&self, id: u64) -> Result<T> {
        let (rows, values) = &mut *self.entries();
        let value = rows.despawn(Handle::from_bits(id)).ok().and_then(|row| values[row].take());
        value.ok_or_else(|| stale(self.name, id))
    }
}

pub(super) fn stale(what: &str, id: u64) -> Error {
    match id {
        0 => Error::new(PHX_STALE_ID, format_args!("the {what} is null")),
        _ => Error::new(PHX_STALE_ID, format_args!("there is no {what} {id:#x}")),
    }
}

fn broken(what: &str) -> Error {
    Error::new(PHX_PANIC, format_args!("an earlier call on this {what} panicked; destroy it"))
}

impl PhxModel {
    /// It waits its turn, which cannot deadlock: no callback runs, and no second model is locked.
    pub(super) fn with<T>(self, work: impl FnOnce(&mut Crowd) -> Result<T>) -> Result<T> {
        work(&mut *MODELS.get(self.id)?.lock().map_err(|_| broken("model"))?)
    }
}

/// On a cache line of its own.
#[repr(align(64))]
struct Slot {
    /// The occupant's, or 0. It changes only under the lock. A stale id is refused by it alone, and so
    /// never makes the occupant look busy.
    id: AtomicU64,
    record: Mutex<Option<Box<Record>>>,
}

static SLOTS: [Slot; PHX_MAX_WORLDS] =
    [const { Slot { id: AtomicU64::new(0), record: Mutex::new(None) } }; PHX_MAX_WORLDS];

/// The use of a world for one call.
pub(super) struct Locked(MutexGuard<'static, Option<Box<Record>>>);

impl Deref for Locked {
    type Target = Record;

    fn deref(&self) -> &Record {
        self.0.as_ref().expect("a slot with an id has a record")
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut Record {
        self.0.as_mut().expect("a slot with an id has a record")
    }
}

impl PhxWorld {
    pub(super) fn insert(record: Record) -> Result<Self> {
        let id = WORLDS.insert(());
        let Some(slot) = SLOTS.get(Handle::from_bits(id).row()) else {
            WORLDS.remove(id)?;
            return Err(Error::argument(format_args!("there are {PHX_MAX_WORLDS} worlds already")));
        };
        let mut guard = slot.record.lock().unwrap_or_else(PoisonError::into_inner);
        *guard = Some(Box::new(record));
        slot.id.store(id, Ordering::Release);
        Ok(Self { id })
    }

    pub(super) fn remove(self) -> Result {
        let (slot, mut locked) = self.enter()?;
        slot.id.store(0, Ordering::Release);
        slot.record.clear_poison();
        let _record = locked.0.take();
        drop(locked);
        WORLDS.remove(self.id)
    }

    /// It never waits.
    #[inline]
    pub(super) fn lock(self) -> Result<Locked> {
        let (slot, locked) = self.enter()?;
        if slot.record.is_poisoned() { Err(broken("world")) } else { Ok(locked) }
    }

    /// As `lock`, for work that needs several parts of the record at once.
    pub(super) fn with<T>(self, work: impl FnOnce(&mut Record) -> Result<T>) -> Result<T> {
        work(&mut *self.lock()?)
    }

    fn enter(self) -> Result<(&'static Slot, Locked)> {
        if self == BLOCK_WORLD {
            return Err(Error::new(
                PHX_BUSY,
                "a block's world serves only for steering and queries",
            ));
        }
        let is_ours = |slot: &&Slot| self.id != 0 && slot.id.load(Ordering::Acquire) == self.id;
        let slot = SLOTS.get(Handle::from_bits(self.id).row());
        let slot = slot.filter(is_ours).ok_or_else(|| stale("world", self.id))?;
        let guard = match slot.record.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                return Err(Error::new(PHX_BUSY, "another call on this world has not returned"));
            }
        };
        // It may have been destroyed since the first look.
        if is_ours(&slot) { Ok((slot, Locked(guard))) } else { Err(stale("world", self.id)) }
    }
}
