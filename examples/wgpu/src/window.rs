//! The window, its input and its loop.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use phalanx::math::{Vec2, Vec3};
use wgpu::CurrentSurfaceTexture as Current;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::camera::Camera;
use crate::game::{Game, drawn};
use crate::gpu::Gpu;
use crate::renderer::Renderer;

pub fn run(game: Game, camera: Camera, size: [u32; 2]) -> Result<()> {
    let events = EventLoop::new().ok().context("cannot open a window; --png FILE needs none")?;
    let (input, last_frame) = (Input::default(), Instant::now());
    let mut app = App { game, camera, size, input, last_frame, screen: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    game: Game,
    camera: Camera,
    /// What the window opens with.
    size: [u32; 2],
    input: Input,
    last_frame: Instant,
    screen: Option<Screen>,
    outcome: Result<()>,
}

#[derive(Default)]
struct Input {
    held: HashSet<KeyCode>,
    cursor: Vec2,
    dragging: bool,
    paused: bool,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before the next frame.
    stale: bool,
    gpu: Gpu,
    renderer: Renderer,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let [width, height] = self.size;
        let size = PhysicalSize { width, height };
        let attributes = Window::default_attributes().with_title("phalanx").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes)?);
        let instance = Gpu::instance();
        let surface =
            instance.create_surface(window.clone()).ok().context(crate::gpu::NO_ADAPTER)?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let mut config = (surface.get_default_config(&gpu.adapter, width, height))
            .context("the adapter cannot draw to this window")?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format =
            formats.into_iter().find(|it| it.has_srgb_suffix()).context("no sRGB format")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = self.game.renderer(&gpu, config.format)?;
        self.screen = Some(Screen { window, surface, config, stale: true, gpu, renderer });
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let held = |key| f32::from(self.input.held.contains(&key));
        let way = Vec3::new(
            held(KeyCode::KeyD) - held(KeyCode::KeyA),
            held(KeyCode::KeyE) - held(KeyCode::KeyQ),
            held(KeyCode::KeyS) - held(KeyCode::KeyW),
        );
        self.camera.fly(way * elapsed.as_secs_f32());
        if !self.input.paused {
            self.game.advance(elapsed)?;
        }
        self.screen.as_mut().map_or(Ok(()), |screen| screen.show(&mut self.game, &self.camera))
    }

    fn stop_if_failed(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl Screen {
    fn show(&mut self, game: &mut Game, camera: &Camera) -> Result<()> {
        self.window.request_redraw();
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        if std::mem::take(&mut self.stale) || size != [self.config.width, self.config.height] {
            self.gpu.check_size(size)?;
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.stale = matches!(current, Current::Suboptimal(_) | Current::Outdated);
        let output = match current {
            Current::Success(output) | Current::Suboptimal(output) => output,
            Current::Timeout | Current::Occluded | Current::Outdated => return Ok(()),
            Current::Lost | Current::Validation => bail!("the window's surface was lost"),
        };
        if game.reload()? {
            self.renderer = game.renderer(&self.gpu, self.config.format)?;
        }
        let frames = game.pose(camera, size, &self.gpu)?;
        let target = output.texture.create_view(&Default::default());
        self.renderer.draw(&self.gpu, &frames, camera, &target);
        self.gpu.queue.present(output);
        self.window.set_title(&format!("phalanx: {} characters in view", drawn(&frames)));
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let outcome = self.open(events);
            self.stop_if_failed(events, outcome);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.screen = None;
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let input = &mut self.input;
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.frame();
                self.stop_if_failed(events, outcome);
            }
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => match (key, state.is_pressed()) {
                (KeyCode::Escape, true) => events.exit(),
                (KeyCode::Space, true) => input.paused = !input.paused,
                (_, true) => _ = input.held.insert(key),
                (_, false) => _ = input.held.remove(&key),
            },
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                input.dragging = state.is_pressed();
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let turn = (cursor - std::mem::replace(&mut input.cursor, cursor)) * 0.004;
                if input.dragging {
                    self.camera.orbit(-turn.x, turn.y);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.camera.zoom(0.9f32.powf(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            })),
            _ => {}
        }
    }
}
