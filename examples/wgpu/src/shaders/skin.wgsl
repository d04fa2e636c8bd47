// Linear blend skinning, straight from phalanx's palettes or its shared poses.

// WGSL takes the rows of our 3x4 matrices for columns, so vectors multiply from the left.
@group(0) @binding(0) var<storage, read> table: array<mat3x4f>;
@group(0) @binding(1) var<uniform> lookup: Lookup;

const RIGID = 0u;
const PALETTES = 1u;

struct Lookup {
    // `RIGID`, `PALETTES`, or else shared poses.
    source: u32,
    stride: u32,
    first: u32,
}

struct Instance {
    root: mat3x4f,
    words: vec4u,
}

struct Skinned {
    position: vec3f,
    // Not of unit length.
    normal: vec3f,
}

// A vertex's matrix in one palette or frame of the table.
fn weighted(place: u32, joints: vec4u, weights: vec4f) -> mat3x4f {
    let at = place * lookup.stride + lookup.first + joints;
    return table[at.x] * weights.x + table[at.y] * weights.y + table[at.z] * weights.z + table[at.w] * weights.w;
}

fn to_world(instance: Instance, joints: vec4u, weights: vec4f) -> mat3x4f {
    if lookup.source == RIGID {
        return instance.root;
    }
    if lookup.source == PALETTES {
        return weighted(instance.words.x, joints, weights);
    }
    var m = mat3x4f();
    for (var i = 0; i < 4 && instance.words[i] >> 24u != 0u; i++) {
        let word = instance.words[i];
        let frame = (word >> 8u) & 0xffffu;
        let way = f32(word & 0xffu) / 256.0;
        let weight = f32(word >> 24u) / 255.0;
        m += weighted(frame, joints, weights) * (weight - weight * way) + weighted(frame + 1u, joints, weights) * (weight * way);
    }
    return mat4x4f(m[0], m[1], m[2], vec4f(0.0, 0.0, 0.0, 1.0)) * instance.root;
}

fn skin(position: vec3f, normal: vec3f, instance: Instance, joints: vec4u, weights: vec4f) -> Skinned {
    let m = to_world(instance, joints, weights);
    // The cofactors are the inverse transpose times the determinant, of which only the sign matters.
    let cofactors = mat3x3f(
        cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
    return Skinned(vec4f(position, 1.0) * m, normal * cofactors * sign(dot(m[0].xyz, cofactors[0])));
}
