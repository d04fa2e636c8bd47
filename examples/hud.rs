//! Widgets on a scene: `taffy` sizes them, a click is hit-tested, and it bubbles to a handler.
//!
//! Run it with `cargo run --example hud`. It needs no window.

use std::error::Error;
use std::ops::ControlFlow;

use phalanx::Executor;
use phalanx::math::{Transform, Vec2, Vec3};
use phalanx::scene::{Scene, SceneNode};
use taffy::prelude::*;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

struct Widget {
    node: SceneNode,
    layout: NodeId,
    /// What it does with a click; without this, the click goes on to its parent.
    on_click: Option<&'static str>,
}

/// Widgets are never removed here, so a node's index is its place among them.
struct Hud {
    scene: Scene,
    taffy: TaffyTree,
    widgets: Vec<Widget>,
}

impl Hud {
    fn add(
        &mut self,
        parent: Option<SceneNode>,
        name: &str,
        style: Style,
        on_click: Option<&'static str>,
    ) -> Fallible<SceneNode> {
        let (node, layout) =
            (self.scene.add_named(parent, name, Transform::IDENTITY)?, self.taffy.new_leaf(style)?);
        if let Some(parent) = parent {
            self.taffy.add_child(self.widgets[parent.index()].layout, layout)?;
        }
        self.widgets.push(Widget { node, layout, on_click });
        Ok(node)
    }

    /// `taffy` places each widget within its parent, and the scene adds those places up.
    fn lay_out(&mut self) -> Fallible {
        self.taffy.compute_layout(self.widgets[0].layout, Size::MAX_CONTENT)?;
        for widget in &self.widgets {
            let corner = self.taffy.layout(widget.layout)?.location;
            self.scene.set_2d(widget.node, corner.x, corner.y, 0.0)?;
        }
        self.scene.update(&Executor::serial());
        Ok(())
    }

    fn size(&self, node: SceneNode) -> Fallible<Size<f32>> {
        Ok(self.taffy.layout(self.widgets[node.index()].layout)?.size)
    }

    /// The visible widget under a point that is drawn last.
    fn hit(&self, point: Vec2) -> Fallible<Option<SceneNode>> {
        let mut hit = None;
        for node in self.scene.visible() {
            let Some(to_local) = self.scene.world(node)?.inverse() else { continue };
            let (at, size) =
                (to_local.transform_point(Vec3::new(point.x, point.y, 0.0)), self.size(node)?);
            if (0.0..size.width).contains(&at.x) && (0.0..size.height).contains(&at.y) {
                hit = Some(node);
            }
        }
        Ok(hit)
    }

    fn click(&self, x: f32, y: f32) -> Fallible {
        println!("A click at ({x}, {y})");
        let Some(target) = self.hit(Vec2::new(x, y))? else { return Ok(()) };
        let handled = self.scene.bubble(target, |node| {
            println!("  reaches {}", self.scene.name(node).unwrap_or_default());
            self.widgets[node.index()]
                .on_click
                .map_or(ControlFlow::Continue(()), ControlFlow::Break)
        })?;
        println!("  {}", handled.map_or("and nobody wants it", |(_, deed)| deed));
        Ok(())
    }
}

fn main() -> Fallible {
    let sized = |width: f32, height: f32| Style {
        size: Size::from_lengths(width, height),
        padding: Rect::length(10.0),
        ..Style::default()
    };
    let mut hud = Hud { scene: Scene::new(), taffy: TaffyTree::new(), widgets: Vec::new() };
    let at_bottom = Style {
        align_items: AlignItems::FLEX_END,
        justify_content: JustifyContent::CENTER,
        ..sized(800.0, 600.0)
    };
    let screen = hud.add(None, "screen", at_bottom, None)?;
    let toolbar =
        Style { gap: Size::length(10.0), padding: Rect::length(10.0), ..Style::default() };
    let toolbar =
        hud.add(Some(screen), "toolbar", toolbar, Some("which keeps it from the game"))?;
    let attack = hud.add(Some(toolbar), "attack", sized(120.0, 50.0), Some("which attacks"))?;
    hud.add(Some(attack), "icon", sized(30.0, 30.0), None)?;
    hud.add(Some(toolbar), "flee", sized(120.0, 50.0), Some("which flees"))?;
    hud.lay_out()?;

    for node in hud.scene.traverse(None)? {
        let (indent, (corner, _), size) =
            (hud.scene.lineage(node)?.count() * 2 - 2, hud.scene.world_2d(node)?, hud.size(node)?);
        println!(
            "{:indent$}{}: {} x {} at ({}, {})",
            "",
            hud.scene.name(node)?,
            size.width,
            size.height,
            corner.x,
            corner.y
        );
    }
    println!();
    hud.click(295.0, 555.0)?;
    hud.click(100.0, 100.0)?;
    hud.scene.set_hidden(attack, true)?;
    println!("The attack button is hidden.");
    hud.click(295.0, 555.0)
}
