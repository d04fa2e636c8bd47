//! 10,000 agents avoid each other in counterflow, and find their way to one goal.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use phalanx::math::{Random, Vec3};
use phalanx::navigation::{Body, Level, LevelOptions, MoveStatus, Movers, Order};
use polyanya::Triangulation;

use crate::Result;
use crate::contest::{Comparison, Contest, Stopwatch};
use crate::settings::Settings;

const AGENTS: usize = 10_000;
const RADIUS: f32 = 0.4;
const SPEED: f32 = 1.4;
const STEP: f32 = 1.0 / 30.0;
const STEPS: usize = 45;
/// How far and for how many seconds phalanx's agents look ahead.
const RANGE: f32 = 7.0 * RADIUS + 2.0 * SPEED * STEP;
const HORIZON: f32 = 2.5;

/// The town's side, and that of each plot, in metres.
const TOWN: usize = 256;
const PLOT: usize = 16;

pub fn compare(settings: &Settings) -> Result<Vec<Comparison>> {
    let mut comparisons = avoidance(settings)?;
    for is_whole_walk in [false, true] {
        comparisons.extend(one_goal(settings, is_whole_walk)?);
    }
    Ok(comparisons)
}

/// Rows 1.5 m apart walk opposite ways. A round's result is the mean headway, as a part of a free walker's.
fn avoidance(settings: &Settings) -> Result<Vec<Comparison>> {
    let mut random = Random::new(1);
    let agent = |index: usize| {
        let [x, z] = [index % 100, index / 100].map(|at| at as f32 * 1.5 + random.real(-0.3, 0.3));
        (Vec2::new(x, z), if (index / 100).is_multiple_of(2) { 1.0 } else { -1.0 })
    };
    let agents = Vec::from_iter((0..AGENTS).map(agent));
    let headway = |ends: Vec<f32>| {
        let sum: f32 =
            agents.iter().zip(ends).map(|((start, way), end)| (end - start.x) * way).sum();
        sum / (AGENTS * STEPS) as f32 / (SPEED * STEP)
    };

    let mut start = Movers::new(None);
    for &(place, way) in &agents {
        let mover = start.spawn(Vec3::new(place.x, 0.0, place.y), Body::default())?;
        start.order(mover, Order::go_to(Vec3::new(1e6 * way, 0.0, place.y)))?;
    }
    let ours = |stopwatch: &mut Stopwatch| {
        let mut movers = start.clone();
        stopwatch.time(|| (0..STEPS).for_each(|_| movers.step(STEP, &settings.serial).unwrap()));
        headway(movers.roots().iter().map(|root| root.translation().x).collect())
    };
    let theirs = |stopwatch: &mut Stopwatch| headway(stopwatch.time(|| dodgy(&agents)));
    let contest = Contest::new("nav/avoid", AGENTS * STEPS, "agent", ours);
    contest.peer("dodgy_2d", Some(5.0), theirs).run(|ours, theirs| ours.min(*theirs) > 0.6)
}

/// Its own simulator tries every pair, so neighbours come from a plain grid. It gives each one's X at the end.
fn dodgy(starts: &[(Vec2, f32)]) -> Vec<f32> {
    const SIDE: usize = 64;
    let agent = |&(position, _): &(Vec2, f32)| Agent {
        position,
        velocity: Vec2::ZERO,
        radius: RADIUS,
        avoidance_responsibility: 1.0,
    };
    let mut agents = Vec::from_iter(starts.iter().map(agent));
    let options = AvoidanceOptions {
        obstacle_margin: RADIUS,
        time_horizon: HORIZON,
        obstacle_time_horizon: 1.0,
    };
    let cell = |it: &Agent| {
        (it.position.y / RANGE + 3.0) as usize * SIDE + (it.position.x / RANGE + 3.0) as usize
    };
    let (mut cells, mut velocities) = (vec![Vec::new(); SIDE * SIDE], Vec::new());
    for _ in 0..STEPS {
        cells.iter_mut().for_each(Vec::clear);
        agents.iter().enumerate().for_each(|(index, agent)| cells[cell(agent)].push(index));
        let mut near = Vec::new();
        for (index, (agent, &(_, way))) in agents.iter().zip(starts).enumerate() {
            let around = (0..3).flat_map(|row| &cells[cell(agent) + row * SIDE - SIDE - 1..][..3]);
            let others = around.flatten().filter(|&&it| it != index).map(|&it| &agents[it]);
            let is_near =
                |it: &&Agent| it.position.distance_squared(agent.position) < RANGE * RANGE;
            near.clear();
            near.extend(others.filter(is_near).map(Cow::Borrowed));
            let wanted = Vec2::new(way * SPEED, 0.0);
            velocities.push(agent.compute_avoiding_velocity(
                &near,
                &[],
                wanted,
                SPEED,
                STEP,
                &options,
            ));
        }
        for (agent, velocity) in agents.iter_mut().zip(velocities.drain(..)) {
            (agent.velocity, agent.position) = (velocity, agent.position + velocity * STEP);
        }
    }
    agents.iter().map(|agent| agent.position.x).collect()
}

/// A town with a house on each plot. A round's result is the length of each one's way.
fn one_goal(settings: &Settings, is_whole_walk: bool) -> Result<Vec<Comparison>> {
    let (mut random, mut costs) = (Random::new(1), vec![1; TOWN * TOWN]);
    let corners = |low: [f32; 2], high: [f32; 2]| {
        [low, [high[0], low[1]], high, [low[0], high[1]]].map(glam::Vec2::from)
    };
    let mut town = Triangulation::from_outer_edges(&corners([0.0; 2], [TOWN as f32; 2]));
    for plot in 0..(TOWN / PLOT).pow(2) {
        let first = [plot % (TOWN / PLOT), plot / (TOWN / PLOT)].map(|at| at * PLOT);
        let (low, high) =
            (first.map(|at| at + 1 + random.below(6)), first.map(|at| at + 10 + random.below(6)));
        (low[1]..high[1]).for_each(|z| costs[z * TOWN..][low[0]..high[0]].fill(0));
        town.add_obstacle(corners(
            low.map(|at| at as f32 - RADIUS),
            high.map(|at| at as f32 + RADIUS),
        ));
    }
    let mut mesh = town.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();

    // The peer has no budget either.
    let level =
        Level::from_tiles(TOWN, &costs, &LevelOptions::default().with_search_budget(1 << 24))?;
    let goal = Vec3::new(32.0, 0.0, 32.0);
    let start = |_| level.random_point(goal, f32::INFINITY, 1.0, &mut random);
    let starts = Vec::from_iter((0..AGENTS).filter_map(start));
    let mut start = Movers::new(Some(level));
    let body = Body::default().with_solid(false).with_speed(10.0).with_acceleration(1e3);
    for &place in &starts {
        let mover = start.spawn(place, body.with_turn_rate(0.0))?;
        start.order(mover, Order::go_to(goal))?;
    }

    let ours = |stopwatch: &mut Stopwatch| {
        let (mut movers, mut lengths) = (start.clone(), vec![0.0; AGENTS]);
        let (mut is_timed, mut untimed) = (true, Stopwatch::default());
        for _ in 0..3000 {
            let stopwatch = if is_timed { &mut *stopwatch } else { &mut untimed };
            stopwatch.time(|| movers.step(STEP, &settings.serial).unwrap());
            let all = || movers.rows().handles().map(|it| movers.mover(it).unwrap());
            lengths.iter_mut().zip(all()).for_each(|(sum, it)| *sum += it.velocity().mag() * STEP);
            is_timed &= is_whole_walk || all().any(|it| it.status() == MoveStatus::Planning);
            if all().all(|it| it.status() == MoveStatus::Arrived) {
                break;
            }
        }
        lengths
    };
    let theirs = |stopwatch: &mut Stopwatch| {
        let flat = |point: Vec3| glam::Vec2::new(point.x, point.z);
        let length = |&from| mesh.path(flat(from), flat(goal)).map_or(f32::NAN, |path| path.length);
        stopwatch.time(|| Vec::from_iter(starts.iter().map(length)))
    };
    let (name, target) =
        if is_whole_walk { ("nav/whole-walk", None) } else { ("nav/one-goal", Some(20.0)) };
    Contest::new(name, AGENTS, "agent", ours).peer("polyanya", target, theirs).run(
        |ours, theirs| {
            let ratio = ours.iter().sum::<f32>() / theirs.iter().sum::<f32>();
            let is_close =
                |(ours, theirs): (&f32, &f32)| (ours - theirs).abs() < 0.25 * theirs + 3.0;
            (ratio - 1.0).abs() < 0.03 && ours.iter().zip(theirs).all(is_close)
        },
    )
}
