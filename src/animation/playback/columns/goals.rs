//! Each character's goal for each IK chain.

use super::roots::point_between;
use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::cell;
use crate::animation::playback::owners::{any, each_of, is_flag};
use crate::animation::playback::ramp::{Ramp, SavedRamps};
use crate::animation::playback::strided::Strided;
use crate::math::Vec3;
use crate::snapshot::{self, Section, SnapshotError, Writer};

/// In world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GoalState {
    pub weight: Ramp,
    pub target: Vec3,
    pub pole: Option<Vec3>,
    /// How often it has been set or released.
    pub revision: u16,
}

cell!(GoalState = GoalState::NONE, 10, GoalState::to_words, GoalState::from_words);

impl GoalState {
    const NONE: Self =
        Self { weight: Ramp::at(0.0), target: Vec3::new(0.0, 0.0, 0.0), pole: None, revision: 0 };

    fn to_words(self) -> [u32; 10] {
        let floats =
            [self.weight.to_floats(), self.target.into(), self.pole.unwrap_or_default().into()];
        let mut words = [u32::from(self.revision) << 1 | u32::from(self.pole.is_some()); 10];
        words[..9].copy_from_slice(bytemuck::cast_slice::<[f32; 3], u32>(&floats));
        words
    }

    fn from_words([floats @ .., last]: [u32; 10]) -> Self {
        let [weight, target, pole]: [[f32; 3]; 3] = bytemuck::cast(floats);
        let (pole, revision) = ((last & 1 == 1).then_some(pole.into()), (last >> 1) as u16);
        Self { weight: Ramp::from_floats(weight), target: target.into(), pole, revision }
    }
}

pub(crate) struct Goals;

pub(crate) struct SavedGoals<'a> {
    weight: SavedRamps<'a>,
    target: snapshot::Column<'a, f32, 3>,
    has_pole: snapshot::Column<'a, u8>,
    pole: snapshot::Column<'a, f32, 3>,
    revision: snapshot::Column<'a, u16>,
}

impl Column for Goals {
    type Cell = GoalState;
    type Saved<'a> = Vec<(usize, SavedGoals<'a>)>;

    const SHAPES_POSE: bool = true;

    fn width(assets: &Assets) -> usize {
        assets.chains.len()
    }

    #[inline]
    fn interpolate(now: &mut GoalState, past: &GoalState, back: f32, _: &Assets) {
        now.weight.interpolate(&past.weight, back);
        // A goal with no weight may point anywhere.
        if past.weight.value > 0.0 {
            now.target = point_between(now.target, past.target, back);
            now.pole = now.pole.map(|pole| point_between(pole, past.pole.unwrap_or(pole), back));
        }
    }

    fn save(cells: &Strided<GoalState>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.section("goals", |out| {
            for (chain, name) in saving.assets.chain_names.all().iter().enumerate() {
                let goals = || saving.cells(cells, chain);
                out.section(name, |out| {
                    Ramp::save(out, || goals().map(|goal| &goal.weight));
                    let mut out = out.owned();
                    out.column("target", goals().map(|goal| *goal.target.as_array()));
                    out.column("has_pole", goals().map(|goal| [u8::from(goal.pole.is_some())]));
                    out.column(
                        "pole",
                        goals().map(|goal| *goal.pole.unwrap_or_default().as_array()),
                    );
                    out.column("revision", goals().map(|goal| [goal.revision]));
                });
            }
        });
    }

    fn read<'a>(
        from: Section<'a>,
        Reading { owners, ids }: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        each_of(from, ("goals", &ids.chains), |from| {
            Ok(SavedGoals {
                weight: SavedRamps::read(from, *owners)?,
                target: owners.column(from, "target", f32::is_finite)?,
                has_pole: owners.column(from, "has_pole", is_flag)?,
                pole: owners.column(from, "pole", f32::is_finite)?,
                revision: owners.column(from, "revision", any)?,
            })
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        for (chain, saved) in saved {
            for (record, row) in reading.owners.rows().enumerate() {
                cells.row_mut(row)[*chain] = GoalState {
                    weight: saved.weight.get(record),
                    target: saved.target.get(record).into(),
                    pole: (saved.has_pole.get(record) == [1])
                        .then_some(saved.pole.get(record).into()),
                    revision: saved.revision.get(record)[0],
                };
            }
        }
    }
}
