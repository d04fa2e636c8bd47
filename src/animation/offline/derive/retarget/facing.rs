//! The turn that takes one skeleton's model space to another's.

use std::f32::consts::FRAC_PI_2;

use crate::math::{Quat, Vec3};

/// How much better, as a part of a perfect fit, a turn must be than a plainer one.
const MARGIN: f32 = 0.02;

/// The turn that best takes the first point of each pair to the second, but for size and place.
///
/// It is made of quarter turns, which differences of pose and build do not sway. A turn about Y is
/// added if that fits the `steady` pairs clearly better.
pub(super) fn between(pairs: &[(Vec3, Vec3)], steady: &[(Vec3, Vec3)]) -> Quat {
    let sides = |pairs: &[(Vec3, Vec3)]| {
        (centred(pairs.iter().map(|p| p.0)), centred(pairs.iter().map(|p| p.1)))
    };
    let (from, to) = sides(pairs);
    let fit =
        |turn: Quat| from.iter().zip(&to).map(|(&from, to)| (turn * from).dot(*to)).sum::<f32>();
    let better = |best: Quat, turn: Quat| if fit(turn) > fit(best) + MARGIN { turn } else { best };

    let about_x = [0.0, -1.0, 1.0, 2.0].map(|quarters| Quat::from_rotation_x(quarters * FRAC_PI_2));
    let about_z = [1.0, -1.0].map(|quarters| Quat::from_rotation_z(quarters * FRAC_PI_2));
    let turns = about_x.into_iter().chain(about_z).flat_map(|tilt| {
        [0.0, 2.0, 1.0, -1.0].map(|quarters| Quat::from_rotation_y(quarters * FRAC_PI_2) * tilt)
    });
    let square = turns.fold(Quat::IDENTITY, better);

    let (from, to) = sides(steady);
    let turned = |turn: Quat| from.iter().map(move |&point| turn * point).zip(&to);
    let sin: f32 = turned(square).map(|(from, to)| from.cross(*to).y).sum();
    let cos: f32 = turned(square).map(|(from, to)| from.x * to.x + from.z * to.z).sum();
    // A body is mostly height, so this fit is judged by its width and depth alone.
    let width: f32 = to.iter().map(|to| to.x * to.x + to.z * to.z).sum();
    let gain = libm::hypotf(sin, cos) - cos;
    match width > MARGIN * MARGIN && gain > MARGIN * width {
        true => Quat::from_rotation_y(libm::atan2f(sin, cos)) * square,
        false => square,
    }
}

/// Points about their mean, scaled so that their squared lengths sum to 1.
fn centred(points: impl ExactSizeIterator<Item = Vec3> + Clone) -> Vec<Vec3> {
    let mean = points.clone().sum::<Vec3>() / points.len() as f32;
    let size = points.clone().map(|point| (point - mean).mag_sq()).sum::<f32>().sqrt();
    points.map(|point| if size > 0.0 { (point - mean) / size } else { Vec3::zero() }).collect()
}
