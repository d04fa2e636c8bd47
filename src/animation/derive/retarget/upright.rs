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

/// The axis that the body mostly lies along, if it stands on a floor across that. Otherwise it is
/// lying down, and up is as `expected`.
fn up_of(figure: &Figure<'_>, frames: &[Vec<Affine>], expected: Vec3, leg: f32) -> Vec3 {
    /// How far above the floor the lowest joint may be, in leg lengths.
    const FLESH: f32 = 0.2;
    /// A smaller difference between two floors, in leg lengths, is a tie.
    const TIE: f32 = 0.05;
    let trunks = frames.iter().filter_map(|frame| trunk(figure, frame));
    let along = nearest_axis(trunks.sum());
    let parts = figure.body.chains().concat();
    let off_floor = |up: Vec3| {
        let off = |frame: &Vec<Affine>| {
            let heights = parts.iter().map(|&joint| frame[joint].translation().dot(up) / leg);
            let lowest = heights.fold(f32::INFINITY, f32::min);
            (-lowest).max(lowest - FLESH).max(0.0)
        };
        frames.iter().map(off).sum::<f32>() / frames.len() as f32
    };
    let is_usual = along == Vec3::unit_y() || along == Vec3::unit_z();
    let margin = if is_usual { TIE } else { -TIE };
    let feet = figure.body.legs.into_iter().filter_map(|leg| leg.upper.zip(leg.end));
    let rise = |frame: &Vec<Affine>| {
        feet.clone()
            .map(|(hip, foot)| frame[hip].translation() - frame[foot].translation())
            .sum::<Vec3>()
    };
    // On all fours, or in a deep bow, the trunk is level above legs that stand.
    let legs_agree = nearest_axis(frames.iter().map(rise).sum()) == along;
    if legs_agree && off_floor(along) < off_floor(expected) + margin { along } else { expected }
}
