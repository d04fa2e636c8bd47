//! One frame without a window.

use std::path::Path;

use anyhow::{Context, Result};

use crate::camera::Camera;
use crate::game::{Game, drawn};
use crate::gpu::Gpu;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub fn write(path: &Path, game: &mut Game, camera: &Camera, size: [u32; 2]) -> Result<()> {
    let gpu = Gpu::new(&Gpu::instance(), None)?;
    gpu.check_size(size)?;
    let target = gpu.target(size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
    let mut renderer = game.renderer(&gpu, FORMAT)?;
    let frames = game.pose(camera, size, &gpu)?;
    renderer.draw(&gpu, &frames, camera, &target);

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&pixels(&gpu, target.texture())?)?;
    std::fs::write(path, file).with_context(|| path.display().to_string())?;

    println!("{} characters drawn on {}", drawn(&frames), gpu.adapter.get_info().name);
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
