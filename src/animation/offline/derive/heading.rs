//! Which way a body faces, however it leans.

use std::f32::consts::TAU;

use crate::math::Quat;

/// The squared cosine of half of the greatest tilt, 120 degrees, at which a twist is believed.
/// Upside down, the least wobble sweeps the twist through a whole turn.
const UPRIGHT_ENOUGH: f32 = 0.25;

/// The twist about Y of each rotation, with whole turns kept. While the body is upside down, it
/// goes evenly from the last upright key's to the next one's.
pub(super) fn turns(times: &[f32], rotations: &[Quat]) -> Vec<f32> {
    let mut turns = vec![0.0; times.len()];
    let mut last: Option<usize> = None;
    for (key, &Quat { y, w, .. }) in rotations.iter().enumerate() {
        if y * y + w * w < UPRIGHT_ENOUGH {
            continue;
        }
        let twist = 2.0 * libm::atan2f(y, w);
        let before = last.map_or(0.0, |last| turns[last]);
        let turn = twist + TAU * libm::roundf((before - twist) / TAU);
        match last.replace(key) {
            None => turns[..key].fill(turn),
            Some(last) => {
                let seconds = (times[key] - times[last]).max(f32::MIN_POSITIVE);
                for between in last + 1..key {
                    let part = (times[between] - times[last]) / seconds;
                    turns[between] = before + (turn - before) * part;
                }
            }
        }
        turns[key] = turn;
    }
    if let Some(last) = last {
        let turn = turns[last];
        turns[last..].fill(turn);
    }
    turns
}
