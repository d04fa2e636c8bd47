//! How well feet grip the ground.

use phalanx::Executor;
use phalanx::animation::{ClipId, Crowd, Player};
use phalanx::math::Affine;

/// Each foot's drift along the path, averaged over its stance, as a part of the speed. A foot stands in the lowest tenth of its rise.
pub fn drift(crowd: &Crowd, blend: ClipId, feet: &[&str], speed: f32) -> Vec<f32> {
    const DT: f32 = 0.007;
    let mut crowd = crowd.clone();
    let socket = |name: &&str| {
        crowd.add_socket(name, crowd.skeleton().find(name).unwrap(), Affine::IDENTITY).unwrap()
    };
    let (feet, who) = (
        Vec::from_iter(feet.iter().map(socket)),
        crowd.spawn(Affine::IDENTITY, Player::looping(blend)).unwrap(),
    );
    let parameter = crowd.find_parameter("speed").unwrap();
    crowd.character(who).unwrap().set_parameter(parameter, speed).unwrap();
    let mut paths = vec![Vec::new(); feet.len()];
    for _ in 0..1200 {
        crowd.advance(DT, &Executor::serial()).unwrap();
        for (path, &foot) in paths.iter_mut().zip(&feet) {
            path.push(crowd.socket(foot, who).unwrap().translation());
        }
    }
    let mut drifts = Vec::new();
    for path in paths {
        let heights = || path.iter().map(|place| place.y);
        let down =
            0.9 * heights().fold(f32::MAX, f32::min) + 0.1 * heights().fold(f32::MIN, f32::max);
        let stance = path.windows(2).filter(|pair| pair[0].y.max(pair[1].y) <= down);
        let slips = Vec::from_iter(stance.map(|pair| (pair[1].z - pair[0].z) / DT / speed + 1.0));
        assert!(slips.len() > 20);
        drifts.push((slips.iter().sum::<f32>() / slips.len() as f32).abs());
    }
    drifts
}
