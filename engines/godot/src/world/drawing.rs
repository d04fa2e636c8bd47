//! A frame: culling from the camera, posing, and handing the result to the crowds.

use godot::prelude::*;
use phalanx::animation::{Camera, Detail, DetailPolicy};
use phalanx::math::Frustum;

use super::PhalanxWorld;
use crate::convert;

impl PhalanxWorld {
    pub(super) fn draw(this: Gd<Self>, interpolates: bool) {
        Self::muster(this.clone());
        let (cameras, policy, colors) = {
            let own = this.bind();
            let policy = DetailPolicy::new()
                .with_level(own.near_distance.max(1e-3), Detail::FULL)
                .with_level(f32::INFINITY, Detail::SHARED);
            (
                own.cameras(),
                policy.with_budget(own.near_count.max(0) as usize),
                own.team_colors.clone(),
            )
        };
        let (id, mut crowds) = (this.instance_id(), Self::crowds(&this));
        let places = Self::with(this, |simulation| {
            let kinds =
                Vec::from_iter(crowds.iter_mut().map(|it| it.bind_mut().kind(id, simulation)));
            // A server has no camera.
            if !cameras.is_empty() {
                simulation.timed(|world, executor| {
                    if interpolates {
                        world.interpolate(executor)?;
                    }
                    world.cull(&cameras, &policy, executor)?;
                    world.draw(executor)
                })?;
                for (crowd, kind) in crowds.iter_mut().zip(kinds) {
                    crowd.bind_mut().show(
                        simulation,
                        kind.and_then(|it| simulation.world.kind(it).ok()),
                        &colors,
                    );
                }
            }
            Ok(simulation.attachments.places(&simulation.world))
        });
        places
            .into_iter()
            .filter(|it| it.0.is_instance_valid())
            .for_each(|(mut node, place)| node.set_global_transform(place));
    }

    /// The viewport's camera, and the same from further back, which also sees those whose shadows may fall into view.
    fn cameras(&self) -> Vec<Camera> {
        let camera = self
            .base()
            .get_viewport()
            .and_then(|mut it| it.call("get_camera_3d", &[]).try_to::<Gd<Node3D>>().ok());
        let Some(mut camera) = camera else { return Vec::new() };
        let (lens, frame): (Projection, Transform3D) = (
            camera.call("get_camera_projection", &[]).to(),
            camera.call("get_camera_transform", &[]).to(),
        );
        let frustum = |lens: Projection, frame: Transform3D| {
            let columns =
                (lens * Projection::from(frame.affine_inverse())).cols.map(|it| it.to_array());
            Frustum::from_view_projection_gl(bytemuck::cast::<_, [f32; 16]>(columns))
        };
        let ([x, y, z, _], margin) = (lens.cols, self.shadow_margin.max(0.0));
        let wider = match z.w {
            // An orthogonal view is no wider from further back.
            0.0 => frustum(
                Projection::from_diagonal(
                    1.0 / (1.0 + margin * x.x),
                    1.0 / (1.0 + margin * y.y),
                    1.0,
                    1.0,
                ) * lens,
                frame,
            ),
            _ => frustum(
                lens,
                frame.translated_local(
                    Vector3::BACK * margin * Vector2::new(x.x.max(y.y), 1.0).length(),
                ),
            ),
        };
        vec![
            Camera::new(convert::vec3(frame.origin), &frustum(lens, frame)),
            Camera::without_eye(&wider),
        ]
    }
}
