//! The shaders, and the layouts of what they read.

use phalanx::animation::Instance;
use wgpu::ShaderStages as Stages;

use crate::gpu::Gpu;
use crate::shape::Vertex;

pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

const SOURCE: &str = concat!(
    include_str!("shaders/skin.wgsl"),
    include_str!("shaders/light.wgsl"),
    include_str!("shaders/soldiers.wgsl"),
    include_str!("shaders/field.wgsl"),
);

const BUFFERS: [Option<wgpu::VertexBufferLayout>; 3] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Uint32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32, 11 => Uint32
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Uint32x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<[u32; 2]>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![10 => Uint32x2],
    }),
];

pub struct Pipelines {
    /// Of groups 0, 1 and 2: a table of matrices, the view and the shadow map.
    pub layouts: [wgpu::BindGroupLayout; 3],
    pub shadows: wgpu::RenderPipeline,
    pub soldiers: wgpu::RenderPipeline,
    pub grass: wgpu::RenderPipeline,
    pub backdrop: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (module, layouts, targets) = (&gpu.shader(SOURCE), layouts(gpu), [Some(format.into())]);
        let groups = layouts.each_ref().map(Some);
        // One without a fragment shader draws the shadow map, so it cannot read that too.
        let pipeline = |vertex, fragment: Option<&str>, buffers| {
            let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: if fragment.is_some() { &groups } else { &groups[..2] },
                ..Default::default()
            });
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if fragment.is_some() { SAMPLES } else { 1 },
                    ..Default::default()
                },
                fragment: fragment.map(|name| wgpu::FragmentState {
                    module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            shadows: pipeline("shadow_vertex", None, &BUFFERS),
            soldiers: pipeline("soldier_vertex", Some("soldier_fragment"), &BUFFERS),
            grass: pipeline("grass_vertex", Some("grass_fragment"), &[]),
            backdrop: pipeline("backdrop_vertex", Some("backdrop_fragment"), &[]),
            layouts,
        }
    }
}

fn layouts(gpu: &Gpu) -> [wgpu::BindGroupLayout; 3] {
    let layout = |visibility, types: &[wgpu::BindingType]| {
        let entry =
            |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: &Vec<_> = &(0..).zip(types).map(entry).collect();
        gpu.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    };
    let buffer =
        |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let uniform = buffer(wgpu::BufferBindingType::Uniform);
    let shadow_map = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
    [
        layout(
            Stages::VERTEX,
            &[buffer(wgpu::BufferBindingType::Storage { read_only: true }), uniform],
        ),
        layout(Stages::VERTEX_FRAGMENT, &[uniform]),
        layout(Stages::FRAGMENT, &[shadow_map, sampler]),
    ]
}
