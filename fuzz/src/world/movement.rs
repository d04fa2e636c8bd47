//! The calls of navigation.

use phalanx::Handle;
use phalanx::math::Vec3;
use phalanx::navigation::{Body, Level, LevelOptions, Link, LinkId, Obstacle, ObstacleId, Order};

use super::calls::{Answer, Arguments, told};
use super::stage::Arena;

pub const CALLS: [&str; 7] = ["order", "face", "body", "route", "level", "build", "unbuild"];

/// The first is open ground. The others are 40 tiles wide around the origin, with walls.
pub fn level(index: usize) -> Option<Level> {
    let cost = |at: usize| {
        if at % 40 % (3 + index) == 2 && at / 40 % 7 != 3 { 0 } else { 1 + u8::from(at % 11 == 0) }
    };
    let options = LevelOptions::default().with_origin(Vec3::new(-20.0, 0.0, -20.0));
    let level = || {
        Level::from_tiles(
            40,
            &Vec::from_iter((0..1600).map(cost)),
            &options.with_search_budget(300),
        )
    };
    (index > 0).then(|| level().expect("it has floors"))
}

pub fn call(name: &str, world: &mut Arena, characters: &[Handle], args: &mut Arguments) -> Answer {
    let who = args.made(characters, Handle::from_bits);
    match name {
        "order" => {
            let (other, choice) = (args.made(characters, Handle::from_bits), args.index());
            let (vector, within) = (args.vector() * 4.0, args.float());
            let orders = [
                Order::go_to(vector),
                Order::go_to(vector).within(within),
                Order::go_to(vector).with_speed(9.0 * within),
                Order::chase(other).within(within),
                Order::keep_slot(other, vector),
                Order::flee(vector, 5.0 * within),
                Order::velocity(vector),
                Order::STOP,
            ];
            told(world.order(who, orders[choice % orders.len()]))
        }
        "face" => told(world.face(who, (args.index() > 0).then(|| args.vector()))),
        "body" => {
            let (flags, body) = (args.index(), Body::default().with_radius(args.float()));
            let body = body.with_mass(args.float()).with_speed(args.float());
            let body = body.with_acceleration(args.float()).with_turn_rate(args.float());
            told(world.set_body(who, body.with_solid(flags != 1).with_holding_ground(flags == 2)))
        }
        "route" => told(world.route(who).map(Vec::from_iter)),
        "level" => Ok(world.set_level(level(args.index() % 3)).is_some().to_string()),
        "build" => {
            let (choice, place, size) = (args.index(), args.vector() * 4.0, args.vector());
            let level = world.level_mut().ok_or("there is no level")?;
            match choice % 4 {
                0 => told(level.add_obstacle(Obstacle::cuboid(place, size).with_turn(size.y))),
                1 => told(level.add_obstacle(Obstacle::cylinder(place, size.x, size.y))),
                2 => told(level.add_link(Link::new(place, size))),
                _ => told(level.add_link(Link::new(size, place).one_way().with_speed(size.y))),
            }
        }
        _ => {
            let (id, level) = (args.index() as u64, world.level_mut().ok_or("there is no level")?);
            let removed = level.remove_obstacle(ObstacleId::from_bits(id));
            told(removed.or_else(|_| level.remove_link(LinkId::from_bits(id))))
        }
    }
}
