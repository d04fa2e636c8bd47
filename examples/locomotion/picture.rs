//! Moments of the character, seen from its right, as SVG. Units are metres, with Y up.

use std::fmt::Write;

use phalanx::math::{Affine, Vec3};

use crate::walker::Walker;
use crate::{DRONE, Result, ground};

const COLUMNS: usize = 6;
const PIXELS_PER_METRE: f32 = 170.0;
const WIDTH: f32 = 1.8;
const HEIGHT: f32 = 2.5;

#[derive(Default)]
pub struct Strip {
    panels: String,
    count: usize,
}

impl Strip {
    pub fn draw(&mut self, walker: &mut Walker, time: f32) -> Result<()> {
        let (svg, z) = (&mut self.panels, walker.place().z);
        let (left, top) = (z - WIDTH / 2.0, ground(z) + 2.15);
        let x = (self.count % COLUMNS) as f32 * WIDTH;
        let y = (self.count / COLUMNS) as f32 * HEIGHT;
        self.count += 1;
        writeln!(svg, "<svg x='{x}' y='{y}' width='{}' height='{HEIGHT}'>", WIDTH - 0.02)?;
        writeln!(svg, "<g transform='translate({} {top}) scale(1 -1)'>", -left)?;

        // The ground goes first, so a foot that sank into it would show.
        let along = (0..=60).map(|step| left + WIDTH * step as f32 / 60.0);
        let surface = along.map(|z| Vec3::new(0.0, ground(z), z));
        let bottom = [left + WIDTH, left].map(|z| Vec3::new(0.0, top - HEIGHT, z));
        polygon(svg, surface.chain(bottom), "#a9c48c")?;
        body(svg, &walker.vertices()?, walker.triangles())?;
        pistol(svg, walker.pistol()?, walker.aims())?;

        let label = format!("{time:.2} s, {:.2} m/s", walker.speed());
        writeln!(svg, "</g><text transform='scale(0.01)' x='6' y='14'>{label}</text></svg>")?;
        Ok(())
    }

    pub fn finish(self) -> String {
        let width = COLUMNS as f32 * WIDTH;
        let height = self.count.div_ceil(COLUMNS) as f32 * HEIGHT;
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{:.0}' height='{:.0}' \
             viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='10' \
             stroke-width='0.003' stroke-linejoin='round'>\n\
             <rect width='{width}' height='{height}' fill='white'/>\n{}</svg>\n",
            width * PIXELS_PER_METRE,
            height * PIXELS_PER_METRE,
            self.panels
        )
    }
}

/// The triangles that face the viewer, furthest first. The far side is darker.
fn body(svg: &mut String, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<()> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| vertices[vertex as usize]);
    let mut triangles: Vec<_> = triangles.iter().map(corners).collect();
    let depth = |[a, b, c]: &[Vec3; 3]| (a.x + b.x + c.x) / 3.0;
    triangles.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    let sun = Vec3::new(-0.7, 0.5, 0.5).normalized();
    for triangle @ [a, b, c] in triangles {
        let normal = (b - a).cross(c - a).normalized();
        if normal.x < 0.0 {
            let light = 0.5 + 0.4 * normal.dot(sun).max(0.0) - 0.7 * depth(&triangle);
            let [red, green, blue] = [235.0, 180.0, 135.0].map(|full| (full * light) as u8);
            polygon(svg, triangle, &format!("#{red:02x}{green:02x}{blue:02x}"))?;
        }
    }
    Ok(())
}

/// With the line of its barrel in red, and the way to the drone in blue.
fn pistol(svg: &mut String, socket: Affine, aims: bool) -> Result<()> {
    let point = |(ahead, up): (f32, f32)| socket.transform_point(Vec3::new(0.0, -ahead, up));
    let outline =
        [(-0.04, -0.05), (-0.02, 0.07), (0.18, 0.07), (0.18, 0.04), (0.02, 0.04), (0.0, -0.05)];
    polygon(svg, outline.map(point), "#222")?;
    if aims {
        let muzzle = point((0.18, 0.055));
        polygon(svg, [muzzle, DRONE], "blue")?;
        polygon(svg, [muzzle, point((2.0, 0.055))], "red")?;
    }
    Ok(())
}

fn polygon(svg: &mut String, points: impl IntoIterator<Item = Vec3>, colour: &str) -> Result<()> {
    write!(svg, "<polygon fill='{colour}' stroke='{colour}' points='")?;
    points.into_iter().try_for_each(|point| write!(svg, "{:.3},{:.3} ", point.z, point.y))?;
    Ok(writeln!(svg, "'/>")?)
}
