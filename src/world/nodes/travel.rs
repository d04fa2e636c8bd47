//! Nodes that give an order, and watch how it goes.

use super::port::Port;
use super::settings::Settings;
use crate::Handle;
use crate::animation::Characters;
use crate::behavior::{Block, Input, Outcome, Output, Status, Values};
use crate::blackboard::Data;
use crate::expr::FaultKind;
use crate::math::{Vec3, formula::sin_cos};
use crate::navigation::{MoveStatus, Order};
use crate::rows::Bits;
use crate::simd::prefetch_ahead;

/// Stands for the speed of the body, where a node has none.
const OWN_SPEED: f32 = f32::MIN;

#[derive(Clone, Debug)]
pub(super) struct Travel {
    goal: Goal,
    speed: Port<f32>,
    /// The seconds of being stuck after which it fails, and those so far.
    patience: Port<f32>,
    stuck_for: Output<f32>,
}

#[derive(Clone, Debug)]
enum Goal {
    Place { target: Port<Vec3>, within: Port<f32> },
    Character { other: Port<Handle>, within: Port<f32> },
    Away { target: Port<Vec3>, distance: Port<f32> },
    Slot { leader: Port<Handle>, offset: Port<Vec3> },
    Anywhere(Wander),
}

#[derive(Clone, Debug)]
struct Wander {
    center: Option<Port<Vec3>>,
    radius: Port<f32>,
    pause: Port<f32>,
    /// Where the run began.
    home: Output<Vec3>,
    spot: Output<Vec3>,
    /// The seconds until it picks the next spot. It is infinite on the way to one.
    rest: Output<f32>,
}

impl Travel {
    pub fn move_to(settings: &mut Settings<'_, '_, '_>) -> Self {
        let (follows, ports) = (settings.has("character"), &mut *settings.ports);
        if follows && ports.node().attribute("target").is_some_and(|it| !it.trim().is_empty()) {
            ports.refuse("give `target` or `character`, not both");
        }
        let within = Port::new(ports, "within", Some(0.5));
        let goal = if follows {
            ports.text("target");
            Goal::Character { other: Port::Plain(ports.required("character")), within }
        } else {
            ports.text("character");
            Goal::Place { target: Port::new(ports, "target", None), within }
        };
        Self::new(settings, goal, 30.0)
    }

    pub fn flee(settings: &mut Settings<'_, '_, '_>) -> Self {
        let (target, distance) = (
            Port::new(settings.ports, "target", None),
            settings.ports.expression_or("distance", 10.0),
        );
        Self::new(settings, Goal::Away { target, distance: Port::Formula(distance) }, 30.0)
    }

    pub fn keep_slot(settings: &mut Settings<'_, '_, '_>) -> Self {
        let (leader, offset) = (
            Port::Plain(settings.ports.required("leader")),
            Port::new(settings.ports, "offset", None),
        );
        Self::new(settings, Goal::Slot { leader, offset }, 30.0)
    }

    pub fn wander(settings: &mut Settings<'_, '_, '_>) -> Self {
        let (has_center, ports) = (settings.has("center"), &mut *settings.ports);
        if !has_center {
            ports.text("center");
        }
        let wander = Wander {
            center: has_center.then(|| Port::new(ports, "center", None)),
            radius: Port::Formula(ports.expression_or("radius", 5.0)),
            pause: Port::Formula(ports.expression_or("pause", 1.0)),
            home: ports.state(Vec3::zero()),
            spot: ports.state(Vec3::zero()),
            rest: ports.state(0.0),
        };
        Self::new(settings, Goal::Anywhere(wander), 0.0)
    }

    fn new(settings: &mut Settings<'_, '_, '_>, goal: Goal, patience: f32) -> Self {
        settings.need_movement();
        let speed = Port::new(settings.ports, "speed", Some(OWN_SPEED));
        Self {
            goal,
            speed,
            patience: Port::Formula(settings.ports.expression_or("patience", patience)),
            stuck_for: settings.ports.state(0.0),
        }
    }

    pub fn start<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
        if let Goal::Anywhere(wander) = &self.goal {
            block.set_each(&wander.home, |agent| characters.roots()[agent].translation());
            block.set_all(&wander.rest, 0.0);
        }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        match &self.goal {
            Goal::Place { target, within } => {
                self.give(block, characters, (target, within), |target, within| {
                    Order::go_to(target).within(within)
                })
            }
            Goal::Character { other, within } => {
                self.give(block, characters, (other, within), |other, within| {
                    Order::chase(other).within(within)
                })
            }
            Goal::Away { target, distance } => {
                self.give(block, characters, (target, distance), Order::flee)
            }
            Goal::Slot { leader, offset } => {
                let outcome = self.give(block, characters, (leader, offset), Order::keep_slot);
                Outcome::new(
                    Status::Running,
                    outcome.mask(Status::Running) | outcome.mask(Status::Success),
                )
            }
            Goal::Anywhere(wander) => self.wander_on(wander, block, characters),
        }
    }

    /// Gives each agent the order that two ports make, and answers as its mover stands.
    #[inline(always)]
    fn give<A: Data + Copy + Default, B: Data + Copy + Default, X>(
        &self,
        block: &mut Block<'_, X>,
        characters: &mut Characters<'_>,
        ports: (&Port<A>, &Port<B>),
        order: impl Fn(A, B) -> Order,
    ) -> Outcome {
        let (movers, ties, roots) = characters.movers();
        // Blocks mostly come in order, and much alike.
        if block.mask().count_ones() > 16 {
            prefetch_ahead(movers, movers.len());
        }
        let (mut first, mut second, mut speeds) = (None, None, None);
        ports.0.compute(block, &mut first);
        ports.1.compute(block, &mut second);
        self.speed.compute(block, &mut speeds);
        let (first, second) = (ports.0.view(block, &first), ports.1.view(block, &second));
        let (speeds, issuer) = (self.speed.view(block, &speeds), issuer(block));
        let order = |agent| order(first.at(agent), second.at(agent));
        let (mut running, mut arrived, mut stuck, mut refused) = (0, 0, 0, 0);
        for agent in
            Bits(if movers.is_empty() { 0 } else { first.mask & second.mask & speeds.mask })
        {
            let (mover, speed) = (&mut movers[agent], speeds.at(agent));
            let order =
                if speed == OWN_SPEED { order(agent) } else { order(agent).with_speed(speed) };
            if !mover.has_order(&order, issuer)
                && mover
                    .obey(&mut ties[agent], (&order, issuer), || roots[agent].translation())
                    .is_err()
            {
                refused |= 1 << agent;
                continue;
            }
            match mover.status() {
                MoveStatus::Arrived => arrived |= 1 << agent,
                MoveStatus::Stuck => stuck |= 1 << agent,
                MoveStatus::Unreachable | MoveStatus::OffLevel => {}
                _ => running |= 1 << agent,
            }
        }
        block.only(!stuck).set_all(&self.stuck_for, 0.0);
        if stuck != 0 {
            let patience = self.patience.values(&mut block.only(stuck));
            for agent in Bits(patience.mask()) {
                let seconds = block.get(&self.stuck_for, agent) + block.dt(agent).as_secs_f32();
                block.set(&self.stuck_for, agent, seconds);
                running |= u64::from(seconds <= patience.at(agent)) << agent;
            }
        }
        Bits(refused).for_each(|agent| block.fault(agent, FaultKind::DoesNotFit));
        Outcome::new(Status::Running, running) | Outcome::new(Status::Success, arrived)
    }

    fn wander_on<X>(
        &self,
        wander: &Wander,
        block: &mut Block<'_, X>,
        characters: &mut Characters<'_>,
    ) -> Outcome {
        let (mut due, mut walking, mut running) = (0, 0, block.mask());
        for agent in block.agents() {
            let rest = block.get(&wander.rest, agent) - block.dt(agent).as_secs_f32();
            block.set(&wander.rest, agent, if rest > 0.0 { rest } else { f32::INFINITY });
            due |= u64::from(rest <= 0.0) << agent;
            walking |= u64::from(rest <= 0.0 || rest == f32::INFINITY) << agent;
        }
        if due != 0 {
            running &= !due | wander.pick(&mut block.only(due));
        }
        let block = &mut block.only(walking & running);
        let (spot, within) = (Port::Plain(*wander.spot), Port::Plain(Input::constant(0.3)));
        let outcome = self.give(block, characters, (&spot, &within), |spot, within| {
            Order::go_to(spot).within(within)
        });
        // After a spot that it could not reach, it soon tries another.
        let (arrived, block) =
            (outcome.mask(Status::Success), &mut block.only(!outcome.mask(Status::Running)));
        let pauses = wander.pause.values(block);
        for agent in block.agents() {
            let pause = pauses
                .get(agent)
                .filter(|it| it.is_finite() && arrived >> agent & 1 == 1)
                .unwrap_or(0.1);
            let pause = pause * block.random(agent).real(0.5, 1.5);
            block.set(&wander.rest, agent, pause);
        }
        stop_own(block, characters);
        Outcome::new(Status::Running, running)
    }
}

impl Wander {
    /// Picks a spot in its disc for each agent, and returns those who have one.
    fn pick<X>(&self, block: &mut Block<'_, X>) -> u64 {
        let centers: Values<Vec3> = self.center.unwrap_or(Port::Plain(*self.home)).values(block);
        let radii = self.radius.values(block);
        for agent in Bits(centers.mask() & radii.mask()) {
            let random = block.random(agent);
            let ((sin, cos), part) =
                (sin_cos(random.real(0.0, std::f32::consts::TAU)), random.real(0.0, 1.0).sqrt());
            block.set(
                &self.spot,
                agent,
                centers.at(agent) + Vec3::new(sin, 0.0, cos) * (part * radii.at(agent)),
            );
        }
        centers.mask() & radii.mask()
    }
}

/// It is never 0, which is the host's.
#[inline(always)]
fn issuer<X>(block: &Block<'_, X>) -> u32 {
    block.node_index() % 2047 + 1
}

/// Stops those whose order is still this node's.
pub(super) fn stop_own<X>(block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
    let (issuer, (movers, ties, _)) = (issuer(block), characters.movers());
    for agent in block.agents() {
        if let Some(mover) = movers.get_mut(agent).filter(|mover| mover.issuer() == issuer) {
            mover.obey(&mut ties[agent], (&Order::STOP, 0), Vec3::zero).expect("it has no numbers");
        }
    }
}
