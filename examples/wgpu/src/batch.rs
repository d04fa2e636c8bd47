//! Many copies of one shape, each skinned by its own stretch of one palette buffer.

use std::ops::Range;

use anyhow::{Result, ensure};
use wgpu::BufferUsages as Usage;

use crate::battle::Instances;
use crate::gpu::Gpu;
use crate::shape::{LEVELS, Shape};

pub struct Batch {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    levels: [Range<u32>; LEVELS],
    instances: wgpu::Buffer,
    counts: [u32; LEVELS],
    palettes: wgpu::Buffer,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl Batch {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, shape: &Shape) -> Result<Self> {
        let indices = shape.levels.concat();
        let bytes = size_of_val(&shape.vertices[..]).max(size_of_val(&indices[..])) as u64;
        ensure!(bytes <= gpu.device.limits().max_buffer_size, "the mesh is too large for this GPU");
        let mut end = 0;
        let levels = shape.levels.each_ref().map(|level| {
            end += level.len() as u32;
            end - level.len() as u32..end
        });
        let palettes = gpu.buffer(1024, Usage::STORAGE);
        Ok(Self {
            vertices: gpu.buffer_of(&shape.vertices, Usage::VERTEX),
            indices: gpu.buffer_of(&indices, Usage::INDEX),
            levels,
            instances: gpu.buffer(1024, Usage::VERTEX),
            counts: [0; LEVELS],
            group: gpu.bind(layout, [palettes.as_entire_binding()]),
            layout: layout.clone(),
            palettes,
        })
    }

    /// The matrices go up just as phalanx wrote them.
    pub fn upload(&mut self, gpu: &Gpu, instances: &Instances) {
        if write(gpu, &mut self.palettes, bytemuck::cast_slice(instances.matrices)) {
            self.group = gpu.bind(&self.layout, [self.palettes.as_entire_binding()]);
        }
        write(gpu, &mut self.instances, bytemuck::cast_slice(instances.list));
        self.counts = instances.counts;
    }

    /// One draw call for each of the first `levels` levels.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, levels: usize) {
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        let mut first = 0;
        for (indices, count) in self.levels.iter().zip(self.counts).take(levels) {
            pass.draw_indexed(indices.clone(), 0, first..first + count);
            first += count;
        }
    }
}

/// Says whether the buffer had to be replaced by a larger one.
fn write(gpu: &Gpu, buffer: &mut wgpu::Buffer, bytes: &[u8]) -> bool {
    let needed = bytes.len() as u64;
    let grows = needed > buffer.size();
    if grows {
        *buffer =
            gpu.buffer(needed.next_power_of_two().min(gpu.max_storage_bytes()), buffer.usage());
    }
    gpu.queue.write_buffer(buffer, 0, bytes);
    grows
}
