// The vertex shader of a crowd, for every pass.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::VertexOutput
#else
#import bevy_pbr::forward_io::VertexOutput
#endif

struct Frame {
    count: u32,
    // In matrices.
    stride: u32,
    table_stride: u32,
    first_part: u32,
    team_colors: array<vec4<f32>, 8>,
    // Five for each instance: its record, and then 96 bits of the parts that it does not wear, and its team. The palettes follow.
    words: array<vec4<u32>>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage, read> frame: Frame;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage, read> table: array<mat3x4<f32>>;

struct Vertex {
    @builtin(instance_index) batch: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) matrices: vec4<u32>,
    @location(4) weights: vec4<f32>,
    @location(5) copy: u32,
#ifdef VERTEX_TANGENTS
    @location(6) tangent: vec4<f32>,
#endif
#ifdef VERTEX_UVS_B
    @location(7) uv_b: vec2<f32>,
#endif
}

// Each column is a row.
fn matrix_at(at: u32) -> mat3x4<f32> {
    return mat3x4(bitcast<vec4<f32>>(frame.words[at]), bitcast<vec4<f32>>(frame.words[at + 1u]), bitcast<vec4<f32>>(frame.words[at + 2u]));
}

fn posed(words: vec4<u32>, is_shared: bool, matrix: u32) -> mat3x4<f32> {
    if !is_shared {
        return matrix_at(5u * frame.count + 3u * (words.x * frame.stride + matrix));
    }
    var sum = mat3x4<f32>();
    for (var at = 0; at < 4 && words[at] >> 24u != 0u; at++) {
        let first = ((words[at] >> 8u) & 0xffffu) * frame.table_stride + matrix;
        let weight = f32(words[at] >> 24u) / 255.0;
        let way = f32(words[at] & 255u) / 256.0;
        sum += table[first] * (weight * (1.0 - way));
        if way > 0.0 {
            sum += table[first + frame.table_stride] * (weight * way);
        }
    }
    return sum;
}

@vertex
fn vertex(vertex: Vertex) -> VertexOutput {
    var out: VertexOutput;
    let instance = mesh_functions::get_tag(vertex.batch) + vertex.copy;
    if instance >= frame.count {
        return out;
    }
    let words = frame.words[5u * instance + 3u];
    let extras = frame.words[5u * instance + 4u];
    let part = vertex.matrices.x - frame.first_part;
    if part < 96u && ((extras[part / 32u] >> (part % 32u)) & 1u) != 0u {
        return out;
    }
    var skin = mat3x4<f32>();
    for (var joint = 0; joint < 4 && vertex.weights[joint] > 0.0; joint++) {
        skin += posed(words, extras.w >> 16u != 0u, vertex.matrices[joint]) * vertex.weights[joint];
    }
    let to_world = mat4x4(skin[0], skin[1], skin[2], vec4(0.0, 0.0, 0.0, 1.0)) * matrix_at(5u * instance);

    out.world_position = vec4(vec4(vertex.position, 1.0) * to_world, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.uv = vertex.uv;
    out.color = frame.team_colors[extras.w % 8u];
#ifdef VERTEX_UVS_B
    out.uv_b = vertex.uv_b;
#endif
#ifdef VERTEX_NORMALS
    out.world_normal = normalize(vec4(vertex.normal, 0.0) * to_world + 1e-12);
#endif
#ifdef VERTEX_TANGENTS
    out.world_tangent = vec4(normalize(vec4(vertex.tangent.xyz, 0.0) * to_world + 1e-12), vertex.tangent.w);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = out.world_position;
#endif
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = vertex.batch;
#endif
    return out;
}
