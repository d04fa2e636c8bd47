//! One frame without a window.

use std::path::Path;

use anyhow::{Context, Result};

use crate::battle::Battle;
use crate::camera::Camera;
use crate::figure::Figure;
use crate::gpu::Gpu;
use crate::renderer::Renderer;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub fn write(
    path: &Path,
    figure: &Figure,
    battle: &mut Battle,
    camera: &Camera,
    size: [u32; 2],
) -> Result<()> {
    let gpu = Gpu::new(&Gpu::instance(), None)?;
    gpu.check_size(size)?;
    let target = gpu.target(size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
    let frame = battle.pose(camera, size, gpu.max_storage_bytes())?;
    Renderer::new(&gpu, figure, FORMAT)?.draw(&gpu, &frame, camera, &target);

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&pixels(&gpu, target.texture())?)?;
    std::fs::write(path, file).with_context(|| path.display().to_string())?;

    let counts = Vec::from_iter(frame.levels.iter().map(|level| level.soldiers.len()));
    let drawn: usize = counts.iter().sum();
    println!(
        "{drawn} soldiers drawn on {}; by level of detail: {counts:?}",
        gpu.adapter.get_info().name
    );
    Ok(())
}

fn pixels(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let row = 4 * texture.width();
    let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &gpu.buffer((padded * texture.height()).into(), wgpu::BufferUsages::MAP_READ);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let to = wgpu::TexelCopyBufferInfo { buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    gpu.queue.submit([encoder.finish()]);
    let bytes = gpu.read(buffer)?;
    let rows: Vec<_> = bytes.chunks(padded as usize).map(|it| &it[..row as usize]).collect();
    Ok(rows.concat())
}
