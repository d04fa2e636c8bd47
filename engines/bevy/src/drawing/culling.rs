//! Interpolating and culling, for Bevy's clock and cameras.

use bevy::prelude::*;
use phalanx::animation;
use phalanx::math::Frustum;
use phalanx::world::KindId;

use super::{CrowdSettings, palettes};
use crate::{Context, Nodes, Simulation};

pub fn cull<N: Nodes<X>, X: Context>(
    cameras: Query<(Entity, &Camera, &Projection), With<Camera3d>>,
    (transforms, time, settings): (TransformHelper, Res<Time<Fixed>>, Res<CrowdSettings>),
    simulation: ResMut<Simulation<N, X>>,
) -> Result {
    let mut views = Vec::new();
    for (entity, _, projection) in cameras.iter().filter(|it| it.1.is_active) {
        // Its global transform is still that of the frame before.
        views.extend(views_of(
            projection.get_clip_from_view(),
            transforms.compute_global_transform(entity)?.to_matrix(),
            settings.shadow_margin,
        ));
    }
    let Simulation { world, executor, casts, .. } = simulation.into_inner();
    let kinds: Vec<KindId> = casts
        .values()
        .flat_map(|it| it.kinds())
        .filter_map(|it| world.find_kind(it.name()))
        .collect();
    for id in kinds {
        let kind = world.kind_mut(id)?;
        let policy = kind.detail_policy().map_or_else(
            || settings.detail.clone(),
            |own| own.clone().with_budget(settings.detail.budget()),
        );
        kind.crowd_mut().interpolate(time.overstep_fraction(), executor)?;
        kind.crowd_mut().cull(&views, &policy, &palettes(), executor)?;
    }
    Ok(())
}

/// A camera, and a wider one that also sees those whose shadows may fall into view.
fn views_of(lens: Mat4, frame: Mat4, margin: f32) -> [animation::Camera; 2] {
    let frustum =
        |lens: Mat4| Frustum::from_view_projection((lens * frame.inverse()).to_cols_array());
    let [x, y] = [lens.x_axis.x, lens.y_axis.y];
    let wider = match lens.z_axis.w {
        0.0 => {
            Mat4::from_scale(vec3(1.0 / (1.0 + margin * x), 1.0 / (1.0 + margin * y), 1.0)) * lens
        }
        _ => lens * Mat4::from_translation(Vec3::NEG_Z * margin * vec2(x.max(y), 1.0).length()),
    };
    [
        animation::Camera::new(frame.w_axis.truncate().to_array(), &frustum(lens)),
        animation::Camera::without_eye(&frustum(wider)),
    ]
}
