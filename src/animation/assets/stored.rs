//! Skeletons and clips as a baked file has them. What is read is checked for all that the kernels rely on.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::clip::{Channels, channel};
use super::locomotion::Cycle;
use super::motion::RootPath;
use super::skeleton::MAX_VALUE;
use super::timeline::Timeline;
use super::track_group::{Keys, Packed, PackedChannels, TrackGroup};
use super::{Clip, ClipId, JointDef, Motion, Part, Skeleton, SkeletonDef, SkinDef};
use crate::math::{Aabb, Affine};
use crate::simd::Quad;

type Checked<T> = Result<T, String>;

fn require(holds: bool, cause: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn are_sound(floats: &[f32]) -> bool {
    // With no early way out, the compiler checks many at once.
    floats.iter().fold(true, |all, it| all & (it.abs() <= 4.0 * MAX_VALUE))
}

/// Joints are in source order.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSkeleton {
    joints: Vec<StoredJoint>,
    skins: Vec<(String, Vec<usize>, Vec<[f32; 12]>)>,
    parts: Vec<(String, usize, [f32; 3], [f32; 3])>,
    fingerprint: u64,
    from_file: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredJoint {
    name: String,
    parent: Option<usize>,
    rest: [f32; 10],
    shear: Option<[f32; 12]>,
    morph_weights: Vec<f32>,
    human_bone: Option<String>,
}

impl StoredSkeleton {
    pub fn new(skeleton: &Skeleton) -> Self {
        let (source, bones) = (
            |joint: usize| skeleton.source_indices()[joint],
            std::collections::BTreeMap::from_iter(skeleton.human_bones()),
        );
        let joint = |joint: usize| StoredJoint {
            name: skeleton.names()[joint].clone(),
            parent: skeleton.parent(joint).map(source),
            rest: bytemuck::cast(skeleton.rest_pose()[joint]),
            shear: skeleton.shear(joint).map(|&it| bytemuck::cast(it)),
            morph_weights: skeleton.rest_morph_weights()[skeleton.morph_range(joint)].to_vec(),
            human_bone: bones.get(&joint).map(|&it| it.to_owned()),
        };
        let skin = |it: &super::Skin| {
            let joints = it.joints().iter().map(|&it| source(it)).collect();
            (it.name().to_owned(), joints, bytemuck::cast_slice(it.inverse_binds()).to_vec())
        };
        let part = |it: &Part| {
            (it.name.clone(), source(it.joint), it.bounds.min.into(), it.bounds.max.into())
        };
        Self {
            joints: (0..).map_while(|it| skeleton.joint_of_source(it)).map(joint).collect(),
            skins: skeleton.skins().iter().map(skin).collect(),
            parts: skeleton.parts().iter().map(part).collect(),
            fingerprint: skeleton.fingerprint,
            from_file: skeleton.from_file,
        }
    }

    pub fn open(self) -> Checked<Skeleton> {
        let rests = Vec::from_iter(self.joints.iter().map(|it| bytemuck::cast(it.rest)));
        let joint =
            |StoredJoint { name, parent, rest, shear, morph_weights, human_bone }| JointDef {
                name,
                parent,
                rest: bytemuck::cast(rest),
                shear: shear.map(bytemuck::cast),
                morph_weights,
                human_bone,
            };
        let skin = |(name, joints, binds): (String, Vec<usize>, Vec<[f32; 12]>)| {
            SkinDef::new(name, joints)
                .with_inverse_binds(Vec::<Affine>::from_iter(binds.into_iter().map(bytemuck::cast)))
        };
        let part = |(name, joint, min, max): (String, _, [f32; 3], [f32; 3])| {
            Part::new(name, joint, Aabb::new(min.into(), max.into()))
        };
        let def = SkeletonDef {
            joints: self.joints.into_iter().map(joint).collect(),
            skins: self.skins.into_iter().map(skin).collect(),
            parts: self.parts.into_iter().map(part).collect(),
        };
        let mut skeleton = Skeleton::new(def).map_err(|cause| cause.to_string())?;
        require(skeleton.keep_rotations(&rests), "a rotation at rest does not have a length of 1")?;
        (skeleton.fingerprint, skeleton.from_file) = (self.fingerprint, self.from_file);
        Ok(skeleton)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredClip<'a> {
    name: String,
    span: [f32; 2],
    additive: bool,
    from_file: bool,
    fingerprint: u64,
    /// Those of the joints, and of the morph weights.
    #[serde(borrow)]
    channels: [StoredChannels<'a>; 2],
    root_path: Option<(Vec<f32>, Vec<Quad>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredChannels<'a> {
    constants: Vec<(u32, Quad)>,
    #[serde(borrow)]
    groups: Vec<StoredGroup<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup<'a> {
    times: Vec<f32>,
    channels: Vec<u32>,
    /// For packed keys: the stride, and for each channel its window and fields.
    packing: Option<(u32, Vec<StoredWindow>)>,
    /// Packed, or else little-endian floats.
    #[serde(borrow)]
    keys: Cow<'a, [u8]>,
}

type StoredWindow = (u32, [StoredField; 4]);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum StoredField {
    Zero,
    Constant(f32),
    Varying { shift: u8, bits: u8, scale: f32, base: f32 },
}

impl StoredField {
    fn new(mask: u32, scale: f32, base: f32) -> Self {
        match (mask, base.to_bits()) {
            (0, 0) => Self::Zero,
            (0, _) => Self::Constant(base),
            _ => Self::Varying {
                shift: mask.trailing_zeros() as u8,
                bits: mask.count_ones() as u8,
                scale,
                base,
            },
        }
    }

    /// Its mask, scale and base.
    fn open(self) -> Checked<(u32, f32, f32)> {
        let (mask, scale, base) = match self {
            Self::Zero => (0, 0.0, 0.0),
            Self::Constant(base) => (0, 0.0, base),
            Self::Varying { shift, bits, scale, base } => {
                require(
                    u32::from(shift) + u32::from(bits) <= u32::BITS,
                    "a field is wider than its word",
                )?;
                ((((1u64 << bits) - 1) << shift) as u32, scale, base)
            }
        };
        require(are_sound(&[base, scale * mask as f32]), "a key is not finite")
            .map(|()| (mask, scale, base))
    }
}

fn check_times(times: &[f32]) -> Checked<()> {
    require(
        times.len() >= 2 && are_sound(times) && times.is_sorted(),
        "its times are too few, or out of order",
    )
}

impl<'a> StoredGroup<'a> {
    fn new(TrackGroup { timeline, channels, keys }: &'a TrackGroup) -> Self {
        let (packing, keys) = match keys {
            Keys::Floats(quads) => {
                (None, quads.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect())
            }
            Keys::Packed(Packed { bytes, stride, blocks }) => {
                let channel = |at: usize| {
                    let (it, at) =
                        (&blocks[at / PackedChannels::CHANNELS], at % PackedChannels::CHANNELS);
                    let field = |i: usize| {
                        StoredField::new(it.masks[at][i], it.scales[at][i], it.bases[at][i])
                    };
                    (it.windows[at], [0, 1, 2, 3].map(field))
                };
                (
                    Some((*stride as u32, (0..channels.len()).map(channel).collect())),
                    Cow::from(&bytes[..]),
                )
            }
        };
        Self { times: timeline.times().to_vec(), channels: channels.clone(), packing, keys }
    }

    fn open(self) -> Checked<TrackGroup> {
        let Self { times, channels, packing, keys } = self;
        check_times(&times)?;
        require(!channels.is_empty() && channels.is_sorted(), "its channels are out of order")?;
        let has_bytes = |each: usize, more: usize| {
            require(
                each as u64 * times.len() as u64 + more as u64 == keys.len() as u64,
                "its keys are not as many as its times",
            )
        };
        let keys = if let Some((stride, fields)) = packing {
            has_bytes(stride as usize, Packed::WINDOW)?;
            require(
                fields.len() == channels.len() && fields.iter().all(|it| it.0 <= stride),
                "a window is outside its key",
            )?;
            let block = |first: usize| {
                let mut block = PackedChannels {
                    masks: Default::default(),
                    scales: Default::default(),
                    bases: Default::default(),
                    windows: Default::default(),
                    channels: Default::default(),
                };
                for to in 0..PackedChannels::CHANNELS {
                    let at = (first + to).min(channels.len() - 1);
                    (block.windows[to], block.channels[to]) = (fields[at].0, channels[at]);
                    for (i, field) in fields[at].1.into_iter().enumerate() {
                        (block.masks[to][i], block.scales[to][i], block.bases[to][i]) =
                            field.open()?;
                    }
                }
                Ok(block)
            };
            let blocks = (0..channels.len())
                .step_by(PackedChannels::CHANNELS)
                .map(block)
                .collect::<Checked<_>>()?;
            Keys::Packed(Packed { bytes: keys.into(), stride: stride as usize, blocks })
        } else {
            has_bytes(channels.len() * size_of::<Quad>(), 0)?;
            let quad = |bytes: &[[u8; 4]; 4]| bytes.map(f32::from_le_bytes);
            let quads: Box<[Quad]> = keys.as_chunks().0.as_chunks().0.iter().map(quad).collect();
            require(are_sound(quads.as_flattened()), "a key is not finite")?;
            Keys::Floats(quads)
        };
        Ok(TrackGroup { timeline: Timeline::new(times), channels, keys })
    }
}

impl<'a> StoredChannels<'a> {
    fn new(Channels { constants, groups }: &'a Channels) -> Self {
        Self { constants: constants.clone(), groups: groups.iter().map(StoredGroup::new).collect() }
    }

    /// The skeleton has `count` channels.
    fn open(self, count: usize) -> Checked<Channels> {
        let (moving, held) =
            (self.groups.iter().flat_map(|it| &it.channels), self.constants.iter().map(|it| &it.0));
        let mut all = Vec::from_iter(moving.chain(held).copied());
        all.sort_unstable();
        let are_known =
            all.is_sorted_by(|a, b| a < b) && all.last().is_none_or(|&it| (it as usize) < count);
        require(are_known, "a channel is there twice, or is not the skeleton's")?;
        require(self.constants.iter().all(|it| are_sound(&it.1)), "a key is not finite")?;
        let groups = self.groups.into_iter().map(StoredGroup::open).collect::<Checked<_>>()?;
        Ok(Channels { constants: self.constants, groups })
    }
}

impl<'a> StoredClip<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        Self {
            name: clip.name().to_owned(),
            span: [clip.start(), clip.end()],
            additive: clip.additive,
            from_file: clip.from_file,
            fingerprint: clip.fingerprint,
            channels: [&clip.joints, &clip.morphs].map(StoredChannels::new),
            root_path: clip
                .root_path
                .as_ref()
                .map(|path| (path.times().to_vec(), path.values().collect())),
        }
    }

    pub fn open(self, skeleton: &Skeleton) -> Checked<Clip> {
        let Self {
            name,
            span,
            additive,
            from_file,
            fingerprint,
            channels: [joints, morphs],
            root_path,
        } = self;
        let open = |name: String| {
            check_times(&span)?;
            let joints = joints.open(skeleton.joint_count() * channel::PER_JOINT)?;
            let morphs = morphs.open(skeleton.rest_morph_weights().len().div_ceil(4))?;
            let mut clip = Clip::new(skeleton, name, span.into(), joints, morphs);
            (clip.additive, clip.from_file, clip.fingerprint) = (additive, from_file, fingerprint);
            if let Some((times, keys)) = root_path {
                check_times(&times)?;
                require(
                    keys.len() == times.len() && are_sound(keys.as_flattened()),
                    "its root motion is not whole",
                )?;
                clip.root_path =
                    Some(RootPath::new(times, keys.into_iter().map(Motion::from_quad).collect()));
            }
            Ok(clip)
        };
        open(name.clone()).map_err(|cause: String| format!("clip `{name}`: {cause}"))
    }
}

/// A clip of a locomotion blend, with its phase, laps, speed and grip.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCycle<'a>(#[serde(borrow)] StoredClip<'a>, f32, u32, f32, [f32; 2]);

impl<'a> StoredCycle<'a> {
    pub fn new(cycle: &'a Cycle) -> Self {
        Self(StoredClip::new(&cycle.clip), cycle.phase, cycle.laps, cycle.speed, cycle.grip)
    }

    /// Its source is left for the crowd to fill in.
    pub fn open(self, skeleton: &Skeleton) -> Checked<Cycle> {
        let Self(clip, phase, laps, speed, grip) = self;
        let is_sound = (0.0..=1.0).contains(&phase)
            && (1..=12).contains(&laps)
            && (0.0..=1e9).contains(&speed);
        require(is_sound && grip.iter().all(|it| it.abs() <= 1e3), "a gait is out of range")?;
        Ok(Cycle {
            clip: clip.open(skeleton)?.into(),
            source: ClipId::from_index(0),
            phase,
            laps,
            speed,
            grip,
        })
    }
}
