//! What the ids of worlds, models and trees stand for.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{
    Arc, LazyLock, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
    TryLockError, TryLockResult,
};
use std::thread::{self, ThreadId};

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
    pub files: Vec<super::projects::AddedFile>,
    /// With its URL.
    #[cfg(feature = "inspector")]
    pub inspector: Option<(Mutex<crate::inspector::Inspector<AnyNode>>, std::ffi::CString)>,
    /// Whether the inspector has held back the latest step.
    pub paused: bool,
    pub zones: Zones,
    /// Those of the latest scenario.
    pub teams: Vec<String>,
    pub snapshots: crate::pool::Pool<Vec<u8>>,
    pub lent: Mutex<HashMap<ThreadId, LentTexts>>,
}

/// What owns the texts that were lent to one thread.
#[derive(Default)]
pub(super) struct LentTexts {
    pub value: Option<Value>,
    pub errors: Vec<String>,
    pub report: Vec<String>,
}

impl Record {
    /// A thread that has nothing on loan takes no room.
    pub fn lend<T>(&self, work: impl FnOnce(&mut LentTexts) -> T) -> T {
        let (mut all, thread) =
            (self.lent.lock().unwrap_or_else(PoisonError::into_inner), thread::current().id());
        let mut own = all.remove(&thread).unwrap_or_default();
        let result = work(&mut own);
        all.extend(
            (own.value.is_some() || own.errors.len() + own.report.len() > 0)
                .then_some((thread, own)),
        );
        result
    }
}

pub(super) struct ModelRecord {
    /// Nothing is spawned in it.
    pub crowd: Crowd,
    /// The file that it was loaded from.
    pub file: Option<Arc<crate::formats::Model>>,
    pub bake: crate::animation::BakeOptions,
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

pub(super) static MODELS: LazyLock<Table<Arc<Mutex<ModelRecord>>>> =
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
    pub(super) fn insert(crowd: Crowd, file: Option<crate::formats::Model>) -> Self {
        let record = ModelRecord { crowd, file: file.map(Arc::new), bake: Default::default() };
        Self { id: MODELS.insert(Arc::new(record.into())) }
    }

    /// It waits its turn, which cannot deadlock: no callback runs, and no second model is locked.
    pub(super) fn with_record<T>(
        self,
        work: impl FnOnce(&mut ModelRecord) -> Result<T>,
    ) -> Result<T> {
        work(&mut *MODELS.get(self.id)?.lock().map_err(|_| broken("model"))?)
    }

    pub(super) fn with<T>(self, work: impl FnOnce(&mut Crowd) -> Result<T>) -> Result<T> {
        self.with_record(|record| work(&mut record.crowd))
    }
}

/// On a cache line of its own.
#[repr(align(64))]
struct Slot {
    /// The occupant's, or 0. It changes only under the lock. A stale id is refused by it alone, and so
    /// never makes the occupant look busy.
    id: AtomicU64,
    record: RwLock<Option<Box<Record>>>,
}

static SLOTS: [Slot; PHX_MAX_WORLDS] =
    [const { Slot { id: AtomicU64::new(0), record: RwLock::new(None) } }; PHX_MAX_WORLDS];

/// The use of a world for one call.
pub(super) struct Locked<G>(G);

type Occupant = Option<Box<Record>>;

impl<G: Deref<Target = Occupant>> Deref for Locked<G> {
    type Target = Record;

    fn deref(&self) -> &Record {
        self.0.as_ref().expect("a slot with an id has a record")
    }
}

impl<G: DerefMut<Target = Occupant>> DerefMut for Locked<G> {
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
        let mut guard = slot.record.write().unwrap_or_else(PoisonError::into_inner);
        *guard = Some(Box::new(record));
        slot.id.store(id, Ordering::Release);
        Ok(Self { id })
    }

    pub(super) fn remove(self) -> Result {
        let (slot, mut locked) = self.enter(RwLock::try_write)?;
        slot.id.store(0, Ordering::Release);
        slot.record.clear_poison();
        let _record = locked.0.take();
        drop(locked);
        WORLDS.remove(self.id)
    }

    /// It never waits.
    pub(super) fn lock(self) -> Result<Locked<RwLockWriteGuard<'static, Occupant>>> {
        let (slot, locked) = self.enter(RwLock::try_write)?;
        if slot.record.is_poisoned() { Err(broken("world")) } else { Ok(locked) }
    }

    /// The same for a call that only reads, beside any others.
    pub(super) fn read(self) -> Result<Locked<RwLockReadGuard<'static, Occupant>>> {
        let (slot, locked) = self.enter(RwLock::try_read)?;
        if slot.record.is_poisoned() { Err(broken("world")) } else { Ok(locked) }
    }

    /// As `lock`, for work that needs several parts of the record at once.
    pub(super) fn with<T>(self, work: impl FnOnce(&mut Record) -> Result<T>) -> Result<T> {
        work(&mut *self.lock()?)
    }

    fn enter<G>(
        self,
        lock: impl FnOnce(&'static RwLock<Occupant>) -> TryLockResult<G>,
    ) -> Result<(&'static Slot, Locked<G>)> {
        if self == BLOCK_WORLD {
            return Err(Error::new(
                PHX_BUSY,
                "a block's world serves only for steering and queries",
            ));
        }
        let is_ours = |slot: &&Slot| self.id != 0 && slot.id.load(Ordering::Acquire) == self.id;
        let slot = SLOTS.get(Handle::from_bits(self.id).row());
        let slot = slot.filter(is_ours).ok_or_else(|| stale("world", self.id))?;
        let guard = match lock(&slot.record) {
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
