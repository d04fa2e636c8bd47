//! Your own tree nodes
//!
//! A node is called once for each block of 64 rows in which any agent reaches it. Blocks run on any
//! thread and in any order, several at once, so a callback writes only its own agents' data. It must
//! return on the thread that called it, and must not throw or jump out.

use std::mem::MaybeUninit;
use std::sync::Arc;

use bytemuck::{CheckedBitPattern, checked};

use super::*;
use crate::animation::Characters;
use crate::behavior::{
    Block, Branch, Hook, Input, Outcome, Output, Ports, Registry, Signal, Status, UserNode,
};
use crate::blackboard::{Blackboard, Data, Text, Value, VariableOptions};
use crate::math::Affine;
use crate::world::{Probe, Proximity};

/// The rows of a block, and the length of each of its arrays.
pub const PHX_BLOCK: usize = 64;
/// The most ports of one node.
pub const PHX_MAX_PORTS: usize = 16;

pub type PhxDirection = u32;
/// Reads the attribute's constant or `{variable}`, or else the variable of the port's name.
pub const PHX_DIRECTION_INPUT: PhxDirection = 0;
/// Reads and writes a variable, which is created if need be.
pub const PHX_DIRECTION_OUTPUT: PhxDirection = 1;
/// Reads and writes a value of each agent's that belongs to this node. Snapshots hold it.
pub const PHX_DIRECTION_STATE: PhxDirection = 2;

/// Why a node is called.
pub type PhxHook = u32;
pub const PHX_HOOK_TICK: PhxHook = 0;
/// Before the first tick of a run.
pub const PHX_HOOK_START: PhxHook = 1;
/// A running node has lost its place. `PHX_HOOK_END` follows.
pub const PHX_HOOK_HALT: PhxHook = 2;
/// A run is over, however it ended.
pub const PHX_HOOK_END: PhxHook = 3;
pub const PHX_HOOK_SPAWN: PhxHook = 4;
pub const PHX_HOOK_DESPAWN: PhxHook = 5;
pub const PHX_HOOK_PAUSE: PhxHook = 6;
pub const PHX_HOOK_RESUME: PhxHook = 7;
pub const PHX_HOOK_RESET: PhxHook = 8;
/// From `phx_character_post`, or from a timer that the character owns.
pub const PHX_HOOK_SIGNAL: PhxHook = 9;

/// The agents that a node is called for. Agent `i` is bit `i` of a mask, element `i` of each array, and
/// row `first_row + i` of its kind. The library owns all of it, until the callback returns.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxBlock {
    /// Of this struct in the library, which later versions may add fields to.
    pub size: usize,
    /// Never 0. Write nothing of the other agents.
    pub mask: u64,
    pub first_row: u32,
    pub hook: PhxHook,
    /// The node's `PhxNodeDef.user`.
    pub user: *mut c_void,
    /// For each port, `PHX_BLOCK` values of its type; those outside the mask mean nothing.
    pub ports: *const *mut c_void,
    /// For each output or state, the agents whose values are stored afterwards. It starts as `mask`.
    pub written: *mut u64,
    /// `PHX_BLOCK` roots, to read or write; those outside the mask mean nothing.
    pub roots: *mut PhxAffine,
    /// Give it to the calls under "Steering", on this thread, to steer the agents of the mask.
    pub world: PhxWorld,
    /// In a tick, set the agents that succeed and those that go on. The others fail.
    pub success: u64,
    pub running: u64,
    pub signal_data: u64,
    pub signal_id: u32,
    /// In the tick of a decorator or a composite, how many children it has.
    pub child_count: usize,
    /// In a tick, set those who are skipped.
    pub skipped: u64,
}

pub type PhxNodeFn = Option<unsafe extern "C-unwind" fn(block: *mut PhxBlock)>;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxPortDef {
    pub size: usize,
    pub name: *const c_char,
    /// By default `PHX_TYPE_F32`.
    pub element: PhxType,
    pub direction: PhxDirection,
    /// An input's value where it has no other; with none, the tree must bind it. A state's first value.
    pub initial: PhxValue,
}
def!(PhxPortDef, element: PHX_TYPE_F32);

/// Fills in the defaults of a `PhxPortDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_port_def(def: *mut PhxPortDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// What a world must prepare for a node.
pub type PhxUses = u32;
/// It calls `phx_world_within` or `phx_world_nearest`.
pub const PHX_USES_QUERIES: PhxUses = 1;
/// It calls `phx_character_socket`, `phx_world_cast_ray` or `phx_world_cast_rays`.
pub const PHX_USES_POSES: PhxUses = 2;

/// How many children a node has. One with any runs them by `phx_block_tick_child`.
pub type PhxChildren = u32;
pub const PHX_CHILDREN_NONE: PhxChildren = 0;
/// A decorator.
pub const PHX_CHILDREN_ONE: PhxChildren = 1;
/// A composite, with one or more.
pub const PHX_CHILDREN_SOME: PhxChildren = 2;

/// A node for trees to name. It replaces an animation node of the same name.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxNodeDef {
    pub size: usize,
    pub name: *const c_char,
    pub callback: PhxNodeFn,
    /// It must last as long as the world.
    pub user: *mut c_void,
    /// `port_count` ports.
    pub ports: *const PhxPortDef,
    pub port_count: usize,
    /// `event_count` names, for `phx_block_emit`.
    pub events: *const *const c_char,
    pub event_count: usize,
    /// The hooks to be called for besides ticks, such as `1 << PHX_HOOK_HALT`.
    pub hooks: u32,
    /// Whether it is a condition, which answers at once and which conditional aborts may ask.
    pub condition: PhxBool,
    /// Any of the `PHX_USES` flags.
    pub uses: PhxUses,
    pub children: PhxChildren,
}
def!(PhxNodeDef);

/// Fills in the defaults of a `PhxNodeDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_node_def(def: *mut PhxNodeDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

/// One place of an engine's node in a tree.
pub(super) struct EngineNode {
    callback: unsafe extern "C-unwind" fn(*mut PhxBlock),
    user: User,
    hooks: u32,
    pub events: Arc<[Text]>,
    pub proximity: Option<Proximity>,
    pub probe: Option<Probe>,
    ports: Vec<Box<dyn Port>>,
}

/// Room for a block of the largest element.
type Cells = MaybeUninit<[[u64; 2]; PHX_BLOCK]>;

/// Values are staged, so that the engine sees an array whether a port is bound to a column, to a
/// constant, to a shared variable or to another type of number.
trait Port: Send + Sync {
    fn load(&self, native: &Block, cells: &mut Cells);
    /// `cells` have been loaded.
    unsafe fn store(&self, native: &mut Block, cells: &Cells, agents: u64);
}

trait Element: Data + CheckedBitPattern + Default {}
impl<T: Data + CheckedBitPattern + Default> Element for T {}

impl<T: Element> Port for Input<T> {
    fn load(&self, native: &Block, cells: &mut Cells) {
        const { assert!(size_of::<T>() <= 16 && align_of::<T>() <= align_of::<Cells>()) };
        // SAFETY: the cells are large and aligned enough, and need not be initialised.
        let cells = unsafe { &mut *cells.as_mut_ptr().cast::<MaybeUninit<[T; PHX_BLOCK]>>() };
        let values = cells.write([T::default(); PHX_BLOCK]);
        native.agents().for_each(|agent| values[agent] = native.get(self, agent));
    }

    unsafe fn store(&self, _: &mut Block, _: &Cells, _: u64) {}
}

impl<T: Element> Port for Output<T> {
    fn load(&self, native: &Block, cells: &mut Cells) {
        Input::load(self, native, cells);
    }

    unsafe fn store(&self, native: &mut Block, cells: &Cells, agents: u64) {
        let bytes = std::slice::from_raw_parts(cells.as_ptr().cast(), size_of::<[T; PHX_BLOCK]>());
        for agent in native.only(agents).agents() {
            match checked::try_pod_read_unaligned(
                &bytes[agent * size_of::<T>()..][..size_of::<T>()],
            ) {
                Ok(value) => native.set(self, agent, value),
                Err(_) => native.fault(agent, crate::expr::FaultKind::DoesNotFit),
            }
        }
    }
}

/// Where a callback finds the copies that it works on.
#[derive(Clone, Copy)]
pub(super) struct Staging {
    cells: *mut [Cells; PHX_MAX_PORTS],
    written: *const [u64; PHX_MAX_PORTS],
    /// Unless it has the kind's own.
    pub roots: Option<*mut Affine>,
}

impl EngineNode {
    /// The staging's memory is there, and the callback is not using it.
    pub(super) unsafe fn load(&self, staging: Staging, native: &Block, characters: &Characters) {
        self.ports
            .iter()
            .zip(&mut *staging.cells)
            .for_each(|(port, cells)| port.load(native, cells));
        if let Some(roots) = staging.roots {
            native.agents().for_each(|agent| roots.add(agent).write(characters.roots()[agent]));
        }
    }

    /// The staging has been loaded.
    pub(super) unsafe fn store(
        &self,
        staging: Staging,
        native: &mut Block,
        characters: &mut Characters,
    ) {
        if let Some(roots) = staging.roots {
            native
                .agents()
                .for_each(|agent| characters.roots_mut()[agent] = roots.add(agent).read());
        }
        for ((port, cells), &written) in
            self.ports.iter().zip(&*staging.cells).zip(&*staging.written)
        {
            port.store(native, cells, written);
        }
    }

    fn call(&self, mut block: PhxBlock, agents: &mut impl Access) -> Outcome {
        let (mut cells, mut written) =
            ([const { Cells::uninit() }; PHX_MAX_PORTS], [0; PHX_MAX_PORTS]);
        let (cells, written) = (&raw mut cells, &raw mut written);
        let ports: [*mut c_void; PHX_MAX_PORTS] =
            std::array::from_fn(|port| cells.cast::<Cells>().wrapping_add(port).cast());
        let (mut spare, mut staging) =
            (MaybeUninit::<[Affine; PHX_BLOCK]>::uninit(), Staging { cells, written, roots: None });
        (block.size, block.user, block.world) = (size_of::<PhxBlock>(), self.user.0, BLOCK_WORLD);
        (block.ports, block.written) = (ports.as_ptr(), written.cast());
        agents.with(&mut |native, characters| {
            // Children change the kind's roots while the callback runs.
            let is_staged = characters.row_count() < PHX_BLOCK || block.child_count > 0;
            staging.roots =
                is_staged.then(|| spare.write([Affine::IDENTITY; PHX_BLOCK]).as_mut_ptr());
            (block.mask, block.first_row) = (native.mask(), native.row(0) as u32);
            // SAFETY: both point to the arrays above.
            unsafe {
                written.write([native.mask(); PHX_MAX_PORTS]);
                self.load(staging, native, characters);
            }
            block.roots =
                staging.roots.unwrap_or_else(|| characters.roots_mut().as_mut_ptr()).cast();
        });
        let lent = &raw mut block;
        // SAFETY: all that the block points to outlives the call.
        lend_block(lent, agents, (self, staging), || unsafe { (self.callback)(lent) });
        // SAFETY: it was loaded above.
        agents.with(&mut |native, characters| unsafe { self.store(staging, native, characters) });
        let PhxBlock { success, running, skipped, .. } = block;
        Outcome::new(Status::Success, success)
            | Outcome::new(Status::Running, running & !success)
            | Outcome::new(Status::Skipped, skipped & !(success | running))
            | Outcome::new(Status::Failure, !(success | running | skipped))
    }
}

impl<'c> UserNode<Characters<'c>> for EngineNode {
    fn tick(&self, native: &mut Block, characters: &mut Characters) -> Outcome {
        self.call(PhxBlock::default(), &mut (native, characters))
    }

    fn steer(&self, branch: &mut impl Branch<Characters<'c>, ()>) -> Outcome {
        let block = PhxBlock { child_count: branch.child_count(), ..PhxBlock::default() };
        self.call(block, &mut Parent(branch, std::marker::PhantomData))
    }

    fn on(&self, hook: Hook, native: &mut Block, characters: &mut Characters) {
        let (hook, signal_id, signal_data) = match hook {
            Hook::Start => (PHX_HOOK_START, 0, 0),
            Hook::Halt => (PHX_HOOK_HALT, 0, 0),
            Hook::End(_) => (PHX_HOOK_END, 0, 0),
            Hook::Spawn => (PHX_HOOK_SPAWN, 0, 0),
            Hook::Despawn => (PHX_HOOK_DESPAWN, 0, 0),
            Hook::Pause => (PHX_HOOK_PAUSE, 0, 0),
            Hook::Resume => (PHX_HOOK_RESUME, 0, 0),
            Hook::Reset => (PHX_HOOK_RESET, 0, 0),
            Hook::Signal(Signal::Custom { id, data }) => (PHX_HOOK_SIGNAL, id, data),
            _ => return,
        };
        if self.hooks & 1 << hook != 0 {
            let block = PhxBlock { hook, signal_id, signal_data, ..PhxBlock::default() };
            _ = self.call(block, &mut (native, characters));
        }
    }
}

type Binder = Box<dyn Fn(&mut Ports) -> Box<dyn Port> + Send + Sync>;

pub(super) unsafe fn register(def: &PhxNodeDef, registry: &mut Registry<EngineNode>) -> Result {
    let (name, user, hooks) = (string(def.name, "a node's name")?, User(def.user), def.hooks);
    let no_callback = || Error::new(PHX_BAD_POINTER, format_args!("`{name}` has no callback"));
    let callback = def.callback.ok_or_else(no_callback)?;
    if def.port_count > PHX_MAX_PORTS {
        return Err(Error::argument(format_args!("`{name}` has over {PHX_MAX_PORTS} ports")));
    }
    if hooks >> PHX_HOOK_SIGNAL > 1 {
        return Err(Error::argument(format_args!("`{name}` asks for an unknown PhxHook")));
    }
    if def.uses & !(PHX_USES_QUERIES | PHX_USES_POSES) != 0 {
        return Err(Error::argument(format_args!("`{name}` has unknown PhxUses")));
    }
    let [makes_queries, probes] =
        [PHX_USES_QUERIES, PHX_USES_POSES].map(|flag| def.uses & flag != 0);
    let events = array(def.events, def.event_count, "events")?.iter();
    let events = events.map(|&event| Ok(Text::new(string(event, "an event's name")?)?));
    let events = events.collect::<Result<Arc<[Text]>>>()?;
    let binders = read_defs(def.ports, def.port_count, "ports")?.into_iter();
    let binders = binders.map(|port| with_element!(port.element, T => binder::<T>(&port)));
    let binders = binders.collect::<Result<Vec<_>>>()?;
    let build = move |ports: &mut Ports| {
        let proximity = makes_queries.then(|| Proximity::new(ports));
        let probe = probes.then(|| Probe::new(ports));
        let ports = binders.iter().map(|bind| bind(ports)).collect();
        EngineNode { callback, user, hooks, events: events.clone(), proximity, probe, ports }
    };
    match (def.children, def.condition) {
        (PHX_CHILDREN_NONE, 0) => registry.action(name, build),
        (PHX_CHILDREN_NONE, _) => registry.condition(name, build),
        (PHX_CHILDREN_ONE, 0) => registry.decorator(name, build),
        (PHX_CHILDREN_SOME, 0) => registry.composite(name, build),
        _ => {
            return Err(Error::argument(format_args!(
                "`{name}` has unknown PhxChildren, or is a condition with some"
            )));
        }
    };
    Ok(())
}

unsafe fn binder<T: Element>(def: &PhxPortDef) -> Result<Binder> {
    let name = string(def.name, "a port's name")?.to_owned();
    let initial =
        def.initial.get()?.map(|value| convert::<T>(&name, def.element, &value)).transpose()?;
    Ok(match (def.direction, initial) {
        (PHX_DIRECTION_INPUT, Some(value)) => {
            Box::new(move |ports| Box::new(ports.input(&name, value)))
        }
        (PHX_DIRECTION_INPUT, None) => Box::new(move |ports| Box::new(ports.required::<T>(&name))),
        (PHX_DIRECTION_OUTPUT, _) => Box::new(move |ports| Box::new(ports.output::<T>(&name))),
        (PHX_DIRECTION_STATE, _) => {
            Box::new(move |ports| Box::new(ports.state(initial.unwrap_or_default())))
        }
        (other, _) => return Err(Error::argument(format_args!("{other} is no PhxDirection"))),
    })
}

/// By a blackboard's rules, and with its messages.
fn convert<T: Element>(name: &str, element: PhxType, value: &Value) -> Result<T> {
    let mut board = Blackboard::new();
    board.add_dynamic(name, type_of(element)?, Some(value), VariableOptions::default())?;
    let agent = board.spawn();
    Ok(*board.get(board.key(name)?, agent)?)
}
