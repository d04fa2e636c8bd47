//! A walk from above, as SVG, with X to the right and Z down.

use std::collections::BTreeMap;
use std::fmt::Write;

use phalanx::math::Aabb;
use phalanx::navigation::{Body, Level};

use super::walk::{Agent, Walk};

/// Those with one goal have one colour.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const PIXELS: f32 = 1200.0;

pub fn svg(level: &Level, agents: &[Agent], walk: &Walk) -> String {
    let mut text = String::new();
    write(&mut text, level, agents, walk).expect("a string takes all");
    text
}

fn write(out: &mut String, level: &Level, agents: &[Agent], walk: &Walk) -> std::fmt::Result {
    let Aabb { min, max } = level.bounds();
    let pixel = (max.x - min.x).max(max.z - min.z) / PIXELS;
    let (left, top) = (min.x - 10.0 * pixel, min.z - 10.0 * pixel);
    let (width, height) = (max.x - min.x + 20.0 * pixel, max.z - min.z + 20.0 * pixel);
    write!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}""#
    )?;
    writeln!(out, r#" width="{:.0}" height="{:.0}">"#, width / pixel, height / pixel)?;
    writeln!(
        out,
        r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="white"/>"#
    )?;
    writeln!(
        out,
        r#"<g fill="none" stroke-width="{pixel}" stroke-linecap="round" stroke-linejoin="round">"#
    )?;
    write!(out, r##"<path stroke="#333" d=""##)?;
    for [from, to] in level.walls() {
        write!(out, "M{} {}L{} {}", from.x, from.z, to.x, to.z)?;
    }
    writeln!(out, r#""/>"#)?;

    let mut goals = BTreeMap::new();
    for (index, agent) in agents.iter().enumerate() {
        let (goal, count) = (agent.to.unwrap_or(agent.from), goals.len());
        let colour = COLOURS[*goals.entry(goal.map(f32::to_bits)).or_insert(count) % COLOURS.len()];
        let mut track = Vec::from_iter(walk.frames.iter().map(|frame| frame[index]));
        track.dedup();
        let ([x, _, z], outcome) = (track[track.len() - 1], walk.outcomes[index]);
        write!(
            out,
            r#"<g stroke="{colour}"><title>agent {index}: {outcome}</title><polyline opacity="0.55" points=""#
        )?;
        track.iter().try_for_each(|[x, _, z]| write!(out, "{x:.3},{z:.3} "))?;
        let (radius, arm) =
            (agent.radius.unwrap_or(Body::default().radius()).max(2.0 * pixel), 4.0 * pixel);
        let fill = if outcome == "arrived" { colour } else { "white" };
        write!(
            out,
            r#""/><circle cx="{x}" cy="{z}" r="{radius}" fill="{fill}" fill-opacity="0.5"/>"#
        )?;
        let [x, _, z] = goal;
        writeln!(
            out,
            r#"<path d="M{} {z}H{}M{x} {}V{}"/></g>"#,
            x - arm,
            x + arm,
            z - arm,
            z + arm
        )?;
    }
    writeln!(out, "</g></svg>")
}
