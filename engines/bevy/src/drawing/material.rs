//! A `StandardMaterial` with the crowd's vertex shader.

use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{
    ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

/// Four places in a palette.
pub const MATRICES: MeshVertexAttribute =
    MeshVertexAttribute::new("Crowd_Matrices", 0x7068_7800, VertexFormat::Uint16x4);
pub const WEIGHTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Crowd_Weights", 0x7068_7801, VertexFormat::Float32x4);
/// Which of its batch's characters a vertex belongs to.
pub const COPY: MeshVertexAttribute =
    MeshVertexAttribute::new("Crowd_Copy", 0x7068_7802, VertexFormat::Uint32);

const SHADER: &str = "embedded://phalanx_bevy/drawing/crowd.wgsl";

pub type CrowdMaterial = ExtendedMaterial<StandardMaterial, Skinning>;

#[derive(Asset, AsBindGroup, TypePath, Clone, Debug, Default, PartialEq)]
pub struct Skinning {
    #[storage(100, read_only, visibility(vertex))]
    pub frame: Handle<ShaderBuffer>,
    #[storage(101, read_only, visibility(vertex))]
    pub table: Handle<ShaderBuffer>,
}

impl MaterialExtension for Skinning {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let attributes = [
            Mesh::ATTRIBUTE_POSITION,
            Mesh::ATTRIBUTE_NORMAL,
            Mesh::ATTRIBUTE_UV_0,
            MATRICES,
            WEIGHTS,
            COPY,
            Mesh::ATTRIBUTE_TANGENT,
            Mesh::ATTRIBUTE_UV_1,
        ];
        let present = attributes.iter().zip(0..).filter(|it| layout.0.contains(it.0.id));
        descriptor.vertex.buffers = vec![layout.0.get_layout(&Vec::from_iter(
            present.map(|(it, location)| it.at_shader_location(location)),
        ))?];
        // A team's colour goes the way of a vertex's.
        descriptor.vertex.shader_defs.push("VERTEX_COLORS".into());
        descriptor.fragment.iter_mut().for_each(|it| it.shader_defs.push("VERTEX_COLORS".into()));
        Ok(())
    }
}
