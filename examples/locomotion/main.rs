//! A character walks and runs up a bumpy slope, aims at a drone, and plants its feet.
//!
//! Run it with `cargo run --example locomotion -- [PICTURE.svg]`.

mod feet;
mod picture;
mod walker;

use std::error::Error;
use std::path::PathBuf;

use phalanx::demo::Humanoid;
use phalanx::math::Vec3;

use self::picture::Strip;
use self::walker::Walker;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAMES_PER_SECOND: usize = 60;
const FRAMES: usize = 10 * FRAMES_PER_SECOND;
const DT: f32 = 1.0 / FRAMES_PER_SECOND as f32;
const DRONE: Vec3 = Vec3::new(-1.0, 6.5, 21.0);

/// The height of the ground. A game would cast a ray at its own.
fn ground(z: f32) -> f32 {
    0.14 * z + 0.06 * libm::sinf(2.1 * z) + 0.015 * libm::sinf(4.7 * z + 1.0)
}

/// What a player might ask for: a speed, and whether to aim.
fn orders(time: f32) -> (f32, bool) {
    let speed = match time {
        ..0.5 | 8.3.. => 0.0,
        3.2..6.0 => Humanoid::RUN_SPEED,
        _ => Humanoid::WALK_SPEED,
    };
    (speed, (4.8..9.3).contains(&time))
}

fn main() -> Result<()> {
    let default = || std::env::temp_dir().join("phalanx-locomotion.svg");
    let path = std::env::args_os().nth(1).map_or_else(default, PathBuf::from);
    let (mut walker, mut strip) = (Walker::new()?, Strip::default());
    for frame in 1..=FRAMES {
        let time = frame as f32 * DT;
        let (speed, aims) = orders(time);
        if aims != walker.aims() {
            println!("{time:5.2} s  {} its pistol", if aims { "raises" } else { "lowers" });
        }
        walker.step(speed, aims.then_some(DRONE))?;
        for footstep in walker.footsteps() {
            let (z, speed, cm) = (walker.place().z, walker.speed(), walker.crouch() * 100.0);
            println!(
                "{time:5.2} s  {footstep:10} at {z:5.2} m, {speed:.2} m/s, hips lowered {cm:.1} cm"
            );
        }
        if frame % FRAMES_PER_SECOND == 0 && aims {
            println!("{time:5.2} s  its aim is {:.1} degrees off", walker.aim_error(DRONE)?);
        }
        if frame % 25 == 0 {
            strip.draw(&mut walker, time)?;
        }
    }
    std::fs::write(&path, strip.finish())?;
    println!("wrote {}", path.display());
    Ok(())
}

#[test]
fn it_stays_on_the_ground_and_on_target() -> Result<()> {
    let (mut walker, mut footsteps) = (Walker::new()?, Vec::new());
    for frame in 1..=FRAMES {
        let time = frame as f32 * DT;
        let (speed, aims) = orders(time);
        walker.step(speed, aims.then_some(DRONE))?;
        footsteps.extend(walker.footsteps().map(str::to_owned));
        let heights = walker.vertices()?.into_iter().map(|vertex| vertex.y - ground(vertex.z));
        let clearance = heights.fold(f32::MAX, f32::min);
        // A runner has both feet in the air at times.
        let most = if walker.speed() > Humanoid::WALK_SPEED { 0.06 } else { 0.005 };
        assert!((-0.006..most).contains(&clearance), "{clearance} m at {time} s");
        if (5.3..9.3).contains(&time) {
            assert!(walker.aim_error(DRONE)? < 1.0, "at {time} s");
        }
    }
    assert!(footsteps.len() > 12 && footsteps.windows(2).all(|pair| pair[0] != pair[1]));
    assert!((15.0..17.0).contains(&walker.place().z), "{:?}", walker.place());
    Ok(())
}
