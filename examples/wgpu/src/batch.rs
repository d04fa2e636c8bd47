//! Many copies of one shape, with one draw call for each level of detail.

use std::ops::Range;

use anyhow::{Result, ensure};
use phalanx::animation::Instance;
use wgpu::BufferUsages as Usage;

use crate::battle::Level;
use crate::gpu::Gpu;
use crate::shape::{LEVELS, Shape};

pub struct Batch {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    meshes: [Range<u32>; LEVELS],
    /// For each level, its instances and their extras.
    instances: Vec<[wgpu::Buffer; 2]>,
}

impl Batch {
    pub fn new(gpu: &Gpu, shape: &Shape) -> Result<Self> {
        let indices = shape.levels.concat();
        let bytes = size_of_val(&shape.vertices[..]).max(size_of_val(&indices[..])) as u64;
        ensure!(bytes <= gpu.device.limits().max_buffer_size, "the mesh is too large for this GPU");
        let mut end = 0;
        let meshes = shape.levels.each_ref().map(|level| {
            end += level.len() as u32;
            end - level.len() as u32..end
        });
        Ok(Self {
            vertices: gpu.buffer_of(&shape.vertices, Usage::VERTEX),
            indices: gpu.buffer_of(&indices, Usage::INDEX),
            meshes,
            instances: Vec::new(),
        })
    }

    pub fn upload<'a>(
        &mut self,
        gpu: &Gpu,
        levels: &[Level<'a>],
        records: fn(&Level<'a>) -> &'a [Instance],
    ) {
        self.instances
            .resize_with(levels.len(), || [(); 2].map(|()| gpu.buffer(1024, Usage::VERTEX)));
        for ([instances, extras], level) in self.instances.iter_mut().zip(levels) {
            gpu.write(instances, records(level));
            gpu.write(extras, level.extras);
        }
    }

    /// Draws the levels that have one of the first `meshes` meshes. `tables` are for own and shared poses.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        levels: &[Level],
        meshes: usize,
        tables: [&wgpu::BindGroup; 2],
    ) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for ([instances, extras], level) in
            self.instances.iter().zip(levels).filter(|it| it.1.mesh < meshes)
        {
            pass.set_bind_group(0, tables[usize::from(level.is_shared)], &[]);
            pass.set_vertex_buffer(1, instances.slice(..));
            pass.set_vertex_buffer(2, extras.slice(..));
            pass.draw_indexed(self.meshes[level.mesh].clone(), 0, 0..level.extras.len() as u32);
        }
    }
}
