//! One kind on the GPU.

use anyhow::Result;

use crate::batch::Batch;
use crate::battle::Frame;
use crate::gpu::Gpu;
use crate::shape::{Part, Shape};
use crate::table::{Lookup, Table};

pub struct Troop {
    /// Bodies and weapons, where it has them.
    batches: [Option<Batch>; 2],
    palettes: Table,
    shared: Table,
    /// That of the shared poses which were uploaded last.
    revision: Option<u64>,
}

impl Troop {
    pub fn new(gpu: &Gpu, parts: [&[Part]; 2], layout: &wgpu::BindGroupLayout) -> Result<Self> {
        let has_triangles = |parts: &[Part]| parts.iter().any(|it| !it.triangles.is_empty());
        let [body, weapon] =
            parts.map(|it| has_triangles(it).then(|| Batch::new(gpu, &Shape::new(it))).transpose());
        Ok(Self {
            batches: [body?, weapon?],
            palettes: Table::new(gpu, layout),
            shared: Table::new(gpu, layout),
            revision: None,
        })
    }

    pub fn upload(&mut self, gpu: &Gpu, frame: &Frame) {
        self.palettes.upload(gpu, frame.palettes, [Lookup::palettes(frame.stride), Lookup::RIGID]);
        if let Some(shared) =
            frame.shared.filter(|it| self.revision.replace(it.revision()) != Some(it.revision()))
        {
            self.shared.upload(
                gpu,
                shared.matrices(),
                [0, frame.hand].map(|first| Lookup::shared(shared.stride(), first)),
            );
        }
        let [body, weapon] = &mut self.batches;
        body.iter_mut().for_each(|it| it.upload(gpu, &frame.levels, |level| level.soldiers));
        weapon.iter_mut().for_each(|it| it.upload(gpu, &frame.levels, |level| level.weapons));
    }

    /// Draws the levels that have one of the first `meshes` meshes.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, frame: &Frame, meshes: usize) {
        for (at, batch) in self.batches.iter().enumerate() {
            batch.iter().for_each(|it| {
                it.draw(
                    pass,
                    &frame.levels,
                    meshes,
                    [&self.palettes.groups[at], &self.shared.groups[at]],
                )
            });
        }
    }
}
