//! The device, and short ways to make its resources.

use anyhow::{Context, Result, anyhow, ensure};
use bytemuck::Pod;
use wgpu::util::DeviceExt;

pub const NO_ADAPTER: &str =
    "found no Vulkan, Metal or Direct3D 12 adapter; without a GPU, install mesa-vulkan-drivers";

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&wanted)).ok().context(NO_ADAPTER)?;
        // The default limits would stop a storage buffer at 128 MiB.
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        Ok(Self { adapter, device, queue })
    }

    /// The largest buffer that a shader can read.
    pub fn max_storage_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !15
    }

    pub fn check_size(&self, [width, height]: [u32; 2]) -> Result<()> {
        let most = self.device.limits().max_texture_dimension_2d.min(8192);
        ensure!(width.max(height) <= most, "{width}x{height} is over {most} pixels a side");
        Ok(())
    }

    /// A buffer that can be copied to.
    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Fills a buffer, and says whether that had to be replaced by a larger one.
    pub fn write<T: Pod>(&self, buffer: &mut wgpu::Buffer, items: &[T]) -> bool {
        let needed = size_of_val(items) as u64;
        let grows = needed > buffer.size();
        if grows {
            *buffer = self
                .buffer(needed.next_power_of_two().min(self.max_storage_bytes()), buffer.usage());
        }
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
        grows
    }

    pub fn buffer_of<T: Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        let buffer = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
        self.device.create_buffer_init(&buffer)
    }

    /// A texture to draw into.
    pub fn target(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    }

    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// Binds resources at 0, 1 and so on.
    pub fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: &Vec<_> = &(0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Waits for all work, and copies out a buffer that has the usage `MAP_READ`.
    pub fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
        // If mapping fails, so does `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes =
            buffer.get_mapped_range(..).map_err(|error| anyhow!("reading back: {error}"))?;
        Ok(bytes.to_vec())
    }
}
