//! Drawing the kinds of casts.
//!
//! A *batch* is an entity whose mesh has many copies of one material's part of a model. Each copy's vertices find their character in a
//! storage buffer. So Bevy's own passes draw crowds, with few entities.

mod batches;
mod culling;
mod frame;
mod material;
mod mesh;

use bevy::asset::embedded_asset;
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;
use phalanx::animation::{Detail, DetailPolicy, Matrices, PaletteOptions, Placement, Space};

pub use self::culling::cull;
use self::material::CrowdMaterial;
use crate::{Chain, Context, Nodes};

/// Leaves a [`Character`](crate::Character) out of its cast's drawing, so that you can put meshes of your own on its [`Rig`](crate::Rig).
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(crate::Joints)]
pub struct OwnMeshes;

/// How the kinds of casts are drawn.
#[derive(Resource, Clone, Debug)]
pub struct CrowdSettings {
    /// The levels of detail of each kind whose file has none, and each kind's budget. By default the nearest 1,000 within 40 m have
    /// poses of their own, and all others share poses.
    pub detail: DetailPolicy,
    /// Those who are this far out of view are still drawn, for their shadows. The default is 6.
    pub shadow_margin: f32,
    /// By team, in turn. They multiply the materials' own colours.
    pub team_colors: [Color; 8],
}

impl Default for CrowdSettings {
    fn default() -> Self {
        let detail = DetailPolicy::new()
            .with_level(40.0, Detail::FULL)
            .with_level(f32::INFINITY, Detail::SHARED)
            .with_budget(1000);
        Self { detail, shadow_margin: 6.0, team_colors: [Color::WHITE; 8] }
    }
}

/// What the shader reads.
pub fn palettes() -> PaletteOptions {
    PaletteOptions::default()
        .with_matrices(Matrices::SkinsAndParts)
        .with_space(Space::Model)
        .with_placement(Placement::Packed)
}

pub fn register<N: Nodes<X>, X: Context>(app: &mut App) {
    // A server has neither.
    if !(app.world().contains_resource::<Assets<StandardMaterial>>()
        && app.world().contains_resource::<Assets<ShaderBuffer>>())
    {
        return;
    }
    if app.is_plugin_added::<PbrPlugin>() {
        embedded_asset!(app, "crowd.wgsl");
        app.add_plugins(MaterialPlugin::<CrowdMaterial>::default());
    } else {
        app.init_asset::<CrowdMaterial>();
    }
    let systems = (batches::build, frame::upload::<N, X>, batches::dress, batches::show);
    app.add_systems(Chain::Draw, systems.chain().after(crate::draw::<N, X>));
}
