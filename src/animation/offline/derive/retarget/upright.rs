//! The pose that a clip is measured from: the source standing, with up as it is in the frames.

use super::figure::Figure;
use super::links::Stance;
use super::standing;
use super::travel::{Legs, midpoint, nearest_axis};
use crate::math::{Affine, Quat, Transform, Vec3};

/// The rest pose, unless that is no posture or a frame of a walk, or the `frames` stand along another axis.
pub(super) fn stance(
    source: &Figure<'_>,
    target: &Figure<'_>,
    frames: &[Vec<Affine>],
) -> Vec<Affine> {
    let rest = Stance { figure: source, model: source.rest.clone() };
    let legs = Legs::of(&rest).filter(|legs| legs.feet.is_some() && source.is_capture());
    let Some(legs) = legs else { return rest.model };
    let has_posture = has_posture(source, frames);
    let own_up = if has_posture { legs.up() } else { Vec3::unit_y() };
    let up =
        if source.is_bare_capture() { up_of(source, frames, own_up, legs.length) } else { own_up };
    let is_animal = straightness(target, &target.rest).is_some_and(|it| it < STRAIGHT);
    let (stance, own_up) = match (has_posture, is_animal) {
        // An animal has no one way to stand.
        (false, true) => return frames[0].clone(),
        (true, _) if is_animal || !legs.are_striding(&rest.model) => (rest.model, own_up),
        _ => match standing::pose(source, frames, up) {
            Some(pose) => (pose, Vec3::unit_y()),
            None => (rest.model, own_up),
        },
    };
    let turn: Affine = Transform::from_rotation(Quat::from_rotation_between(own_up, up)).into();
    stance.into_iter().map(|matrix| turn * matrix).collect()
}

/// The cosine of about 50 degrees.
const STRAIGHT: f32 = 0.65;

/// From between the legs to the head, or else the chest.
fn trunk(figure: &Figure<'_>, model: &[Affine]) -> Option<Vec3> {
    let (body, [left, right]) = (&figure.body, figure.body.legs);
    let top = body.head.or(body.spine.last().copied())?;
    Some(model[top].translation() - midpoint(model, [left.upper?, right.upper?]))
}

/// The cosine of the angle between the trunk and the leg that is less in line with it.
fn straightness(figure: &Figure<'_>, model: &[Affine]) -> Option<f32> {
    let trunk = trunk(figure, model)?.normalized();
    let [left, right] = figure.body.legs.map(|leg| {
        Some(
            (model[leg.upper?].translation() - model[leg.end?].translation())
                .normalized()
                .dot(trunk),
        )
    });
    Some(left?.min(right?))
}

/// Many captures lay every bone along one axis at rest. Their legs then are out of line with the
/// trunk, as an animal's are too, but in a way that the frames do not share.
fn has_posture(figure: &Figure<'_>, frames: &[Vec<Affine>]) -> bool {
    const ALIKE: f32 = 0.4;
    let Some(at_rest) = straightness(figure, &figure.rest) else { return true };
    let in_frames = frames.iter().filter_map(|frame| straightness(figure, frame));
    let mean = in_frames.sum::<f32>() / frames.len() as f32;
    !(at_rest < STRAIGHT && (mean - at_rest).abs() > ALIKE)
}

/// Up is as `expected`, unless the body stands along another axis on a floor across that.
///
/// Lying along an axis looks like standing on it. But only the real floor is touched in every frame.
fn up_of(figure: &Figure<'_>, frames: &[Vec<Affine>], expected: Vec3, leg: f32) -> Vec3 {
    /// How far above the floor the lowest joint may be, in leg lengths.
    const FLESH: f32 = 0.2;
    /// A smaller difference between two floors, in leg lengths, is a tie.
    const TIE: f32 = 0.05;
    let parts = figure.body.chains().concat();
    let off_floor = |up: Vec3| {
        let off = |frame: &Vec<Affine>| {
            let heights = parts.iter().map(|&joint| frame[joint].translation().dot(up) / leg);
            let lowest = heights.fold(f32::INFINITY, f32::min);
            (-lowest).max(lowest - FLESH).max(0.0)
        };
        frames.iter().map(off).sum::<f32>() / frames.len() as f32
    };
    // On all fours, or in a deep bow, the trunk is level above legs that stand, along no one axis.
    let axis_of = |frame: &Vec<Affine>| {
        let legs = figure.body.legs.into_iter().filter_map(|leg| leg.upper.zip(leg.end));
        let rise = legs.map(|(hip, foot)| frame[hip].translation() - frame[foot].translation());
        Some(nearest_axis(trunk(figure, frame)?)).filter(|&axis| axis == nearest_axis(rise.sum()))
    };
    let mut axes = Vec::new();
    for axis in frames.iter().filter_map(axis_of) {
        if !axes.contains(&axis) {
            axes.push(axis);
        }
    }
    let stands_as_expected = axes.contains(&expected);
    let cost = |axis: Vec3| {
        let is_usual = axis == Vec3::unit_y() || axis == Vec3::unit_z();
        let doubt = match (is_usual, stands_as_expected) {
            _ if axis == expected => 0.0,
            (true, false) => -TIE,
            (true, true) => TIE / 5.0,
            (false, false) => TIE,
            (false, true) => f32::INFINITY,
        };
        off_floor(axis) + doubt
    };
    let costs = [expected].into_iter().chain(axes).map(|axis| (axis, cost(axis)));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(expected, |best| best.0)
}
