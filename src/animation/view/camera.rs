//! From where characters are seen.

use crate::math::formula::Matrix;
use crate::math::vector::{Vector, dot, minus, splat};
use crate::math::{Frustum, Vec3};
use crate::simd::{Lanes, Quad};

/// A view for [`Crowd::cull`](crate::animation::Crowd::cull). A character is drawn if any camera sees it, and
/// its distance is that to the nearest eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    eye: Option<Vec3>,
    /// With unit normals, but for any that has none.
    planes: Option<[Quad; 6]>,
    zoom: f32,
}

impl Camera {
    /// It sees what is in a frustum.
    pub fn new(eye: impl Into<Vec3>, frustum: &Frustum) -> Self {
        Self { eye: Some(eye.into()), ..Self::without_eye(frustum) }
    }

    /// It sees everyone.
    pub fn all_around(eye: impl Into<Vec3>) -> Self {
        Self { eye: Some(eye.into()), planes: None, zoom: 1.0 }
    }

    /// It keeps characters in view but brings none nearer, as a shadow map does.
    pub fn without_eye(frustum: &Frustum) -> Self {
        let planes = frustum.planes().map(|plane| {
            let plane = plane.as_array().map(f64::from);
            let length = (plane[0] * plane[0] + plane[1] * plane[1] + plane[2] * plane[2]).sqrt();
            plane.map(|it| (if length > 0.0 { it / length } else { it }) as f32)
        });
        Self { eye: None, planes: Some(planes), zoom: 1.0 }
    }

    /// Its distances are divided by this, as for a narrow lens.
    #[must_use]
    pub fn with_zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let eye = self.eye.unwrap_or_default();
        let planes = self.planes.iter().flatten().flatten();
        self.zoom > 0.0 && planes.chain(eye.as_slice()).chain([&self.zoom]).all(|it| it.is_finite())
    }
}

/// For a ball about the origin of each lane's matrix: whether any camera sees it, and its distance. That
/// is the greatest float if no camera has an eye.
#[inline(always)]
pub(super) fn see<L: Lanes>(cameras: &[Camera], [a, b, c]: Matrix<L>, radius: f32) -> (u64, L) {
    let center: Vector<L> = [a[3], b[3], c[3]];
    let (x, y, z) = ([a[0], b[0], c[0]], [a[1], b[1], c[1]], [a[2], b[2], c[2]]);
    // Gershgorin's bound on how far the matrix stretches anything.
    let across = dot(x, y).magnitude() + dot(x, z).magnitude() + dot(y, z).magnitude();
    let stretch = (dot(x, x).greater(dot(y, y)).greater(dot(z, z)) + across).sqrt();
    let (behind, mut seen, mut nearest) = (stretch * L::splat(-radius), 0, L::splat(f32::INFINITY));
    for camera in cameras {
        let mut inside = !0;
        for &[x, y, z, w] in camera.planes.iter().flatten() {
            inside &= behind.less_equal_bits(dot(center, splat(Vec3::new(x, y, z))) + L::splat(w));
        }
        seen |= inside;
        if let Some(eye) = camera.eye {
            let offset = minus(center, splat(eye));
            let square = dot(offset, offset) * L::splat(1.0 / (camera.zoom * camera.zoom));
            nearest = square.select_less(nearest, square, nearest);
        }
    }
    let (size, most) = (
        stretch + center[0].magnitude() + center[1].magnitude() + center[2].magnitude(),
        L::splat(f32::MAX),
    );
    (
        seen & size.less_bits(L::splat(f32::INFINITY)),
        nearest.select_less(most, nearest.sqrt(), most),
    )
}
