//! A step of avoidance in plain `f64`, for every pair, with no grid and no lanes.

use super::*;
use crate::common::{backends, effort};

#[derive(Clone, Copy, Debug, Default)]
struct Flat(f64, f64);

impl Flat {
    fn of(vector: Vec3) -> Self {
        Self(vector.x.into(), vector.z.into())
    }

    /// This and some times another.
    fn plus(self, other: Self, times: f64) -> Self {
        Self(self.0 + other.0 * times, self.1 + other.1 * times)
    }

    fn times(self, factor: f64) -> Self {
        Self::default().plus(self, factor)
    }

    fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1
    }

    fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    fn at_most(self, length: f64) -> Self {
        self.times((length / self.length()).min(1.0))
    }
}

const DT: f64 = STEP as f64;

/// One who is far from its goal, and does not turn.
struct Walker {
    place: Flat,
    velocity: Flat,
    wanted: Flat,
    radius: f64,
    mass: f64,
    change: f64,
    stride: f64,
}

impl Walker {
    fn new(place: Vec3, mover: &Mover) -> Self {
        let (body, velocity) = (mover.body(), Flat::of(mover.velocity()));
        let (speed, change) = (f64::from(body.speed()), f64::from(body.acceleration()) * DT);
        Self {
            place: Flat::of(place),
            velocity,
            wanted: Flat::of(mover.goal().unwrap() - place).at_most(speed),
            radius: body.radius().into(),
            mass: body.mass().into(),
            change,
            stride: speed.max(velocity.length() - change) * DT,
        }
    }

    fn way_to(&self, other: &Self) -> Flat {
        other.place.plus(self.place, -1.0)
    }

    /// The distance within which the two can touch in this step.
    fn reach(&self, other: &Self) -> f64 {
        self.radius + self.stride + other.radius + other.stride
    }

    fn sidestep(&self, other: &Self) -> Flat {
        let (way, radii) = (self.way_to(other), self.radius + other.radius);
        let (square, range) = (way.dot(way), self.reach(other) + 5.0 * self.radius);
        let closing = self.wanted.plus(other.velocity, -0.5).plus(other.wanted, -0.5);
        let speed = (closing.dot(closing) + 1e-8).sqrt();
        let right = Flat(closing.1, -closing.0).times(1.0 / speed);
        let (ahead, miss, berth) = (way.dot(closing) / speed, -way.dot(right), 1.15 * radii);
        let side = (miss - 0.35 * berth).signum();
        let urgency =
            (1.0 - ahead / speed / 2.5).max(0.0) * (1.0 - square / (range * range)).max(0.0);
        let aside = (berth - miss * side).max(0.0) * speed / ahead.max(berth) * urgency;
        let room = 2.0 * radii * radii;
        let shyness = (room.min(range * range) - square).max(0.0) / room;
        let away = way.times(-0.8 * shyness * self.wanted.length() / radii);
        away.plus(right, if ahead > 0.0 { aside * side } else { 0.0 })
    }
}

/// Everyone's step, and the number of contacts.
fn steps(all: &[Walker]) -> (Vec<Flat>, usize) {
    let others = |own: usize| (0..all.len()).filter(move |&other| other != own);
    let first = |(index, own): (usize, &Walker)| {
        let aside =
            others(index).fold(Flat::default(), |sum, it| sum.plus(own.sidestep(&all[it]), 0.9));
        let speed = own.wanted.length().max(0.5 * own.stride / DT);
        let wanted = own.wanted.plus(aside.at_most(speed), 1.0).at_most(speed);
        let change = wanted.plus(own.velocity, -1.0).at_most(own.change);
        own.velocity.plus(change, 1.0).times(DT).at_most(own.stride)
    };
    let touches = |own: &Walker, other: &Walker| own.way_to(other).length() < own.reach(other);
    let contacts =
        |own: usize| Vec::from_iter(others(own).filter(|&it| touches(&all[own], &all[it])));
    let contacts = Vec::from_iter((0..all.len()).map(contacts));

    let mut steps = Vec::from_iter(all.iter().enumerate().map(first));
    for _ in 0..5 {
        let before = steps.clone();
        for (index, own) in all.iter().enumerate() {
            for &it in &contacts[index] {
                let way = own.way_to(&all[it]).plus(before[it], 1.0).plus(before[index], -1.0);
                let depth = (0.995 * (own.radius + all[it].radius) - way.length()).max(0.0);
                let share = all[it].mass / (own.mass + all[it].mass);
                steps[index] = steps[index].plus(way, -0.7 * depth * share / way.length());
            }
            steps[index] = steps[index].at_most(own.stride);
        }
    }
    for (index, own) in all.iter().enumerate() {
        let allowed = |&it: &usize| {
            let (way, radii) = (own.way_to(&all[it]), own.radius + all[it].radius);
            let room = 0.5 * (way.length() - 0.88 * radii).max(0.0);
            let closing = steps[index].dot(way) / way.length();
            if closing > room { room / closing } else { 1.0 }
        };
        let is_heaped =
            |&it: &usize| own.way_to(&all[it]).length() < 0.8 * (own.radius + all[it].radius);
        if !contacts[index].iter().any(is_heaped) {
            steps[index] =
                steps[index].times(contacts[index].iter().map(allowed).fold(1.0, f64::min));
        }
    }
    (steps, contacts.concat().len())
}

#[test]
fn every_back_end_takes_the_steps_of_the_oracle() {
    let mut contacts = 0;
    for seed in 0..effort(30) {
        let (mut random, mut movers) = (Random::new(seed), Movers::new(None));
        // Those of the second group share cells with the first, since the grid wraps round.
        let width = random.real(10.0, 25.0);
        for index in 0..20 + random.below(90) {
            let mut any = |low, high| random.real(low, high);
            let from = at(any(0.0, width) + [0.0, -97.0][index % 7 / 6], any(0.0, width));
            let radius = if index % 40 == 39 { any(1.0, 3.0) } else { any(0.2, 0.6) };
            let body = Body::default().with_radius(radius).with_mass(any(20.0, 300.0));
            let body = body.with_speed(any(0.5, 4.0)).with_acceleration(any(4.0, 30.0));
            let goal = at(any(-1.0, 1.0), any(-1.0, 1.0)).normalized() * 1e3;
            send(&mut movers, from, body.with_turn_rate(0.0), Order::go_to(goal));
        }
        // Nobody backs off in the first two seconds.
        for executor in backends().collect::<Vec<_>>().iter().cycle().take(24) {
            let before = places(&movers);
            let walker = |it: Handle| Walker::new(before[it.row()], movers.mover(it).unwrap());
            let (steps, touching) = steps(&Vec::from_iter(movers.rows().handles().map(walker)));
            contacts += touching;
            movers.step(STEP, executor).unwrap();
            for ((&was, now), step) in before.iter().zip(places(&movers)).zip(steps) {
                let error = Flat::of(now - was).plus(step, -1.0).length();
                assert!(error < 3e-4, "seed {seed}: {was:?} is off by {error}");
            }
        }
    }
    assert!(contacts > 1000, "{contacts}");
}
