//! From model files to a rig and a level.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use super::build::time_in;
use super::character::Rig;
use super::decl::{At, CharacterDecl, ClipDecl, LevelDecl, RootMotionDecl, Short, Turn};
use super::document::Notes;
use super::files::{Files, MAX_BYTES, beside};
use crate::animation::{
    BakeOptions, Clip, ClipDef, Crowd, DeriveError, Retarget, RootMotionOptions, Skeleton,
};
use crate::formats::{LoadOptions, Model, level_from_bytes_with, quoted};
use crate::navigation::{Level, LevelOptions};
use crate::{Executor, Suggestion};

/// That of one kind's clips.
const MAX_CLIP_BYTES: usize = 1 << 30;

/// Radians by which a clip must end turned for its root motion to turn the character, unless its file says.
const LEAST_TURN: f32 = 10f32.to_radians();

type Fallible<T> = Result<T, Box<dyn Error>>;

pub(super) fn conversion(scale: Option<f32>, turn: Turn) -> LoadOptions {
    LoadOptions::default().with_scale(scale.unwrap_or(1.0)).with_turn(turn.0)
}

/// The models so far, by their names and options.
#[derive(Default)]
pub(super) struct Models(BTreeMap<(String, String), Result<Arc<Model>, String>>);

impl Models {
    fn load(
        &mut self,
        name: &str,
        options: &LoadOptions,
        files: &mut Files<'_>,
    ) -> Result<Arc<Model>, String> {
        let mut load = || -> Fallible<_> {
            let bytes = files.read(name, MAX_BYTES)?;
            Ok(Model::from_bytes_with(&bytes, options, |uri| {
                files.read(&beside(name, uri), MAX_BYTES)
            })?
            .into())
        };
        let entry = self.0.entry((name.to_owned(), format!("{options:?}")));
        entry
            .or_insert_with(|| load().map_err(|cause| format!("{}: {cause}", quoted(name))))
            .clone()
    }

    /// A clip that cannot be made is noted, and an empty one takes its name. The rig has no cycles yet.
    pub fn rig(
        &mut self,
        (file, decl): (&str, &CharacterDecl),
        files: &mut Files<'_>,
        notes: &mut Notes<'_>,
    ) -> Option<Rig> {
        let (path, bake) = (
            decl.model.as_ref()?,
            decl.tolerance.into_iter().fold(BakeOptions::default(), BakeOptions::with_tolerance),
        );
        let options = conversion(decl.scale, decl.turn).with_bake(bake.clone());
        let model = notes.check(path.offset, self.load(&beside(file, path), &options, files))?;
        let (skeleton, mut clips, mut failed, mut bytes) =
            (model.skeleton(), Vec::new(), Vec::new(), 0);

        for (name, own) in decl.clips.iter().flat_map(|it| it.iter()) {
            let own = own.expand(|from| ClipDecl { from: Some(from), ..Default::default() });
            let mut make = || -> Fallible<Clip> {
                let options = conversion(own.scale.or(decl.scale), own.turn.unwrap_or(decl.turn))
                    .with_bake(bake.clone());
                let source =
                    self.load(&beside(file, own.file.as_ref().unwrap_or(path)), &options, files)?;
                derive(choose(&source, name, &own)?, source.skeleton(), skeleton, &own, &bake)
            };
            let clip = notes.check(
                name.offset,
                make().map_err(|cause| format!("clip {}: {cause}", quoted(name))),
            );
            failed.extend(clip.is_none().then(|| name.value.clone()));
            let clip = clip.or_else(|| Clip::bake(skeleton, &ClipDef::new(""), &bake).ok())?;
            bytes += clip.bytes();
            notes.require(
                name.offset,
                bytes <= MAX_CLIP_BYTES,
                "the clips are past the limit of 1 GiB",
            )?;
            clips.push(Arc::new(clip.with_name(name.as_str())));
        }
        if decl.all_clips || decl.clips.is_none() {
            let listed =
                std::collections::BTreeSet::from_iter(decl.clips.iter().flat_map(|it| it.names()));
            clips.extend(model.clips().iter().filter(|it| !listed.contains(it.name())).cloned());
        }

        let mut crowd = Crowd::new(skeleton.clone());
        for (mesh, skin) in model.primitives().iter().filter_map(|it| it.mesh().ok().zip(it.skin()))
        {
            notes.check(path.offset, crowd.enclose_mesh(mesh, skin));
        }
        Some(Rig {
            skeleton: skeleton.clone(),
            hulls: crowd.joint_bounds().collect(),
            clips,
            cycles: Vec::new(),
            failed,
        })
    }
}

fn choose<'a>(source: &'a Model, name: &str, decl: &ClipDecl) -> Result<&'a Clip, String> {
    let (wanted, all) = (decl.from.as_deref().unwrap_or(name), source.clips().iter());
    // Exporters leave empty takes beside the real one.
    let moving = Vec::from_iter(all.clone().filter(|it| all.len() == 1 || it.duration() > 0.0));
    match (&Vec::from_iter(all.clone().filter(|it| it.name() == wanted))[..], &moving[..]) {
        ([only], _) => Ok(only),
        ([], [only]) if decl.file.is_some() && decl.from.is_none() => Ok(only),
        ([], _) => {
            let nearest = Suggestion::among(wanted, all.clone().map(|it| it.name()));
            let known = Vec::from_iter(all.take(8).map(|it| quoted(it.name()))).join(", ");
            let hint = match (nearest.name(), source.clips().len()) {
                (Some(_), _) => nearest.to_string(),
                (None, 0) => ", nor any other".to_owned(),
                (None, _) => format!("; it has such as {known}"),
            };
            Err(format!("its file has no clip {}{hint}", quoted(wanted)))
        }
        _ => Err(format!("its file has several clips named {}", quoted(wanted))),
    }
}

fn joint(skeleton: &Skeleton, name: &str) -> Result<usize, String> {
    let nearest = || Suggestion::among(name, skeleton.names().iter().map(String::as_str));
    skeleton.find(name).ok_or_else(|| format!("there is no joint {}{}", quoted(name), nearest()))
}

fn derive(
    source: &Clip,
    from: &Skeleton,
    to: &Skeleton,
    decl: &ClipDecl,
    bake: &BakeOptions,
) -> Fallible<Clip> {
    let mut clip = source.clone();
    if decl.start.or(decl.end).is_some() {
        let (start, end) = (decl.start.unwrap_or(0.0), decl.end.unwrap_or(clip.duration()));
        clip = clip.trimmed(
            from,
            [time_in(&clip, "start", start)?, time_in(&clip, "end", end)?],
            bake,
        )?;
        (start <= end).then_some(()).ok_or("it ends before it starts")?;
    }
    let advice = |cause| match cause {
        DeriveError::PoorFit { .. } => {
            cause.to_string().replace("convert it with `Retarget`", "give it `retarget = true`")
        }
        _ => cause.to_string().replace("with `Retarget::with_map`", "in a table `retarget`"),
    };
    clip = match &decl.retarget {
        Some(Short::Plain(true)) => {
            Retarget::by_name(from, to).map_err(advice)?.clip(&clip, bake)?
        }
        Some(Short::Table(pairs)) => {
            let pairs =
                pairs.iter().map(|(source, target)| Ok((joint(from, source)?, joint(to, target)?)));
            Retarget::with_map(from, to, pairs.collect::<Result<Vec<_>, String>>()?)?
                .clip(&clip, bake)?
        }
        _ if clip.plays_on(to) => clip,
        _ => clip.for_skeleton(to).map_err(advice)?,
    };
    if let Some(root) = &decl.root_motion {
        let root =
            root.expand(|joint| RootMotionDecl { joint, ground: None, height: None, turn: None });
        let options = RootMotionOptions::new(joint(to, &root.joint)?)
            .with_ground(root.ground.unwrap_or(true))
            .with_height(root.height.unwrap_or(false));
        let extract = |turn| clip.extract_root_motion(to, &options.clone().with_turn(turn), bake);
        let mut extracted = extract(root.turn.unwrap_or(true))?;
        // Hips that only twist and come back, as from a fighter's stance, do not say where the character faces.
        let turn = extracted.root_motion(clip.start(), clip.end()).turn;
        if root.turn.is_none() && turn.abs() < LEAST_TURN {
            extracted = extract(false)?;
        }
        clip = extracted;
    }
    if let Some(second) = decl.additive {
        let mut reference = to.rest_pose().to_vec();
        clip.sample(time_in(&clip, "additive", second)?, &mut reference)?;
        clip = clip.additive(to, &reference, bake)?;
    }
    Ok(clip)
}

pub(super) fn level(
    (file, decl): (&str, &At<LevelDecl>),
    options: &LevelOptions,
    files: &mut Files<'_>,
    executor: &Executor,
) -> Result<Level, String> {
    let name = beside(file, &decl.file);
    let mut load = || -> Fallible<_> {
        let (bytes, loading) = (files.read(&name, MAX_BYTES)?, conversion(decl.scale, decl.turn));
        if crate::formats::is_map(&bytes)
            && (decl.scale.is_some() || decl.turn.0 != crate::math::Quat::IDENTITY)
        {
            return Err(
                "a map has no `scale` or `turn`; size and place it with `cell` and `origin`".into(),
            );
        }
        Ok(level_from_bytes_with(
            &bytes,
            |uri| files.read(&beside(&name, uri), MAX_BYTES),
            (&loading, options),
            executor,
        )?)
    };
    load().map_err(|cause| format!("{}: {cause}", quoted(&name)))
}
