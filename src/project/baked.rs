//! A whole project in one file. `docs/formats/baked.md` has the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Project;
use super::character::Rig;
use crate::animation::{StoredClip, StoredCycle, StoredSkeleton};
use crate::math::Aabb;
use crate::navigation::StoredLevel;

/// The first byte is no text, and a tool that converts ends of lines changes the last.
pub(super) const MAGIC: &[u8; 8] = b"\x89PHXBK\r\n";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Archive<'a> {
    /// The name of the scenario or the character file.
    pub first: &'a str,
    #[serde(borrow)]
    pub texts: Vec<(&'a str, &'a [u8])>,
    /// By the name of the character file.
    #[serde(borrow)]
    pub rigs: Vec<(&'a str, StoredRig<'a>)>,
    pub level: Option<StoredLevel>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRig<'a> {
    skeleton: StoredSkeleton,
    hulls: Vec<[f32; 6]>,
    #[serde(borrow)]
    clips: Vec<StoredClip<'a>>,
    #[serde(borrow)]
    cycles: Vec<StoredCycle<'a>>,
}

impl<'a> StoredRig<'a> {
    fn new(Rig { skeleton, hulls, clips, cycles, .. }: &'a Rig) -> Self {
        Self {
            skeleton: StoredSkeleton::new(skeleton),
            hulls: hulls.iter().map(|it| bytemuck::cast([it.min, it.max])).collect(),
            clips: clips.iter().map(|it| StoredClip::new(it)).collect(),
            cycles: cycles.iter().map(StoredCycle::new).collect(),
        }
    }

    pub fn open(self) -> Result<Rig, String> {
        let skeleton = Arc::new(self.skeleton.open()?);
        let is_box = |it: &[f32; 6]| {
            (0..3).all(|axis| {
                (-1e18..=0.0).contains(&it[axis]) && (0.0..=1e18).contains(&it[axis + 3])
            })
        };
        if self.hulls.len() != skeleton.joint_count() || !self.hulls.iter().all(is_box) {
            return Err("it has not a box around each joint".to_owned());
        }
        let hull = |[x, y, z, max @ ..]: [f32; 6]| Aabb::new([x, y, z].into(), max.into());
        Ok(Rig {
            hulls: self.hulls.into_iter().map(hull).collect(),
            clips: self
                .clips
                .into_iter()
                .map(|it| it.open(&skeleton).map(Arc::new))
                .collect::<Result<_, _>>()?,
            cycles: self
                .cycles
                .into_iter()
                .map(|it| it.open(&skeleton))
                .collect::<Result<_, _>>()?,
            skeleton,
            failed: Vec::new(),
        })
    }
}

impl Project {
    /// The bytes of a baked file, which loads with no importer and none of the sources.
    pub fn bake(&self) -> Vec<u8> {
        let rigs = std::collections::BTreeMap::from_iter(
            self.kinds.iter().map(|it| (it.file.lines.file(), &it.file.rig)),
        );
        let archive = Archive {
            first: &self.first,
            texts: self.texts.iter().map(|(name, bytes)| (&**name, &**bytes)).collect(),
            rigs: rigs.into_iter().map(|(name, rig)| (name, StoredRig::new(rig))).collect(),
            level: self.level().map(StoredLevel::new),
        };
        let body = postcard::to_stdvec(&archive).expect("every list knows its length");
        let [length, checksum] = [body.len() as u64, xxh3_64(&body)].map(u64::to_le_bytes);
        [&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum, &body].concat()
    }
}

/// Whether a file is a baked one, or was until a tool took it for text.
pub(super) fn is_baked(bytes: &[u8]) -> bool {
    bytes.first() == MAGIC.first() || bytes.windows(5).take(4).any(|it| it == &MAGIC[1..6])
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let parts = || {
            let (magic, rest) = bytes.split_first_chunk::<8>()?;
            let (version, rest) = rest.split_first_chunk()?;
            let (length, rest) = rest.split_first_chunk()?;
            let (checksum, body) = rest.split_first_chunk()?;
            Some((
                magic,
                u32::from_le_bytes(*version),
                [*length, *checksum].map(u64::from_le_bytes),
                body,
            ))
        };
        let (magic, version, [length, checksum], body) =
            parts().ok_or("it is cut short within its header")?;
        let found = body.len() as u64;
        if magic != MAGIC {
            Err("it is no baked file, or a tool has changed it as if it were text".to_owned())
        } else if version != VERSION {
            Err(format!(
                "it is a baked file of version {version}, and this release reads {VERSION}"
            ))
        } else if found < length {
            Err(format!("it is cut short: it has {found} of the {length} bytes after its header"))
        } else if found > length {
            Err(format!("it has {} bytes after its end", found - length))
        } else if xxh3_64(body) != checksum {
            Err("it is damaged: its checksum is wrong".to_owned())
        } else {
            postcard::from_bytes(body).map_err(|cause| format!("it is malformed: {cause}"))
        }
    }
}
