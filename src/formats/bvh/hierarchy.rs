//! The HIERARCHY section.

use std::ops::Range;

use super::words::Words;
use crate::animation::{JointDef, Skeleton, SkeletonDef};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::math::{Transform, Vec3};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

/// One number of each frame.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub property: Property,
    /// 0, 1 or 2 for X, Y or Z.
    pub axis: usize,
}

pub(super) struct Joint<'a> {
    name: &'a str,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// Its part of [`Hierarchy::channels`], and so of a frame.
    pub channels: Range<usize>,
}

/// Joints in the file's order, which has parents first. End Sites are left out.
#[derive(Default)]
pub(super) struct Hierarchy<'a> {
    pub joints: Vec<Joint<'a>>,
    pub channels: Vec<Channel>,
}

/// Reads up to and including `MOTION`.
pub(super) fn read<'a>(words: &mut Words<'a>, budget: &Budget) -> Result<Hierarchy<'a>, LoadError> {
    let mut hierarchy = Hierarchy::default();
    words.expect("HIERARCHY")?;
    words.expect("ROOT")?;
    // The joint whose braces the cursor is in.
    let mut open = Some(hierarchy.open_joint(words, None, budget)?);
    loop {
        match open {
            None if words.accept("MOTION") => return Ok(hierarchy),
            None if words.accept("ROOT") => open = Some(hierarchy.open_joint(words, None, budget)?),
            None => return Err(words.unexpected("`ROOT` or `MOTION`")),
            Some(joint) if words.accept("}") => open = hierarchy.joints[joint].parent,
            Some(joint) if words.accept("OFFSET") => {
                hierarchy.joints[joint].offset = vector(words)?
            }
            Some(joint) if words.accept("CHANNELS") => hierarchy.read_channels(words, joint)?,
            Some(_) if words.accept("JOINT") => {
                open = Some(hierarchy.open_joint(words, open, budget)?);
            }
            Some(_) if words.accept("End") || words.accept("EndSite") => skip_end_site(words)?,
            Some(_) => {
                return Err(words.unexpected("`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or `}`"));
            }
        }
    }
}

impl<'a> Hierarchy<'a> {
    pub fn skeleton(&self) -> SkeletonDef {
        let mut def = SkeletonDef::new();
        for Joint { name, parent, offset, .. } in &self.joints {
            def.add_joint(JointDef::new(*name, *parent, Transform::from_translation(*offset)));
        }
        def
    }

    fn open_joint(
        &mut self,
        words: &mut Words<'a>,
        parent: Option<usize>,
        budget: &Budget,
    ) -> Result<usize, LoadError> {
        if self.joints.len() == Skeleton::MAX_JOINTS {
            let cause = format!("there are more joints than the limit of {}", self.joints.len());
            return Err(LoadError::too_large(cause).at(words.place()));
        }
        budget.spend::<(Joint, JointDef)>(1).map_err(|error| error.at(words.place()))?;
        let name = words.name_and_brace()?;
        self.joints.push(Joint { name, parent, offset: Vec3::zero(), channels: 0..0 });
        Ok(self.joints.len() - 1)
    }

    fn read_channels(&mut self, words: &mut Words, joint: usize) -> Result<(), LoadError> {
        let joint = &mut self.joints[joint];
        if !joint.channels.is_empty() {
            return Err(words.fault(format!("joint {} has CHANNELS twice", quoted(joint.name))));
        }
        let start = self.channels.len();
        for _ in 0..words.count()? {
            self.channels.push(words.parse("a channel such as `Xrotation`", channel)?);
        }
        joint.channels = start..self.channels.len();
        Ok(())
    }
}

fn channel(word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (axis, property) = word.split_at_checked(1)?;
    let property = match property {
        "position" => Property::Position,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        _ => return None,
    };
    Some(Channel { property, axis: "xyz".find(axis)? })
}

fn vector(words: &mut Words) -> Result<Vec3, LoadError> {
    Ok(Vec3::new(words.number()? as f32, words.number()? as f32, words.number()? as f32))
}

fn skip_end_site(words: &mut Words) -> Result<(), LoadError> {
    words.name_and_brace()?;
    if words.accept("OFFSET") {
        vector(words)?;
    }
    if words.accept("CHANNELS") {
        words.expect("0")?;
    }
    words.expect("}")
}
