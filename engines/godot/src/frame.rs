//! One kind's instances and palettes, as the texels that `addon/crowd.gdshaderinc` reads.

use godot::prelude::*;
use phalanx::math::{Aabb as Bounds, Vec3};
use phalanx::world::Kind;

use crate::convert;
use crate::simulation::AnyNode;

/// A texture's width.
const ROW: usize = 1024;
/// The texels of an instance.
const RECORD: usize = 5;
/// A float holds whole numbers of so many bits.
const EXACT: u32 = 24;

type Texel = [f32; 4];

/// Makes room for some texels in whole rows. It grows by steps, since a texture of another size is a new one.
pub fn texels(bytes: &mut PackedByteArray, count: usize) -> &mut [Texel] {
    let needed = count.max(1).next_multiple_of(ROW) * size_of::<Texel>();
    if bytes.len() < needed || bytes.len() > 4 * needed {
        bytes.resize((count.max(1) + count / 8).next_multiple_of(ROW) * size_of::<Texel>());
    }
    bytemuck::cast_slice_mut(bytes.as_mut_slice())
}

/// Writes the instances, and then the palettes. Returns how many instances there are, and a box around their roots.
pub fn write(kind: &Kind<AnyNode>, bytes: &mut PackedByteArray) -> (usize, Aabb) {
    let (count, palettes) =
        (kind.instances().iter().map(|it| it.records().len()).sum(), kind.palettes().as_chunks().0);
    let (records, rest) =
        texels(bytes, count * RECORD + palettes.len()).split_at_mut(count * RECORD);
    rest[..palettes.len()].copy_from_slice(palettes);

    let (mut records, mut bounds) = (records.as_chunks_mut::<RECORD>().0.iter_mut(), Bounds::EMPTY);
    let (teams, words) = (kind.blackboard().teams(), kind.crowd().parts().len().div_ceil(32));
    for level in kind.instances() {
        let is_shared = level.detail().is_shared();
        for (index, ((instance, character), out)) in
            level.records().iter().zip(level.characters()).zip(&mut records).enumerate()
        {
            let removed = |word: usize| {
                level
                    .removed_parts()
                    .get(index * words + word)
                    .filter(|_| word < words)
                    .map_or(0, |&it| u64::from(it))
            };
            let (removed, exact) = (removed(0) | removed(1) << 32, |bits: u64| {
                (bits as i32 & ((1 << EXACT) - 1)) as f32
            });
            let [a, b, c, _] = instance.words.map(|word| u64::from(word >> EXACT));
            let weights = if is_shared { exact(a | b << 8 | c << 16) } else { -1.0 };
            let (team, [x, y, z]) =
                (teams.get(character.row()).copied().unwrap_or(0), *instance.root.rows());
            *out = [
                x,
                y,
                z,
                instance.words.map(|word| exact(word.into())),
                [weights, exact(removed), exact(removed >> EXACT), team.into()],
            ];
            let place = Vec3::new(x[3], y[3], z[3]);
            bounds = bounds.union(Bounds::new(place, place));
        }
    }
    (
        count,
        if count == 0 {
            Aabb::default()
        } else {
            Aabb::from_position_end(convert::vector(bounds.min), convert::vector(bounds.max))
        },
    )
}
