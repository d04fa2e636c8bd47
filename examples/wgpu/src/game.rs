//! What is drawn: the skirmish, or a scenario.

use std::time::Duration;

use anyhow::Result;

use crate::battle::{Battle, Frame};
use crate::camera::Camera;
use crate::figure::Figure;
use crate::gpu::Gpu;
use crate::renderer::Renderer;
use crate::scenario::Scenario;

pub enum Game {
    Skirmish(Figure, Box<Battle>),
    Scenario(Box<Scenario>),
}

impl Game {
    /// The targets' format must be an sRGB one.
    pub fn renderer(&self, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Renderer> {
        match self {
            Self::Skirmish(figure, _) => {
                Renderer::new(gpu, &[[&figure.body, &figure.weapon]], &[], format)
            }
            Self::Scenario(it) => Renderer::new(
                gpu,
                &Vec::from_iter(it.bodies.iter().map(|body| [&body[..], &[]])),
                &it.scenery,
                format,
            ),
        }
    }

    /// Says whether its files have changed, so that it needs a new renderer.
    pub fn reload(&mut self) -> Result<bool> {
        if let Self::Scenario(it) = self { it.reload() } else { Ok(false) }
    }

    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        match self {
            Self::Skirmish(_, it) => it.advance(elapsed),
            Self::Scenario(it) => it.advance(elapsed),
        }
    }

    /// One frame for each kind.
    pub fn pose(&mut self, camera: &Camera, size: [u32; 2], gpu: &Gpu) -> Result<Vec<Frame<'_>>> {
        match self {
            Self::Skirmish(_, it) => Ok(vec![it.pose(camera, size, gpu.max_storage_bytes())?]),
            Self::Scenario(it) => it.pose(camera, size, gpu.max_storage_bytes()),
        }
    }
}

/// How many characters are drawn.
pub fn drawn(frames: &[Frame]) -> usize {
    frames.iter().flat_map(|frame| &frame.levels).map(|level| level.soldiers.len()).sum()
}
