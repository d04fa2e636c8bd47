//! What scripts call on a world, and hear from it.

use godot::prelude::*;
use phalanx::Handle;
use phalanx::animation::{Player, Wrap};
use phalanx::navigation::{Obstacle, ObstacleId, Order};
use phalanx::spatial::Ray;
use phalanx::world::Query;

// The class comes with items that its macro has made.
use super::*;
use crate::convert::{self, handle, vec3};
use crate::crowd::PhalanxCrowd;
use crate::simulation::World;
use crate::{Result, or_error};

#[godot_api(no_typed_signals)]
impl PhalanxWorld {
    /// An answer of a tree node.
    #[constant]
    const FAILURE: i32 = 0;
    /// An answer of a tree node.
    #[constant]
    const SUCCESS: i32 = 1;
    /// An answer of an action that goes on.
    #[constant]
    const RUNNING: i32 = 2;

    /// A step is over, and its other signals have come.
    #[signal]
    fn stepped();
    /// They have crossed an event of a clip.
    #[signal]
    fn clip_event(event: GString, characters: PackedInt64Array);
    /// Their trees have come to an Emit node.
    #[signal]
    fn tree_event(event: GString, characters: PackedInt64Array, values: VarArray);
    /// Their state machines have entered a state.
    #[signal]
    fn state_entered(layer: GString, state: GString, characters: PackedInt64Array);
    /// They have reached their goals.
    #[signal]
    fn arrived(characters: PackedInt64Array);
    /// They are stuck, off the level, or have no way to their goals.
    #[signal]
    fn blocked(characters: PackedInt64Array);
    /// Their trees have despawned them, so in this step's other signals they are no longer alive. [method despawn] sends none.
    #[signal]
    fn despawned(characters: PackedInt64Array);

    /// Takes steps now, each with its signals.
    #[func(gd_self)]
    pub(super) fn step(mut this: Gd<Self>, #[opt(default = 1)] count: i64) {
        if count < 0 {
            return or_error(Err("the count of steps is negative".into()));
        }
        for _ in 0..count {
            // A script's node may have freed it.
            let is_heard = |signal: &str| this.is_instance_valid() && this.has_connections(signal);
            let emissions =
                Self::with(this.clone(), |it| Ok(it.step()?.then(|| it.emissions(is_heard))));
            let Some(emissions) = emissions.filter(|_| this.is_instance_valid()) else { return };
            for (signal, arguments) in emissions.into_iter().chain([("stepped", Vec::new())]) {
                this.emit_signal(signal, &arguments);
                if !this.is_instance_valid() {
                    return;
                }
            }
        }
    }

    /// Adds an action for trees to name. [param function] gets a batch, and returns an answer for each of its characters, or one for all.
    /// The batch is a Dictionary of arrays: [code]characters[/code], [code]positions[/code], and one for each port. [param inputs] and
    /// [param outputs] name the ports, each with a bool, a float, a Vector3 or 0 for a character. Write outputs into their arrays.
    #[func(gd_self)]
    fn add_action(
        this: Gd<Self>,
        name: GString,
        function: Callable,
        inputs: VarDictionary,
        outputs: VarDictionary,
    ) {
        Self::add_node(this, &name, function, [&inputs, &outputs], false);
    }

    /// Adds a condition, which answers at once. See [method add_action].
    #[func(gd_self)]
    fn add_condition(this: Gd<Self>, name: GString, function: Callable, inputs: VarDictionary) {
        Self::add_node(this, &name, function, [&inputs, &VarDictionary::new()], true);
    }

    /// The crowd of the kind with this name.
    #[func(gd_self)]
    fn get_crowd(this: Gd<Self>, kind: GString) -> Option<Gd<PhalanxCrowd>> {
        Self::muster(this.clone());
        Self::with(this.clone(), |simulation| {
            let wanted = simulation.world.find_kind(&kind.to_string());
            let own = Self::crowds(&this).into_iter().find(|it| {
                wanted.is_some()
                    && it.clone().bind_mut().kind(this.instance_id(), simulation) == wanted
            });
            Ok(Some(own.ok_or_else(|| format!("there is no kind `{kind}`"))?))
        })
    }

    /// Removes them.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>, characters: Variant) {
        Self::for_each(this, &characters, |world, it| Ok(world.despawn(it)?));
    }

    /// Sends them to a place, around which they pack. A negative speed stands for their own.
    #[func(gd_self)]
    fn go_to(
        this: Gd<Self>,
        characters: Variant,
        place: Vector3,
        #[opt(default = -1.0)] speed: f32,
    ) {
        Self::order(this, &characters, Order::go_to(vec3(place)), speed);
    }

    /// Sends them after another.
    #[func(gd_self)]
    fn chase(this: Gd<Self>, characters: Variant, other: i64, #[opt(default = -1.0)] speed: f32) {
        if Self::with(this.clone(), |it| alive(&it.world, other).map(|_| true)) {
            Self::order(this, &characters, Order::chase(handle(other)), speed);
        }
    }

    /// Drives them at a velocity, as a player does a hero.
    #[func(gd_self)]
    fn drive(this: Gd<Self>, characters: Variant, velocity: Vector3) {
        Self::order(this, &characters, Order::velocity(vec3(velocity)), -1.0);
    }

    /// Ends their orders.
    #[func(gd_self)]
    fn stop(this: Gd<Self>, characters: Variant) {
        Self::order(this, &characters, Order::STOP, -1.0);
    }

    /// Pauses their trees, so that your own orders stand, or lets those go on.
    #[func(gd_self)]
    fn set_thinking(this: Gd<Self>, characters: Variant, thinks: bool) {
        Self::for_each(this, &characters, |world, it| {
            Ok(if thinks { world.resume(it) } else { world.pause(it) }?)
        });
    }

    /// Fades a clip in on a layer. A state machine there takes over again at its next transition. One that does not loop stays on its last
    /// frame; play [code]move[/code] to go back to the locomotion.
    #[func(gd_self)]
    fn play(
        this: Gd<Self>,
        characters: Variant,
        clip: GString,
        #[opt(default = true)] loops: bool,
        #[opt(default = 0.2)] fade: f32,
        #[opt(default = "base")] layer: GString,
    ) {
        let (clip, layer, wrap) =
            (clip.to_string(), layer.to_string(), if loops { Wrap::Loop } else { Wrap::Clamp });
        Self::for_each(this, &characters, |world, it| {
            let crowd = world.kind(it)?.crowd();
            let (layer, player) =
                (crowd.find_layer(&layer)?, Player::new(crowd.find_clip(&clip)?, wrap));
            Ok(world.character(it)?.cross_fade(layer, player, fade)?)
        });
    }

    /// Whether a layer's clip has played to its end. A loop never has.
    #[func(gd_self)]
    fn is_finished(
        this: Gd<Self>,
        character: i64,
        #[opt(default = "base")] layer: GString,
    ) -> bool {
        Self::with(this, |it| {
            let character = alive(&it.world, character)?;
            let layer = it.world.kind(character)?.crowd().find_layer(&layer.to_string())?;
            Ok(it.world.character(character)?.playback(layer)?.is_finished())
        })
    }

    /// Puts a rigid part on, or takes it off.
    #[func(gd_self)]
    fn wear(this: Gd<Self>, characters: Variant, part: GString, worn: bool) {
        let part = part.to_string();
        Self::for_each(this, &characters, |world, it| {
            let part = world.kind(it)?.crowd().find_part(&part)?;
            Ok(world.character(it)?.wear(part, worn)?)
        });
    }

    /// Writes their value of a variable.
    #[func(gd_self)]
    fn set_value(this: Gd<Self>, characters: Variant, variable: GString, value: Variant) {
        let name = variable.to_string();
        Self::for_each(this, &characters, |world, it| {
            let board = world.kind_mut(it)?.blackboard_mut();
            let variable = board.find(&name)?;
            Ok(board.set_value(variable, it, convert::value(&value, board.ty(variable))?)?)
        });
    }

    /// A character's value of a variable.
    #[func(gd_self)]
    fn get_value(this: Gd<Self>, character: i64, variable: GString) -> Variant {
        Self::with(this, |it| {
            let board = it.world.kind(alive(&it.world, character)?)?.blackboard();
            Ok(convert::variant(
                &board.value(board.find(&variable.to_string())?, handle(character))?,
            ))
        })
    }

    /// Whether it has spawned, and not despawned.
    #[func(gd_self)]
    fn is_alive(this: Gd<Self>, character: i64) -> bool {
        Self::with(this, |it| Ok(it.world.contains(handle(character))))
    }

    /// Where it stands, and how it is turned.
    #[func(gd_self)]
    fn get_root(this: Gd<Self>, character: i64) -> Transform3D {
        Self::with(this, |it| Ok(convert::transform(it.world.root(alive(&it.world, character)?)?)))
    }

    /// Teleports it.
    #[func(gd_self)]
    fn set_root(this: Gd<Self>, character: i64, root: Transform3D) {
        Self::with(this, |it| {
            it.world.character(alive(&it.world, character)?)?.set_root(
                Some(convert::affine(root))
                    .filter(|it| it.is_finite() && it.inverse().is_some())
                    .ok_or("the root is not finite, or is scaled to nothing")?,
            );
            Ok(it.world.snap(handle(character))?)
        });
    }

    /// Its team's number.
    #[func(gd_self)]
    fn get_team(this: Gd<Self>, character: i64) -> i64 {
        Self::with(this, |it| Ok(it.world.team(alive(&it.world, character)?)?.into()))
    }

    /// The state of a layer's machine. It is empty if there is none.
    #[func(gd_self)]
    fn get_state(
        this: Gd<Self>,
        character: i64,
        #[opt(default = "base")] layer: GString,
    ) -> GString {
        Self::with(this, |it| {
            it.world.kind(alive(&it.world, character)?)?.crowd().find_layer(&layer.to_string())?;
            Ok(it.world.state(handle(character), &layer.to_string()).unwrap_or_default().into())
        })
    }

    /// Those who are within a radius, the nearest first. A negative team stands for any.
    #[func(gd_self)]
    fn find_within(
        this: Gd<Self>,
        center: Vector3,
        radius: f32,
        #[opt(default = -1)] team: i64,
    ) -> PackedInt64Array {
        Self::with(this, |it| {
            let (query, mut found) = (Query::within(vec3(center), radius), Vec::new());
            it.world
                .within(&u16::try_from(team).map_or(query, |team| query.of_team(team)), &mut found);
            Ok(convert::ids(found.iter().map(|it| it.character)))
        })
    }

    /// The first whom a ray meets, as [code]character[/code] and [code]position[/code], or an empty Dictionary. A kind without hit boxes is
    /// met by boxes around its limbs.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, from: Vector3, direction: Vector3) -> VarDictionary {
        Self::with(this, |it| {
            if !(from.is_finite() && direction.is_finite()) || direction == Vector3::ZERO {
                return Err("the ray is not finite, or has no direction".into());
            }
            let (ray, mut hit) = (Ray::new(vec3(from), vec3(direction)), VarDictionary::new());
            if let Some((character, distance)) = it.pick(ray)? {
                hit.set("character", convert::id(character));
                hit.set("position", convert::vector(ray.at(distance)));
            }
            Ok(hit)
        })
    }

    /// Keeps a node on a socket of a character, or with no name on its root, until either is gone. It keeps its scale.
    #[func(gd_self)]
    fn attach(
        this: Gd<Self>,
        node: Option<Gd<Node3D>>,
        character: i64,
        #[opt(default = "")] socket: GString,
    ) {
        Self::with(this, |it| {
            let node = node.ok_or("the node is null")?;
            let crowd = it.world.kind(alive(&it.world, character)?)?.crowd();
            let socket =
                (!socket.is_empty()).then(|| crowd.find_socket(&socket.to_string())).transpose()?;
            it.attachments.add(node, handle(character), socket);
            Ok(())
        });
    }

    /// Lets a node go, where it is.
    #[func(gd_self)]
    fn detach(this: Gd<Self>, node: Option<Gd<Node3D>>) {
        Self::with(this, |it| {
            it.attachments.remove(&node.ok_or("the node is null")?);
            Ok(())
        });
    }

    /// Reads [member level] again. Obstacles stay.
    #[func(gd_self)]
    fn rebuild_level(this: Gd<Self>) {
        Self::with(this.clone(), |it| this.bind().take_level(it));
    }

    /// Closes the level under a box, and returns a number for [method remove_obstacle].
    #[func(gd_self)]
    fn add_obstacle(this: Gd<Self>, bounds: Aabb) -> i64 {
        Self::with(this, |it| {
            let obstacle = Obstacle::cuboid(vec3(bounds.center()), vec3(bounds.size * 0.5));
            Ok(it
                .world
                .level_mut()
                .ok_or("the world has no level")?
                .add_obstacle(obstacle)?
                .to_bits() as i64)
        })
    }

    /// Opens the level again.
    #[func(gd_self)]
    fn remove_obstacle(this: Gd<Self>, obstacle: i64) {
        Self::with(this, |it| {
            Ok(it
                .world
                .level_mut()
                .ok_or("the world has no level")?
                .remove_obstacle(ObstacleId::from_bits(obstacle as u64))?)
        });
    }

    /// All that changes in the world.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        Self::with(this, |it| {
            let mut bytes = Vec::new();
            it.world.save(&mut bytes);
            Ok(bytes.into())
        })
    }

    /// Goes on from a saved state, which may be from before a patch. If it returns false, the world is as it was.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> bool {
        Self::with(this, |it| {
            let report = it.world.load(bytes.as_slice())?;
            report.adjustments().iter().for_each(|it| godot_warn!("phalanx: {it}"));
            let firsts = it.world.kinds().iter().filter_map(|it| it.rows().handles().next());
            if firsts.into_iter().any(|it| report.handle(it) != it) {
                godot_warn!(
                    "phalanx: the crowds were saved in another order; pass each character that you stored through `get_loaded`"
                );
            }
            Ok(true)
        })
    }

    /// Who a character that you stored beside the latest loaded state is now. It differs if the crowds have changed their order, and is 0 if its
    /// kind is gone.
    #[func(gd_self)]
    fn get_loaded(this: Gd<Self>, character: i64) -> i64 {
        Self::with(this, |it| Ok(convert::id(it.world.load_report().handle(handle(character)))))
    }

    /// A hash of the simulation that is the same on every machine.
    #[func(gd_self)]
    fn get_state_hash(this: Gd<Self>) -> GString {
        Self::with(this, |it| Ok((&format!("{:016x}", it.world.state_hash())).into()))
    }

    /// The microseconds that the library has taken to step, cull and pose since the last call.
    #[func(gd_self)]
    fn take_library_usec(this: Gd<Self>) -> i64 {
        Self::with(this, |it| Ok(std::mem::take(&mut it.library_time).as_micros() as i64))
    }

    /// Serves the tree editor and debugger on this machine, and returns its URL.
    #[func(gd_self)]
    fn open_debugger(this: Gd<Self>, #[opt(default = true)] opens_browser: bool) -> GString {
        Self::with(this, |it| Ok((&it.inspect(opens_browser)?).into()))
    }
}

impl PhalanxWorld {
    /// Nothing is done unless all are alive.
    fn for_each(
        this: Gd<Self>,
        characters: &Variant,
        mut work: impl FnMut(&mut World, Handle) -> Result,
    ) {
        Self::with(this, |simulation| {
            let (all, world) = (convert::handles(characters)?, &mut simulation.world);
            all.iter().try_for_each(|&it| alive(world, convert::id(it)).map(drop))?;
            all.into_iter()
                .try_for_each(|it| if world.contains(it) { work(world, it) } else { Ok(()) })
        });
    }

    fn order(this: Gd<Self>, characters: &Variant, order: Order, speed: f32) {
        let order = if speed < 0.0 { order } else { order.with_speed(speed) };
        Self::for_each(this, characters, |world, it| Ok(world.order(it, order)?));
    }

    fn add_node(
        mut this: Gd<Self>,
        name: &GString,
        function: Callable,
        ports: [&VarDictionary; 2],
        is_condition: bool,
    ) {
        if this.bind().simulation.is_none() {
            return or_error(this.bind_mut().scripts.add(
                &name.to_string(),
                function,
                ports,
                is_condition,
            ));
        }
        Self::with(this, |simulation| {
            simulation.scripts.add(&name.to_string(), function, ports, is_condition)?;
            (0..simulation.sources.len()).for_each(|source| simulation.load(source));
            Ok(())
        });
    }
}

fn alive(world: &World, character: i64) -> Result<Handle> {
    let found = Some(handle(character)).filter(|&it| world.contains(it));
    Ok(found.ok_or_else(|| format!("the character {character} is not alive"))?)
}
