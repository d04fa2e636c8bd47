// Linear blend skinning, straight from phalanx's palettes.

// Each is `Layout::RowMajor3x4` in world space. WGSL takes its rows for columns, so vectors
// multiply from the left.
@group(0) @binding(0) var<storage, read> palettes: array<mat3x4f>;

struct Skinned {
    position: vec3f,
    // Not of unit length.
    normal: vec3f,
}

fn skin(position: vec3f, normal: vec3f, matrices: vec4u, weights: vec4f) -> Skinned {
    let m = palettes[matrices.x] * weights.x + palettes[matrices.y] * weights.y
        + palettes[matrices.z] * weights.z + palettes[matrices.w] * weights.w;
    // The cofactors are the inverse transpose times the determinant, of which only the sign matters.
    let cofactors = mat3x3f(
        cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
    return Skinned(vec4f(position, 1.0) * m, normal * cofactors * sign(dot(m[0].xyz, cofactors[0])));
}
