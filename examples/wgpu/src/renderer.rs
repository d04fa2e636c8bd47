//! A frame on the GPU: the shadow map, and then the view.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use phalanx::animation::Instance;
use phalanx::math::Affine;
use phalanx::math::{Mat4, Vec4};
use wgpu::{BindingResource, TextureUsages};

use crate::battle::{Frame, Level};
use crate::camera::{Camera, SHADOW_PIXELS, SUN};
use crate::gpu::Gpu;
use crate::pipelines::{DEPTH, Pipelines, SAMPLES};
use crate::shape::{LEVELS, Part};
use crate::troop::Troop;

/// `GRASS_SIDE` squared, in `field.wgsl`.
const BLADES: u32 = 512 * 512;

/// As in `light.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    to_clip: Mat4,
    from_clip: Mat4,
    to_shadow: Mat4,
    eye: Vec4,
    sun: Vec4,
}

pub struct Renderer {
    pipelines: Pipelines,
    /// One for each kind, and last the scenery.
    troops: Vec<Troop>,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    shadow_map: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
    /// Colour and depth, as large as the latest target.
    samples: Option<[wgpu::TextureView; 2]>,
}

impl Renderer {
    /// Each kind has its body and its weapon.
    pub fn new(
        gpu: &Gpu,
        kinds: &[[&[Part]; 2]],
        scenery: &[Part],
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let pipelines = Pipelines::new(gpu, format);
        let [palette_layout, view_layout, shadow_layout] = &pipelines.layouts;
        let troops = kinds
            .iter()
            .copied()
            .chain([[scenery, &[]]])
            .map(|it| Troop::new(gpu, it, palette_layout));
        let view = gpu.buffer(size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM);
        let shadow_map = gpu.target([SHADOW_PIXELS; 2], DEPTH, 1, TextureUsages::TEXTURE_BINDING);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let shadow =
            [BindingResource::TextureView(&shadow_map), BindingResource::Sampler(&sampler)];
        Ok(Self {
            troops: troops.collect::<Result<_>>()?,
            view_group: gpu.bind(view_layout, [view.as_entire_binding()]),
            shadow_group: gpu.bind(shadow_layout, shadow),
            pipelines,
            view,
            shadow_map,
            samples: None,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        frames: &[Frame],
        camera: &Camera,
        target: &wgpu::TextureView,
    ) {
        let texture = target.texture();
        let size = [texture.width(), texture.height()];
        let [color, depth] = (self.samples.take())
            .filter(|[color, _]| color.texture().size() == texture.size())
            .unwrap_or_else(|| {
                [texture.format(), DEPTH]
                    .map(|format| gpu.target(size, format, SAMPLES, TextureUsages::empty()))
            });
        // The scenery is one character with one matrix.
        let (soldiers, palettes) = (&[Instance::default()], &[Affine::IDENTITY]);
        let levels =
            vec![Level { mesh: 0, is_shared: false, soldiers, extras: &[[0; 2]], weapons: &[] }];
        let scenery = Frame { palettes, stride: 1, shared: None, hand: 0, levels };
        let frames = &Vec::from_iter(frames.iter().chain([&scenery]));
        self.upload(gpu, frames, camera, size);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        let mut pass = begin(&mut encoder, &[], &self.shadow_map, wgpu::StoreOp::Store);
        pass.set_bind_group(1, &self.view_group, &[]);
        pass.set_pipeline(&self.pipelines.shadows);
        self.draw_soldiers(&mut pass, frames, LEVELS - 1);
        drop(pass);

        let store = wgpu::StoreOp::Discard;
        let colors = [Some(wgpu::RenderPassColorAttachment {
            view: &color,
            depth_slice: None,
            resolve_target: Some(target),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
        })];
        let mut pass = begin(&mut encoder, &colors, &depth, store);
        pass.set_bind_group(1, &self.view_group, &[]);
        pass.set_bind_group(2, &self.shadow_group, &[]);
        pass.set_pipeline(&self.pipelines.soldiers);
        self.draw_soldiers(&mut pass, frames, LEVELS);
        pass.set_pipeline(&self.pipelines.grass);
        pass.draw(0..3 * BLADES, 0..1);
        pass.set_pipeline(&self.pipelines.backdrop);
        pass.draw(0..3, 0..1);
        drop(pass);

        gpu.queue.submit([encoder.finish()]);
        self.samples = Some([color, depth]);
    }

    fn draw_soldiers(&self, pass: &mut wgpu::RenderPass, frames: &[&Frame], meshes: usize) {
        self.troops.iter().zip(frames).for_each(|(troop, frame)| troop.draw(pass, frame, meshes));
    }

    fn upload(&mut self, gpu: &Gpu, frames: &[&Frame], camera: &Camera, size: [u32; 2]) {
        self.troops.iter_mut().zip(frames).for_each(|(troop, frame)| troop.upload(gpu, frame));
        let to_clip = camera.view_projection(size);
        let view = View {
            to_clip,
            from_clip: to_clip.inversed(),
            to_shadow: camera.sun_view_projection(),
            eye: camera.eye().into_homogeneous_point(),
            sun: SUN.into_homogeneous_vector(),
        };
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
