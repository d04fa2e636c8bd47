//! The joints that the host has put somewhere. It is allocated when a crowd's first is overridden.

use bytemuck::cast;

use super::roots::Roots;
use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::Skeleton;
use crate::animation::assets::blend::unit_weight;
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::{Cell, next};
use crate::animation::playback::owners::{Owners, is_weight};
use crate::animation::playback::strided::Strided;
use crate::heap::flat;
use crate::math::Affine;
use crate::rows::set_bits;
use crate::simd::lerp;
use crate::snapshot::{self, Section, SnapshotError, Writer};

/// One joint of one character, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Override {
    pub joint: usize,
    pub world: Affine,
    /// Above 0.
    pub weight: f32,
}

impl Override {
    fn to_words(self) -> impl Iterator<Item = u32> + use<> {
        let world: [u32; 12] = cast(self.world);
        [self.joint as u32, self.weight.to_bits()].into_iter().chain(world)
    }
}

/// By ascending joint. A list that has changed is stored whole, after its length plus 1.
impl Cell for Vec<Override> {
    fn blank() -> Self {
        Self::new()
    }

    fn diff(&self, base: &Self, out: &mut Vec<u32>) -> bool {
        let words = |list: &Self| Vec::len(list) as u32 + 1;
        let same = self
            .iter()
            .copied()
            .flat_map(Override::to_words)
            .eq(base.iter().copied().flat_map(Override::to_words));
        out.push(if same { 0 } else { words(self) });
        out.extend(self.iter().filter(|_| !same).copied().flat_map(Override::to_words));
        !same
    }

    fn patch(&mut self, words: &mut &[u32]) {
        let Some(len) = next(words).checked_sub(1) else { return };
        self.clear();
        self.extend((0..len).map(|_| {
            let [joint, weight, world @ ..]: [u32; 14] = std::array::from_fn(|_| next(words));
            Override { joint: joint as usize, weight: f32::from_bits(weight), world: cast(world) }
        }));
    }

    fn heap_bytes(&self) -> usize {
        flat(self)
    }
}

pub(crate) struct Overrides;

pub(crate) struct SavedOverrides<'a> {
    /// A character is there once for each of its overrides.
    owners: Owners<'a>,
    source: snapshot::Column<'a, u32>,
    world: snapshot::Column<'a, f32, 12>,
    weight: snapshot::Column<'a, f32>,
}

impl SavedOverrides<'_> {
    /// The row and the joint of each.
    fn places(&self, skeleton: &Skeleton) -> impl Iterator<Item = (usize, usize)> {
        let joint = |[source]: [u32; 1]| skeleton.joint_of_source(source as usize);
        self.owners.rows().zip(self.source.iter().filter_map(joint))
    }
}

impl Column for Overrides {
    type Cell = Vec<Override>;
    /// Those of another skeleton are dropped.
    type Saved<'a> = Option<SavedOverrides<'a>>;

    const SHAPES_POSE: bool = true;

    fn width(_: &Assets) -> usize {
        0
    }

    /// One that is in only one of the lists begins or ends at once.
    fn interpolate(now: &mut Vec<Override>, past: &Vec<Override>, back: f32, assets: &Assets) {
        for now in now {
            if let Ok(found) = past.binary_search_by_key(&now.joint, |past| past.joint) {
                Roots::interpolate(&mut now.world, &past[found].world, back, assets);
                let weight = unit_weight(lerp(now.weight, past[found].weight, back));
                now.weight = weight.max(f32::MIN_POSITIVE);
            }
        }
    }

    fn save(cells: &Strided<Vec<Override>>, out: &mut Writer<'_>, saving: Saving<'_>) {
        let rows = if cells.is_empty() { &[] } else { saving.rows };
        let all = || set_bits(rows).flat_map(|row| cells[row].iter().map(move |one| (row, one)));
        let sources = saving.assets.skeleton.source_indices();
        out.section("overrides", |out| {
            out.handles(all().map(|(row, _)| (saving.handle_of)(row)));
            let mut out = out.owned();
            out.column("joint", all().map(|(_, one)| [sources[one.joint] as u32]));
            out.column::<f32, 12>("world", all().map(|(_, one)| cast(one.world)));
            out.column("weight", all().map(|(_, one)| [one.weight]));
        });
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        Assets { skeleton, .. }: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        if !reading.ids.same_skeleton {
            return Ok(None);
        }
        let from = from.section("overrides")?;
        let (owners, joints) = (Owners::among(from, reading.owners, true)?, skeleton.joint_count());
        let saved = SavedOverrides {
            owners,
            source: owners.column(from, "joint", |source: u32| (source as usize) < joints)?,
            world: owners.column(from, "world", f32::is_finite)?,
            weight: owners.column(from, "weight", |weight| is_weight(weight) && weight > 0.0)?,
        };
        if !saved.places(skeleton).is_sorted_by(|one, next| one < next) {
            return Err(from.malformed("its joints are out of order"));
        }
        Ok(Some(saved))
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, rows): Cells<'_, Self>,
        _: &Reading<'_>,
        assets: &Assets,
    ) {
        let Some(saved) = saved else { return };
        cells.widen(saved.owners.len().min(1), rows);
        for (record, (row, joint)) in saved.places(&assets.skeleton).enumerate() {
            let (world, [weight]) = (cast(saved.world.get(record)), saved.weight.get(record));
            cells[row].push(Override { joint, world, weight });
        }
    }
}
