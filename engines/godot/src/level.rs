//! Walkable space from Godot's nodes.

use godot::classes::Mesh;
use godot::prelude::*;
use phalanx::Executor;
use phalanx::math::Vec3;
use phalanx::navigation::{Level, LevelOptions};

use crate::{Result, convert};

/// From a navigation region's baked mesh, or else from all meshes at and below the node.
pub fn level_of(node: &Gd<Node3D>, executor: &Executor) -> Result<Level> {
    let mut corners = Vec::new();
    gather_meshes(&node.clone().upcast(), &mut corners);
    let triangles =
        Vec::from_iter((0..corners.len() as u32 / 3).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]));
    let geometry = Level::from_triangles(&corners, &triangles, &LevelOptions::default(), executor);
    let baked = node
        .is_class("NavigationRegion3D")
        .then(|| node.get("navigation_mesh").try_to::<Gd<Resource>>().ok())
        .flatten();
    let Some(mut mesh) =
        baked.filter(|it| it.clone().call("get_polygon_count", &[]).to::<i64>() > 0)
    else {
        return Ok(geometry.map_err(|cause| format!("the level `{}`: {cause}", node.get_name()))?);
    };

    // Godot bakes a mesh up to two cells above the ground, and feet belong on the ground.
    let (frame, hover) = (node.get_global_transform(), 3.0 * mesh.get("cell_height").to::<f32>());
    let vertices: PackedVector3Array = mesh.call("get_vertices", &[]).to();
    let lower = |vertex: Vec3| {
        let ground = geometry.as_ref().ok().and_then(|it| it.nearest(vertex, 0.0));
        Vec3 {
            y: ground.map(|it| it.y).filter(|y| (vertex.y - y).abs() <= hover).unwrap_or(vertex.y),
            ..vertex
        }
    };
    let vertices =
        Vec::from_iter(vertices.as_slice().iter().map(|&it| lower(convert::vec3(frame * it))));
    let mut triangles = Vec::new();
    for index in 0..mesh.call("get_polygon_count", &[]).to::<i64>() {
        let polygon: PackedInt32Array = mesh.call("get_polygon", &[index.to_variant()]).to();
        let Some((&first, rest)) = polygon.as_slice().split_first() else { continue };
        triangles.extend(rest.windows(2).map(|side| [first, side[1], side[0]].map(|it| it as u32)));
    }
    Ok(Level::from_triangles(
        &vertices,
        &triangles,
        &LevelOptions::default().baked_for(mesh.get("agent_radius").to()),
        executor,
    )?)
}

/// Adds three corners for each triangle, counter-clockwise; Godot's go the other way round.
fn gather_meshes(node: &Gd<Node>, corners: &mut Vec<Vec3>) {
    let mut add = |mesh: Variant, frame: Transform3D| {
        let frame =
            node.clone().try_cast::<Node3D>().map_or(frame, |it| it.get_global_transform() * frame);
        let order = if frame.basis.determinant() < 0.0 { [0, 1, 2] } else { [0, 2, 1] };
        let faces = mesh.try_to::<Gd<Mesh>>().map(|it| it.get_faces()).unwrap_or_default();
        corners.extend(
            faces
                .as_slice()
                .chunks_exact(3)
                .flat_map(|face| order.map(|at| convert::vec3(frame * face[at]))),
        );
    };
    if node.is_class("MeshInstance3D") {
        add(node.get("mesh"), Transform3D::IDENTITY);
    } else if node.is_class("GridMap") || node.is_class("CSGShape3D") {
        if node.is_class("CSGShape3D") && node.clone().call("is_root_shape", &[]).booleanize() {
            // It would otherwise wait for the end of the frame.
            node.clone().call("_update_shape", &[]);
        }
        let pairs =
            Vec::from_iter(node.clone().call("get_meshes", &[]).to::<VarArray>().iter_shared());
        pairs.chunks_exact(2).for_each(|pair| add(pair[1].clone(), pair[0].to()));
    }
    node.get_children().iter_shared().for_each(|child| gather_meshes(&child, corners));
}
