//! Matrices on the GPU, and how an instance finds its own among them.

use bytemuck::{Pod, Zeroable};
use phalanx::math::Affine;
use wgpu::BufferUsages as Usage;

use crate::gpu::Gpu;

/// As in `skin.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lookup {
    source: u32,
    stride: u32,
    first: u32,
    padding: u32,
}

impl Lookup {
    /// The instance's root is its one matrix.
    pub const RIGID: Self = Self { source: 0, stride: 0, first: 0, padding: 0 };

    /// Palettes in world space, of `stride` matrices each.
    pub fn palettes(stride: usize) -> Self {
        Self { source: 1, stride: stride as u32, ..Self::RIGID }
    }

    /// Shared poses. A vertex's joints count from the matrix `first` of a frame.
    pub fn shared(stride: usize, first: usize) -> Self {
        Self { source: 2, first: first as u32, ..Self::palettes(stride) }
    }
}

/// One buffer of matrices, bound once for bodies and once for weapons.
pub struct Table {
    matrices: wgpu::Buffer,
    lookups: [wgpu::Buffer; 2],
    layout: wgpu::BindGroupLayout,
    pub groups: [wgpu::BindGroup; 2],
}

impl Table {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let matrices = gpu.buffer(1024, Usage::STORAGE);
        let lookups = [(); 2].map(|()| gpu.buffer(size_of::<Lookup>() as u64, Usage::UNIFORM));
        Self {
            groups: bind(gpu, layout, &matrices, &lookups),
            layout: layout.clone(),
            matrices,
            lookups,
        }
    }

    /// The matrices go up just as phalanx wrote them.
    pub fn upload(&mut self, gpu: &Gpu, matrices: &[Affine], lookups: [Lookup; 2]) {
        if gpu.write(&mut self.matrices, matrices) {
            self.groups = bind(gpu, &self.layout, &self.matrices, &self.lookups);
        }
        for (buffer, lookup) in self.lookups.iter_mut().zip(lookups) {
            gpu.write(buffer, &[lookup]);
        }
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    matrices: &wgpu::Buffer,
    lookups: &[wgpu::Buffer; 2],
) -> [wgpu::BindGroup; 2] {
    lookups
        .each_ref()
        .map(|lookup| gpu.bind(layout, [matrices.as_entire_binding(), lookup.as_entire_binding()]))
}
