//! All that decides some characters' poses.

use bytemuck::cast;

use super::columns::{Owners, any, each_section, is_flag, is_weight};
use super::definitions::Ids;
use super::playback::{self, SavedPlaybacks, SavedRamps, save_ramps};
use crate::Rows;
use crate::animation::blend_space::MAX_PARAMETER;
use crate::animation::ik::{GoalState, Override};
use crate::animation::layer::LayerState;
use crate::animation::library::Library;
use crate::animation::states::States;
use crate::math::{Affine, Vec3};
use crate::snapshot::{Column, Section, SnapshotError, Writer};

/// `owners` gives the rows of the section's handles. A definition that `states` is too old to have
/// is saved with its defaults.
pub(super) fn save<I: Iterator<Item = usize>>(
    out: &mut Writer<'_>,
    library: &Library,
    rows: &Rows,
    states: &States,
    owners: impl Fn() -> I,
) {
    out.owned().column("root", owners().map(|row| elements(&states.roots[row])));
    out.section("layers", |out| {
        let (names, blank) = (library.layer_names.all(), LayerState::default());
        out.section(&names[0], |out| {
            playback::save(out, || owners().map(|row| &states.playbacks[row]));
        });
        for (upper, name) in names[1..].iter().enumerate() {
            let layers = || owners().map(states.layers.column(upper, &blank));
            out.section(name, |out| {
                save_ramps(out, || layers().map(|layer| &layer.weight));
                playback::save(out, || layers().map(|layer| &layer.playback));
            });
        }
    });
    out.section("parameters", |out| {
        for (index, name) in library.parameter_names.all().iter().enumerate() {
            let values = owners().map(states.parameters.column(index, &0.0));
            out.section(name, |out| out.owned().column("value", values.map(|&value| [value])));
        }
    });
    out.section("goals", |out| {
        let blank = GoalState::default();
        for (chain, name) in library.chain_names.all().iter().enumerate() {
            let goals = || owners().map(states.goals.column(chain, &blank));
            out.section(name, |out| save_goals(out, goals));
        }
    });
    out.section("overrides", |out| {
        let most = if states.overrides.width() == 0 { 0 } else { usize::MAX };
        let of_row = |row| states.overrides(row).iter().map(move |joint| (row, joint));
        let all = || owners().take(most).flat_map(of_row);
        let sources = library.skeleton.source_indices();
        out.handles(all().filter_map(|(row, _)| rows.handle(row)));
        let mut out = out.owned();
        out.column("joint", all().map(|(_, one)| [sources[one.joint] as u32]));
        out.column("world", all().map(|(_, one)| elements(&one.world)));
        out.column("weight", all().map(|(_, one)| [one.weight]));
    });
}

fn save_goals<'a, I: Iterator<Item = &'a GoalState>>(out: &mut Writer<'_>, goals: impl Fn() -> I) {
    save_ramps(out, || goals().map(|goal| &goal.weight));
    let mut out = out.owned();
    out.column("target", goals().map(|goal| *goal.target.as_array()));
    out.column("has_pole", goals().map(|goal| [u8::from(goal.pole.is_some())]));
    out.column("pole", goals().map(|goal| *goal.pole.unwrap_or_default().as_array()));
    out.column("revision", goals().map(|goal| [goal.revision]));
}

#[inline(always)]
fn elements(matrix: &Affine) -> [f32; 12] {
    cast(*matrix.rows())
}

/// Definitions are given by their index in this crowd.
pub(super) struct SavedStates<'a> {
    owners: Owners<'a>,
    roots: Column<'a, f32, 12>,
    /// Only the base layer has no weights.
    layers: Vec<(usize, (SavedPlaybacks<'a>, Option<SavedRamps<'a>>))>,
    parameters: Vec<(usize, Column<'a, f32>)>,
    goals: Vec<(usize, SavedGoals<'a>)>,
    overrides: SavedOverrides<'a>,
}

impl<'a> SavedStates<'a> {
    /// The section's handles are alive in `rows`, and none is there twice.
    pub fn read(
        from: Section<'a>,
        rows: &Rows,
        library: &Library,
        ids: &Ids<'_>,
    ) -> Result<Self, SnapshotError> {
        let owners = Owners::of(from)?;
        let layer = |layer, from| {
            let weights = (layer > 0).then(|| SavedRamps::read(from, owners)).transpose()?;
            Ok((SavedPlaybacks::read(from, owners, ids)?, weights))
        };
        let parameter =
            |_, from| owners.column(from, "value", |value: f32| value.abs() <= MAX_PARAMETER);
        let goal = |_, from| SavedGoals::read(from, owners);
        Ok(Self {
            owners,
            roots: owners.column(from, "root", any)?,
            layers: each_section(from.section("layers")?, &ids.layers, layer)?,
            parameters: each_section(from.section("parameters")?, &ids.parameters, parameter)?,
            goals: each_section(from.section("goals")?, &ids.chains, goal)?,
            overrides: SavedOverrides::read(from.section("overrides")?, rows, library)?,
        })
    }

    /// `states` is [blank](States::blank), and has all the rows.
    pub fn apply(&self, states: &mut States, library: &Library, ids: &Ids<'_>) {
        let rows = || self.owners.rows();
        for (row, root) in rows().zip(self.roots.iter()) {
            states.roots[row] = Affine::from_rows(cast(root));
        }
        for (layer, (playbacks, weights)) in &self.layers {
            for (record, row) in rows().enumerate() {
                let playback = match weights {
                    None => &mut states.playbacks[row],
                    Some(weights) => {
                        let state = &mut states.layers.row_mut(row)[layer - 1];
                        state.weight = weights.get(record);
                        &mut state.playback
                    }
                };
                playbacks.apply(record, playback, ids);
            }
        }
        for &(parameter, values) in &self.parameters {
            for (row, [value]) in rows().zip(values.iter()) {
                states.parameters.row_mut(row)[parameter] = value;
            }
        }
        for (chain, goals) in &self.goals {
            for (record, row) in rows().enumerate() {
                states.goals.row_mut(row)[*chain] = goals.get(record);
            }
        }
        self.overrides.apply(states, library);
    }
}

struct SavedGoals<'a> {
    weight: SavedRamps<'a>,
    target: Column<'a, f32, 3>,
    has_pole: Column<'a, u8>,
    pole: Column<'a, f32, 3>,
    revision: Column<'a, u16>,
}

impl<'a> SavedGoals<'a> {
    fn read(from: Section<'a>, owners: Owners<'a>) -> Result<Self, SnapshotError> {
        Ok(Self {
            weight: SavedRamps::read(from, owners)?,
            target: owners.column(from, "target", f32::is_finite)?,
            has_pole: owners.column(from, "has_pole", is_flag)?,
            pole: owners.column(from, "pole", f32::is_finite)?,
            revision: owners.column(from, "revision", any)?,
        })
    }

    #[inline(always)]
    fn get(&self, record: usize) -> GoalState {
        GoalState {
            weight: self.weight.get(record),
            target: Vec3::from(self.target.get(record)),
            pole: (self.has_pole.get(record) == [1]).then_some(Vec3::from(self.pole.get(record))),
            revision: self.revision.get(record)[0],
        }
    }
}

struct SavedOverrides<'a> {
    /// A character is there once for each of its overrides.
    owners: Owners<'a>,
    source: Column<'a, u32>,
    world: Column<'a, f32, 12>,
    weight: Column<'a, f32>,
}

impl<'a> SavedOverrides<'a> {
    fn read(from: Section<'a>, rows: &Rows, library: &Library) -> Result<Self, SnapshotError> {
        let (owners, joints) = (Owners::among(from, rows)?, library.skeleton.joint_count());
        let saved = Self {
            owners,
            source: owners.column(from, "joint", |source: u32| (source as usize) < joints)?,
            world: owners.column(from, "world", f32::is_finite)?,
            weight: owners.column(from, "weight", |weight| is_weight(weight) && weight > 0.0)?,
        };
        if !saved.places(library).is_sorted_by(|one, next| one < next) {
            return Err(from.malformed("its joints are out of order"));
        }
        Ok(saved)
    }

    /// The row and the joint of each.
    fn places(&self, library: &Library) -> impl Iterator<Item = (usize, usize)> {
        let joint = |[source]: [u32; 1]| library.skeleton.joint_of_source(source as usize);
        self.owners.rows().zip(self.source.iter().filter_map(joint))
    }

    fn apply(&self, states: &mut States, library: &Library) {
        states.overrides.widen(self.owners.len().min(1), states.roots.len());
        for (record, (row, joint)) in self.places(library).enumerate() {
            let (world, [weight]) = (self.world.get(record), self.weight.get(record));
            let world = Affine::from_rows(cast(world));
            states.overrides.row_mut(row)[0].push(Override { joint, world, weight });
        }
    }
}
